package pluginhost

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/sdk"
)

// mostSharers bounds how many nodes a crash takes along, and how long a health check queues behind busy ones.
const mostSharers = 32

// Pool lets the nodes of one run share the processes of one command. A process ends with the last node in it, so none
// outlives its run or serves another. The zero Pool is ready.
type Pool struct {
	mu    sync.Mutex
	byRun map[runKey][]*sharedProcess
}

// runKey has more than the id, which is the same for every case of "weft test".
type runKey struct{ id, workflow, dir string }

type sharedProcess struct {
	started chan struct{} // closed once process or err is set
	process *process
	err     error
	sharers int
}

// acquire returns a process to run one operation in, and the function to call afterwards. A nil pool shares nothing.
func (pool *Pool) acquire(ctx context.Context, command Command, info sdk.Info) (_ *process, release func(), _ error) {
	if pool == nil {
		p, err := start(ctx, command)
		return p, p.end, err
	}
	run := runKey{info.Run.ID, info.Run.Workflow, info.Dir}
	shared, isFirst := pool.join(run)
	if isFirst {
		// The others need the process even if this node is cancelled.
		shared.process, shared.err = start(context.WithoutCancel(ctx), command)
		close(shared.started)
	}
	<-shared.started
	release = func() {
		if wasLast := pool.leave(run, shared); wasLast && shared.err == nil {
			shared.process.end()
		}
	}
	err := ctx.Err()
	if err == nil {
		err = shared.err
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return shared.process, release, nil
}

func (pool *Pool) join(run runKey) (_ *sharedProcess, isFirst bool) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if at := slices.IndexFunc(pool.byRun[run], (*sharedProcess).hasRoom); at >= 0 {
		pool.byRun[run][at].sharers++
		return pool.byRun[run][at], false
	}
	if pool.byRun == nil {
		pool.byRun = map[runKey][]*sharedProcess{}
	}
	shared := &sharedProcess{started: make(chan struct{}), sharers: 1}
	pool.byRun[run] = append(pool.byRun[run], shared)
	return shared, true
}

func (pool *Pool) leave(run runKey, shared *sharedProcess) (wasLast bool) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if shared.sharers--; shared.sharers > 0 {
		return false
	}
	pool.byRun[run] = slices.DeleteFunc(pool.byRun[run], func(other *sharedProcess) bool { return other == shared })
	if len(pool.byRun[run]) == 0 {
		delete(pool.byRun, run)
	}
	return true
}

func (s *sharedProcess) hasRoom() bool {
	select {
	case <-s.started:
		if s.err != nil || s.process.retired.Load() {
			return false
		}
	default:
	}
	return s.sharers < mostSharers
}
