package formula

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// nodeFunc lets a function be run as a node.
type nodeFunc func(context.Context, sdk.Op) error

func (f nodeFunc) Run(ctx context.Context, op sdk.Op) error { return f(ctx, op) }

func runNode(ctx context.Context, c sdktest.Case, do nodeFunc) (sdktest.Result, error) {
	typ := sdk.NodeType{Spec: sdk.Spec{ReadsTables: true}, New: func([]byte) (sdk.Node, error) { return do, nil }}
	return sdktest.Run(ctx, typ, c)
}

// drawn starts a random formula. It is run as a recorded one, since its constants stand anywhere.
const drawn = "drawn: "

func checkAndRun(ctx context.Context, op sdk.Op, source string) error {
	source, isDrawn := strings.CutPrefix(source, drawn)
	program, problems := check(source, op.Info(), isDrawn)
	if program == nil {
		return fmt.Errorf("invalid: %s", problems[0].Message)
	}
	return program.Run(ctx, op)
}

func run(ctx context.Context, source string, c sdktest.Case) (sdktest.Result, error) {
	return runNode(ctx, c, func(ctx context.Context, op sdk.Op) error { return checkAndRun(ctx, op, source) })
}

// cramped has no memory to spare, so whatever can spill does.
func cramped() context.Context { return spill.WithBudget(context.Background(), spill.NewBudget(1)) }

// describe writes all that a run gave: the table, then its styles and exceptions, or else the error.
func describe(result sdktest.Result, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	out := result.Out()
	lines := []string{sdktest.Format(out)}
	for row := range out.Len() {
		for i, cells := range out.Columns() {
			if style := cells.Style(row); style != nil {
				lines = append(lines, fmt.Sprintf("row %d %s is %s", row+1, out.Schema()[i].Name, describeStyle(*style)))
			}
		}
		for i := 0; out.Exceptions() != nil && i < len(out.Exceptions()[row]); i++ {
			exception := out.Exceptions()[row][i]
			lines = append(lines, fmt.Sprintf("row %d has %s %s", row+1, exception.Level, exception.Message))
		}
	}
	return strings.Join(lines, "\n")
}

func describeStyle(style table.Style) string {
	if style.KeptApart {
		return "kept apart"
	}
	return strings.Trim(strings.ReplaceAll(fmt.Sprint(style), "false", ""), "{} ")
}

// runEveryWay describes a run, which must be the same however its input is cut into batches, and when it spills.
func runEveryWay(t interface{ Fatalf(string, ...any) }, source string, c sdktest.Case) string {
	whole := describe(run(context.Background(), source, c))
	for _, c.BatchRows = range []int{1, 3} {
		if got := describe(run(context.Background(), source, c)); got != whole {
			t.Fatalf("%s\nin batches of %d gives\n%s\nbut in one batch\n%s", source, c.BatchRows, got, whole)
		}
	}
	spilled := describe(run(cramped(), source, c))
	if spilled != whole {
		t.Fatalf("%s\non disk gives\n%s\nbut in memory\n%s", source, spilled, whole)
	}
	return whole
}

// sample is what the examples of the reference page run on.
func sample() sdktest.Case {
	scheduled := time.Date(2026, 3, 2, 6, 0, 0, 0, time.UTC)
	return sdktest.Case{
		Rows:   sdktest.Table("sku:text, qty:int, note:text", `"A", 2, "rush"`, `"B", 1, null`, `"A", 5, null`),
		Tables: map[string]*table.Batch{"prices": sdktest.Table("sku:text, cost:decimal", `"A", 1.50`, `"B", 4.00`, `"B", 4.25`)},
		Info: sdk.Info{
			Node:   "priced",
			Params: table.Record{{Name: "region", Value: table.TextValue("north")}},
			Run:    sdk.Run{ScheduledAt: scheduled, StartedAt: scheduled.Add(4 * time.Second)},
		},
	}
}

// valueOf describes an expression's value on the first row of c, as "TYPE JSON".
func valueOf(t *testing.T, expression string, c sdktest.Case) string {
	t.Helper()
	got := runEveryWay(t, "setProp('v', "+expression+") select('v') limit(1)", c)
	return strings.Replace(strings.TrimPrefix(got, "v:"), "\n", " ", 1)
}
