package inorder

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/panics"
)

// Width is how many pieces are worth working on at once.
func Width() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// Each calls do for every number below n, on every core. It raises again the panic of the least number that had one.
func Each(n int, do func(i int)) {
	if n < 2 || Width() < 2 {
		for i := range n {
			do(i)
		}
		return
	}
	var next atomic.Int64
	var helpers sync.WaitGroup
	outcomes := make([]error, n)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if outcomes[i] = panics.Catch(func() error { do(i); return nil }); outcomes[i] != nil {
				next.Store(int64(n))
			}
		}
	}
	for range min(n, Width()) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	for _, outcome := range outcomes {
		_ = panics.Resume(outcome) // every outcome is a panic or nil
	}
}
