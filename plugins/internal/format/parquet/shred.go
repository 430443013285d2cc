package parquet

import (
	"encoding/binary"
	"math/bits"

	"github.com/weft/weft/sdk/table"
)

const decimalBytes = 16

// shredded is a column as Parquet stores it: the levels of every entry, and which innermost cells have values.
type shredded struct {
	defines, repeats []int32
	cells            []int32
}

// add takes a cell that lies within that many lists, each of which counts two definition levels.
func (s *shredded) add(column *table.Column, row int32, depth, repeat int32) {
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

// fill takes the place of what it held. It returns the innermost cells.
func (s *shredded) fill(column *table.Column) *table.Column {
	n := column.Len()
	if column.Type().IsList() {
		s.defines, s.repeats, s.cells = s.defines[:0], s.repeats[:0], s.cells[:0]
		for row := range int32(n) {
			s.add(column, row, 0, 0)
		}
		return innermost(column)
	}
	s.defines, s.cells = resized(s.defines, n), countUp(resized(s.cells, n))
	for row := range s.defines {
		s.defines[row] = 1
	}
	if nulls := column.Nulls(); nulls != nil {
		values := 0
		for row, isNull := range nulls {
			s.cells[values], s.defines[row] = int32(row), int32(1-oneIf(isNull))
			values += 1 - oneIf(isNull)
		}
		s.cells = s.cells[:values]
	}
	return column
}

func innermost(column *table.Column) *table.Column {
	for column.Type().IsList() {
		column = column.Elems()
	}
	return column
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
