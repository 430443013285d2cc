package formula

import (
	"github.com/weft/weft/daemon/internal/prune"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk/table"
)

var rowSetStatements = []*function{
	{
		signature: "appendRows(table)", takes: []need{asItIs}, stage: appendRows, wants: wantsOfAppend,
		help:    "Adds the rows of a named table. Columns are matched by name, types widen, and a missing column is null.",
		example: `select("sku") appendRows(inputs().prop("prices"))`,
		result:  `sku, cost | "A", null | "B", null | "A", null | "A", 1.50 | "B", 4.00 | "B", 4.25`,
	},
	{
		signature: "filterRows(test)", takes: []need{aTest}, stage: filterRows,
		help:    "Keeps the rows where the test is true.",
		example: `filterRows(qty > 1)`,
		result:  `sku, qty, note | "A", 2, "rush" | "A", 5, null`,
	},
	{
		signature: "limit(n)", takes: []need{aWhole.as(onceRole)}, stage: limit,
		help:    "Keeps the first n rows. The statements before it still apply to every row.",
		example: `limit(1)`,
		result:  `sku, qty, note | "A", 2, "rush"`,
	},
	{
		signature: "distinct([key…])", takes: []need{aPrintable.as(keyRole)}, stage: distinct, wants: wantsOfDistinct,
		help:    "Keeps the first row of each key, and every row whose key is empty. With no key, it keeps the first of rows that are the same in every column, nulls included.",
		example: `distinct(sku)`,
		result:  `sku, qty, note | "A", 2, "rush" | "B", 1, null`,
	},
	{
		signature: "groupBy(key…)", takes: []need{aPrintable.as(keyRole)}, stage: groupBy,
		help:    "Gives one row for each key, in order of first appearance. Every column, the key's too, becomes the list of its group's cells. A row with an empty key stays alone, and where two or more would have been one group, sum, count, avg and median of them fail.",
		example: `groupBy(sku)`,
		result:  `sku, qty, note | ["A","A"], [2,5], ["rush",null] | ["B"], [1], [null]`,
	},
	{
		signature: "sortBy(key…)", takes: []need{anOrdered.as(sortKeyRole)}, stage: sortBy,
		help:    "Sorts the rows, with nulls last. Rows with equal keys keep their order. Wrap a key in desc to reverse it.",
		example: `sortBy(sku, desc(qty))`,
		result:  `sku, qty, note | "A", 5, null | "A", 2, "rush" | "B", 1, null`,
	},
	{
		signature: "assert(test, message)", takes: []need{aTest.as(onceRole), aText.as(onceRole)}, stage: assert,
		help:    "Fails the node with the message unless the test is true. It is checked once, even with no rows, so it reads rowCount() and named tables but no column.",
		example: `assert(rowCount() > 0, "no orders today") select("sku")`,
		result:  `sku | "A" | "B" | "A"`,
	},
}

func appendRows(c *call, in *cursor) step {
	cursors, schemas := []*cursor{in}, []table.Schema{c.schema}
	for _, arg := range c.syntax.Args {
		rows := c.open(c.expression(arg.Args[1]))
		cursors, schemas = append(cursors, &cursor{evaluator: in.evaluator, input: rows, held: in.held}), append(schemas, rows.Schema())
		c.isOpen = c.isOpen || (c.info.Describing && len(rows.Schema()) == 0)
		c.anyName = c.isOpen || (c.anyName && len(rows.Schema()) == 0)
		c.work += len(rows.Schema())
		c.addWork()
	}
	stack := stacking.New(schemas...)
	if err := stack.Err(); err != nil {
		c.reject(c.Span, "%v", err)
	}
	for _, name := range stack.AsText() {
		c.log().Info("appendRows: a column becomes text, since its types differ", "line", c.line, "column", name)
	}
	c.schema = stack.Schema()
	at, row := 0, int64(0)
	return func() *table.Batch {
		for ; at < len(cursors); at++ {
			batch := cursors[at].next()
			if batch == nil {
				continue
			}
			fitted, err := stack.Fit(at, batch)
			for i := 0; err != nil; i++ {
				if _, err := stack.Fit(at, batch.Slice(i, i+1)); err != nil {
					panic(c.failure(row+int64(i), "%v", err))
				}
			}
			row += int64(batch.Len())
			return fitted
		}
		return nil
	}
}

func keep(batch *table.Batch, rows []int32) *table.Batch {
	if batch == nil || len(rows) == batch.Len() {
		return batch
	}
	return batch.Take(rows)
}

func filterRows(c *call, in *cursor) step {
	schema := prune.Schema(c.schema, c.wanted)
	c.schema = schema
	next := evaluating(in, func(f *frame) *table.Batch {
		kept, _ := f.whole().divide(c.args[0])
		return keep(f.batch.WithColumns(schema, prune.Columns(f.batch, schema)), kept)
	})
	return func() *table.Batch {
		_, kept := next()
		return kept
	}
}

func limit(c *call, in *cursor) step {
	left := int64(-1)
	return func() *table.Batch {
		// The rest is read too, since the statements before may still raise or fail on it.
		batch := in.next()
		if left < 0 {
			n := in.once(c.args[0])
			if left = n.Int(); n.IsNull() || left < 0 {
				c.reject(c.args[0].span, "the number of rows must be 0 or more, but is %s", convert.Show(n))
			}
		}
		if batch == nil {
			return nil
		}
		n := min(left, int64(batch.Len()))
		left -= n
		return batch.Slice(0, int(n))
	}
}

func assert(c *call, in *cursor) step {
	// Rows flow on while they are counted: nothing acts on them until the node has ended clean.
	total := c.rowCount
	c.rowCount = nil
	return func() *table.Batch {
		batch := in.next()
		if batch != nil {
			return batch
		}
		if total != nil {
			*total = in.row
		}
		if !in.once(c.args[0]).Bool() {
			failure := c.failure(noRow, "%s", message(in.once(c.args[1]), "the test is not true"))
			failure.Code = "assert"
			panic(failure)
		}
		return nil
	}
}
