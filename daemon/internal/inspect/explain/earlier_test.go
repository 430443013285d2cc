package explain_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

// The run is spelled so as to give the rows that format 1 stood for, and its manifest is then put back to that spelling.
func TestARecordingOfFormat1GivesTheRowsThatItsRunDid(t *testing.T) {
	w, findings := workflow.Load("flow.toml", []byte(`audit = true
nodes.rows.type = "given"
nodes.crossed = { type = "join", from = ["rows", "rows"], keys = ["all"], sharedColumns = "right" }
nodes.totals = { type = "formula", from = "crossed", formula = 'filterRows(true) groupBy(k, rowIndex()) setProp("n", n.sum()) removeProp("k", "all")' }`),
		workflow.NewOptions(append(ops.Types(), flowtest.Type(sdk.Spec{Type: "given", Role: sdk.Source}, func(_ context.Context, op sdk.Op) error {
			return sdk.WriteBatch(op, sdk.Out, sdktest.Table("all:int, k:text, n:int", "1, null, 5", "1, null, 7"))
		}))))
	if w == nil {
		t.Fatal(findings)
	}
	folder := t.TempDir()
	id := must(record.RunAsAsked(t.Context(), w, folder, engine.Options{})).ID
	path := filepath.Join(folder, id, "manifest.json")
	manifest := string(must(os.ReadFile(path)))
	for _, change := range [][2]string{
		{`"format":2`, `"format":1`}, {`["all"],"sharedColumns":"right"`, `["2026"]`}, {"filterRows(true)", "filterRows('k' != 'x')"}, {"k, rowIndex()", "k, 'k'"},
	} {
		if !strings.Contains(manifest, change[0]) {
			t.Fatalf("no %s in %s", change[0], manifest)
		}
		manifest = strings.Replace(manifest, change[0], change[1], 1)
	}
	must(0, os.WriteFile(path, []byte(manifest), 0o600))
	run := must(explain.New(t.Context(), must(record.Open(id, folder)), 0))
	if got := sdktest.Format(must(run.Table("totals"))); got != "n:int\n5\n7\n5\n7" {
		t.Errorf("got\n%s", got)
	}
	if story := must(run.Why(explain.Question{Node: "totals", Row: 2, Column: "n"})); len(story.Causes) == 0 {
		t.Errorf("got %+v", story)
	}
}
