package engine

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// rowRuns is the operation that runs a workflow for each row. Those runs are part of this one: they share its budget,
// act on its permit, and what they remember is kept only if it succeeds.
type rowRuns struct {
	op      *operation
	node    *node
	results []rowResult

	mu        sync.Mutex
	rows      sdk.Spool // of all the runs, since the last may have a column that the others lack
	saved     carry.Progress
	shapes    carry.Shapes
	finishers []*operation
}

type rowResult struct {
	schema  table.Schema
	batches []int // their numbers in the spool
	verdict *verdict
	err     error
}

func newRowRuns(op *operation) *rowRuns {
	return &rowRuns{op: op, node: op.attempt.node, saved: carry.Progress{}.With(carry.Progress{}), shapes: newShapes()}
}

func (r *rowRuns) addSaved(to carry.Progress) {
	r.mu.Lock()
	defer r.mu.Unlock()
	to.Add(r.saved)
}

func (r *rowRuns) Run(ctx context.Context, op sdk.Op) error {
	defer r.rows.Close()
	call, outer := r.node.PerRow, r.node.parent
	rows, err := r.read(ctx, op)
	if err != nil {
		return err
	}
	invocations, err := outer.workflow.Invocations(r.node.Node, rows)
	if err != nil {
		return err
	}
	if call.Spread && outer.options.Spread != nil {
		return r.spread(ctx, op, rows, invocations)
	}
	if err := r.runAll(ctx, invocations); err != nil {
		return err
	}
	if call.Spread {
		return r.writeReceipt(op, rows, slices.Repeat([]workflow.SpreadRun{{ID: outer.workflow.Run.ID, Status: string(Succeeded)}}, rows.Len()))
	}
	return r.stack(op, rows.Origins())
}

// read takes every row first, so that no run starts for a table that turns out bad.
func (r *rowRuns) read(ctx context.Context, op sdk.Op) (*table.Batch, error) {
	rows, err := op.Rows(ctx)
	if err != nil {
		return nil, err
	}
	var all spill.Pile
	if err := table.Each(rows, func(batch *table.Batch) error {
		if all.Add(batch); all.Rows > r.node.PerRow.MostRows {
			return sdk.Failf(codeTooLarge, `it has more than %d rows to run %s for; group them, or give it the whole table`, r.node.PerRow.MostRows, r.node.PerRow.File)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return table.Concat(rows.Schema(), all.Batches...), r.op.awaitInputs(ctx)
}

// runAll begins no run once one has failed, lets those that have begun end, and tells of the earliest row that failed.
func (r *rowRuns) runAll(ctx context.Context, invocations []workflow.Invocation) error {
	r.results = slices.Repeat([]rowResult{{verdict: clean}}, len(invocations))
	width := r.node.PerRow.Concurrency
	if r.node.PerRow.Spread {
		width = min(width, runtime.GOMAXPROCS(0)) // its concurrency is meant for many machines
	}
	var begun, ended atomic.Int64
	var failed atomic.Bool
	var running sync.WaitGroup
	for range min(width, len(invocations)) {
		running.Go(func() {
			for !failed.Load() && ctx.Err() == nil {
				row := int(begun.Add(1)) - 1
				if row >= len(invocations) {
					return
				}
				if r.results[row].err = guarded(func() error { return r.runOne(ctx, row, invocations[row]) }); r.results[row].err != nil {
					failed.Store(true)
				}
				r.op.Progress(ended.Add(1), int64(len(invocations)))
			}
		})
	}
	running.Wait()
	if at := slices.IndexFunc(r.results, func(result rowResult) bool { return result.err != nil }); at >= 0 {
		return r.results[at].err
	}
	return ctx.Err()
}

func (r *rowRuns) runOne(ctx context.Context, row int, invocation workflow.Invocation) error {
	outer := r.node.parent
	w, err := outer.workflow.LoadRow(r.node.Node, row, invocation)
	if err != nil {
		return sdk.Failf("invalid", "row %d cannot run %s: %v", row+1, r.node.PerRow.File, err)
	}
	p, err := outer.plan.ForRow(w)
	if err != nil {
		return err
	}
	options, ended := outer.options, func(*Report) error { return nil }
	options.Watch, options.Name = nil, cmp.Or(options.Name, outer.workflow.Name)
	options.Permit = func(ctx context.Context, _ string, effect sdk.Effect) error { return r.op.Permit(ctx, effect) }
	if options.Called != nil {
		ended = options.Called(r.node.Node, row, p)
	}
	inner := newRun(ctx, p, options)
	inner.outermost = outer.outermost
	limited, stop := inner.withTimeout(ctx)
	defer stop()
	nodes := inner.connect()
	var keeping sync.WaitGroup
	if at := slices.IndexFunc(nodes, func(n *node) bool { return n.ID == w.Output }); at >= 0 {
		output := nodes[at].ports[sdk.Out].open()
		keeping.Go(func() { err = r.keep(ctx, output, &r.results[row]) })
	}
	inner.execute(limited, nodes)
	keeping.Wait()
	r.remember(inner, nodes)
	err = cmp.Or(err, ended(inner.report(nodes)))
	if first := firstFailed(nodes); first != nil {
		return &failure{code: first.report.Error.Code, message: fmt.Sprintf("row %d: %s", row+1, first.failureInFile())}
	}
	return err
}

// keep reads the output of one run.
func (r *rowRuns) keep(ctx context.Context, output *cursor, into *rowResult) error {
	defer output.close()
	rows, err := (&reader{cursor: output, handlesExceptions: true}).start(ctx)
	if err != nil {
		return err
	}
	if err := table.Each(rows, func(batch *table.Batch) error {
		if r.node.PerRow.Spread {
			return nil
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		into.batches = append(into.batches, r.rows.Batches())
		return r.rows.Write(batch)
	}); err != nil || r.node.PerRow.Spread {
		return err
	}
	into.schema, into.verdict = rows.Schema(), output.stream.verdict
	return nil
}

func (r *rowRuns) remember(inner *run, nodes []*node) {
	r.mu.Lock()
	defer r.mu.Unlock()
	inner.addShapes(r.shapes, nodes)
	for _, n := range nodes {
		if saved := n.saved.Load(); saved != nil {
			r.saved.Add(*saved)
		}
		r.finishers = append(r.finishers, n.finishers...)
	}
}

// stack gives each run's rows the origin of the row that it was for, if those have any.
func (r *rowRuns) stack(op sdk.Op, origins []table.Origin) error {
	schemas := make([]table.Schema, len(r.results))
	for row, result := range r.results {
		schemas[row] = result.schema
	}
	stack := stacking.New(schemas...)
	if err := stack.Err(); err != nil {
		return sdk.Failf("columns", "the results of its rows cannot be stacked: %v", err)
	}
	stack.WarnOfText(op.Log())
	out, err := op.Output(sdk.Out, stack.Schema())
	for row := 0; row < len(r.results) && err == nil; row++ {
		for _, number := range r.results[row].batches {
			batch, err := r.rows.Batch(number)
			if err == nil {
				batch, err = stack.Fit(row, batch)
			}
			if err != nil {
				return sdk.Failf("columns", "the result of row %d does not fit the others: %v", row+1, err)
			}
			if origins != nil {
				batch = batch.WithOrigins(slices.Repeat(origins[row:row+1], batch.Len()))
			}
			if err := out.Write(batch); err != nil {
				return err
			}
		}
	}
	return err
}
