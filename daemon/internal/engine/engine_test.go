package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func numbers(n int) *table.Batch {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprint(i + 1)
	}
	return sdktest.Table("n:int", rows...)
}

// Each line of a flow is one node, as an inline table. "three" and "many" give 3 and 200 numbers.
func flow(nodes string, types ...sdk.NodeType) flowtest.Flow {
	types = append(types,
		flowtest.Type(sdk.Spec{Type: "breaks", Role: sdk.Source}, func(_ context.Context, op sdk.Op) error {
			return errors.Join(sdk.WriteBatch(op, sdk.Out, numbers(3)), errors.New("the disk caught fire"))
		}),
		flowtest.Type(sdk.Spec{Type: "panics", Role: sdk.Source}, func(context.Context, sdk.Op) error { panic("oops") }),
		// This one swallows its input's errors, and claims success.
		flowtest.Type(sdk.Spec{Type: "careless", ReadsTables: true, RowsOptional: true}, func(ctx context.Context, op sdk.Op) error {
			_, _ = op.Table(ctx, "peeked")
			return sdk.WriteBatch(op, sdk.Out, numbers(1))
		}))
	return flowtest.Flow{
		Text: "[nodes]\n" + nodes, Types: types, Options: engine.Options{BatchRows: 1},
		Sources: map[string]*table.Batch{"three": numbers(3), "many": numbers(200)},
	}
}

// outcome words a node's report as "status", or "failed code cause".
func outcome(node engine.NodeReport) string {
	if node.Error != nil {
		return fmt.Sprint("failed ", node.Error.Code, " ", node.Error.Cause)
	}
	return string(node.Status)
}

func TestSettling(t *testing.T) {
	const warn = `warn = { type = "formula", from = "three", formula = 'if(n == 2, raise("warning", "two"))' }` + "\n"
	const lost = `lost = { type = "breaks" }` + "\n"
	for name, c := range map[string]struct {
		nodes    string
		outcomes map[string]string
		saved    string // what the sink "save" commits
	}{
		"a failure after the last row still stops the sink": {
			nodes:    lost + `mid = { type = "operation", from = "lost" }` + "\n" + `save = { type = "capture", from = "mid" }`,
			outcomes: map[string]string{"lost": "failed failed lost", "mid": "failed failedClosed lost", "save": "failed failedClosed lost"},
		},
		"stopping early does not get past a warning": {
			nodes:    warn + `top = { type = "formula", from = "warn", formula = "limit(1)" }`,
			outcomes: map[string]string{"warn": "succeeded", "top": "failed failedClosed warn"},
		},
		"a bad input outranks the node's own error": {
			nodes:    warn + `next = { type = "formula", from = "warn", formula = 'setProp("x", 1 / (n - 1))' }`,
			outcomes: map[string]string{"next": "failed failedClosed warn"},
		},
		"opening a wire binds a node that ignores it": {
			nodes:    warn + `it = { type = "careless", from = ["three", "warn as peeked"] }`,
			outcomes: map[string]string{"it": "failed failedClosed warn"},
		},
		"an only wire is always read": {
			nodes: warn + `it = { type = "careless", from = "warn" }`, outcomes: map[string]string{"it": "failed failedClosed warn"},
		},
		"an unread wire does no harm": {
			nodes: lost + `save = { type = "capture", from = ["three", "lost"], merge = 'appendRows(inputs().prop("input"))' }`,
			saved: "n:int\n1\n2\n3",
		},
		"a source waits for its wires to end clean": {
			nodes: warn + `it = { type = "panics", from = "warn" }`, outcomes: map[string]string{"it": "failed failedClosed warn"},
		},
		"a panic fails only its node": {
			nodes:    `it = { type = "panics" }` + "\n" + `save = { type = "capture", from = "three" }`,
			outcomes: map[string]string{"it": "failed internal it"}, saved: "n:int\n1\n2\n3",
		},
		"a sink does not act over its own warning": {
			nodes:    `save = { type = "capture", from = "three", merge = 'raise("warning", "no") limit(0)' }`,
			outcomes: map[string]string{"save": "failed failedClosed save"},
		},
		"split gives the worst level and every message": {
			nodes: warn + `it = { type = "exceptions", from = "warn", merge = 'if(n > 1, raise("error", "big")) raise("info", "seen")' }
save = { type = "capture", from = "it.rejected" }`,
			saved: "n:int, _level:text, _message:text\n2, \"error\", \"two; big\"\n3, \"error\", \"big\"",
		},
		"split fails closed on an exception that lost its row": {
			nodes: `gone = { type = "formula", from = "three", formula = 'raise("error", "all") filterRows(n > 1)' }
it = { type = "exceptions", from = "gone" }
cleared = { type = "exceptions", from = "gone", action = "clear" }
save = { type = "capture", from = "cleared" }`,
			outcomes: map[string]string{"it": "failed failedClosed gone"}, saved: "n:int\n2\n3",
		},
		"what is raised after the split is not cleared": {
			nodes: `it = { type = "exceptions", from = "three", operations = [{ type = "formula", formula = 'raise("error", "late")' }] }
save = { type = "capture", from = "it" }`,
			outcomes: map[string]string{"it": "succeeded", "save": "failed failedClosed it"},
		},
		"a union of control wires stacks the rows that they fired": {
			nodes: lost + `it = { type = "union", from = ["three.error", "lost.error"] }` + "\n" + `save = { type = "capture", from = "it", merge = 'select("node")' }`,
			saved: "node:text\n\"lost\"",
		},
		"a warning notifies as a failure": {
			nodes: warn + `save = { type = "capture", from = "warn.notify" }`,
			saved: "node:text, status:text, rowsOut:int, message:text\n" + `"warn", "failed", 3, "node \"warn\" raised a warning: two"`,
		},
		"the error row quotes its cause": {
			nodes: lost + `mid = { type = "operation", from = "lost" }` + "\n" + `save = { type = "capture", from = ["three.error", "mid.error"] }`,
			saved: "node:text, code:text, message:text, cause:text\n" +
				`"mid", "failedClosed", "its wire \"input\" is not clean: node \"lost\" failed: the disk caught fire", "lost"`,
		},
		"skips spread, but a union leaves them out": {
			nodes: `off = { type = "operation", from = ["three", "three.error"] }
after = { type = "operation", from = "off" }
none = { type = "union", from = ["off", "after"] }
pair = { type = "join", from = ["three", "off"], keys = ["n"] }
some = { type = "union", from = ["after", "three"] }
save = { type = "capture", from = "some" }`,
			outcomes: map[string]string{"off": "skipped", "after": "skipped", "none": "skipped", "pair": "skipped"}, saved: "n:int\n1\n2\n3",
		},
		"when reads tables, and fails closed on a bad one": {
			nodes: warn + `no = { type = "operation", from = "three", when = 'inputs().prop("input").rows().length() > 3' }
save = { type = "capture", from = "three", when = 'inputs().prop("input").rows().length() == 3' }
bad = { type = "operation", from = "warn", when = 'inputs().prop("input").rows().length() > 3' }
odd = { type = "operation", from = "three", when = '"yes"' }`,
			outcomes: map[string]string{"no": "skipped", "bad": "failed failedClosed warn", "odd": "failed formula odd"}, saved: "n:int\n1\n2\n3",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := flow(c.nodes).Run(t.Context(), t)
			for id, want := range c.outcomes {
				if got := outcome(result.Node(id)); got != want {
					t.Errorf("%s: %s, want %s\n%s", id, got, want, result.Log)
				}
			}
			saved := ""
			if batch := result.Captured["save"]; batch != nil {
				saved = sdktest.Format(batch)
			}
			if saved != c.saved {
				t.Errorf("saved\n%s\nwant\n%s\n%s", saved, c.saved, result.Log)
			}
		})
	}
}

func TestNoShapeOfGraphDeadlocks(t *testing.T) {
	for name, c := range map[string]struct {
		nodes string
		rows  int
	}{
		"a diamond": {`a = { type = "operation", from = "many" }
b = { type = "operation", from = "many" }
it = { type = "union", from = ["a", "b", "many"] }`, 600},
		"two ports of one node": {`raised = { type = "formula", from = "many", formula = 'if(n % 2 == 0, raise("error", "even"))' }
split = { type = "exceptions", from = "raised" }
it = { type = "union", from = ["split", "split.rejected"] }`, 200},
		"a lookup in the wire that is streaming": {`it = { type = "formula", from = "many", formula = 'setProp("m", inputs().prop("input").find("n", n + 1).prop("n"))' }`, 200},
		"gates that cross": {`x = { type = "operation", from = "many", notify = "success" }
y = { type = "operation", from = "many", notify = "success" }
a = { type = "operation", from = ["x", "y.notify"] }
b = { type = "operation", from = ["y", "x.notify"] }
it = { type = "union", from = ["a", "b"] }`, 400},
		"a gate before the node that holds its source back": {`x = { type = "operation", from = "many", notify = "success" }
gated = { type = "formula", from = "x.notify", formula = 'select("rowsOut")' }
it = { type = "union", from = ["gated", "x"] }`, 201},
	} {
		for _, memory := range []sdk.ByteSize{0, 1} {
			t.Run(fmt.Sprint(name, " with memory ", memory), func(t *testing.T) {
				f := flow(c.nodes + "\nsave = { type = 'capture', from = 'it' }")
				f.Options.Memory = memory
				if result := f.Run(t.Context(), t); result.Status != engine.Succeeded || result.Captured["save"].Len() != c.rows {
					t.Fatalf("want %d rows:\n%s", c.rows, result.Log)
				}
			})
		}
	}
}

func TestASlowReaderHoldsItsSourceBackEvenWithAnAlertWiredUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var written, mostAhead atomic.Int64
		fast := flowtest.Type(sdk.Spec{Type: "fast", Role: sdk.Source}, func(_ context.Context, op sdk.Op) error {
			out, err := op.Output(sdk.Out, numbers(0).Schema())
			for ; err == nil && written.Load() < 100; written.Add(1) {
				err = out.Write(numbers(1))
			}
			return err
		})
		slow := flowtest.Type(sdk.Spec{Type: "slow", Role: sdk.Sink}, func(ctx context.Context, op sdk.Op) error {
			rows, err := op.Rows(ctx)
			for read := int64(0); err == nil; read++ {
				time.Sleep(time.Millisecond)
				mostAhead.Store(max(mostAhead.Load(), written.Load()-read))
				_, err = rows.Next()
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})
		result := flow("a = { type = 'fast' }\nb = { type = 'slow', from = 'a' }\nalert = { type = 'capture', from = 'a.error' }", fast, slow).Run(t.Context(), t)
		if result.Status != engine.Succeeded || mostAhead.Load() > 8 {
			t.Fatalf("the source ran %d batches ahead\n%s", mostAhead.Load(), result.Log)
		}
	})
}

func TestTheBarrierLineNeedsSeveralSources(t *testing.T) {
	result := flow(`again = { type = "operation", from = "three" }
one = { type = "union", from = ["three", "again"] }
two = { type = "union", from = ["one", "many"] }
after = { type = "operation", from = "two" }`).Run(t.Context(), t)
	if want := "MULTI-SOURCE DRAIN node=two sources=2 rowsOut=206\n"; result.Log != want {
		t.Fatalf("logged %q, want %q", result.Log, want)
	}
}

func TestTheReportCountsExceptionsAndShowsTheirRows(t *testing.T) {
	result := flow(`it = { type = "formula", from = "many", formula = 'if(n > 1, raise("warning", "w")) if(n == 1, raise("error", "e")) filterRows(n > 1)' }`).Run(t.Context(), t)
	got := fmt.Sprint(*result.Node("it").Exceptions)
	if want := "{1 199 0 [{error e 0 } {warning w 1 n=2} {warning w 2 n=3} {warning w 3 n=4}]}"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestSecretsReachNoLogReportOrErrorRow(t *testing.T) {
	t.Setenv("WEFT_SECRET_TOKEN", `hun"ter2`)
	f := flow(`it = { type = "formula", from = "three", formula = 'raise("info", param("token")) setProp("x", toNumber(param("token")))' }
save = { type = "capture", from = "it.error" }`)
	f.Text = "params.token = '${secrets.TOKEN}'\n" + f.Text
	result := f.Run(t.Context(), t)
	all := fmt.Sprint(result.Log, *result.Node("it").Error, result.Node("it").Exceptions, sdktest.Format(result.Captured["save"]))
	if strings.Contains(all, "ter2") || !strings.Contains(all, "[secret]") {
		t.Fatal(all)
	}
}
