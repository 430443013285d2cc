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
	return o.checkKept()
}

func (o *operation) SaveNotes(notes []byte) error {
	if len(notes) > sdk.MaxNotesBytes {
		return sdk.Failf(codeBadState, "its notes take %d bytes, and may be at most %s", len(notes), sdk.ByteSize(sdk.MaxNotesBytes))
	}
	if text := string(notes); o.attempt.node.parent.workflow.Redact(text) != text {
		return sdk.Failf(codeBadState, "its notes hold the value of a secret, and are stored in the clear; leave it out")
	}
	o.savedNotes.Store(new(slices.Clone(notes)))
	return o.checkKept()
}

// checkKept fails a source that would read the same rows in every run.
func (o *operation) checkKept() error {
	if why := o.attempt.node.parent.options.Unkept; why != nil && o.definition.Spec.Role == sdk.Source {
		return sdk.Failf(codeBadState, "%v", why)
	}
	return nil
}

// saved returns what the operations have saved so far.
func (a *attempt) saved() carry.Progress {
	saved := carry.Progress{State: map[string]json.RawMessage{}, Notes: map[string][]byte{}}
	for _, op := range a.ops {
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
			maps.Copy(next.State, saved.State)
			maps.Copy(next.Notes, saved.Notes)
		}
		for _, op := range n.Operations {
			keys[op.StateKey] = true
		}
	}
	maps.DeleteFunc(next.State, func(key string, state json.RawMessage) bool { return !keys[key] || len(state) == 0 })
	maps.DeleteFunc(next.Notes, func(key string, notes []byte) bool { return !keys[key] || len(notes) == 0 })
	return next
}

// nextShapes has an offer of nil for each source that has withdrawn its own, by being as expected.
func (r *run) nextShapes(nodes []*node) carry.Shapes {
	next := carry.Shapes{Known: map[string]*carry.Shape{}, Offered: map[string]*carry.Shape{}}
	for _, n := range nodes {
		memory := cmp.Or(n.memory, &source.Memory{})
		if shape := cmp.Or(memory.Next, r.options.Shapes.Known[n.ID]); shape != nil {
			next.Known[n.ID] = shape
		}
		if memory.Next != nil || memory.Offered != nil {
			next.Offered[n.ID] = memory.Offered
		}
	}
	return next
}
