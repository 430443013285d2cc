package sorting

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/sdk/table"
)

func TestRadixSortAgreesWithComparing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draws := []func() table.Value{
		func() table.Value { return table.IntValue(int64(random.IntN(5))) },
		func() table.Value {
			return table.IntValue([]int64{math.MinInt64, math.MaxInt64, int64(random.Uint64())}[random.IntN(3)])
		},
		func() table.Value {
			return table.DecimalValue(table.NewDec(int64(random.IntN(200)-100), random.IntN(3)))
		},
		func() table.Value { return table.DecimalValue(table.NewDec(int64(random.Uint64()), random.IntN(20))) },
		func() table.Value {
			return table.FloatValue([]float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, random.NormFloat64()}[random.IntN(5)])
		},
		func() table.Value { return table.BoolValue(random.IntN(2) == 0) },
		func() table.Value {
			return table.TextValue(strings.Repeat("a", []int{0, 6, 7, 13, 300}[random.IntN(5)]) + []string{"", "\x00", "a", "é", "b\x00"}[random.IntN(5)])
		},
	}
	for round := range 200 {
		n := []int{0, 5, 30, 700}[round%4]
		if round < 2 {
			n = 2 * manyRows
		}
		var keys []*table.Column
		var descending []bool
		for range 1 + random.IntN(3) {
			draw := draws[random.IntN(len(draws))]
			cells := table.NewBuilder(draw().Type(), n)
			for range n {
				cells.Append([]table.Value{{}, draw()}[min(1, random.IntN(9))])
			}
			keys, descending = append(keys, cells.Finish()), append(descending, random.IntN(2) == 0)
		}
		rows := Rows(t.Context(), keys, descending)
		if len(rows) != n || len(slices.Compact(slices.Clone(rows))) != n || !slices.IsSortedFunc(rows, func(i, j int32) (sign int) {
			for k, key := range keys {
				sign = cmp.Or(sign, compareCells(key, int(i), key, int(j), descending[k]))
			}
			return cmp.Or(sign, cmp.Compare(i, j))
		}) {
			t.Fatalf("round %d is out of order, with a first key of %s", round, keys[0].Type())
		}
	}
}
