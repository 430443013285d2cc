package parquet

import (
	"cmp"
	"math"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// extent is the least and the greatest value of a chunk, by which a reader can pass over its row group.
type extent struct {
	least, most table.Value
	isUnknown   bool
}

func (x *extent) add(c *table.Column, cells []int32) {
	const longestText = 4 << 10 // past which a footer would swell
	if len(cells) == 0 {
		return
	}
	var least, most int32
	switch typ := c.Type(); {
	case typ == table.Decimal && !hasOneNarrowScale(c, cells):
		least, most = cells[0], cells[0]
		for _, cell := range cells {
			if number := c.Decimal(int(cell)); number.Compare(c.Decimal(int(least))) < 0 {
				least = cell
			} else if number.Compare(c.Decimal(int(most))) > 0 {
				most = cell
			}
		}
	case c.Ints() != nil:
		least, most = extremes(c.Ints(), cells)
	case typ == table.Float:
		x.addFloats(c.Floats(), cells)
		return
	case c.Offsets() != nil:
		least, most = extremeTexts(c, cells)
		x.isUnknown = x.isUnknown || max(len(c.Text(int(least))), len(c.Text(int(most)))) > longestText
	default:
		x.isUnknown = true
	}
	if !x.isUnknown {
		x.widen(c.Value(int(least)), c.Value(int(most)))
	}
}

func (x *extent) widen(least, most table.Value) {
	if x.least.IsNull() || compare(least, x.least) < 0 {
		x.least = least
	}
	if x.most.IsNull() || compare(most, x.most) > 0 {
		x.most = most
	}
}

// addFloats leaves a chunk with NaN without bounds, since readers disagree on its place. A zero counts as both of its signs.
func (x *extent) addFloats(floats []float64, cells []int32) {
	least, most := math.Inf(1), math.Inf(-1)
	for _, cell := range cells {
		least, most = min(least, floats[cell]), max(most, floats[cell])
	}
	if least == 0 {
		least = math.Copysign(0, -1)
	}
	if most == 0 {
		most = 0
	}
	x.isUnknown = x.isUnknown || math.IsNaN(least)
	x.widen(table.FloatValue(least), table.FloatValue(most))
}

func compare(a, b table.Value) int {
	switch a.Type() {
	case table.Decimal:
		return a.Decimal().Compare(b.Decimal())
	case table.Float:
		return cmp.Compare(a.Float(), b.Float())
	default:
		return cmp.Or(cmp.Compare(a.Int(), b.Int()), strings.Compare(a.Text(), b.Text()))
	}
}

func hasOneNarrowScale(c *table.Column, cells []int32) bool {
	_, scales, fits := c.Decimals()
	for _, cell := range cells {
		if scales[cell] != scales[cells[0]] {
			return false
		}
	}
	return fits
}

func extremes(ints []int64, cells []int32) (least, most int32) {
	least, most = cells[0], cells[0]
	low, high := ints[least], ints[most]
	for _, cell := range cells {
		if n := ints[cell]; n < low {
			least, low = cell, n
		} else if n > high {
			most, high = cell, n
		}
	}
	return least, most
}

func extremeTexts(c *table.Column, cells []int32) (least, most int32) {
	least, most = cells[0], cells[0]
	low, high := c.Text(int(least)), c.Text(int(most))
	for _, cell := range cells {
		if text := c.Text(int(cell)); text < low {
			least, low = cell, text
		} else if text > high {
			most, high = cell, text
		}
	}
	return least, most
}
