package engine

import (
	"sync"
	"sync/atomic"
	"time"
)

const watchInterval = 250 * time.Millisecond

// Progress is how far a node has come, once it has begun or been passed over.
type Progress struct {
	Node    string   `json:"node"`
	Status  Status   `json:"status"`
	RowsIn  int64    `json:"rowsIn"`
	RowsOut int64    `json:"rowsOut"`
	Share   *float64 `json:"share,omitempty"` // of its work, from 0 to 1, if the node can tell
}

// meter is what others may read of a node while it runs.
type meter struct {
	status        atomic.Value // a Status, once it has one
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
			var begun []Progress
			for _, n := range nodes {
				m := &n.meter
				if status, ok := m.status.Load().(Status); ok {
					begun = append(begun, Progress{n.ID, status, m.read.Load(), m.written.Load(), m.share.Load()})
				}
			}
			show(begun)
		}
	})
	return func() {
		close(stopped)
		watching.Wait()
	}
}
