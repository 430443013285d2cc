package formula

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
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
			rows, order = held.batch(schema), sortedRows(&meter{ctx: in.ctx}, keys.batch(keySchema), c.syntax.Args)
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

// sortedRows returns the rows in the order of their keys, which were written as in written.
func sortedRows(m *meter, keys *table.Batch, written []*syntax.Node) []int32 {
	var orders []func(i, j int) int
	for k, key := range keys.Columns() {
		orders = append(orders, nullsLast(key, descends(written[k])))
	}
	rows, ranks := sortByRank(m, positions(0, keys.Len()), ranksOf(keys.Column(0), descends(written[0])))
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && ranks[end] == ranks[start] {
			end++
		}
		if end-start > 1 {
			m.poll()
			sortPositions(m, rows[start:end], orders...)
		}
	}
	return rows
}

// ranksOf gives each cell a number that never goes down where the cells go up. Most of a sort is then done on those
// numbers, and only cells of one rank are compared.
func ranksOf(cells *table.Column, descending bool) []uint64 {
	const signBit = 1 << 63
	ranks, typ := make([]uint64, cells.Len()), cells.Type()
	for i := range ranks {
		switch {
		case cells.IsNull(i):
			ranks[i] = math.MaxUint64
			continue
		case typ == table.Int || isTime(typ):
			ranks[i] = uint64(cells.Ints()[i]) ^ signBit
		case typ.IsNumber():
			// NaN sorts first, and -0 with 0.
			if x := cells.Value(i).Float(); x >= 0 {
				ranks[i] = math.Float64bits(x) | signBit
			} else if x < 0 {
				ranks[i] = ^math.Float64bits(x)
			}
		case typ == table.Text:
			var prefix [8]byte
			copy(prefix[:], cells.Text(i))
			ranks[i] = binary.BigEndian.Uint64(prefix[:])
		}
		if descending {
			ranks[i] = ^ranks[i]
		}
	}
	return ranks
}

// sortByRank is a stable radix sort of both slices.
func sortByRank(m *meter, rows []int32, ranks []uint64) ([]int32, []uint64) {
	const digitBits = 11
	const digitMask = 1<<digitBits - 1
	spareRows, spareRanks := make([]int32, len(rows)), make([]uint64, len(ranks))
	for shift := 0; shift < 64 && len(rows) > 1; shift += digitBits {
		m.poll()
		var places [digitMask + 1]int
		for _, rank := range ranks {
			places[rank>>shift&digitMask]++
		}
		if places[ranks[0]>>shift&digitMask] == len(ranks) {
			continue
		}
		before := 0
		for digit, count := range places {
			places[digit], before = before, before+count
		}
		for i, rank := range ranks {
			place := &places[rank>>shift&digitMask]
			spareRows[*place], spareRanks[*place] = rows[i], rank
			*place++
		}
		rows, ranks, spareRows, spareRanks = spareRows, spareRanks, rows, ranks
	}
	return rows, ranks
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
