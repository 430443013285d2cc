package formula

import (
	"slices"
	"strconv"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk/table"
)

// action is a bound statement that works on each row by itself. It writes to its frame's cells.
type action func(*frame)

var writeStatements = []*function{
	{
		signature: "setProp(name, value)", takes: []need{aName, aValue}, act: setProp, wants: wantsOfSet,
		help:    "Writes a column. A new one goes last. The cell's style is that of the value.",
		example: `setProp("qty", qty * 10)`,
		result:  `sku, qty, note | "A", 20, "rush" | "B", 10, null | "A", 50, null`,
	},
	{
		signature: "setStyle(name, key, value)", takes: []need{aName, aStyleKey, aValue}, act: setStyle,
		help:    "Sets one key of the style of a column's cell: color, background, numberFormat and note take text, and bold and italic take true or false. Null clears the key.",
		example: `setStyle("qty", "bold", qty > 4) setProp("note", style(qty, "bold"))`,
		result:  `sku, qty, note | "A", 2, null | "B", 1, null | "A", 5, true`,
	},
	{
		signature: "raise(level, message)", takes: []need{aText.checkedBy(validLevel), aText}, act: raise,
		help:    "Raises an exception on the row. The level is info, warning or error.",
		example: `if(qty > 4, raise("info", concat("a large order of ", sku))) select("sku")`,
		result:  `sku | "A" | "B" | "A"`,
	},
	{
		signature: "if(test, statement[, statement])", takes: []need{aTest, aStatement}, act: ifStatement,
		help:    "Applies the first statement to the rows where the test is true, and the second to the others. A new column is null on the rows that do not write it.",
		example: `if(empty(note), setProp("note", "standard"))`,
		result:  `sku, qty, note | "A", 2, "rush" | "B", 1, "standard" | "A", 5, "standard"`,
	},
	{
		signature: "let(name, value, statement)", takes: []need{aVariable, asItIs, aStatement}, act: letStatement,
		help:    "Gives a value a name inside a statement.",
		example: `let(price, inputs().prop("prices").find("sku", sku), setProp("note", price.prop("cost") * qty))`,
		result:  `sku, qty, note | "A", 2, 3.00 | "B", 1, 4.00 | "A", 5, 7.50`,
	},
	{
		signature: "do(statement…)", takes: []need{aStatement}, act: doStatements,
		help:    "Applies several statements in turn, where if or let takes one.",
		example: `if(qty == 1, do(setProp("qty", 2), setProp("note", "minimum")))`,
		result:  `sku, qty, note | "A", 2, "rush" | "B", 2, "minimum" | "A", 5, null`,
	},
}

func (b *binder) action(n *syntax.Node) action {
	b.addWork()
	fn, outer := calledBy(n, statementFunctions), b.variables
	act := fn.act(b.bindCall(n, fn))
	b.variables = outer
	return b.tracer.watchAction(b, n, act)
}

func (b *binder) findWrites(n *syntax.Node) {
	if n.Calls("setProp") {
		name, _ := knownText(n.Args[0], b.info)
		if field := (table.Field{Name: name}); !slices.Contains(b.writes, field) {
			b.work += len(b.writes)
			b.addWork()
			b.writes = append(b.writes, field)
		}
		return
	}
	for _, arg := range n.Args {
		b.findWrites(arg)
	}
}

// writing makes the step of a statement that is an action.
func (b *binder) writing(n *syntax.Node, in *cursor) step {
	b.findWrites(n)
	act := b.action(n)
	schema, written := b.schema, sortedSet(b.written)
	type outcome struct {
		rows   *table.Batch
		raised []raising
	}
	next := evaluating(in, func(f *frame) outcome {
		act(f)
		columns := make([]*table.Column, len(schema))
		copy(columns, f.batch.Columns())
		for _, slot := range written {
			columns[slot] = f.fill(f.read(slot))
		}
		rows := f.batch.WithColumns(schema, columns)
		if f.n == 1 && rows.Size() > max(maxRowBytes, f.batch.Size()) {
			panic(rowTooLarge)
		}
		return outcome{rows, f.raised}
	})
	return func() *table.Batch {
		batch, done := next()
		if batch == nil {
			return nil
		}
		return b.record(done.raised, in.row-int64(batch.Len()), done.rows)
	}
}

func sortedSet(slots []int) []int { return slices.Compact(slices.Sorted(slices.Values(slots))) }

// retype notes that a column is written. A schema is never changed in place, since earlier statements hold it.
func (b *binder) retype(slot int, field table.Field) {
	if slot == len(b.schema) {
		b.schema = append(slices.Clip(b.schema), field)
	} else if b.schema[slot].Type != field.Type || b.schema[slot].Traits != field.Traits {
		b.schema = slices.Clone(b.schema)
		b.schema[slot].Type, b.schema[slot].Traits = field.Type, field.Traits
	}
	b.written = append(b.written, slot)
}

func setProp(c *call) action {
	name, value := c.nameAt(0), c.args[1]
	slot := c.schema.Find(name)
	if slot < 0 {
		slot = len(c.schema)
	}
	c.retype(slot, value.field(name))
	return func(f *frame) { f.write(slot, f.eval(value)) }
}

func doStatements(c *call) action {
	var acts []action
	for _, n := range c.syntax.Args {
		acts = append(acts, c.action(n))
	}
	return func(f *frame) {
		for _, act := range acts {
			act(f)
		}
	}
}

func letStatement(c *call) action {
	slot, value, body := c.innermostSlot(), c.args[1], c.action(c.syntax.Args[2])
	return func(f *frame) {
		f.write(slot, f.eval(value))
		body(f)
		delete(f.cells, slot)
	}
}

// ifStatement binds each branch against the columns as they were, and then widens what the two leave.
func ifStatement(c *call) action {
	before, firstWritten := c.schema, len(c.written)
	acts := [2]action{c.action(c.syntax.Args[1]), func(*frame) {}}
	schemas := [2]table.Schema{c.schema}
	c.schema = slices.Clip(before)
	for _, field := range schemas[0][len(before):] {
		c.schema = append(c.schema, table.Field{Name: field.Name})
	}
	if len(c.syntax.Args) > 2 {
		acts[1] = c.action(c.syntax.Args[2])
	}
	schemas[1] = c.schema

	type outcome struct {
		slot  int
		cells [2]*node
	}
	var outcomes []outcome
	merged := slices.Clone(c.schema)
	for _, slot := range sortedSet(c.written[firstWritten:]) {
		var first table.Field
		if slot < len(schemas[0]) {
			first = schemas[0][slot]
		}
		types := [2]table.Type{first.Type, schemas[1][slot].Type}
		if err := table.Clash(types[0], types[1]); err != nil {
			c.reject(c.Span, "column %q: %v", merged[slot].Name, err)
		}
		o := outcome{slot: slot}
		merged[slot] = stacking.Field(schemas[1][slot], first)
		for branch, typ := range types {
			cells := reading(slot, kind{typ: typ})
			cells.span = c.Span
			c.noteText(typ, merged[slot].Type, "the values of column "+strconv.Quote(merged[slot].Name))
			o.cells[branch] = c.widen(cells, merged[slot].Type)
		}
		outcomes = append(outcomes, o)
	}
	c.schema = merged

	return func(f *frame) {
		yes, no := f.whole().divide(c.args[0])
		branches := make([][]branchCells, len(outcomes))
		for branch, rows := range [2][]int32{yes, no} {
			if len(rows) == 0 {
				continue
			}
			part := f.subset(rows)
			acts[branch](part)
			part.passFaults()
			for i, o := range outcomes {
				branches[i] = append(branches[i], part.branch(o.cells[branch]))
			}
		}
		for i, o := range outcomes {
			f.write(o.slot, f.mergeBranches(o.cells[0].typ, branches[i]...))
		}
	}
}
