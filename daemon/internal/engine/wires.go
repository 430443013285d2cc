package engine

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// wireSet is the wires that one operation has read. Whatever the operation makes of them, their verdicts bind it.
type wireSet struct {
	node              *node
	clocks            []*clock
	handlesExceptions bool

	mu      sync.Mutex
	read    []int // positions in node.inputs
	cursors []*cursor
}

// markRead counts a wire as read, though none of its rows may be.
func (w *wireSet) markRead(position int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.read, position) {
		w.read = append(w.read, position)
	}
}

// open does not wait. The wire's pin must still be in place.
func (w *wireSet) open(position int) *reader {
	w.markRead(position)
	in := w.node.inputs[position]
	r := &reader{cursor: in.pin.stream.open(), clocks: w.clocks, meter: &w.node.meter, handle: in.Handle, handlesExceptions: w.handlesExceptions}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cursors = append(w.cursors, r.cursor)
	return r
}

func (w *wireSet) openHandle(handle string) (*reader, error) {
	handles := w.node.Info.Handles()
	if position := slices.Index(handles, handle); position >= 0 {
		return w.open(position), nil
	}
	return nil, fmt.Errorf("node %q has no table %q; %s", w.node.ID, handle, suggest.Hint(handle, "its tables", handles))
}

func (w *wireSet) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.cursors {
		c.close()
	}
}

// inputs returns the wires read so far, in edge order.
func (w *wireSet) inputs() []*input {
	w.mu.Lock()
	defer w.mu.Unlock()
	var inputs []*input
	for _, position := range slices.Sorted(slices.Values(w.read)) {
		inputs = append(inputs, w.node.inputs[position])
	}
	return inputs
}

// await waits for the wires read so far to end, and returns a failure unless they all did so clean.
func (w *wireSet) await(ctx context.Context) *failure {
	for _, in := range w.inputs() {
		v, _, err := in.pin.stream.awaitEnd(ctx, waitOptions{demands: true, clocks: w.clocks})
		if err != nil {
			return cancelled(ctx)
		}
		if v.stops(w.handlesExceptions) {
			return wireNotClean(in.Handle, v)
		}
	}
	return nil
}

func wireNotClean(handle string, v *verdict) *failure {
	return failClosed(fmt.Sprintf("its wire %q is not clean", handle), v)
}

// reader reads a wire, or the output of the operation before.
type reader struct {
	ctx               context.Context
	cursor            *cursor
	clocks            []*clock
	meter             *meter // nil unless it reads a wire
	handle            string
	handlesExceptions bool
	schema            table.Schema
}

// start waits until the columns are known.
func (r *reader) start(ctx context.Context) (table.Reader, error) {
	schema, v, err := r.cursor.awaitSchema(ctx, waitOptions{demands: true, clocks: r.clocks})
	switch {
	case err != nil:
		return nil, err
	case v.stops(r.handlesExceptions):
		return nil, wireNotClean(r.handle, v)
	}
	r.ctx, r.schema = ctx, schema
	return r, nil
}

func (r *reader) Schema() table.Schema { return r.schema }

func (r *reader) Next() (*table.Batch, error) {
	batch, v, err := r.cursor.next(r.ctx, waitOptions{demands: true, clocks: r.clocks})
	switch {
	case err != nil:
		return nil, err
	case v.stops(r.handlesExceptions):
		return nil, wireNotClean(r.handle, v)
	case batch == nil:
		return nil, io.EOF
	case r.meter != nil:
		r.meter.read.Add(int64(batch.Len()))
	}
	return batch, nil
}
