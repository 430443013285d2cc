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

// follow makes a run for each of a workflow's scheduled times, until ctx ends.
func (r *runner) follow(ctx context.Context, p plan) {
	for started := time.Now(); ; {
		err := r.followFromStore(ctx, p, started)
		if err == nil || ctx.Err() != nil {
			return
		}
		r.log.Error("cannot record a scheduled run, and will try again: "+err.Error(), "workflow", p.name)
		nap(ctx, retryAfter)
	}
}

func (r *runner) followFromStore(ctx context.Context, p plan, started time.Time) error {
	handled, err := r.store.HandledUntil(ctx, p.name, started)
	for err == nil && ctx.Err() == nil {
		missedUntil := time.Now().Add(-missedAfter)
		if started.After(missedUntil) {
			missedUntil = started
		}
		next := nextToRun(p.schedule, handled, missedUntil)
		if next.IsZero() {
			return nil
		}
		if wait := time.Until(next); wait > 0 {
			handled = next.Add(-time.Second) // the times that catchUp drops need not be stepped over again
			nap(ctx, min(wait, longestNap))
			continue
		}
		run := store.Run{ID: workflow.NewRunID(), Workflow: p.name, ScheduledAt: next, Path: p.path, Source: p.source}
		// Times that are being caught up with would otherwise skip each other.
		skipOverlap := p.schedule.Overlap == "skip" && next.After(missedUntil)
		handled, err = next, r.store.Schedule(ctx, run, skipOverlap, r.dispatch)
	}
	return err
}

// nextToRun returns the first time after handled that catchUp does not drop. Those up to missedUntil were missed.
func nextToRun(schedule *workflow.Schedule, handled, missedUntil time.Time) time.Time {
	next := schedule.Next(handled)
	if next.IsZero() || next.After(missedUntil) || schedule.CatchUp == "all" {
		return next
	}
	if schedule.CatchUp == "none" {
		return schedule.Next(missedUntil)
	}
	// Halving finds the latest quickly, however many were missed.
	for after := missedUntil; after.Sub(next) >= time.Second; {
		middle := next.Add(after.Sub(next) / 2)
		if later := schedule.Next(middle); later.IsZero() || later.After(missedUntil) {
			after = middle
		} else {
			next = later
		}
	}
	return next
}

func nap(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
