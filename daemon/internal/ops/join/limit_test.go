package join_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// keyTable has rows that go round so many different keys.
func keyTable(rows, keys int) *table.Batch {
	cells := make([]int64, rows)
	for i := range cells {
		cells[i] = int64(i % keys)
	}
	return table.NewBatch(table.Schema{{Name: "k", Type: table.Int}}, []*table.Column{table.NewInts(table.Int, cells, nil)}, rows)
}

func TestRepeatedKeysFailBeforeARowIsWritten(t *testing.T) {
	const fails = -1
	for name, c := range map[string]struct {
		left, right *table.Batch
		limit       string
		rows        int
	}{
		"one key, by default":       {keyTable(100_000, 1), keyTable(100_000, 1), "", fails},
		"many keys, by default":     {keyTable(400_000, 100), keyTable(30_000, 100), "", fails},
		"one past the limit":        {keyTable(6, 2), keyTable(4, 2), "outputRowLimit = 11", fails},
		"one left row, repeated":    {keyTable(1, 1), keyTable(5, 1), "outputRowLimit = 4", fails},
		"the limit itself":          {keyTable(6, 2), keyTable(4, 2), "outputRowLimit = 12", 12},
		"no limit":                  {keyTable(6, 2), keyTable(4, 2), "outputRowLimit = 0", 12},
		"one match for a left row":  {keyTable(50, 2), keyTable(4, 4), "outputRowLimit = 3", 50},
		"repeats that do not match": {keyTable(2, 2), table.Concat(keyTable(0, 1).Schema(), keyTable(4, 4), keyTable(4, 4).Slice(2, 4)), "outputRowLimit = 1", 2},
	} {
		for _, plan := range []string{"buildSide = 'right'", "buildSide = 'left'", "buildSide = 'left'\norder = 'any'"} {
			for _, memory := range []sdk.ByteSize{0, 1} {
				t.Run(fmt.Sprint(name, "/", plan, "/", memory), func(t *testing.T) {
					seen := 0
					counter := flowtest.Type(sdk.Spec{Type: "counter"}, func(ctx context.Context, op sdk.Op) error {
						rows, err := op.Rows(ctx)
						if err != nil {
							return err
						}
						return table.Each(rows, func(batch *table.Batch) error { seen += batch.Len(); return nil })
					})
					result := flowtest.Flow{
						Text:    "[nodes.count]\ntype = 'counter'\nfrom = 'it'\n[nodes.it]\ntype = 'join'\nfrom = ['a', 'b']\nkeys = ['k']\n" + c.limit + "\n" + plan,
						Sources: map[string]*table.Batch{"a": c.left, "b": c.right}, Types: []sdk.NodeType{counter},
						Options: engine.Options{BatchRows: max(1, c.left.Len()/100), Memory: memory},
					}.Run(t.Context(), t)
					failure := result.Node("it").Error
					if seen != max(0, c.rows) || (failure != nil) != (c.rows == fails) {
						t.Fatalf("%d rows were written:\n%s", seen, result.Log)
					}
					if failure != nil && (failure.Code != "outputRowLimit" || !strings.Contains(failure.Message, "at the key ")) {
						t.Fatal(failure)
					}
				})
			}
		}
	}
}
