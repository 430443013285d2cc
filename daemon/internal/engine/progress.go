package engine

import (
	"sync"
	"sync/atomic"
	"time"
)

const watchInterval = 250 * time.Millisecond

// Progress is how far a running node has come.
type Progress struct {
	Node    string   `json:"node"`
	RowsIn  int64    `json:"rowsIn"`
	RowsOut int64    `json:"rowsOut"`
	Share   *float64 `json:"share,omitempty"` // of its work, from 0 to 1, if the node can tell
}

// meter is what others may read of a node while it runs.
type meter struct {
	running       atomic.Bool
	read, written atomic.Int64
	share         atomic.Pointer[float64]
}

// watch calls show, if there is one, until stop is called.
func watch(nodes []*node, show func([]Progress)) (stop func()) {
	if show == nil {
		return func() {}
	}
	stopped := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(watchInterval):
			}
			var running []Progress
			for _, n := range nodes {
				if m := &n.meter; m.running.Load() {
					running = append(running, Progress{n.ID, m.read.Load(), m.written.Load(), m.share.Load()})
				}
			}
			show(running)
		}
	})
	return func() {
		close(stopped)
		watching.Wait()
	}
}
