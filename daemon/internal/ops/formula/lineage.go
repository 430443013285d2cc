package formula

import (
	"encoding/json"
	"fmt"
	"strings"

	language "github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// statement is one statement of an operation's formula, with the stage before it.
type statement struct {
	*lineage.Step
	source string // of the whole formula
	syntax *syntax.Node
	in     *lineage.Stage
}

// Trace makes a stage of each statement, and returns the last.
func (f *node) Trace(step *lineage.Step, _ string) *lineage.Stage {
	all, _ := syntax.Statements(f.Formula)
	current := step.RowSet()
	for len(all) > 0 {
		st, taken := statement{step, f.Formula, all[0], current}, 1
		for all[0].Calls("appendRows") && taken < len(all) && all[taken].Calls("appendRows") {
			taken++
		}
		if !readsAnyName(all[0], current) {
			current, all = st.trace(all[:taken]), all[taken:]
			continue
		}
		for taken < len(all) && !all[taken].Calls("appendRows") {
			taken++
		}
		current = st.stageFor(all[0], st.replay(f.Formula[all[0].Start:all[taken-1].End], current.Reader(), nil))
		current.IsSource, all = true, all[taken:]
	}
	return current
}

// readsAnyName reports whether the statements from one on may read columns that are not there, as they can for want of
// rows. That holds only while they run together.
func readsAnyName(n *syntax.Node, in *lineage.Stage) bool {
	return in.Len() == 0 && !n.Calls("appendRows") && (len(in.Schema()) == 0 || n.Calls("pivot") || n.Calls("flatten"))
}

func (st statement) textOf(n *syntax.Node) string { return st.source[n.Start:n.End] }

// shortly gives a part of the formula as a story shows it.
func (st statement) shortly(n *syntax.Node) string {
	const longest = 200
	return excerpt.Cut(strings.Join(strings.Fields(st.textOf(n)), " "), longest)
}

func (st statement) stageFor(n *syntax.Node, rows *lineage.Table) *lineage.Stage {
	out := st.NewStage(st.shortly(n), st.Lines[strings.Count(st.source[:n.Start], "\n")], rows)
	out.Start, out.End = n.Start, n.End
	return out
}

func (st statement) replay(text string, rows table.Reader, tables map[string]table.Reader) *lineage.Table {
	return st.Replay(lineage.Must(json.Marshal(map[string]string{"formula": text})), rows, tables)[sdk.Out]
}

// applied returns the statement's stage, linked to the rows that it has kept.
func (st statement) applied() *lineage.Stage {
	out := st.stageFor(st.syntax, st.replay(st.textOf(st.syntax), st.in.Numbered(1), nil))
	out.Links = []lineage.Link{out.RowsOf(st.in, 1)}
	return out
}

// name returns an argument that is a literal or a parameter.
func (st statement) name(n *syntax.Node) string {
	if n.Calls("param") {
		value, _ := st.Place.Params.Get(n.Args[0].Value.Text())
		return value.String()
	}
	return n.Value.String()
}

// trace takes several statements only for a run of appendRows, which is one union.
func (st statement) trace(run []*syntax.Node) *lineage.Stage {
	switch n := st.syntax; {
	case n.Calls("appendRows"):
		return st.appended(run)
	case n.Calls("assert"):
		return st.in
	case n.Calls("groupBy"):
		return st.grouped()
	case n.Calls("summarize"), n.Calls("pivot"):
		return st.summarized()
	case n.Calls("window"):
		return st.windowed()
	case n.Calls("unpivot"):
		return st.unpivoted()
	case n.Calls("flatten"):
		return st.flattened()
	case language.WritesCells(n):
		return st.written()
	}
	out := st.applied()
	if st.syntax.Calls("renameProp") {
		out.Links[0].Columns[out.Schema().Find(st.name(st.syntax.Args[1]))] = st.in.Schema().Find(st.name(st.syntax.Args[0]))
	} else if st.syntax.Calls("explode") {
		out.Tell = st.tellExploded
	}
	return out
}

func (st statement) appended(run []*syntax.Node) *lineage.Stage {
	inputs, names := []*lineage.Stage{st.in}, []string{""}
	for _, n := range run {
		handle := st.name(n.Args[0].Args[1])
		inputs, names = append(inputs, st.Named(handle)), append(names, st.NodeOf(handle))
	}
	out := st.stageFor(st.syntax, st.Hold(lineage.Stack(inputs)))
	out.What, out.End = "appendRows", run[len(run)-1].End
	return out.Stacks(inputs, names)
}

func (st statement) tellExploded(t *lineage.Teller, c lineage.Cell) *lineage.Story {
	l := c.Stage.Links[0]
	if c.Column != c.Stage.Schema().Find(st.name(st.syntax.Args[0])) {
		return t.Follow(c, l)
	}
	list, position := c.Through(l), 0
	list.Path = nil
	for position < c.Row && l.Row(c.Row-position-1) == list.Row {
		position++
	}
	if v := list.Value(); !v.Type().IsList() || v.List().Len() == 0 {
		return t.Story(c, lineage.KindStep, c.Stage.What).Add(lineage.RoleInput, t.Tell(list))
	}
	list.Path = append([]int{position}, c.Path...)
	return t.Story(c, lineage.KindStep, fmt.Sprintf("%s took element %d", c.Stage.What, position+1)).Add(lineage.RoleValue, t.Tell(list))
}

func (st statement) grouped() *lineage.Stage {
	out := st.applied()
	groups := st.groupsBy(st.syntax.Args, byKeyRule)
	out.Links[0].Groups = groups
	out.Tell = func(t *lineage.Teller, c lineage.Cell) *lineage.Story {
		members := groups.Members(out.Links[0].Row(c.Row))
		if len(c.Path) > 0 {
			member := lineage.Cell{Stage: st.in, Row: int(members[c.Path[0]]), Column: c.Column, Path: c.Path[1:]}
			return t.Story(c, lineage.KindStep, fmt.Sprintf("%s made it member %d of %d in its group", out.What, c.Path[0]+1, len(members))).
				Add(lineage.RoleValue, t.Tell(member))
		}
		cells := lineage.Members{
			From: st.in, Rows: members, Columns: []lineage.Column{{Stage: st.in, Index: c.Column}},
			Tell: func(row int) *lineage.Story { return t.Tell(lineage.Cell{Stage: st.in, Row: row, Column: c.Column}) },
		}
		if st.in.Schema()[c.Column].Type.IsNumber() {
			cells.Numbers = st.in.TakeColumn(c.Column, members)
		}
		return t.Story(c, lineage.KindStep, fmt.Sprintf("%s gathered it from %s", out.What, lineage.RowCount(len(members)))).AddMembers(cells)
	}
	return out
}
