package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/source"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const codeBadState = "badState"

// stateOf returns what the last successful run left for an operation.
func (r *run) stateOf(key string) (table.Record, error) {
	state, err := tagged.ParseRecord(r.options.Progress.State[key])
	if err != nil {
		return nil, fmt.Errorf("its saved state cannot be read (%w); forget it with weft reset", err)
	}
	return state, nil
}

func (o *operation) SaveState(state table.Record) error {
	encoded := json.RawMessage(tagged.AppendRecord(nil, state))
	if len(encoded) > sdk.MaxStateBytes {
		return sdk.Failf(codeBadState, "its state takes %d bytes, and may be at most %s; keep a cursor there, and rows in a file",
			len(encoded), sdk.ByteSize(sdk.MaxStateBytes))
	}
	r := o.attempt.node.parent
	for _, field := range state {
		if r.holdsSecret(table.TextValue(field.Name)) || r.holdsSecret(field.Value) {
			return sdk.Failf(codeBadState, "%q in its state holds the value of a secret, and state is stored in the clear; leave it out", field.Name)
		}
	}
	// Otherwise every later run would fail.
	if _, err := tagged.ParseRecord(encoded); err != nil {
		return sdk.Failf(codeBadState, "its state could not be read back: %v", err)
	}
	if len(state) == 0 {
		encoded = nil
	}
	o.savedState.Store(&encoded)
	return o.checkKept(len(state) > 0)
}

func (o *operation) SaveNotes(notes []byte) error {
	if len(notes) > sdk.MaxNotesBytes {
		return sdk.Failf(codeBadState, "its notes take %d bytes, and may be at most %s", len(notes), sdk.ByteSize(sdk.MaxNotesBytes))
	}
	if text := string(notes); o.attempt.node.parent.workflow.Redact(text) != text {
		return sdk.Failf(codeBadState, "its notes hold the value of a secret, and are stored in the clear; leave it out")
	}
	o.savedNotes.Store(new(slices.Clone(notes)))
	return o.checkKept(len(notes) > 0 && !o.finishesLater.Load()) // those may be only for its last step
}

// checkKept fails a source that would read the same rows in every run.
func (o *operation) checkKept(hasAny bool) error {
	if why := o.attempt.node.parent.workflow.Stateless; why != "" && hasAny {
		return sdk.Failf(codeBadState, "it cannot keep state: %s", why)
	}
	if why := o.attempt.node.parent.options.Unkept; why != nil && o.definition.Spec.Role == sdk.Source {
		return sdk.Failf(codeBadState, "%v", why)
	}
	return nil
}

// saved returns what the operations have saved so far.
func (a *attempt) saved() carry.Progress {
	saved := carry.Progress{State: map[string]json.RawMessage{}, Notes: map[string][]byte{}}
	for _, op := range a.ops {
		if op.rowRuns != nil {
			op.rowRuns.addSaved(saved)
		}
		if state := op.savedState.Load(); state != nil {
			saved.State[op.definition.StateKey] = *state
		}
		if notes := op.savedNotes.Load(); notes != nil {
			saved.Notes[op.definition.StateKey] = *notes
		}
	}
	return saved
}

// holdsSecret looks at a value rather than its encoding, where an escape or base64 would hide a secret.
func (r *run) holdsSecret(value table.Value) bool {
	if value.Type().IsList() {
		for i := range value.List().Len() {
			if r.holdsSecret(value.List().Value(i)) {
				return true
			}
		}
		return false
	}
	return r.workflow.HoldsSecret(value.String()) || r.workflow.HoldsSecret(value.Text())
}

// nextProgress returns what a successful run leaves. It has nothing for an operation that the workflow no longer has.
func (r *run) nextProgress(nodes []*node) carry.Progress {
	next, keys := r.options.Progress.With(carry.Progress{}), map[string]bool{}
	for _, n := range nodes {
		if saved := n.saved.Load(); saved != nil {
			next.Add(*saved)
		}
		for _, op := range n.Operations {
			keys[op.StateKey] = true
		}
	}
	isKept := func(key string) bool { return keys[key] || isOfRow(nodes, key) }
	maps.DeleteFunc(next.State, func(key string, state json.RawMessage) bool { return !isKept(key) || len(state) == 0 })
	maps.DeleteFunc(next.Notes, func(key string, notes []byte) bool { return !isKept(key) || len(notes) == 0 })
	return next
}

// isOfRow keeps what is remembered of a row that is missing from one run, such as a customer's cursor.
func isOfRow(nodes []*node, key string) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.KeepsStateOf(key) })
}

func (r *run) nextShapes(nodes []*node) carry.Shapes {
	next := newShapes()
	for key, shape := range r.options.Shapes.Known {
		if isOfRow(nodes, key) {
			next.Known[key] = shape
		}
	}
	r.addShapes(next, nodes)
	return next
}

func newShapes() carry.Shapes {
	return carry.Shapes{Known: map[string]*carry.Shape{}, Offered: map[string]*carry.Shape{}}
}

// addShapes adds an offer of nil for each source that has withdrawn its own, by being as expected.
func (r *run) addShapes(next carry.Shapes, nodes []*node) {
	for _, n := range nodes {
		if n.Native == nil {
			continue // it is in no file
		}
		memory, key := cmp.Or(n.memory, &source.Memory{}), n.Native.StateKey
		if shape := cmp.Or(memory.Next, r.options.Shapes.Known[key]); shape != nil {
			next.Known[key] = shape
		}
		if memory.Next != nil || memory.Offered != nil {
			next.Offered[key] = memory.Offered
		}
		maps.Copy(next.Known, n.rowShapes.Known)
		maps.Copy(next.Offered, n.rowShapes.Offered)
	}
}
