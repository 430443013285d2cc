package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// staging is a node's part in a workflow that commits together. No node of the group acts until every one has either
// asked for its permit or ended well.
type staging struct {
	node  *node
	group *[]*staging
	// feedsOthers means that the node's effect, if it has one, cannot wait, since others need the rows that it gives.
	feedsOthers bool

	once  sync.Once
	ready chan struct{} // closed once it has asked or ended
	turn  int           // settled by then
}

// The order of the commits. What is likeliest to be refused goes first, and what cannot be done again goes last.
const (
	transactionTurn = iota + 1
	repeatableTurn
	unrepeatableTurn
)

// formCommitGroups leaves out the nodes that wait for a commit or tell of a failure, and all after them.
func formCommitGroups(nodes []*node) {
	groups := map[string]*[]*staging{}
	for _, n := range nodes {
		isOutside := func(from *node) bool {
			return from.CommitGroup == n.CommitGroup && (from.staging == nil || from.Spec.Role == sdk.Sink)
		}
		if n.CommitGroup == "" || (n.entry != nil && isOutside(n.entry)) || slices.ContainsFunc(n.inputs, func(in *input) bool {
			isAlarm := in.Port == workflow.ErrorPort || (in.Port == workflow.NotifyPort && in.from.Notify != "success")
			return isOutside(in.from) || (isAlarm && in.from.CommitGroup == n.CommitGroup)
		}) {
			continue
		}
		if groups[n.CommitGroup] == nil {
			groups[n.CommitGroup] = new([]*staging)
		}
		n.staging = &staging{node: n, group: groups[n.CommitGroup], ready: make(chan struct{})}
		*n.staging.group = append(*n.staging.group, n.staging)
		for _, before := range append(n.feeders(), n.entry) {
			if before != nil && before.staging != nil {
				before.staging.feedsOthers = true
			}
		}
	}
}

// leave is called once the node has ended. Like the next method, it does nothing on nil.
func (s *staging) leave() {
	if s != nil {
		s.once.Do(func() { close(s.ready) })
	}
}

func (s *staging) awaitTurn(ctx context.Context, effect sdk.Effect, clocks []*clock) error {
	if s == nil || s.feedsOthers {
		return nil
	}
	s.once.Do(func() {
		if s.turn = repeatableTurn; s.node.Spec.Transacts {
			s.turn = transactionTurn
		} else if effect != sdk.Repeatable {
			s.turn = unrepeatableTurn
		}
		close(s.ready)
	})
	for _, c := range clocks {
		c.pause()
		defer c.resume()
	}
	for _, other := range *s.group {
		if err := other.await(ctx, other.ready); err != nil {
			return err
		}
	}
	own := slices.Index(*s.group, s)
	for at, other := range *s.group {
		// Two transactions may need the same lock, so they go one at a time.
		if other.turn < s.turn || (other.turn == transactionTurn && at < own) {
			if err := other.await(ctx, other.node.ended); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *staging) await(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
	case <-ctx.Done():
		return ctx.Err()
	}
	if isClosed(s.node.ended) && s.node.verdict.failed {
		return failClosed("the sinks commit together, and not all are ready", s.node.verdict)
	}
	return nil
}
