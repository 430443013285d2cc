package cell

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// Parse is [Parse] in the notation that the user gave, for formats in which none is detected.
func (r Rules) Parse(text string, typ table.Type) (table.Value, bool) {
	if typ.IsNumber() && r.numbers != nil {
		// One cell cannot tell whether the others are in its currency.
		if a, _ := splitAmount(text); a.unit.symbol != "" && a.unit.isValid() {
			return table.Value{}, false
		}
		for _, spelling := range r.numbers {
			if value, ok := spelling.Parse(text, typ); ok {
				return value, true
			}
		}
		return table.Value{}, false
	}
	if r.dates != nil && typ.IsTime() {
		if value, ok := r.ParseIn(r.dates, text, typ); ok {
			return value, true
		}
	}
	return r.ParseIn(Plain, text, typ)
}

// ParseIn is [Spelling.Parse], but a timestamp that is written without a zone is in that of [Rules.Clock].
func (r Rules) ParseIn(s *Spelling, text string, typ table.Type) (table.Value, bool) {
	if typ == table.Text {
		return table.TextValue(text), true
	}
	if typ == table.Timestamp && r.Clock.Zone != nil {
		if shown, ok := s.Parse(text, table.Datetime); ok {
			instant, err := r.Clock.Instant(shown)
			return instant, err == nil
		}
	}
	return s.Parse(text, typ)
}

// Misfit words the mistake of a cell that [Rules.Parse] refused, or [Rules.ParseIn] in the spelling s, which may be nil.
func (r Rules) Misfit(s *Spelling, text, column string, typ table.Type) string {
	for _, s := range []*Spelling{s, r.dates, Plain} {
		if s == nil || typ != table.Timestamp || r.Clock.Zone == nil {
			continue
		}
		if shown, ok := s.Parse(text, table.Datetime); ok {
			if _, err := r.Clock.Instant(shown); err != nil {
				return fmt.Sprintf("column %q: %v", column, err)
			}
		}
	}
	return Misfit(text, column, typ)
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
	case v.Type() == table.Int && r.dates != nil && typ.IsTime():
		converted, ok = r.Parse(v.String(), typ)
	case v.Type().IsTime() && typ == table.Timestamp && r.Clock.Zone != nil:
		return r.Clock.Instant(v)
	default:
		var err error
		converted, err = convert.To(v, typ)
		ok = err == nil
	}
	if !ok {
		return v, errors.New(r.Misfit(nil, v.String(), column, typ))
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
