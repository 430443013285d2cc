package cell

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// Parse is [Parse] in the notation that the user gave, for formats in which none is detected.
func (r Rules) Parse(text string, typ table.Type) (table.Value, bool) {
	if typ.IsNumber() && r.numbers != nil {
		for _, spelling := range r.numbers {
			if value, ok := spelling.Parse(text, typ); ok {
				return value, true
			}
		}
		return table.Value{}, false
	}
	if r.dates != nil && (typ == table.Date || typ == table.Timestamp) {
		if value, ok := r.dates.Parse(text, typ); ok {
			return value, true
		}
	}
	return Parse(text, typ)
}

// Convert applies the rules to a value of a format that has types of its own. The type is Null unless the user gave one.
func (r Rules) Convert(v table.Value, column string, typ table.Type) (table.Value, error) {
	converted, ok := v, true
	switch {
	case v.Type() == table.Text && slices.Contains(r.Nulls, v.Text()), v.Type().IsNumber() && r.Nulls != nil && slices.Contains(r.Nulls, v.String()):
		return table.Value{}, nil
	case typ == table.Null || typ == v.Type() || v.IsNull():
	case v.Type() == table.Text:
		converted, ok = r.Parse(v.Text(), typ)
	case v.Type() == table.Bytes && typ == table.Text:
		converted, ok = table.TextValue(v.Text()), utf8.ValidString(v.Text())
	case v.Type() == table.Int && r.dates != nil && (typ == table.Date || typ == table.Timestamp):
		converted, ok = r.Parse(v.String(), typ)
	default:
		var err error
		converted, err = convert.To(v, typ)
		ok = err == nil
	}
	if !ok {
		return v, errors.New(Misfit(v.String(), column, typ))
	}
	return converted, nil
}

// TypesOf returns the type that the user gave to each of the columns, or Null. Unlike [Rules.GivenTypes] it lets a name
// match none, since it may be that of another file's column.
func (r Rules) TypesOf(columns table.Schema) []table.Type {
	types := make([]table.Type, len(columns))
	for name, typ := range r.Types {
		if at := columns.Find(name); at >= 0 {
			types[at] = typ
		}
	}
	return types
}
