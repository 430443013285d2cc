package arith

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/sdk/table"
)

func randomUniform(r *rand.Rand, n int) *table.Column {
	values, scales, size, scale := make([]int64, n), make([]uint8, n), []int{0, 3, 30, 31, 32, 53, 61, 62, 63}[r.IntN(9)], uint8(r.IntN(3)*r.IntN(11))
	for i := range values {
		values[i], scales[i] = []int64{math.MinInt64, math.MaxInt64, int64(r.Uint64())}[r.IntN(3)]>>(63-size), scale
	}
	if r.IntN(3) == 0 {
		return table.NewInts(table.Int, values, nil)
	}
	return table.NewDecimals(values, scales, nil)
}

func TestWholeColumnsAgreeWithSingleValues(t *testing.T) {
	r, fast := rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		a, b := randomUniform(r, 9), randomUniform(r, []int{1, 9}[r.IntN(2)])
		for _, o := range []*Operator{Add, Subtract, Multiply} {
			results := o.uniformColumns(a, b, nil)
			for i := 0; results != nil && i < a.Len(); i++ {
				fast++
				if want, err := o.Apply(a.Value(i), b.Value(i&Mask(b))); err != nil || results.Value(i) != want {
					t.Fatalf("%s %s %s gives %s, want %s, %v", a.Value(i), o.sign, b.Value(i&Mask(b)), results.Value(i), want, err)
				}
			}
		}
		for pattern := 1; pattern < 7; pattern++ {
			outcomes := [3]bool{pattern&1 != 0, pattern&2 != 0, pattern&4 != 0}
			for i, got := range Test(a, b, outcomes) {
				if got != outcomes[1+Compare(a.Value(i), b.Value(i&Mask(b)))] {
					t.Fatalf("%s and %s give %t for %v", a.Value(i), b.Value(i&Mask(b)), got, outcomes)
				}
			}
		}
	}
	if fast < 10_000 {
		t.Errorf("only %d cells took the short way", fast)
	}
}

func TestFewTotalsAgreeWithSingleValues(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		got, want := make([]Total, 5), make([]Total, 5)
		for range 3 {
			cells, groups := randomUniform(r, 300), make([]int32, 300)
			for i := range groups {
				groups[i] = r.Int32N(4)
				want[groups[i]] = want[groups[i]].Plus(TotalOf(cells)(i))
			}
			AddToTotals(got, groups, cells)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
