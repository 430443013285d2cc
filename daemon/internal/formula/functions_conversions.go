package formula

import (
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

var conversions = []*function{
	{
		signature: "toText(value)", takes: []need{aValue},
		help: "The canonical text of any value.", example: `toText(2.50)`, result: `"2.5"`,
		bind: func(c *call) *node {
			return c.on(c.canonical(c.args[0])).computes(table.Text, func(in *operands) *table.Column { return unstyled(in.args[0]) })
		},
	},
	{
		signature: "toNumber(value)", takes: []need{aSingle}, bind: converts(table.Decimal),
		help: "A decimal, from a number, a bool, or text such as -12.5, 007 or 1e3.", example: `toNumber(" 012.50 ")`, result: `12.50`,
	},
	{
		signature: "toDate(value)", takes: []need{aSingle}, bind: converts(table.Date),
		help: "A date, from ISO 8601 text, a datetime or a timestamp, whose day is taken in UTC. For other spellings, use parseDate.", example: `toDate("2026-03-02T23:30:00-05:00")`, result: `"2026-03-03"`,
	},
	{
		signature: "toDatetime(value)", takes: []need{aSingle}, bind: converts(table.Datetime),
		help: "A datetime, from a date or ISO 8601 text without a zone. For a timestamp, use inZone.", example: `toDatetime("2026-03-02T08:15")`, result: `"2026-03-02 08:15:00"`,
	},
	{
		signature: "toTimestamp(value[, zone, repeatedTime])", takes: []need{aSingle, zones.need(), repeatedTimes.need()}, bind: toTimestamp,
		help: "A timestamp, from ISO 8601 text, a date or a datetime. One without a zone is read in the zone, or in UTC. " +
			`A time that the clocks skipped is an error, and so is one that they showed twice, unless repeatedTime is "earlier" or "later".`,
		example: `toTimestamp("2026-03-02 08:15", "Asia/Tokyo")`, result: `"2026-03-01T23:15:00Z"`,
	},
	{
		signature: "toBool(value)", takes: []need{aSingle}, bind: converts(table.Bool),
		help: "A bool, from true, t, yes, y or 1, or from false, f, no, n or 0, in any letter case.", example: `toBool("Yes")`, result: `true`,
	},
	{
		signature: "parseJson(text)", takes: []need{aSingle},
		help: "Reads JSON text. Its parts are json, and are read as numbers, texts, dates or lists wherever those are needed. A json value stays as it is.", example: `parseJson("[1.5, 2]").sum()`, result: `3.5`,
		bind: func(c *call) *node {
			if c.args[0].typ != table.JSON {
				c.args[0] = c.text(c.args[0])
			}
			return converts(table.JSON)(c)
		},
	},
	{
		signature: "toJson(value)", takes: []need{aPrintable},
		help: "Any value as compact JSON text. Null gives the text null.", example: `toJson([sku, null])`, result: `"[\"A\",null]"`,
		bind: givesText(func(in *operands) *table.Column {
			in.nulls = nil
			return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) { return in.value(0, i).AppendJSON(dst), nil })
		}),
	},
}

func converts(typ table.Type) func(*call) *node {
	return func(c *call) *node {
		return c.mapsValue(typ, func(v table.Value) (table.Value, error) { return convert.To(v, typ) })
	}
}
