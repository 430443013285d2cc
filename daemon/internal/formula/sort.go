package formula

import (
	"cmp"
	"slices"

	"github.com/weft/weft/sdk/table"
)

func sortBy(c *call, in *cursor) step {
	schema, keySchema := c.schema, make(table.Schema, len(c.args))
	for i, key := range c.args {
		keySchema[i].Type = key.typ
	}
	held := pile{held: in.held}
	var rows *table.Batch
	var order []int32
	sorted := false
	return func() *table.Batch {
		if !sorted {
			sorted = true
			keys := pile{held: in.held}
			for batch, parts := in.keys(c.args); batch != nil; batch, parts = in.keys(c.args) {
				held.add(batch)
				keys.add(table.NewBatch(keySchema, parts, batch.Len()))
			}
			rows, order = held.batch(schema), positions(0, held.n)
			var orders []func(i, j int) int
			for k, key := range keys.batch(keySchema).Columns() {
				orders = append(orders, nullsLast(key, descends(c.syntax.Args[k])))
			}
			sortPositions(&meter{ctx: in.ctx}, order, orders...)
			keys.release()
		}
		if len(order) == 0 {
			held.release()
			rows, order = nil, nil
			return nil
		}
		next := order[:min(len(order), held.rowsPerBatch())]
		order = order[len(next):]
		return rows.Take(next)
	}
}

func positions(start, end int) []int32 {
	return appendPositions(make([]int32, 0, end-start), start, end)
}

func appendPositions(dst []int32, start, end int) []int32 {
	for at := start; at < end; at++ {
		dst = append(dst, int32(at))
	}
	return dst
}

// sortPositions sorts by each order in turn, and keeps ties as they are.
func sortPositions(m *meter, positions []int32, orders ...func(i, j int) int) {
	compared := 0
	slices.SortFunc(positions, func(i, j int32) int {
		if compared++; compared%256 == 0 {
			m.poll()
		}
		for _, order := range orders {
			if sign := order(int(i), int(j)); sign != 0 {
				return sign
			}
		}
		return cmp.Compare(i, j)
	})
}

// nullsLast orders the cells of one column, any of which may be null.
func nullsLast(cells *table.Column, descending bool) func(i, j int) int {
	order, nulls := orderOf(cells, cells), cells.Nulls()
	return func(i, j int) int {
		switch {
		case nulls != nil && (nulls[i] || nulls[j]):
			return compareBools(nulls[i], nulls[j])
		case descending:
			return order(j, i)
		}
		return order(i, j)
	}
}
