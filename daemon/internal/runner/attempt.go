package runner

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/worker"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// attempt is one try at a run, in progress here.
type attempt struct {
	*store.Attempt
	runner    *Runner
	daemonLog *slog.Logger
	log       *slog.Logger // writes to the daemon's log and to the run's
	lines     runLog
	progress  atomic.Pointer[[]engine.Progress]
	stop      context.CancelCauseFunc
	// yield lets another run have this one's place among the daemon's workers.
	yield func()
}

// work makes the attempt that a job asks for. Whatever it leaves unsettled, its lapsed lease brings back.
func (r *Runner) work(ctx context.Context, job *river.Job[store.Job]) error {
	a := &attempt{runner: r}
	err := insist(ctx, r.log.With("run", job.Args.RunID), "start the run", func(ctx context.Context) (err error) {
		a.Attempt, err = r.Store.Start(ctx, job.Args.RunID, job.ID, r.name)
		return err
	})
	if a.Attempt == nil {
		return err
	}
	yielded, ended := make(chan struct{}), make(chan error, 1)
	a.yield = sync.OnceFunc(func() { close(yielded) })
	r.working.Go(func() { ended <- a.carryOut(r.uninterrupted) })
	select {
	case <-yielded:
		return nil
	case err := <-ended:
		return err
	}
}

func (a *attempt) carryOut(ctx context.Context) error {
	r := a.runner
	r.attempts.Store(a.Attempt, nil)
	defer r.attempts.Delete(a.Attempt)
	a.daemonLog = r.log.With("workflow", a.Run.Workflow, "run", a.Run.ID)
	a.log = logline.NewLogger(func(line logline.Line) {
		if a.lines.add(line) {
			line.Log(a.daemonLog)
		}
	})
	a.log.Info("run started", "by", a.Run.StartedBy, "scheduledAt", a.Run.ScheduledAt.Format(time.RFC3339), "attempt", a.Run.Attempts)

	outcome := a.executeReporting(ctx)
	if ctx.Err() != nil && outcome.Status == store.Failed {
		outcome = store.Outcome{Status: store.Interrupted}
	}
	var run store.Run
	err := insist(ctx, a.daemonLog, "record the end of the run", func(ctx context.Context) (err error) {
		run, err = r.Store.Finish(ctx, a.Attempt, outcome, a.lines.pending())
		return err
	})
	if errors.Is(err, store.ErrLeaseLost) {
		a.daemonLog.Warn(err.Error())
		return nil
	} else if err == nil {
		r.announce(ctx, run)
	}
	return err
}

func (r *Runner) announce(ctx context.Context, run store.Run) {
	level, verdict := run.Verdict()
	r.log.Log(ctx, level, verdict, "workflow", run.Workflow, "run", run.ID)
	r.export(run)
	if r.Ended != nil {
		r.Ended(run)
	}
}

// insist asks the store until it answers or ctx ends, and at least once.
func insist(ctx context.Context, log *slog.Logger, task string, ask func(context.Context) error) error {
	for trouble := (complaint{log: log, task: task}); ; nap(ctx, tick) {
		err := ask(context.WithoutCancel(ctx))
		if err == nil || ctx.Err() != nil || errors.Is(err, store.ErrLeaseLost) || errors.Is(err, store.ErrCancelled) || store.IsRefusal(err) {
			return err
		}
		trouble.tell(ctx, err)
	}
}

func (a *attempt) executeReporting(ctx context.Context) store.Outcome {
	ctx, a.stop = context.WithCancelCause(ctx)
	defer a.stop(nil)
	// A run that is stopping still needs its lease.
	reporting, stopReporting := context.WithCancel(context.WithoutCancel(ctx))
	var reporter sync.WaitGroup
	defer reporter.Wait()
	defer stopReporting()
	reporter.Go(func() {
		for nap(reporting, tick); reporting.Err() == nil; nap(reporting, tick) {
			a.report(context.WithoutCancel(ctx))
		}
	})
	return a.execute(ctx)
}

// report lets the run go on while the store is away: it can have no effect until a permit gets through.
func (a *attempt) report(ctx context.Context) {
	lines := a.lines.pending()
	cancelAsked, err := a.runner.Store.Report(ctx, a.Attempt, a.progress.Load(), lines)
	if err == nil {
		a.lines.stored(len(lines))
	}
	if errors.Is(err, store.ErrLeaseLost) {
		a.stop(err)
	} else if cancelAsked {
		a.stop(store.ErrCancelled)
	}
}

func (a *attempt) permit(ctx context.Context, node string, effect sdk.Effect) error {
	err := insist(ctx, a.log.With("node", node), "get a permit from the store", func(ctx context.Context) error {
		return a.runner.Store.Permit(ctx, a.Attempt, node, effect == sdk.Repeatable)
	})
	if errors.Is(err, store.ErrLeaseLost) || errors.Is(err, store.ErrCancelled) {
		a.stop(err)
	}
	return err
}

func (a *attempt) handOver(ctx context.Context, handover carry.Handover) error {
	if !a.Input.Since.IsZero() {
		return handover.InBackfill()
	}
	err := insist(ctx, a.log, "record which rows are handed over", func(ctx context.Context) error {
		return a.runner.Store.HandOver(ctx, a.Attempt, handover)
	})
	if errors.Is(err, store.ErrLeaseLost) {
		a.stop(err)
	}
	return err
}

func (a *attempt) execute(ctx context.Context) store.Outcome {
	r, run := a.runner, a.Run
	if a.Handover != nil {
		return store.Outcome{Status: store.Failed, Code: carry.CodeHeld, Message: a.Handover.Reason(run.Workflow)}
	}
	outcome, err := r.workers.Run(ctx, worker.Workflow{
		Name: run.Workflow, Root: r.config.Workflows, Env: run.Env, Invocation: a.Input.Invocation,
		Path: workflow.Path(r.config.Workflows, run.Workflow), Text: a.Source, RunID: run.ID, ScheduledAt: run.ScheduledAt, StartedAt: run.StartedAt,
		Params: a.Input.Params, Defaults: a.Input.Defaults, Untrusted: a.Input.Untrusted, Rows: a.Input.Rows, Carried: worker.AsJSON[carry.Over]{Value: a.Over},
	}, worker.Hooks{Log: a.log, Permit: a.permit, Handover: a.handOver, Spread: a.spread, Watch: func(begun []engine.Progress) { a.progress.Store(&begun) }})
	if err == nil {
		return outcome
	}
	outcome = store.Outcome{Status: store.Failed, Code: store.CodeWorkerCrashed, Message: err.Error()}
	if failure, ok := errors.AsType[*worker.Failure](err); ok {
		outcome.Code = failure.Code
	}
	if nodes := a.runningNodes(); len(nodes) > 0 {
		outcome.Message += "\nit was last heard running " + suggest.List(nodes)
	}
	return outcome
}

func (a *attempt) runningNodes() (ids []string) {
	if begun := a.progress.Load(); begun != nil {
		for _, node := range *begun {
			if node.Status == engine.Running {
				ids = append(ids, node.Node)
			}
		}
	}
	return ids
}
