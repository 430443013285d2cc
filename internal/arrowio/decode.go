package arrowio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/sdk/table"
)

const mostNulls = 1 << 24

// decoder turns Arrow's arrays into columns, and borrows the memory for those whose layout differs.
type decoder struct{ lender *arena.Arena }

func (d decoder) batch(record arrow.RecordBatch, schema table.Schema) (*table.Batch, error) {
	present, err := readPresence(record, len(schema))
	if err != nil {
		return nil, err
	}
	if announced := len(schema) - present.absent(); int(record.NumCols()) < announced {
		return nil, fmt.Errorf("it has %d columns, but %d were announced", record.NumCols(), announced)
	}
	if record.NumRows() < 0 || record.NumRows() > math.MaxInt32 || (present != "" && record.NumRows() > mostNulls) {
		return nil, fmt.Errorf("it claims %d rows", record.NumRows())
	}
	rows, next := int(record.NumRows()), 0
	columns := make([]*table.Column, len(schema))
	for i, field := range schema {
		if !present.has(i) {
			continue
		}
		if record.ColumnName(next) != field.Name {
			return nil, fmt.Errorf("column %d is %q, but %q was announced", i+1, record.ColumnName(next), field.Name)
		}
		if columns[i], err = d.recordColumn(record, next, field.Type); err != nil {
			return nil, err
		}
		next++
	}
	return attachSidecars(table.NewSparseBatch(schema, columns, rows), record, next)
}

func (d decoder) recordColumn(record arrow.RecordBatch, i int, typ table.Type) (*table.Column, error) {
	if int64(record.Column(i).Len()) != record.NumRows() {
		return nil, fmt.Errorf("column %q has %d cells for %d rows", record.ColumnName(i), record.Column(i).Len(), record.NumRows())
	}
	column, err := d.column(record.Column(i), typ)
	if err != nil {
		return nil, fmt.Errorf("column %q: %w", record.ColumnName(i), err)
	}
	return column, nil
}

func (d decoder) column(values arrow.Array, typ table.Type) (*table.Column, error) {
	n := values.Len()
	if values.DataType().ID() == arrow.NULL {
		// Such a column has no buffers, so nothing else bounds its length.
		if n > mostNulls {
			return nil, fmt.Errorf("it has more than %d nulls in one batch", mostNulls)
		}
		return table.NewNulls(typ, n), nil
	}
	var nulls []bool
	if values.NullN() > 0 {
		nulls = d.unpackBits(values.NullBitmapBytes(), n, 0xff)
	}
	switch id := values.DataType().ID(); {
	case n == 0:
		return table.NewBuilder(typ, 0).Finish(), nil
	case typ == table.Bool && id == arrow.BOOL:
		return table.NewBools(d.unpackBits(content(values, 1), n, 0), nulls), nil
	case typ == table.Int && id == arrow.INT64, (typ == table.Timestamp || typ == table.Datetime) && isMicroseconds(values.DataType()):
		return table.NewInts(typ, slots[int64](values, n), nulls), nil
	case typ == table.Float && id == arrow.FLOAT64:
		return table.NewFloats(slots[float64](values, n), nulls), nil
	case typ == table.Date && id == arrow.DATE32:
		narrow := slots[int32](values, n)
		days := arena.Make[int64](d.lender, n)
		for i, day := range narrow {
			days[i] = int64(day)
		}
		return table.NewInts(typ, days, nulls), nil
	case typ == table.Decimal && id == arrow.STRUCT:
		return decimals(values.(*array.Struct), nulls)
	case (typ == table.Text || typ == table.JSON) && id == arrow.STRING, typ == table.Bytes && id == arrow.BINARY:
		offsets, data := slots[int32](values, n+1), content(values, 2)
		return table.NewTexts(typ, offsets, data, nulls), checkOffsets(offsets, len(data))
	case typ.IsList() && id == arrow.LIST:
		elems, err := d.column(values.(*array.List).ListValues(), typ.Elem())
		if err != nil {
			return nil, err
		}
		offsets := slots[int32](values, n+1)
		return table.NewLists(offsets, elems, nulls), checkOffsets(offsets, elems.Len())
	}
	return nil, fmt.Errorf("the Arrow type %s cannot hold the %s that was announced", values.DataType(), typ)
}

func isMicroseconds(typ arrow.DataType) bool {
	timestamp, ok := typ.(*arrow.TimestampType)
	return ok && timestamp.Unit == arrow.Microsecond
}

func decimals(parts *array.Struct, nulls []bool) (*table.Column, error) {
	n := parts.Len()
	if parts.NumField() != 2 || parts.Field(1).DataType().ID() != arrow.UINT8 {
		return nil, errors.New("a decimal must be a struct of a coefficient and an unsigned 8-bit scale")
	}
	scales := slots[uint8](parts.Field(1), n)
	if n > 0 && (scales[0] > table.MaxDigits || bytes.Count(scales, scales[:1]) < n) && slices.Max(scales) > table.MaxDigits {
		return nil, fmt.Errorf("a decimal has the scale %d", slices.Max(scales))
	}
	switch coefficients := parts.Field(0).(type) {
	case *array.Int64:
		return table.NewDecimals(slots[int64](coefficients, n), scales, nulls), nil
	case *array.Decimal128:
		wide := table.NewBuilder(table.Decimal, n)
		for i := range n {
			if nulls != nil && nulls[i] {
				wide.Append(table.Value{})
			} else if d, ok := table.DecFromBig(coefficients.Value(i).BigInt(), int(scales[i])); ok {
				wide.Append(table.DecimalValue(d))
			} else {
				return nil, fmt.Errorf("a decimal has more than %d digits", table.MaxDigits)
			}
		}
		return wide.Finish(), nil
	}
	return nil, errors.New("a decimal's coefficient must be an int64 or a decimal128")
}

func content(values arrow.Array, buffer int) []byte {
	if b := values.Data().Buffers()[buffer]; b != nil {
		return b.Bytes()[:b.Len():b.Len()]
	}
	return nil
}

// slots returns the first n values of an array's first buffer after its validity. It panics if there are fewer.
func slots[T arrow.FixedWidthType](values arrow.Array, n int) []T {
	return arrow.GetData[T](content(values, 1))[:n:n]
}

func checkOffsets(offsets []int32, limit int) error {
	previous := int32(0)
	for _, at := range offsets {
		if at < previous {
			return errors.New("its offsets run backwards")
		}
		previous = at
	}
	if int(previous) > limit {
		return errors.New("its offsets run past its data")
	}
	return nil
}

func (d decoder) unpackBits(bitmap []byte, n int, flip byte) []bool {
	bitmap = bitmap[:(n+7)/8]
	flags := arena.Make[bool](d.lender, 8*len(bitmap))
	spread := asBytes(flags)
	for i, packed := range bitmap {
		// Each byte gets a copy of packed with only its own bit kept, which the addition carries to its top bit.
		own := uint64(packed^flip) * 0x0101010101010101 & 0x8040201008040201
		binary.LittleEndian.PutUint64(spread[8*i:], (own+0x7f7f7f7f7f7f7f7f)>>7&0x0101010101010101)
	}
	return flags[:n]
}
