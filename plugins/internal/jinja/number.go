package jinja

import (
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/weft/weft/sdk/table"
)

const quotientPlaces = 18

// exactly has room for the product of any two decimals, and for any float written out.
func exactly() *apd.Context { return apd.BaseContext.WithPrecision(400) }

// parseNumber returns null for a text that is no number, and the nearest float for one that no decimal holds.
func parseNumber(text string) table.Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return table.IntValue(n)
	}
	if d, ok := table.ParseDec(text); ok {
		return table.DecimalValue(d)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && !strings.ContainsAny(text, "nN_xX") {
		return table.FloatValue(f)
	}
	return table.Value{}
}

func asNumber(v value) table.Value {
	if !scalar(v).Type().IsNumber() {
		fail("%s is not a number; ~ joins texts, and the filter float reads a number from one", describe(v))
	}
	return scalar(v)
}

func toExact(v value) *apd.Decimal {
	d, _, err := apd.NewFromString(textOf(asNumber(v)))
	if err != nil || d.Form != apd.Finite {
		fail("%s has no digits", describe(v))
	}
	return d
}

// fromExact gives an int if there are no places, and drops those places that a decimal has no room for.
func fromExact(d *apd.Decimal) value {
	whole := max(int(d.NumDigits())+int(d.Exponent), 0)
	if whole > table.MaxDigits {
		fail("a number overflows %d digits", table.MaxDigits)
	}
	if room := table.MaxDigits - whole; int(-d.Exponent) > room {
		d = toPlaces(d, room, apd.RoundHalfUp)
	}
	return parseNumber(d.Text('f'))
}

func toPlaces(d *apd.Decimal, places int, rounding apd.Rounder) *apd.Decimal {
	if places < -table.MaxDigits || places > table.MaxDigits {
		fail("cannot round to %d places; the limit is %d", places, table.MaxDigits)
	}
	context, rounded := exactly(), new(apd.Decimal)
	context.Rounding = rounding
	// Quantize gives 0 for anything far below the last place, even when it should round away from it.
	shifted, whole := new(apd.Decimal).Set(d), new(apd.Decimal)
	shifted.Exponent += int32(places)
	switch rounding {
	case apd.RoundCeiling:
		check(context.Ceil(whole, shifted))
	case apd.RoundFloor:
		check(context.Floor(whole, shifted))
	default:
		whole = shifted
	}
	check(context.Quantize(rounded, whole, 0))
	rounded.Exponent, rounded.Negative = int32(-places), rounded.Negative && !rounded.IsZero()
	return rounded
}

func check(_ apd.Condition, err error) {
	if err != nil {
		fail("the result is no number: %v", err)
	}
}

// calculate is exact unless a float takes part. Null gives null.
func calculate(operator string, left, right value) value {
	if isNull(left) || isNull(right) {
		return null
	}
	a, b := asNumber(left), asNumber(right)
	if b.Float() == 0 && (operator == "/" || operator == "//" || operator == "%") {
		fail("cannot divide %s by zero", describe(a))
	}
	isSmall := func(v table.Value) bool { return v.Type() == table.Int && v.Int() == int64(int32(v.Int())) }
	switch {
	case a.Type() == table.Float, b.Type() == table.Float, operator == "**" && (b.Type() != table.Int || b.Int() < 0):
		return table.FloatValue(calculateFloats(operator, a.Float(), b.Float()))
	case isSmall(a) && isSmall(b) && (operator == "+" || operator == "-" || operator == "%"):
		return table.IntValue(int64(calculateFloats(operator, a.Float(), b.Float())))
	}
	context, x, y, result := exactly(), toExact(a), toExact(b), new(apd.Decimal)
	switch operator {
	case "+":
		check(context.Add(result, x, y))
	case "-":
		check(context.Sub(result, x, y))
	case "*":
		check(context.Mul(result, x, y))
	case "**":
		check(context.Pow(result, x, y))
	case "/":
		check(context.Quo(result, x, y))
		result.Reduce(toPlaces(result, quotientPlaces, apd.RoundHalfUp))
	default:
		check(context.Quo(result, x, y))
		result = toPlaces(result, 0, apd.RoundFloor)
		if operator == "%" {
			check(context.Mul(result, result, y))
			check(context.Sub(result, x, result))
		}
	}
	return fromExact(result)
}

func calculateFloats(operator string, a, b float64) float64 {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "//":
		return math.Floor(a / b)
	case "%":
		return a - b*math.Floor(a/b)
	}
	return math.Pow(a, b)
}

func roundFilter(_ *renderer, v value, a arguments) value {
	given := a.bind("precision", "method")
	rounding, ok := map[string]apd.Rounder{"common": apd.RoundHalfUp, "ceil": apd.RoundCeiling, "floor": apd.RoundFloor}[textOf(or(given[1], markup("common")))]
	if !ok {
		fail(`round's method is "common", "ceil" or "floor"`)
	}
	if isNull(v) {
		return null
	}
	return fromExact(toPlaces(toExact(v), asInt(or(given[0], integer(0))), rounding))
}

// numberFilter is int or float. Where Jinja would give 0 for a text that is no number, it needs a default.
func numberFilter(whole bool) filter {
	return func(_ *renderer, v value, a arguments) value {
		fallback, number := a.bind("default")[0], scalar(v)
		if number.Type() == table.Bool {
			number = table.IntValue(number.Int())
		} else if !number.Type().IsNumber() {
			number = parseNumber(strings.TrimSpace(textOf(v)))
		}
		switch {
		case number.IsNull() && fallback == nil && !isNull(v):
			fail("%s is not a number; give the filter a default, as in int(0)", describe(v))
		case number.IsNull():
			return or(fallback, null)
		case whole:
			return fromExact(toPlaces(toExact(number), 0, apd.RoundDown))
		}
		return number
	}
}
