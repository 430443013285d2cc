package table

import (
	"errors"
	"math"
	"slices"
	"sync"
	"unsafe"
)

// ErrTooLarge is the panic of an operation that would put more than 2 GiB of text, or as many list elements,
// in one column. weft turns it into a failure of the node.
var ErrTooLarge = errors.New("one column would hold more than 2 GiB at once")

// Column is a run of cells of one type. The content of a null cell's slot means nothing.
type Column struct {
	typ     Type
	n       int
	nulls   []bool // nil if no cell is null
	bools   []bool
	ints    []int64 // also the low half of a decimal's coefficient
	highs   []int64 // nil while every coefficient fits in ints
	scales  []uint8
	floats  []float64
	offsets []int32 // n+1 positions in data or elems; the first need not be 0
	data    []byte
	elems   *Column
	styles  []*Style // nil if no cell has a style
}

// NewBools wraps values in a column. Here and in the other constructors, nulls marks the null cells, and may be nil.
func NewBools(values, nulls []bool) *Column {
	return &Column{typ: Bool, n: len(values), bools: values, nulls: nulls}
}

// NewInts wraps values in a column of type [Int], [Date], [Datetime] or [Timestamp].
func NewInts(typ Type, values []int64, nulls []bool) *Column {
	return &Column{typ: typ, n: len(values), ints: values, nulls: nulls}
}

// NewDecimals wraps coefficients and their scales in a column. Wider decimals need a [Builder].
func NewDecimals(coefficients []int64, scales []uint8, nulls []bool) *Column {
	return &Column{typ: Decimal, n: len(coefficients), ints: coefficients, scales: scales, nulls: nulls}
}

// NewFloats wraps values in a column.
func NewFloats(values []float64, nulls []bool) *Column {
	return &Column{typ: Float, n: len(values), floats: values, nulls: nulls}
}

// NewTexts makes a column of type [Text], [Bytes] or [JSON] whose cell i is data[offsets[i]:offsets[i+1]].
func NewTexts(typ Type, offsets []int32, data []byte, nulls []bool) *Column {
	return &Column{typ: typ, n: len(offsets) - 1, offsets: offsets, data: data, nulls: nulls}
}

// NewLists makes a column whose cell i is the list of the cells of elems from offsets[i] up to offsets[i+1].
func NewLists(offsets []int32, elems *Column, nulls []bool) *Column {
	return &Column{typ: ListOf(elems.typ), n: len(offsets) - 1, offsets: offsets, elems: elems, nulls: nulls}
}

// NewNulls returns n nulls of any type.
func NewNulls(typ Type, n int) *Column {
	c := &Column{typ: typ, n: n, nulls: allTrue(n)}
	switch {
	case typ == Bool:
		c.bools = c.nulls
	case typ == Float:
		c.floats = make([]float64, n)
	case typ == Decimal:
		c.ints, c.scales = make([]int64, n), make([]uint8, n)
	case typ.holdsInts():
		c.ints = make([]int64, n)
	case typ.holdsBytes():
		c.offsets = make([]int32, n+1)
	case typ.IsList():
		c.offsets, c.elems = make([]int32, n+1), NewNulls(typ.Elem(), 0)
	}
	return c
}

var sharedTrues = sync.OnceValue(func() []bool { return slices.Repeat([]bool{true}, 1<<18) })

// allTrue lets a column of nulls cost nothing for each row, since a table may have hundreds that are unread.
func allTrue(n int) []bool {
	const few = 64
	if n > few && n <= len(sharedTrues()) {
		return sharedTrues()[:n:n]
	}
	return slices.Repeat([]bool{true}, n)
}

// Repeat returns a column of n copies of v.
func Repeat(v Value, n int) *Column {
	b := NewBuilder(v.typ, 1)
	b.Append(v)
	return b.Finish().Take(make([]int32, n))
}

// Type returns the column's type.
func (c *Column) Type() Type { return c.typ }

// Len returns the number of cells.
func (c *Column) Len() int { return c.n }

// IsNull reports whether cell i is null.
func (c *Column) IsNull(i int) bool { return c.nulls != nil && c.nulls[i] }

// Nulls marks the null cells. It may be nil if there are none.
func (c *Column) Nulls() []bool { return c.nulls }

// Bools returns the slots of a bool column.
func (c *Column) Bools() []bool { return c.bools }

// Ints returns the slots of an int, date, datetime or timestamp column.
func (c *Column) Ints() []int64 { return c.ints }

// Floats returns the slots of a float column.
func (c *Column) Floats() []float64 { return c.floats }

// Decimals returns the slots of a decimal column, or false if a coefficient may need more than 64 bits.
func (c *Column) Decimals() (coefficients []int64, scales []uint8, ok bool) {
	return c.ints, c.scales, c.highs == nil
}

// Decimal returns cell i of a decimal column.
func (c *Column) Decimal(i int) Dec {
	if c.highs != nil {
		return Dec{low: c.ints[i], high: c.highs[i], scale: c.scales[i]}
	}
	return Dec{low: c.ints[i], high: c.ints[i] >> 63, scale: c.scales[i]}
}

// Text returns cell i of a text, bytes or json column. It shares the column's memory, so clone one that you keep.
func (c *Column) Text(i int) string {
	cell := c.data[c.offsets[i]:c.offsets[i+1]]
	return unsafe.String(unsafe.SliceData(cell), len(cell))
}

// Offsets returns where each cell starts in [Column.Data] or [Column.Elems], and where the last ends.
// The first offset need not be 0.
func (c *Column) Offsets() []int32 { return c.offsets }

// Data returns the bytes behind a text, bytes or json column.
func (c *Column) Data() []byte { return c.data }

// Elems returns the elements behind a list column.
func (c *Column) Elems() *Column { return c.elems }

// Value returns cell i.
func (c *Column) Value(i int) Value {
	switch {
	case c.IsNull(i):
		return Value{}
	case c.typ.holdsInts():
		return Value{typ: c.typ, low: c.ints[i]}
	case c.typ.holdsBytes():
		return Value{typ: c.typ, text: c.Text(i)}
	case c.typ == Decimal:
		return DecimalValue(c.Decimal(i))
	case c.typ == Float:
		return FloatValue(c.floats[i])
	case c.typ == Bool:
		return BoolValue(c.bools[i])
	}
	return ListValue(c.elems.Slice(int(c.offsets[i]), int(c.offsets[i+1])))
}

// Style returns the style of cell i, or nil.
func (c *Column) Style(i int) *Style {
	if c.styles == nil {
		return nil
	}
	return c.styles[i]
}

// Styles returns each cell's style. It may be nil if no cell has one.
func (c *Column) Styles() []*Style { return c.styles }

// WithStyles returns the same cells with one style, or nil, for each. A nil slice removes every style.
func (c *Column) WithStyles(styles []*Style) *Column {
	styled := *c
	styled.styles = styles
	return &styled
}

// Size estimates the bytes of memory that the cells take.
func (c *Column) Size() int {
	if c.typ == Null {
		return 8 * len(c.styles)
	}
	size := len(c.nulls) + len(c.bools) + len(c.scales) + 4*len(c.offsets) +
		8*(len(c.ints)+len(c.highs)+len(c.floats)+len(c.styles))
	switch {
	case c.elems != nil:
		size += c.elems.Slice(int(c.offsets[0]), int(c.offsets[c.n])).Size()
	case c.offsets != nil:
		size += int(c.offsets[c.n] - c.offsets[0])
	}
	return size
}

// Slice returns the cells from start up to end, without copying.
func (c *Column) Slice(start, end int) *Column {
	if start == 0 && end == c.n {
		return c
	}
	part := &Column{
		typ: c.typ, n: end - start, data: c.data, elems: c.elems,
		nulls: cut(c.nulls, start, end), bools: cut(c.bools, start, end), ints: cut(c.ints, start, end),
		highs: cut(c.highs, start, end), scales: cut(c.scales, start, end), floats: cut(c.floats, start, end),
		offsets: cut(c.offsets, start, end+1), styles: cut(c.styles, start, end),
	}
	return part
}

func cut[T any](values []T, start, end int) []T {
	if values == nil {
		return nil
	}
	return values[start:end:end]
}

func offset(size int) int32 {
	if size > math.MaxInt32 {
		panic(ErrTooLarge)
	}
	return int32(size)
}
