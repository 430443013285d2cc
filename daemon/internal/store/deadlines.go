package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
)

// adoptDeadline starts a workflow's deadlines afresh, unless they are as they were.
func (tx *transaction) adoptDeadline(ctx context.Context, old Workflow, outline workflow.Outline, now time.Time) error {
	if encode(old.Deadline) == encode(outline.Deadline) && encode(old.Schedule) == encode(outline.Schedule) && !old.wasLongGone(now) {
		return nil
	}
	period, err := outline.NextPeriod(workflow.Period{}, old.LastSuccessAt, now)
	if err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE workflows SET deadline_since = $2, deadline_at = $3, late_since = NULL WHERE name = $1`, old.Name, period.Since, period.Until)
}

// Lateness is a deadline that has been missed.
type Lateness struct{ Workflow, Message string }

// CheckDeadlines starts the alert of each workflow whose deadline has passed with no success, and returns those. Of the
// deadlines that passed while no daemon was up, only the first counts.
func (s *Store) CheckDeadlines(ctx context.Context, now time.Time) (missed []Lateness, _ error) {
	names, err := list(ctx, s.session, `SELECT name FROM workflows WHERE removed_at IS NULL AND deadline_at <= $1`, []any{now}, only[string])
	for _, name := range names {
		var message string
		failure := s.transact(ctx, func(ctx context.Context, tx *transaction) (err error) {
			message, err = tx.checkDeadline(ctx, name, now)
			return err
		})
		if err = errors.Join(err, failure); failure == nil && message != "" {
			missed = append(missed, Lateness{name, message})
		}
	}
	return missed, err
}

func (tx *transaction) checkDeadline(ctx context.Context, name string, now time.Time) (missed string, _ error) {
	w, err := tx.lock(ctx, name)
	if err != nil || w.DeadlineAt.IsZero() || w.DeadlineAt.After(now) {
		return "", err // another daemon has been quicker
	}
	lastSuccess, err := tx.lastSuccess(ctx, stateRow{workflow: name, env: w.Env})
	if err != nil {
		return "", err
	}
	period := workflow.Period{Since: w.deadlineSince, Until: w.DeadlineAt}
	next, err := w.NextPeriod(period, lastSuccess, now)
	if err != nil {
		return "", err
	}
	err = tx.exec(ctx, `UPDATE workflows SET deadline_since = $2, deadline_at = $3 WHERE name = $1`, name, next.Since, next.Until)
	if err != nil || w.Paused || !lastSuccess.Before(period.Since) {
		return "", err
	}
	if err := tx.exec(ctx, `UPDATE workflows SET late_since = $2 WHERE name = $1`, name, period.Since); err != nil {
		return "", err
	}
	missed = fmt.Sprintf("no run had succeeded by its deadline, %s", period.Until.Format(time.RFC3339))
	late := heldRun{Run: Run{Workflow: name, Status: "late", ScheduledAt: period.Since, Code: "deadline", Message: missed}, owner: w}
	alert, err := tx.alertOf(ctx, late)
	if err != nil || alert == "" {
		return missed, err
	}
	started, err := tx.follow(ctx, late, alert, ByAlert)
	if !started {
		missed += "; " + noAlert(alert)
	}
	return missed, err
}
