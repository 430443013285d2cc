// Package arith does the formula language's arithmetic: exactly on ints and decimals, and as
// floats where there is one. A single operand is never null.
package arith

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/cockroachdb/apd/v3"

	"github.com/weft/weft/sdk/table"
)

// Operator is an operation on two numbers.
type Operator struct {
	sign     string
	divides  bool
	ints     func(a, b int64) (int64, bool) // nil if ints give a decimal
	decimals func(a, b table.Dec) (table.Dec, bool)
	floats   func(a, b float64) float64
}

// The operators. The remainder of Mod has the sign of what is divided.
var (
	Add      = &Operator{"+", false, addInts, aligned(addInts, (*big.Int).Add), func(a, b float64) float64 { return a + b }}
	Subtract = &Operator{"-", false, subtractInts, aligned(subtractInts, (*big.Int).Sub), func(a, b float64) float64 { return a - b }}
	Multiply = &Operator{"*", false, multiplyInts, multiplyDecimals, func(a, b float64) float64 { return a * b }}
	Divide   = &Operator{"/", true, nil, divideDecimals, func(a, b float64) float64 { return a / b }}
	Mod      = &Operator{"%", true, modInts, aligned(modInts, (*big.Int).Rem), math.Mod}
	Pow      = &Operator{"to the power of", false, nil, powDecimals, math.Pow}
)

func modInts(a, b int64) (int64, bool) { return a % b, true }

// Type returns the type of the result for numbers of these types.
func (o *Operator) Type(a, b table.Type) table.Type {
	if o.ints == nil {
		return table.Widen(table.Widen(a, b), table.Decimal)
	}
	return table.Widen(a, b)
}

// Apply returns the result, or an error that shows the operands.
func (o *Operator) Apply(a, b table.Value) (table.Value, error) {
	var problem string
	switch typ := o.Type(a.Type(), b.Type()); {
	case o.divides && isZero(b), o == Pow && a.Float() == 0 && b.Float() < 0:
		problem = "divides by zero"
	case o == Pow && a.Float() < 0 && !isWhole(b):
		problem = "is not a real number"
	case typ == table.Int:
		if n, ok := o.ints(a.Int(), b.Int()); ok {
			return table.IntValue(n), nil
		}
		problem = "overflows an int; for a decimal of up to 38 digits, use toNumber on either side"
	case typ == table.Decimal:
		if d, ok := o.decimals(a.Decimal(), b.Decimal()); ok {
			return table.DecimalValue(d), nil
		}
		problem = "overflows the 38 digits of a decimal"
	default:
		if f := o.floats(a.Float(), b.Float()); isFinite(f) || !isFinite(a.Float()) || !isFinite(b.Float()) {
			return table.FloatValue(f), nil
		}
		problem = "overflows a float"
	}
	return table.Value{}, fmt.Errorf("%.50s %s %.50s %s", a, o.sign, b, problem)
}

func isZero(v table.Value) bool {
	if v.Type() == table.Float {
		return v.Float() == 0
	}
	high, low := v.Decimal().Coefficient128()
	return high == 0 && low == 0
}

func isWhole(v table.Value) bool {
	if v.Type() == table.Float {
		return v.Float() == math.Trunc(v.Float())
	}
	return v.Decimal().Normalize().Scale() == 0
}

// Compare orders two numbers. Beside a float, the other counts as a float too.
func Compare(a, b table.Value) int {
	if a.Type() == table.Float || b.Type() == table.Float {
		return cmp.Compare(a.Float(), b.Float())
	}
	return a.Decimal().Compare(b.Decimal())
}

// powDecimals multiplies for a whole exponent. For any other it has a float's precision.
func powDecimals(base, exponent table.Dec) (table.Dec, bool) {
	exponent = exponent.Normalize()
	places := table.MaxDigits
	if exponent.Scale() > 0 || exponent.Float() < 0 {
		places = quotientPlaces
	}
	var power exact
	switch estimate := math.Pow(base.Float(), exponent.Float()); {
	case math.Abs(estimate) > 1e40:
		return table.Dec{}, false
	case math.Abs(estimate) < 1e-40:
		return table.Dec{}, true
	case exponent.Scale() > 0, exponent.Float() == 0:
		power = exactOf(table.FloatValue(estimate))
	default:
		var err error
		if power, err = wholePower(base, exponent); err != nil {
			return table.Dec{}, false
		}
	}
	d, ok := power.at(min(power.scale, places), HalfAway).decimal()
	if places == quotientPlaces {
		d = d.Normalize()
	}
	return d, ok
}

func wholePower(base, exponent table.Dec) (exact, error) {
	wide := func(d table.Dec) *apd.Decimal {
		return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(d.BigCoefficient()), -int32(d.Scale()))
	}
	const precision = 3 * table.MaxDigits
	var power apd.Decimal
	if _, err := apd.BaseContext.WithPrecision(precision).Pow(&power, wide(base), wide(exponent)); err != nil {
		return exact{}, err
	}
	// A base next to 1 can hide from the estimate how far the power goes.
	switch digits := int(power.NumDigits()) + int(power.Exponent); {
	case digits > table.MaxDigits:
		return exact{}, errors.New("overflow")
	case digits < -table.MaxDigits:
		return exact{new(big.Int), 0}, nil
	}
	coefficient := power.Coeff.MathBigInt()
	if power.Negative {
		coefficient.Neg(coefficient)
	}
	return exact{coefficient, -int(power.Exponent)}, nil
}
