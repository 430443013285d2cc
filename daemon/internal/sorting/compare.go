// Package sorting puts rows in order: nulls last, and ties as they were.
package sorting

import (
	"cmp"
	"strings"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

const (
	numberRank = iota
	textRank
	otherRank
)

func jsonRank(unwrapped table.Value) int {
	switch {
	case unwrapped.Type().IsNumber():
		return numberRank
	case unwrapped.Type() == table.Text:
		return textRank
	}
	return otherRank
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// Order returns a function that gives -1, 0 or 1 for a cell of a and a cell of b, neither of which is null.
// The columns are both numbers, or have one type.
func Order(a, b *table.Column) func(i, j int) int {
	switch typ := a.Type(); {
	case typ == table.Int && b.Type() == table.Int, typ.IsTime():
		x, y := a.Ints(), b.Ints()
		return func(i, j int) int { return cmp.Compare(x[i], y[j]) }
	case typ.IsNumber():
		return arith.Order(a, b)
	case typ == table.Bool:
		return func(i, j int) int { return compareBools(a.Bools()[i], b.Bools()[j]) }
	case typ == table.JSON:
		return func(i, j int) int {
			x, y := convert.Unwrap(a.Value(i)), convert.Unwrap(b.Value(j))
			if jsonRank(x) == numberRank && jsonRank(y) == numberRank {
				return arith.Compare(x, y)
			}
			return cmp.Or(cmp.Compare(jsonRank(x), jsonRank(y)), strings.Compare(x.String(), y.String()))
		}
	case typ.IsList():
		return listOrder(a, b)
	}
	return func(i, j int) int { return strings.Compare(a.Text(i), b.Text(j)) }
}

// listOrder compares lists element by element, as words are compared letter by letter.
func listOrder(a, b *table.Column) func(i, j int) int {
	x, y := a.Elems(), b.Elems()
	order := Order(x, y)
	return func(i, j int) int {
		xAt, xEnd, yAt, yEnd := int(a.Offsets()[i]), int(a.Offsets()[i+1]), int(b.Offsets()[j]), int(b.Offsets()[j+1])
		for ; xAt < xEnd && yAt < yEnd; xAt, yAt = xAt+1, yAt+1 {
			sign := compareBools(x.IsNull(xAt), y.IsNull(yAt))
			if sign == 0 && !x.IsNull(xAt) {
				sign = order(xAt, yAt)
			}
			if sign != 0 {
				return sign
			}
		}
		return cmp.Compare(xEnd-xAt, yEnd-yAt)
	}
}

// AreOrdered reports whether two unwrapped json values are both numbers or both texts.
func AreOrdered(a, b table.Value) bool { return jsonRank(a) == jsonRank(b) && jsonRank(a) != otherRank }

// Compare orders two values of one column that are not null.
func Compare(a, b table.Value) int {
	switch typ := a.Type(); {
	case typ == table.Int, typ == table.Bool, typ.IsTime():
		return cmp.Compare(a.Int(), b.Int())
	case typ.IsNumber():
		return arith.Compare(a, b)
	case typ == table.Text, typ == table.Bytes:
		return strings.Compare(a.Text(), b.Text())
	}
	return Order(table.Repeat(a, 1), table.Repeat(b, 1))(0, 0)
}

// NullsLast orders the cells of one column, any of which may be null.
func NullsLast(cells *table.Column, descending bool) func(i, j int) int {
	order, nulls := Order(cells, cells), cells.Nulls()
	return func(i, j int) int {
		switch {
		case nulls != nil && (nulls[i] || nulls[j]):
			return compareBools(nulls[i], nulls[j])
		case descending:
			return order(j, i)
		}
		return order(i, j)
	}
}

// compareCells is [NullsLast] for one cell of each of two columns.
func compareCells(a *table.Column, i int, b *table.Column, j int, descending bool) int {
	if a.IsNull(i) || b.IsNull(j) {
		return compareBools(a.IsNull(i), b.IsNull(j))
	}
	if descending {
		return Compare(b.Value(j), a.Value(i))
	}
	return Compare(a.Value(i), b.Value(j))
}
