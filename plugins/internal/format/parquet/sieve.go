package parquet

import (
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// sieve drops the rows of a step that fail a filter, before their other cells are copied. It lets a row pass wherever
// judging would cost more than it saves.
type sieve struct {
	tests  []columnTest
	pairs  []pairTest
	chosen []int32
	passes []bool
}

// columnTest is the filters that compare one column with constants.
type columnTest struct {
	*columnReader
	judges     []judge
	nullPasses bool
}

// judge clears the flags of the cells that fail.
type judge func(cells *table.Column, passes []bool)

// pairTest compares two columns whose ints are in one unit.
type pairTest struct {
	left, right *columnReader
	passing     outcomes
}

func newSieve(filters []sdk.Filter, columns table.Schema, readers []*columnReader) (s sieve) {
	readerOf := func(name string) *columnReader {
		at := slices.IndexFunc(readers, func(c *columnReader) bool { return c.at == columns.Find(name) })
		if at < 0 || !readers[at].isPlain() || readers[at].typ == table.Float {
			return nil
		}
		return readers[at]
	}
	for _, filter := range filters {
		c := readerOf(filter.Column)
		if c == nil {
			continue
		}
		if filter.Other != "" {
			if other := readerOf(filter.Other); other != nil && c.typ == other.typ && c.typ != table.Text && c.scale() == other.scale() {
				s.pairs = append(s.pairs, pairTest{c, other, passing[filter.Comparison]})
			}
			continue
		}
		judge := judgeOf(c.field, filter)
		if judge == nil {
			continue
		}
		at := slices.IndexFunc(s.tests, func(t columnTest) bool { return t.columnReader == c })
		if at < 0 {
			at, s.tests = len(s.tests), append(s.tests, columnTest{columnReader: c, nullPasses: true})
		}
		s.tests[at].judges, s.tests[at].nullPasses = append(s.tests[at].judges, judge), s.tests[at].nullPasses && filter.Comparison == "!="
	}
	return s
}

func (c *field) scale() int {
	if decimal, isDecimal := c.leaves[0].column.LogicalType().(schema.DecimalLogicalType); isDecimal {
		return int(decimal.Scale())
	}
	return 0
}

// judgeOf returns nil for a filter that is not worth it.
func judgeOf(c *field, filter sdk.Filter) judge {
	const mostValues = 16
	values, passing := valuesOf(c.typ, filter), passing[filter.Comparison]
	if len(values) > mostValues || slices.ContainsFunc(values, func(v table.Value) bool { return v.Type() == table.Float }) {
		return nil
	}
	if c.typ == table.Text {
		return func(cells *table.Column, passes []bool) {
			for i := range passes {
				passes[i] = passes[i] && slices.ContainsFunc(values, func(v table.Value) bool { return passing[1+strings.Compare(cells.Text(i), v.Text())] })
			}
		}
	}
	// The stored ints that are less than a value, the same and greater are each a range.
	var ranges [][2]int64
	for _, v := range values {
		for outcome, passes := range passing {
			if from, to, isAny := c.storedRange(v, outcome-1); passes && isAny {
				ranges = append(ranges, [2]int64{from, to})
			}
		}
	}
	return func(cells *table.Column, passes []bool) {
		for i, n := range cells.Ints() {
			within := 0
			for _, r := range ranges {
				within |= oneIf(uint64(n-r[0]) <= uint64(r[1]-r[0]))
			}
			passes[i] = within&oneIf(passes[i]) != 0
		}
	}
}

// storedRange returns the first and the last stored int whose cell compares with v by that sign.
func (c *field) storedRange(v table.Value, sign int) (from, to int64, isAny bool) {
	least, most := int64(math.MinInt64), int64(math.MaxInt64)
	if c.typ == table.Date {
		least, most = math.MinInt32, math.MaxInt32
	}
	signAt := func(n int64) int {
		if c.typ.IsTime() {
			return table.NewInts(c.typ, []int64{n}, nil).Value(0).Time().Compare(v.Time())
		}
		return table.NewDec(n, c.scale()).Compare(v.Decimal())
	}
	// first returns the least int from which on a test holds, or else the greatest of all.
	first := func(holds func(int64) bool) int64 {
		low, high := least, most
		for low < high {
			if middle := low + int64(uint64(high-low)/2); holds(middle) {
				high = middle
			} else {
				low = middle + 1
			}
		}
		return low
	}
	from, to = first(func(n int64) bool { return signAt(n) >= sign }), first(func(n int64) bool { return signAt(n) > sign })
	if signAt(to) > sign {
		to--
	}
	return from, to, signAt(from) == sign
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// choose returns those of a step's n rows that may pass, or nil for all.
func (s *sieve) choose(n int) []int32 {
	if len(s.tests)+len(s.pairs) == 0 {
		return nil
	}
	s.chosen = countUp(resized(s.chosen, n))
	chosen := s.chosen
	for _, t := range s.tests {
		if t.isPaged() && len(chosen) > 0 {
			chosen = t.narrow(chosen, s.verdicts(t))
		}
	}
	for _, t := range s.pairs {
		if t.left.isPaged() && t.right.isPaged() {
			chosen = t.narrow(chosen)
		}
	}
	if len(chosen) == n {
		return nil
	}
	return chosen
}

// verdicts says whether null passes, and then whether each of the step's cells does. A dictionary is judged once.
func (s *sieve) verdicts(t columnTest) []bool {
	c, passes := &t.cursor, &s.passes
	if c.usesDictionary {
		if passes = &c.verdicts; len(*passes) > 0 {
			return *passes
		}
	}
	*passes = resized(*passes, 1+c.cells.Len())
	for i := range *passes {
		(*passes)[i] = true
	}
	(*passes)[0] = t.nullPasses
	for _, judge := range t.judges {
		judge(c.cells, (*passes)[1:])
	}
	return *passes
}

// narrow writes each row and counts only those that pass, since a branch would be too hard to predict.
func (t columnTest) narrow(chosen []int32, verdicts []bool) []int32 {
	kept, rows := 0, t.cursor.rows
	for _, row := range chosen {
		cell := row
		if rows != nil {
			cell = rows[row]
		}
		chosen[kept] = row
		kept += oneIf(verdicts[cell+1])
	}
	return chosen[:kept]
}

func (t pairTest) narrow(chosen []int32) []int32 {
	lefts, leftRows, rights, rightRows := t.left.cursor.cells.Ints(), t.left.cursor.rows, t.right.cursor.cells.Ints(), t.right.cursor.rows
	kept := 0
	for _, row := range chosen {
		left, right := row, row
		if leftRows != nil {
			left = leftRows[row]
		}
		if rightRows != nil {
			right = rightRows[row]
		}
		chosen[kept] = row
		if left|right < 0 {
			kept++
			continue
		}
		a, b := lefts[left], rights[right]
		kept += oneIf(t.passing[oneIf(a >= b)+oneIf(a > b)])
	}
	return chosen[:kept]
}
