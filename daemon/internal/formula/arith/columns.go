package arith

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/weft/weft/sdk/table"
)

// narrow is a column of ints, or of decimals whose coefficients fit in 64 bits.
type narrow struct {
	coefficients []int64
	scales       []uint8
	scaleMask    int // 0 for ints, which share one scale
}

var wholeScale = []uint8{0}

func narrowOf(c *table.Column) (narrow, bool) {
	if c.Type() == table.Int {
		return narrow{c.Ints(), wholeScale, 0}, true
	}
	coefficients, scales, ok := c.Decimals()
	return narrow{coefficients, scales, -1}, ok && c.Type() == table.Decimal
}

func (c *narrow) at(i int) (int64, uint8) { return c.coefficients[i], c.scales[i&c.scaleMask] }

// Mask is what to AND a row with to get its cell of c. A column of one cell stands for that cell on every row.
func Mask(c *table.Column) int {
	if c.Len() == 1 {
		return 0
	}
	return -1
}

// Columns applies the operator to whole columns of numbers, but for the rows marked in nulls. It returns nil if any
// row needs [Operator.Apply], which words the errors and takes the slow powers.
func (o *Operator) Columns(a, b *table.Column, nulls []bool) *table.Column {
	n, aMask, bMask := max(a.Len(), b.Len()), Mask(a), Mask(b)
	typ := o.Type(a.Type(), b.Type())
	if typ == table.Float {
		x, y, results := floatsOf(a), floatsOf(b), make([]float64, n)
		for i := range results {
			if results[i] = o.floats(x[i&aMask], y[i&bMask]); !isFinite(results[i]) && (nulls == nil || !nulls[i]) {
				return nil
			}
		}
		return table.NewFloats(results, nulls)
	}
	if results := o.uniformColumns(a, b, nulls); results != nil {
		return results
	}
	if results := o.narrowColumns(a, b, nulls); results != nil || typ == table.Int || o == Pow {
		return results
	}
	results := table.NewBuilder(table.Decimal, n)
	for i := range n {
		if nulls != nil && nulls[i] {
			results.Append(table.Value{})
			continue
		}
		y := decimalAt(b, i&bMask)
		if high, low := y.Coefficient128(); o.divides && high == 0 && low == 0 {
			return nil
		}
		result, ok := o.decimals(decimalAt(a, i&aMask), y)
		if !ok {
			return nil
		}
		results.Append(table.DecimalValue(result))
	}
	return results.Finish()
}

func decimalAt(c *table.Column, i int) table.Dec {
	if c.Type() == table.Int {
		return table.NewDec(c.Ints()[i], 0)
	}
	return c.Decimal(i)
}

// narrowColumns returns nil unless every operand and result fits in 64 bits.
func (o *Operator) narrowColumns(a, b *table.Column, nulls []bool) *table.Column {
	left, leftFits := narrowOf(a)
	right, rightFits := narrowOf(b)
	if !leftFits || !rightFits || o.ints == nil {
		return nil
	}
	n, aMask, bMask := max(a.Len(), b.Len()), Mask(a), Mask(b)
	results, scales := make([]int64, n), make([]uint8, n)
	for i := range results {
		if nulls != nil && nulls[i] {
			continue
		}
		x, xScale := left.at(i & aMask)
		y, yScale := right.at(i & bMask)
		ok := y != 0 || !o.divides
		if scales[i] = max(xScale, yScale); o == Multiply {
			scales[i] = xScale + yScale
		} else if ok && xScale != yScale {
			x, y, ok = align(x, xScale, y, yScale)
		}
		if ok {
			results[i], ok = o.ints(x, y)
		}
		if !ok || scales[i] > table.MaxDigits {
			return nil
		}
	}
	if o.Type(a.Type(), b.Type()) == table.Int {
		return table.NewInts(table.Int, results, nulls)
	}
	return table.NewDecimals(results, scales, nulls)
}

func floatsOf(c *table.Column) []float64 {
	if c.Type() == table.Float {
		return c.Floats()
	}
	floats := make([]float64, c.Len())
	for i := range floats {
		floats[i] = c.Value(i).Float()
	}
	return floats
}

// Order returns a function that compares a cell of a with a cell of b, as [Compare] does. Neither may be null.
func Order(a, b *table.Column) func(i, j int) int {
	left, leftFits := narrowOf(a)
	right, rightFits := narrowOf(b)
	switch {
	case a.Type() == table.Float || b.Type() == table.Float:
		x, y := floatsOf(a), floatsOf(b)
		return func(i, j int) int { return cmp.Compare(x[i], y[j]) }
	case !leftFits || !rightFits:
		return func(i, j int) int { return Compare(a.Value(i), b.Value(j)) }
	}
	return func(i, j int) int {
		x, xScale := left.at(i)
		y, yScale := right.at(j)
		if xScale == yScale {
			return cmp.Compare(x, y)
		}
		return table.NewDec(x, int(xScale)).Compare(table.NewDec(y, int(yScale)))
	}
}

// Sum adds the cells of c from start up to end, as the type typ, and counts them. It skips nulls.
func Sum(c *table.Column, start, end int, typ table.Type) (sum table.Value, count int, err error) {
	var total int64
	var scale uint8
	cells, fits := narrowOf(c)
	for ; fits && start < end; start++ {
		if c.IsNull(start) {
			continue
		}
		x, xScale := cells.at(start)
		x, next, aligned := align(x, xScale, total, scale)
		next, added := addInts(x, next)
		if !aligned || !added {
			break
		}
		total, scale, count = next, max(scale, xScale), count+1
	}
	switch typ {
	case table.Int:
		sum = table.IntValue(total)
	case table.Decimal:
		sum = table.DecimalValue(table.NewDec(total, int(scale)))
	default:
		sum = table.FloatValue(0)
	}
	for ; start < end && err == nil; start++ {
		if !c.IsNull(start) {
			sum, err = Add.Apply(sum, c.Value(start))
			count++
		}
	}
	return sum, count, err
}

// OnOneScale returns the coefficients that a column of ints or decimals has at its largest scale, or nil if any would
// not fit in 64 bits.
func OnOneScale(c *table.Column) (coefficients []int64, scale uint8) {
	cells, fits := narrowOf(c)
	if !fits || c.Len() == 0 {
		return nil, 0
	}
	scale = cells.scales[0]
	if bytes.Count(cells.scales, cells.scales[:1]) == len(cells.scales) {
		return cells.coefficients, scale
	}
	scale, coefficients = slices.Max(cells.scales), make([]int64, c.Len())
	for i, x := range cells.coefficients {
		if _, coefficients[i], fits = align(0, scale, x, cells.scales[i]); !fits && !c.IsNull(i) {
			return nil, 0
		}
	}
	return coefficients, scale
}
