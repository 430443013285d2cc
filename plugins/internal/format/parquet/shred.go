package parquet

import (
	"encoding/binary"
	"math/bits"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/weft/weft/sdk/table"
)

const decimalBytes = 16

// shredded is a column as Parquet stores it: the levels of every entry, and which innermost cells have values.
type shredded struct {
	defines, repeats []int16
	cells            []int32
}

// add takes a cell that lies within that many lists, each of which counts two definition levels.
func (s *shredded) add(column *table.Column, row int32, depth, repeat int16) {
	defined := 2 * depth
	switch {
	case column.IsNull(int(row)):
	case !column.Type().IsList():
		defined, s.cells = defined+1, append(s.cells, row)
	case column.Offsets()[row] == column.Offsets()[row+1]:
		defined++
	default:
		for at := column.Offsets()[row]; at < column.Offsets()[row+1]; at++ {
			s.add(column.Elems(), at, depth+1, repeat)
			repeat = depth + 1
		}
		return
	}
	s.defines, s.repeats = append(s.defines, defined), append(s.repeats, repeat)
}

func shred(column *table.Column) (s shredded, innermost *table.Column) {
	s = shredded{make([]int16, 0, column.Len()), make([]int16, 0, column.Len()), make([]int32, 0, column.Len())}
	for row := range int32(column.Len()) {
		s.add(column, row, 0, 0)
	}
	if !column.Type().IsList() {
		s.repeats = nil
	}
	for column.Type().IsList() {
		column = column.Elems()
	}
	return s, column
}

type batchWriter[T any] interface {
	WriteBatch(values []T, defines, repeats []int16) (int64, error)
}

func writeWith[T any](chunk batchWriter[T], s shredded, value func(cell int) T) error {
	values := make([]T, len(s.cells))
	for i, cell := range s.cells {
		values[i] = value(int(cell))
	}
	_, err := chunk.WriteBatch(values, s.defines, s.repeats)
	return err
}

func writeColumn(chunk file.ColumnChunkWriter, column *table.Column, scale int) error {
	s, c := shred(column)
	switch chunk := chunk.(type) {
	case *file.BooleanColumnChunkWriter:
		return writeWith(chunk, s, func(i int) bool { return c.Bools()[i] })
	case *file.Int32ColumnChunkWriter:
		return writeWith(chunk, s, func(i int) int32 { return int32(c.Ints()[i]) })
	case *file.Int64ColumnChunkWriter:
		return writeWith(chunk, s, func(i int) int64 { return c.Ints()[i] })
	case *file.Float64ColumnChunkWriter:
		return writeWith(chunk, s, func(i int) float64 { return c.Floats()[i] })
	case *file.FixedLenByteArrayColumnChunkWriter:
		all := make([]byte, 0, decimalBytes*len(s.cells))
		return writeWith(chunk, s, func(i int) parquet.FixedLenByteArray {
			all = appendCoefficient(all, c.Decimal(i), scale)
			return all[len(all)-decimalBytes:]
		})
	}
	return writeWith(chunk.(*file.ByteArrayColumnChunkWriter), s, func(i int) parquet.ByteArray { return c.Data()[c.Offsets()[i]:c.Offsets()[i+1]] })
}

// appendCoefficient takes a scale at which the number is known to fit.
func appendCoefficient(to []byte, number table.Dec, scale int) []byte {
	signed, low := number.Coefficient128()
	high := uint64(signed)
	for range scale - number.Scale() {
		var carry uint64
		carry, low = bits.Mul64(low, 10)
		high = high*10 + carry
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(to, high), low)
}
