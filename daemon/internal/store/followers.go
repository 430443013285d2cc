package store

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
)

func (tx *transaction) setLeaders(ctx context.Context, name string, leaders []workflow.Leader) error {
	if err := tx.exec(ctx, `DELETE FROM followers WHERE workflow = $1`, name); err != nil {
		return err
	}
	statuses := map[string][]string{"success": {Succeeded}, "failure": {Failed}, "always": {Succeeded, Failed}}
	for _, leader := range leaders {
		for _, status := range statuses[leader.On] {
			if err := tx.exec(ctx, `INSERT INTO followers (leader, status, workflow) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
				leader.Workflow, status, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// startFollowers makes the runs that wait on one that has ended, its alert among them.
func (tx *transaction) startFollowers(ctx context.Context, run heldRun) error {
	alert, err := tx.startAlert(ctx, run)
	if err != nil || run.scope != "" { // it is only a part of its caller's run
		return err
	}
	names, err := list(ctx, tx.session, `SELECT workflow FROM followers WHERE leader = $1 AND status = $2 ORDER BY workflow`,
		[]any{run.Workflow, run.Status}, only[string])
	if err != nil {
		return err
	}
	for _, name := range names {
		if name == alert {
			continue
		}
		if _, err := tx.follow(ctx, run, name, ByAfter); err != nil {
			return err
		}
	}
	return nil
}

// startAlert returns the workflow that it has started, if any.
func (tx *transaction) startAlert(ctx context.Context, run heldRun) (string, error) {
	if run.Status != Failed && !run.holds {
		return "", nil
	}
	alert, err := tx.alertOf(ctx, run)
	if err != nil || alert == "" {
		return "", err
	}
	started, err := tx.follow(ctx, run, alert, ByAlert)
	if err == nil && !started {
		err = tx.note(ctx, run.Run, slog.LevelError, noAlert(alert))
	}
	return alert, err
}

// alertOf falls back on the config's alert, except for that workflow itself, and for a run whose caller fails with it.
func (tx *transaction) alertOf(ctx context.Context, run heldRun) (string, error) {
	if run.owner.Alert != "" || run.StartedBy == ByCall {
		return run.owner.Alert, nil
	}
	settings, err := tx.settings(ctx)
	if settings.Alert == run.Workflow {
		return "", err
	}
	return settings.Alert, err
}

func noAlert(name string) string {
	return fmt.Sprintf("no alert was started, since workflow %q is missing or invalid", name)
}

// follow reports whether there is such a workflow to start.
func (tx *transaction) follow(ctx context.Context, leader heldRun, name, startedBy string) (bool, error) {
	w, err := tx.lock(ctx, name)
	if err != nil || !w.isThere() || !w.Runnable {
		return false, err
	}
	row := struct {
		Workflow    string    `json:"workflow"`
		Run         string    `json:"run"`
		Status      string    `json:"status"`
		ScheduledAt time.Time `json:"scheduledAt"`
		Code        string    `json:"code"`
		Message     string    `json:"message"`
	}{leader.Workflow, leader.ID, leader.Status, leader.ScheduledAt, leader.Code, leader.Message}
	next := entry{
		Run:   Run{StartedBy: startedBy, Cause: leader.ID, ScheduledAt: leader.ScheduledAt},
		input: Input{Since: leader.input.Since, Chain: append(slices.Clone(leader.input.Chain), leader.Workflow), Rows: []byte(encode(row))},
	}
	switch {
	case slices.Contains(next.input.Chain, name):
		next.Status, next.Message = Skipped, "the workflows start each other in a circle: "+strings.Join(append(slices.Clone(next.input.Chain), name), ", then ")
	case w.Paused:
		next.Status, next.Message = Skipped, pausedReason
	case leader.input.Since.IsZero(): // a backfill's followers keep to its limit
		if next.Message, err = tx.reasonIfFull(ctx, name); err != nil {
			return false, err
		} else if next.Message != "" {
			next.Status = Skipped
		}
	}
	_, err = tx.add(ctx, w, next)
	return true, err
}
