package worker

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/pluginhost"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// A worker waits for another task, which saves a start, but not for long, and not if its last has left it large.
const idleTime, mostIdleBytes = 10 * time.Second, 64 << 20

// Pool starts workers as they are needed. Its callers bound how many.
type Pool struct {
	config  config.Config
	plugins func() []pluginhost.Plugin

	mu   sync.Mutex
	idle []*process // the one used last is last
}

// NewPool starts no worker yet.
func NewPool(settings config.Config, plugins func() []pluginhost.Plugin) *Pool {
	return &Pool{config: settings, plugins: plugins}
}

// Close ends the idle workers. Any other ends with the daemon.
func (p *Pool) Close() {
	p.mu.Lock()
	idle := p.idle
	p.idle = nil
	p.mu.Unlock()
	for _, w := range idle {
		w.end()
	}
}

// Hooks are how a task reaches the daemon. A question has only a log.
type Hooks struct {
	Log      *slog.Logger
	Watch    func([]engine.Progress)
	Permit   func(ctx context.Context, node string, effect sdk.Effect) error
	Handover func(context.Context, carry.Handover) error
	Spread   func(context.Context, workflow.Spread) ([]workflow.SpreadRun, error)
}

// Run carries out a run. It fails, with a [*Failure], only if the worker did.
func (p *Pool) Run(ctx context.Context, w Workflow, hooks Hooks) (outcome store.Outcome, _ error) {
	worker, result, err := p.do(ctx, Task{Run: &w}, hooks)
	if err != nil {
		return outcome, err
	}
	p.release(worker)
	return outcome, json.Unmarshal(result.JSON, &outcome)
}

// do returns the worker too, for the caller to release or keep.
func (p *Pool) do(ctx context.Context, task Task, hooks Hooks) (*process, Result, error) {
	task.Memory, task.MemoryLimit, task.Secrets, task.Recordings = p.config.Memory, p.config.MemoryLimit, p.config.Secrets, p.config.Recordings
	task.Plugins.Value = p.plugins()
	for w := p.takeIdle(); w != nil; w = p.takeIdle() {
		result, err := w.do(ctx, task, hooks)
		// A worker that was killed as it idled is no fault of this task.
		if failure, failed := errors.AsType[*Failure](err); !failed || failure.begun || ctx.Err() != nil {
			return w, result, err
		}
	}
	w, err := start()
	if err != nil {
		return nil, Result{}, &Failure{Code: store.CodeWorkerCrashed, Message: "its process could not be started: " + err.Error()}
	}
	result, err := w.do(ctx, task, hooks)
	return w, result, err
}

func (p *Pool) takeIdle() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	w.idleTimer.Stop()
	return w
}

func (p *Pool) release(w *process) {
	if residentBytes(w.cmd.Process.Pid) > mostIdleBytes {
		go w.end()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	w.idleTimer = time.AfterFunc(idleTime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if at := slices.Index(p.idle, w); at >= 0 {
			p.idle = slices.Delete(p.idle, at, at+1)
			go w.end()
		}
	})
}
