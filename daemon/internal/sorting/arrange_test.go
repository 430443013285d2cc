package sorting

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/sdk/table"
)

func TestALargeTableKeepsEachRowWholeThroughASort(t *testing.T) {
	const n = 120_000
	r, schema := rand.New(rand.NewPCG(1, 1)), table.Schema{{Name: "key", Type: table.Int}, {Name: "text", Type: table.Text}}
	sorter := NewSorter(t.Context(), schema, []Key{{Column: 0}})
	defer sorter.Close()
	for keys := r.Perm(n); len(keys) > 0; {
		size := min(len(keys), 1+r.IntN(3000))
		ints, texts, origins := make([]int64, size), table.NewBuilder(table.Text, size), make([]table.Origin, size)
		for i, key := range keys[:size] {
			ints[i], origins[i].Row = int64(key), uint64(key)
			texts.Append(table.TextValue(fmt.Sprintf("%060d", key)))
		}
		if err := sorter.Write(table.NewBatch(schema, []*table.Column{table.NewInts(table.Int, ints, nil), texts.Finish()}, size).WithOrigins(origins)); err != nil {
			t.Fatal(err)
		}
		keys = keys[size:]
	}
	sorted, err := sorter.Sorted(len(schema))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := table.ReadAll(sorted)
	if err != nil || rows.Len() != n {
		t.Fatalf("got %d rows, and %v", rows.Len(), err)
	}
	for row, key := range rows.Column(0).Ints() {
		if key != int64(row) || rows.Column(1).Text(row) != fmt.Sprintf("%060d", row) || rows.Origins()[row].Row != uint64(row) {
			t.Fatalf("row %d has the key %d, the text %s and the origin %v", row, key, rows.Column(1).Text(row), rows.Origins()[row])
		}
	}
}
