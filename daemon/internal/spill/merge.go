package spill

import (
	"errors"
	"io"
	"math/bits"
	"slices"
	"sort"

	"github.com/weft/weft/sdk/table"
)

// merger takes all the rows of its runs up to a bound, and sorts those, which is several times quicker than a heap.
type merger struct {
	schema table.Schema
	order  Order
	heads  []*head // in the order of their runs
}

func (m *merger) Schema() table.Schema { return m.schema }

func (m *merger) Next() (*table.Batch, error) {
	if len(m.heads) == 0 {
		return nil, io.EOF
	}
	var taken []*table.Batch
	for size := 0; size < table.BatchBytes/2 && len(m.heads) > 0; {
		counts := m.nextRows()
		for i, h := range m.heads {
			if counts[i] == 0 {
				continue
			}
			taken, size = append(taken, h.piece.Slice(h.row, h.row+counts[i])), size+counts[i]*h.rowSize
			if h.row += counts[i]; h.row < h.piece.Len() {
				continue
			}
			if err := h.advance(); errors.Is(err, io.EOF) {
				m.heads[i] = nil
			} else if err != nil {
				return nil, err
			}
		}
		m.heads = slices.DeleteFunc(m.heads, func(h *head) bool { return h == nil })
	}
	rows := table.Concat(m.schema, taken...)
	return rows.Take(m.order.Sort(rows)), nil
}

// nextRows says how many rows of each head come before all that are left. Each offers its share of a batch, and the
// offer that ends first is the bound.
func (m *merger) nextRows() []int {
	counts, shortest := make([]int, len(m.heads)), 0
	compare := func(h *head, row int) int {
		bound := m.heads[shortest]
		return m.order.Compare(h.piece, h.row+row, bound.piece, bound.row+counts[shortest]-1)
	}
	for i, h := range m.heads {
		counts[i] = min(max(1, table.BatchBytes/len(m.heads)/h.rowSize), h.piece.Len()-h.row)
		if compare(h, counts[i]-1) < 0 {
			shortest = i
		}
	}
	for i, h := range m.heads {
		if i == shortest {
			continue
		}
		// That run may go on at the bound, so later runs keep their rows that are at it.
		counts[i] = sort.Search(counts[i], func(row int) bool {
			sign := compare(h, row)
			return sign > 0 || (sign == 0 && i > shortest)
		})
	}
	return counts
}

// stableOrder returns the rows from the least position to the greatest, by a radix sort.
func stableOrder(positions []int64) []int32 {
	const digitBits = 9
	least := slices.Min(positions)
	order, spare := make([]int32, len(positions)), make([]int32, len(positions))
	for row := range order {
		order[row] = int32(row)
	}
	for shift, end := 0, bits.Len64(uint64(slices.Max(positions)-least)); shift < end; shift += digitBits {
		var starts [1 << digitBits]int32
		digit := func(position int64) uint64 { return uint64(position-least) >> shift % (1 << digitBits) }
		for _, position := range positions {
			starts[digit(position)]++
		}
		before := int32(0)
		for i, count := range starts {
			starts[i], before = before, before+count
		}
		for _, row := range order {
			at := &starts[digit(positions[row])]
			spare[*at] = row
			*at++
		}
		order, spare = spare, order
	}
	return order
}
