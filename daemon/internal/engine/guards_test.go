package engine_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// These tests run on synctest's fake clock.

// copying returns a type that hands on its rows, and then calls after.
func copying(name string, after flowtest.Func) sdk.NodeType {
	return flowtest.Type(sdk.Spec{Type: name, Role: sdk.Transform}, func(ctx context.Context, op sdk.Op) error {
		rows, err := op.Rows(ctx)
		if err != nil {
			return err
		}
		out, err := op.Output(sdk.Out, rows.Schema())
		if err != nil {
			return err
		}
		if err := table.Each(rows, out.Write); err != nil {
			return err
		}
		return after(ctx, op)
	})
}

func taking(name string, length time.Duration) sdk.NodeType {
	return copying(name, func(ctx context.Context, _ sdk.Op) error {
		select {
		case <-time.After(length):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func TestRetry(t *testing.T) {
	for name, c := range map[string]struct {
		from, want         string
		failures, attempts int
		effect             *sdk.Effect
	}{
		"rows are not repeated":                {from: "many", failures: 2, attempts: 3, want: "succeeded"},
		"attempts run out":                     {from: "many", failures: 3, attempts: 3, want: "failed failed it"},
		"failing closed is not retried":        {from: "lost", attempts: 1, want: "failed failedClosed lost"},
		"a repeatable effect is retried":       {from: "many", failures: 1, attempts: 2, effect: new(sdk.Repeatable), want: "succeeded"},
		"an unrepeatable effect is never done": {from: "many", failures: 1, attempts: 1, effect: new(sdk.Unrepeatable), want: "failed failed it"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tries, started := 0, time.Now()
				flaky := copying("flaky", func(ctx context.Context, op sdk.Op) (err error) {
					if c.effect != nil {
						err = op.Permit(ctx, *c.effect)
					}
					if tries++; tries <= c.failures {
						return errors.New("not yet")
					}
					return err
				})
				result := flow(`lost = { type = "breaks" }
it = { type = "flaky", from = "`+c.from+`", retry = { attempts = 3, delay = "10s" } }
save = { type = "capture", from = "it" }`, flaky).Run(t.Context(), t)
				it := result.Node("it")
				if outcome(it) != c.want || it.Attempts != c.attempts || time.Since(started) != time.Duration(c.attempts-1)*10*time.Second {
					t.Fatalf("%s after %d attempts and %s\n%s", outcome(it), it.Attempts, time.Since(started), result.Log)
				}
				if saved := result.Captured["save"]; (saved != nil) != (c.want == "succeeded") || (saved != nil && saved.Len() != 200) {
					t.Fatalf("saved %v", saved)
				}
			})
		})
	}
}

func TestTimeoutCountsOnlyTheNodesOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		result := flow(`late = { type = "slow", from = "many" }
patient = { type = "quick", from = "late", timeout = "5s" }
early = { type = "quick", from = "many", timeout = "5s" }
heldUp = { type = "union", from = ["late", "early"] }
over = { type = "slow", from = "many", timeout = "5s" }
listed = { type = "slow", from = "many", operations = [{ type = "quick", timeout = "5s" }] }
listedOver = { type = "quick", from = "many", operations = [{ type = "slow", timeout = "5s" }] }`,
			taking("slow", 20*time.Second), taking("quick", time.Second)).Run(t.Context(), t)
		for id, want := range map[string]string{
			"patient": "succeeded", "early": "succeeded", "listed": "succeeded",
			"over": "failed timeout over", "listedOver": "failed timeout listedOver",
		} {
			if got := outcome(result.Node(id)); got != want {
				t.Errorf("%s: %s, want %s", id, got, want)
			}
		}
	})
}

func TestCancellingCommitsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		result := flow(`it = { type = "slow", from = "many" }
save = { type = "capture", from = "it" }
alert = { type = "capture", from = "it.error" }`, taking("slow", 20*time.Second)).Run(ctx, t)
		if len(result.Captured) > 0 || !strings.HasPrefix(outcome(result.Node("it")), "failed cancelled") {
			t.Fatalf("captured %v\n%s", result.Captured, result.Log)
		}
	})
}
