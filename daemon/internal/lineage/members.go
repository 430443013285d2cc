package lineage

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/sdk/table"
)

// Members are the rows that go into one cell, such as a total.
type Members struct {
	From    *Stage
	Rows    []int32
	Numbers *table.Column // one for each row; nil if they are no numbers
	Columns []Column      // which those are made from
	Tell    func(row int) *Story
}

// AddMembers adds each source's share of some numbers, and then the numbers, the largest first.
func (s *Story) AddMembers(m Members) *Story {
	s.members = &m
	if m.Numbers == nil || len(m.Rows) < 2 {
		return s.AddSome(RoleInput, len(m.Rows), func(i int) *Story { return m.Tell(int(m.Rows[i])) })
	}
	sizes := make([]float64, len(m.Rows))
	for i := range sizes {
		sizes[i] = math.Abs(m.Numbers.Value(i).Float())
	}
	if shares := m.shares(sizes); len(shares) > 1 {
		s.AddSome(RoleShare, len(shares), func(i int) *Story { return shares[i] })
	}
	order := sorting.Rows(m.From.scope.Ctx, []*table.Column{table.NewFloats(sizes, m.Numbers.Nulls())}, []bool{true})
	return s.AddSome(RoleInput, len(order), func(i int) *Story { return m.Tell(int(m.Rows[order[i]])) })
}

// Members returns all that the story's value was gathered from, or nil.
func (s *Story) Members() *Members { return s.members }

// share is the members that come from one source.
type share struct {
	Story
	source string
	count  int
	total  table.Value
	size   float64
}

// shares returns none if any member cannot be pinned on one source. Negative numbers count by their size.
func (m Members) shares(sizes []float64) (stories []*Story) {
	followed := make([]member, len(m.Rows))
	for i, row := range m.Rows {
		followed[i] = member{row, int32(i)}
	}
	var shares []*share
	known, whole, pinned := map[[2]string]*share{}, 0.0, 0
	follow(m.From, m.Columns, followed, nil, func(node, source string, wires []Wire, members []member) {
		s := known[[2]string{node, source}]
		if s == nil {
			s = &share{Story: Story{Kind: KindShare, Node: node}, source: source, total: table.IntValue(0)}
			known[[2]string{node, source}], shares = s, append(shares, s)
		}
		s.Wires = append(s.Wires, slices.DeleteFunc(slices.Clone(wires), func(w Wire) bool { return slices.Contains(s.Wires, w) })...)
		for _, own := range members {
			if v := m.Numbers.Value(int(own.number)); !v.IsNull() {
				var overflow error
				if s.total, overflow = arith.Add.Apply(s.total, v); overflow != nil {
					return
				}
				s.size, whole = s.size+sizes[own.number], whole+sizes[own.number]
			}
		}
		s.count, pinned = s.count+len(members), pinned+len(members)
	})
	slices.SortStableFunc(shares, func(a, b *share) int { return cmp.Compare(b.size, a.size) })
	for i := 0; i < len(shares) && pinned == len(m.Rows); i++ {
		s := shares[i]
		if s.Text = fmt.Sprintf("%s from %s of %s", Show(s.total), RowCount(s.count), s.source); whole > 0 && !math.IsInf(whole, 0) {
			s.Text += fmt.Sprintf(", %.1f%%", 100*s.size/whole)
		}
		stories = append(stories, &s.Story)
	}
	return stories
}

// RowCount words a number of rows.
func RowCount(n int) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprintf("%d rows", n)
}

// member is a row of the stage at hand, and which of the members it became.
type member struct{ row, number int32 }

// follow takes rows back to their sources. Where a row has two, as after a join, it goes by the columns. It leaves out
// the rows that are groups themselves, and those that a plugin made.
func follow(s *Stage, columns []Column, members []member, wires []Wire, reach func(node, source string, wires []Wire, members []member)) {
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.row, b.row) })
	for s.IsSource && len(members) > 0 {
		end := len(members)
		if next := s.citationAfter(int(members[0].row)); next < len(s.Citations) {
			end, _ = slices.BinarySearchFunc(members, s.Citations[next].Row, func(m member, row int64) int { return cmp.Compare(int64(m.row), row) })
		}
		reach(s.Node, s.OriginOf(int(members[0].row)).Source, wires, members[:end])
		members = members[end:]
	}
	if s.Wire != nil {
		wires = append([]Wire{*s.Wire}, wires...)
	}
	var inputs []Column
	for _, c := range columns {
		if c.Stage == s {
			inputs = append(inputs, slices.DeleteFunc(slices.Clone(c.Inputs()), func(input Column) bool { return slices.Contains(inputs, input) })...)
		}
	}
	for _, feeds := range []bool{true, false} {
		for _, l := range s.Links {
			if len(members) == 0 || l.Groups != nil || feeds != slices.ContainsFunc(inputs, func(c Column) bool { return c.Stage == l.From }) {
				continue
			}
			taken := 0
			for i, m := range members {
				if row := l.Row(int(m.row)); row >= 0 {
					members[i] = members[taken]
					members[taken] = member{int32(row), m.number}
					taken++
				}
			}
			follow(l.From, inputs, members[:taken], wires, reach)
			members = members[taken:]
			slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.row, b.row) })
		}
	}
}
