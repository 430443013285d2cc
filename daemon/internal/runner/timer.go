package runner

import (
	"context"
	"time"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
)

const (
	// A timer stands still while the machine sleeps, and does not follow a clock that is set, so naps are short.
	longestNap = 10 * time.Second
	// A time that is noticed this late was missed, as if the daemon had been down.
	missedAfter = time.Minute
	retryAfter  = time.Second
)

// plan is a workflow that has a schedule.
type plan struct {
	name, path, source string
	schedule           *workflow.Schedule
}

// follow makes a run for each of a workflow's scheduled times, until ctx ends.
func (r *runner) follow(ctx context.Context, p plan) {
	for {
		err := r.followFromStore(ctx, p)
		if err == nil || ctx.Err() != nil {
			return
		}
		r.log.Error("cannot record a scheduled run, and will try again: "+err.Error(), "workflow", p.name)
		nap(ctx, retryAfter)
	}
}

func (r *runner) followFromStore(ctx context.Context, p plan) error {
	lasting := context.WithoutCancel(ctx)
	handled, err := r.store.HandledUntil(lasting, p.name)
	for err == nil && ctx.Err() == nil {
		missedUntil := time.Now().Add(-missedAfter)
		if r.started.After(missedUntil) {
			missedUntil = r.started
		}
		run := store.Run{ID: workflow.NewRunID(), Workflow: p.name, ScheduledAt: p.schedule.Next(handled), Path: p.path}
		switch next := nextToRun(p.schedule, handled, missedUntil); {
		case next.IsZero():
			return nil
		case next.After(run.ScheduledAt):
			handled = latestUntil(p.schedule, run.ScheduledAt, next.Add(-time.Second))
			if run.Message = "the daemon was not running at this time"; handled.After(run.ScheduledAt) {
				run.Message += ", nor at any other up to " + handled.UTC().Format(time.RFC3339)
			}
			err = r.store.Miss(lasting, run, handled)
		case time.Until(next) > 0:
			nap(ctx, min(time.Until(next), longestNap))
		default:
			// Times that are being caught up with would otherwise skip each other.
			skipOverlap := p.schedule.Overlap == "skip" && next.After(missedUntil)
			handled, run.Source = next, p.source
			err = r.store.Schedule(lasting, run, skipOverlap, r.dispatch)
		}
	}
	return err
}

// nextToRun returns the first time after handled that catchUp does not drop. Those up to missedUntil were missed.
func nextToRun(schedule *workflow.Schedule, handled, missedUntil time.Time) time.Time {
	switch next := schedule.Next(handled); {
	case next.IsZero() || next.After(missedUntil) || schedule.CatchUp == "all":
		return next
	case schedule.CatchUp == "none":
		return schedule.Next(missedUntil)
	default:
		return latestUntil(schedule, next, missedUntil)
	}
}

// latestUntil returns the last scheduled time up to until, given one of them. It halves, as there may be millions.
func latestUntil(schedule *workflow.Schedule, latest, until time.Time) time.Time {
	for bound := until; bound.Sub(latest) >= time.Second; {
		middle := latest.Add(bound.Sub(latest) / 2)
		if later := schedule.Next(middle); later.IsZero() || later.After(until) {
			bound = middle
		} else {
			latest = later
		}
	}
	return latest
}

func nap(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
