package engine

import (
	"context"
	"sync"
)

// flow is the lock that one producer's spools share, and the count of those who wait for it.
//
// A producer that is ahead of its readers pauses only while nobody waits for any of its spools. So whoever waits is
// always waiting for a producer that is running, or that waits in turn further upstream, and no graph can deadlock.
type flow struct {
	mu      sync.Mutex
	changed chan struct{} // made by the first waiter, closed at the next change
	demand  int
}

// wake is called with the lock held, after any change.
func (f *flow) wake() {
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

// patience says how a wait counts.
type patience struct {
	demands bool     // the producer must not pause meanwhile
	clocks  []*clock // these stand still meanwhile
}

// await is called with the lock held, and returns with it held, once ready is true or ctx has ended.
func (f *flow) await(ctx context.Context, how patience, ready func() bool) error {
	if err := ctx.Err(); err != nil || ready() {
		return err
	}
	if how.demands {
		f.demand++
		f.wake()
		defer func() { f.demand-- }()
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
