package sqlwrite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// keyCheck refuses a row whose key is null, empty or that of an earlier row, by the key rule.
type keyCheck struct {
	columns []int
	seen    *table.KeySet
}

func newKeyCheck(schema table.Schema, names []string) (*keyCheck, error) {
	k := &keyCheck{}
	if len(schema) == 0 || len(names) == 0 {
		return k, nil
	}
	var types []table.Type
	for i, name := range names {
		at, err := schema.Lookup(name)
		if err == nil && slices.Contains(k.columns, at) {
			err = fmt.Errorf("the key %q is given twice", name)
		}
		if err != nil {
			return nil, &sdk.Failure{Place: sdk.At("keys", strconv.Itoa(i)), Code: "columns", Message: err.Error()}
		}
		k.columns, types = append(k.columns, at), append(types, schema[at].Type)
	}
	k.seen = table.NewKeySet(types...)
	return k, nil
}

// add checks a batch that follows a number of rows.
func (k *keyCheck) add(batch *table.Batch, before int64) error {
	if k.seen == nil {
		return nil
	}
	parts := make([]*table.Column, len(k.columns))
	for i, at := range k.columns {
		parts[i] = batch.Column(at)
	}
	// While every key is new, a key's number is that of its row.
	for r, number := range k.seen.Add(parts...) {
		row := before + int64(r)
		if int64(number) == row {
			continue
		}
		shown := make([]string, len(parts))
		for i, part := range parts {
			shown[i] = batch.Schema()[k.columns[i]].Name + " = " + convert.Show(part.Value(r))
		}
		fault := "is null or empty"
		if number >= 0 {
			fault = fmt.Sprintf("is also that of row %d", number+1)
		}
		return &sdk.Failure{
			Place: sdk.At("keys"), Code: "unique", Fields: table.Record{{Name: "row", Value: table.IntValue(row + 1)}},
			Message: fmt.Sprintf("row %d: the key (%s) %s", row+1, strings.Join(shown, ", "), fault),
		}
	}
	return nil
}
