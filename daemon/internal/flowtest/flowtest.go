// Package flowtest runs workflows inside a test's own process, on tables held in memory.
package flowtest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/prune"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// T is what testing.T and rapid.T share.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Flow is a workflow to run. Beside the built-in types it may use "capture", a sink that keeps what it commits.
type Flow struct {
	Text    string
	Sources map[string]*table.Batch // each becomes a node with that id
	Types   []sdk.NodeType
	Options engine.Options
	Plan    plan.Options
}

// Result is what a run did.
type Result struct {
	*engine.Report
	Captured map[string]*table.Batch // by the sink's id
	Log      string
	Loaded   *workflow.Workflow
}

// Node returns one node's report.
func (r Result) Node(id string) engine.NodeReport {
	for _, node := range r.Nodes {
		if node.ID == id {
			return node
		}
	}
	panic("flowtest: there is no node " + id)
}

// Func is a node with no settings.
type Func func(ctx context.Context, op sdk.Op) error

// Run calls f.
func (f Func) Run(ctx context.Context, op sdk.Op) error { return f(ctx, op) }

// Type declares a node type that runs f.
func Type(spec sdk.Spec, f Func) sdk.NodeType {
	return sdk.NodeType{Spec: spec, New: func([]byte) (sdk.Node, error) { return f, nil }}
}

// Run fails the test if the workflow is invalid, or seems to hang.
func (f Flow) Run(ctx context.Context, t T) Result {
	t.Helper()
	var mu sync.Mutex
	var log strings.Builder
	result := Result{Captured: map[string]*table.Batch{}}
	source := Type(sdk.Spec{Type: "fixture", Role: sdk.Source, SkipsColumns: true, Describes: true}, func(_ context.Context, op sdk.Op) error {
		return sdk.WriteBatch(op, sdk.Out, leastAllowed(f.Sources[op.Info().Node], op))
	})
	capture := Type(sdk.Spec{Type: "capture", Role: sdk.Sink}, func(ctx context.Context, op sdk.Op) error {
		staged, err := stage(ctx, op)
		if err != nil {
			return err
		}
		mu.Lock()
		result.Captured[op.Info().Node] = staged
		mu.Unlock()
		return sdk.WriteReceipt(op, int64(staged.Len()), "memory")
	})
	for id := range f.Sources {
		f.Text += "\n[nodes." + id + "]\ntype = 'fixture'\n"
	}
	w, findings := workflow.Load("flow.toml", []byte(f.Text), workflow.NewOptions(append(append(ops.Types(), source, capture), f.Types...)))
	if w == nil {
		t.Fatalf("%s", findings)
	}
	f.Options.Log = logline.NewLogger(func(line logline.Line) {
		mu.Lock()
		defer mu.Unlock()
		log.WriteString(line.String() + "\n")
	})
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	result.Report = engine.Run(limited, plan.New(w, f.Plan), f.Options)
	if limited.Err() != nil && ctx.Err() == nil {
		t.Fatalf("the run hangs:\n%s", log.String())
	}
	result.Log, result.Loaded = log.String(), w
	return result
}

// leastAllowed leaves out all that the plan lets a source. It applies only the filters on ints.
func leastAllowed(rows *table.Batch, op sdk.Op) *table.Batch {
	wanted := op.Info().Wanted
	for _, filter := range wanted.Filters {
		cells := rows.Column(rows.Schema().Find(filter.Column))
		if cells.Type() != table.Int || filter.Value.Type() != table.Int {
			break
		}
		var kept []int32
		for row, n := range cells.Ints() {
			sign := map[int]string{-1: "<", 0: "=", 1: ">"}[cmp.Compare(n, filter.Value.Int())]
			passes := !cells.IsNull(row) && strings.Contains(filter.Comparison, sign)
			if passes != (filter.Comparison == "!=") {
				kept = append(kept, int32(row))
			}
		}
		op.Omit(int64(rows.Len() - len(kept)))
		op.Log().Info("filtered at the source")
		rows = rows.Take(kept)
	}
	schema := prune.Schema(rows.Schema(), wanted)
	if !slices.Equal(schema, rows.Schema()) {
		op.Log().Info("left columns unread")
	}
	return rows.WithColumns(schema, prune.Columns(rows, schema))
}

func stage(ctx context.Context, op sdk.Op) (*table.Batch, error) {
	rows, err := op.Rows(ctx)
	if err != nil {
		return nil, err
	}
	staged, err := table.ReadAll(rows)
	if err != nil {
		return nil, err
	}
	return staged, op.Permit(ctx, sdk.Repeatable)
}
