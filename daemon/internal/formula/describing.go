package formula

import "github.com/weft/weft/sdk/table"

// describing is what a binder keeps track of when only the columns are asked for, and some tables' are unknown.
type describing struct {
	isOpen       bool // the row set may have further columns
	guesses      bool // some types follow from unknown ones
	missesColumn bool // binding failed for a column that is surely not there
}

// describe returns the columns that are sure, or the failure of binding if that is.
func (b *binder) describe(failure error) (table.Schema, error) {
	switch {
	case failure != nil && (!b.guesses || b.missesColumn):
		return nil, failure
	case failure != nil, b.isOpen:
		return nil, nil //nolint:nilerr // it may only follow from a guess
	case !b.guesses:
		return b.schema, nil
	}
	names := make(table.Schema, len(b.schema))
	for i, field := range b.schema {
		names[i].Name = field.Name
	}
	return names, nil
}
