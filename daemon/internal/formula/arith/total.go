package arith

import (
	"errors"
	"math/big"
	"math/bits"

	"github.com/weft/weft/sdk/table"
)

// Total is the exact sum of some ints or decimals, and their number. The zero Total has none.
type Total struct {
	Sum   table.Dec
	Count int64 // negative once the sum has overflowed
}

// ErrOverflow is a total that no decimal holds.
var ErrOverflow = errors.New("the total overflows the 38 digits of a decimal")

// isFarFromLimit reports whether the high half of a coefficient allows adding another such.
func isFarFromLimit(high int64) bool { return uint64(high+1<<60) < 1<<61 }

// TotalOf returns a function that gives one cell of a column as a total.
func TotalOf(c *table.Column) func(i int) Total {
	return func(i int) Total {
		if c.IsNull(i) {
			return Total{}
		}
		return Total{decimalAt(c, i), 1}
	}
}

// Plus returns the total of both.
func (t Total) Plus(other Total) Total {
	if t.Count <= 0 || other.Count <= 0 {
		if t.Count == 0 || other.Count < 0 {
			return other
		}
		return t
	}
	sum, fits := addWide(t.Sum, other.Sum)
	if !fits {
		if sum, fits = Add.decimals(t.Sum, other.Sum); !fits {
			return Total{Count: -1}
		}
	}
	return Total{sum, t.Count + other.Count}
}

// addWide adds in 128 bits, and reports whether it could.
func addWide(a, b table.Dec) (table.Dec, bool) {
	if a.Scale() < b.Scale() {
		a, b = b, a
	}
	aHigh, aLow := a.Coefficient128()
	bHigh, bLow := b.Coefficient128()
	if shift := a.Scale() - b.Scale(); shift > 0 {
		small, fits := b.Coefficient()
		if !fits || shift >= len(tens) {
			return a, false
		}
		high, low := bits.Mul64(magnitude(small), uint64(tens[shift]))
		bHigh, bLow = signed(small < 0, high, low, 0).Coefficient128()
	}
	low, carry := bits.Add64(aLow, bLow, 0)
	return table.NewDec128(aHigh+bHigh+int64(carry), low, a.Scale()), isFarFromLimit(aHigh) && isFarFromLimit(bHigh)
}

// AddToTotals adds each cell of a column to the total of its group.
func AddToTotals(totals []Total, groups []int32, c *table.Column) {
	if addToFewTotals(totals, groups, c) {
		return
	}
	cells, fits := narrowOf(c)
	nulls, one := c.Nulls(), TotalOf(c)
	for i, group := range groups {
		if nulls != nil && nulls[i] {
			continue
		}
		t := &totals[group]
		high, low := t.Sum.Coefficient128()
		if !fits || t.Count < 0 || int(cells.scales[i&cells.scaleMask]) != t.Sum.Scale() || !isFarFromLimit(high) {
			*t = t.Plus(one(i))
			continue
		}
		x := cells.coefficients[i]
		low, carry := bits.Add64(low, uint64(x), 0)
		t.Sum, t.Count = table.NewDec128(high+x>>63+int64(carry), low, t.Sum.Scale()), t.Count+1
	}
}

// Deviation returns the standard deviation of a sample of two or more, from the totals of its numbers and their squares.
func Deviation(numbers, squares Total) (table.Dec, bool) {
	const places = quotientPlaces + 2
	sum, n := exactOf(table.DecimalValue(numbers.Sum)), big.NewInt(numbers.Count)
	scale := max(2*sum.scale, squares.Sum.Scale(), 2*places)
	spread := exactOf(table.DecimalValue(squares.Sum)).at(scale, HalfAway).coefficient
	spread.Mul(spread, n).Sub(spread, exact{new(big.Int).Mul(sum.coefficient, sum.coefficient), 2 * sum.scale}.at(scale, HalfAway).coefficient)
	if spread.Sign() < 0 {
		return table.Dec{}, true // by the rounding of long squares
	}
	spread.Quo(spread, n.Mul(n, big.NewInt(numbers.Count-1)))
	root := new(big.Int).Sqrt(exact{spread, scale}.at(2*places, HalfAway).coefficient)
	d, fits := exact{root, places}.at(quotientPlaces, HalfAway).decimal()
	return d.Normalize(), fits
}
