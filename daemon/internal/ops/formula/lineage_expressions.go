package formula

import (
	"fmt"
	"sync"

	language "github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk/table"
)

// expression is a key, a value or an aggregate's argument, which is traced as a setProp of it would be.
type expression struct {
	statement
	what   string
	at     string
	write  *syntax.Node
	schema table.Schema // that it reads
}

// newExpression takes the text to evaluate, which need not be the one that is shown.
func (st statement) newExpression(shown *syntax.Node, text string, schema table.Schema) expression {
	writes, _ := syntax.Statements(fmt.Sprintf("setProp(%s, %s)", syntax.Quote(unusedName(schema, "value")), text))
	here := st.stageFor(shown, nil)
	return expression{st, here.What, here.At, writes[0], schema}
}

// feeds takes a function that gives those of a column that the expression reads.
func (e expression) feeds(of func(column int) []lineage.Column) (fed []lineage.Column) {
	for _, read := range lineage.Must(language.MightWrite(e.Ctx, e.Step, e.write, e.schema))[0].Reads {
		if read.Table == "" {
			fed = append(fed, of(e.schema.Find(read.Column))...)
		} else if from := e.Named(read.Table); len(from.Schema()) > 0 {
			fed = append(fed, lineage.Column{Stage: from, Index: from.Schema().Find(read.Column)})
		}
	}
	return fed
}

// tell completes the story of the value for one row, given a function that tells of that row's cells.
func (e expression) tell(t *lineage.Teller, story *lineage.Story, cells *table.Batch, path []int, of func(column int, path []int) *lineage.Story) *lineage.Story {
	w := lineage.Must(language.Trace(e.Ctx, e.Step, e.write, cells, story.Row-1, e.in.Len()))[0]
	value, _, _ := w.At(path)
	story.Kind, story.At, story.Value = lineage.KindWrite, e.at, lineage.Show(value)
	e.addCauses(story, w, path, func(read language.Read) *lineage.Story {
		if read.Table != "" {
			return e.tellLookedUp(t, read)
		}
		return of(e.schema.Find(read.Column), read.Path)
	})
	return story
}

// rowValue is an expression of the row set.
type rowValue struct {
	expression
	column int // that it only reads, or -1
	all    func() *lineage.Table
}

func (st statement) newRowValue(n *syntax.Node) rowValue {
	n = language.ValueOf(n)
	v := rowValue{expression: st.newExpression(n, st.textOf(n), st.in.Schema()), column: -1}
	if name, isColumn := language.ColumnOf(n, st.Place); isColumn {
		v.column = st.in.Schema().Find(name)
	}
	v.all = sync.OnceValue(func() *lineage.Table { return st.valuesOf(n) })
	return v
}

func (st statement) newRowValues(nodes []*syntax.Node) (values []rowValue) {
	for _, n := range nodes {
		values = append(values, st.newRowValue(n))
	}
	return values
}

func (v rowValue) take(rows []int32) *table.Column {
	if v.column >= 0 {
		return v.in.TakeColumn(v.column, rows)
	}
	return v.all().TakeColumn(0, rows)
}

func (st statement) inputColumn(index int) []lineage.Column {
	return []lineage.Column{{Stage: st.in, Index: index}}
}

func (v rowValue) inputs() []lineage.Column { return v.feeds(v.inputColumn) }

func (v rowValue) tellAt(t *lineage.Teller, row int, path []int) *lineage.Story {
	cell := func(column int, path []int) *lineage.Story {
		return t.Tell(lineage.Cell{Stage: v.in, Row: row, Column: column, Path: path})
	}
	if v.column >= 0 {
		return cell(v.column, path)
	}
	return v.tell(t, t.Count(&lineage.Story{Node: v.Place.Node, Row: row + 1, Column: v.what, Text: "computed for the row"}), v.in.Row(row), path, cell)
}
