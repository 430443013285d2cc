package formula

import (
	"slices"
	"sync"

	"github.com/weft/weft/sdk/table"
)

// frame is the rows over which a node is evaluated: a piece of a batch, those of another frame's rows that took a
// branch, or the elements of its lists.
//
// An error on one row does not stop the others. The row keeps its first fault, which is the one that evaluating it
// alone would have met, and goes on as null.
type frame struct {
	*meter
	n      int
	cells  map[int]*table.Column // variables and written columns, by slot
	faults []*fault              // nil until there is one

	parent *frame
	rows   []int32 // each row's row of the parent; nil if they are the same

	batch    *table.Batch // of the outermost frame
	firstRow int64
	raised   []raising
}

type fault struct {
	site
	err error
}

// A slot is a column's position, or one of these.
const rowIndexSlot = -1

func variableSlot(level int) int { return rowIndexSlot - level }

func (f *frame) eval(n *node) *table.Column {
	f.poll()
	before := f.used
	cells := n.run(f)
	if !n.shared {
		f.used = before
		f.reserve(cells.Size())
	}
	return cells
}

func (f *frame) read(slot int) *table.Column {
	switch cells := f.cells[slot]; {
	case cells != nil:
		return cells
	case f.parent != nil:
		if cells = f.parent.read(slot); f.rows != nil && cells.Len() > 1 {
			return f.take(cells, f.rows)
		}
		return cells
	case slot == rowIndexSlot:
		f.reserve(8 * f.n)
		return countFrom(f.firstRow, f.n)
	case slot >= len(f.batch.Columns()):
		return table.NewNulls(table.Null, 1) // a new column, on rows that have not written it
	}
	return f.batch.Column(slot)
}

func (f *frame) write(slot int, cells *table.Column) {
	if f.cells == nil {
		f.cells = map[int]*table.Column{}
	}
	f.cells[slot] = cells
}

func countFrom(first int64, n int) *table.Column {
	numbers := make([]int64, n)
	for i := range numbers {
		numbers[i] = first + int64(i)
	}
	return table.NewInts(table.Int, numbers, nil)
}

func (f *frame) faultAt(row int) *fault {
	if f.faults == nil {
		return nil
	}
	return f.faults[row]
}

func (f *frame) fail(row int, cause *fault) {
	if f.faults == nil {
		f.faults = make([]*fault, f.n)
	}
	if f.faults[row] == nil {
		f.faults[row] = cause
	}
}

func (f *frame) failAll(cause *fault) {
	for row := 0; cause != nil && row < f.n; row++ {
		f.fail(row, cause)
	}
}

// subset returns a frame of some of the rows, which are in order and not none.
func (f *frame) subset(rows []int32) *frame {
	if len(rows) == f.n {
		return &frame{meter: f.meter, n: f.n, parent: f}
	}
	return &frame{meter: f.meter, n: len(rows), parent: f, rows: rows}
}

func (f *frame) parentRow(row int) int32 {
	if f.rows == nil {
		return int32(row)
	}
	return f.rows[row]
}

// passFaults hands each fault to the parent's row.
func (f *frame) passFaults() {
	for row, cause := range f.faults {
		if cause != nil {
			f.parent.fail(int(f.parentRow(row)), cause)
		}
	}
}

// divide evaluates a test, and returns the rows of the parent where it is true, and the others.
func (f *frame) divide(test *node) (yes, no []int32) {
	before := f.used
	truths := f.eval(test)
	f.used = before
	f.passFaults()
	return f.partition(trueCells(truths))
}

// partition returns the rows of the parent that pass, and the others. One flag stands for every row.
func (f *frame) partition(passes []bool) (yes, no []int32) {
	f.reserve(8 * f.n)
	if f.rows == nil && f.n <= maxPieceRows && len(passes) > 0 && !slices.Contains(passes, !passes[0]) {
		all := everyRow()[:f.n:f.n]
		if passes[0] {
			return all, nil
		}
		return nil, all
	}
	if len(passes) < f.n {
		passes = slices.Repeat(passes, f.n)
	}
	// Each row is written to both, and counted in one: a test's outcome is too hard to predict for a branch.
	yes, no = make([]int32, f.n), make([]int32, f.n)
	passed := 0
	for row, pass := range passes {
		yes[passed], no[row-passed] = f.parentRow(row), f.parentRow(row)
		passed += oneIf(pass)
	}
	return yes[:passed], no[:f.n-passed]
}

var everyRow = sync.OnceValue(func() []int32 { return positions(0, maxPieceRows) })

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// trueCells says which cells of a bool column are true, and so not null.
func trueCells(truths *table.Column) []bool {
	if truths.Nulls() == nil {
		return truths.Bools()
	}
	cells, results := truths.Bools(), make([]bool, truths.Len())
	for i, null := range truths.Nulls() {
		results[i] = oneIf(cells[i]) > oneIf(null)
	}
	return results
}

// whole returns a frame of all the rows, with faults of its own.
func (f *frame) whole() *frame { return &frame{meter: f.meter, n: f.n, parent: f} }

// branchCells is the cells of some rows of a frame.
type branchCells struct {
	*frame
	cells *table.Column
}

// branch evaluates n over a frame from subset.
func (f *frame) branch(n *node) branchCells {
	cells := f.eval(n)
	f.passFaults()
	return branchCells{f, cells}
}

// mergeBranches makes one column of branches, where a later one overrides an earlier. A row that is in none is null.
func (f *frame) mergeBranches(typ table.Type, branches ...branchCells) *table.Column {
	if last := len(branches) - 1; last >= 0 && branches[last].n == f.n {
		return branches[last].cells
	}
	positions, columns, at := slices.Repeat([]int32{-1}, f.n), make([]*table.Column, len(branches)), 0
	for s, part := range branches {
		cellMask := mask(part.cells)
		for row := range part.n {
			positions[part.parentRow(row)] = int32(at + row&cellMask)
		}
		columns[s], at = part.cells, at+part.cells.Len()
	}
	return f.take(f.concat(typ, columns), positions)
}

// fill expands a cell that stands for every row.
func (f *frame) fill(cells *table.Column) *table.Column {
	if cells.Len() == f.n {
		return cells
	}
	return f.take(cells, make([]int32, f.n))
}

// take is Column.Take, within the limits. Every cell that is handed on passes through it or concat.
func (m *meter) take(cells *table.Column, rows []int32) *table.Column {
	size := 8 * len(rows)
	if cells.Offsets() != nil {
		for _, row := range rows {
			if row >= 0 {
				size += contentBytes(cells, row, row+1)
			}
		}
	}
	m.reserve(size)
	return cells.Take(rows)
}

func (m *meter) concat(typ table.Type, columns []*table.Column) *table.Column {
	for i := 0; len(columns) > 1 && i < len(columns); i++ {
		m.reserve(columns[i].Size())
	}
	return table.ConcatColumns(typ, columns...)
}

// contentBytes estimates the text and the elements behind a run of cells.
func contentBytes(cells *table.Column, start, end int32) int {
	offsets := cells.Offsets()
	switch {
	case offsets == nil:
		return 0
	case cells.Elems() == nil:
		return int(offsets[end] - offsets[start])
	}
	const perElement = 12 // its slot, and its position while it is taken
	return perElement*int(offsets[end]-offsets[start]) + contentBytes(cells.Elems(), offsets[start], offsets[end])
}
