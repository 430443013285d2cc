package csv

import (
	"bytes"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/plugins/internal/input"
)

// chunk is a run of whole rows, and the memory that is reused to work on it.
type chunk struct {
	offset     int64
	text       []byte // ends with a line end, and has slack beyond it
	blocks     []marks
	unended    bool // it ends a file that has no last line end
	hasEscapes bool // some quoted field may hold a doubled quote
	hasBreaks  bool // some quoted field may hold a line end
	// No more than these are marked in blocks.
	separators, lineEnds int

	// Field k lies between bounds[k] and bounds[k+1], which are the positions of separators. bounds[0] is -1.
	bounds []int32
	rows   []int32 // each row's first field
	short  []shortRow
	// blankTail counts the empty rows that end the chunk, in a table of one column.
	blankTail int
	// emptyRows counts the rows that were left out because they hold only delimiters.
	emptyRows int
	// repeated counts those that were left out because they repeat the header.
	repeated int

	cells  []span
	lender *arena.Arena // of the columns; nil if they are for keeps
}

// span is the content of a cell. It is null if it is empty and starts at 0.
type span struct{ start, end int32 }

func (s span) isNull() bool { return s.end == 0 }

// cell returns a span's text, which is valid until the chunk is filled again.
func (ch *chunk) cell(s span) string {
	return unsafe.String(&ch.text[s.start], s.end-s.start)
}

// checkUTF8 looks only at the runs of blocks that are not all ASCII.
func (ch *chunk) checkUTF8() *input.Fault {
	for i := 0; i < len(ch.blocks); i++ {
		if ch.blocks[i].nonASCII == 0 {
			continue
		}
		start := i*blockBytes + bits.TrailingZeros64(ch.blocks[i].nonASCII)
		for i+1 < len(ch.blocks) && ch.blocks[i+1].nonASCII != 0 {
			i++
		}
		if at := input.FirstInvalid(ch.text[start : i*blockBytes+bits.Len64(ch.blocks[i].nonASCII)]); at >= 0 {
			return input.NotUTF8(ch.offset+int64(start+at), ch.text[start+at])
		}
	}
	return nil
}

// findFields fills bounds, and fills rows with the field after each line's last. A \r\n counts as two lines here.
func (ch *chunk) findFields() *input.Fault {
	bounds := slices.Grow(ch.bounds[:0], 1+ch.separators+listSlack)[:1+ch.separators+listSlack]
	rows := slices.Grow(ch.rows[:0], ch.lineEnds+listSlack)[:ch.lineEnds+listSlack]
	bounds[0] = -1
	fields, lines := listMarks(ch.blocks, bounds[1:], rows)
	ch.bounds, ch.rows = bounds[:1+fields], rows[:lines]
	if len(ch.text) > input.MaxCellBytes {
		for k := range fields {
			if bounds[k+1]-bounds[k]-1 > input.MaxCellBytes {
				return input.LongCell(ch.offsetOf(int32(k)))
			}
		}
	}
	return nil
}

func (ch *chunk) offsetOf(field int32) int64 { return ch.offset + int64(ch.bounds[field]+1) }

// field returns field k as it is written.
func (ch *chunk) field(k int32) []byte { return ch.text[ch.bounds[k]+1 : ch.bounds[k+1]] }

// onlyDelimiters reports whether the fields from first up to end have no bytes.
func (ch *chunk) onlyDelimiters(first, end int32) bool {
	return ch.bounds[end]-ch.bounds[first] == end-first
}

// findRows fills rows, leaving out the empty ones.
func (ch *chunk) findRows(f *file) *rowFault {
	if fault := ch.findFields(); fault != nil {
		return &rowFault{Fault: fault}
	}
	rows, end, columns := ch.rows[:0], int32(0), int32(f.width)
	ch.blankTail, ch.emptyRows, ch.repeated, ch.short = 0, 0, 0, ch.short[:0]
	key, keySizes, keyMiddles := f.repeats.key, f.repeats.keySizes, f.repeats.keyMiddles
	for _, next := range ch.rows {
		first := end
		end = next
		count, empty := end-first, ch.onlyDelimiters(first, end)
		switch {
		case count == columns && !empty:
		case empty && columns > 1:
			if count > 1 {
				ch.emptyRows++
			}
			continue
		case empty:
			if at := ch.bounds[end]; at == 0 || ch.text[at] != '\n' || ch.text[at-1] != '\r' {
				rows, ch.blankTail = append(rows, first), ch.blankTail+1
			}
			continue
		case count == 1 && isBlank(ch.field(first)), count < columns && !f.exact && ch.countValues(first, end) == 0:
			continue
		case count < columns && f.pads():
			if !ch.isNoRow(first, count, f) {
				ch.short = append(ch.short, shortRow{len(rows), count})
				rows = append(rows, first)
			}
			continue
		case count < columns:
			return badRow(ch, ch.offsetOf(first), false, "the row has %d of the header's %d fields; add the missing delimiters, quote a field that holds a line break, "+
				`or set shortRows = "pad", or skipFooter for a footer`, count, columns)
		case ch.countValues(first+columns, end) > 0:
			return badRow(ch, ch.offsetOf(first), false, "the row has %d fields, but the header has %d; quote a field that holds the delimiter, or set skipRows to the lines above the header", count, columns)
		}
		start := ch.bounds[first+key] + 1
		size := ch.bounds[first+key+1] - start
		if keySizes>>(size&63)&(keyMiddles>>(ch.text[start+size>>1]&63))&1 != 0 && ch.isNoRow(first, columns, f) {
			continue
		}
		rows, ch.blankTail = append(rows, first), 0
	}
	ch.rows = rows
	return nil
}

// shortRow is a row that has fewer fields than the header.
type shortRow struct {
	row    int
	fields int32
}

// lacks reports whether a row ends before that column.
func (ch *chunk) lacks(row, column int) bool {
	at, isShort := slices.BinarySearchFunc(ch.short, row, func(s shortRow, row int) int { return s.row - row })
	return isShort && int(ch.short[at].fields) <= column
}

// rowText returns a row as it is written, up to that many columns. Call it before [chunk.column].
func (ch *chunk) rowText(row, columns int) []byte {
	for ch.lacks(row, columns-1) {
		columns--
	}
	first := int(ch.rows[row])
	return ch.text[ch.bounds[first]+1 : ch.bounds[first+columns]]
}

func isBlank(field []byte) bool { return len(bytes.Trim(field, " \t\x1a")) == 0 }

func (ch *chunk) countValues(first, end int32) (values int) {
	for k := first; k < end; k++ {
		if field := ch.field(k); !isBlank(field) && string(field) != `""` {
			values++
		}
	}
	return values
}

// column returns the cells of one column. It undoes quoting in place, so call it once for each column.
func (ch *chunk) column(at int, nulls []string) []span {
	ch.cells = slices.Grow(ch.cells[:0], len(ch.rows))[:len(ch.rows)]
	from := 0
	for _, short := range ch.short {
		if int(short.fields) <= at {
			ch.findCells(at, from, short.row)
			ch.cells[short.row], from = span{}, short.row+1
		}
	}
	ch.findCells(at, from, len(ch.rows))
	for _, null := range nulls {
		for row, s := range ch.cells {
			if int(s.end-s.start) == len(null) && ch.cell(s) == null {
				ch.cells[row] = span{}
			}
		}
	}
	return ch.cells
}

// findCells fills cells for a run of rows that all have the column.
func (ch *chunk) findCells(at, from, to int) {
	if from == to {
		return // there may be fewer bounds than columns
	}
	cells, bounds, text := ch.cells[from:to], ch.bounds[at:], ch.text
	for row, first := range ch.rows[from:to] {
		start, end := bounds[first]+1, bounds[first+1]
		if text[start] == '"' {
			start, end = start+1, end-1
			if ch.hasEscapes {
				end = start + int32(unescape(text[start:end]))
			}
		} else {
			present := (start - end) >> 31
			start, end = start&present, end&present
		}
		cells[row] = span{start, end}
	}
}

// unescape halves the doubled quotes in content, and returns its new length.
func unescape(content []byte) int {
	first := bytes.IndexByte(content, '"')
	if first < 0 {
		return len(content)
	}
	from, to := halveQuotes(content[first:])
	return unescapeFrom(content, first+from, first+to)
}

func unescapeFrom(content []byte, from, to int) int {
	for from < len(content) {
		size := bytes.IndexByte(content[from:], '"') + 1
		if size == 0 {
			return to + copy(content[to:], content[from:])
		}
		copy(content[to:], content[from:from+size])
		from, to = from+size+1, to+size
	}
	return to
}
