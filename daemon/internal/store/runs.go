package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

// The statuses of a run.
const (
	Queued    = "queued"
	Running   = "running"
	Succeeded = "succeeded"
	Failed    = "failed"
	Skipped   = "skipped"
)

// Run is an entry in the ledger.
type Run struct {
	ID          string          `json:"id"`
	Workflow    string          `json:"workflow"`
	Status      string          `json:"status"`
	ScheduledAt time.Time       `json:"scheduledAt"`
	StartedAt   time.Time       `json:"startedAt,omitzero"`
	EndedAt     time.Time       `json:"endedAt,omitzero"`
	Message     string          `json:"message,omitempty"` // why it failed or was skipped
	Nodes       json.RawMessage `json:"nodes,omitempty"`   // the report of each node

	Path   string `json:"-"` // of the workflow's file
	Source string `json:"-"` // the text that it runs
}

// Dispatch queues the job that will carry out a run, in the transaction that made the run next in line.
type Dispatch func(ctx context.Context, tx *sql.Tx, runID string) error

// Schedule records the run for a scheduled time, unless there is one. A workflow's runs go one at a time, in order,
// so it is dispatched only if none before it is unfinished. Otherwise it waits its turn, or is skipped.
func (s *Store) Schedule(ctx context.Context, run Run, skipOverlap bool, dispatch Dispatch) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if err := markHandled(ctx, tx, run.Workflow, run.ScheduledAt); err != nil {
			return err
		}
		ahead, err := nextInLine(ctx, tx, run.Workflow)
		if err != nil {
			return err
		}
		if run.Status = Queued; ahead != "" && skipOverlap {
			run.Status, run.Message = Skipped, "the run before it was unfinished"
		}
		result, err := tx.ExecContext(ctx, `
			INSERT INTO runs (id, workflow, started_by, scheduled_at, status, path, source, message)
			VALUES ($1, $2, 'schedule', $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
			run.ID, run.Workflow, run.ScheduledAt.UnixMilli(), run.Status, run.Path, run.Source, run.Message)
		if err != nil {
			return err
		}
		if added, err := result.RowsAffected(); err != nil || added == 0 || ahead != "" {
			return err
		}
		return dispatch(ctx, tx, run.ID)
	})
}

// HandledUntil returns the time up to which a workflow's scheduled times have been dealt with.
// For a workflow that is new, that is now.
func (s *Store) HandledUntil(ctx context.Context, workflow string, now time.Time) (time.Time, error) {
	var until int64
	err := s.db.QueryRowContext(ctx, `
		INSERT INTO schedules (workflow, handled_until) VALUES ($1, $2)
		ON CONFLICT (workflow) DO UPDATE SET workflow = excluded.workflow RETURNING handled_until`,
		workflow, now.UnixMilli()).Scan(&until)
	return time.UnixMilli(until), err
}

func markHandled(ctx context.Context, tx *sql.Tx, workflow string, until time.Time) error {
	_, err := tx.ExecContext(ctx, `UPDATE schedules SET handled_until = $2 WHERE workflow = $1 AND handled_until < $2`, workflow, until.UnixMilli())
	return err
}

// nextInLine returns the id of a workflow's earliest unfinished run, or "".
func nextInLine(ctx context.Context, tx *sql.Tx, workflow string) (id string, _ error) {
	err := tx.QueryRowContext(ctx, `
		SELECT id FROM runs WHERE workflow = $1 AND status IN ('queued', 'running') ORDER BY scheduled_at LIMIT 1`, workflow).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return id, err
}

// Start marks a queued run as running, and returns it. It reports false if the run was not queued.
func (s *Store) Start(ctx context.Context, id string, now time.Time) (Run, bool, error) {
	run := Run{ID: id, Status: Running, StartedAt: now}
	var scheduledAt int64
	err := s.db.QueryRowContext(ctx, `
		UPDATE runs SET status = 'running', started_at = $2 WHERE id = $1 AND status = 'queued'
		RETURNING workflow, scheduled_at, path, source`, id, now.UnixMilli()).Scan(&run.Workflow, &scheduledAt, &run.Path, &run.Source)
	if errors.Is(err, sql.ErrNoRows) {
		return run, false, nil
	}
	run.ScheduledAt = time.UnixMilli(scheduledAt)
	return run, err == nil, err
}

// Finish records how a run ended, and dispatches the next of its workflow.
func (s *Store) Finish(ctx context.Context, run Run, dispatch Dispatch) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE runs SET status = $2, ended_at = $3, message = $4, nodes = $5 WHERE id = $1`,
			run.ID, run.Status, run.EndedAt.UnixMilli(), run.Message, sql.NullString{String: string(run.Nodes), Valid: run.Nodes != nil}); err != nil {
			return err
		}
		return dispatchNext(ctx, tx, run.Workflow, dispatch)
	})
}

// Runs returns every run, the latest first.
func (s *Store) Runs(ctx context.Context) ([]Run, error) { return s.list(ctx, `TRUE`) }

// Unfinished returns the runs that are queued or running, the latest first.
func (s *Store) Unfinished(ctx context.Context) ([]Run, error) {
	return s.list(ctx, `status IN ('queued', 'running')`)
}

// Redispatch dispatches the next run of a workflow again, whose job a killed daemon may have taken with it.
func (s *Store) Redispatch(ctx context.Context, workflow string, dispatch Dispatch) error {
	return s.transact(ctx, func(tx *sql.Tx) error { return dispatchNext(ctx, tx, workflow, dispatch) })
}

func dispatchNext(ctx context.Context, tx *sql.Tx, workflow string, dispatch Dispatch) error {
	next, err := nextInLine(ctx, tx, workflow)
	if err != nil || next == "" {
		return err
	}
	return dispatch(ctx, tx, next)
}

func (s *Store) list(ctx context.Context, condition string) ([]Run, error) {
	rows, err := s.db.QueryContext(ctx, `
		SELECT id, workflow, status, scheduled_at, started_at, ended_at, message, nodes FROM runs
		WHERE `+condition+` ORDER BY scheduled_at DESC, workflow`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	runs := []Run{}
	for rows.Next() {
		var run Run
		var scheduledAt, startedAt, endedAt sql.NullInt64
		if err := rows.Scan(&run.ID, &run.Workflow, &run.Status, &scheduledAt, &startedAt, &endedAt, &run.Message, (*[]byte)(&run.Nodes)); err != nil {
			return nil, err
		}
		run.ScheduledAt, run.StartedAt, run.EndedAt = instant(scheduledAt), instant(startedAt), instant(endedAt)
		runs = append(runs, run)
	}
	return runs, rows.Err()
}

func instant(millis sql.NullInt64) time.Time {
	if !millis.Valid {
		return time.Time{}
	}
	return time.UnixMilli(millis.Int64).UTC()
}
