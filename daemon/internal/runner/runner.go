// Package runner is the daemon's core. It puts the workflows folder in the store, has the store make the runs that
// are due, and gives those that River delivers to worker processes. Every daemon that shares a store does all of this.
package runner

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/tracing"
	"github.com/weft/weft/daemon/internal/worker"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/sdk"
)

// Runner is one daemon.
type Runner struct {
	Store *store.Store
	// Ended, if set before [Runner.Serve], is told of each attempt that this daemon has settled.
	Ended func(store.Run)

	config  config.Config
	types   func() []sdk.NodeType
	workers *worker.Pool
	log     *slog.Logger
	name    string
	lock    *flock.Flock
	upSince time.Time

	attempts      sync.Map        // the *store.Attempt in progress here
	working       sync.WaitGroup  // for those too, as one that waits for others has no job any more
	uninterrupted context.Context // ends when they are to stop
	interrupt     func()
	traces        chan tracing.Run // nil if none are exported
	unreachable   atomic.Bool
	rescheduled   chan struct{}
	rescans       chan chan struct{}               // each is closed once the folder has been scanned anew
	watched       atomic.Pointer[[]store.Workflow] // those with a file trigger
}

// Open takes the data folder and opens the store.
func Open(ctx context.Context, settings config.Config, types func() []sdk.NodeType, workers *worker.Pool, log *slog.Logger) (_ *Runner, err error) {
	started := time.Now()
	host, _ := os.Hostname() // it is only a label
	r := &Runner{
		config: settings, types: types, workers: workers, log: log,
		name: fmt.Sprintf("%s:%d", host, os.Getpid()), rescheduled: make(chan struct{}, 1), rescans: make(chan chan struct{}),
		lock: flock.New(filepath.Join(settings.Data, "weft.lock")),
	}
	// Only a first start makes the folder. Later, its absence is more likely a disk that is not mounted.
	if _, err := os.Stat(settings.Data); errors.Is(err, fs.ErrNotExist) && !settings.ReadOnly && !r.sharesStore() {
		_ = os.Mkdir(settings.Workflows, 0o777) // reading it tells what is wrong
	}
	if _, err := workflow.Files(settings.Workflows); err != nil {
		return nil, fmt.Errorf("cannot read the workflows folder: %w", err)
	}
	if err := os.MkdirAll(settings.Data, 0o700); err != nil {
		return nil, err
	}
	if !r.sharesStore() {
		if locked, err := r.lock.TryLock(); err != nil {
			return nil, err
		} else if !locked {
			return nil, fmt.Errorf("another weft is serving from the data folder %s; stop it, or give this one another", settings.Data)
		}
	}
	if r.Store, err = store.Open(ctx, store.Location{Folder: settings.Data, URL: settings.Store}); err != nil {
		return nil, errors.Join(err, r.lock.Close())
	}
	if err := r.Store.Configure(ctx, store.Settings{Env: settings.Env, Alert: settings.Alert}); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if r.upSince, err = r.Store.Join(ctx, r.name, started); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Runner) sharesStore() bool { return r.config.Store != "" }

// Close lets go of the store and the data folder.
func (r *Runner) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = r.Store.Leave(ctx, r.name) // its silence soon says the same
	return errors.Join(r.Store.Close(), r.lock.Close())
}

// Healthy reports whether the store answered when it was last asked.
func (r *Runner) Healthy() bool { return !r.unreachable.Load() }

// Serve starts and carries out runs until ctx ends. It then lets those in progress finish for a while,
// and interrupts those that have not.
func (r *Runner) Serve(ctx context.Context) error {
	uncancelled := context.WithoutCancel(ctx)
	workflows, err := r.openFolder(ctx)
	if err != nil || ctx.Err() != nil {
		return unlessStopped(ctx, err)
	}
	r.uninterrupted, r.interrupt = context.WithCancel(uncancelled)
	defer r.interrupt()
	stopTracing := r.startTracing(uncancelled)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(r.work))
	queue, err := river.NewClient(r.Store.Queue(), &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: r.config.Workers}},
		JobTimeout: -1, FetchCooldown: river.FetchCooldownMin, Logger: logline.OnlyTrouble(r.log),
		// The store deletes its own jobs, so all that is left for River's leader is to rebuild Postgres's indexes.
		LeaderElectionDisabled: !r.sharesStore(),
	})
	if err == nil {
		err = queue.Start(uncancelled)
	}
	if err != nil {
		return err
	}
	r.log.Info("serving", "workflows", r.config.Workflows, "workers", r.config.Workers, "worker", r.name)

	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var loops sync.WaitGroup
	for _, loop := range []func(context.Context){workflows.watch, r.followSchedules, r.watchDeadlines, r.watchArrivals, r.prune} {
		loops.Go(func() { loop(serving) })
	}
	loops.Go(func() { stop(r.keepWatch(serving)) })
	loops.Wait()
	if err = r.drain(uncancelled, queue); err == nil {
		stopTracing()
	}
	return errors.Join(unlessStopped(ctx, context.Cause(serving)), err)
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	return nil
}

func (r *Runner) drain(ctx context.Context, queue *river.Client[*sql.Tx]) error {
	r.log.Info("stopping; runs may finish for up to " + r.config.Drain.String())
	draining, cancel := context.WithTimeout(ctx, r.config.Drain)
	defer cancel()
	if queue.Stop(draining) == nil && r.awaitAttempts(draining) == nil {
		return nil
	}
	r.interrupt()
	cancelling, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := cmp.Or(queue.StopAndCancel(cancelling), r.awaitAttempts(cancelling)); err != nil {
		return fmt.Errorf("stopped before the store had heard of every run: %w", err)
	}
	return nil
}

func (r *Runner) awaitAttempts(ctx context.Context) error {
	ended := make(chan struct{})
	go func() {
		r.working.Wait()
		close(ended)
	}()
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *Runner) loadOptions(name string) workflow.Options {
	options := workflow.NewOptions(r.types())
	options.Name, options.Root, options.Env, options.Secrets.Folder = name, r.config.Workflows, r.config.Env, r.config.Secrets
	return options
}
