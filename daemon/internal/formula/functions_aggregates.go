package formula

import (
	"math"

	"github.com/weft/weft/daemon/internal/aggregate"
	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk/table"
)

// part is one aggregate of a report's value, once it is bound.
type part struct {
	aggregate.Call
	args []*node
	kind
	// finish, if set, makes its value from what the aggregate gives.
	finish func(*node) *node
}

func aConstant(wanted string, isValid func(table.Value) bool) need {
	return need{role: ownRole, wanted: wanted, isValid: isValid}
}

func aCountFrom(least int64) need {
	wanted := map[int64]string{0: "a whole number from 0 up", 1: "a whole number from 1 up"}[least]
	return aConstant(wanted, func(v table.Value) bool { return v.Type() == table.Int && v.Int() >= least })
}

var (
	anAggregate = need{role: ownRole}
	aSeparator  = aConstant("a text", func(v table.Value) bool { return v.Type() == table.Text })
	aShare      = aConstant("a number from 0 to 1", func(v table.Value) bool {
		return isExact(v.Type()) && arith.Compare(v, table.IntValue(0)) >= 0 && arith.Compare(v, table.IntValue(1)) <= 0
	})
)

var aggregateFunctions = []*function{
	{
		signature: "count([x])", takes: []need{anything}, aggregate: counts(aggregate.Count),
		help:    "The number of rows, or of the values that are not null.",
		example: `summarize(rows = count(), notes = count(note))`, result: `rows, notes | 3, 1`,
	},
	{
		signature: "countDistinct(x)", takes: []need{aPrintable}, aggregate: counts(aggregate.CountDistinct),
		help:    "The number of different values that are not null.",
		example: `summarize(skus = countDistinct(sku))`, result: `skus | 2`,
	},
	{
		signature: "sum(x)", takes: []need{aNumber},
		help:    "The total, which is 0 for no numbers. Like all below but first, last and list, it skips nulls.",
		example: `summarize(by(sku), units = sum(qty))`, result: `sku, units | "A", 7 | "B", 1`,
		aggregate: func(c *call) *part { return c.part(aggregate.Sum, scaled(c.args[0].typ, c.args[0].traits.Scale)) },
	},
	{
		signature: "avg(x)", takes: []need{aNumber}, aggregate: measures(aggregate.Avg),
		help:    "The mean, to 18 places.",
		example: `summarize(by(sku), mean = avg(qty))`, result: `sku, mean | "A", 3.5 | "B", 1`,
	},
	{
		signature: "median(x)", takes: []need{aNumber}, aggregate: measures(aggregate.Quantile),
		help:    "The middle number, or the mean of the middle two.",
		example: `summarize(middle = median(qty))`, result: `middle | 2`,
	},
	{
		signature: "quantile(x, q)", takes: []need{aNumber, aShare}, aggregate: measures(aggregate.Quantile),
		help:    "The number that a share q of the others lie below, from 0 to 1. Between two numbers it interpolates.",
		example: `summarize(high = quantile(qty, 0.9))`, result: `high | 4.4`,
	},
	{
		signature: "stddev(x)", takes: []need{aNumber}, aggregate: measures(aggregate.Stddev),
		help:    "The standard deviation of a sample, or null for fewer than two numbers.",
		example: `summarize(spread = round(stddev(qty), 2))`, result: `spread | 2.08`,
	},
	{
		signature: "min(x)", takes: []need{anOrdered}, aggregate: picks(aggregate.Min),
		help:    "The least value.",
		example: `summarize(least = min(qty))`, result: `least | 1`,
	},
	{
		signature: "max(x)", takes: []need{anOrdered}, aggregate: picks(aggregate.Max),
		help:    "The greatest value.",
		example: `summarize(range = max(qty) - min(qty))`, result: `range | 4`,
	},
	{
		signature: "minBy(x, key)", takes: []need{aValue, anOrdered}, aggregate: picks(aggregate.MinBy),
		help:    "The x of the first row with the least key.",
		example: `summarize(smallest = minBy(sku, qty))`, result: `smallest | "B"`,
	},
	{
		signature: "maxBy(x, key)", takes: []need{aValue, anOrdered}, aggregate: picks(aggregate.MaxBy),
		help:    "The x of the first row with the greatest key.",
		example: `summarize(largest = maxBy(sku, qty))`, result: `largest | "A"`,
	},
	{
		signature: "first(x)", takes: []need{aValue}, aggregate: picks(aggregate.First),
		help:    "The first row's value, null or not.",
		example: `summarize(by(sku), note = first(note))`, result: `sku, note | "A", "rush" | "B", null`,
	},
	{
		signature: "last(x)", takes: []need{aValue}, aggregate: picks(aggregate.Last),
		help:    "The last row's value, null or not.",
		example: `summarize(by(sku), qty = last(qty))`, result: `sku, qty | "A", 5 | "B", 1`,
	},
	{
		signature: "list(x)", takes: []need{aValue}, aggregate: lists,
		help:    "All the values, in order. The list functions work on it.",
		example: `summarize(skus = list(sku).unique())`, result: `skus | ["A","B"]`,
	},
	{
		signature: "join(x, separator)", takes: []need{aPrintable, aSeparator},
		help:    "The values as one text.",
		example: `summarize(skus = join(sku, "+"))`, result: `skus | "A+B+A"`,
		aggregate: func(c *call) *part {
			p, separator := lists(c), literal(c.constantAt(1))
			p.finish = func(list *node) *node { return c.on(list, separator).computes(table.Text, join) }
			return p
		},
	},
}

var windowFunctions = []*function{
	{
		signature: "running(aggregate)", takes: []need{anAggregate}, aggregate: framed(aggregate.Running),
		help:    "An aggregate over the group's rows up to this one.",
		example: `window(soFar = running(sum(qty))) select("soFar")`, result: `soFar | 2 | 3 | 8`,
	},
	{
		signature: "moving(aggregate, n)", takes: []need{anAggregate, aCountFrom(1)}, aggregate: framed(aggregate.Moving),
		help:    "An aggregate over this row and the n − 1 before it, or as many as there are.",
		example: `window(mean = moving(avg(qty), 2)) select("mean")`, result: `mean | 2 | 1.5 | 3`,
	},
	{
		signature: "rowNumber()", aggregate: places(aggregate.RowNumber),
		help:    "The row's place in its group, from 1.",
		example: `window(by(sku), n = rowNumber()) select("n")`, result: `n | 1 | 1 | 2`,
	},
	{
		signature: "rank()", aggregate: places(aggregate.Rank),
		help:    "The place of the first row that ties with this one in orderBy.",
		example: `window(orderBy(sku), rank = rank()) select("rank")`, result: `rank | 1 | 3 | 1`,
	},
	{
		signature: "denseRank()", aggregate: places(aggregate.DenseRank),
		help:    "Like rank, with no gaps after ties.",
		example: `window(orderBy(sku), rank = denseRank()) select("rank")`, result: `rank | 1 | 2 | 1`,
	},
	{
		signature: "lag(x[, n])", takes: []need{aValue, aCountFrom(0)}, aggregate: places(aggregate.Lag),
		help:    "The x of the row before, or of that n rows before, or null.",
		example: `window(change = qty - lag(qty)) select("change")`, result: `change | null | -1 | 4`,
	},
	{
		signature: "lead(x[, n])", takes: []need{aValue, aCountFrom(0)}, aggregate: places(aggregate.Lead),
		help:    "The x of a later row, or null.",
		example: `window(next = lead(sku)) select("next")`, result: `next | "B" | "A" | null`,
	},
	{
		signature: "fillDown(x)", takes: []need{aValue}, aggregate: places(aggregate.FillDown),
		help:    "The latest x that is not null.",
		example: `window(note = fillDown(note)) select("note")`, result: `note | "rush" | "rush" | "rush"`,
	},
}

func (c *call) constantAt(arg int) table.Value { return ConstantOf(c.syntax.Args[arg], c.info) }

func (c *call) part(fn aggregate.Function, k kind) *part {
	p := &part{Call: aggregate.Call{Function: fn, Type: k.typ}, kind: k}
	p.Fail = func(err error) error { return c.failure(noRow, "%v", err) }
	for _, arg := range c.args {
		if arg != nil {
			p.args = append(p.args, arg)
		}
	}
	return p
}

func counts(fn aggregate.Function) func(*call) *part {
	return func(c *call) *part { return c.part(fn, kind{typ: table.Int}) }
}

func measures(fn aggregate.Function) func(*call) *part {
	return func(c *call) *part {
		p := c.part(fn, kind{typ: table.Widen(c.args[0].typ, table.Decimal)})
		if p.Quantile = table.NewDec(5, 1); len(c.args) > 1 {
			p.Quantile = c.constantAt(1).Decimal()
		}
		return p
	}
}

func picks(fn aggregate.Function) func(*call) *part {
	return func(c *call) *part { return c.part(fn, c.args[0].kind) }
}

func lists(c *call) *part {
	if c.args[0].typ.Depth() == table.MaxListDepth {
		c.reject(c.Span, "lists are nested more than %d deep", table.MaxListDepth)
	}
	return c.part(aggregate.List, kind{typ: table.ListOf(c.args[0].typ), traits: c.args[0].traits})
}

// rowsAt returns an argument that counts rows. No group is longer than it can be.
func (c *call) rowsAt(arg int) int { return int(min(c.constantAt(arg).Int(), math.MaxInt32)) }

func places(fn aggregate.Function) func(*call) *part {
	return func(c *call) *part {
		k := kind{typ: table.Int}
		if len(c.args) > 0 {
			k = c.args[0].kind
		}
		p := c.part(fn, k)
		if p.Frame, p.N = aggregate.Running, 1; len(c.args) > 1 {
			p.N = c.rowsAt(1)
		}
		return p
	}
}

func framed(frame aggregate.Frame) func(*call) *part {
	return func(c *call) *part {
		p := c.aggregateOf(c.syntax.Args[0])
		if p.Frame = frame; frame == aggregate.Moving {
			p.N = c.rowsAt(1)
		}
		return p
	}
}

func (b *binder) aggregateOf(n *syntax.Node) *part {
	fn := aggregatesByName[syntax.Fold(n.Name)]
	return fn.aggregate(b.bindCall(n, fn))
}
