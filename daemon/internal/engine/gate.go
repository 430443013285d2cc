package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// gate waits until it is known whether the node runs or is skipped.
func (n *node) gate(ctx context.Context) (runs bool, _ *failure) {
	if n.entry != nil {
		if <-n.entry.decided; n.entry.skipped {
			return false, nil
		}
	}
	var controls, fired, data, skipped int
	holdsOthersBack := sync.OnceValue(n.holdsOthersBack)
	for _, in := range n.inputs {
		if in.IsControl() {
			_, rows, err := in.pin.stream.awaitEnd(ctx, waitOptions{demands: holdsOthersBack()})
			if err != nil {
				return false, cancelled(ctx)
			}
			controls, fired = controls+1, fired+int(rows)
			continue
		}
		<-in.from.decided
		if data++; in.from.skipped {
			skipped++
		}
	}
	if (controls > 0 && fired == 0) || (skipped > 0 && (skipped == data || !n.LeavesSkippedOut())) {
		return false, nil
	}
	if n.When == nil {
		return true, nil
	}
	return n.evaluateWhen(ctx)
}

// holdsOthersBack reports whether, while this node waits for a control wire, rows may be waiting for it or for a
// node after it. If not, as with an alert, it can wait without making its upstream run ahead of its other readers.
func (n *node) holdsOthersBack() bool {
	after := reach([]*node{n}, func(from *node) []*node { return from.readers })
	for waiting := range after {
		if slices.ContainsFunc(waiting.inputs, func(in *input) bool { return !in.IsControl() && !after[in.from] }) {
			return true
		}
	}
	return false
}

func (n *node) evaluateWhen(ctx context.Context) (runs bool, _ *failure) {
	env := &whenEnv{info: n.withSkips(n.Info), wires: wireSet{node: n}}
	var value table.Value
	err := guarded(func() (err error) {
		value, err = n.When.Value(ctx, env)
		return err
	})
	env.wires.close()
	switch closed := env.wires.await(ctx); {
	case ctx.Err() != nil:
		return false, cancelled(ctx)
	case closed != nil:
		return false, closed
	case err != nil:
		return false, asFailure(err, n.When.Locate)
	case value.Type() == table.JSON && (value.Text() == "true" || value.Text() == "false"):
		return value.Text() == "true", nil
	case value.Type() != table.Bool && !value.IsNull():
		at := n.When.Locate(sdk.Place{})
		return false, &failure{code: "formula", excerpt: at.Excerpt(), message: fmt.Sprintf("%s: when must be true or false, but it is the %s %q", at, value.Type(), value)}
	}
	return value.Bool(), nil
}

// withSkips marks the wires whose nodes were skipped.
func (n *node) withSkips(info sdk.Info) sdk.Info {
	info.Wires = slices.Clone(info.Wires)
	for i, in := range n.inputs {
		info.Wires[i].Skipped = info.Wires[i].Skipped || (!in.IsControl() && in.from.skipped)
	}
	return info
}

type whenEnv struct {
	info  sdk.Info
	wires wireSet
}

func (e *whenEnv) Info() sdk.Info { return e.info }

func (e *whenEnv) Table(ctx context.Context, handle string) (table.Reader, error) {
	r, err := e.wires.openHandle(handle)
	if err != nil {
		return nil, err
	}
	return r.start(ctx)
}
