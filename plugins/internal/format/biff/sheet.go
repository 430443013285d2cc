package biff

import (
	"cmp"
	"fmt"
	"slices"
)

// Place is where a cell is, counted from 0.
type Place struct{ Row, Column int }

// Block is a rectangle of cells.
type Block struct{ First, Last Place }

// Content is what is on a sheet.
type Content struct {
	Merges []Block
	Notes  map[Place]string

	book     *Workbook
	position int
	cells    []cellRecord // by row
	// hasResults means that some formula has a result other than the 0 or empty text that libraries save for all.
	hasResults bool
}

// cellRecord is where in the stream one or more cells of a row are.
type cellRecord struct{ row, offset uint32 }

// Content reads the sheet at a position in Sheets, up to the values of its cells.
func (w *Workbook) Content(position int) (*Content, error) {
	if w.latest != nil && w.latest.position == position {
		return w.latest, nil
	}
	sheet := w.Sheets[position]
	r := nextRecord(w.stream[min(int(sheet.offset), len(w.stream)):])
	if r.typ != bofRecord {
		return nil, fmt.Errorf("the sheet %q is not where it is said to be", sheet.Name)
	}
	c := &Content{book: w, position: position, Notes: map[Place]string{}}
	notes := noteReader{book: w, notes: c.Notes, texts: map[int]string{}}
	// A chart on the sheet has records of its own, cells among them.
	for depth := 1; depth > 0; {
		offset := len(w.stream) - len(r.after)
		switch r = nextRecord(r.after); {
		case r.typ == bofRecord:
			depth++
		case r.typ == eofRecord:
			depth--
		case depth == 1:
			c.read(&r, offset)
			notes.read(&r)
		}
		if r.err != nil {
			return nil, r.err
		}
	}
	// Libraries write cells in the order in which they were set.
	slices.SortStableFunc(c.cells, func(a, b cellRecord) int { return cmp.Compare(a.row, b.row) })
	w.latest = c
	return c, nil
}

func (c *Content) read(r *record, offset int) {
	switch r.typ {
	case blankRecord, mulBlankRecord, numberRecord, rkRecord, mulRKRecord, labelRecord, labelSSTRecord, rStringRecord, boolErrRecord:
		c.cells = append(c.cells, cellRecord{uint32(r.word()), uint32(offset)})
	case formulaRecord:
		c.cells = append(c.cells, cellRecord{uint32(r.word()), uint32(offset)})
		r.skip(4)
		result := r.quad()
		c.hasResults = c.hasResults || (result != 0 && result&resultMask != noNumber|emptyResult)
	case mergeCellsRecord:
		for count := r.word(); count > 0 && r.err == nil; count-- {
			top, bottom, left, right := r.word(), r.word(), r.word(), min(r.word(), maxColumns-1)
			if top <= bottom && left <= right {
				c.Merges = append(c.Merges, Block{Place{top, left}, Place{bottom, right}})
			}
		}
	}
}

// noteReader gathers notes. In BIFF8 each is a drawn object, then its text, and later a record that gives its cell.
type noteReader struct {
	book   *Workbook
	notes  map[Place]string
	texts  map[int]string // by object
	object int            // the latest
}

func (n *noteReader) read(r *record) {
	switch {
	case r.typ == noteRecord && !n.book.isBIFF8:
		n.readOld(r)
	case !n.book.isBIFF8:
	case r.typ == objRecord && len(r.data) >= 8:
		r.skip(6)
		n.object = r.word()
	case r.typ == txoRecord:
		r.skip(10)
		if length := r.word(); length > 0 && r.proceed() {
			n.texts[n.object] = r.unicode(length)
		}
	case r.typ == noteRecord:
		at := r.place()
		r.skip(2)
		if text := n.texts[r.word()]; text != "" {
			n.notes[at] = text
		}
	}
}

// readOld reads a BIFF5 note, whose later parts are notes in a row that cannot be.
func (n *noteReader) readOld(r *record) {
	const laterPart = "\xff\xff"
	at, length := r.place(), r.word()
	text := slices.Clone(r.data)
	for next := nextRecord(r.after); next.typ == noteRecord && len(next.data) > 6 && string(next.data[:2]) == laterPart; next = nextRecord(r.after) {
		text, r.after = append(text, next.data[6:]...), next.after
	}
	n.notes[at] = n.book.text(&record{data: text}, min(length, len(text)))
}
