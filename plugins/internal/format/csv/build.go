package csv

import (
	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

// builder is a worker of the second pass. It turns a chunk into a batch.
type builder struct {
	pass
	schema table.Schema
	emit   func(*table.Batch) error
	batch  *table.Batch
	lends  bool
	arena  arena.Arena

	cite  func(row, line int64)
	jumps []jump
	lines int64
}

func (b *builder) Work() error {
	if b.findRows(b.file) != nil {
		return b.file.Changed()
	}
	if b.cite != nil {
		b.jumps, b.lines = b.findJumps()
	}
	b.lender = nil
	if b.lends {
		b.lender = &b.arena
		b.lender.Reset()
	}
	var fault *input.Fault
	columns := make([]*table.Column, len(b.schema))
	for at, target := range b.file.targets {
		field := b.schema[target]
		if field.Unread != table.Null {
			continue
		}
		cells := b.column(at, b.rules.Nulls)
		if last := len(cells) - 1; b.unended && b.file.width == 1 && last >= 0 && cells[last].start == cells[last].end {
			cells[last] = span{} // as Write gives a last null
		}
		var misfit int
		if spelling := b.file.spellings[at]; spelling != nil {
			columns[target], misfit = b.respelled(cells, field.Type, spelling, b.rules)
		} else {
			columns[target], misfit = b.build(cells, field.Type, b.rules)
		}
		if columns[target] == nil {
			s := cells[misfit]
			fault = earlier(fault, input.Faultf(b.offset+int64(s.start), "%s", b.rules.Misfit(b.file.spellings[at], b.cell(s), field.Name, field.Type)))
		}
	}
	if fault != nil {
		return fault
	}
	for at, column := range columns {
		if column == nil {
			columns[at] = table.NewNulls(b.schema[at].Type, len(b.rows))
		}
	}
	b.batch = table.NewBatch(b.schema, columns, len(b.rows))
	return nil
}

func (b *builder) Hand() error {
	// The empty rows that end a file of one column are not rows.
	batch := b.batch.Slice(0, int(min(int64(b.batch.Len()), b.file.rows-b.file.emitted)))
	for _, j := range b.jumps {
		if j.row < int64(batch.Len()) {
			b.cite(j.row, b.file.line+j.line)
		}
	}
	b.file.line += b.lines
	b.batch = nil
	if batch.Len() == 0 {
		return nil
	}
	b.file.emitted += int64(batch.Len())
	return b.emit(batch)
}

// build returns the cells as a column, or nil and the row of a cell that does not fit the type.
func (ch *chunk) build(cells []span, typ table.Type, rules *cell.Rules) (column *table.Column, misfit int) {
	switch typ {
	case table.Text:
		column = ch.texts(cells)
	case table.Int, table.Decimal:
		column = ch.numbers(cells, typ)
	case table.Date, table.Datetime, table.Timestamp:
		column = ch.times(cells, typ, rules)
	default: // the other types have no fast path
	}
	if column != nil {
		return column, 0
	}
	return ch.respelled(cells, typ, cell.Plain, rules)
}

func (ch *chunk) texts(cells []span) *table.Column {
	offsets := arena.Make[int32](ch.lender, len(cells)+1)
	offsets[0] = 0
	size, leastEnd := int32(0), int32(1)
	for row, s := range cells {
		size += s.end - s.start
		offsets[row+1], leastEnd = size, min(leastEnd, s.end)
	}
	text, data := ch.text[:len(ch.text)+slack], arena.Make[byte](ch.lender, int(size)+slack)
	for row, s := range cells {
		if s.end-s.start <= slack {
			moveShort(data, int(offsets[row]), text, int(s.start))
		} else {
			copy(data[offsets[row]:], text[s.start:s.end])
		}
	}
	var nulls []bool
	if leastEnd == 0 {
		nulls = arena.Make[bool](ch.lender, len(cells))
		for row, s := range cells {
			nulls[row] = s.isNull()
		}
	}
	return table.NewTexts(table.Text, offsets, data[:size], nulls)
}

// moveShort copies slack bytes, which for a short cell is quicker than a call to copy just its own.
func moveShort(to []byte, at int, from []byte, start int) {
	target, source := (*[slack]byte)(to[at:at+slack]), (*[slack]byte)(from[start:start+slack])
	*(*[16]byte)(target[:]) = [16]byte(source[:])
	*(*[16]byte)(target[16:]) = [16]byte(source[16:])
}

// numbers returns nil if a cell is not a number of that type with a coefficient of 64 bits.
func (ch *chunk) numbers(cells []span, typ table.Type) *table.Column {
	text, coefficients := ch.text[:len(ch.text)+slack], arena.Make[int64](ch.lender, len(cells))
	var scales []uint8
	if typ == table.Decimal {
		scales = arena.Make[uint8](ch.lender, len(cells))
		clear(scales)
	}
	var nulls []bool
	for row, s := range cells {
		if s.start == s.end {
			coefficients[row], nulls = 0, ch.withNull(nulls, row, len(cells))
			continue
		}
		word, digits := digitsAt(text, int(s.start))
		left := int(s.end-s.start) - digits
		if left == 0 {
			coefficients[row] = int64(digitsValue(word, digits))
			continue
		}
		// Most other numbers end within a second word: further digits, or those after a point.
		point := 0
		if text[int(s.start)+digits] == '.' {
			point = 1
		}
		if more, count := digitsAt(text, int(s.start)+digits+point); point+count == left && digits > 0 && count > 0 && (point == 0 || scales != nil) {
			coefficients[row] = int64(digitsValue(word, digits)*powersOfTen[count] + digitsValue(more, count))
			if point == 1 {
				scales[row] = uint8(count)
			}
			continue
		}
		coefficient, whole, scale := plainNumber(text, s)
		if whole == 0 || (scale > 0 && scales == nil) {
			value, ok := cell.Parse(ch.cell(s), typ)
			var small bool
			if coefficient, small = value.Decimal().Coefficient(); !ok || !small || value.IsNull() {
				return nil
			}
			scale = value.Decimal().Scale()
		}
		coefficients[row] = coefficient
		if scales != nil {
			scales[row] = uint8(scale)
		}
	}
	if typ == table.Decimal {
		return table.NewDecimals(coefficients, scales, nulls)
	}
	return table.NewInts(typ, coefficients, nulls)
}

// times returns nil if a cell is not of that type.
func (ch *chunk) times(cells []span, typ table.Type, rules *cell.Rules) *table.Column {
	text, values := ch.text[:len(ch.text)+slack], arena.Make[int64](ch.lender, len(cells))
	var nulls []bool
	for row, s := range cells {
		var ok bool
		if typ == table.Date {
			values[row], ok = plainDate(text, s)
		} else {
			var found table.Type
			values[row], found = table.ParseTime(ch.cell(s))
			ok = found == typ
		}
		if ok {
			continue
		}
		value, ok := rules.ParseIn(cell.Plain, ch.cell(s), typ)
		if !ok {
			return nil
		}
		values[row] = value.Int()
		if value.IsNull() {
			nulls = ch.withNull(nulls, row, len(cells))
		}
	}
	return table.NewInts(typ, values, nulls)
}

func (ch *chunk) withNull(nulls []bool, row, rows int) []bool {
	if nulls == nil {
		nulls = arena.Make[bool](ch.lender, rows)
		clear(nulls)
	}
	nulls[row] = true
	return nulls
}
