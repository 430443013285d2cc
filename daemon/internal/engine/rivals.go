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
	if len(n.rivals) == 0 {
		return nil
	}
	n.intent.settle(true)
	for _, rival := range n.rivals {
		if !rival.intent.isKnown() && rival.followsRival() {
			continue
		}
		select {
		case <-rival.intent.known:
		case <-ctx.Done():
			return ctx.Err()
		}
		if rival.intent.writes {
			message := fmt.Sprintf("node %q writes this file in this run too; %s, or give them whens that exclude each other", rival.ID, workflow.TwoWritersHint)
			return &sdk.Failure{Place: sdk.At("path"), Code: "twoWriters", Message: message}
		}
	}
	return nil
}

func (i *intent) isKnown() bool {
	select {
	case <-i.known:
		return true
	default:
		return false
	}
}

func (n *node) followsRival() bool {
	for before := range reach(n.feeders(), (*node).feeders) {
		if len(before.rivals) > 0 {
			return true
		}
	}
	return false
}
