package engine

import (
	"context"
	"slices"
	"sync"
)

// flow is the lock that one producer's streams share, and those who wait for it.
//
// A producer that is ahead of its readers pauses only while nobody waits for any of its streams. So whoever waits is
// always waiting for a producer that is running, or that waits in turn further upstream, and no graph can deadlock.
type flow struct {
	mu      sync.Mutex
	changed chan struct{}  // made by the first waiter, closed at the next change
	demands []*func() bool // each says whether its waiter has what it waits for
	eager   bool           // it never pauses
}

// isWanted leaves out a waiter that has been served but has yet to wake, which on a busy machine can take many batches.
func (f *flow) isWanted() bool {
	return f.eager || slices.ContainsFunc(f.demands, func(served *func() bool) bool { return !(*served)() })
}

// wake is called with the lock held, after any change.
func (f *flow) wake() {
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

// waitOptions says how a wait counts.
type waitOptions struct {
	demands bool     // the producer must not pause meanwhile
	clocks  []*clock // these stand still meanwhile
}

// await is called with the lock held, and returns with it held, once ready is true or ctx has ended.
func (f *flow) await(ctx context.Context, how waitOptions, ready func() bool) error {
	if err := ctx.Err(); err != nil || ready() {
		return err
	}
	if how.demands {
		f.demands = append(f.demands, &ready)
		f.wake()
		defer func() {
			f.demands = slices.DeleteFunc(f.demands, func(other *func() bool) bool { return other == &ready })
		}()
	}
	for _, c := range how.clocks {
		c.pause()
		defer c.resume()
	}
	for !ready() {
		if f.changed == nil {
			f.changed = make(chan struct{})
		}
		changed := f.changed
		f.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		f.mu.Lock()
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
