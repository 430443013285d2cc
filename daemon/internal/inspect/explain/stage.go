package explain

import (
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk/table"
)

// stage is a table on the way, and how it was made.
type stage struct {
	*table.Batch
	node, what, at string
	links          []link // to the tables that its rows come from

	isSource  bool
	citations []record.Citation
	hides     bool // it is a plugin's, and some of its rows have no origin

	// These are set where following the links would not do.
	tell    func(*teller, cell) *Story
	feeds   func(column int) []column
	dropped func(from link, row int) string // why a row of an input is not here
	keys    *[2]keys                        // of a join
}

// link says which rows and columns of an input a stage has.
type link struct {
	from    *stage
	name    string
	rows    []int32       // for each row, the input's or -1; nil if they are the same
	members *table.Column // for each row, a list of the input's, in place of rows
	columns []int         // for each column, the input's or -1
}

func (l link) row(row int) int {
	if l.rows == nil {
		return row
	}
	return int(l.rows[row])
}

func (l link) rowsOf(row int) (rows []int) {
	if l.members != nil {
		for _, member := range l.members.Value(row).List().Ints() {
			rows = append(rows, int(member))
		}
	} else if l.row(row) >= 0 {
		rows = []int{l.row(row)}
	}
	return rows
}

// cell is a cell of a stage, or an element of one.
type cell struct {
	*stage
	row, column int
	path        []int
}

type column struct {
	*stage
	index int
}

func (c cell) value() table.Value { return formula.Element(c.Column(c.column).Value(c.row), c.path) }
func (c cell) name() string       { return c.Schema()[c.column].Name }

func (c cell) through(l link) cell { return cell{l.from, l.row(c.row), l.columns[c.column], c.path} }

// rowsFrom reads, from a batch's origins, which row of a numbered input each of its rows is.
func rowsFrom(batch *table.Batch, input uint32) []int32 {
	rows := slices.Repeat([]int32{-1}, batch.Len())
	for i, origin := range batch.Origins() {
		if origin.Table == input {
			rows[i] = int32(origin.Row) - 1
		}
	}
	if rows == nil {
		return []int32{}
	}
	return rows
}

// columnsFrom matches an input's columns to an output's by name.
func columnsFrom(out, in table.Schema) []int {
	columns := slices.Repeat([]int{-1}, len(out))
	for own, at := range out.Match(in) {
		if at >= 0 {
			columns[at] = own
		}
	}
	return columns
}

// stack makes a stage of the rows of some inputs, one after another.
func stack(s *stage, parts []link) *stage {
	schemas := make([]table.Schema, len(parts))
	for i, part := range parts {
		schemas[i] = part.from.Schema()
	}
	stacked := stacking.New(schemas...)
	batches := make([]*table.Batch, len(parts))
	for i, part := range parts {
		batches[i] = must(stacked.Fit(i, record.Number(part.from.Batch, uint32(i+1), 0)))
	}
	return s.stacks(table.Concat(stacked.Schema(), batches...), parts, schemas)
}

// stacks takes rows whose origins number the parts from 1, and the parts' columns as the stage names them.
func (s *stage) stacks(rows *table.Batch, parts []link, schemas []table.Schema) *stage {
	s.Batch, s.links = rows.WithOrigins(nil), parts
	for i := range parts {
		parts[i].rows, parts[i].columns = rowsFrom(rows, uint32(i+1)), columnsFrom(rows.Schema(), schemas[i])
	}
	s.tell = func(t *teller, c cell) *Story {
		part := parts[slices.IndexFunc(parts, func(l link) bool { return l.row(c.row) >= 0 })]
		switch {
		case part.columns[c.column] < 0 && part.name == "":
			return t.story(c, kindEmpty, "the row had no such column until other rows were appended")
		case part.columns[c.column] < 0:
			return t.story(c, kindEmpty, fmt.Sprintf("the row is from %s, which has no such column", part.name))
		case part.name == "":
			return t.tell(c.through(part))
		}
		return t.story(c, kindUnion, fmt.Sprintf("%s took it from row %d of %s", s.what, part.row(c.row)+1, part.name)).add(roleValue, t.tell(c.through(part)))
	}
	return s
}
