package engine

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/source"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// node is one node during a run.
type node struct {
	*workflow.Node
	parent  *run
	log     *slog.Logger
	inputs  []*input
	ports   map[string]*stream
	readers []*node
	rivals  []*node
	intent  intent
	entry   *node
	inner   []*node
	staging *staging // nil unless sinks wait for it, or it for them

	decided   chan struct{} // closed once skipped is settled
	ended     chan struct{} // closed once report is
	verdict   *verdict
	skipped   bool
	report    NodeReport
	meter     meter
	saved     atomic.Pointer[carry.Progress] // by its last attempt, once that has ended
	finishers []*operation                   // of that attempt
	memory    *source.Memory                 // of that attempt
	rowShapes carry.Shapes                   // of the runs for its rows, in that attempt
}

// input is a wire into a node. Its pin keeps the table from its first row, for as long as the node might open it.
type input struct {
	workflow.Wire
	from *node
	pin  *cursor
}

// outcome is how a node, or one attempt at it, ended.
type outcome struct {
	failure *failure   // nil unless it failed
	tallies []*tally   // one for each operation
	cleared int        // how many of those, from the first, the node dealt with itself
	relayed []*verdict // of the tables whose exceptions it hands on
	rowsIn  int64
	acted   bool // it was permitted an effect that must not be repeated
}

func (n *node) run(ctx context.Context) {
	n.report = NodeReport{ID: n.ID, Type: n.Spec.Type}
	runs, failed := n.gate(ctx)
	n.skipped = !runs && failed == nil
	close(n.decided)
	result := outcome{failure: failed}
	started := time.Now()
	if n.report.Start = Duration(started.Sub(n.parent.started)); runs {
		n.meter.phase.Store(&Progress{Status: Running, Start: n.report.Start})
		result = n.try(ctx)
		n.report.Duration = Duration(time.Since(started))
	}
	n.unpin()
	n.intent.settle(false)
	if len(n.inner) > 0 {
		result.failure = cmp.Or(n.awaitInner(), result.failure)
		result.rowsIn = n.inner[0].report.RowsIn
	}
	n.settle(ctx, result)
	close(n.ended)
	n.staging.leave()
	n.meter.phase.Store(&Progress{Status: n.report.Status, Start: n.report.Start, Duration: n.report.Duration})
}

func (n *node) unpin() {
	for _, in := range n.inputs {
		in.pin.close()
	}
}

// try makes attempts until one succeeds or no other is allowed.
func (n *node) try(ctx context.Context) outcome {
	if n.Attempts == 1 {
		n.report.Attempts = 1
		return n.attempt(ctx, n.ports, n.unpin)
	}
	for {
		n.report.Attempts++
		result := n.attemptPrivately(ctx)
		if f := result.failure; f == nil || n.report.Attempts == n.Attempts || result.acted || f.upstream != nil || ctx.Err() != nil {
			return result
		}
		n.log.Warn(fmt.Sprintf("attempt %d of %d failed, and the next starts in %s: %s", n.report.Attempts, n.Attempts, n.RetryDelay, result.failure.message))
		select {
		case <-time.After(n.RetryDelay):
		case <-ctx.Done():
			return outcome{failure: cancelled(ctx)}
		}
	}
}

// attemptPrivately holds back an attempt's rows until it has succeeded, so that another cannot repeat them.
func (n *node) attemptPrivately(ctx context.Context) outcome {
	held, pins := n.parent.newStreams(n.DataPorts()), map[string]*cursor{}
	held[sdk.Out].flow.eager = true // nobody reads yet, so it must never pause
	for port, s := range held {
		pins[port] = s.open()
		defer pins[port].close()
	}
	result := n.attempt(ctx, held, func() {})
	for port, s := range held {
		if s.end(clean); result.failure != nil {
			continue
		}
		n.ports[port].announce(s.schema)
		rows := &reader{ctx: ctx, cursor: pins[port], schema: s.schema}
		if err := table.Each(rows, func(batch *table.Batch) error { return n.ports[port].write(ctx, batch, nil) }); ctx.Err() != nil {
			result.failure = cancelled(ctx)
		} else if err != nil {
			result.failure = &failure{code: codeFailed, message: err.Error()}
		}
	}
	return result
}

// settle reports the node, and ends every port.
func (n *node) settle(ctx context.Context, result outcome) {
	n.report.RowsIn, n.report.Exceptions = result.rowsIn, summarize(result.tallies, n.parent.workflow.Redact)
	n.logExceptions()
	v := raisedVerdict(n.ID, result.tallies[result.cleared:])
	v.relay(result.relayed)
	switch f := result.failure; {
	case f != nil:
		v, n.report.Status = f.verdict(n.ID), Failed
		n.report.Error = &ErrorReport{Code: f.code, Message: n.parent.workflow.Redact(f.message), Cause: v.cause}
		n.log.Error(f.message+"\n"+f.excerpt, "code", f.code)
	case n.skipped:
		n.report.Status = Skipped
	default:
		n.report.Status, n.report.RowsOut = Succeeded, n.ports[sdk.Out].rows
		n.logBarrier()
	}
	n.verdict = v
	for _, port := range n.DataPorts() {
		n.ports[port].end(v)
	}
	n.fireControlPorts(ctx, result)
}

func (n *node) logExceptions() {
	raised := n.report.Exceptions
	if raised == nil {
		return
	}
	level := slog.LevelWarn
	if raised.Error+raised.Warning == 0 {
		level = slog.LevelInfo
	}
	var messages []string
	for _, sample := range raised.First {
		if !slices.Contains(messages, sample.Message) {
			messages = append(messages, sample.Message)
		}
	}
	n.log.Log(context.Background(), level, "raised "+raised.Counts()+": "+strings.Join(messages, "; "))
}

// logBarrier tells of a node whose several data wires are reached by more than one source.
func (n *node) logBarrier() {
	var upstream []*node
	for _, i := range n.DataWires() {
		upstream = append(upstream, n.inputs[i].from)
	}
	if len(upstream) < 2 || len(n.inner) > 0 {
		return
	}
	sources := 0
	for found := range reach(upstream, (*node).feeders) {
		if len(found.inputs) == 0 {
			sources++
		}
	}
	if sources > 1 {
		n.log.Info("MULTI-SOURCE DRAIN", "sources", sources, "rowsOut", n.report.RowsOut)
	}
}

func (n *node) feeders() []*node {
	feeders := make([]*node, len(n.inputs))
	for i, in := range n.inputs {
		feeders[i] = in.from
	}
	return feeders
}

// reach returns the given nodes, and all that following next leads to.
func reach(from []*node, next func(*node) []*node) map[*node]bool {
	reached := map[*node]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]], queue = true, append(queue, next(queue[0])...)
		}
	}
	return reached
}
