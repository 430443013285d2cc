package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// The statuses of a run.
const (
	Queued    = "queued"
	Running   = "running"
	Succeeded = "succeeded"
	Failed    = "failed"
	Skipped   = "skipped"
	Missed    = "missed" // it stands for one or more times that catchUp dropped
)

// Run is an entry in the ledger.
type Run struct {
	ID          string          `json:"id"`
	Workflow    string          `json:"workflow"`
	Status      string          `json:"status"`
	ScheduledAt time.Time       `json:"scheduledAt"`
	StartedAt   time.Time       `json:"startedAt,omitzero"`
	EndedAt     time.Time       `json:"endedAt,omitzero"`
	Attempts    int             `json:"attempts"`
	Code        string          `json:"code,omitempty"`    // of the failure
	Message     string          `json:"message,omitempty"` // why it did not succeed
	Nodes       json.RawMessage `json:"nodes,omitempty"`   // the report of each node

	Path   string `json:"-"` // of the workflow's file
	Source string `json:"-"` // the text that it runs
	// ActingNodes are those that began an effect that cannot safely be repeated.
	ActingNodes []string `json:"-"`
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
		if added, err := insert(ctx, tx, run); !added || ahead != "" {
			return err
		}
		return dispatch(ctx, tx, run.ID)
	})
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
		UPDATE runs SET status = 'running', started_at = $2, attempts = attempts + 1 WHERE id = $1 AND status = 'queued'
		RETURNING workflow, scheduled_at, path, source, attempts`, id, now.UnixMilli()).Scan(&run.Workflow, &scheduledAt, &run.Path, &run.Source, &run.Attempts)
	if errors.Is(err, sql.ErrNoRows) {
		return run, false, nil
	}
	run.ScheduledAt = time.UnixMilli(scheduledAt)
	return run, err == nil, err
}

// NoteActing records that a node of a run is about to do what cannot safely be repeated.
func (s *Store) NoteActing(ctx context.Context, id, node string) error {
	_, err := s.db.ExecContext(ctx, `UPDATE runs SET acting_nodes = acting_nodes || $2 WHERE id = $1`, id, node+"\n") // no id has a line break
	return err
}

// Requeue puts an interrupted run back at the head of its workflow's line.
func (s *Store) Requeue(ctx context.Context, run Run, dispatch Dispatch) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE runs SET status = 'queued', started_at = NULL WHERE id = $1`, run.ID); err != nil {
			return err
		}
		return dispatchNext(ctx, tx, run.Workflow, dispatch)
	})
}

// Miss records that a workflow's times from run.ScheduledAt up to until were dropped.
func (s *Store) Miss(ctx context.Context, run Run, until time.Time) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		run.Status = Missed
		if _, err := insert(ctx, tx, run); err != nil {
			return err
		}
		return markHandled(ctx, tx, run.Workflow, until)
	})
}

// insert reports false if the run's scheduled time already has one.
func insert(ctx context.Context, tx *sql.Tx, run Run) (bool, error) {
	result, err := tx.ExecContext(ctx, `
		INSERT INTO runs (id, workflow, started_by, scheduled_at, status, path, source, message)
		VALUES ($1, $2, 'schedule', $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		run.ID, run.Workflow, run.ScheduledAt.UnixMilli(), run.Status, run.Path, run.Source, run.Message)
	if err != nil {
		return false, err
	}
	added, err := result.RowsAffected()
	return added > 0, err
}

// Finish records how a run ended, and dispatches the next of its workflow.
func (s *Store) Finish(ctx context.Context, run Run, dispatch Dispatch) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE runs SET status = $2, ended_at = $3, message = $4, nodes = $5, code = $6 WHERE id = $1`,
			run.ID, run.Status, run.EndedAt.UnixMilli(), run.Message, sql.NullString{String: string(run.Nodes), Valid: run.Nodes != nil}, run.Code); err != nil {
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
		SELECT id, workflow, status, scheduled_at, started_at, ended_at, attempts, acting_nodes, code, message, nodes FROM runs
		WHERE `+condition+` ORDER BY scheduled_at DESC, workflow`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	runs := []Run{}
	for rows.Next() {
		var run Run
		var acting string
		var scheduledAt, startedAt, endedAt sql.NullInt64
		if err := rows.Scan(&run.ID, &run.Workflow, &run.Status, &scheduledAt, &startedAt, &endedAt, &run.Attempts, &acting, &run.Code, &run.Message, (*[]byte)(&run.Nodes)); err != nil {
			return nil, err
		}
		run.ScheduledAt, run.StartedAt, run.EndedAt = instant(scheduledAt), instant(startedAt), instant(endedAt)
		run.ActingNodes = strings.FieldsFunc(acting, func(r rune) bool { return r == '\n' })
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
