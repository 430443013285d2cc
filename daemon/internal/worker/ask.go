package worker

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/weft/weft/daemon/internal/store"
)

// An answer passes through the daemon. After a large one it gives the memory back, as an idle daemon seldom collects.
const mostAnswerBytes, largeAnswerBytes = 32 << 20, 2 << 20

// ErrNotKept means that a [Kept] run's worker has ended.
var ErrNotKept = errors.New("that snapshot is no longer kept; ask for a preview again")

var quiet = Hooks{Log: slog.New(slog.DiscardHandler)}

// Ask puts the answer to a question in what answer points to. With keep, the worker stays for further questions about
// the same runs. An error is a refusal, as [store.Refuse] makes them, or a [*Failure].
func (p *Pool) Ask(ctx context.Context, subjects []Subject, q, answer any, keep bool) (*Kept, error) {
	w, result, err := p.do(ctx, Task{Question: q, Subjects: subjects, Keep: keep}, quiet)
	if err != nil {
		return nil, err
	}
	err = result.decode(answer)
	switch {
	case !keep:
		p.release(w)
	case err != nil:
		go w.end()
	default:
		return &Kept{pool: p, process: w, turn: make(chan struct{}, 1)}, nil
	}
	return nil, err
}

func (r Result) decode(answer any) error {
	switch {
	case r.NotRecorded:
		return store.Refuse(store.ErrNotFound, "%s", r.Problem)
	case r.Problem != "":
		return store.Refuse(store.ErrInvalid, "%s", r.Problem)
	case len(r.JSON) > largeAnswerBytes:
		time.AfterFunc(2*time.Second, debug.FreeOSMemory)
	}
	return json.Unmarshal(r.JSON, answer)
}

// Kept is a run that lives in a worker of its own, and answers one question at a time.
type Kept struct {
	pool    *Pool
	process *process
	turn    chan struct{}
}

// Ask is [Pool.Ask] about the kept run.
func (k *Kept) Ask(ctx context.Context, q, answer any) error {
	select {
	case k.turn <- struct{}{}:
		defer func() { <-k.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	result, err := k.process.do(ctx, Task{Question: q, Keep: true, MemoryLimit: k.pool.config.MemoryLimit}, quiet)
	if failure, failed := errors.AsType[*Failure](err); failed && !failure.begun {
		return ErrNotKept
	} else if err != nil {
		return err
	}
	return result.decode(answer)
}

// Close ends the worker, once it has answered the question that it is at.
func (k *Kept) Close() {
	k.turn <- struct{}{}
	defer func() { <-k.turn }()
	k.process.end()
}
