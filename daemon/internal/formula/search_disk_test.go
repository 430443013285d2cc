package formula_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestLookupsOnDiskGiveWhatThoseInMemoryDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) *table.Batch {
		rows := make([]string, n)
		for i := range rows {
			rows[i] = fmt.Sprintf(`%d, %d, "%d.50", %d`, random.IntN(300), random.IntN(400), random.IntN(50), i)
		}
		return sdktest.Table("k:int, next:int, price:text, n:int", append(rows, "null, null, null, -1")...)
	}
	sources := map[string]*table.Batch{"rows": draw(500), "t": draw(900)}
	for _, value := range []string{
		`T.find("k", T.find("k", k).prop("next")).prop("n")`,
		`coalesce(T.find("k", k + 200), T.find("next", k)).prop("price")`,
		`if(empty(T.find("k", next)), T.find("k", 1 / (k - k + 1)).prop("n"), 1 / T.findAll("k", next).length())`,
		`T.findAll("k", k).map(T.findAsOf("k", current.prop("next"), "n", n).prop("n"))`,
		`T.findAsOf("next", k)`,
		`T.findAll("price", k / 2 * 1.0).map(current.prop("n"))`,
		`T.findAll("k", 7).map(current.prop("next")).includes(k)`,
		`T.rows().at(rowIndex()).prop("n") + rowCount()`,
	} {
		var results []string
		for _, memory := range []sdk.ByteSize{0, 1} {
			formula := strings.ReplaceAll(`appendRows(inputs().prop("input")) assert(T.find("n", 5).prop("n") == 5, "lost") setProp("x", `+value+")", "T.", `inputs().prop("t").`)
			result := flowtest.Flow{
				Text:    "[nodes.save]\ntype = 'capture'\nfrom = ['rows', 't']\nmerge = '" + formula + "'",
				Sources: sources, Options: engine.Options{Memory: memory, BatchRows: 70},
			}.Run(t.Context(), t)
			if result.Status != engine.Succeeded || strings.Contains(result.Log, "on disk") != (memory > 0) {
				t.Fatalf("%s with %d:\n%s", value, memory, result.Log)
			}
			results = append(results, sdktest.Format(result.Captured["save"]))
		}
		if results[0] != results[1] {
			t.Errorf("%s differs on disk", value)
		}
	}
}
