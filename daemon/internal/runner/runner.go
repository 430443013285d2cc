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
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/sdk"
)

// drainLimit is how long runs may go on once the daemon has been asked to stop.
const drainLimit = 20 * time.Second

type runner struct {
	river.WorkerDefaults[job]
	config config.Config
	types  []sdk.NodeType
	log    *slog.Logger
	store  *store.Store
	queue  *river.Client[*sql.Tx]
}

// Serve runs the workflows folder on its schedules until ctx ends. It then lets runs finish for a while,
// and cancels those that have not.
func Serve(ctx context.Context, settings config.Config, types []sdk.NodeType, log *slog.Logger) (err error) {
	r := &runner{config: settings, types: types, log: log}
	plans, err := r.loadFolder()
	if err != nil {
		return err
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
	if err := r.startQueue(lasting); err != nil {
		return err
	}
	log.Info("serving", "workflows", settings.Workflows, "scheduled", len(plans), "workers", settings.Workers)

	var following sync.WaitGroup
	for _, p := range plans {
		following.Go(func() { r.follow(ctx, p) })
	}
	<-ctx.Done()
	following.Wait()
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

// recover settles what a killed daemon left unfinished. The folder's lock shows that none is at work on it.
func (r *runner) recover(ctx context.Context) error {
	runs, err := r.store.Unfinished(ctx)
	if err != nil {
		return err
	}
	waiting := map[string]bool{}
	for _, run := range runs {
		if run.Status == store.Running {
			run.Status, run.EndedAt, run.Message = store.Failed, time.Now(), "the daemon was killed during this run"
			err = r.store.Finish(ctx, run, r.dispatch)
		} else if !waiting[run.Workflow] {
			waiting[run.Workflow], err = true, r.store.Redispatch(ctx, run.Workflow, r.dispatch)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
