package arrowio

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/sdk/table"
)

// Fits returns an error unless a batch is whole and has exactly the columns of schema, as it must to be sent.
func Fits(b *table.Batch, schema table.Schema) error {
	if !slices.EqualFunc(b.Schema(), schema, sameColumn) || len(b.Columns()) != len(schema) {
		return fmt.Errorf("a batch has the columns %v, but %v were announced", list(b.Schema()), list(schema))
	}
	for i, c := range b.Columns() {
		if c.Type() != schema[i].Type || c.Len() != b.Len() || (c.Styles() != nil && len(c.Styles()) != b.Len()) {
			return fmt.Errorf("column %q holds %d of type %s, not %d of type %s", schema[i].Name, c.Len(), c.Type(), b.Len(), schema[i].Type)
		}
	}
	if (b.Exceptions() != nil && len(b.Exceptions()) != b.Len()) || (b.Origins() != nil && len(b.Origins()) != b.Len()) {
		return errors.New("a batch's exceptions or origins do not line up with its rows")
	}
	return nil
}

func sameColumn(a, b table.Field) bool { return a.Name == b.Name && a.Type == b.Type }

func list(schema table.Schema) (columns []string) {
	for _, field := range schema {
		columns = append(columns, fmt.Sprintf("{%s %s}", field.Name, field.Type))
	}
	return columns
}
