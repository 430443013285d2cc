package arith

import (
	"math"
	"math/big"
	"math/bits"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// quotientPlaces is the most places that a quotient has.
const quotientPlaces = 18

var tens = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// addInts returns a + b, and whether that fits.
func addInts(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (a^sum)&(b^sum) >= 0
}

// subtractInts returns a - b, and whether that fits.
func subtractInts(a, b int64) (int64, bool) {
	difference := a - b
	return difference, (a^b)&(a^difference) >= 0
}

// multiplyInts returns a × b, and whether that fits.
func multiplyInts(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(low), int64(high)-(a>>63&b)-(b>>63&a) == int64(low)>>63
}

// align brings two coefficients to the larger of their scales, and reports whether they still fit.
func align(a int64, aScale uint8, b int64, bScale uint8) (x, y int64, ok bool) {
	switch {
	case aScale >= bScale && int(aScale-bScale) < len(tens):
		y, ok = multiplyInts(b, tens[aScale-bScale])
		return a, y, ok
	case aScale < bScale && int(bScale-aScale) < len(tens):
		x, ok = multiplyInts(a, tens[bScale-aScale])
	}
	return x, b, ok
}

// exact is a number of any size: coefficient ÷ 10^scale. It serves what does not fit in 64 bits.
type exact struct {
	coefficient *big.Int
	scale       int
}

// exactOf reads a finite number; a float counts as its canonical text.
func exactOf(v table.Value) exact {
	if v.Type() != table.Float {
		return exact{v.Decimal().BigCoefficient(), v.Decimal().Scale()}
	}
	whole, fraction, _ := strings.Cut(v.String(), ".")
	coefficient, _ := new(big.Int).SetString(whole+fraction, 10)
	return exact{coefficient, len(fraction)}
}

func ten(power int) *big.Int {
	if power < len(tens) {
		return big.NewInt(tens[power])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(power)), nil)
}

// at returns the number with another scale.
func (e exact) at(scale int, mode Rounding) exact {
	if scale >= e.scale {
		return exact{new(big.Int).Mul(e.coefficient, ten(scale-e.scale)), scale}
	}
	return exact{quotient(e.coefficient, ten(e.scale-scale), mode), scale}
}

func quotient(a, b *big.Int, mode Rounding) *big.Int {
	q, rest := new(big.Int).QuoRem(a, b, new(big.Int))
	sign := a.Sign() * b.Sign()
	if rest.Sign() != 0 && mode.goesOut(sign < 0, rest.Lsh(rest, 1).CmpAbs(b) >= 0) {
		q.Add(q, big.NewInt(int64(sign)))
	}
	return q
}

// fit returns the decimal with the most places, up to the given number, that has no more than 38 digits.
func fit(places int, atScale func(scale int) *big.Int) (table.Dec, bool) {
	for scale := min(places, table.MaxDigits); scale >= 0; {
		coefficient := atScale(scale)
		if d, ok := table.DecFromBig(coefficient, scale); ok {
			return d, true
		}
		const bitsInMaxDigits, bitsPerDigit = 127, 4
		scale -= max(1, (coefficient.BitLen()-bitsInMaxDigits)/bitsPerDigit)
	}
	return table.Dec{}, false
}

// decimal gives up as many places as it must. Only a whole part that is too long fails.
func (e exact) decimal() (table.Dec, bool) {
	return fit(max(e.scale, 0), func(scale int) *big.Int { return e.at(scale, HalfAway).coefficient })
}

func (e exact) String() string {
	digits := new(big.Int).Abs(e.at(max(e.scale, 0), HalfAway).coefficient).String()
	if e.scale > 0 {
		digits = strings.Repeat("0", max(0, e.scale+1-len(digits))) + digits
		digits = digits[:len(digits)-e.scale] + "." + digits[len(digits)-e.scale:]
	}
	if e.coefficient.Sign() < 0 {
		return "-" + digits
	}
	return digits
}

// aligned does a sum, a difference or a remainder, which all keep the larger scale.
func aligned(small func(a, b int64) (int64, bool), large func(z, a, b *big.Int) *big.Int) func(a, b table.Dec) (table.Dec, bool) {
	return func(a, b table.Dec) (table.Dec, bool) {
		scale := max(a.Scale(), b.Scale())
		x, xFits := a.Coefficient()
		y, yFits := b.Coefficient()
		if x, y, ok := align(x, uint8(a.Scale()), y, uint8(b.Scale())); ok && xFits && yFits {
			if result, ok := small(x, y); ok {
				return table.NewDec(result, scale), true
			}
		}
		wide := func(d table.Dec) *big.Int {
			return exact{d.BigCoefficient(), d.Scale()}.at(scale, HalfAway).coefficient
		}
		return exact{large(new(big.Int), wide(a), wide(b)), scale}.decimal()
	}
}

func multiplyDecimals(a, b table.Dec) (table.Dec, bool) {
	scale := a.Scale() + b.Scale()
	x, xFits := a.Coefficient()
	y, yFits := b.Coefficient()
	if xFits && yFits && scale <= table.MaxDigits {
		high, low := bits.Mul64(magnitude(x), magnitude(y)) // at most 2^126, which has 38 digits
		return signed((x < 0) != (y < 0), high, low, scale), true
	}
	return exact{new(big.Int).Mul(a.BigCoefficient(), b.BigCoefficient()), scale}.decimal()
}

func divideDecimals(a, b table.Dec) (table.Dec, bool) {
	x, xFits := a.Coefficient()
	y, yFits := b.Coefficient()
	if x, y, ok := align(x, uint8(a.Scale()), y, uint8(b.Scale())); ok && xFits && yFits {
		divisor := magnitude(y)
		whole, rest := magnitude(x)/divisor, magnitude(x)%divisor
		high, low := bits.Mul64(rest, uint64(tens[quotientPlaces]))
		fraction, rest := bits.Div64(high, low, divisor)
		if rest >= divisor-rest {
			fraction++
		}
		scale := quotientPlaces
		for scale >= 4 && fraction%1e4 == 0 {
			fraction, scale = fraction/1e4, scale-4
		}
		for scale > 0 && fraction%10 == 0 {
			fraction, scale = fraction/10, scale-1
		}
		high, low = bits.Mul64(whole, uint64(tens[scale]))
		low, carry := bits.Add64(low, fraction, 0)
		return signed((x < 0) != (y < 0), high+carry, low, scale), true
	}
	d, ok := fit(quotientPlaces, func(scale int) *big.Int {
		dividend := new(big.Int).Mul(a.BigCoefficient(), ten(scale+b.Scale()))
		return quotient(dividend, new(big.Int).Mul(b.BigCoefficient(), ten(a.Scale())), HalfAway)
	})
	return d.Normalize(), ok
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func negated(high, low uint64) (uint64, uint64) {
	low, borrow := bits.Sub64(0, low, 0)
	return -high - borrow, low
}

func signed(negative bool, high, low uint64, scale int) table.Dec {
	if negative {
		high, low = negated(high, low)
	}
	return table.NewDec128(int64(high), low, scale)
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
