package formula

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/nfc"
	"github.com/weft/weft/internal/stray"
	"github.com/weft/weft/sdk/table"
)

var comparisons = []*function{
	{
		signature: "equal(a, b)", takes: []need{aPrintable}, bind: equality(true),
		help:    "True if the two match by the key rule, or are both null, or are both empty text. Also written a == b.",
		example: `[1 == "1", 1.50 == 1.5, "01" == 1]`, result: `[true,true,false]`,
	},
	{
		signature: "a != b", takes: []need{aPrintable}, bind: equality(false),
		help:    "The opposite of ==. It is never null.",
		example: `note != null`, result: `true`,
	},
	{
		signature: "a < b", takes: []need{aValue}, bind: ordering([3]bool{true, false, false}),
		help:    "Compares two numbers, two texts or two dates. Texts go by their characters' code points.",
		example: `qty < 2.5`, result: `true`,
	},
	{
		signature: "a <= b", takes: []need{aValue}, bind: ordering([3]bool{true, true, false}),
		help:    "Less than, or the same.",
		example: `today() <= "2026-03-02"`, result: `true`,
	},
	{
		signature: "a > b", takes: []need{aValue}, bind: ordering([3]bool{false, false, true}),
		help:    "Greater than.",
		example: `"a" > "B"`, result: `true`,
	},
	{
		signature: "a >= b", takes: []need{aValue}, bind: ordering([3]bool{false, true, true}),
		help:    "Greater than, or the same.",
		example: `qty >= null`, result: `null`,
	},
	{
		signature: "between(x, low, high)", takes: []need{aValue}, bind: between,
		help:    "True if x is at least low and at most high.",
		example: `qty.between(2, 5)`, result: `true`,
	},
}

func equal(a, b table.Value) bool {
	if a.IsNull() || b.IsNull() {
		return a.IsNull() == b.IsNull()
	}
	return table.Matches(a, b) || (isEmptyText(a) && isEmptyText(b))
}

func isEmptyText(v table.Value) bool {
	return (v.Type() == table.JSON && v.Text() == `""`) || ((v.Type() == table.Text || v.Type() == table.Bytes) && v.Text() == "")
}

func isExact(typ table.Type) bool { return typ == table.Int || typ == table.Decimal }

// sameness returns a function that applies == to a cell of a and a cell of b.
func sameness(a, b *table.Column) func(i, j int) bool {
	same := func(i, j int) bool { return equal(a.Value(i), b.Value(j)) }
	switch typ := a.Type(); {
	case typ == table.Text && b.Type() == table.Text:
		same = func(i, j int) bool { return nfc.Equal(a.Text(i), b.Text(j)) }
	case isExact(typ) && isExact(b.Type()), typ == b.Type() && (typ.IsTime() || typ == table.Bool):
		order := sorting.Order(a, b)
		same = func(i, j int) bool { return order(i, j) == 0 }
	}
	if a.Nulls() == nil && b.Nulls() == nil {
		return same
	}
	return func(i, j int) bool {
		if a.IsNull(i) || b.IsNull(j) {
			return a.IsNull(i) == b.IsNull(j)
		}
		return same(i, j)
	}
}

func equality(wanted bool) func(*call) *node {
	return func(c *call) *node {
		c.refuseClash(c.args[0], c.args[1].typ)
		c.refuseClash(c.args[1], c.args[0].typ)
		return c.computes(table.Bool, func(in *operands) *table.Column {
			return table.NewBools(in.equalCells(in.args[0], in.args[1], wanted), nil)
		})
	}
}

// equalCells says for each row whether == gives what is wanted.
func (m *meter) equalCells(a, b *table.Column, wanted bool) (results []bool) {
	aMask, bMask := mask(a), mask(b)
	switch typ := a.Type(); {
	case isExact(typ) && isExact(b.Type()), typ == b.Type() && typ.IsTime():
		results = arith.Test(a, b, [3]bool{!wanted, wanted, !wanted})
	case typ == table.Text && b.Type() == typ && nfc.Holds(textBytes(a)) && nfc.Holds(textBytes(b)):
		results = make([]bool, max(a.Len(), b.Len()))
		for i := range results {
			results[i] = (a.Text(i&aMask) == b.Text(i&bMask)) == wanted
		}
	}
	if results == nil {
		same := sameness(a, b)
		results = make([]bool, max(a.Len(), b.Len()))
		for i := range results {
			if results[i] = same(i&aMask, i&bMask) == wanted; i%64 == 0 {
				m.poll()
			}
		}
	} else if a.Nulls() != nil || b.Nulls() != nil {
		for i := range results {
			if aIsNull, bIsNull := a.IsNull(i&aMask), b.IsNull(i&bMask); aIsNull || bIsNull {
				results[i] = (aIsNull == bIsNull) == wanted
			}
		}
	}
	return results
}

// ordered refuses to put in order a column that is text only for a few words, since 1200 would come before 987.
func (c *call) ordered(arg *node) *node {
	if word := arg.traits.StrayWord; word != "" {
		cause := fmt.Sprintf("words such as %q", word)
		if word == stray.OfAnotherDay {
			cause = "the words that the column had in an earlier run"
		}
		c.reject(arg.span, "these are numbers or dates, kept as text by %s, so their order would be wrong; "+
			"list the words in the source's nulls, convert with toNumber or toDate, or ask for the order of texts with toText or types", cause)
	}
	return arg
}

// comparable reads each argument as what the others need: all numbers, all dates, all texts or all json.
func (c *call) comparable(args []*node) []*node {
	var numbers, texts, dates, json bool
	for _, arg := range args {
		switch typ := arg.typ; {
		case typ.IsNumber():
			numbers = true
		case typ == table.Text:
			texts = true
		case typ.IsTime():
			dates = true
		case typ == table.JSON:
			json = true
		case typ != table.Null:
			c.mismatch(arg, "a number, a text or a date", "")
		}
	}
	read := make([]*node, len(args))
	for i, arg := range args {
		switch {
		case numbers:
			read[i] = c.number(arg)
		case dates:
			read[i] = c.moment(arg)
		case texts:
			read[i] = c.ordered(c.text(arg))
		case json:
			read[i] = c.widen(arg, table.JSON)
		default:
			read[i] = arg
		}
	}
	return read
}

// ordering makes a comparison, from its results for less, the same and greater.
func ordering(results [3]bool) func(*call) *node {
	return func(c *call) *node {
		c.makeComparable()
		return c.computes(table.Bool, func(in *operands) *table.Column { return compareWith(in, 1, results) })
	}
}

func (c *call) makeComparable() {
	c.args = c.comparable(c.args)
	if typ := c.args[0].typ; !typ.IsNumber() && slices.ContainsFunc(c.args, func(arg *node) bool { return arg.typ != typ }) {
		c.args = c.onOneClock(c.args)
	}
}

// compareWith compares the first argument with another.
func compareWith(in *operands, other int, results [3]bool) *table.Column {
	a, b := in.args[0], in.args[other]
	order, aMask, bMask := sorting.Order(a, b), mask(a), mask(b)
	if a.Offsets() != nil {
		return in.bools(func(i int) (bool, error) { return results[1+order(i&aMask, i&bMask)], checkOrdered(in, other, i) })
	}
	if truths := arith.Test(a, b, results); len(truths) == in.n {
		return table.NewBools(truths, in.nulls)
	}
	truths := make([]bool, in.n)
	for i := range truths {
		truths[i] = !in.isNull(i) && results[1+order(i&aMask, i&bMask)]
	}
	denyNaN(truths, a)
	denyNaN(truths, b)
	return table.NewBools(truths, in.nulls)
}

func between(c *call) *node {
	c.makeComparable()
	return c.computes(table.Bool, func(in *operands) *table.Column {
		fromLow, toHigh := compareWith(in, 1, [3]bool{false, true, true}), compareWith(in, 2, [3]bool{true, true, false})
		truths := make([]bool, in.n)
		for i, holds := range fromLow.Bools() {
			truths[i] = oneIf(holds)&oneIf(toHigh.Bools()[i]) != 0
		}
		return table.NewBools(truths, in.nulls)
	})
}

// denyNaN makes a comparison with NaN false. It has a place in a sort, but is not less than any number.
func denyNaN(truths []bool, cells *table.Column) {
	if cells.Type() != table.Float {
		return
	}
	floats, cellMask := cells.Floats(), mask(cells)
	for i := range truths {
		if math.IsNaN(floats[i&cellMask]) {
			truths[i] = false
		}
	}
}

// checkOrdered refuses json values that are not two numbers or two texts.
func checkOrdered(in *operands, other, i int) error {
	if in.args[0].Type() != table.JSON {
		return nil
	}
	a, b := convert.Unwrap(in.value(0, i)), convert.Unwrap(in.value(other, i))
	if !sorting.AreOrdered(a, b) {
		return fmt.Errorf("cannot compare %s with %s; that takes two numbers, two texts or two dates", convert.Show(a), convert.Show(b))
	}
	return nil
}
