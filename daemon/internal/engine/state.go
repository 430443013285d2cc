package engine

import (
	"encoding/json"
	"fmt"

	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const codeBadState = "badState"

// stateOf returns what the last successful run left for an operation.
func (r *run) stateOf(key string) (table.Record, error) {
	state, err := tagged.ParseRecord(r.state[key])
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
	o.saved.Store(&encoded)
	return nil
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

// nextState returns what a successful run leaves. It has nothing for an operation that the workflow no longer has.
func (r *run) nextState(nodes []*node) map[string]json.RawMessage {
	next := map[string]json.RawMessage{}
	for _, n := range nodes {
		for _, op := range n.Operations {
			state, saved := n.saved[op.StateKey]
			if !saved {
				state = r.state[op.StateKey]
			}
			if len(state) > 0 {
				next[op.StateKey] = state
			}
		}
	}
	return next
}
