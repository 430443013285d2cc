package engine_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

var triggerType = flowtest.Type(sdk.Spec{Type: "trigger", Role: sdk.Source, ReadsTrigger: true}, func(context.Context, sdk.Op) error { return nil })

func stepFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "step.toml")
	if err := os.WriteFile(path, []byte("nodes.given.type = 'trigger'\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func numbersUpTo(last int) *table.Batch {
	rows := make([]string, last)
	for i := range rows {
		rows[i] = fmt.Sprint(i + 1)
	}
	return sdktest.Table("n:int", rows...)
}

func TestACallGivesWhatItsNodesWouldInPlace(t *testing.T) {
	const work = `'filterRows(n != 7) setProp("m", n * 2) if(n == 9, raise("warning", "nine"))'`
	step := stepFile(t, "output = 'work'\nnodes.work = { type = 'formula', from = 'given', formula = "+work+" }\nnodes.copy = { type = 'capture', from = 'given' }")
	var want string
	for _, middle := range []string{
		"type = 'formula', formula = " + work, "type = 'workflow', file = '" + step + "'", "type = 'workflow', per = 'row', concurrency = 4, file = '" + step + "'",
	} {
		for _, options := range []engine.Options{{}, {BatchRows: 1, Memory: 1}} {
			result := flowtest.Flow{Sources: map[string]*table.Batch{"t": numbersUpTo(40)}, Types: []sdk.NodeType{triggerType}, Options: options, Text: `
nodes.middle = { from = "t", ` + middle + ` }
nodes.sifted = { type = "exceptions", from = "middle" }
nodes.both = { type = "union", from = ["sifted", "t"] }
nodes.save = { type = "capture", from = "both" }`}.Run(t.Context(), t)
			if result.Status != engine.Succeeded || result.Captured["save"].Len() != 78 {
				t.Fatal(middle, result.Log)
			}
			if got := sdktest.Format(result.Captured["save"]); want == "" {
				want = got
			} else if got != want {
				t.Errorf("%s gives\n%s", middle, got)
			}
		}
	}
}

func TestNoRowsRunBeginsAfterOneHasFailed(t *testing.T) {
	var begun atomic.Int32
	counter := flowtest.Type(sdk.Spec{Type: "counter", Role: sdk.Source}, func(context.Context, sdk.Op) error { begun.Add(1); return nil })
	step := stepFile(t, "nodes.count.type = 'counter'\nnodes.work = { type = 'formula', from = 'given', formula = 'setProp(\"m\", 1 / (n - 3))' }")
	result := flowtest.Flow{
		Sources: map[string]*table.Batch{"t": numbersUpTo(9)}, Types: []sdk.NodeType{triggerType, counter},
		Text: "nodes.each = { type = 'workflow', from = 't', per = 'row', file = '" + step + "' }",
	}.Run(t.Context(), t)
	if failed := result.Node("each").Error; begun.Load() != 3 || failed == nil || !strings.HasPrefix(failed.Message, `row 3: node "work" of `+step) {
		t.Error(begun.Load(), failed)
	}
}

func TestSinksThatCommitTogetherGoInTurnOrNotAtAll(t *testing.T) {
	for failing, want := range map[string][]string{"": {"first", "second", "file", "mail"}, "second": {"first"}, "file": {"first", "second"}, "late": nil} {
		var committed []string // the turns keep them apart
		sink := func(name string, spec sdk.Spec, effect sdk.Effect) sdk.NodeType {
			spec.Type, spec.Role = name, sdk.Sink
			return flowtest.Type(spec, func(ctx context.Context, op sdk.Op) error {
				if err := op.Permit(ctx, effect); err != nil {
					return err
				} else if op.Info().Node == failing {
					return sdk.Failf("io", "refused")
				}
				committed = append(committed, op.Info().Node)
				return nil
			})
		}
		flowtest.Flow{
			Sources: map[string]*table.Batch{"t": numbersUpTo(50)}, Options: engine.Options{BatchRows: 1},
			Types: []sdk.NodeType{sink("database", sdk.Spec{Transacts: true}, sdk.Repeatable), sink("disk", sdk.Spec{}, sdk.Repeatable), sink("post", sdk.Spec{}, sdk.Unrepeatable)},
			Text: fmt.Sprintf(`commit = "together"
nodes.mail = { type = "post", from = "t" }
nodes.file = { type = "disk", from = "t" }
nodes.first = { type = "database", from = "t" }
nodes.second = { type = "database", from = "t" }
nodes.late = { type = "formula", from = "t", formula = 'setProp("m", 1 / (n - %d))' }`, map[bool]int{true: 50}[failing == "late"]),
		}.Run(t.Context(), t)
		if !slices.Equal(committed, want) {
			t.Errorf("with %q failing: %v", failing, committed)
		}
	}
}
