package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// plugin makes the stage of a recorded table. All that is known of its rows is which of the row set each was made from.
func (s *step) plugin(rows *lineage.Table, port string) *lineage.Stage {
	op := s.recorded
	out := s.NewStage(op.Type, op.Line, rows)
	hasWires := len(s.node.Wires) > 0 || s.position > 0
	if out.IsSource = op.Role == sdk.Source || op.Role == sdk.Sink || !hasWires || len(op.Citations) > 0; out.IsSource {
		for i := 0; port == sdk.Out && i < len(op.Citations); i++ {
			out.Citations = append(out.Citations, sdk.Citation(op.Citations[i]))
		}
		slices.SortStableFunc(out.Citations, func(a, b sdk.Citation) int { return cmp.Compare(a.Row, b.Row) })
		return out
	}
	l := out.RowsOf(s.RowSet(), 1)
	out.What, out.Links = fmt.Sprintf("%s %q", op.Type, s.node.ID), []lineage.Link{l}
	for row := 0; row < rows.Len() && !out.Hides; row++ {
		out.Hides = l.Row(row) < 0
	}
	if trace := ops.SeenThrough[op.Type]; trace != nil && op.Settings != nil {
		trace(s.Step, out)
		return out
	}
	unchanged := sync.OnceValue(func() []int { return countUnchanged(out) })
	out.Tell = s.tellPlugin
	// The feeds go by what the plugin did in this run. A column that names the plugin's own stage is of hidden origin.
	out.Feeds = func(index int) (fed []lineage.Column) {
		if unchanged()[index] > 0 {
			fed = append(fed, lineage.Column{Stage: l.From, Index: l.Columns[index]})
		}
		if unchanged()[index] < out.Len() || out.Len() == 0 {
			fed = append(fed, lineage.Column{Stage: out, Index: index})
		}
		return fed
	}
	return out
}

func isSame(a, b table.Value) bool {
	return a == b || (a.IsNull() == b.IsNull() && a.String() == b.String())
}

func (s *step) tellPlugin(t *lineage.Teller, c lineage.Cell) *lineage.Story {
	l, what := c.Stage.Links[0], c.Stage.What
	whole := c
	whole.Path = nil
	switch {
	case l.Row(c.Row) < 0:
		return t.Story(c, lineage.KindHidden, what+" made this row, and does not say from which")
	case l.Columns[c.Column] >= 0 && isSame(whole.Through(l).Value(), whole.Value()):
		return t.Story(c, lineage.KindStep, what+" left it as it was").Add(lineage.RoleValue, t.Tell(c.Through(l)))
	}
	story := t.Story(c, lineage.KindHidden, what+" set it, and does not say from which cells").Add(lineage.RoleRow, lineage.TellRow(l.From, l.Row(c.Row)))
	if l.Columns[c.Column] >= 0 {
		story.Old = lineage.Show(whole.Through(l).Value())
		story.Add(lineage.RoleBefore, t.Tell(whole.Through(l)))
	}
	if s.recorded.ReadColumns == nil && s.recorded.ReadTables == nil {
		return story
	}
	var read []string
	for kind, names := range [][]string{s.recorded.ReadColumns, s.recorded.ReadTables} {
		if len(names) > 0 {
			read = append(read, []string{"the column", "the table"}[kind]+strings.Repeat("s", min(len(names)-1, 1))+" "+suggest.List(names))
		}
	}
	story.Text = what + " set it, and read " + strings.Join(read, ", and ")
	inputs := slices.DeleteFunc(slices.Clone(s.recorded.ReadColumns), func(name string) bool {
		at := l.From.Schema().Find(name)
		return at < 0 || at == l.Columns[c.Column]
	})
	return story.AddSome(lineage.RoleInput, len(inputs), func(i int) *lineage.Story {
		return t.Tell(lineage.Cell{Stage: l.From, Row: l.Row(c.Row), Column: l.From.Schema().Find(inputs[i])})
	})
}

// countUnchanged returns, for each column, how many cells a plugin left as they were.
func countUnchanged(s *lineage.Stage) []int {
	l, counts := s.Links[0], make([]int, len(s.Schema()))
	for first, batch := range s.Batches() {
		rows := make([]int32, batch.Len())
		for i := range rows {
			rows[i] = int32(l.Row(first + i))
		}
		before := l.From.Take(rows)
		for column, at := range l.Columns {
			for i := 0; at >= 0 && i < len(rows); i++ {
				if rows[i] >= 0 && isSame(before.Column(at).Value(i), batch.Column(column).Value(i)) {
					counts[column]++
				}
			}
		}
	}
	return counts
}
