package script

import "github.com/weft/weft/sdk/table"

// relay works on batches, in order, on a goroutine of its own.
type relay struct {
	batches chan *table.Batch
	done    chan struct{}
	err     error
}

func newRelay(do func(*table.Batch) error) *relay {
	r := &relay{batches: make(chan *table.Batch), done: make(chan struct{})}
	go func() {
		defer close(r.done)
		for batch := range r.batches {
			if r.err = surviving(func() error { return do(batch) }); r.err != nil {
				return
			}
		}
	}()
	return r
}

// give returns the error of an earlier batch, if one has failed.
func (r *relay) give(batch *table.Batch) error {
	select {
	case r.batches <- batch:
		return nil
	case <-r.done:
		return r.err
	}
}

// finish waits for the last batch.
func (r *relay) finish() error {
	close(r.batches)
	<-r.done
	return r.err
}
