package formula

import "github.com/weft/weft/sdk/table"

var columnStatements = []*function{
	{
		signature: "select(name…)", takes: []need{aName}, stage: selectColumns, wants: wantsOfSelect,
		help:    "Keeps only these columns, in this order.",
		example: `select("qty", "sku")`,
		result:  `qty, sku | 2, "A" | 1, "B" | 5, "A"`,
	},
	{
		signature: "removeProp(name…)", takes: []need{aName}, stage: removeColumns, wants: wantsOfRemove,
		help:    "Drops these columns.",
		example: `removeProp("note")`,
		result:  `sku, qty | "A", 2 | "B", 1 | "A", 5`,
	},
	{
		signature: "renameProp(from, to)", takes: []need{aName}, stage: renameColumn, wants: wantsOfRename,
		help:    "Renames a column, and leaves it in its place. No other column may have the new name.",
		example: `renameProp("qty", "units")`,
		result:  `sku, units, note | "A", 2, "rush" | "B", 1, null | "A", 5, null`,
	},
	{
		signature: "explode(name)", takes: []need{aName}, stage: explode,
		help:    "Gives one row for each element of a list column. An empty list or a null gives one row with null.",
		example: `setProp("note", if(qty == 2, ["rush", "gift"])) explode("note")`,
		result:  `sku, qty, note | "A", 2, "rush" | "A", 2, "gift" | "B", 1, null | "A", 5, null`,
	},
}

// projection is the columns that a statement gives, and which of the input's each is; -1 is a column of nulls.
type projection struct {
	schema table.Schema
	from   []int
}

func (p *projection) add(field table.Field, from int) {
	p.schema, p.from = append(p.schema, field), append(p.from, from)
}

func (p *projection) step(c *call, in *cursor) step {
	c.schema = p.schema
	return func() *table.Batch {
		batch := in.next()
		if batch == nil {
			return nil
		}
		return batch.WithColumns(p.schema, p.columnsOf(batch))
	}
}

func (p *projection) columnsOf(batch *table.Batch) []*table.Column {
	columns := make([]*table.Column, len(p.from))
	for i, from := range p.from {
		columns[i] = batch.Column(from)
	}
	return columns
}

// fieldAt returns the column that an argument names, and its position.
func (c *call) fieldAt(arg int) (table.Field, int) {
	c.addWork()
	position := c.findColumn(c.nameAt(arg), c.args[arg].span)
	if position < 0 {
		return table.Field{Name: c.nameAt(arg)}, position
	}
	return c.schema[position], position
}

func selectColumns(c *call, in *cursor) step {
	var p projection
	chosen := map[string]bool{}
	for arg := range c.args {
		field, position := c.fieldAt(arg)
		if chosen[field.Name] {
			c.reject(c.args[arg].span, "column %q is named twice", field.Name)
		}
		chosen[field.Name] = true
		p.add(field, position)
	}
	c.anyName, c.isOpen = false, false
	return p.step(c, in)
}

func removeColumns(c *call, in *cursor) step {
	removed := map[int]bool{}
	for arg := range c.args {
		_, position := c.fieldAt(arg)
		removed[position] = true
	}
	var p projection
	for position, field := range c.schema {
		if !removed[position] {
			p.add(field, position)
		}
	}
	return p.step(c, in)
}

func renameColumn(c *call, in *cursor) step {
	_, position := c.fieldAt(0)
	name := c.nameAt(1)
	if other := c.schema.Find(name); other >= 0 && other != position {
		c.reject(c.args[1].span, "there is already a column %q; drop it first with removeProp", c.schema[other].Name)
	}
	var p projection
	for i, field := range c.schema {
		if i == position {
			field.Name = name
		}
		p.add(field, i)
	}
	if position < 0 {
		p.add(table.Field{Name: name}, position)
	}
	return p.step(c, in)
}
