package formula

import (
	"context"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// Read is a cell, or an element of one, that a statement has read.
type Read struct {
	Table  string // a handle, or "" for the statement's own row
	Row    int    // in that table; -1 where a lookup found none
	Column string
	Path   []int // positions in lists
	After  int   // how many of the statement's writes had been made
	Value  table.Value
}

// Lookup is one search by find, findAll or findAsOf.
type Lookup struct {
	Table    string
	Columns  []string
	Keys     []table.Value
	AsOf     bool   // the last key is a bound
	Rows     []int  // that matched
	KeyReads []Read // what the keys were made from
}

// Write is a setProp that has been applied to a row.
type Write struct {
	Column  string
	Syntax  *syntax.Node
	Value   table.Value
	Reads   []Read // for its value, outside the keys of lookups
	Lookups []Lookup
	Tests   []Read // by the if statements around it

	cell  *table.Column
	marks map[*table.Style]Read
}

// At returns the element of the value at a path and, if that was only handed on, what it is a copy of.
func (w Write) At(path []int) (_ table.Value, _ Read, copied bool) {
	cells, at := w.cell, 0
	for depth := 0; ; depth++ {
		if read, marked := w.marks[cells.Style(at)]; marked && convert.Same(read.Value, cells.Value(at)) {
			read.Path = append(slices.Clone(read.Path), path[depth:]...)
			return Element(cells.Value(at), path[depth:]), read, read.Row >= 0
		}
		if depth == len(path) || !cells.Type().IsList() {
			return cells.Value(at), Read{}, false
		}
		cells, at = cells.Value(at).List(), path[depth]
	}
}

// Element follows a path of positions for as far as the value has lists.
func Element(v table.Value, path []int) table.Value {
	for _, position := range path {
		if v.Type().IsList() && position < v.List().Len() {
			v = v.List().Value(position)
		}
	}
	return v
}

// Trace applies a statement that writes cells to one row, which is that row of so many, and returns its writes in order.
func Trace(ctx context.Context, env Env, statement *syntax.Node, cells *table.Batch, row, rows int) (writes []Write, err error) {
	b := newTracingBinder(ctx, env, statement, cells.Schema())
	defer b.held.release()
	err = b.catch(func() {
		act := b.action(statement)
		if b.loadTables(); b.rowCount != nil {
			*b.rowCount = int64(rows)
		}
		e := evaluator{ctx: ctx, whole: b.whole}
		e.piece(cells, int64(row), act)
		writes = b.tracer.writes(statement, nil, nil)
	})
	return writes, err
}

// MightWrite returns each setProp of a statement with all the columns that its value might read, whatever the row.
func MightWrite(ctx context.Context, env Env, statement *syntax.Node, schema table.Schema) (writes []Write, err error) {
	b := newTracingBinder(ctx, env, statement, schema)
	defer b.held.release()
	err = b.catch(func() {
		b.action(statement)
		b.tracer.anyRow = true
		writes = b.tracer.writes(statement, nil, nil)
	})
	return writes, err
}

// WritesCells reports whether a statement is one for [Trace], which keeps the rows as they are.
func WritesCells(statement *syntax.Node) bool {
	return calledBy(statement, statementFunctions).act != nil
}

func newTracingBinder(ctx context.Context, env Env, statement *syntax.Node, schema table.Schema) *binder {
	b := newBinder(ctx, env, schema)
	b.whole = site{Span: statement.Mark, line: statement.Line}
	b.tracer = &tracer{binder: b, seen: map[*syntax.Node]*observation{}, marks: map[*table.Style]Read{}}
	b.findWrites(statement)
	return b
}
