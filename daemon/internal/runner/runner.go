// Package runner is the daemon's core: it turns scheduled times into runs, and has River deliver them to the engine.
package runner

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// drainLimit is how long runs may go on once the daemon has been asked to stop.
const drainLimit = 20 * time.Second

// mostAttempts is how often a run is started before its interruptions are taken for its own fault.
const mostAttempts = 3

type runner struct {
	river.WorkerDefaults[job]
	config  config.Config
	types   []sdk.NodeType
	log     *slog.Logger
	started time.Time
	store   *store.Store
	queue   *river.Client[*sql.Tx]
}

// Serve runs the workflows folder on its schedules until ctx ends. It then lets runs finish for a while,
// and cancels those that have not.
func Serve(ctx context.Context, settings config.Config, types []sdk.NodeType, log *slog.Logger) (err error) {
	r := &runner{config: settings, types: types, log: log, started: time.Now()}
	if _, err := workflow.Files(settings.Workflows); err != nil {
		return fmt.Errorf("cannot read the workflows folder: %w", err)
	}
	lock, err := lockFolder(settings.Data)
	if err != nil {
		return err
	}
	defer lock.Close()
	lasting := context.WithoutCancel(ctx)
	if r.store, err = store.Open(lasting, settings.Data); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.store.Close()) }()
	workflows, err := r.newFolder(lasting)
	if err != nil {
		return err
	}
	if err := r.startQueue(lasting); err != nil {
		return err
	}
	log.Info("serving", "workflows", settings.Workflows, "workers", settings.Workers)
	workflows.watch(ctx)
	return r.stopQueue(lasting)
}

func lockFolder(folder string) (*flock.Flock, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, "weft.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another weft is serving from the data folder %s; stop it, or give this one another", folder)
	}
	return lock, nil
}

func (r *runner) startQueue(ctx context.Context) (err error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, r)
	r.queue, err = river.NewClient(r.store.Queue(), &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: r.config.Workers}},
		JobTimeout: -1, FetchCooldown: 10 * time.Millisecond,
		Logger: logline.OnlyTrouble(r.log),
	})
	if err != nil {
		return err
	}
	if err := r.recover(ctx); err != nil {
		return err
	}
	return r.queue.Start(ctx)
}

// recover settles what the last daemon left unfinished. The folder's lock shows that none is at work on it.
func (r *runner) recover(ctx context.Context) error {
	runs, err := r.store.Unfinished(ctx)
	if err != nil {
		return err
	}
	waiting := map[string]bool{}
	for _, run := range runs {
		if run.Status == store.Running {
			err = r.resume(ctx, run)
		} else if !waiting[run.Workflow] {
			waiting[run.Workflow], err = true, r.store.Redispatch(ctx, run.Workflow, r.dispatch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// resume starts an interrupted run again, unless that could do something twice.
func (r *runner) resume(ctx context.Context, run store.Run) error {
	log := r.log.With("workflow", run.Workflow, "run", run.ID)
	switch {
	case len(run.ActingNodes) > 0:
		run.Code = "outcomeUnknown"
		run.Message = "the run was interrupted after " + suggest.List(run.ActingNodes) + " had begun what cannot safely be repeated; check what was done"
	case run.Attempts >= mostAttempts:
		run.Code, run.Message = "interrupted", fmt.Sprintf("the run was interrupted %d times, and may itself be what ends the daemon", run.Attempts)
	default:
		log.Warn("the run was interrupted, and will start again")
		return r.store.Requeue(ctx, run, r.dispatch)
	}
	log.Error("run failed: " + run.Message)
	run.Status, run.EndedAt = store.Failed, time.Now()
	return r.store.Finish(ctx, run, r.dispatch)
}

func (r *runner) stopQueue(ctx context.Context) error {
	r.log.Info("stopping; runs may finish for up to " + drainLimit.String())
	drain, cancel := context.WithTimeout(ctx, drainLimit)
	defer cancel()
	if r.queue.Stop(drain) == nil {
		return nil
	}
	return r.queue.StopAndCancel(ctx)
}
