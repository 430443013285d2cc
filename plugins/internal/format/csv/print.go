package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// What a text cell needs beyond a short copy.
const (
	needsCare   uint8 = 1 << iota // it is long, or too near the end of its column's data for a fixed-size move
	needsQuotes                   // it is empty, or holds a delimiter, quote or line end
	needsEscape                   // it holds a quote
	needsGuard                    // a spreadsheet would run it
	needsNothingWritten
)

// printer turns batches into lines, and reuses its memory.
type printer struct {
	Options
	columns []printed
	blocks  []marks
	out     []byte
	// wary quotes every usual delimiter, so that a reader does not detect the wrong one, and a space after a
	// delimiter, which a reader would take for padding.
	wary    bool
	guarded int64 // cells that got an apostrophe
}

// printed is a column, laid out for the loop over rows.
type printed struct {
	typ     table.Type // Int, Decimal, Date, Datetime, Timestamp or Text
	nulls   []bool
	ints    []int64
	scales  []uint8
	offsets []int32
	data    []byte
	needs   []uint8

	// The memory for a column that is first turned into text.
	ownOffsets []int32
	ownData    []byte
}

// print returns a line for each row. They are valid until the next call.
func (p *printer) print(batch *table.Batch) []byte {
	if p.columns == nil {
		p.columns = make([]printed, len(batch.Columns()))
	}
	size := slack + batch.Len() // for a second byte of each line's end
	for i, column := range batch.Columns() {
		size += p.prepare(&p.columns[i], column)
		if p.wary {
			size += p.columns[i].quoteSigns(i > 0)
		}
	}
	p.out = slices.Grow(p.out[:0], size)
	out, at, delimiter, columns := p.out[:size], 0, p.Delimiter, p.columns
	for row := range batch.Len() {
		for i := range columns {
			switch c := &columns[i]; {
			case c.typ == table.Text:
				start, end := int(c.offsets[row]), int(c.offsets[row+1])
				if needs := c.needs[row]; needs != 0 {
					at = putText(out, at, c.data[start:end], needs)
				} else {
					moveShort(out, at, c.data, start)
					at += end - start
				}
			case c.nulls != nil && c.nulls[row]:
			case c.typ == table.Int:
				digits, magnitude := putSign(out, at, c.ints[row])
				at = putUnsigned(out, digits, magnitude)
			case c.typ == table.Decimal:
				at = putDecimal(out, at, c.ints[row], int(c.scales[row]))
			case c.typ == table.Date:
				at = putDate(out, at, c.ints[row])
			case c.typ == table.Datetime:
				at = putTime(out, at, c.ints[row], ' ')
			default:
				at = putTime(out, at, c.ints[row], 'T') + 1
				out[at-1] = 'Z'
			}
			out[at] = delimiter
			at++
		}
		if p.CRLF {
			out[at-1] = '\r'
			at++
		}
		out[at-1] = '\n'
	}
	return out[:at]
}

// quoteSigns returns how many bytes it adds at most.
func (c *printed) quoteSigns(followsDelimiter bool) (size int) {
	for row := 0; c.typ == table.Text && row < len(c.offsets)-1; row++ {
		text := c.data[c.offsets[row]:c.offsets[row+1]]
		if bytes.ContainsAny(text, usualDelimiters) || (followsDelimiter && bytes.HasPrefix(text, []byte{' '})) {
			c.needs[row], size = c.needs[row]|needsQuotes, size+2
		}
	}
	return size
}

func putText(out []byte, at int, text []byte, needs uint8) int {
	if needs&needsNothingWritten != 0 {
		return at
	}
	quotes := int(needs / needsQuotes & 1)
	out[at] = '"'
	at += quotes
	out[at] = '\''
	at += int(needs / needsGuard & 1)
	if needs&needsEscape != 0 {
		from, to := doubleQuotes(out[at:], text)
		for text, at = text[from:], at+to; len(text) >= 8; {
			// Eight bytes are moved at once, and kept up to their first quote.
			word := binary.LittleEndian.Uint64(text)
			binary.LittleEndian.PutUint64(out[at:], word)
			quotes := equalBytes(word, '"')
			if quotes == 0 {
				at, text = at+8, text[8:]
				continue
			}
			kept := bits.TrailingZeros64(quotes)/8 + 1
			out[at+kept] = '"'
			at, text = at+kept+1, text[kept:]
		}
		for _, c := range text {
			out[at], out[at+1] = c, c
			at++
			if c == '"' {
				at++
			}
		}
	} else {
		at += copy(out[at:], text)
	}
	out[at] = '"'
	return at + quotes
}

// prepare lays a column out, and returns the most bytes that its cells and their delimiters can take.
func (p *printer) prepare(c *printed, column *table.Column) int {
	c.typ, c.nulls, c.ints = column.Type(), column.Nulls(), column.Ints()
	// These delimiters occur within numbers and times, which then need quotes as text does.
	direct := strings.IndexByte(".-:", p.Delimiter) < 0 && !p.localizes(c.typ)
	switch c.typ {
	case table.Text:
		c.offsets, c.data = column.Offsets(), column.Data()
		return p.findNeeds(c, p.SpreadsheetSafe)
	case table.Int:
	case table.Decimal:
		var small bool
		c.ints, c.scales, small = column.Decimals()
		direct = direct && small
	case table.Date:
		direct = direct && allWithin(c.ints, firstDay, lastDay)
	case table.Datetime, table.Timestamp:
		direct = direct && p.Delimiter != ' ' && allWithin(c.ints, firstDay*microsPerDay, lastDay*microsPerDay)
	default:
		direct = false
	}
	if direct {
		return column.Len() * (maxValueBytes + 1)
	}
	c.spell(column, p.Options)
	return p.findNeeds(c, p.SpreadsheetSafe && column.Type() == table.JSON)
}

func allWithin(values []int64, least, most int64) bool {
	for _, value := range values {
		if uint64(value-least) > uint64(most-least) {
			return false
		}
	}
	return true
}

// spell turns a column of any type into text.
func (c *printed) spell(column *table.Column, options Options) {
	offsets, data := c.ownOffsets[:0], c.ownData[:0]
	offsets = append(offsets, 0)
	for row := range column.Len() {
		data = options.appendValue(data, column.Value(row))
		offsets = append(offsets, int32(len(data)))
	}
	c.typ, c.offsets, c.data, c.ownOffsets, c.ownData = table.Text, offsets, data, offsets, data
}

// findNeeds fills c.needs, and returns what prepare does.
func (p *printer) findNeeds(c *printed, guard bool) int {
	if guard {
		p.guardParts(c)
	}
	offsets, data, rows := c.offsets, c.data, len(c.offsets)-1
	c.needs = slices.Grow(c.needs[:0], rows)[:rows]
	needs := c.needs
	// Arithmetic stands in for the branches that the processor could not predict.
	for row, end := range offsets[1:] {
		size := end - offsets[row]
		needs[row] = uint8((slack-size)>>31)&needsCare | uint8((size-1)>>31)&needsQuotes
	}
	if guard {
		p.findFormulas(c)
	}
	base := int(offsets[0])
	size := int(offsets[rows]) - base + rows*len(`"'",`)
	p.blocks = mark(p.blocks, data[base:offsets[rows]], p.Delimiter)
	row := 0
	for i := range p.blocks {
		m, block := &p.blocks[i], base+i*blockBytes
		size += bits.OnesCount64(m.quotes)
		for special := m.quotes | m.separators; special != 0; {
			for int(offsets[row+1]) <= block+bits.TrailingZeros64(special) {
				row++
			}
			later := ^uint64(0) << uint(int(offsets[row+1])-block)
			needs[row] |= needsQuotes
			if m.quotes&special&^later != 0 {
				needs[row] |= needsEscape
			}
			special &= later
		}
	}
	for row, null := range c.nulls {
		// A null with an empty slot, as most have, can take the short way.
		var isNull uint8
		if null {
			isNull = 1
		}
		needs[row] = needs[row]&(isNull-1) | -isNull&uint8((offsets[row]-offsets[row+1])>>31)&needsNothingWritten
	}
	for row := rows - 1; row >= 0 && int(offsets[row])+slack > len(data); row-- {
		needs[row] |= needsCare
	}
	return size
}
