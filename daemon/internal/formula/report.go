package formula

import (
	"cmp"
	"slices"

	"github.com/weft/weft/daemon/internal/aggregate"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/prune"
	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/sdk/table"
)

var reportStatements = []*function{
	{
		signature: "summarize(by(key…), name = value…)", takes: []need{{role: ownRole}}, check: checkSummarize, stage: summarize, wants: wantsOfSummary,
		help: "Gives one row for each key, in order of first appearance: the keys, and then the values. " +
			"A value is made of aggregates, keys, parameters and lookups. Without by there is exactly one row, even from no rows.",
		example: `summarize(by(sku), units = sum(qty), "Mean order" = sum(qty) / count())`,
		result:  `sku, units, Mean order | "A", 7, 3.5 | "B", 1, 1`,
	},
	{
		signature: "window(by(key…), orderBy(key…), name = value…)", takes: []need{{role: ownRole}}, check: checkWindow, stage: window, wants: wantsOfWindow,
		help: "Adds or replaces columns, and leaves the rows and their order as they are. A value may use the row's columns, " +
			"aggregates of its whole group, and the window functions. Both by and orderBy may be left out.",
		example: `window(by(sku), orderBy(desc(qty)), place = rank(), units = sum(qty)) removeProp("note")`,
		result:  `sku, qty, place, units | "A", 2, 2, 7 | "B", 1, 1, 1 | "A", 5, 1, 7`,
	},
	{
		signature: "pivot(by(key…), name, value[, names])", takes: []need{{role: ownRole}}, check: checkPivot, stage: pivot, wants: wantsOfSummary,
		help: "Gives a row for each key, and a column for each name, in order of first appearance. The value is as in summarize, " +
			"and null where there are no rows. A list of names fixes the columns, and then any other name fails.",
		example: `pivot(by(sku), coalesce(note, "usual"), sum(qty))`,
		result:  `sku, rush, usual | "A", 2, 5 | "B", null, 1`,
	},
	{
		signature: "unpivot(keep(name…), nameColumn, valueColumn)", takes: []need{{role: ownRole}}, check: checkUnpivot, stage: unpivot, wants: wantsAll,
		help:    "Gives, for each row, one row for each column that is not kept, nulls included. The values widen to one type.",
		example: `limit(1) unpivot(keep("sku"), "field", "value")`,
		result:  `sku, field, value | "A", "qty", "2" | "A", "note", "rush"`,
	},
	{
		signature: "flatten(name)", takes: []need{aName}, stage: flatten,
		help:    "Replaces a column of JSON records with a typed column for each key, at any depth. A list stays whole, for explode.",
		example: `limit(1) setProp("note", parseJson('{"to": {"zip": 1010}, "gift": true}')) flatten("note")`,
		result:  `sku, qty, note.to.zip, note.gift | "A", 2, 1010, true`,
	},
	{
		signature: "by(key…)",
		help: "The keys of summarize, window or pivot. They match by the key rule, but the rows with a null are one group, " +
			"and those with empty text another. A key that is computed needs a name, except in window.",
		example: `summarize(by(sku, large = qty > 4))`, result: `sku, large | "A", false | "B", false | "A", true`,
	},
	{
		signature: "orderBy(key…)",
		help:      "The order of a window's rows, as in sortBy. Without it, and among ties, their own order counts.",
		example:   `window(orderBy(qty), n = rowNumber()) select("n")`, result: `n | 2 | 1 | 3`,
	},
	{
		signature: "keep(name…)",
		help:      "The columns that unpivot leaves as they are.",
		example:   `limit(1) unpivot(keep("sku", "note"), "field", "value")`, result: `sku, note, field, value | "A", "rush", "qty", 2`,
	},
}

// report is a summarize, window or pivot. It works in three parts: expressions of each row, aggregates of those, and
// then its values as expressions of the aggregates.
type report struct {
	in       *cursor
	rows     table.Schema
	anyName  bool
	searches []*search // of the first part

	keys    int
	inputs  []*node // the keys first
	calls   []aggregate.Call
	results table.Schema     // what the values read: the keys or the row, and then each call's result
	known   map[string]*node // the aggregates, by their text
}

func (c *call) newReport(in *cursor) *report {
	return &report{in: in, rows: c.schema, anyName: c.anyName, known: map[string]*node{}}
}

// addKeys returns the columns that they become.
func (r *report) addKeys(c *call, keys []*syntax.Node) (columns table.Schema) {
	for _, key := range keys {
		bound := c.printable(c.expression(ValueOf(key)))
		name, _ := nameOfKey(key, c.info)
		if at := c.schema.Find(name); at >= 0 && key.Kind != syntax.Named {
			name = c.schema[at].Name
		}
		r.inputs, columns = append(r.inputs, bound), append(columns, bound.field(name))
	}
	r.keys = len(r.inputs)
	return columns
}

// input returns the position of an expression among the inputs after the keys.
func (r *report) input(n *node) int {
	if at := slices.IndexFunc(r.inputs[r.keys:], func(other *node) bool { return n.slot > 0 && other.slot == n.slot }); at >= 0 {
		return r.keys + at
	}
	r.inputs = append(r.inputs, n)
	return len(r.inputs) - 1
}

func (r *report) inputSchema() table.Schema {
	schema := make(table.Schema, len(r.inputs))
	for i, n := range r.inputs {
		schema[i].Type = n.typ
	}
	return schema
}

// bindValues takes the columns that values may read beside aggregates. It also returns the searches of the last part.
func (r *report) bindValues(c *call, visible table.Schema, values []*syntax.Node) (bound []*node, searches []*search) {
	r.results, r.searches = slices.Clip(visible), c.searches
	c.report, c.schema, c.searches = r, visible, nil
	for _, value := range values {
		bound = append(bound, c.value(c.expression(ValueOf(value))))
	}
	c.report, searches, c.searches = nil, c.searches, r.searches
	c.equip(r.in)
	return bound, searches
}

// bind binds an aggregate's arguments to the rows, and returns what reads its result.
func (r *report) bind(b *binder, n *syntax.Node) *node {
	if known := r.known[b.textOf(n)]; known != nil {
		return known
	}
	schema, anyName, variables, searches := b.schema, b.anyName, b.variables, b.searches
	b.report, b.schema, b.anyName, b.variables, b.searches = nil, r.rows, r.anyName, nil, r.searches
	p := b.aggregateOf(n)
	r.searches = b.searches
	b.report, b.schema, b.anyName, b.variables, b.searches = r, schema, anyName, variables, searches
	for _, arg := range p.args {
		p.Args = append(p.Args, r.input(arg))
	}
	result := reading(len(r.results), p.kind)
	r.calls, r.results = append(r.calls, p.Call), append(r.results, p.field(""))
	if result.span = n.Span; p.finish != nil {
		result = p.finish(result)
	}
	r.known[b.textOf(n)] = result
	return result
}

// feed evaluates the inputs for every row.
func (r *report) feed(take func(rows, inputs *table.Batch) error) {
	schema, next := r.inputSchema(), r.in.columns(r.inputs)
	for rows, inputs := next(); rows != nil; rows, inputs = next() {
		interrupt(take(rows, rows.WithColumns(schema, inputs)))
	}
}

// summary returns the keys of each group, and then its values.
func (r *report) summary(c *call, keys table.Schema, values []*syntax.Node) (table.Schema, step) {
	bound, searches := r.bindValues(c, keys, values)
	summary := aggregate.NewSummary(c.ctx, r.inputSchema(), len(keys), r.calls)
	c.held.atEnd(summary.Close)
	groups := c.cursorOver(r.in, r.results, lazily(func() step {
		r.feed(func(_, inputs *table.Batch) error { return summary.Write(inputs) })
		rows, err := summary.Result()
		interrupt(err)
		c.noteDisk(summary.HasSpilled())
		return stepOf(rows, r.results)
	}))
	schema := slices.Clip(keys)
	for i, value := range bound {
		schema = append(schema, value.field(values[i].Name))
	}
	groups.searches = searches
	next := groups.columns(bound)
	return schema, func() *table.Batch {
		batch, cells := next()
		if batch == nil {
			return nil
		}
		return batch.WithColumns(schema, slices.Concat(batch.Columns()[:len(keys)], cells))
	}
}

func summarize(c *call, in *cursor) (next step) {
	r, written := c.newReport(in), ReadReport(c.syntax)
	keys := r.addKeys(c, written.Keys)
	c.anyName, c.isOpen = false, false
	c.schema, next = r.summary(c, keys, written.Values)
	return next
}

func window(c *call, in *cursor) step {
	r, written := c.newReport(in), ReadReport(c.syntax)
	keys := len(r.addKeys(c, written.Keys))
	var order []sorting.Key
	for _, key := range written.Order {
		order = append(order, sorting.Key{Column: r.input(c.ordered(c.value(c.expression(ValueOf(key))))), Descending: descends(key)})
	}
	bound, searches := r.bindValues(c, r.rows, written.Values)
	// While the rows wait, they keep only the columns that the values or later statements read.
	waiting := prune.Schema(r.rows, outsideAggregates(c.info, c.wanted, written.Values))
	results := slices.Concat(waiting, r.results[len(waiting):])
	w := aggregate.NewWindow(c.ctx, r.inputSchema(), keys, order, r.calls)
	c.held.atEnd(w.Close)
	rows := c.cursorOver(in, results, lazily(func() step { return r.windowResults(c, w, results, len(waiting)) }))
	rows.searches = searches
	c.schema = waiting
	slots := make([]int, len(bound))
	for i, value := range bound {
		if slots[i] = c.schema.Find(written.Values[i].Name); slots[i] < 0 {
			slots[i] = len(c.schema)
		}
		c.retype(slots[i], value.field(written.Values[i].Name))
	}
	schema, next := c.schema, rows.columns(bound)
	return func() *table.Batch {
		batch, cells := next()
		if batch == nil {
			return nil
		}
		columns := make([]*table.Column, len(schema))
		copy(columns, batch.Columns()[:len(waiting)])
		for i, slot := range slots {
			columns[slot] = cells[i]
		}
		return batch.WithColumns(schema, columns)
	}
}

// windowResults gives each row, cut to its first columns, beside its results.
func (r *report) windowResults(c *call, w *aggregate.Window, schema table.Schema, own int) step {
	claim := c.held.claim()
	spool := claim.Spool()
	c.held.atEnd(spool.Close)
	r.feed(func(rows, inputs *table.Batch) error {
		return cmp.Or(spool.Write(rows.WithColumns(schema[:own], prune.Columns(rows, schema[:own]))), w.Write(inputs.WithExceptions(nil).WithOrigins(nil)))
	})
	computed, err := w.Result()
	interrupt(err)
	c.noteDisk(w.HasSpilled())
	rows, results := c.cursorOver(r.in, schema[:own], stepOf(spool.Reader(c.ctx, nil), schema[:own])), c.cursorOver(r.in, schema[own:], stepOf(computed, schema[own:]))
	return func() *table.Batch {
		left := rows.peek()
		if left == nil {
			claim.Release()
			spool.Close()
			w.Close()
			return nil
		}
		right := results.peek()
		n := min(left.Len(), right.Len())
		rows.skip(n)
		results.skip(n)
		left = left.Slice(0, n)
		return left.WithColumns(schema, slices.Concat(left.Columns(), right.Slice(0, n).Columns()))
	}
}
