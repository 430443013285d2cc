package engine

import (
	"context"
	"fmt"
	"sync"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// intent says whether a node with rivals (see [workflow.Node.Rivals]) is going to write.
type intent struct {
	once   sync.Once
	known  chan struct{} // closed once writes is settled
	writes bool
}

func (i *intent) settle(writes bool) {
	i.once.Do(func() {
		i.writes = writes
		close(i.known)
	})
}

// claimTarget lets a node commit only if none of its rivals is going to. It waits to learn that, so that neither of two
// writes. A rival that cannot be waited for, since it follows a node that may itself be waiting, fails alone.
func (n *node) claimTarget(ctx context.Context) error {
	n.intent.settle(true)
	for _, rival := range n.rivals {
		if !isClosed(rival.intent.known) && rival.followsRival() {
			continue
		}
		select {
		case <-rival.intent.known:
		case <-ctx.Done():
			return ctx.Err()
		}
		if rival.intent.writes {
			return twoWriters(rival.ID, "give them whens that exclude each other")
		}
	}
	// The runs for a node's rows are loaded one by one, so only here do they learn of each other.
	for _, file := range n.Replaced {
		if first, _ := n.parent.outermost.writers.LoadOrStore(file, n.ID); first != n.ID {
			return twoWriters(first.(string), "put a parameter of the row in the path")
		}
	}
	return nil
}

func twoWriters(other, otherFix string) error {
	message := fmt.Sprintf("node %q writes this file in this run too; %s, or %s", other, workflow.TwoWritersHint, otherFix)
	return &sdk.Failure{Place: sdk.At("path"), Code: "twoWriters", Message: message}
}

func (n *node) followsRival() bool {
	for before := range reach(n.feeders(), (*node).feeders) {
		if len(before.rivals) > 0 {
			return true
		}
	}
	return false
}
