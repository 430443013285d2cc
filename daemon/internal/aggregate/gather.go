package aggregate

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/sdk/table"
)

// gathering is a function that needs all its cells at once: List or Quantile.
type gathering struct {
	Call
	typ table.Type // of the cells
}

func (g gathering) accumulator() accumulator { return &gatherer{gathering: g} }

func (g gathering) slider() slider { return &gatherSlider{gathering: g} }

type gatherer struct {
	gathering
	parts  []*table.Column
	groups []int64
	count  int
	bytes  int
	lists  *table.Column // once all have been added
}

func (g *gatherer) add(groups []int32, count int, args []*table.Column) error {
	first := len(g.groups)
	g.parts, g.groups, g.count, g.bytes = append(g.parts, args[0]), grown(g.groups, first+len(groups)), count, g.bytes+args[0].Size()
	for row, group := range groups {
		g.groups[first+row] = int64(group)
	}
	return nil
}

func (g *gatherer) size() int { return 2*g.bytes + 4*8*len(g.groups) }

// sort makes a list of each group's cells. Those for a quantile are in order, with their nulls last.
func (g *gatherer) sort(count int) {
	cells, offsets := table.ConcatColumns(g.typ, g.parts...), make([]int32, count+1)
	keys := []*table.Column{table.NewInts(table.Int, g.groups, nil)}
	if g.Function == Quantile {
		keys = append(keys, cells)
	}
	for _, group := range g.groups {
		offsets[group+1]++
	}
	for i := range count {
		offsets[i+1] += offsets[i]
	}
	g.lists = table.NewLists(offsets, cells.Take(sorting.Rows(context.Background(), keys, []bool{false, false})), nil)
	g.parts, g.groups = nil, nil
}

func (g *gatherer) results(start, end int) (*table.Column, error) {
	if g.lists == nil {
		g.sort(max(g.count, end))
	}
	if g.Function == List {
		return g.lists.Slice(start, end), nil
	}
	quantiles, cells := table.NewBuilder(g.Type, end-start), g.lists.Elems()
	for group := start; group < end; group++ {
		first, last := int(g.lists.Offsets()[group]), int(g.lists.Offsets()[group+1])
		for last > first && cells.IsNull(last-1) {
			last--
		}
		v, err := g.quantile(last-first, func(k int) table.Value { return cells.Value(first + k) })
		if err != nil {
			return nil, err
		}
		quantiles.Append(v)
	}
	return quantiles.Finish(), nil
}

// quantile takes a function that gives the k-th least of n numbers. Between two of them it interpolates.
func (g gathering) quantile(n int, least func(k int) table.Value) (table.Value, error) {
	if n == 0 {
		return table.Value{}, nil
	}
	// None of these can overflow.
	place, _ := arith.Multiply.Apply(table.DecimalValue(g.Quantile), table.IntValue(int64(n-1)))
	whole, _ := arith.Round(place, 0, arith.Floor)
	share, _ := arith.Subtract.Apply(place, whole)
	k := int(whole.Float())
	result, err := least(k), error(nil)
	if share.Float() > 0 {
		rest, _ := arith.Subtract.Apply(table.IntValue(1), share)
		below, belowErr := arith.Multiply.Apply(result, rest)
		above, aboveErr := arith.Multiply.Apply(least(k+1), share)
		if err = errors.Join(belowErr, aboveErr); err == nil {
			result, err = arith.Add.Apply(below, above)
		}
	}
	if g.Type == table.Decimal {
		result = table.DecimalValue(result.Decimal().Normalize())
	}
	return result, err
}

// gatherSlider is given running frames a whole group at a time.
type gatherSlider struct {
	gathering
	kept carry
}

// frameStart returns the first row of a row's frame, for as far as the chunk has it.
func (c Call) frameStart(places []int32, row int) int {
	back := int(places[row])
	if c.Frame == Moving {
		back = min(back, c.N-1)
	}
	return max(row-back, 0)
}

// lookBack is how many rows a slider that needs all of a frame must keep for the next chunk.
func (c Call) lookBack() int {
	if c.Frame == Moving {
		return c.N - 1
	}
	return 0
}

func (g *gatherSlider) next(c *chunk, args []*table.Column) (*table.Column, error) {
	places, args, earlier := g.kept.before(c, args)
	g.kept.last(g.lookBack(), places, args)
	if g.Function == List {
		return g.lists(places, args[0], earlier)
	}
	cells := args[0]
	byRank, ranks := sorting.Rows(context.Background(), args, []bool{false}), make([]int32, len(places))
	for rank, row := range byRank {
		ranks[row] = int32(rank)
	}
	present, quantiles, start := rankSet{counts: make([]int32, len(places)+1)}, table.NewBuilder(g.Type, c.n), 0
	for row := range places {
		for ; start < g.frameStart(places, row); start++ {
			if !cells.IsNull(start) {
				present.add(ranks[start], -1)
			}
		}
		if !cells.IsNull(row) {
			present.add(ranks[row], 1)
		}
		if row < earlier {
			continue
		}
		v, err := g.quantile(present.len, func(k int) table.Value { return cells.Value(int(byRank[present.least(k)])) })
		if err != nil {
			return nil, err
		}
		quantiles.Append(v)
	}
	return quantiles.Finish(), nil
}

func (g *gatherSlider) lists(places []int32, cells *table.Column, earlier int) (*table.Column, error) {
	const mostBytes = 512 << 20
	offsets, perCell := []int32{0}, 4+cells.Size()/len(places)
	var rows []int32
	for row := earlier; row < len(places); row++ {
		for at := g.frameStart(places, row); at <= row; at++ {
			rows = append(rows, int32(at))
		}
		if offsets = append(offsets, int32(len(rows))); len(rows)*perCell > mostBytes {
			return nil, errors.New("its lists would take more than 512 MiB at once; use smaller groups, or moving with fewer rows")
		}
	}
	return table.NewLists(offsets, cells.Take(rows), nil), nil
}

// rankSet is a Fenwick tree of the ranks that are in a frame.
type rankSet struct {
	counts []int32
	len    int
}

func (s *rankSet) add(rank, change int32) {
	s.len += int(change)
	for at := int(rank) + 1; at < len(s.counts); at += at & -at {
		s.counts[at] += change
	}
}

// least returns the k-th least rank, from 0.
func (s *rankSet) least(k int) (rank int) {
	for step := 1 << bits.Len(uint(len(s.counts))); step > 0; step /= 2 {
		if rank+step < len(s.counts) && int(s.counts[rank+step]) <= k {
			rank, k = rank+step, k-int(s.counts[rank+step])
		}
	}
	return rank
}

// distinct is CountDistinct. Empty text is a value, and null is none.
type distinct struct {
	Call
	arg table.Field
}

func (d distinct) accumulator() accumulator {
	return &distinctCounter{values: NewGroups(table.Schema{d.arg}), pairs: pairing{set: table.NewKeySet(table.Int)}}
}

func (d distinct) slider() slider { return &distinctSlider{distinct: d} }

type distinctCounter struct {
	values *Groups
	pairs  pairing
	counts []int64
}

func (d *distinctCounter) add(groups []int32, count int, args []*table.Column) error {
	d.counts = grown(d.counts, count)
	next := int32(d.pairs.set.Len())
	for row, pair := range d.pairs.number(slices.Clone(groups), d.values.parts[0].number(args[0], true), true) {
		if pair == next && !args[0].IsNull(row) {
			d.counts[groups[row]]++
		}
		next = max(next, pair+1)
	}
	return nil
}

func (d *distinctCounter) results(start, end int) (*table.Column, error) {
	return table.NewInts(table.Int, grown(d.counts, end)[start:end], nil), nil
}

func (d *distinctCounter) size() int { return d.values.Size() + d.pairs.set.Size() + 8*cap(d.counts) }

type distinctSlider struct {
	distinct
	kept carry
}

func (d *distinctSlider) next(c *chunk, args []*table.Column) (*table.Column, error) {
	places, args, earlier := d.kept.before(c, args)
	d.kept.last(d.lookBack(), places, args)
	numbers := NewGroups(table.Schema{d.arg}).parts[0].number(args[0], true)
	inFrame, counts, count, start := make([]int32, len(places)), make([]int64, len(places)), int64(0), 0
	for row := range places {
		for ; start < d.frameStart(places, row); start++ {
			if inFrame[numbers[start]]--; inFrame[numbers[start]] == 0 && !args[0].IsNull(start) {
				count--
			}
		}
		if inFrame[numbers[row]]++; inFrame[numbers[row]] == 1 && !args[0].IsNull(row) {
			count++
		}
		counts[row] = count
	}
	return table.NewInts(table.Int, counts[earlier:], nil), nil
}
