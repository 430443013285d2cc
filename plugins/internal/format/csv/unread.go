package csv

import (
	"context"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Header returns the files' columns without reading their rows, so only those that the rules give a type have one.
func Header(ctx context.Context, files []File, rules cell.Rules) (schema table.Schema, _ error) {
	for _, given := range files {
		f := &file{File: given, nulls: rules.Nulls}
		if err := f.readHeader(ctx, &chunk{}); err != nil {
			return nil, f.Locate(err)
		}
		schema, _ = cell.Combine(schema, f.columns)
	}
	types, err := rules.GivenTypes(schema)
	for at, typ := range types {
		schema[at].Type = typ
	}
	return schema, err
}

// LeaveUnread spares [Table.Read] the columns that nobody wants, and whose cells the survey has found to fit.
func (t *Table) LeaveUnread(info sdk.Info) {
	isSpelled := make([]bool, len(t.schema))
	for _, f := range t.files {
		for at, target := range f.targets {
			isSpelled[target] = isSpelled[target] || f.spellings[at] != nil
		}
	}
	for at, kinds := range t.kinds() {
		field := t.schema[at]
		fits := field.Type == table.Text || (field.Type == kinds.Type() && !isSpelled[at] && t.rules.Clock.Zone == nil)
		field.FitsFloat = info.Wanted.Widened && fits && field.Type.IsNumber() && kinds&cell.Long == 0
		if fits && kinds&^cell.Empty != 0 && info.Skips(field) {
			field = field.AsUnread()
		}
		t.schema[at] = field
	}
}
