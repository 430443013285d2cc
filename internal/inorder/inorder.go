// Package inorder works on the pieces of a stream on every core, and hands the results on in the stream's order.
// Each worker holds one piece at a time, so memory is bounded and a piece stays in one core's cache.
package inorder

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/weft/weft/internal/crowd"
	"github.com/weft/weft/internal/panics"
)

// maxWorkers bounds memory. Past it, the steps that run one at a time set the pace anyway.
const maxWorkers = 6

// Worker holds one piece at a time.
type Worker interface {
	// Take gets the next piece, or returns io.EOF. Only one worker takes at a time.
	Take() error
	// Work runs beside the other workers.
	Work() error
	// Hand passes the result on. Workers hand one at a time, in the order in which they took.
	Hand() error
}

// Run makes workers as they are needed, and works until the stream ends. It returns the error of the earliest piece
// that has one, and no later piece is handed on. No worker is running once it returns. A worker's panic is
// raised again in the caller.
func Run(ctx context.Context, newWorker func() Worker) error {
	line := &line{ctx: ctx, newWorker: newWorker, unstarted: min(runtime.GOMAXPROCS(0), maxWorkers) - 1, last: make(chan error, 1)}
	line.last <- nil
	line.work(newWorker())
	line.started.Wait()
	return panics.Resume(<-line.last)
}

type line struct {
	ctx       context.Context
	newWorker func() Worker
	started   sync.WaitGroup

	taking    sync.Mutex
	unstarted int
	ended     bool
	last      chan error // gets the outcome of all the pieces taken so far
}

func (l *line) work(worker Worker) {
	for {
		l.taking.Lock()
		if l.ended {
			l.taking.Unlock()
			return
		}
		before, outcome := l.last, make(chan error, 1)
		err := l.ctx.Err()
		if err == nil {
			err = panics.Catch(worker.Take)
		}
		l.ended = err != nil
		if errors.Is(err, io.EOF) {
			l.taking.Unlock()
			return
		}
		l.last = outcome
		if !l.ended && l.unstarted > 0 && !crowd.IsLarge() {
			l.unstarted--
			another := l.newWorker()
			l.started.Go(func() { l.work(another) })
		}
		l.taking.Unlock()

		if err == nil {
			err = panics.Catch(worker.Work)
		}
		if earlier := <-before; earlier != nil {
			err = earlier
		} else if err == nil {
			err = panics.Catch(worker.Hand)
		}
		outcome <- err
		if err != nil {
			return
		}
	}
}
