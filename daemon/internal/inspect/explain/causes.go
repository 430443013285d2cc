package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk/table"
)

// Cause is a source's row that came, went or changed, and so changed a cell.
type Cause struct {
	Kind   string  `json:"kind" enum:"came,went,changed,edit,more"`
	Text   string  `json:"text"`
	Effect *string `json:"effect,omitempty" doc:"What it adds to the numbers that a total is made of."`
}

// inquiry finds why a cell differs between two runs, by comparing its two stories.
type inquiry struct {
	*identities
	pairs map[*lineage.Stage][]int32 // each source row's place in the other run
}

func (q *inquiry) causesOf(cells [2]lineage.Cell) []Cause {
	return q.between([2]*lineage.Story{new(lineage.Teller).Tell(cells[0]), new(lineage.Teller).Tell(cells[1])})
}

// gather adds the sets of members in a story, and the sources' cells outside those.
func gather(story *lineage.Story, sets *[]*lineage.Members, cells *[]*lineage.Story) {
	switch {
	case story.Members() != nil:
		*sets = append(*sets, story.Members())
	case story.Kind == lineage.KindSource && story.Row > 0:
		*cells = append(*cells, story)
	default:
		for _, cause := range story.Causes {
			gather(cause, sets, cells)
		}
	}
}

func (q *inquiry) between(stories [2]*lineage.Story) (causes []Cause) {
	var sets [2][]*lineage.Members
	var cells [2][]*lineage.Story
	for side, story := range stories {
		gather(story, &sets[side], &cells[side])
	}
	for i := range min(len(sets[0]), len(sets[1])) {
		causes = append(causes, q.amongMembers([2]*lineage.Members{sets[0][i], sets[1][i]})...)
	}
	for _, side := range []int{1, 0} {
		for _, cell := range cells[side] {
			s := cell.Stage()
			if cause, differs := q.ofSourceRow(side, s, cell.Row-1); differs {
				causes = append(causes, cause)
			}
		}
	}
	var distinct []Cause
	for _, cause := range causes {
		if !slices.ContainsFunc(distinct, func(known Cause) bool { return known.Text == cause.Text }) {
			distinct = append(distinct, cause)
		}
	}
	return distinct
}

// ofSourceRow reports false for a row that is the same in both runs.
func (q *inquiry) ofSourceRow(side int, s *lineage.Stage, row int) (_ Cause, differs bool) {
	other := q.counterpart(side, s)
	if other == nil {
		return Cause{}, false
	}
	if q.pairs[s] == nil {
		q.pairs[s] = pair(q.of(side, s), q.of(1-side, other))
	}
	if q.pairs[s][row] < 0 {
		kind := []string{"went", "came"}[side]
		return Cause{Kind: kind, Text: fmt.Sprintf("%s %s", s.OriginOf(row), kind)}, true
	}
	stages, rows := [2]*lineage.Stage{other, s}, [2]int{int(q.pairs[s][row]), row}
	if side == 0 {
		slices.Reverse(stages[:])
		slices.Reverse(rows[:])
	}
	var changes []string
	for _, cell := range changedCells(stages[0].Row(rows[0]), stages[1].Row(rows[1]), 0, 0, lineage.ColumnsFrom(stages[1].Schema(), stages[0].Schema())) {
		changes = append(changes, fmt.Sprintf("%s from %.60s to %.60s", cell.Column, *cmp.Or(cell.Old, new("null")), *cmp.Or(cell.New, new("null"))))
	}
	return Cause{Kind: "changed", Text: fmt.Sprintf("%s changed %s", stages[1].OriginOf(rows[1]), strings.Join(changes, ", "))}, changes != nil
}

// shift is a member that differs: its place among each run's, or -1.
type shift struct {
	places [2]int32
	effect table.Value
}

func shiftsBetween(sets [2]*lineage.Members, ids [2][]int64) (shifts []shift) {
	add := func(places [2]int32) {
		numbers := [2]table.Value{table.IntValue(0), table.IntValue(0)}
		for side, at := range places {
			if cells := sets[side].Numbers; cells != nil && at >= 0 && !cells.IsNull(int(at)) {
				numbers[side] = cells.Value(int(at))
			}
		}
		if places[0] < 0 || places[1] < 0 || arith.Compare(numbers[0], numbers[1]) != 0 {
			effect, _ := arith.Subtract.Apply(numbers[1], numbers[0]) // one that overflows is left unsaid
			shifts = append(shifts, shift{places, effect})
		}
	}
	for at, earlier := range pair(ids[1], ids[0]) {
		add([2]int32{earlier, int32(at)})
	}
	for at, later := range pair(ids[0], ids[1]) {
		if later < 0 {
			add([2]int32{int32(at), -1})
		}
	}
	slices.SortStableFunc(shifts, func(a, b shift) int { return cmp.Compare(math.Abs(b.effect.Float()), math.Abs(a.effect.Float())) })
	return shifts
}

func (q *inquiry) amongMembers(sets [2]*lineage.Members) (causes []Cause) {
	var ids [2][]int64
	for side, m := range sets {
		all := q.of(side, m.From)
		for _, row := range m.Rows {
			ids[side] = append(ids[side], all[row])
		}
		ids[side] = distinguished(ids[side])
	}
	shifts := shiftsBetween(sets, ids)
	// Texts and lists have no effect to go by, so the first few are compared.
	for at, earlier := range pair(ids[1][:min(len(ids[1]), lineage.MostCauses)], ids[0]) {
		if sets[1].Numbers == nil && earlier >= 0 {
			causes = append(causes, q.ofMember(sets, [2]int32{earlier, int32(at)})...)
		}
	}
	for _, s := range shifts[:min(len(shifts), lineage.MostCauses)] {
		own := q.ofMember(sets, s.places)
		if own == nil {
			own = []Cause{{Kind: "edit", Text: describeRow(beginning(sets[1].From, int(sets[1].Rows[s.places[1]]))) + " is the same, but gives another number"}}
		}
		if len(own) == 1 && own[0].Effect == nil && sets[1].Numbers != nil {
			own[0].Effect = signed(s.effect)
		}
		causes = append(causes, own...)
	}
	if more := len(shifts) - lineage.MostCauses; more > 0 && causes != nil {
		causes = append(causes, Cause{Kind: "more", Text: fmt.Sprintf("%s more, of no greater effect", lineage.RowCount(more))})
	}
	return causes
}

func (q *inquiry) ofMember(sets [2]*lineage.Members, places [2]int32) []Cause {
	if places[0] >= 0 && places[1] >= 0 {
		return q.between([2]*lineage.Story{sets[0].Tell(int(sets[0].Rows[places[0]])), sets[1].Tell(int(sets[1].Rows[places[1]]))})
	}
	side := oneIf(places[1] >= 0)
	s, row := beginning(sets[side].From, int(sets[side].Rows[places[side]]))
	if s.IsSource {
		if cause, differs := q.ofSourceRow(side, s, row); differs {
			return []Cause{cause}
		}
	}
	return []Cause{{Kind: []string{"went", "came"}[side], Text: describeRow(s, row) + []string{" no longer counts", " now counts"}[side]}}
}

// signed returns nil for null.
func signed(change table.Value) *string {
	text := display(change)
	if text != nil && change.Float() > 0 {
		return new("+" + *text)
	}
	return text
}
