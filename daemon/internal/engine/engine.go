// Package engine runs a plan: it carries batches along wires, holds or spills what a reader is not
// ready for, and settles each node by the verdicts of the wires that it read.
//
// Every node runs at once, and rows flow as soon as they exist. That is safe because a table ends with a verdict,
// and nothing may act until the verdicts of all that it read are clean.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/sdk"
)

// DefaultMemory is the budget for buffered rows where none is given.
const DefaultMemory sdk.ByteSize = 512 << 20

// Options tune a run. The zero value works.
type Options struct {
	Log    *slog.Logger
	Memory sdk.ByteSize // the budget for buffered rows; past it they spill to disk
	// Permit, if set, is asked before each commit or other effect of a node, and may refuse.
	Permit func(ctx context.Context, node string, effect sdk.Effect) error
	// Progress and Shapes are what earlier runs left in their [Report].
	Progress carry.Progress
	Shapes   carry.Shapes
	// Handover, if set, is told before a node has an unrepeatable effect with rows that only a success keeps from
	// being read again. It may refuse.
	Handover func(context.Context, carry.Handover) error
	// Unkept, if set, says why this run's progress cannot be kept. A source that saves some fails with it.
	Unkept error
	// Unfinished leaves out the last step that operations have asked for, such as moving the files that were read.
	Unfinished bool
	// Name is what commands take for the workflow, in messages.
	Name string
	// Watch, if set, is given the nodes that have begun, a few times a second and from one goroutine.
	Watch func([]Progress)
	// Tap, if set, stands between each operation and the engine, to record what passes.
	Tap func(ctx context.Context, step *plan.Step, node sdk.Node, op sdk.Op) error
	// Spread, if set, makes a run of its own for each row of a node that asks for that, and waits for them all.
	Spread func(context.Context, workflow.Spread) ([]workflow.SpreadRun, error)
	// Called, if set, is told of the run for each row of a node, from 0, and then of its end.
	Called func(node *workflow.Node, row int, p *plan.Plan) (ended func(*Report) error)
	// BatchRows cuts every batch to at most this many rows. No result may depend on it, which tests prove.
	BatchRows int
}

type run struct {
	workflow  *workflow.Workflow
	plan      *plan.Plan
	started   time.Time
	log       *slog.Logger
	budget    *spill.Budget
	batchRows int
	options   Options
	// outermost is the run itself, unless that is for one row of another. Only there are the next two used.
	outermost *run
	lastOp    atomic.Uint32
	writers   sync.Map // the id of the node that replaces each file
}

// Run runs every node to its end. If ctx ends first, the unfinished nodes fail as cancelled.
// If ctx has a budget, the run shares that.
func Run(ctx context.Context, p *plan.Plan, options Options) *Report {
	if !spill.HasBudget(ctx) {
		ctx = spill.WithBudget(ctx, spill.NewBudget(int64(cmp.Or(options.Memory, DefaultMemory))))
	}
	r := newRun(ctx, p, options)
	ctx, stop := r.withTimeout(ctx)
	defer stop()
	nodes := r.connect()
	r.execute(ctx, nodes)
	r.finish(ctx, nodes)
	report := r.report(nodes)
	if report.Shapes = r.nextShapes(nodes); report.Status == Succeeded {
		report.Progress = r.nextProgress(nodes)
	}
	return report
}

func newRun(ctx context.Context, p *plan.Plan, options Options) *run {
	r := &run{
		workflow: p.Workflow, log: redacting(cmp.Or(options.Log, slog.New(slog.DiscardHandler)), p.Workflow),
		plan: p, budget: spill.BudgetOf(ctx), batchRows: options.BatchRows, options: options, started: time.Now(),
	}
	r.outermost = r
	return r
}

func (r *run) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := r.workflow.Timeout
	if limit == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, limit, &failure{code: codeTimeout, message: "the run went past its timeout of " + limit.String()})
}

func (r *run) execute(ctx context.Context, nodes []*node) {
	var running sync.WaitGroup
	for _, n := range nodes {
		running.Go(func() { n.run(ctx) })
	}
	defer watch(nodes, r.options.Watch)()
	running.Wait()
}

func (r *run) report(nodes []*node) *Report {
	w := r.workflow
	report := &Report{ID: w.Run.ID, Workflow: w.Name, Env: w.Env, Status: Succeeded, Duration: Duration(time.Since(r.started))}
	for _, n := range nodes {
		if report.Nodes = append(report.Nodes, n.report); n.report.Status == Failed {
			report.Status = Failed
		}
	}
	return report
}

// connect makes every port, and pins every wire at its first row, before any node can write.
func (r *run) connect() []*node {
	nodes, byID := make([]*node, len(r.workflow.Nodes)), map[string]*node{}
	for i, definition := range r.workflow.Nodes {
		n := &node{Node: definition, parent: r, log: r.log.With("node", definition.ID), decided: make(chan struct{}), ended: make(chan struct{})}
		n.entry = byID[n.Entry]
		for _, id := range n.Inner {
			n.inner = append(n.inner, byID[id])
		}
		n.ports = r.newStreams(append(n.DataPorts(), workflow.ErrorPort, workflow.NotifyPort))
		for _, wire := range n.Wires {
			from := byID[wire.From]
			n.inputs = append(n.inputs, &input{Wire: wire, from: from, pin: from.ports[wire.Port].open()})
			from.readers = append(from.readers, n)
		}
		nodes[i], byID[n.ID] = n, n
	}
	for _, n := range nodes {
		n.intent.known = make(chan struct{})
		for _, id := range n.Rivals {
			n.rivals = append(n.rivals, byID[id])
		}
	}
	formCommitGroups(nodes)
	return nodes
}

func redacting(log *slog.Logger, w *workflow.Workflow) *slog.Logger {
	return logline.NewLogger(func(line logline.Line) {
		line.Message = w.Redact(line.Message)
		for i := range line.Attributes {
			line.Attributes[i].Value = w.Redact(line.Attributes[i].Value)
		}
		line.Log(log)
	})
}
