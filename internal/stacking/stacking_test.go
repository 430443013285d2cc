package stacking_test

import (
	"slices"
	"testing"

	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestColumnsAreMatchedByNameAndWidened(t *testing.T) {
	first := sdktest.Table("Id:int, at:date, x:int, l:list<int>, a:int, A:int", `1, "2026-03-01", 5, [1], 1, 2`)
	second := sdktest.Table(" id :decimal, at:timestamp, x:bool, l:list<decimal>, a :int", `1.50, null, true, [2.0], 3`)
	stack := stacking.New(first.Schema(), second.Schema())
	a, _ := stack.Fit(0, first)
	b, _ := stack.Fit(1, second)
	want := `Id:decimal, at:timestamp, x:text, l:list<decimal>, a:int, A:int, a :int
1, "2026-03-01T00:00:00Z", "5", [1], 1, 2, null
1.50, null, "true", [2.0], null, null, 3`
	if got := sdktest.Format(table.Concat(stack.Schema(), a, b)); got != want || !slices.Equal(stack.AsText(), []string{"x"}) {
		t.Fatalf("%s\nas text: %v", got, stack.AsText())
	}
}
