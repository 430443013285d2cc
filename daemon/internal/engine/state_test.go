package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func countUp(_ context.Context, op sdk.Op) error {
	n, _ := op.Info().State.Get("n")
	return op.SaveState(table.Record{{Name: "n", Value: table.IntValue(n.Int() + 1)}})
}

func runWithState(t *testing.T, text, state string, types ...sdk.NodeType) flowtest.Result {
	flow := flowtest.Flow{Text: text, Sources: map[string]*table.Batch{"rows": sdktest.Table("v:int", "1")}, Types: types}
	if err := json.Unmarshal([]byte(state), &flow.Options.Progress.State); err != nil {
		t.Fatal(err)
	}
	return flow.Run(t.Context(), t)
}

func TestWhatARunLeavesAsState(t *testing.T) {
	const before = `{"a":{"n":9007199254740992},"a.count..1":{"n":10},"a.count.T.1":{"n":20}}`
	for name, c := range map[string]struct{ node, want string }{
		"saved":     {`type = "count"`, `{"a":{"n":9007199254740993}}`},
		"unsaved":   {`type = "idle"`, `{"a":{"n":9007199254740992}}`},
		"skipped":   {`type = "count", when = false`, `{"a":{"n":9007199254740992}}`},
		"forgotten": {`type = "forget"`, `{}`},
		"failed":    {`type = "flaky"`, `null`},
		"retried":   {`type = "flaky", retry = { delay = "0s" }`, `{"a":{"n":9007199254740992}}`},
		"listed": {
			`type = "forget", operations = [{ type = "count", title = "T" }, { type = "idle" }, { type = "count" }, { type = "count" }]`,
			`{"a.count..1":{"n":11},"a.count..2":{"n":1},"a.count.T.1":{"n":21}}`,
		},
	} {
		tried := false
		result := runWithState(t, "nodes.a = { from = 'rows', "+c.node+" }", before,
			copying("count", countUp),
			copying("idle", func(context.Context, sdk.Op) error { return nil }),
			copying("forget", func(_ context.Context, op sdk.Op) error { return op.SaveState(nil) }),
			copying("flaky", func(ctx context.Context, op sdk.Op) error {
				if tried {
					return nil
				}
				tried = true
				return errors.Join(countUp(ctx, op), errors.New("not yet"))
			}))
		if got, _ := json.Marshal(result.Progress.State); string(got) != c.want {
			t.Errorf("%s: got %s\n%s", name, got, result.Log)
		}
	}
}

func TestStateThatIsRefused(t *testing.T) {
	const secret = "hun\"ter<2"
	t.Setenv("WEFT_SECRET_KEY", secret)
	for name, c := range map[string]struct {
		value table.Value
		want  string
	}{
		"large":  {table.TextValue(strings.Repeat("x", sdk.MaxStateBytes)), "may be at most 64"},
		"text":   {table.TextValue("key=" + secret), "the value of a secret"},
		"bytes":  {table.BytesValue([]byte(secret)), "the value of a secret"},
		"listed": {table.ListValue(table.Repeat(table.TextValue(secret), 2)), "the value of a secret"},
	} {
		result := runWithState(t, "params.key = '${secrets.KEY}'\nnodes.a = { from = 'rows', type = 'save' }", "{}",
			copying("save", func(_ context.Context, op sdk.Op) error {
				return op.SaveState(table.Record{{Name: "v", Value: c.value}})
			}))
		if failure := result.Node("a").Error; failure == nil || failure.Code != "badState" || !strings.Contains(failure.Message, c.want) || result.Progress.State != nil {
			t.Errorf("%s: got %+v", name, failure)
		}
	}
}

func TestUnreadableStateSaysHowToForgetIt(t *testing.T) {
	result := runWithState(t, "nodes.a = { from = 'rows', type = 'count' }", `{"a": 3}`, copying("count", countUp))
	if result.Status != engine.Failed || !strings.Contains(result.Log, "weft reset") {
		t.Error(result.Log)
	}
}
