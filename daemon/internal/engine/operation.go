package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/prune"
	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// operation is one step of an attempt, and the [sdk.Op] that its implementation sees.
type operation struct {
	definition     *plan.Step
	implementation sdk.Node
	attempt        *attempt
	earlier        []*operation
	ctx            context.Context
	clock          *clock
	wires          wireSet
	out            *stream
	tally          *tally
	sightings      sightings
	rowRuns        *rowRuns // nil unless it runs a workflow for each row

	rowSet     []*reader // to be stacked
	rowsOpened atomic.Bool
	bound      []*formula.Bound // the expressions that it asked for with them

	opening  sync.RWMutex // keeps the pins in place while a table is being opened
	released bool

	permitted, acted, finishesLater atomic.Bool

	state      table.Record
	savedState atomic.Pointer[json.RawMessage]
	savedNotes atomic.Pointer[[]byte]

	// These two are settled before out ends.
	err     error
	stopped bool // it failed only after it was told to stop
}

func (o *operation) run() {
	if !o.definition.Spec.ReadsTables {
		o.ReleaseTables()
	}
	o.err = guarded(func() error {
		if o.definition.Spec.Role == sdk.Source {
			if err := o.awaitInputs(o.ctx); err != nil {
				return err
			}
		}
		if tap := o.attempt.node.parent.options.Tap; tap != nil {
			return tap(o.ctx, o.definition, o.implementation, o)
		}
		return o.implementation.Run(o.ctx, o)
	})
	if n := o.attempt.node; o.err == nil && o.definition.Operation == n.Native && len(n.inner) > 0 {
		o.attempt.clock.pause()
		if failed := n.awaitInner(); failed != nil {
			o.err = failed
		}
		o.attempt.clock.resume()
	}
	o.stopped = o.err != nil && o.ctx.Err() != nil
	o.clock.stop()
	o.ReleaseTables()
	o.wires.close()
	for _, r := range o.rowSet {
		r.cursor.close()
	}
	for _, expression := range o.bound {
		expression.Close()
	}
	v := clean
	if o.err != nil {
		// Stopping comes first, so that the next operation does not take this failure for one of its own.
		o.attempt.stop(errSibling)
		v = &verdict{failed: true}
	}
	if o.out != o.attempt.ports[sdk.Out] {
		o.out.end(v)
	}
}

func (o *operation) Info() sdk.Info {
	info := o.attempt.node.withSkips(o.definition.Info)
	info.State, info.Notes = o.state, o.attempt.node.parent.options.Progress.Notes[o.definition.StateKey]
	return info
}

func (o *operation) Log() *slog.Logger { return o.attempt.node.log }

func (o *operation) Progress(done, total int64) {
	if total > 0 {
		o.attempt.node.meter.share.Store(new(min(max(float64(done)/float64(total), 0), 1)))
	}
}

// Cite is for whoever records the run, by standing between the engine and a node.
func (*operation) Cite(sdk.Citation) {}

func (o *operation) Raise(level table.Level, message string) table.Exception {
	return o.tally.raise(min(level, table.Error), message)
}

func (o *operation) Table(ctx context.Context, handle string) (table.Reader, error) {
	r, err := o.openPinned(handle)
	if err != nil {
		return nil, err
	}
	// Once it may act, it must not see a row that could still turn out bad.
	if o.permitted.Load() {
		if closed := o.wires.await(ctx); closed != nil {
			return nil, closed
		}
	}
	rows, err := r.start(ctx)
	if err != nil {
		return nil, err
	}
	return onlyNeeded(rows, o.definition.Needs.Tables[handle])
}

// onlyNeeded lets go of the cells that another reader of the table wants. It keeps a fault in the plan from giving nulls.
func onlyNeeded(rows table.Reader, needed sdk.Wanted) (table.Reader, error) {
	for _, field := range rows.Schema() {
		if field.Unread != table.Null && !needed.Only && len(needed.Names) == 0 {
			return nil, &failure{code: codeInternal, message: fmt.Sprintf("the plan has left the column %q unread; please report it", field.Name)}
		}
	}
	return prune.Reader(rows, prune.Schema(rows.Schema(), needed)), nil
}

func (o *operation) Omit(rows int64) {
	o.out.flow.mu.Lock()
	defer o.out.flow.mu.Unlock()
	o.out.rows += rows
}

func (o *operation) openPinned(handle string) (*reader, error) {
	o.opening.RLock()
	defer o.opening.RUnlock()
	if o.released {
		return nil, fmt.Errorf("the table %q was opened without Spec.ReadsTables, or after ReleaseTables", handle)
	}
	return o.wires.openHandle(handle)
}

func (o *operation) ReleaseTables() {
	o.opening.Lock()
	defer o.opening.Unlock()
	if !o.released && o.attempt.pinners.Add(-1) == 0 {
		o.attempt.unpin()
	}
	o.released = true
}

func (o *operation) Permit(ctx context.Context, effect sdk.Effect) error {
	if err := o.awaitInputs(ctx); err != nil {
		return err
	}
	var tallies []*tally
	for _, op := range append(slices.Clone(o.earlier), o) {
		if tallies = append(tallies, op.tally); op == o.attempt.handler {
			if op != o && op.needsRows() {
				if rowless := o.attempt.findRowless(); rowless != nil {
					return rowless
				}
			}
			tallies = nil
		}
	}
	if v := raisedVerdict(o.attempt.node.ID, tallies); v.stops(false) && !o.permitted.Load() {
		return failClosed("it does not act over its own exceptions", v)
	}
	if err := o.awaitCallers(ctx); err != nil {
		return err
	}
	if err := o.attempt.node.claimTarget(ctx); err != nil {
		return err
	}
	if err := o.attempt.node.staging.awaitTurn(ctx, effect, o.wires.clocks); err != nil {
		return err
	}
	if permit := o.attempt.node.parent.options.Permit; permit != nil {
		if err := permit(ctx, o.attempt.node.ID, effect); err != nil {
			return err
		}
	}
	if effect != sdk.Repeatable {
		if err := o.handOver(ctx); err != nil {
			return err
		}
		o.acted.Store(true)
	}
	o.permitted.Store(true)
	return nil
}

// awaitInputs waits until the earlier operations have succeeded, and all that they and this one read has ended clean.
func (o *operation) awaitInputs(ctx context.Context) error {
	for _, op := range o.earlier {
		if _, _, err := op.out.awaitEnd(ctx, waitOptions{demands: true, clocks: []*clock{o.clock}}); err != nil {
			return err
		}
		if op.err != nil {
			return errSibling
		}
	}
	for _, op := range append(slices.Clone(o.earlier), o) {
		if closed := op.wires.await(ctx); closed != nil {
			return closed
		}
	}
	return o.ctx.Err()
}

func (o *operation) Output(port string, schema table.Schema) (table.Writer, error) {
	w := &writer{op: o, stream: o.out, schema: schema, clocks: []*clock{o.clock}}
	if port != sdk.Out {
		if !slices.Contains(o.definition.Spec.Ports, port) {
			return nil, fmt.Errorf("a %s has no port %q", o.definition.Spec.Type, port)
		}
		w.stream = o.attempt.ports[port]
	}
	if w.stream == o.attempt.ports[port] {
		w.clocks, w.isOutput = o.wires.clocks, port == sdk.Out
	}
	names := make(map[string]bool, len(schema))
	for _, field := range schema {
		if names[field.Name] {
			return nil, fmt.Errorf("two columns are named %q", field.Name)
		}
		names[field.Name] = true
	}
	if !w.stream.announce(schema) {
		return nil, errors.New("the columns of port " + port + " were announced twice")
	}
	return w, nil
}

type writer struct {
	op       *operation
	stream   *stream
	schema   table.Schema
	clocks   []*clock
	isOutput bool // it writes the node's own port out
	rows     int64
}

func (w *writer) Write(batch *table.Batch) error {
	if err := arrowio.Fits(batch, w.schema); err != nil {
		return err
	}
	if batch = w.op.tally.claim(batch); w.isOutput && batch.Exceptions() != nil {
		for _, op := range w.op.attempt.ops {
			op.tally.sight(batch, w.rows)
		}
	}
	if w.rows += int64(batch.Len()); w.isOutput {
		w.op.attempt.node.meter.written.Store(w.rows)
	}
	step := batch.Len()
	if limit := w.op.attempt.node.parent.batchRows; limit > 0 {
		step = limit
	}
	for start := 0; start < batch.Len(); start += step {
		if err := w.stream.write(w.op.ctx, batch.Slice(start, min(start+step, batch.Len())), w.clocks); err != nil {
			return err
		}
	}
	return nil
}
