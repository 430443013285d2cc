package parquet

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// canCompare reports whether a filter can be judged by a column's bounds, and could fail on none of its cells.
func canCompare(typ table.Type, filter sdk.Filter) bool {
	switch v := filter.Value; {
	case typ.IsNumber():
		return v.Type().IsNumber()
	case typ.IsTime():
		return timeOf(filter).Type() == typ || timeOf(filter).Type() == table.Date
	case typ == table.Text:
		// Other letters may be equal in two forms, whose bytes lie far apart.
		return v.Type() == table.Text && !strings.ContainsFunc(v.Text(), func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune("K;`", r) })
	}
	return false
}

func timeOf(filter sdk.Filter) table.Value {
	if filter.Value.Type() == table.Text {
		return convert.Moment(filter.Value.Text())
	}
	return filter.Value
}

// isOutside reports whether a filter is false of every value from least to most.
func isOutside(filter sdk.Filter, least, most table.Value) bool {
	var below, above int
	switch v := filter.Value; {
	case least.Type() == table.Text:
		below, above = strings.Compare(least.Text(), v.Text()), strings.Compare(most.Text(), v.Text())
	case least.Type().IsTime():
		below, above = least.Time().Compare(timeOf(filter).Time()), most.Time().Compare(timeOf(filter).Time())
	case least.Type() != table.Float && v.Type() != table.Float:
		below, above = least.Decimal().Compare(v.Decimal()), most.Decimal().Compare(v.Decimal())
	case math.IsNaN(least.Float()) || math.IsNaN(most.Float()) || math.IsNaN(v.Float()):
		return false
	default:
		// Rounding may have made two numbers equal, so a tie decides nothing.
		below, above = cmp.Or(cmp.Compare(least.Float(), v.Float()), -1), cmp.Or(cmp.Compare(most.Float(), v.Float()), 1)
	}
	switch filter.Comparison {
	case "<":
		return below >= 0
	case "<=":
		return below > 0
	case ">":
		return above <= 0
	case ">=":
		return above < 0
	}
	return below > 0 || above < 0
}
