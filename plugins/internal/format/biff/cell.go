package biff

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

const maxColumns = 256

// Kind is the sort of a cell's value.
type Kind uint8

// The sorts of value. A formula is its saved result.
const (
	Blank Kind = iota
	Number
	Text
	Bool        // as the Number 0 or 1
	Error       // as a Text such as #N/A
	NotComputed // a formula with no saved result
)

// Cell is one that has a value or a format.
type Cell struct {
	Place
	Format int // its position in the workbook's Formats, if it is within them
	Kind   Kind
	Number float64
	Text   string
}

// A formula's result is a float, unless its top bytes say otherwise. Then its first byte says what it is.
const (
	noNumber   = 0xffff << 48
	resultMask = noNumber | 0xff

	textResult, boolResult, errorResult, emptyResult = 0, 1, 2, 3
)

var errorNames = map[int]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!", 0x2A: "#N/A"}

// EachRow calls visit with the cells of each row that has any, in order, until it returns false. They are valid until it returns.
func (c *Content) EachRow(visit func([]Cell) (bool, error)) error {
	var cells []Cell
	for i, stored := range c.cells {
		r := nextRecord(c.book.stream[stored.offset:])
		cells = c.readCells(&r, cells)
		if r.err != nil {
			return r.err
		}
		if len(cells) == 0 || (i+1 < len(c.cells) && c.cells[i+1].row == stored.row) {
			continue
		}
		if more, err := visit(cells); !more || err != nil {
			return err
		}
		cells = cells[:0]
	}
	return nil
}

// readCells adds those of a record to its row. Of two in one place, the later counts.
func (c *Content) readCells(r *record, row []Cell) []Cell {
	at, count := r.place(), 1
	switch r.typ {
	case mulBlankRecord:
		count = (len(r.data) - 2) / 2
	case mulRKRecord:
		count = (len(r.data) - 2) / 6
	}
	for ; count > 0 && r.err == nil; count, at.Column = count-1, at.Column+1 {
		cell := Cell{Place: at, Format: r.word()}
		c.readValue(r, &cell)
		switch i, taken := slices.BinarySearchFunc(row, at.Column, func(c Cell, column int) int { return c.Column - column }); {
		case taken:
			row[i] = cell
		case at.Column < maxColumns:
			row = slices.Insert(row, i, cell)
		case cell.Kind != Blank:
			r.err = fmt.Errorf("row %d has a value past the last column", at.Row+1)
		}
	}
	return row
}

func (c *Content) readValue(r *record, cell *Cell) {
	w := c.book
	switch r.typ {
	case numberRecord:
		cell.Kind, cell.Number = Number, math.Float64frombits(r.quad())
	case rkRecord, mulRKRecord:
		cell.Kind, cell.Number = Number, r.rk()
	case labelRecord, rStringRecord:
		cell.Kind, cell.Text = Text, w.text(r, r.word())
	case labelSSTRecord:
		if i := int(r.long()); i+1 < len(w.ends) {
			cell.Kind, cell.Text = Text, w.texts[w.ends[i]:w.ends[i+1]]
		} else {
			r.err = fmt.Errorf("it has no shared string %d", i)
		}
	case boolErrRecord:
		cell.setBoolOrError(r.byte(), r.byte() != 0)
	case formulaRecord:
		c.readResult(r, cell)
	}
}

func (cell *Cell) setBoolOrError(value int, isError bool) {
	if isError {
		cell.Kind, cell.Text = Error, cmp.Or(errorNames[value], "#N/A")
	} else {
		cell.Kind, cell.Number = Bool, float64(value)
	}
}

func (c *Content) readResult(r *record, cell *Cell) {
	switch result := r.quad(); {
	case !c.hasResults && !c.book.calculated:
		cell.Kind = NotComputed
	case result&noNumber != noNumber:
		cell.Kind, cell.Number = Number, math.Float64frombits(result)
	case byte(result) == boolResult, byte(result) == errorResult:
		cell.setBoolOrError(int(byte(result>>16)), byte(result) == errorResult)
	case byte(result) == textResult:
		// The text follows, perhaps after the formula that several cells share.
		next := nextRecord(r.after)
		for slices.Contains([]int{shrFmlaRecord, arrayRecord, tableRecord, continueRecord}, next.typ) {
			next = nextRecord(next.after)
		}
		cell.Kind = NotComputed
		if next.typ == stringRecord {
			cell.Kind, cell.Text = Text, c.book.text(&next, next.word())
			r.err = next.err
		}
	}
}
