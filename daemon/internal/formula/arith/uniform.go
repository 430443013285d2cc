package arith

import (
	"bytes"
	"math/bits"

	"github.com/weft/weft/sdk/table"
)

// Most columns have one scale, and numbers far from the limit of 64 bits. Those need no check for each row.

// uniform is a column of ints, of times, or of narrow decimals that have one scale. What its nulls hold is unknown.
type uniform struct {
	values []int64
	scale  uint8
}

func uniformOf(c *table.Column) (_ uniform, isUniform bool) {
	values, scales, fits := c.Decimals()
	if c.Type() != table.Decimal {
		return uniform{values: values}, len(values) > 0
	}
	if !fits || len(scales) == 0 {
		return uniform{}, false
	}
	scale := scales[0]
	for i := 1; i < len(scales) && c.IsNull(i-1); i++ {
		scale = scales[i]
	}
	if bytes.Count(scales, []byte{scale}) < len(scales) {
		for i, own := range scales {
			if own != scale && !c.IsNull(i) {
				return uniform{}, false
			}
		}
	}
	return uniform{values, scale}, true
}

// bits returns a number of bits that holds every value's size.
func (u uniform) bits() int {
	var a, b int64
	values := u.values
	for ; len(values) >= 2; values = values[2:] {
		a, b = a|(values[0]^values[0]>>63), b|(values[1]^values[1]>>63)
	}
	for _, x := range values {
		a |= x ^ x>>63
	}
	return bits.Len64(uint64(a|b)) + 1 // a negative number has counted as one less
}

// at returns the values at a larger scale, if they fit.
func (u uniform) at(scale uint8) (_ uniform, fits bool) {
	shift := int(scale - u.scale)
	if shift == 0 {
		return u, true
	}
	if shift >= len(tens) || u.bits()+bits.Len64(uint64(tens[shift])) > 63 {
		return u, false
	}
	values := make([]int64, len(u.values))
	for i, x := range u.values {
		values[i] = x * tens[shift]
	}
	return uniform{values, scale}, true
}

func onOneScale(a, b *table.Column) (x, y uniform, fit bool) {
	x, xFits := uniformOf(a)
	y, yFits := uniformOf(b)
	if xFits && yFits {
		scale := max(x.scale, y.scale)
		x, xFits = x.at(scale)
		y, yFits = y.at(scale)
	}
	return x, y, xFits && yFits
}

// uniformColumns returns nil unless no row can overflow.
func (o *Operator) uniformColumns(a, b *table.Column, nulls []bool) *table.Column {
	var x, y uniform
	var fit bool
	switch o {
	case Add, Subtract:
		x, y, fit = onOneScale(a, b)
		fit = fit && max(x.bits(), y.bits()) < 63
	case Multiply:
		var yFits bool
		x, fit = uniformOf(a)
		y, yFits = uniformOf(b)
		x.scale += y.scale
		fit = fit && yFits && x.scale <= table.MaxDigits && x.bits()+y.bits() < 64
	}
	if !fit {
		return nil
	}
	results, xs, xMask, ys, yMask := make([]int64, max(a.Len(), b.Len())), x.values, Mask(a), y.values, Mask(b)
	switch o {
	case Add:
		for i := range results {
			results[i] = xs[i&xMask] + ys[i&yMask]
		}
	case Subtract:
		for i := range results {
			results[i] = xs[i&xMask] - ys[i&yMask]
		}
	default:
		for i := range results {
			results[i] = xs[i&xMask] * ys[i&yMask]
		}
	}
	if o.Type(a.Type(), b.Type()) == table.Int {
		return table.NewInts(table.Int, results, nulls)
	}
	return table.NewDecimals(results, bytes.Repeat([]byte{x.scale}, len(results)), nulls)
}

// Test compares whole columns, of exact numbers or of one type of time. results are those for less, the same and greater.
// What it gives for a null means nothing. It returns nil where the cells must be compared one by one.
func Test(a, b *table.Column, results [3]bool) []bool {
	x, y, fit := onOneScale(a, b)
	if !fit {
		return nil
	}
	truths, xs, xMask, ys, yMask := make([]bool, max(a.Len(), b.Len())), x.values, Mask(a), y.values, Mask(b)
	switch sense := results[1]; results[0] {
	case results[2]:
		for i := range truths {
			truths[i] = (xs[i&xMask] == ys[i&yMask]) == sense
		}
		return truths
	case sense: // > and <=
		xs, xMask, ys, yMask = ys, yMask, xs, xMask
		fallthrough
	default:
		for i := range truths {
			truths[i] = (xs[i&xMask] < ys[i&yMask]) != sense
		}
		return truths
	}
}

// addToFewTotals adds up a column in 64 bits before it touches the totals, and reports whether it could.
func addToFewTotals(totals []Total, groups []int32, c *table.Column) bool {
	const few, lanes = 64, 4 // each lane has sums of its own, so that a row need not wait for the one before
	if len(totals) > few || len(groups) < few*lanes || c.Nulls() != nil {
		return false
	}
	u, isUniform := uniformOf(c)
	if !isUniform || u.bits()+bits.Len(uint(len(groups))) > 63 {
		return false
	}
	for _, t := range totals {
		// The sum must not depend on where the batches end, as it would once digits are dropped.
		if high, _ := t.Sum.Coefficient128(); t.Count > 0 && (!isFarFromLimit(high) || t.Sum.Scale() != int(u.scale)) {
			return false
		}
	}
	var parts [few * lanes]struct{ sum, count int64 }
	for i, x := range u.values[:len(groups)] {
		part := &parts[uint8(groups[i]*lanes+int32(i%lanes))]
		part.sum, part.count = part.sum+x, part.count+1
	}
	for i, part := range parts[:len(totals)*lanes] {
		if part.count > 0 {
			totals[i/lanes] = totals[i/lanes].Plus(Total{table.NewDec(part.sum, int(u.scale)), part.count})
		}
	}
	return true
}
