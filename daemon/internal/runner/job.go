package runner

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
)

// job asks a worker to carry out a run. The ledger, not the job, decides whether it does, so a spare one is harmless.
type job struct {
	RunID string `json:"runId"`
}

func (job) Kind() string { return "run" }

func (r *runner) dispatch(ctx context.Context, tx *sql.Tx, runID string) error {
	_, err := r.queue.InsertTx(ctx, tx, job{RunID: runID}, nil)
	return err
}

// Work carries out one run.
func (r *runner) Work(ctx context.Context, delivered *river.Job[job]) error {
	lasting := context.WithoutCancel(ctx)
	run, started, err := r.store.Start(lasting, delivered.Args.RunID, time.Now())
	if !started {
		return err
	}
	log := r.log.With("workflow", run.Workflow, "run", run.ID)
	log.Info("run started", "scheduledAt", run.ScheduledAt.UTC().Format(time.RFC3339))
	r.execute(ctx, &run, log)
	if ctx.Err() != nil && run.Status == store.Failed {
		log.Warn("the run was cut short, and is left for the daemon's next start")
		return nil
	}
	if run.EndedAt = time.Now(); run.Status == store.Succeeded {
		log.Info("run succeeded", "took", run.EndedAt.Sub(run.StartedAt).Round(time.Millisecond))
	} else {
		log.Error("run failed: " + run.Message)
	}
	// The workflow's later runs wait for this entry, so it is worth insisting on.
	for {
		if err = r.store.Finish(lasting, run, r.dispatch); err == nil || ctx.Err() != nil {
			return err
		}
		log.Error("cannot record the end of the run, and will try again: " + err.Error())
		nap(ctx, retryAfter)
	}
}

// execute fills in the run's status, code, message and nodes.
func (r *runner) execute(ctx context.Context, run *store.Run, log *slog.Logger) {
	run.Status = store.Failed
	w, findings := workflow.Load(run.Path, []byte(run.Source), workflow.Options{
		Types: r.types, RunID: run.ID, ScheduledAt: run.ScheduledAt, StartedAt: run.StartedAt,
	})
	if w == nil {
		run.Code, run.Message = "invalid", findings.String()
		return
	}
	report := engine.Run(ctx, w, engine.Options{
		Log: log, Memory: r.config.Memory,
		BeforeActing: func(ctx context.Context, node string) error { return r.store.NoteActing(ctx, run.ID, node) },
	})
	run.Status = string(report.Status)
	run.Nodes, _ = json.Marshal(report.Nodes) // texts and numbers always encode
	for _, node := range report.Nodes {
		if node.Error != nil {
			run.Code, run.Message = node.Error.Code, fmt.Sprintf("node %q: %s", node.ID, node.Error.Message)
			return
		}
	}
}
