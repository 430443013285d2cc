// Package explain answers questions about a recorded run: what a node's rows are, why a cell has its value, where a row
// went, and how two runs differ. It works within a budget, and keeps the rest on disk.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
)

// Run answers questions for one goroutine, and keeps the tables that it has made for them.
type Run struct {
	scope       *lineage.Scope
	budget      *spill.Budget
	recording   *record.Recording
	nodes       map[string]*record.Node
	tables      map[place]*lineage.Table
	stages      map[place]*lineage.Stage
	cleanups    []func()
	tracesAhead bool
	keys        map[place]*[2]lineage.Keys
	viewed      viewed
	stamps      map[sdk.Target]string
}

// place is where a table is: a port of one of a node's operations, or one of the others below.
type place struct {
	node      *record.Node
	operation int
	port      string
}

// These stand for the operation of a place.
const (
	controlPort = -1 - iota
	controlRows // the row set that is stacked from several control wires, or none
	arriving    // the port is a wire's handle
	skippedPort
)

// Story and Origin are part of the answers.
type (
	Story  = lineage.Story
	Origin = lineage.Origin
)

// Mistake is a question that makes no sense of the run, such as one about a column that is not there.
type Mistake struct{ error }

// Unwrap returns the cause.
func (m Mistake) Unwrap() error { return m.error }

func mistakef(format string, args ...any) Mistake { return Mistake{fmt.Errorf(format, args...)} }

func cannotAnswer(format string, args ...any) lineage.Unanswerable {
	return lineage.Unanswerable{Err: fmt.Errorf(format, args...)}
}

// catch is deferred by each question.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case lineage.Unanswerable:
		*err = cause.Err
	case Mistake:
		*err = cause
	default:
		*err = fmt.Errorf("the question cannot be answered: %v", cause)
	}
}

// Close frees the run's tables, and a preview's recording.
func (r *Run) Close() {
	r.dropView()
	for _, cleanup := range r.cleanups {
		cleanup()
	}
	r.cleanups = nil
}

// Resume lets a run answer further questions, until ctx ends.
func (r *Run) Resume(ctx context.Context) {
	r.scope.Ctx = lineage.AsReplay(spill.WithBudget(ctx, r.budget))
}

// TraceAhead makes the first look at a table find how its rows were made too, so that no story has to make them again.
func (r *Run) TraceAhead() { r.tracesAhead = true }

// New stops answering once ctx has ended. What does not fit in memory goes to disk, until [Run.Close].
func New(ctx context.Context, recording *record.Recording, memory sdk.ByteSize) (*Run, error) {
	zone, err := time.LoadLocation(recording.Zone)
	if err != nil {
		return nil, err
	}
	r := &Run{
		scope: &lineage.Scope{}, budget: spill.NewBudget(int64(cmp.Or(memory, engine.DefaultMemory))), recording: recording,
		nodes: map[string]*record.Node{}, tables: map[place]*lineage.Table{}, stages: map[place]*lineage.Stage{},
		keys: map[place]*[2]lineage.Keys{},
	}
	r.Resume(ctx)
	r.scope.Info.Run = sdk.Run{
		ID: recording.ID, Workflow: recording.Workflow,
		ScheduledAt: recording.ScheduledAt.In(zone), StartedAt: recording.StartedAt, LastSuccessAt: recording.LastSuccessAt,
	}
	for _, node := range recording.Nodes {
		r.nodes[node.ID] = node
	}
	r.scope.Info.Params, err = tagged.ParseRecord(recording.Params)
	return r, err
}

// Live runs a workflow with every effect off. With readings, which may be nil, it shares its sources with other versions.
func Live(ctx context.Context, w *workflow.Workflow, readings *record.Readings, options engine.Options) (*Run, error) {
	sources := func(of *workflow.Workflow) (map[*workflow.Operation]plan.StandIn, error) {
		if readings == nil || of != w { // the runs for rows go at once, and each reads for itself
			return map[*workflow.Operation]plan.StandIn{}, nil
		}
		return readings.StandIns(w, options.Progress), nil
	}
	stamps := stampsOf(w)
	recording, _, err := record.Preview(ctx, w, sources, options)
	if err != nil {
		return nil, err
	}
	r, err := New(ctx, recording, options.Memory)
	if err != nil {
		return nil, errors.Join(err, recording.Remove())
	}
	r.stamps = stamps
	r.cleanups = append(r.cleanups, func() { _ = recording.Remove() }) // its files are temporary
	return r, nil
}
