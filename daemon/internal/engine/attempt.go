package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/daemon/internal/source"
	"github.com/weft/weft/sdk"
)

// ExceptionHandler is a node that may read wires that carry warnings and errors, and whose ports are then clean.
type ExceptionHandler interface {
	// NeedsRows reports whether the node must fail closed on a warning or error that reaches it on no row.
	NeedsRows() bool
}

// attempt is one try at a node. Its operations run at once, each reading the output of the one before.
type attempt struct {
	node    *node
	ops     []*operation
	ports   map[string]*stream
	clock   *clock
	stop    context.CancelCauseFunc
	pinners atomic.Int32 // the operations that may still open a wire
	unpin   func()
	handler *operation // the one that is an ExceptionHandler, if any
}

// errSibling stops the operations of a node when one of them has failed.
var errSibling = errors.New("another operation of the node failed")

// attempt runs the node's operations into the given ports, and calls unpin once it will open no further wire.
func (n *node) attempt(runCtx context.Context, ports map[string]*stream, unpin func()) outcome {
	ctx, stop := context.WithCancelCause(runCtx)
	defer stop(nil)
	a := &attempt{node: n, ports: ports, stop: stop, unpin: unpin}
	a.clock = a.startTimeout(n.Timeout)
	defer a.clock.stop()
	if err := a.prepare(ctx); err != nil {
		return outcome{failure: &failure{code: codeInternal, message: err.Error()}}
	}
	var running sync.WaitGroup
	for _, op := range a.ops {
		running.Go(op.run)
	}
	running.Wait()
	a.clock.stop()

	result := outcome{failure: a.judge(runCtx, ctx)}
	read := map[*input]bool{}
	n.saved.Store(new(a.saved()))
	n.finishers = slices.DeleteFunc(slices.Clone(a.ops), func(op *operation) bool { return !op.finishesLater.Load() })
	for _, op := range a.ops {
		if op.rowRuns != nil {
			n.finishers, n.rowShapes = append(n.finishers, op.rowRuns.finishers...), op.rowRuns.shapes
		}
		if result.failure == nil && a.handler == nil {
			result.relayed = append(result.relayed, op.relayed()...)
		}
		result.tallies, result.acted = append(result.tallies, op.tally), result.acted || op.acted.Load()
		if op == a.handler {
			result.cleared = len(result.tallies)
		}
		for _, in := range op.wires.inputs() {
			read[in] = true
		}
	}
	if result.failure == nil {
		for in := range read {
			result.rowsIn += in.pin.stream.rows
		}
	}
	return result
}

func (a *attempt) startTimeout(limit time.Duration) *clock {
	return startClock(limit, func() {
		a.stop(&failure{code: codeTimeout, message: fmt.Sprintf("it ran past its timeout of %s", limit)})
	})
}

func (a *attempt) prepare(ctx context.Context) error {
	n := a.node
	for _, written := range n.Operations {
		definition := n.parent.plan.Step(written)
		implementation, err := definition.Node()
		if err != nil {
			return err
		}
		op := &operation{
			definition: definition, implementation: implementation, attempt: a, ctx: ctx,
			tally: &tally{node: n.ID, op: uint64(n.parent.outermost.lastOp.Add(1))},
		}
		if written == n.Native {
			n.memory = &source.Memory{Settings: definition.Digest, Known: n.parent.options.Shapes.Known[definition.StateKey], Workflow: cmp.Or(n.parent.options.Name, n.parent.workflow.Name)}
			op.ctx = source.WithMemory(ctx, n.memory)
			if n.PerRow != nil {
				op.rowRuns = newRowRuns(op)
				op.implementation = op.rowRuns
			}
		}
		if op.state, err = n.parent.stateOf(definition.StateKey); err != nil {
			return err
		}
		if _, handles := implementation.(ExceptionHandler); handles {
			a.handler = op
		}
		a.ops = append(a.ops, op)
	}
	a.pinners.Store(int32(len(a.ops)))
	for i, op := range a.ops {
		op.earlier, op.clock = a.ops[:i], a.startTimeout(op.definition.Timeout)
		op.wires = wireSet{node: n, clocks: []*clock{a.clock, op.clock}, handlesExceptions: slices.Contains(a.ops[i:], a.handler) || (n.Relays && a.handler == nil)}
		op.out = a.ports[sdk.Out]
		if i < len(a.ops)-1 {
			op.out = n.parent.newStreams([]string{sdk.Out})[sdk.Out]
		}
		op.openRowSet()
	}
	return nil
}

// judge waits for every wire that was read, and returns why the attempt failed, or nil.
func (a *attempt) judge(runCtx, ctx context.Context) *failure {
	var closed, own *failure
	for _, op := range a.ops {
		if closed == nil {
			closed = op.wires.await(runCtx)
		}
		if own == nil && op.err != nil && !op.stopped {
			own = asFailure(op.err, op.definition.Locate)
		}
	}
	stopped := slices.IndexFunc(a.ops, func(op *operation) bool { return op.stopped })
	switch {
	case closed != nil:
		return closed // whatever else went wrong may only follow from bad input
	case own != nil:
		return own
	case stopped >= 0:
		return a.interruption(ctx)
	case a.handler.needsRows():
		return a.findRowless()
	}
	return nil
}

// interruption explains an attempt that was stopped from outside.
func (a *attempt) interruption(ctx context.Context) *failure {
	f := cancelled(ctx)
	for _, op := range a.ops {
		// A script can say where it was.
		if given, ok := errors.AsType[*sdk.Failure](op.err); ok && f.code == codeTimeout && given.Code == codeTimeout {
			where := asFailure(op.err, op.definition.Locate)
			f.message, f.excerpt = f.message+": "+where.message, where.excerpt
		}
		if op.permitted.Load() {
			f.message += "; it had already begun to act, so check its target"
		}
	}
	return f
}

// findRowless fails closed if a warning or error reached the exception handler on no row.
func (a *attempt) findRowless() *failure {
	var tallies []*tally
	for _, op := range append(slices.Clone(a.handler.earlier), a.handler) {
		for _, in := range op.wires.inputs() {
			tallies = append(tallies, in.pin.stream.verdict.raised...)
		}
		for i := 0; op.rowRuns != nil && i < len(op.rowRuns.results); i++ {
			tallies = append(tallies, op.rowRuns.results[i].verdict.raised...)
		}
		tallies = append(tallies, op.tally)
	}
	for _, l := range tallies {
		if l.blocking() <= a.handler.sightings.counts[l.op] {
			continue
		}
		v := &verdict{cause: l.node, reason: fmt.Sprintf("node %q raised a warning or error", l.node)}
		if exception, ok := l.firstBlocking(a.handler.sightings.seen); ok {
			v.reason = raisedReason(l.node, exception)
		}
		return failClosed(`an exception has no row to set aside (action = "clear" would pass over it)`, v)
	}
	return nil
}
