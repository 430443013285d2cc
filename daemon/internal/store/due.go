package store

import (
	"context"
	"fmt"
	"time"
)

const (
	// A time that is noticed this late was missed, as if no daemon had been up.
	missedAfter = time.Minute
	// These keep a transaction short when much is due.
	workflowsAtOnce, timesAtOnce = 16, 16
)

// NextDue returns the earliest scheduled time that has not been dealt with, or the zero time.
func (s *Store) NextDue(ctx context.Context) (due time.Time, _ error) {
	_, err := s.get(ctx, `SELECT due_at FROM workflows WHERE removed_at IS NULL AND due_at IS NOT NULL ORDER BY due_at LIMIT 1`, nil, instant{&due})
	return due, err
}

// Fire makes the entries of some scheduled times up to now, and reports whether it found any to make.
// Times before upSince were missed.
func (s *Store) Fire(ctx context.Context, upSince, now time.Time) (fired bool, _ error) {
	missedUntil := now.Add(-missedAfter)
	if upSince.After(missedUntil) {
		missedUntil = upSince
	}
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		due, err := list(ctx, tx.session, `
			SELECT `+workflowColumns+` FROM workflows WHERE removed_at IS NULL AND due_at <= $1 ORDER BY due_at LIMIT $2 {skipLocked}`,
			[]any{now, workflowsAtOnce}, (*Workflow).fields)
		for _, w := range due {
			if fired, err = true, tx.fire(ctx, w, missedUntil, now); err != nil {
				break
			}
		}
		return err
	})
	return fired, err
}

func (tx *transaction) fire(ctx context.Context, w Workflow, missedUntil, now time.Time) error {
	times, err := w.Schedule.Times()
	if err != nil { // such as a zone that only another machine knows; it must not hold up the other workflows
		return tx.exec(ctx, `UPDATE workflows SET due_at = NULL, outline = '{}', problem = $2 WHERE name = $1`,
			w.Name, fmt.Sprint("its schedule cannot be followed: ", err))
	}
	due := times.Next(w.NextAt.Add(-time.Second)) // the same, unless a zone's rules or weft's have changed since
	for made := 0; made < timesAtOnce && !due.IsZero() && !due.After(now); made++ {
		run, next := Run{StartedBy: BySchedule, ScheduledAt: due}, times.CatchUp(w.Schedule.CatchUp, due, missedUntil)
		if next.Equal(due) {
			next = times.Next(due)
			// Times that are being caught up with would otherwise skip each other.
			if run.Message, err = tx.reasonToSkip(ctx, w, w.Schedule.Overlap == "skip" && due.After(missedUntil)); err != nil {
				return err
			} else if run.Message != "" {
				run.Status = Skipped
			}
		} else {
			run.Status, run.Message = Missed, "no daemon was running at this time"
			if last := times.Previous(next); last.After(due) {
				run.Message += ", nor at any other up to " + last.UTC().Format(time.RFC3339)
			}
		}
		if _, err := tx.add(ctx, w, entry{Run: run}); err != nil {
			return err
		}
		due = next
	}
	return tx.exec(ctx, `UPDATE workflows SET due_at = $2 WHERE name = $1`, w.Name, due)
}

const pausedReason = "the workflow was paused"

func (tx *transaction) reasonToSkip(ctx context.Context, w Workflow, skipOverlap bool) (string, error) {
	if w.Paused {
		return pausedReason, nil
	}
	if skipOverlap {
		if unfinished, err := tx.hasUnfinished(ctx, w.Name); err != nil || unfinished {
			return "the run before it was unfinished", err
		}
	}
	return tx.reasonIfFull(ctx, w.Name)
}
