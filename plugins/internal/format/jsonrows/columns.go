package jsonrows

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/weft/weft/internal/colname"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

// columnBuilder turns a regular chunk straight into columns. That is one with a record on each line, a few keys, and one
// sort of value for each key.
type columnBuilder struct {
	*reading
	scanner
	columns []*chunkColumn // in order of first appearance
	spare   []*chunkColumn
	first   *chunkColumn // of the latest record
	rows    int
}

type chunkColumn struct {
	key string
	Column
	// lead is all that stood before its latest value, from the brace or the value before.
	lead      string
	following *chunkColumn
	count     int // of the records that have it
	lastRow   int

	sort     token // null until it has a value; nested for all that go in others
	cells    int   // it lags behind while they are null
	nulls    []bool
	hasNulls bool
	ints     []int64
	scales   []uint8
	isWhole  bool
	offsets  []int32
	data     []byte
	others   *table.Builder
	typ      table.Type // of others
}

// build returns nil unless the chunk is regular. The batch is valid until the next.
func (b *columnBuilder) build(chunk []byte) *table.Batch {
	b.scanner = scanner{buffer: chunk, ended: true, unescaped: b.unescaped}
	b.spare, b.columns, b.first, b.rows = append(b.spare, b.columns...), b.columns[:0], nil, 0
	if len(chunk) > input.MaxCellBytes || input.FirstInvalid(chunk) >= 0 {
		return nil
	}
	for ; b.at < len(chunk); b.rows++ {
		if !b.addRecord() {
			return nil
		}
	}
	if len(b.columns) == 0 || b.rows != lineCount(chunk) {
		return nil
	}
	schema, columns := make(table.Schema, len(b.columns)), make([]*table.Column, len(b.columns))
	for i, c := range b.columns {
		schema[i], columns[i] = table.Field{Name: c.Name, Type: c.cellType()}, c.finish(b.rows)
	}
	return table.NewBatch(schema, columns, b.rows)
}

func lineCount(chunk []byte) int {
	return strings.Count(strings.TrimSuffix(view(chunk), "\n"), "\n") + 1
}

func (b *columnBuilder) addRecord() bool {
	link, opening := &b.first, byte('{')
	for b.unescaped = b.unescaped[:0]; ; opening = ',' {
		c := *link
		if c != nil && c.lead[0] == opening && strings.HasPrefix(view(b.buffer[b.at:]), c.lead) {
			b.at += len(c.lead)
		} else if next, _ := b.peek(); next == '}' && opening == ',' {
			return b.endLine()
		} else if c = b.scanLead(opening); c == nil {
			return false
		}
		if c.lastRow == b.rows || b.at == len(b.buffer) || !b.addValue(c) {
			return false
		}
		if *link != c {
			*link = c
		}
		link, c.lastRow, c.count = &c.following, b.rows, c.count+1
	}
}

func (b *columnBuilder) endLine() bool {
	for b.at++; b.at < len(b.buffer); b.at++ {
		if c := b.buffer[b.at]; c != '\r' && c != ' ' {
			b.at++
			return c == '\n'
		}
	}
	return true
}

// scanLead returns nil unless it finds a key and its colon.
func (b *columnBuilder) scanLead(opening byte) *chunkColumn {
	const mostColumns = 512
	start := b.at
	if b.expect(opening, "") != nil {
		return nil
	}
	if b.at++; b.expect('"', "") != nil {
		return nil
	}
	key, err := b.scanText()
	if err != nil || b.expect(':', "") != nil {
		return nil
	}
	b.at++
	if _, err := b.peek(); err != nil {
		return nil
	}
	at := slices.IndexFunc(b.columns, func(c *chunkColumn) bool { return c.key == key })
	if at < 0 {
		folded := colname.Fold(key)
		if len(b.columns) == mostColumns || slices.ContainsFunc(b.columns, func(c *chunkColumn) bool { return colname.Fold(c.key) == folded }) {
			return nil
		}
		at, b.columns = len(b.columns), append(b.columns, b.newColumn(strings.Clone(key)))
	}
	b.columns[at].lead = view(b.buffer[start:b.at])
	return b.columns[at]
}

func (b *columnBuilder) newColumn(key string) *chunkColumn {
	c := &chunkColumn{}
	if len(b.spare) > 0 {
		c, b.spare = b.spare[0], b.spare[1:]
	}
	*c = chunkColumn{
		key: key, Column: b.columnOf(key), lastRow: -1, isWhole: true,
		nulls: c.nulls[:0], ints: c.ints[:0], scales: c.scales[:0], offsets: append(c.offsets[:0], 0), data: c.data[:0],
	}
	return c
}

func (b *columnBuilder) addValue(c *chunkColumn) bool {
	rest := b.buffer[b.at:]
	if c.Type == table.Null && len(b.nulls) == 0 {
		switch first := rest[0]; {
		case first == '"' && c.sort == text:
			if size := plainText(rest[1:]); size >= 0 {
				c.catchUp(b.rows)
				c.addText(view(rest[1 : 1+size]))
				b.at += size + 2
				return true
			}
		case (first-'0' <= 9 || first == '-') && c.sort == number:
			if coefficient, scale, size := plainNumber(rest); size > 0 {
				c.catchUp(b.rows)
				c.addNumber(coefficient, scale, scale == 0)
				b.at += size
				return true
			}
		}
	}
	m := member{key: c.key}
	if _, err := b.peek(); err != nil || b.scanValue(&m, 1) != nil {
		return false
	}
	if m.token == null {
		return true
	}
	v, err := m.value(c.Type, b.nulls, &b.file.Notation)
	return err == nil && c.add(v, b.rows)
}

// plainText returns the length of a text up to its closing quote, or -1 if it may hold an escape.
func plainText(rest []byte) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for at := 0; at+8 <= len(rest); at += 8 {
		word := binary.LittleEndian.Uint64(rest[at:])
		if found := (((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')) &^ word & highBits; found != 0 {
			if at += bits.TrailingZeros64(found) / 8; rest[at] == '"' {
				return at
			}
			break
		}
	}
	return -1
}

// plainNumber reads one of up to 18 digits, with no exponent. Its size is 0 for any other.
func plainNumber(rest []byte) (coefficient int64, scale uint8, size int) {
	const mostDigits = 18
	first := 0
	if rest[0] == '-' {
		first = 1
	}
	at := first
	for ; at < len(rest) && rest[at]-'0' <= 9; at++ {
		coefficient = coefficient*10 + int64(rest[at]-'0')
	}
	if at == first || at == len(rest) || (rest[first] == '0' && at > first+1) {
		return 0, 0, 0
	}
	if point := at; rest[at] == '.' {
		for at++; at < len(rest) && rest[at]-'0' <= 9; at++ {
			coefficient = coefficient*10 + int64(rest[at]-'0')
		}
		if scale = uint8(at - point - 1); scale == 0 || at == len(rest) {
			return 0, 0, 0
		}
	}
	if at-first > mostDigits || (rest[at] != ',' && rest[at] != '}' && rest[at] != ' ') {
		return 0, 0, 0
	}
	if first == 1 {
		coefficient = -coefficient
	}
	return coefficient, scale, at
}

func (c *chunkColumn) addText(text string) {
	c.data = append(c.data, text...)
	c.offsets = append(c.offsets, int32(len(c.data)))
	c.cells++
}

func (c *chunkColumn) addNumber(coefficient int64, scale uint8, isWhole bool) {
	c.ints = append(c.ints, coefficient)
	c.scales = append(c.scales, scale)
	c.isWhole = c.isWhole && isWhole
	c.cells++
}

// add reports false for a value of another sort than those before.
func (c *chunkColumn) add(v table.Value, row int) bool {
	sort := nested
	coefficient, isNarrow := v.Decimal().Coefficient()
	switch typ := v.Type(); {
	case typ == table.Null:
		return true
	case typ == table.Text:
		sort = text
	case typ == table.Int, typ == table.Decimal && isNarrow:
		sort = number
	}
	if c.sort == null {
		if c.sort, c.typ = sort, v.Type(); sort == nested {
			c.others = table.NewBuilder(c.typ, 0)
		}
	}
	if sort != c.sort || (sort == nested && v.Type() != c.typ) {
		return false
	}
	switch c.padTo(row); sort {
	case text:
		c.addText(v.Text())
	case number:
		c.addNumber(coefficient, uint8(v.Decimal().Scale()), v.Type() == table.Int)
	default:
		c.others.Append(v)
		c.cells++
	}
	return true
}

// catchUp is small enough to be inlined.
func (c *chunkColumn) catchUp(rows int) {
	if c.cells < rows {
		c.padTo(rows)
	}
}

func (c *chunkColumn) padTo(rows int) {
	for c.cells < rows {
		c.nulls, c.hasNulls = append(append(c.nulls, make([]bool, c.cells-len(c.nulls))...), true), true
		switch c.sort {
		case text:
			c.addText("")
		case number:
			c.addNumber(0, 0, true)
		default:
			c.others.Append(table.Value{})
			c.cells++
		}
	}
}

func (c *chunkColumn) cellType() table.Type {
	switch {
	case c.sort != number:
		return c.typ
	case c.isWhole:
		return table.Int
	}
	return table.Decimal
}

func (c *chunkColumn) finish(rows int) *table.Column {
	if c.sort == null {
		return table.NewNulls(table.Null, rows)
	}
	var nulls []bool
	if c.padTo(rows); c.hasNulls {
		c.nulls = append(c.nulls, make([]bool, rows-len(c.nulls))...)
		nulls = c.nulls
	}
	switch {
	case c.sort == text:
		return table.NewTexts(table.Text, c.offsets, c.data, nulls)
	case c.sort == nested:
		return c.others.Finish()
	case c.isWhole:
		return table.NewInts(table.Int, c.ints, nulls)
	}
	return table.NewDecimals(c.ints, c.scales, nulls)
}
