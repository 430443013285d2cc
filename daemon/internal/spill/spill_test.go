package spill_test

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func ints(columns ...[]int64) *table.Batch {
	var schema table.Schema
	var built []*table.Column
	for i, values := range columns {
		schema, built = append(schema, table.Field{Name: string(rune('a' + i)), Type: table.Int}), append(built, table.NewInts(table.Int, values, nil))
	}
	return table.NewBatch(schema, built, len(columns[0]))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMergingIsAStableSortOverAnyNumberOfRuns(t *testing.T) {
	for runs, longest := range map[int]int{0: 0, 3: 100_000, 40: 9000, 700: 30} {
		random := rand.New(rand.NewPCG(1, uint64(runs)))
		sorted := spill.NewRuns(t.Context(), ints(nil, nil).Schema(), spill.ByPosition)
		defer sorted.Close()
		var want [][2]int64
		for range runs {
			var serials, keys []int64
			for range random.IntN(longest) {
				keys = append(keys, random.Int64N(500)<<(31*random.IntN(3))>>9+random.Int64N(9))
			}
			for _, key := range slices.Sorted(slices.Values(keys)) {
				serials, want = append(serials, int64(len(want))), append(want, [2]int64{int64(len(want)), key})
			}
			slices.Sort(keys)
			must(0, sorted.Begin().Write(ints(serials, keys)))
		}
		slices.SortStableFunc(want, func(a, b [2]int64) int { return cmp.Compare(a[1], b[1]) })
		got := must(table.ReadAll(must(sorted.Merge())))
		if !slices.EqualFunc(got.Column(0).Ints(), want, func(serial int64, row [2]int64) bool { return serial == row[0] }) {
			t.Errorf("%d runs came back in another order", runs)
		}
	}
}

func TestAShuffleKeepsEachKeyTogetherAndInOrder(t *testing.T) {
	const rows, share = 400_000, 70 << 10
	random, keys := rand.New(rand.NewPCG(3, 4)), make([]int64, rows)
	for i := range keys {
		keys[i] = max(0, random.Int64N(60_000)-10_000) // 0 is far more common than any other
	}
	hasher := table.NewKeySet(table.Int)
	shuffle := spill.NewShuffle(t.Context(), spill.NewBudget(8*share), ints(keys).Schema(), func(b *table.Batch) []int32 { return hasher.Hash(b.Column(0)) })
	defer shuffle.Close()
	for chunk := range slices.Chunk(keys, 9000) {
		must(0, shuffle.Write(ints(chunk)))
	}
	seen, partOf := 0, map[int64]*table.Batch{}
	must(0, shuffle.Each(func(reader table.Reader) error {
		part := must(table.ReadAll(reader))
		own, positions := part.Column(0).Ints(), part.Column(1).Ints()
		if !slices.IsSorted(positions) || (part.Size() > share && !slices.Contains(own, 0)) {
			t.Fatalf("a part of %d bytes is out of order or too large", part.Size())
		}
		for i, key := range own {
			if partOf[key] = cmp.Or(partOf[key], part); partOf[key] != part || keys[positions[i]] != key {
				t.Fatalf("the key %d is in two parts, or at the wrong position", key)
			}
		}
		seen += part.Len()
		return nil
	}))
	if seen != rows {
		t.Fatalf("%d rows came back", seen)
	}
}

func TestSpilledRowsHaveNoNameOnDisk(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	file := spill.OnDisk()
	defer file.Close()
	must(0, file.Write(ints([]int64{1})))
	if left, _ := filepath.Glob(folder + "/*"); len(left) > 0 {
		t.Fatal(left)
	}
	t.Setenv("TMPDIR", folder+"/missing")
	if err := spill.OnDisk().Write(ints([]int64{1})); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Fatal(err)
	}
}

func TestATableOnDiskGivesBackAnyCell(t *testing.T) {
	three := sdktest.Table("n:null, b:bool, i:int, d:decimal, f:float, t:text, day:date, at:timestamp, y:bytes, j:json, l:list<list<text>>",
		`null, true, -1, -1234567890123456789012345678.9012345678, -0.1, "`+strings.Repeat("é", 900)+`", "1969-12-31", "2026-03-01T09:30:00.000001Z", "AAE=", {"a":[1]}, [["x",null],null,[]]`,
		`null, null, null, null, null, null, null, null, null, null, null`,
		`null, false, 0, 1.50, 1e300, "", "9999-12-31", "1900-01-01T00:00:00Z", "", "x", []`)
	random := rand.New(rand.NewPCG(5, 6))
	anyOf := func(n int32) []int32 {
		rows := make([]int32, 500)
		for i := range rows {
			rows[i] = random.Int32N(n+1) - 1
		}
		return rows
	}
	whole, onDisk := three.Take(anyOf(3)), spill.NewTable(three.Schema(), spill.OnDisk())
	defer onDisk.Close()
	must(0, errors.Join(onDisk.Write(whole.Slice(0, 333)), onDisk.Write(whole.Slice(333, 500))))
	rows := append(anyOf(500), 7, 7, 8)
	if sdktest.Format(must(onDisk.Take(rows, nil, func(int) {}))) != sdktest.Format(whole.Take(rows)) {
		t.Fatal("other cells came back")
	}
}

func TestPairsBringMatchingRowsTogetherInPartsThatFit(t *testing.T) {
	random, keys := rand.New(rand.NewPCG(7, 8)), make([]int64, 400_000)
	for i := range keys {
		keys[i] = random.Int64N(1e9)
	}
	hasher, budget := table.NewKeySet(table.Int), spill.NewBudget(1)
	var sides [2]*spill.Shuffle
	for i := range sides {
		sides[i] = spill.NewShuffle(t.Context(), budget, ints(keys).Schema(), func(b *table.Batch) []int32 { return hasher.Hash(b.Column(0)) })
		defer sides[i].Close()
		must(0, sides[i].Write(ints(keys)))
	}
	rows := 0
	must(0, spill.Pairs(sides[0], sides[1], func(a, b *table.Batch) error {
		if rows += a.Len(); !slices.Equal(spill.Positions(a), spill.Positions(b)) || a.Size()+b.Size() > 64<<10 {
			t.Fatalf("a pair has %d and %d rows", a.Len(), b.Len())
		}
		return nil
	}))
	if rows != len(keys) {
		t.Errorf("got %d rows", rows)
	}
}
