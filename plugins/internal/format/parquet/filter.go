package parquet

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// outcomes say whether a cell passes that is less than what it is compared with, the same, and greater.
type outcomes [3]bool

var passing = map[string]outcomes{
	"<": {true, false, false}, "<=": {true, true, false}, ">": {false, false, true}, ">=": {false, true, true},
	"==": {false, true, false}, "in": {false, true, false}, "!=": {true, false, true},
}

// valuesOf returns what a filter compares a column of that type with. A row passes if it does for any of them.
func valuesOf(typ table.Type, filter sdk.Filter) []table.Value {
	values := []table.Value{filter.Value}
	if list := filter.Value.List(); list != nil && filter.Comparison == "in" {
		values = make([]table.Value, list.Len())
		for i := range values {
			values[i] = list.Value(i)
		}
	}
	for i, v := range values {
		if typ.IsTime() && v.Type() == table.Text {
			values[i] = convert.Moment(v.Text())
			// To be equal, a text must be spelt as the cell is.
			if order := passing[filter.Comparison]; order[0] == order[2] && (values[i].Type() != typ || values[i].String() != v.Text()) {
				values[i] = table.Value{}
			}
		}
	}
	return values
}

// canCompare reports whether a filter can be judged by the order of a column's cells, and could fail on none of them.
func canCompare(typ table.Type, filter sdk.Filter) bool {
	_, isKnown := passing[filter.Comparison]
	return isKnown && !slices.ContainsFunc(valuesOf(typ, filter), func(v table.Value) bool { return !isComparable(typ, v) })
}

func isComparable(typ table.Type, v table.Value) bool {
	switch {
	case typ.IsNumber():
		return v.Type().IsNumber()
	case typ.IsTime():
		return v.Type() == typ || v.Type() == table.Date
	case typ == table.Text:
		// Other letters may be equal in two forms, whose bytes lie far apart.
		return v.Type() == table.Text && !strings.ContainsFunc(v.Text(), func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune("K;`", r) })
	}
	return false
}

// isOutside reports whether a filter is false of every value from least to most, and of null.
func isOutside(filter sdk.Filter, least, most table.Value) bool {
	if filter.Other != "" || filter.Comparison == "!=" {
		return false
	}
	return !slices.ContainsFunc(valuesOf(least.Type(), filter), func(v table.Value) bool {
		var below, above int
		switch {
		case least.Type() == table.Text:
			below, above = strings.Compare(least.Text(), v.Text()), strings.Compare(most.Text(), v.Text())
		case least.Type().IsTime():
			below, above = least.Time().Compare(v.Time()), most.Time().Compare(v.Time())
		case least.Type() != table.Float && v.Type() != table.Float:
			below, above = least.Decimal().Compare(v.Decimal()), most.Decimal().Compare(v.Decimal())
		case math.IsNaN(least.Float()) || math.IsNaN(most.Float()) || math.IsNaN(v.Float()):
			return true
		default:
			// Rounding may have made two numbers equal, so a tie decides nothing.
			below, above = cmp.Or(cmp.Compare(least.Float(), v.Float()), -1), cmp.Or(cmp.Compare(most.Float(), v.Float()), 1)
		}
		order := passing[filter.Comparison]
		return below > above || slices.Contains(order[1+below:2+above], true)
	})
}
