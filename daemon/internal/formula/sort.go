package formula

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// sorting is a sortBy. Rows that do not fit in memory are sorted a pile at a time, and then merged.
type sorting struct {
	keyedRows
	descending []bool
	meter      *meter
}

func sortBy(c *call, in *cursor) step {
	s := &sorting{keyedRows: c.newKeyedRows(c.args), meter: &meter{ctx: in.ctx}}
	for _, key := range c.syntax.Args {
		s.descending = append(s.descending, descends(key))
	}
	return lazily(func() step {
		const perRow = 24 // its place and its rank, twice
		held, claim := &pile{}, c.held.claim()
		runs, spilled := spill.NewRuns(c.ctx, s.withKeys, s.compare), false
		c.held.atEnd(runs.Close)
		writeRun := func() {
			next, run := s.sorted(held, s.withKeys), runs.Begin()
			for batch := next(); batch != nil; batch = next() {
				interrupt(run.Write(batch))
			}
			held, spilled = &pile{}, true
			claim.Release()
		}
		for batch := s.next(in); batch != nil; batch = s.next(in) {
			if held.add(batch); !claim.Resize(held.footprint(perRow)) {
				writeRun()
			}
		}
		if !spilled {
			return releasing(claim, s.sorted(held, s.schema))
		}
		writeRun()
		c.log().Info("sortBy: the rows did not fit in memory, so they go through the disk", "line", c.line)
		return merging(runs, s.schema)
	})
}

// sorted gives the pile's rows in order, with only their first columns, those of schema.
func (s *sorting) sorted(held *pile, schema table.Schema) step {
	rows := held.batch(s.withKeys)
	order := sortedRows(s.meter, s.keysOf(rows), s.descending)
	rows = rows.WithColumns(schema, rows.Columns()[:len(schema)])
	return func() *table.Batch {
		if len(order) == 0 {
			return nil
		}
		next := order[:min(len(order), held.rowsPerBatch())]
		order = order[len(next):]
		return rows.Take(next)
	}
}

// compare is the order of sorted, for rows of two batches.
func (s *sorting) compare(a *table.Batch, i int, b *table.Batch, j int) (sign int) {
	for k := 0; k < len(s.descending) && sign == 0; k++ {
		x, y := s.keysOf(a)[k], s.keysOf(b)[k]
		if x.IsNull(i) || y.IsNull(j) {
			sign = compareBools(x.IsNull(i), y.IsNull(j))
		} else if sign = orderOf(x, y)(i, j); s.descending[k] {
			sign = -sign
		}
	}
	return sign
}

// sortedRows returns the rows in the order of their keys.
func sortedRows(m *meter, keys []*table.Column, descending []bool) []int32 {
	var orders []func(i, j int) int
	for k, key := range keys {
		orders = append(orders, nullsLast(key, descending[k]))
	}
	rows, ranks := sortByRank(m, positions(0, keys[0].Len()), ranksOf(keys[0], descending[0]))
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
		case typ == table.Int || typ.IsTime():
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
