package explain_test

import (
	"context"
	"reflect"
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

func TestASendersLineageIsThatOfItsRowsWhetherOrNotItMaySend(t *testing.T) {
	load := func() *workflow.Workflow {
		w, findings := workflow.Load("flow.toml", []byte(`audit = true
nodes.rows.type = "given"
nodes.allowed.type = "given"
nodes.kept = { type = "join", from = ["rows", "allowed"], joinType = "inner", keys = ["n"], outputFields = [{ side = "left", field = "n" }] }
nodes.sent = { type = "send", from = "kept" }`), workflow.NewOptions(append(ops.Types(),
			flowtest.Type(sdk.Spec{Type: "given", Role: sdk.Source}, func(_ context.Context, op sdk.Op) error {
				return sdk.WriteBatch(op, sdk.Out, sdktest.Table("n:int", "1"))
			}),
			flowtest.Type(sdk.Spec{Type: "send"}, func(ctx context.Context, op sdk.Op) error {
				rows := must(readAll(ctx, op))
				if err := op.Permit(ctx, sdk.Unrepeatable); err != nil {
					return err
				}
				return sdk.WriteReceipt(op, int64(rows.Len()), "somewhere")
			}))))
		if w == nil {
			t.Fatal(findings)
		}
		return w
	}
	live, err := explain.Live(t.Context(), load(), nil, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer live.Close()
	folder := t.TempDir()
	past := must(explain.New(t.Context(), must(record.Open(must(record.RunAsAsked(t.Context(), load(), folder, engine.Options{})).ID, folder)), 0))
	want := []explain.Lineage{{Node: "sent", Sources: []string{"allowed", "rows"}, Columns: []explain.ColumnLineage{
		{Name: "n", Type: "int", Feeds: []explain.Feed{{Node: "rows", Column: "n"}}},
	}}}
	for name, run := range map[string]*explain.Run{"live": live, "past": past} {
		if got := run.Lineage(); !reflect.DeepEqual(got, want) || run.Failed() {
			t.Error(name, got, run.Failed())
		}
	}
}
