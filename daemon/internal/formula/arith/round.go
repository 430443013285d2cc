package arith

import (
	"fmt"
	"math/bits"
	"strconv"

	"github.com/weft/weft/sdk/table"
)

// Rounding says which way a number goes when it loses digits.
type Rounding uint8

// The ways to round.
const (
	HalfAway Rounding = iota // to the nearest, and a half away from zero
	Floor
	Ceil
)

// goesOut reports whether a number that loses digits other than zeros moves away from zero.
func (r Rounding) goesOut(negative, halfOrMore bool) bool {
	if r == HalfAway {
		return halfOrMore
	}
	return negative == (r == Floor)
}

// Round returns a number of the same type with at most that many places; below 0 they are tens, hundreds and so on.
// A float is rounded as its canonical text reads.
func Round(v table.Value, places int64, mode Rounding) (table.Value, error) {
	const beyondAnyFloat = 400
	scale := int(max(-beyondAnyFloat, min(places, beyondAnyFloat)))
	if v.Type() != table.Float {
		if d := v.Decimal(); scale >= d.Scale() {
			return v, nil
		} else if scale >= 0 && d.Scale()-scale < len(tens) {
			return table.DecimalValue(shorten(d, scale, mode)), nil
		}
	} else if !isFinite(v.Float()) {
		return v, nil
	}
	rounded := exactOf(v)
	rounded = rounded.at(min(scale, rounded.scale), mode)
	switch v.Type() {
	case table.Float:
		if f, err := strconv.ParseFloat(rounded.String(), 64); err == nil {
			return table.FloatValue(f), nil
		}
	case table.Int:
		if n := rounded.at(0, mode).coefficient; n.IsInt64() {
			return table.IntValue(n.Int64()), nil
		}
	default:
		if d, ok := rounded.decimal(); ok {
			return table.DecimalValue(d), nil
		}
	}
	return table.Value{}, fmt.Errorf("%.50s overflows its type when it is rounded", v)
}

// RoundColumn is [Round] for a whole column of decimals. It returns nil for any other, and unless every result fits
// in 64 bits.
func RoundColumn(c *table.Column, places int64, mode Rounding) *table.Column {
	if c.Type() != table.Decimal || places < 0 || places > table.MaxDigits {
		return nil
	}
	coefficients, scales := make([]int64, c.Len()), make([]uint8, c.Len())
	for i := range coefficients {
		if c.IsNull(i) {
			continue
		}
		d := c.Decimal(i)
		if dropped := d.Scale() - int(places); dropped >= len(tens) {
			return nil
		} else if dropped > 0 {
			d = shorten(d, int(places), mode)
		}
		coefficient, fits := d.Coefficient()
		if !fits {
			return nil
		}
		coefficients[i], scales[i] = coefficient, uint8(d.Scale())
	}
	return table.NewDecimals(coefficients, scales, c.Nulls())
}

// shorten drops up to 18 places without allocating.
func shorten(d table.Dec, scale int, mode Rounding) table.Dec {
	signedHigh, low := d.Coefficient128()
	high, negative, divisor := uint64(signedHigh), signedHigh < 0, uint64(tens[d.Scale()-scale])
	if negative {
		high, low = negated(high, low)
	}
	low, rest := bits.Div64(high%divisor, low, divisor)
	high /= divisor
	if rest != 0 && mode.goesOut(negative, 2*rest >= divisor) {
		var carry uint64
		low, carry = bits.Add64(low, 1, 0)
		high += carry
	}
	return signed(negative, high, low, scale)
}

// Format writes a number with exactly that many places, from 0 up.
func Format(v table.Value, places int) string {
	if v.Type() == table.Float && !isFinite(v.Float()) {
		return v.String()
	}
	return exactOf(v).at(places, HalfAway).String()
}
