package formula

import (
	"fmt"
	"math"
	"slices"

	language "github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/sorting"
)

// group is the rows that an aggregate sees.
type group struct {
	rows  []int32 // in a window's order
	place int     // of the row at hand, in a window
	key   string  // as in ` with shop "A"`
	order []rowValue
}

// aggregateUse is one use of an aggregate or a window function.
type aggregateUse struct {
	statement
	use   *syntax.Node
	call  *syntax.Node // inside running or moving, or else the same
	args  []rowValue   // that read the rows
	reach int          // of moving, lag and lead
}

func (st statement) newAggregate(use *syntax.Node) aggregateUse {
	a := aggregateUse{statement: st, use: use, call: use, reach: 1}
	if use.Calls("running") || use.Calls("moving") {
		a.call = use.Args[0]
	}
	if len(use.Args) > 1 && isOneOf(use, "moving", "lag", "lead") {
		a.reach = int(min(language.ConstantOf(use.Args[1], st.Place).Int(), math.MaxInt32))
	}
	if a.args = st.newRowValues(a.call.Args); !isOneOf(a.call, "minBy", "maxBy") {
		a.args = a.args[:min(1, len(a.args))]
	}
	return a
}

func isOneOf(n *syntax.Node, functions ...string) bool {
	return slices.ContainsFunc(functions, n.Calls)
}

func (a aggregateUse) isRank() bool { return isOneOf(a.call, "rowNumber", "rank", "denseRank") }

func (a aggregateUse) inputs(order []rowValue) (fed []lineage.Column) {
	if !a.isRank() {
		order = a.args[:min(1, len(a.args))]
	}
	for _, v := range order {
		fed = append(fed, v.inputs()...)
	}
	return fed
}

// frame returns the rows that count, and words them.
func (a aggregateUse) frame(g group) (rows []int32, text string) {
	switch {
	case isOneOf(a.use, "running", "fillDown"):
		rows, text = g.rows[:g.place+1], " up to this one"
	case a.use.Calls("moving"):
		rows, text = g.rows[max(0, g.place+1-a.reach):g.place+1], " up to this one"
	default:
		rows = g.rows
	}
	return rows, lineage.RowCount(len(rows)) + g.key + text
}

// winner returns the place among the rows of the one whose value is the result, or -1 if none is.
func (a aggregateUse) winner(g group, rows []int32, path []int) (place int, picks bool) {
	switch call := a.call; {
	case call.Calls("list") && len(path) > 0:
		place = path[0]
	case call.Calls("first"):
	case call.Calls("last"):
		place = len(rows) - 1
	case call.Calls("lag"):
		place = g.place - a.reach
	case call.Calls("lead"):
		place = g.place + a.reach
	case call.Calls("fillDown"):
		cells := a.args[0].take(rows)
		for place = len(rows) - 1; place >= 0 && cells.IsNull(place); {
			place--
		}
	case isOneOf(call, "min", "max", "minBy", "maxBy"):
		keys := a.args[len(a.args)-1].take(rows)
		order := sorting.NullsLast(keys, isOneOf(call, "max", "maxBy"))
		for at := range rows {
			if order(at, place) < 0 {
				place = at
			}
		}
		if len(rows) > 0 && keys.IsNull(place) {
			place = -1
		}
	default:
		return -1, false
	}
	if place >= len(rows) {
		place = -1
	}
	return place, true
}

// tell completes the story of the result for one group.
func (a aggregateUse) tell(t *lineage.Teller, story *lineage.Story, g group, path []int) *lineage.Story {
	here := a.stageFor(a.use, nil)
	rows, among := a.frame(g)
	place, picks := a.winner(g, rows, path)
	story.Kind, story.At = lineage.KindStep, here.At
	switch {
	case a.isRank():
		story.Text = fmt.Sprintf("%s, for place %d among %s", here.What, g.place+1, among)
		return story.AddSome(lineage.RoleKey, len(g.order), func(i int) *lineage.Story { return g.order[i].tellAt(t, int(g.rows[g.place]), nil) })
	case picks && place < 0:
		story.Kind, story.Text = lineage.KindEmpty, fmt.Sprintf("%s found none among %s", here.What, among)
		return story
	case picks:
		if story.Text = fmt.Sprintf("%s took it from number %d of %s", here.What, place+1, among); a.call.Calls("list") {
			path = path[1:]
		}
		if story.Add(lineage.RoleValue, a.args[0].tellAt(t, int(rows[place]), path)); len(a.args) > 1 {
			story.Add(lineage.RoleKey, a.args[1].tellAt(t, int(rows[place]), nil))
		}
		return story
	}
	if story.Text = here.What + " of " + among; len(a.args) == 0 {
		return story.AddRows(a.in, rows)
	}
	members := lineage.Members{From: a.in, Rows: rows, Tell: func(row int) *lineage.Story { return a.args[0].tellAt(t, row, nil) }}
	if isOneOf(a.call, "sum", "avg", "median", "quantile", "stddev") {
		if cells := a.args[0].take(rows); cells.Type().IsNumber() {
			members.Numbers, members.Columns = cells, a.args[0].inputs()
		}
	}
	return story.AddMembers(members)
}
