package table

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSparseKeysAreFoundPastTheFilter(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	column := func(n, span int) *Column {
		values := make([]int64, n)
		for i := range values {
			values[i] = int64(r.IntN(span) - span/2)
		}
		return NewInts(Int, values, nil)
	}
	keys, probes := []*Column{column(500, 3), column(500, 20_000)}, []*Column{column(50_000, 3), column(50_000, 30_000)}
	first := map[[2]int64]int32{}
	for row := keys[0].n - 1; row >= 0; row-- {
		first[[2]int64{keys[0].ints[row], keys[1].ints[row]}] = int32(row + 1)
	}
	index := NewIndex(keys...)
	if _, isUsed := index.filter.candidates(probes); !isUsed {
		t.Fatal("the index has no filter")
	}
	for row, got := range index.First(probes...) {
		if want := first[[2]int64{probes[0].ints[row], probes[1].ints[row]}] - 1; got != want {
			t.Fatalf("probe %d finds row %d, want %d", row, got, want)
		}
	}
}

func TestShortCodesAreNumberedAsOtherTextsAre(t *testing.T) {
	r, codes := rand.New(rand.NewPCG(2, 2)), []string{"", "a", "a\x00", "\x00a", "\x00", "ab", "abcdefg", "bbcdefg", "é", "abcdefgh"}
	for _, used := range []int{len(codes) - 1, len(codes)} {
		cells := NewBuilder(Text, 0)
		for range 1000 {
			cells.Append(TextValue(codes[r.IntN(used)]))
		}
		all, short, plain := cells.Finish(), NewKeySet(Text), NewKeySet(Text)
		for row, got := range short.Add(all) {
			if want := plain.Add(all.Slice(row, row+1))[0]; got != want {
				t.Fatalf("%q is key %d, want %d", all.Text(row), got, want)
			}
		}
	}
}

func TestManyCloseKeysAreKeptWhenAFarOneComes(t *testing.T) {
	near := make([]int64, 20_000)
	for i := range near {
		near[i] = int64(i)
	}
	set := NewKeySet(Int)
	set.Add(NewInts(Int, near, nil))
	if got := set.Add(NewInts(Int, []int64{1 << 40, 19_999, 7}, nil)); !slices.Equal(got, []int32{20_000, 19_999, 7}) {
		t.Errorf("the keys have the numbers %v", got)
	}
}
