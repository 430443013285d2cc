package pluginhost

import (
	"context"
	"time"
)

// despiteSuspension repeats a step that has no effect if it failed while the host stood still, since its limits go by
// the clock.
func despiteSuspension[T any](ctx context.Context, step func() (T, error)) (T, error) {
	for {
		stoodStill := watchHost()
		result, err := step()
		if !stoodStill() || err == nil || ctx.Err() != nil {
			return result, err
		}
	}
}

// watchHost returns a function, to be called once, that reports whether this process has been suspended since.
func watchHost() (stoodStill func() bool) {
	asked, answer := make(chan struct{}), make(chan bool)
	last := time.Now()
	go func() {
		var longestGap time.Duration
		for done := false; !done; {
			select {
			case <-asked:
				done = true
			case <-time.After(pingInterval):
			}
			now := time.Now()
			longestGap, last = max(longestGap, now.Sub(last)), now
		}
		answer <- longestGap > startLimit/4
	}()
	return func() bool {
		close(asked)
		return <-answer
	}
}
