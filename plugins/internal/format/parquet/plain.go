package parquet

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

// isPlain reports whether a column's stored values are its cells, with no conversion that could change or refuse one.
func (c *field) isPlain() bool {
	l := c.leaves[0]
	if c.shape != single || c.present > 1 || l.typ == table.Null {
		return false
	}
	physical := l.column.PhysicalType()
	isInt := physical == parquet.Types.Int32 || physical == parquet.Types.Int64
	switch logical := l.column.LogicalType().(type) {
	case schema.NoLogicalType:
		return isInt || physical == parquet.Types.Double
	case schema.IntLogicalType:
		return isInt && logical.IsSigned()
	case schema.DateLogicalType:
		return physical == parquet.Types.Int32
	case schema.TimestampLogicalType:
		return physical == parquet.Types.Int64 && logical.TimeUnit() == schema.TimeUnitMicros
	case schema.DecimalLogicalType:
		return logical.Scale() <= table.MaxDigits && (isInt || (physical == parquet.Types.FixedLenByteArray && l.column.TypeLength() <= decimalBytes))
	case schema.StringLogicalType, schema.EnumLogicalType:
		return physical == parquet.Types.ByteArray
	}
	return false
}

// plainValues turns a page in the plain encoding into a column, whose memory it uses again for the next.
type plainValues struct {
	*table.Column
	longest int // text

	ints    []int64
	scales  []uint8
	offsets []int32
	data    []byte
}

// decode takes all the values that there are. It reports false for anything unusual.
func (p *plainValues) decode(l *leaf, stored []byte) bool {
	var ints []int64
	switch l.column.PhysicalType() {
	case parquet.Types.ByteArray:
		return p.decodeTexts(stored)
	case parquet.Types.Double:
		p.Column = table.NewFloats(arrow.GetData[float64](slices.Clip(stored)), nil)
		return true
	case parquet.Types.Int64:
		ints = arrow.GetData[int64](slices.Clip(stored))
	case parquet.Types.Int32:
		narrow := arrow.GetData[int32](slices.Clip(stored))
		p.ints = resized(p.ints, len(narrow))
		for i, n := range narrow {
			p.ints[i] = int64(n)
		}
		ints = p.ints
	default:
		if !p.decodeCoefficients(stored, l.column.TypeLength()) {
			return false
		}
		ints = p.ints
	}
	decimal, isDecimal := l.column.LogicalType().(schema.DecimalLogicalType)
	if !isDecimal {
		p.Column = table.NewInts(l.typ, ints, nil)
		return true
	}
	if len(p.scales) < len(ints) {
		p.scales = slices.Repeat([]uint8{uint8(decimal.Scale())}, len(ints))
	}
	p.Column = table.NewDecimals(ints, p.scales[:len(ints)], nil)
	return true
}

func resized[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }

// decodeCoefficients reads numbers in two's complement, highest byte first, if each fits in 64 bits.
func (p *plainValues) decodeCoefficients(stored []byte, size int) bool {
	p.ints = resized(p.ints, len(stored)/size)
	for i := range p.ints {
		cell := stored[i*size:][:size]
		if size < 8 {
			p.ints[i] = int64(int8(cell[0]))
			for _, b := range cell[1:] {
				p.ints[i] = p.ints[i]<<8 | int64(b)
			}
			continue
		}
		p.ints[i] = int64(binary.BigEndian.Uint64(cell[size-8:]))
		if extra := uint(size-8) * 8; extra > 0 && int64(binary.BigEndian.Uint64(cell))>>(64-extra) != p.ints[i]>>63 {
			return false
		}
	}
	return true
}

func (p *plainValues) decodeTexts(stored []byte) bool {
	const lengthSize, slack = 4, 32 // which lets the last texts be copied as fast as the others
	offsets, data := p.offsets[:0], slices.Grow(p.data[:0], len(stored)+slack)
	offsets = append(offsets, 0)
	for p.longest = 0; len(stored) >= lengthSize; {
		size := int(binary.LittleEndian.Uint32(stored))
		stored = stored[lengthSize:]
		// The texts are checked all at once, so none may start inside a character.
		if size > len(stored) || (size > 0 && !utf8.RuneStart(stored[0])) {
			return false
		}
		data, stored, p.longest = append(data, stored[:size]...), stored[size:], max(p.longest, size)
		offsets = append(offsets, int32(len(data)))
	}
	p.offsets, p.data, p.Column = offsets, data, table.NewTexts(table.Text, offsets, data[:len(data)+slack], nil)
	return p.longest <= input.MaxCellBytes && utf8.Valid(data)
}
