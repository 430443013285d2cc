package runner

import (
	"context"
	"encoding/json"
	"time"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/tracing"
)

// tracesWaiting bounds the memory that a slow collector can take up.
const tracesWaiting = 1000

// export hands a run that has ended to [Runner.sendTraces], and never waits.
func (r *Runner) export(run store.Run) {
	if r.traces == nil || !run.HasEnded() {
		return
	}
	trace := tracing.Run{
		ID: run.ID, Workflow: run.Workflow, Env: run.Env, Status: run.Status, Code: run.Code, StartedBy: run.StartedBy,
		StartedAt: run.StartedAt, EndedAt: run.EndedAt,
	}
	if run.StartedBy == store.ByCall {
		trace.Caller = run.Cause
	}
	_ = json.Unmarshal(run.Nodes, &trace.Nodes) // one that never began has none
	select {
	case r.traces <- trace:
	default:
	}
}

// sendTraces sends all that have gathered in one request, until the channel is closed.
func (r *Runner) sendTraces(ctx context.Context, collector *tracing.Collector) {
	trouble := complaint{log: r.log, task: "export traces"}
	for first := range r.traces {
		runs := []tracing.Run{first}
		for len(r.traces) > 0 && len(runs) < 50 {
			runs = append(runs, <-r.traces)
		}
		trouble.tell(ctx, collector.Export(ctx, runs...))
	}
}

// startTracing returns the function that sends what is left, for a short while.
func (r *Runner) startTracing(ctx context.Context) (stop func()) {
	collector, err := tracing.FromEnvironment()
	if err != nil {
		r.log.Error("no traces are exported: " + err.Error())
	}
	if collector == nil {
		return func() {}
	}
	r.traces = make(chan tracing.Run, tracesWaiting)
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		r.sendTraces(ctx, collector)
	}()
	return func() {
		close(r.traces)
		select {
		case <-sent:
		case <-time.After(3 * time.Second):
		}
	}
}
