package aggregate

import (
	"strings"

	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/sdk/table"
)

// picking is a function that gives one row's cell: the first, the last, or that of the first least or greatest key.
type picking Call

func (p picking) accumulator() accumulator { return &picker{picking: p} }

func (p picking) slider() slider { return &pickSlider{picking: p} }

// sign is that of a comparison which the later of two keys wins, or 0 if there are no keys.
func (p picking) sign() int {
	return map[Function]int{Min: -1, MinBy: -1, Max: 1, MaxBy: 1}[p.Function]
}

// rules returns the rows that cannot be picked, or nil, and a function that says whether a row replaces an earlier one.
func (p picking) rules(args []*table.Column) (passed []bool, replaces func(earlier, later int) bool) {
	keys, sign := args[len(args)-1], p.sign()
	if sign != 0 {
		order := sorting.Order(keys, keys)
		return keys.Nulls(), func(earlier, later int) bool { return order(later, earlier) == sign }
	}
	if p.Function == FillDown {
		passed = keys.Nulls()
	}
	return passed, func(_, _ int) bool { return p.Function != First }
}

// keepsStyle is false where the result counts as computed, as it does for the list functions.
func (p picking) keepsStyle() bool { return p.Function != Min && p.Function != Max }

type picker struct {
	picking
	picks   []pick
	keys    []table.Value // of MinBy and MaxBy
	winners []int32       // of the batch at hand, plus one
	bytes   int
}

type pick struct {
	value table.Value
	style *table.Style
	isSet bool
}

func (p *picker) add(groups []int32, count int, args []*table.Column) error {
	p.picks, p.winners = grown(p.picks, count), grown(p.winners, count)
	if len(args) > 1 {
		p.keys = grown(p.keys, count)
	}
	var met []int32
	passed, replaces := p.rules(args)
	for row, group := range groups {
		switch winner := &p.winners[group]; {
		case passed != nil && passed[row]:
		case *winner == 0:
			*winner, met = int32(row+1), append(met, group)
		case replaces(int(*winner-1), row):
			*winner = int32(row + 1)
		}
	}
	sign, keys := p.sign(), args[len(args)-1]
	for _, group := range met {
		row, picked := int(p.winners[group]-1), &p.picks[group]
		p.winners[group] = 0
		key := &picked.value
		if len(args) > 1 {
			key = &p.keys[group]
		}
		if picked.isSet && (p.Function == First || (sign != 0 && sorting.Compare(keys.Value(row), *key) != sign)) {
			continue
		}
		if p.keep(&picked.value, args[0], row); len(args) > 1 {
			p.keep(key, keys, row)
		}
		if picked.isSet = true; p.keepsStyle() {
			picked.style = args[0].Style(row)
		}
	}
	return nil
}

// keep copies a cell, which would otherwise hold its whole batch in memory.
func (p *picker) keep(into *table.Value, cells *table.Column, row int) {
	p.bytes -= contentSize(*into)
	if *into = cells.Value(row); into.Type() == table.Text {
		*into = table.TextValue(strings.Clone(into.Text()))
	} else if cells.Offsets() != nil {
		*into = cells.Take([]int32{int32(row)}).Value(0)
	}
	p.bytes += contentSize(*into)
}

func contentSize(v table.Value) int {
	if v.List() != nil {
		return v.List().Size()
	}
	return len(v.Text())
}

func (p *picker) results(start, end int) (*table.Column, error) {
	cells := table.NewBuilder(p.Type, end-start)
	for _, picked := range grown(p.picks, end)[start:end] {
		cells.Append(picked.value)
		cells.SetStyle(picked.style)
	}
	return cells.Finish(), nil
}

func (p *picker) size() int {
	const perPick, perKey = 68, 48
	return perPick*cap(p.picks) + perKey*cap(p.keys) + p.bytes
}

type pickSlider struct {
	picking
	kept carry
}

// next works on rows plus one, so that 0 is none.
func (p *pickSlider) next(c *chunk, args []*table.Column) (*table.Column, error) {
	places, args, earlier := p.kept.before(c, args)
	passed, replaces := p.rules(args)
	leaf := func(row int) int32 {
		if passed != nil && passed[row] {
			return 0
		}
		return int32(row + 1)
	}
	combine := func(a, b int32) int32 {
		if a == 0 || (b != 0 && replaces(int(a-1), int(b-1))) {
			return b
		}
		return a
	}
	var rows []int32
	if p.Frame == Moving {
		rows = moving(places, p.N, leaf, combine)[earlier:]
		p.kept.last(p.N-1, places, args)
	} else {
		rows = running(places, 0, leaf, combine)[earlier:]
		winner := int(rows[len(rows)-1])
		p.kept.rows(max(winner-1, 0), winner, places, args)
	}
	for i := range rows {
		rows[i]--
	}
	cells := args[0].Take(rows)
	if !p.keepsStyle() {
		cells = cells.WithStyles(nil)
	}
	return cells, nil
}
