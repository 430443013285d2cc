package formula

import (
	"slices"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/sdk/table"
)

var aNumberList = need{coerce: func(c *call, arg *node) *node {
	if arg = c.list(arg); arg.rowsOf != nil {
		return c.mismatch(arg, "a list of numbers", "")
	}
	if arg.typ.Elem().IsNumber() {
		return arg
	}
	return c.onElements(arg, c.number)
}}

var summaryFunctions = []*function{
	{
		signature: "join(list, separator)", takes: []need{aValueList, aText}, bind: givesText(join),
		help: "The elements as one text. Like the functions below, it skips nulls.", example: `["a", null, "b"].join(", ")`, result: `"a, b"`,
	},
	{
		signature: "sum(list)", takes: []need{aNumberList},
		help: "The total, which is 0 for no numbers.", example: `[0.10, null, 0.25].sum()`, result: `0.35`,
		bind: func(c *call) *node {
			typ := c.args[0].typ.Elem()
			total := c.totals(typ, func(in *operands) *table.Column {
				return in.values(typ, func(i int) (table.Value, error) {
					start, end := in.span(i)
					sum, _, err := arith.Sum(in.args[0].Elems(), start, end, typ)
					return sum, err
				})
			})
			total.kind = scaled(typ, c.args[0].traits.Scale)
			return total
		},
	},
	{
		signature: "avg(list)", takes: []need{aNumberList}, bind: averages(func(in *operands, i int) (*table.Column, int, int) {
			start, end := in.span(i)
			return in.args[0].Elems(), start, end
		}),
		help: "The mean, to 18 places, or null for no numbers.", example: `[1, null, 2].avg()`, result: `1.5`,
	},
	{
		signature: "median(list)", takes: []need{aNumberList}, bind: averages(middle),
		help: "The middle number, or the mean of the middle two.", example: `[9, 1, 4, 2].median()`, result: `3`,
	},
	{
		signature: "min(value…)", takes: []need{aValue}, bind: extreme(-1),
		help: "The least of a list's elements, or of several numbers, texts or dates.", example: `min(qty, null, 1.5)`, result: `1.5`,
	},
	{
		signature: "max(value…)", takes: []need{aValue}, bind: extreme(1),
		help: "The greatest of a list's elements, or of several values.", example: `[3, null, 8].max()`, result: `8`,
	},
	{
		signature: "count(list)", takes: []need{aList},
		help: "The number of elements that are not null.", example: `[3, null, 8].count()`, result: `2`,
		bind: func(c *call) *node {
			return c.totals(table.Int, func(in *operands) *table.Column {
				return in.ints(func(i int) (count int) {
					for at, end := in.span(i); at < end; at++ {
						if !in.args[0].Elems().IsNull(at) {
							count++
						}
					}
					return count
				})
			})
		},
	},
}

func join(in *operands) *table.Column {
	elements := in.args[0].Elems()
	return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) {
		limit, separator := len(dst)+maxTextBytes, ""
		for at, end := in.span(i); at < end; at++ {
			if elements.IsNull(at) {
				continue
			}
			if dst = elements.Value(at).AppendCanonical(append(dst, separator...)); len(dst) > limit {
				return nil, errTextTooLong
			}
			separator = in.text(1, i)
		}
		return dst, nil
	})
}

// averages makes a function that gives the mean of some numbers for each row.
func averages(numbers func(in *operands, i int) (cells *table.Column, start, end int)) func(*call) *node {
	return func(c *call) *node {
		typ := table.Widen(c.args[0].typ.Elem(), table.Decimal)
		return c.totals(typ, func(in *operands) *table.Column {
			return in.values(typ, func(i int) (table.Value, error) {
				cells, start, end := numbers(in, i)
				sum, count, err := arith.Sum(cells, start, end, typ)
				if err != nil || count == 0 {
					return table.Value{}, err
				}
				return arith.Divide.Apply(sum, table.IntValue(int64(count)))
			})
		})
	}
}

// middle returns the one or two numbers in the middle of a list.
func middle(in *operands, i int) (*table.Column, int, int) {
	numbers := in.value(0, i).List()
	order := rising(in.ctx, numbers)
	for len(order) > 0 && numbers.IsNull(int(order[len(order)-1])) {
		order = order[:len(order)-1]
	}
	if len(order) > 2 {
		order = order[(len(order)-1)/2 : len(order)/2+1]
	}
	return numbers.Take(order), 0, len(order)
}

func extreme(sign int) func(*call) *node {
	return func(c *call) *node {
		list := c.args[0]
		if len(c.args) == 1 && (list.typ.IsList() || list.typ == table.JSON || list.typ == table.Null) {
			list = c.ordered(c.list(list))
		} else {
			values := c.comparable(c.args)
			// A list would turn dates beside a text into texts.
			isTime := func(value *node) bool { return value.typ.IsTime() }
			if slices.ContainsFunc(values, isTime) && slices.ContainsFunc(values, func(value *node) bool { return value.typ != values[0].typ }) {
				values = c.onOneClock(values)
			}
			list = c.listOf(values)
		}
		return c.on(list).handsOn(list.element(), func(in *operands) *table.Column {
			lists := in.compact(in.args[0])
			winners := in.take(lists.Elems(), extremes(lists.Offsets(), lists.Elems(), sign))
			if c.tracer != nil {
				return winners // whose marks say which cells won
			}
			return unstyled(winners)
		})
	}
}
