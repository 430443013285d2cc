package pluginhost

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/weft/weft/sdk/table"
)

// vetCells refuses what fits a column's layout but not its type, and would end up in a broken file.
func vetCells(batch *table.Batch) error {
	for i, field := range batch.Schema() {
		if err := vetColumn(batch.Column(i)); err != nil {
			return fmt.Errorf("malformed batch: column %q: %w", field.Name, err)
		}
	}
	return nil
}

func vetColumn(column *table.Column) error {
	typ := column.Type()
	if typ.IsList() {
		return vetColumn(column.Elems())
	}
	if typ != table.Text && typ != table.JSON {
		return nil
	}
	for row := range column.Len() {
		switch {
		case column.IsNull(row):
		case !utf8.ValidString(column.Text(row)):
			return errors.New("a text is not UTF-8")
		case typ == table.JSON && !json.Valid([]byte(column.Text(row))):
			return errors.New("a cell is not JSON")
		}
	}
	return nil
}
