package formula

import (
	"slices"

	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/sdk/table"
)

var perElementFunctions = []*function{
	{
		signature: "filter(list, test)", takes: []need{aList, aTest.as(perElementRole)}, bind: filter,
		help: "The elements for which the test is true. The test sees each as current.", example: `[1, 2, 3].filter(current >= qty)`, result: `[2,3]`,
	},
	{
		signature: "map(list, value)", takes: []need{aList, anything.as(perElementRole)}, bind: mapElements,
		help: "The list of the value for each element, which it sees as current.", example: `[1, 2, 3].map(current * qty)`, result: `[2,4,6]`,
	},
	{
		signature: "some(list, test)", takes: []need{aList, aTest.as(perElementRole)}, bind: quantifier(true),
		help: "True if the test is true for any element.", example: `[1, 2, 3].some(current > 2)`, result: `true`,
	},
	{
		signature: "every(list, test)", takes: []need{aList, aTest.as(perElementRole)}, bind: quantifier(false),
		help: "True if the test is true for every element, and for an empty list.", example: `[1, 2, 3].every(current > 2)`, result: `false`,
	},
	{
		signature: "minBy(list, key)", takes: []need{aList, anOrdered.as(perElementRole)}, bind: extremeBy(-1),
		help: "The first element with the least key. Elements whose key is null are skipped.", example: `["pear", "fig", "yam"].minBy(current.length())`, result: `"fig"`,
	},
	{
		signature: "maxBy(list, key)", takes: []need{aList, anOrdered.as(perElementRole)}, bind: extremeBy(1),
		help: "The first element with the greatest key.", example: `inputs().prop("prices").rows().maxBy(current.prop("cost")).prop("sku")`, result: `"B"`,
	},
}

// compact returns the same lists with no element that is in none of them.
func (m *meter) compact(lists *table.Column) *table.Column {
	offsets := lists.Offsets()
	for i, null := range lists.Nulls() {
		if null && offsets[i] != offsets[i+1] {
			rows := positions(0, lists.Len())
			for row := range rows {
				if lists.IsNull(row) {
					rows[row] = -1
				}
			}
			return m.take(lists, rows).WithStyles(lists.Styles())
		}
	}
	elements := lists.Elems().Slice(int(offsets[0]), int(offsets[lists.Len()]))
	return table.NewLists(arrowio.FromZero(offsets), elements, lists.Nulls()).WithStyles(lists.Styles())
}

// overElements makes the node that evaluates the second argument for the elements of all the first's lists at once.
// finish gets the lists, compact, and a result for each of their elements.
func (c *call) overElements(k kind, finish func(f *frame, lists, results *table.Column) *table.Column) *node {
	slot, list, body := c.innermostSlot(), c.args[0], c.args[1]
	return c.gives(k, func(f *frame) *table.Column {
		lists := f.compact(f.fill(f.eval(list)))
		elements, offsets := lists.Elems(), lists.Offsets()
		f.reserve(4 * elements.Len())
		// An element's row is the number of lists that end at or before it.
		owners := make([]int32, elements.Len()+1)
		for _, end := range offsets[1:] {
			owners[end]++
		}
		owners = owners[:elements.Len()]
		ended := int32(0)
		for at, ending := range owners {
			ended += ending
			owners[at] = ended
		}
		var parts []*table.Column
		var p pace
		for done := 0; done < len(owners); {
			done += f.piece(&p, len(owners)-done, func(n int) {
				inner := &frame{meter: f.meter, n: n, parent: f, rows: owners[done : done+n]}
				inner.write(slot, elements.Slice(done, done+n))
				results := inner.fill(inner.eval(body))
				inner.passFaults()
				parts = append(parts, results)
			})
		}
		return finish(f, lists, f.concat(body.typ, parts))
	})
}

func mapElements(c *call) *node {
	body := c.args[1]
	return c.overElements(kind{typ: table.ListOf(body.typ), rowsOf: body.rowsOf, traits: body.traits}, func(_ *frame, lists, results *table.Column) *table.Column {
		return withMarksOf(lists, table.NewLists(lists.Offsets(), results, lists.Nulls()))
	})
}

// onElements converts each element of a list, which keeps its style.
func (c *call) onElements(list *node, convert func(element *node) *node) *node {
	outer := c.variables
	defer func() { c.variables = outer }()
	element := c.declare("", list.element())
	element.span = list.span
	mapping := c.on(list)
	mapping.args = []*node{list, convert(element)}
	return mapping.overElements(kind{typ: table.ListOf(mapping.args[1].typ)}, func(_ *frame, lists, results *table.Column) *table.Column {
		return table.NewLists(lists.Offsets(), results, lists.Nulls()).WithStyles(lists.Styles())
	})
}

func filter(c *call) *node {
	return c.overElements(c.args[0].kind, func(f *frame, lists, truths *table.Column) *table.Column {
		f.reserve(8 * truths.Len())
		kept, keptBefore, count := make([]int32, truths.Len()), make([]int32, truths.Len()+1), 0
		for at, holds := range trueCells(truths) {
			kept[count] = int32(at)
			count += oneIf(holds)
			keptBefore[at+1] = int32(count)
		}
		if count == truths.Len() {
			return lists
		}
		offsets := make([]int32, f.n+1)
		for row, at := range lists.Offsets() {
			offsets[row] = keptBefore[at]
		}
		return table.NewLists(offsets, f.take(lists.Elems(), kept[:count]), lists.Nulls()).WithStyles(lists.Styles())
	})
}

// quantifier makes some, which one true element decides, or every, which one that is not true decides.
func quantifier(deciding bool) func(*call) *node {
	return func(c *call) *node {
		return c.overElements(kind{typ: table.Bool}, func(f *frame, lists, truths *table.Column) *table.Column {
			offsets, holds, results := lists.Offsets(), trueCells(truths), make([]bool, f.n)
			for row := range results {
				results[row] = slices.Contains(holds[offsets[row]:offsets[row+1]], deciding) == deciding
			}
			return table.NewBools(results, lists.Nulls())
		})
	}
}

func extremeBy(sign int) func(*call) *node {
	return func(c *call) *node {
		return c.overElements(c.args[0].element(), func(f *frame, lists, keys *table.Column) *table.Column {
			return f.take(lists.Elems(), extremes(lists.Offsets(), keys, sign))
		})
	}
}

// extremes returns the position of each list's first least key, for a sign of -1, or first greatest; or else -1.
func extremes(offsets []int32, keys *table.Column, sign int) []int32 {
	order, chosen := sorting.Order(keys, keys), make([]int32, len(offsets)-1)
	for row := range chosen {
		best := -1
		for at := int(offsets[row]); at < int(offsets[row+1]); at++ {
			if !keys.IsNull(at) && (best < 0 || order(at, best) == sign) {
				best = at
			}
		}
		chosen[row] = int32(best)
	}
	return chosen
}
