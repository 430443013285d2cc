package record

import (
	"context"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestAPreviewHasNoFileThatAKilledProcessWouldLeave(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file keeps its name")
	}
	temporary, rows := t.TempDir(), sdktest.Table("n:int", "1", "2")
	t.Setenv("TMPDIR", temporary)
	w, findings := workflow.Load("flow.toml", []byte("nodes.a.type = 'given'"), workflow.NewOptions([]sdk.NodeType{
		flowtest.Type(sdk.Spec{Type: "given", Role: sdk.Source}, func(_ context.Context, op sdk.Op) error { return sdk.WriteBatch(op, sdk.Out, rows) }),
	}))
	if w == nil {
		t.Fatal(findings)
	}
	recording, _, err := Preview(t.Context(), w, nil, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Error(left, err)
	}
	kept := recording.Nodes[0].Operations[0].Tables[sdk.Out]
	var again *table.Batch
	err = recording.Read(kept, func(rows table.Reader) (err error) {
		again, err = table.ReadAll(rows)
		return err
	})
	if err != nil || sdktest.Format(again) != sdktest.Format(rows) {
		t.Error(again, err)
	}
	if err := recording.Remove(); err != nil {
		t.Error(err)
	}
}

func TestRedactionReachesEveryTextOfABatchAndLeavesTheOriginal(t *testing.T) {
	redact := redactor(strings.NewReplacer("4711", "[secret]").Replace)
	rows := func(secret, number string) *table.Batch {
		texts := sdktest.Table("t:text", `"passed over"`, `"a `+secret+`"`, "null").Column(0)
		return table.NewBatch(
			table.Schema{{Name: "t" + secret, Type: table.Text}, {Name: "l", Type: table.ListOf(table.Text)}, {Name: "j", Type: table.JSON}},
			[]*table.Column{
				texts.WithStyles([]*table.Style{nil, {Note: secret}, nil}),
				table.NewLists([]int32{0, 1, 3, 3}, texts, nil),
				table.NewTexts(table.JSON, []int32{0, 1, 2, int32(2 + len(number))}, []byte("12"+number), nil),
			}, 3).WithExceptions([][]table.Exception{nil, {{Message: secret}}, nil}).Slice(1, 3)
	}
	describe := func(b *table.Batch) string {
		return sdktest.Format(b) + b.Column(0).Style(0).Note + b.Exceptions()[0][0].Message
	}
	original := rows("4711", "47110")
	if got, want := describe(redact.batch(original)), describe(rows("[secret]", `"[secret]0"`)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := describe(original); got != describe(rows("4711", "47110")) {
		t.Error(got)
	}
}
