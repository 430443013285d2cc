package arrowio

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/sdk/table"
)

var wideCoefficient = &arrow.Decimal128Type{Precision: table.MaxDigits}

func toArrow(lender *arena.Arena, c *table.Column) arrow.ArrayData {
	if c.Type() == table.Null {
		return array.NewData(arrow.Null, c.Len(), []*memory.Buffer{nil}, nil, c.Len(), 0)
	}
	var validity *memory.Buffer
	valid, nullCount := packBits(c.Nulls(), 0xff)
	if nullCount > 0 {
		validity = memory.NewBufferBytes(valid)
	}
	data := func(typ arrow.DataType, children []arrow.ArrayData, buffers ...*memory.Buffer) arrow.ArrayData {
		return array.NewData(typ, c.Len(), append([]*memory.Buffer{validity}, buffers...), children, nullCount, 0)
	}
	switch c.Type() {
	case table.Bool:
		values, _ := packBits(c.Bools(), 0)
		return data(arrow.FixedWidthTypes.Boolean, nil, buffer(values))
	case table.Int:
		return data(arrow.PrimitiveTypes.Int64, nil, buffer(c.Ints()))
	case table.Timestamp:
		return data(arrow.FixedWidthTypes.Timestamp_us, nil, buffer(c.Ints()))
	case table.Datetime:
		return data(&arrow.TimestampType{Unit: arrow.Microsecond}, nil, buffer(c.Ints()))
	case table.Float:
		return data(arrow.PrimitiveTypes.Float64, nil, buffer(c.Floats()))
	case table.Date:
		days := arena.Make[int32](lender, c.Len())
		for i, day := range c.Ints() {
			days[i] = int32(day)
		}
		return data(arrow.FixedWidthTypes.Date32, nil, buffer(days))
	case table.Decimal:
		parts := decimalParts(c)
		return data(arrow.StructOf(
			arrow.Field{Name: "coefficient", Type: parts[0].DataType()},
			arrow.Field{Name: "scale", Type: parts[1].DataType()}), parts)
	case table.Text, table.JSON:
		return data(arrow.BinaryTypes.String, nil, buffer(FromZero(c.Offsets())), buffer(ownData(c)))
	case table.Bytes:
		return data(arrow.BinaryTypes.Binary, nil, buffer(FromZero(c.Offsets())), buffer(ownData(c)))
	default:
	}
	elems := toArrow(lender, ownElems(c))
	return data(arrow.ListOf(elems.DataType()), []arrow.ArrayData{elems}, buffer(FromZero(c.Offsets())))
}

func ownData(c *table.Column) []byte { return c.Data()[c.Offsets()[0]:c.Offsets()[c.Len()]] }

func decimalParts(c *table.Column) []arrow.ArrayData {
	part := func(typ arrow.DataType, values *memory.Buffer) arrow.ArrayData {
		return array.NewData(typ, c.Len(), []*memory.Buffer{nil, values}, nil, 0, 0)
	}
	narrow, scales, fits := c.Decimals()
	scale := part(arrow.PrimitiveTypes.Uint8, buffer(scales))
	if fits {
		return []arrow.ArrayData{part(arrow.PrimitiveTypes.Int64, buffer(narrow)), scale}
	}
	wide := make([]decimal128.Num, c.Len())
	for i := range wide {
		wide[i] = decimal128.FromBigInt(c.Decimal(i).BigCoefficient())
	}
	return []arrow.ArrayData{part(wideCoefficient, buffer(wide)), scale}
}

func buffer[T any](values []T) *memory.Buffer { return memory.NewBufferBytes(asBytes(values)) }

func asBytes[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

// FromZero returns a column's offsets as they would be if it were no slice of another.
func FromZero(offsets []int32) []int32 {
	if offsets[0] == 0 {
		return offsets
	}
	shifted := make([]int32, len(offsets))
	for i, at := range offsets {
		shifted[i] = at - offsets[0]
	}
	return shifted
}

// packBits makes a bitmap of flags, inverted where flip says, and counts the flags that are set.
func packBits(flags []bool, flip byte) (bitmap []byte, set int) {
	bitmap = make([]byte, (len(flags)+7)/8)
	rest := asBytes(flags)
	for i := range bitmap {
		if len(rest) < 8 {
			rest = append(make([]byte, 0, 8), rest...)[:8]
		}
		// The multiplication gathers the lowest bit of each byte in the highest byte.
		packed := byte(binary.LittleEndian.Uint64(rest) * 0x0102040810204080 >> 56)
		rest = rest[8:]
		bitmap[i], set = packed^flip, set+bits.OnesCount8(packed)
	}
	return bitmap, set
}
