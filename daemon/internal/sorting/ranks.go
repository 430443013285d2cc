package sorting

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/sdk/table"
)

// ranking gives each cell of a key a number, in the order of the cells, so that a sort need compare none.
type ranking struct {
	values      []int64
	nulls       []bool
	least, span uint64 // span is the rank of null, which is the greatest
	descending  bool
}

// rank returns nil for a column whose cells do not fit in such numbers.
func rank(cells *table.Column, descending bool) *ranking {
	r := &ranking{values: asInts(cells), nulls: cells.Nulls(), descending: descending}
	if r.values == nil {
		return nil
	}
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for i, value := range r.values {
		if r.nulls == nil || !r.nulls[i] {
			least, most = min(least, value), max(most, value)
		}
	}
	if r.least, r.span = uint64(least), uint64(max(most, least)-least)+1; r.span == 0 {
		return nil
	}
	return r
}

func asInts(cells *table.Column) (values []int64) {
	switch typ := cells.Type(); {
	case typ == table.Int, typ.IsTime():
		return cells.Ints()
	case typ == table.Decimal:
		values, _ = arith.OnOneScale(cells)
	case typ == table.Null, typ == table.Bool:
		values = make([]int64, cells.Len())
		for i, holds := range cells.Bools() {
			if holds {
				values[i] = 1
			}
		}
	case typ == table.Float:
		values = make([]int64, cells.Len())
		for i, x := range cells.Floats() {
			// NaN sorts first, and -0 with 0.
			if values[i] = math.MinInt64; x >= 0 {
				values[i] = int64(math.Float64bits(max(x, 0)))
			} else if x < 0 {
				values[i] = -int64(math.Float64bits(-x))
			}
		}
	}
	return values
}

func (r *ranking) bits() int { return bits.Len64(r.span) }

// appendTo shifts each word up, and puts its row's rank in the room.
func (r *ranking) appendTo(words []uint64, rows []int32) {
	shift := r.bits()
	for i, row := range rows {
		rank := uint64(r.values[row]) - r.least
		if r.descending {
			rank = r.span - 1 - rank
		}
		if r.nulls != nil && r.nulls[row] {
			rank = r.span
		}
		words[i] = words[i]<<shift | rank
	}
}

// A text is ranked a few bytes at a time. The word's last byte says how many of them it has, or that it goes on.
const textStep, textGoesOn = 7, 9

func rankTexts(words []uint64, rows []int32, cells *table.Column, offset int, descending bool) {
	for i, row := range rows {
		if cells.IsNull(int(row)) {
			words[i] = math.MaxUint64
			continue
		}
		var start [8]byte
		rest := cells.Text(int(row))[offset:]
		copy(start[:], rest)
		start[textStep] = byte(min(1+len(rest), textGoesOn))
		if words[i] = binary.BigEndian.Uint64(start[:]); descending {
			words[i] = ^words[i]
		}
	}
}
