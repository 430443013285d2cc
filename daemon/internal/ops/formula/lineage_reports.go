package formula

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	language "github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/sdk/table"
)

// report is a summarize, window or pivot.
type report struct {
	statement
	written     language.Report
	keys, order []rowValue
	groups      *groups
}

func (st statement) newReport() *report {
	written := language.ReadReport(st.syntax)
	return &report{st, written, st.newRowValues(written.Keys), st.newRowValues(written.Order), st.groupsBy(written.Keys, byReportRule)}
}

// groupOf returns the group of one of the input's rows, which is -1 if there are none.
func (r *report) groupOf(row int) group {
	g := group{rows: r.groups.Members(row), order: r.order}
	if len(r.keys) > 0 {
		var names []string
		for i, key := range r.written.Keys {
			if names = append(names, r.keys[i].what); key.Kind == syntax.Named {
				names[i] = key.Name
			}
		}
		g.key = " with " + lineage.Keys{Names: names}.Describe(lineage.ValuesAt(r.groups.keys().Row(row).Columns(), 0))
	}
	if len(r.order) > 0 {
		keys, descending := make([]*table.Column, len(r.order)), make([]bool, len(r.order))
		for i, key := range r.order {
			keys[i], descending[i] = key.take(g.rows), r.written.Order[i].Calls("desc")
		}
		members := g.rows
		g.rows = sorting.Rows(r.Ctx, keys, descending)
		for i, at := range g.rows {
			g.rows[i] = members[at]
		}
	}
	g.place = slices.Index(g.rows, int32(row))
	return g
}

// reportValue is one of a report's values. Unless it is just an aggregate, it is traced as an expression of a table
// that has its aggregates as its last columns.
type reportValue struct {
	*report
	value      *syntax.Node
	aggregates []aggregateUse
	parts      func() (*lineage.Table, expression)
}

// newValue takes the names of the columns that come before the aggregates, and a function that makes that table.
func (r *report) newValue(value *syntax.Node, visible table.Schema, replay func(aggregates, names string) *lineage.Table) reportValue {
	v, body := reportValue{report: r, value: value}, language.ValueOf(value)
	var text, aggregates, names strings.Builder
	taken, done := slices.Clip(visible), body.Start
	for _, use := range language.Aggregates(body) {
		at := slices.IndexFunc(v.aggregates, func(a aggregateUse) bool { return r.textOf(a.use) == r.textOf(use) })
		if at < 0 {
			at, v.aggregates = len(v.aggregates), append(v.aggregates, r.newAggregate(use))
			taken = append(taken, table.Field{Name: unusedName(taken, r.shortly(use))})
			name := syntax.Quote(taken[len(taken)-1].Name)
			fmt.Fprintf(&aggregates, ", %s = %s", name, r.textOf(use))
			names.WriteString(", " + name)
		}
		fmt.Fprintf(&text, "%sprop(%s)", r.source[done:use.Start], syntax.Quote(taken[len(visible)+at].Name))
		done = use.End
	}
	v.parts = sync.OnceValues(func() (*lineage.Table, expression) {
		parts := replay(aggregates.String(), names.String())
		schema := slices.Concat(visible, parts.Schema()[len(parts.Schema())-len(v.aggregates):])
		return parts, r.newExpression(value, text.String()+r.source[done:body.End], schema)
	})
	return v
}

func (v reportValue) isAggregate() bool {
	return len(v.aggregates) == 1 && v.aggregates[0].use == language.ValueOf(v.value)
}

// inputs takes a function that gives those of a column before the aggregates.
func (v reportValue) inputs(visible func(column int) []lineage.Column) []lineage.Column {
	if v.isAggregate() {
		return v.aggregates[0].inputs(v.order)
	}
	_, e := v.parts()
	return e.feeds(func(column int) []lineage.Column {
		if at := column - (len(e.schema) - len(v.aggregates)); at >= 0 {
			return v.aggregates[at].inputs(v.order)
		}
		return visible(column)
	})
}

// tell takes the cells of the columns before the aggregates, a function that tells of those, and one that finds the
// cell's row among the parts.
func (v reportValue) tell(
	t *lineage.Teller, c lineage.Cell, g group, visible []*table.Column, tellVisible func(column int, path []int) *lineage.Story, rowIn func(*lineage.Table) int,
) *lineage.Story {
	story := t.Story(c, "", v.shortly(v.value))
	if v.isAggregate() {
		return v.aggregates[0].tell(t, story, g, c.Path)
	}
	parts, e := v.parts()
	results := parts.Row(rowIn(parts)).Columns()[len(parts.Schema())-len(v.aggregates):]
	return e.tell(t, story, table.NewBatch(e.schema, slices.Concat(visible, results), 1), c.Path, func(column int, path []int) *lineage.Story {
		at := column - len(visible)
		if at < 0 {
			return tellVisible(column, path)
		}
		part := &lineage.Story{Node: story.Node, Row: story.Row, Column: e.schema[column].Name, Value: lineage.Show(language.Element(results[at].Value(0), path))}
		return v.aggregates[at].tell(t, t.Count(part), g, path)
	})
}

func (r *report) textsOf(nodes []*syntax.Node) []string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = r.textOf(n)
	}
	return texts
}

func (st statement) windowed() *lineage.Stage {
	r, out := st.newReport(), st.stageFor(st.syntax, st.replay(st.textOf(st.syntax), st.in.Reader(), nil))
	out.Links, out.Mixes = []lineage.Link{out.SameRows(st.in)}, true
	values := map[int]reportValue{}
	for _, value := range r.written.Values {
		values[out.Schema().Find(value.Name)] = r.newValue(value, st.in.Schema(), func(aggregates, names string) *lineage.Table {
			if aggregates == "" {
				return st.in.Table
			}
			return st.replay(fmt.Sprintf("window(by(%s), orderBy(%s)%s) select(%s)",
				strings.Join(r.textsOf(r.written.Keys), ", "), strings.Join(r.textsOf(r.written.Order), ", "), aggregates, names[1:]), st.in.Reader(), nil)
		})
	}
	out.Feeds = func(column int) []lineage.Column {
		if v, isValue := values[column]; isValue {
			return v.inputs(st.inputColumn)
		}
		return st.inputColumn(out.Links[0].Columns[column])
	}
	out.Tell = func(t *lineage.Teller, c lineage.Cell) *lineage.Story {
		v, isValue := values[c.Column]
		if !isValue {
			return t.Follow(c, out.Links[0])
		}
		return v.tell(t, c, r.groupOf(c.Row), st.in.Row(c.Row).Columns(), func(column int, path []int) *lineage.Story {
			return t.Tell(lineage.Cell{Stage: st.in, Row: c.Row, Column: column, Path: path})
		}, func(*lineage.Table) int { return c.Row })
	}
	return out
}

// summary is the stage of a summarize or a pivot.
type summary struct {
	*report
	out    *lineage.Stage
	values []reportValue
	naming *rowValue // of a pivot
}

func (st statement) summarized() *lineage.Stage {
	s := &summary{report: st.newReport(), out: st.applied()}
	keys, by := s.out.Schema()[:len(s.keys)], s.textsOf(s.written.Keys)
	if len(s.written.Others) > 0 {
		s.naming = new(st.newRowValue(s.written.Others[0]))
		by = append(by, fmt.Sprintf("%s = toText(%s)", syntax.Quote(unusedName(keys, "name")), st.textOf(s.written.Others[0])))
	}
	for _, value := range s.written.Values {
		s.values = append(s.values, s.newValue(value, keys, func(aggregates, _ string) *lineage.Table {
			if aggregates == "" && len(by) == 0 {
				return s.out.Table
			}
			return st.replay(fmt.Sprintf("summarize(by(%s)%s)", strings.Join(by, ", "), aggregates), st.in.Numbered(1), nil)
		}))
	}
	s.out.Links[0].Groups, s.out.Tell, s.out.Feeds = s.groups, s.tell, s.feeds
	return s.out
}

func (s *summary) valueAt(column int) reportValue {
	return s.values[min(column-len(s.keys), len(s.values)-1)]
}

func (s *summary) feeds(column int) []lineage.Column {
	if column < len(s.keys) {
		return s.keys[column].inputs()
	}
	return s.valueAt(column).inputs(s.feeds)
}

func (s *summary) tell(t *lineage.Teller, c lineage.Cell) *lineage.Story {
	g := s.groupOf(s.out.Links[0].Row(c.Row))
	if c.Column < len(s.keys) {
		return t.Story(c, lineage.KindStep, fmt.Sprintf("the key of %s in %s", lineage.RowCount(len(g.rows)), s.syntax.Name)).
			Add(lineage.RoleValue, s.keys[c.Column].tellAt(t, int(g.rows[0]), c.Path))
	}
	rowIn := func(*lineage.Table) int { return c.Row }
	if s.naming != nil {
		if g = s.cellOf(g, c.Name()); len(g.rows) == 0 {
			return t.Story(c, lineage.KindEmpty, "pivot found no row"+g.key)
		}
		rowIn = func(parts *lineage.Table) int {
			return sort.Search(parts.Len(), func(row int) bool { return parts.Origin(row).Row > uint64(g.rows[0]) })
		}
	}
	return s.valueAt(c.Column).tell(t, c, g, s.out.Row(c.Row).Columns()[:len(s.keys)], func(column int, path []int) *lineage.Story {
		return t.Tell(lineage.Cell{Stage: s.out, Row: c.Row, Column: column, Path: path})
	}, rowIn)
}

// cellOf narrows a pivot's group to the rows of one column.
func (s *summary) cellOf(g group, column string) group {
	names, cell := s.naming.take(g.rows), group{key: " with "}
	for i, row := range g.rows {
		if table.Matches(table.TextValue(names.Value(i).String()), table.TextValue(column)) {
			cell.rows = append(cell.rows, row)
		}
	}
	if g.key != "" {
		cell.key = g.key + " and "
	}
	cell.key += fmt.Sprintf("%s %s", s.naming.what, lineage.Show(table.TextValue(column)))
	return cell
}
