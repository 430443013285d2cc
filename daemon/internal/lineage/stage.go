// Package lineage is the terms in which an operation says how its cells derive from those of its inputs.
//
// A run is seen as a graph of stages, one for each plugin, built-in operation and formula statement. A plugin's table is
// read from the recording. The others are made again by the engine, on rows that carry their numbers.
package lineage

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Unanswerable ends the making of a stage, from however deep.
type Unanswerable struct{ Err error }

// Must panics with an [Unanswerable] if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(Unanswerable{err})
	}
	return value
}

// Stage is a table on the way, and how it was made.
type Stage struct {
	*Table
	Node, What, At string
	Links          []Link // to the tables that its rows come from
	Wire           *Wire  // set if it is only its one input, as that arrives over a wire

	IsSource  bool
	Citations []sdk.Citation
	Hides     bool // it is a plugin's, and some of its rows have no origin

	// Operation is its place among the node's, and Start and End are that of its statements in a formula.
	Operation, Start, End int
	// Mixes means that a cell which it does not just hand on depends on which rows there are, as in a join or a window.
	Mixes bool

	// These are set where following the links would not do.
	Tell    func(*Teller, Cell) *Story
	Feeds   func(column int) []Column
	Dropped func(from Link, row int) string // why a row of an input is not here
}

// Wire is a wire of the workflow.
type Wire struct {
	From   string `json:"from"`
	Port   string `json:"port"`
	To     string `json:"to"`
	Handle string `json:"handle"`
}

// Link says which rows and columns of an input a stage has.
type Link struct {
	From    *Stage
	Name    string
	Columns []int  // for each column, the input's or -1
	Groups  Groups // set if a row is made of several of the input's, of which [Link.Row] gives the first

	to    *Table
	rowOf func(table.Origin) int // nil if the rows are the same
}

// Groups says which rows of an input belong together.
type Groups interface {
	// Members returns the group of a first row, in order.
	Members(first int) []int32
	// Firsts returns, in order, the first rows of the groups of some rows that are in order.
	Firsts(rows []int) []int
	// Keys returns the key of each of the input's rows.
	Keys() *Table
}

// SameRows links a stage to an input whose rows it has, all of them and in their order.
func (s *Stage) SameRows(from *Stage) Link {
	return Link{From: from, Columns: ColumnsFrom(s.Schema(), from.Schema()), to: s.Table}
}

// RowsOf links a stage to an input that was [Table.Numbered].
func (s *Stage) RowsOf(from *Stage, input uint32) Link {
	return s.RowsBy(from, func(origin table.Origin) int {
		if origin.Table != input || origin.Row > uint64(from.Len()) {
			return -1
		}
		return int(origin.Row) - 1
	})
}

// RowsBy links a stage to an input whose row, or -1, a function reads from each origin.
func (s *Stage) RowsBy(from *Stage, rowOf func(table.Origin) int) Link {
	l := s.SameRows(from)
	l.rowOf = rowOf
	return l
}

// Row returns the input's row for one of the stage's, or -1.
func (l Link) Row(row int) int {
	if l.rowOf == nil {
		return row
	}
	return l.rowOf(l.to.Origin(row))
}

// KeepsRows reports whether the stage has all of the input's rows, in their order.
func (l Link) KeepsRows() bool { return l.rowOf == nil }

// Carrying returns those of the stage's rows that come from any of some rows of the input. Both are in order.
func (l Link) Carrying(arriving []int) (rows []int) {
	if l.rowOf == nil {
		return arriving
	}
	if l.Groups != nil {
		arriving = l.Groups.Firsts(arriving)
	}
	for row, origin := range l.to.Origins() {
		if _, found := slices.BinarySearch(arriving, l.rowOf(origin)); found {
			rows = append(rows, row)
		}
	}
	return rows
}

// ColumnsFrom matches an input's columns to an output's by name.
func ColumnsFrom(out, in table.Schema) []int {
	columns := slices.Repeat([]int{-1}, len(out))
	for own, at := range out.Match(in) {
		if at >= 0 {
			columns[at] = own
		}
	}
	return columns
}

// Cell is a cell of a stage, or an element of one.
type Cell struct {
	Stage       *Stage
	Row, Column int
	Path        []int
}

// Value returns the cell's value, or its element's.
func (c Cell) Value() table.Value { return formula.Element(c.Stage.Value(c.Row, c.Column), c.Path) }

// Name returns its column's.
func (c Cell) Name() string { return c.Stage.Schema()[c.Column].Name }

// Through returns the cell of an input that stands in its place.
func (c Cell) Through(l Link) Cell { return Cell{l.From, l.Row(c.Row), l.Columns[c.Column], c.Path} }

// Column is a column of a stage.
type Column struct {
	Stage *Stage
	Index int
}

// Inputs returns the columns that it is made from. It has the column itself where the trail ends in it.
func (c Column) Inputs() (inputs []Column) {
	switch {
	case c.Stage.IsSource:
		return []Column{c}
	case c.Stage.Feeds != nil:
		return c.Stage.Feeds(c.Index)
	}
	for _, l := range c.Stage.Links {
		if l.Columns[c.Index] >= 0 {
			inputs = append(inputs, Column{l.From, l.Columns[c.Index]})
		}
	}
	return inputs
}

func (s *Stage) citationAfter(row int) int {
	return sort.Search(len(s.Citations), func(i int) bool { return s.Citations[i].Row > int64(row) })
}

// OriginOf returns the place of a source's row.
func (s *Stage) OriginOf(row int) *Origin {
	after := s.citationAfter(row)
	if after == 0 {
		return &Origin{Source: fmt.Sprintf("node %s (%s)", s.Node, s.What), Unit: "row", Number: int64(row + 1)}
	}
	c := s.Citations[after-1]
	return &Origin{Source: strings.Join(strings.Fields(c.Source), " "), Unit: c.Unit, Number: c.Number + int64(row) - c.Row}
}

// Stacks makes the stage one of some inputs after another, each of which was numbered with its place among them.
// An input with a name is told of.
func (s *Stage) Stacks(inputs []*Stage, names []string) *Stage {
	for i, from := range inputs {
		s.Links = append(s.Links, s.RowsOf(from, uint32(i+1)))
		s.Links[i].Name = names[i]
	}
	s.Tell = func(t *Teller, c Cell) *Story {
		part := s.Links[s.Origin(c.Row).Table-1]
		switch {
		case part.Columns[c.Column] < 0 && part.Name == "":
			return t.Story(c, KindEmpty, "the row had no such column until other rows were appended")
		case part.Columns[c.Column] < 0:
			return t.Story(c, KindEmpty, fmt.Sprintf("the row is from %s, which has no such column", part.Name))
		case part.Name == "":
			return t.Tell(c.Through(part))
		}
		return t.Story(c, KindUnion, fmt.Sprintf("%s took it from row %d of %s", s.What, part.Row(c.Row)+1, part.Name)).Add(RoleValue, t.Tell(c.Through(part)))
	}
	return s
}

// Stack reads the rows of some inputs one after another, as [Stage.Stacks] takes them.
func Stack(inputs []*Stage) table.Reader {
	schemas := make([]table.Schema, len(inputs))
	for i, from := range inputs {
		schemas[i] = from.Schema()
	}
	s := &stacked{Plan: stacking.New(schemas...)}
	for i, from := range inputs {
		s.parts = append(s.parts, from.Numbered(uint32(i+1)))
	}
	return s
}

type stacked struct {
	*stacking.Plan
	parts []table.Reader
	at    int
}

func (s *stacked) Next() (*table.Batch, error) {
	for ; s.at < len(s.parts); s.at++ {
		if batch, err := s.parts[s.at].Next(); err == nil {
			return s.Fit(s.at, batch)
		} else if !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	return nil, io.EOF
}
