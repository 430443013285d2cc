package formula

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/sdk/table"
)

var listFunctions = []*function{
	{
		signature: "first(list)", takes: []need{aList}, bind: picksAt(0),
		help: "The first element, null or not. It is null for an empty list.", example: `[7, 8, 9].first()`, result: `7`,
	},
	{
		signature: "last(list)", takes: []need{aList}, bind: picksAt(-1),
		help: "The last element.", example: `[7, 8, 9].last()`, result: `9`,
	},
	{
		signature: "at(list, i)", takes: []need{aList, aWhole}, bind: pickElement,
		help: "The element at a position, from 0; -1 is the last. It is null outside the list.", example: `[7, 8, 9].at(-2)`, result: `8`,
	},
	{
		signature: "includes(list, value)", takes: []need{aValueList, aPrintable}, bind: includes,
		help: "True if an element == the value. It is false for a null list.", example: `["A", "C"].includes(sku)`, result: `true`,
	},
	{
		signature: "unique(list)", takes: []need{aValueList}, bind: rearranges(unique),
		help: "The first of each set of elements that are ==, in order.", example: `[2, 1, 2, null, null].unique()`, result: `[2,1,null]`,
	},
	{
		signature: "sort(list)", takes: []need{anOrderedList}, bind: rearranges(sortElements),
		help: "The elements in rising order, with nulls last.", example: `[10, null, 9].sort()`, result: `[9,10,null]`,
	},
	{
		signature: "reverse(list)", takes: []need{aList},
		help: "The elements from last to first.", example: `[7, 8, 9].reverse()`, result: `[9,8,7]`,
		bind: rearranges(func(*operands) arrangement {
			return func(chosen []int32, _, start, end int) []int32 {
				chosen = appendPositions(chosen, start, end)
				slices.Reverse(chosen[len(chosen)-(end-start):])
				return chosen
			}
		}),
	},
	{
		signature: "slice(list, start[, end])", takes: []need{aList, aWhole}, bind: rearranges(slice),
		help: "The elements from start, counted from 0, up to but not including end. A negative position counts from the end.", example: `[6, 7, 8, 9].slice(1, -1)`, result: `[7,8]`,
	},
	{
		signature: "flat(list)", takes: []need{aList}, bind: flat,
		help: "Joins a list of lists into one list. It removes one level, and skips a null in place of a list.", example: `[[1, 2], null, [3]].flat()`, result: `[1,2,3]`,
	},
}

// listOf makes the node of a list literal.
func (c *call) listOf(items []*node) *node {
	k, items := c.unify(items)
	all := *c
	all.args = items
	return all.handsOn(kind{typ: table.ListOf(k.typ), rowsOf: k.rowsOf, traits: k.traits}, func(in *operands) *table.Column {
		in.reserve(4 * in.n * len(items))
		offsets, places, at := make([]int32, in.n+1), make([]int32, in.n*len(items)), 0
		for item, cells := range in.args {
			for i := range in.n {
				places[i*len(items)+item] = int32(at + i&mask(cells))
			}
			at += cells.Len()
		}
		for i := range offsets {
			offsets[i] = int32(i * len(items))
		}
		return table.NewLists(offsets, in.take(in.concat(k.typ, in.args), places), nil)
	})
}

// picksAt makes a function that is at with a fixed position.
func picksAt(position int64) func(*call) *node {
	return func(c *call) *node {
		c.args = append(c.args, literal(table.IntValue(position)))
		return pickElement(c)
	}
}

func pickElement(c *call) *node {
	return c.handsOn(c.args[0].element(), func(in *operands) *table.Column {
		lists, chosen := in.args[0], make([]int32, in.n)
		offsets, listMask := lists.Offsets(), mask(lists)
		places, placeMask := in.args[1].Ints(), mask(in.args[1])
		for i := range chosen {
			start, at := offsets[i&listMask], places[i&placeMask]
			size := int64(offsets[i&listMask+1] - start)
			if at < 0 {
				at += size
			}
			if chosen[i] = start + int32(at); uint64(at) >= uint64(size) {
				chosen[i] = -1
			}
		}
		for i, null := range in.nulls {
			chosen[i] |= -int32(oneIf(null))
		}
		return in.take(lists.Elems(), chosen)
	})
}

// arrangement appends the positions of the elements that row i's new list has, from those between start and end.
type arrangement func(chosen []int32, i, start, end int) []int32

func rearranges(prepare func(*operands) arrangement) func(*call) *node {
	return func(c *call) *node {
		return c.handsOn(c.args[0].kind, func(in *operands) *table.Column {
			arrange, offsets := prepare(in), make([]int32, in.n+1)
			var chosen []int32
			nulls := in.eachRow(func(i int) error {
				start, end := in.span(i)
				chosen = arrange(chosen, i, start, end)
				in.afford(4 * len(chosen))
				offsets[i+1] = int32(len(chosen))
				return nil
			})
			closeGaps(offsets)
			return withMarksOf(in.args[0], table.NewLists(offsets, in.take(in.args[0].Elems(), chosen), nulls))
		})
	}
}

func slice(in *operands) arrangement {
	return func(chosen []int32, i, start, end int) []int32 {
		place := func(arg int) int {
			if arg == len(in.args) {
				return end
			}
			at, size := in.whole(arg, i), int64(end-start)
			if at < 0 {
				at += size
			}
			return start + int(max(0, min(at, size)))
		}
		return appendPositions(chosen, place(1), place(2))
	}
}

func sortElements(in *operands) arrangement {
	return func(chosen []int32, _, start, end int) []int32 {
		for _, at := range rising(in.ctx, in.args[0].Elems().Slice(start, end)) {
			chosen = append(chosen, int32(start)+at)
		}
		return chosen
	}
}

func unique(in *operands) arrangement {
	const short, perEntry = 16, 64
	elements := in.args[0].Elems()
	same := sameness(elements, elements)
	return func(chosen []int32, _, start, end int) []int32 {
		if first := len(chosen); end-start <= short {
			for at := start; at < end; at++ {
				if !slices.ContainsFunc(chosen[first:], func(kept int32) bool { return same(int(kept), at) }) {
					chosen = append(chosen, int32(at))
				}
			}
			return chosen
		}
		seen, size := map[string]bool{}, 0
		var identity []byte
		for at := start; at < end; at++ {
			if identity = appendIdentity(identity[:0], elements.Value(at)); !seen[string(identity)] {
				seen[string(identity)], chosen = true, append(chosen, int32(at))
				size += perEntry + len(identity)
				in.afford(size)
			}
		}
		return chosen
	}
}

func includes(c *call) *node {
	// A list that is the same for every row, such as a column of a named table, is indexed once.
	const short, perKey = 16, 48
	c.refuseClash(c.args[1], c.args[0].typ.Elem())
	var index atomic.Pointer[table.Index]
	isConstant, cached := c.args[0].level == constantLevel, &c.cached
	return c.computes(table.Bool, func(in *operands) *table.Column {
		lists, values, results := in.args[0], in.args[1], make([]bool, in.n)
		var found []int32
		if start, end := in.span(0); lists.Len() == 1 && end-start <= short {
			for at := start; at < end; at++ {
				for i, same := range in.equalCells(lists.Elems().Slice(at, at+1), values, true) {
					results[i] = oneIf(results[i])|oneIf(same) != 0
				}
			}
			return table.NewBools(results, nil)
		} else if isConstant && !in.isRehearsal() {
			x, elements := index.Load(), lists.Elems().Slice(start, end)
			if x == nil && cached.Add(int64(elements.Size()+perKey*elements.Len())) <= maxCachedBytes {
				x = table.NewIndex(elements)
				index.Store(x)
			}
			if x != nil {
				found = x.Find(values)
			}
		}
		same := sameness(lists.Elems(), values)
		for i := range results {
			// Null and empty text are no keys, so they are searched for.
			if v := in.value(1, i); found != nil && !v.IsNull() && !isEmptyText(v) {
				results[i] = found[i] >= 0
				continue
			}
			in.poll()
			for at, end := in.span(i); at < end && !results[i]; at++ {
				results[i] = same(at, i&mask(values))
			}
		}
		return table.NewBools(results, nil)
	})
}

func flat(c *call) *node {
	lists := c.args[0]
	if lists.typ.Elem() == table.JSON {
		// An element that is no array counts as an array of itself.
		lists = c.onElements(lists, func(element *node) *node {
			return c.list(c.on(element).computes(table.JSON, func(in *operands) *table.Column {
				return in.texts(table.JSON, func(dst []byte, i int) ([]byte, error) {
					if strings.HasPrefix(in.text(0, i), "[") {
						return append(dst, in.text(0, i)...), nil
					}
					return append(append(append(dst, '['), in.text(0, i)...), ']'), nil
				})
			}))
		})
	}
	if !lists.typ.Elem().IsList() {
		return c.handsOn(lists.kind, func(in *operands) *table.Column { return withMarksOf(in.args[0], unstyled(in.args[0])) })
	}
	return c.on(lists).handsOn(lists.element(), func(in *operands) *table.Column {
		outer := in.compact(in.args[0])
		inner, offsets := in.compact(outer.Elems()), make([]int32, in.n+1)
		for i, at := range outer.Offsets() {
			offsets[i] = inner.Offsets()[at]
		}
		return withMarksOf(outer, table.NewLists(offsets, inner.Elems(), in.nulls))
	})
}
