package formula

import "github.com/weft/weft/sdk/table"

var rowFunctions = []*function{
	{
		signature: "prop(name)", takes: []need{aName}, reads: theRow,
		help:    "The row's cell in that column. A bare name, such as qty, is short for it.",
		example: `prop("qty")`, result: `2`,
		bind: func(c *call) *node { return c.column(c.findColumn(c.nameAt(0), c.args[0].span)) },
	},
	{
		signature: "propOr(name, fallback)", takes: []need{aName, anything}, reads: theRow,
		help:    "The row's cell, null or not, if there is such a column; otherwise the fallback.",
		example: `propOr("discount", 0)`, result: `0`,
		bind: func(c *call) *node {
			if position := c.schema.Find(c.nameAt(0)); position >= 0 {
				return c.column(position)
			}
			return c.args[1]
		},
	},
	{
		signature: "rowIndex()", reads: theRow,
		help:    "The row's position, from 0, in the row set as it is at this statement.",
		example: `rowIndex()`, result: `0`,
		bind: func(*call) *node { return reading(rowIndexSlot, kind{typ: table.Int}) },
	},
	{
		signature: "rowCount()", reads: theRowCount,
		help:    "The number of rows at this statement. Outside assert, the statement holds every row until they are counted.",
		example: `rowCount()`, result: `3`,
		bind: func(c *call) *node {
			if c.rowCount == nil {
				c.rowCount = new(int64)
			}
			total := c.rowCount
			return c.gives(kind{typ: table.Int}, func(*frame) *table.Column { return countFrom(*total, 1) })
		},
	},
	{
		signature: "param(name)", takes: []need{aName},
		help:    "The value of one of the workflow's parameters.",
		example: `param("region")`, result: `"north"`,
		bind: func(c *call) *node {
			value, declared := c.info.Params.Get(c.nameAt(0))
			if !declared {
				c.reject(c.args[0].span, "there is no parameter %q", c.nameAt(0))
			}
			return literal(value)
		},
	},
	{
		signature: "style(value, key)", takes: []need{aValue, aStyleKey}, bind: readStyle,
		help:    "One key of a cell's style, or null if it is not set. The keys are those of setStyle.",
		example: `style(qty, "color")`, result: `null`,
	},
	{
		signature: "desc(key)",
		help:      "Reverses one key of sortBy or orderBy, and can be used nowhere else. Nulls stay last.",
		example:   `sortBy(desc(qty))`, result: `sku, qty, note | "A", 5, null | "A", 2, "rush" | "B", 1, null`,
	},
}
