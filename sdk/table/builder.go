package table

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/hugepage"
)

// Builder makes a column of one type, a cell or a run of cells at a time.
type Builder struct {
	c     Column
	elems *Builder
}

// NewBuilder starts a column with room for about that many cells.
func NewBuilder(typ Type, capacity int) *Builder {
	b := &Builder{c: Column{typ: typ}}
	switch {
	case typ == Bool:
		b.c.bools = make([]bool, 0, capacity)
	case typ == Float:
		b.c.floats = make([]float64, 0, capacity)
	case typ == Decimal:
		b.c.ints, b.c.scales = hugepage.Make[int64](0, capacity), make([]uint8, 0, capacity)
	case typ.holdsInts():
		b.c.ints = hugepage.Make[int64](0, capacity)
	case typ.holdsBytes():
		b.c.offsets = hugepage.Make[int32](1, capacity+1)
	case typ.IsList():
		b.c.offsets, b.elems = hugepage.Make[int32](1, capacity+1), NewBuilder(typ.Elem(), capacity)
	}
	return b
}

// Len returns the number of cells so far.
func (b *Builder) Len() int { return b.c.n }

// Size is [Column.Size] of the cells so far.
func (b *Builder) Size() int {
	if b.elems != nil {
		return 4*b.c.n + b.elems.Size()
	}
	return b.c.Size()
}

// Append adds a null or a value of the builder's type. Any other value panics.
func (b *Builder) Append(v Value) {
	c := &b.c
	if v.typ == Null {
		c.nulls = append(padded(c.nulls, c.n), true)
	} else if v.typ != c.typ {
		panic(fmt.Sprintf("table: a %s was appended to a %s column", v.typ, c.typ))
	}
	switch {
	case c.typ.holdsInts():
		c.ints = append(c.ints, v.low)
	case c.typ.holdsBytes():
		c.data = append(c.data, v.text...)
		c.offsets = append(c.offsets, offset(len(c.data)))
	case c.typ == Decimal:
		if c.highs != nil || v.high != v.low>>63 {
			c.highs = append(highHalves(c), v.high)
		}
		c.ints, c.scales = append(c.ints, v.low), append(c.scales, v.scale)
	case c.typ == Float:
		c.floats = append(c.floats, v.Float())
	case c.typ == Bool:
		c.bools = append(c.bools, v.Bool())
	case c.typ.IsList():
		if v.list != nil {
			b.elems.AppendColumn(v.list)
		}
		c.offsets = append(c.offsets, offset(b.elems.Len()))
	}
	c.n++
}

// SetStyle gives the last cell a style, if style is not nil.
func (b *Builder) SetStyle(style *Style) {
	if style != nil {
		b.c.styles = padded(b.c.styles, b.c.n)
		b.c.styles[b.c.n-1] = style
	}
}

// AppendColumn adds every cell, with its style, of a column of the builder's type. Any other column panics.
func (b *Builder) AppendColumn(from *Column) {
	c := &b.c
	if from.typ != c.typ {
		panic(fmt.Sprintf("table: a %s column was appended to a %s column", from.typ, c.typ))
	}
	if from.nulls != nil {
		c.nulls = append(padded(c.nulls, c.n), from.nulls...)
	}
	if from.styles != nil {
		c.styles = append(padded(c.styles, c.n), from.styles...)
	}
	if c.highs != nil || from.highs != nil {
		c.highs = append(highHalves(c), highHalves(from)...)
	}
	c.bools, c.floats = append(c.bools, from.bools...), append(c.floats, from.floats...)
	c.ints, c.scales = append(c.ints, from.ints...), append(c.scales, from.scales...)
	if from.offsets != nil {
		start, end := from.offsets[0], from.offsets[from.n]
		shift := offset(int(c.offsets[c.n])+int(end-start)) - end
		for _, at := range from.offsets[1:] {
			c.offsets = append(c.offsets, at+shift)
		}
		if b.elems != nil {
			b.elems.AppendColumn(from.elems.Slice(int(start), int(end)))
		} else {
			c.data = append(c.data, from.data[start:end]...)
		}
	}
	c.n += from.n
}

// AppendRows is [Builder.AppendColumn] of from.Take(rows), without the copy in between.
func (b *Builder) AppendRows(from *Column, rows []int32) {
	c := &b.c
	if from.typ != c.typ || from.n == 0 || from.typ == Null || from.elems != nil || from.styles != nil || from.highs != nil || c.highs != nil {
		b.AppendColumn(from.Take(rows))
		return
	}
	if nulls := takeNulls(from.nulls, rows); nulls != nil {
		c.nulls = append(padded(c.nulls, c.n), nulls...)
	}
	c.bools, c.floats = appendGathered(c.bools, from.bools, rows), appendGathered(c.floats, from.floats, rows)
	c.ints, c.scales = appendGathered(c.ints, from.ints, rows), appendGathered(c.scales, from.scales, rows)
	if from.offsets != nil {
		c.offsets = from.appendOffsets(c.offsets, rows)
		c.data = from.appendData(c.data, rows, int(c.offsets[len(c.offsets)-1]))
	}
	c.n += len(rows)
}

// Reset empties the builder, which then uses its memory again. So no column that it has made may still be in use.
func (b *Builder) Reset() {
	c := &b.c
	*c = Column{
		typ: c.typ, bools: c.bools[:0], ints: c.ints[:0], scales: c.scales[:0], floats: c.floats[:0],
		offsets: c.offsets[:min(len(c.offsets), 1)], data: c.data[:0],
	}
	if b.elems != nil {
		b.elems.Reset()
	}
}

// Finish returns the column. The builder must not be used again, unless it is reset.
func (b *Builder) Finish() *Column {
	c := &b.c
	if c.nulls != nil || c.typ == Null {
		c.nulls = padded(c.nulls, c.n)
	}
	if c.styles != nil {
		c.styles = padded(c.styles, c.n)
	}
	if b.elems != nil {
		c.elems = b.elems.Finish()
	}
	return c
}

// ConcatColumns joins columns of one type end to end.
func ConcatColumns(typ Type, columns ...*Column) *Column {
	if len(columns) == 1 {
		return columns[0]
	}
	cells, size := 0, 0
	for _, c := range columns {
		cells += c.n
		if typ.holdsBytes() {
			size += int(c.offsets[c.n] - c.offsets[0])
		}
	}
	if typ == Null && !slices.ContainsFunc(columns, func(c *Column) bool { return c.styles != nil }) {
		return NewNulls(Null, cells)
	}
	b := NewBuilder(typ, cells)
	b.c.data = doubled(b.c.data, int(offset(size)))
	for _, c := range columns {
		b.AppendColumn(c)
	}
	return b.Finish()
}

// padded extends values to n with zeros. Optional parts lag behind their column until they are needed.
func padded[T any](values []T, n int) []T {
	if len(values) >= n {
		return values
	}
	return append(values, make([]T, n-len(values))...)
}

func highHalves(c *Column) []int64 {
	if c.highs != nil {
		return c.highs
	}
	highs := make([]int64, len(c.ints))
	for i, low := range c.ints {
		highs[i] = low >> 63
	}
	return highs
}
