package formula

import (
	"fmt"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

var numberFunctions = []*function{
	{
		signature: "a + b", takes: []need{aValue}, bind: plus,
		help:    "Adds two numbers, or joins two texts. Ints and decimals are exact, and keep the larger scale. A text and a number is an error.",
		example: `0.1 + 0.20`, result: `0.30`,
	},
	{
		signature: "a - b", takes: []need{aNumber}, bind: applies(arith.Subtract),
		help: "Subtracts.", example: `qty - 0.5`, result: `1.5`,
	},
	{
		signature: "a * b", takes: []need{aNumber}, bind: applies(arith.Multiply),
		help: "Multiplies. The scales of decimals add up.", example: `1.10 * 0.5`, result: `0.550`,
	},
	{
		signature: "a / b", takes: []need{aNumber}, bind: applies(arith.Divide),
		help: "Divides. Ints and decimals give a decimal of up to 18 places. Dividing by zero is an error.", example: `qty / 3`, result: `0.666666666666666667`,
	},
	{
		signature: "a % b", takes: []need{aNumber}, bind: applies(arith.Mod),
		help: "The remainder, which has the sign of a.", example: `-7 % 3`, result: `-1`,
	},
	{
		signature: syntax.Negate, takes: []need{aNumber},
		help: "The number with the other sign.", example: `-qty`, result: `-2`,
		bind: func(c *call) *node {
			c.args = []*node{literal(table.IntValue(0)), c.args[0]}
			return applies(arith.Subtract)(c)
		},
	},
	{
		signature: "add(a, b)", takes: []need{aNumber}, bind: applies(arith.Add),
		help: "a + b, for numbers only.", example: `add(qty, 1)`, result: `3`,
	},
	{
		signature: "subtract(a, b)", takes: []need{aNumber}, bind: applies(arith.Subtract),
		help: "The same as a - b.", example: `subtract(qty, 5)`, result: `-3`,
	},
	{
		signature: "multiply(a, b)", takes: []need{aNumber}, bind: applies(arith.Multiply),
		help: "The same as a * b.", example: `multiply(qty, 1.25)`, result: `2.50`,
	},
	{
		signature: "divide(a, b)", takes: []need{aNumber}, bind: applies(arith.Divide),
		help: "The same as a / b.", example: `divide(9, qty)`, result: `4.5`,
	},
	{
		signature: "mod(a, b)", takes: []need{aNumber}, bind: applies(arith.Mod),
		help: "The same as a % b.", example: `mod(7.5, qty)`, result: `1.5`,
	},
	{
		signature: "pow(x, y)", takes: []need{aNumber}, bind: applies(arith.Pow),
		help:    "x to the power of y. Ints and decimals give a decimal: exact to 38 digits for a whole y, to 18 places for a negative one, and to about 15 digits for any other.",
		example: `pow(1.05, qty)`, result: `1.1025`,
	},
	{
		signature: "abs(x)", takes: []need{aNumber},
		help: "The number without its sign.", example: `abs(-4.20)`, result: `4.20`,
		bind: func(c *call) *node {
			return c.mapsValue(c.args[0].typ, func(v table.Value) (table.Value, error) {
				if zero := table.IntValue(0); arith.Compare(v, zero) < 0 {
					return arith.Subtract.Apply(zero, v)
				}
				return v, nil
			})
		},
	},
	{
		signature: "round(x[, digits])", takes: []need{aNumber, aWhole}, bind: rounds(arith.HalfAway),
		help:    "Rounds to that many places, or to none; a half goes away from zero. Negative digits round to tens, hundreds and so on. It adds no zeros.",
		example: `round(2.675, 2)`, result: `2.68`,
	},
	{
		signature: "floor(x)", takes: []need{aNumber}, bind: rounds(arith.Floor),
		help: "The nearest whole number that is not greater.", example: `floor(-0.5)`, result: `-1`,
	},
	{
		signature: "ceil(x)", takes: []need{aNumber}, bind: rounds(arith.Ceil),
		help: "The nearest whole number that is not less.", example: `ceil(2.1)`, result: `3`,
	},
	{
		signature: "formatNumber(x, digits)", takes: []need{aNumber, aWhole}, bind: givesText(formatNumber),
		help: "The number as text, rounded or filled to exactly that many places, from 0 to 100.", example: `formatNumber(qty, 2)`, result: `"2.00"`,
	},
}

func applies(operator *arith.Operator) func(*call) *node {
	return func(c *call) *node {
		typ := operator.Type(c.args[0].typ, c.args[1].typ)
		a, b := placesOf(c.args[0]), placesOf(c.args[1])
		places := map[*arith.Operator]uint8{arith.Add: max(a, b), arith.Subtract: max(a, b), arith.Multiply: a + b}[operator]
		return c.handsOn(scaled(typ, places), func(in *operands) *table.Column {
			if results := operator.Columns(in.args[0], in.args[1], in.nulls); results != nil {
				return results
			}
			return in.values(typ, func(i int) (table.Value, error) { return operator.Apply(in.value(0, i), in.value(1, i)) })
		})
	}
}

func placesOf(number *node) uint8 {
	if number.literal.Type() == table.Decimal {
		return uint8(number.literal.Decimal().Scale())
	}
	return number.traits.Scale
}

func plus(c *call) *node {
	a, b := c.args[0].typ, c.args[1].typ
	mayBeText := func(typ table.Type) bool { return typ == table.Text || typ == table.JSON || typ == table.Null }
	switch {
	case a == table.Null && b == table.Null:
		return c.computes(table.Null, func(in *operands) *table.Column { return table.NewNulls(table.Null, in.n) })
	case mayBeText(a) && mayBeText(b) && (a == table.Text || b == table.Text):
		c.args = []*node{c.text(c.args[0]), c.text(c.args[1])}
		return c.computes(table.Text, concat)
	case mayBeText(a) && mayBeText(b):
		return c.computes(table.JSON, plusJSON)
	case a == table.Text || b == table.Text:
		c.reject(c.Span, "cannot add %s and %s; join them with concat, or read the text with toNumber", c.args[0].kind, c.args[1].kind)
	}
	c.args = []*node{c.number(c.args[0]), c.number(c.args[1])}
	return applies(arith.Add)(c)
}

// plusJSON gives json, since only the values say whether they are numbers or texts.
func plusJSON(in *operands) *table.Column {
	return in.texts(table.JSON, func(dst []byte, i int) ([]byte, error) {
		a, b := convert.Unwrap(in.value(0, i)), convert.Unwrap(in.value(1, i))
		switch {
		case a.Type() == table.Text && b.Type() == table.Text:
			return table.TextValue(a.Text() + b.Text()).AppendJSON(dst), nil
		case !a.Type().IsNumber() || !b.Type().IsNumber():
			return nil, fmt.Errorf("cannot add %s and %s; + takes two numbers or two texts", convert.Show(a), convert.Show(b))
		}
		sum, err := arith.Add.Apply(a, b)
		return sum.AppendJSON(dst), err
	})
}

func rounds(mode arith.Rounding) func(*call) *node {
	return func(c *call) *node {
		typ := c.args[0].typ
		if len(c.args) == 1 {
			c.args = append(c.args, literal(table.IntValue(0)))
		}
		return c.computes(typ, func(in *operands) *table.Column {
			if places := in.args[1]; places.Len() == 1 && !places.IsNull(0) {
				if results := arith.RoundColumn(in.args[0], in.whole(1, 0), mode); results != nil {
					return results
				}
			}
			return in.values(typ, func(i int) (table.Value, error) { return arith.Round(in.value(0, i), in.whole(1, i), mode) })
		})
	}
}

func formatNumber(in *operands) *table.Column {
	const mostPlaces = 100
	return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) {
		places := in.whole(1, i)
		if places < 0 || places > mostPlaces {
			return nil, fmt.Errorf("the digits must be from 0 to %d, but are %d", mostPlaces, places)
		}
		return append(dst, arith.Format(in.value(0, i), int(places))...), nil
	})
}
