package engine

import (
	"sync"
	"sync/atomic"
	"time"
)

const watchInterval = 250 * time.Millisecond

// Progress is how far a node has come, once it has begun or been passed over.
type Progress struct {
	Node     string   `json:"node"`
	Type     string   `json:"type"`
	Status   Status   `json:"status"`
	RowsIn   int64    `json:"rowsIn"`
	RowsOut  int64    `json:"rowsOut"`
	Start    Duration `json:"startMs"`         // from the run's
	Duration Duration `json:"durationMs"`      // so far
	Share    *float64 `json:"share,omitempty"` // of its work, from 0 to 1, if the node can tell
}

// meter is what others may read of a node while it runs.
type meter struct {
	phase         atomic.Pointer[Progress] // its status and times, once it has begun
	read, written atomic.Int64
	share         atomic.Pointer[float64]
}

func (n *node) progress(p Progress) Progress {
	if p.Status == Running {
		p.Duration = Duration(time.Since(n.parent.started)) - p.Start
	}
	p.Type = n.Spec.Type
	p.Node, p.RowsIn, p.RowsOut, p.Share = n.ID, n.meter.read.Load(), n.meter.written.Load(), n.meter.share.Load()
	return p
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
				if phase := n.meter.phase.Load(); phase != nil {
					begun = append(begun, n.progress(*phase))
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
