package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/weft/weft/daemon/internal/workflow"
)

// A workflow's runs form a line, and go one at a time in the order in which they were made. Only the head of the line
// has a lease: the time by which its job must have been taken, its worker must have reported, or its retry is due.

// rowOverhead is about what a run takes in its fixed columns and in the indexes.
const rowOverhead = 500

// River's priorities. A run that has had its turn does not wait for a worker behind those that have not.
const againPriority, firstPriority = 1, 2

// Job asks a worker for one attempt at a run. The store decides whether it is made, so a spare job is harmless.
type Job struct {
	RunID string `json:"runId"`
}

// Kind names the job to River.
func (Job) Kind() string { return "run" }

// Input is what a run was given.
type Input struct {
	Params    map[string]string `json:"params,omitempty"`
	Untrusted bool              `json:"untrusted,omitempty"` // Params came over the network
	// Defaults is set for a retry. It has the values that the other parameters had in the run that is retried.
	Defaults map[string]string `json:"defaults,omitempty"`
	// Since is set for a backfill, which neither reads nor moves the workflow's state. It stands in for the last success.
	Since time.Time `json:"since,omitzero"`
	// Chain lists the workflows whose runs led to this one, so that a circle of them ends.
	Chain []string `json:"chain,omitempty"`
	Rows  []byte   `json:"-"` // for the trigger node
}

// entry is a run that is about to be made.
type entry struct {
	Run
	input Input
	key   string
}

// add records a run at the end of its line or, if it has a status already, as ended. The workflow must be locked.
func (tx *transaction) add(ctx context.Context, w Workflow, e entry) (Run, error) {
	run, now := e.Run, time.Now().UTC().Truncate(time.Millisecond)
	run.ID, run.Workflow, run.CreatedAt, run.Params = workflow.NewRunID(), w.Name, now, e.input.Params
	run.Status = cmp.Or(run.Status, Queued)
	if run.Status != Queued {
		run.EndedAt = now
	}
	if run.ScheduledAt = run.ScheduledAt.UTC(); run.ScheduledAt.IsZero() {
		run.ScheduledAt = now.Truncate(time.Second)
	}
	// JSON cannot spell another year, so one such run would keep the whole history from being listed.
	if year := run.ScheduledAt.Year(); year < 0 || year > 9999 {
		return Run{}, Refuse(ErrInvalid, "a run's time must be in the years 0 to 9999, and in UTC this one is in %d", year)
	}
	input := encode(e.input)
	added, err := tx.get(ctx, `
		INSERT INTO runs (id, workflow, started_by, cause, idempotency_key, status, scheduled_at, created_at, changed_at, ended_at,
			message, source, params, input, trigger_rows, bytes)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, {now}, $9, $10, $11, $12, $13, $14, $15)
		ON CONFLICT (workflow, scheduled_at) WHERE started_by = 'schedule' DO NOTHING RETURNING seq`,
		[]any{
			run.ID, w.Name, run.StartedBy, run.Cause, sql.NullString{String: e.key, Valid: e.key != ""}, run.Status, run.ScheduledAt, now, run.EndedAt,
			run.Message, w.source, encode(run.Params), input, e.input.Rows, rowOverhead + len(run.Message) + len(input) + len(e.input.Rows),
		}, &run.seq)
	if err != nil || !added || run.HasEnded() {
		return run, err
	}
	return run, tx.advance(ctx, w.Name)
}

// advance dispatches the head of a line, unless a run has its lease already. While the workflow is paused, others pass
// those of its webhook.
func (tx *transaction) advance(ctx context.Context, name string) error {
	var id string
	found, err := tx.get(ctx, `
		SELECT id FROM runs WHERE workflow = $1 AND ended_at IS NULL AND NOT (started_by = $2 AND (SELECT paused FROM workflows WHERE name = $1))
		AND $1 NOT IN (SELECT workflow FROM runs WHERE lease_until IS NOT NULL) ORDER BY seq LIMIT 1`, []any{name, ByWebhook}, &id)
	if err != nil || !found {
		return err
	}
	return tx.dispatch(ctx, id, firstPriority)
}

func (tx *transaction) dispatch(ctx context.Context, id string, priority int) error {
	inserted, err := tx.store.queue.InsertTx(ctx, tx.tx, Job{RunID: id}, &river.InsertOpts{MaxAttempts: 1, Priority: priority})
	if err != nil {
		return err
	}
	tx.dispatched = true
	return tx.exec(ctx, `UPDATE runs SET job = $2, lease_until = {now} + $3 WHERE id = $1`, id, inserted.Job.ID, lease.Milliseconds())
}

// dropJob deletes a run's job as the run lets go of it. River would keep for ever one whose worker died before telling it.
func (tx *transaction) dropJob(ctx context.Context, run heldRun) error {
	return tx.exec(ctx, `DELETE FROM river_job WHERE id = $1`, run.job)
}

func (tx *transaction) hasUnfinished(ctx context.Context, name string) (bool, error) {
	return tx.get(ctx, `SELECT 1 FROM runs WHERE workflow = $1 AND ended_at IS NULL LIMIT 1`, []any{name}, new(int))
}

// reasonIfFull says why a line has no room for another run, if it has none. A backfill has a limit of its own, and
// takes no room from the others.
func (tx *transaction) reasonIfFull(ctx context.Context, name string) (string, error) {
	var count int
	_, err := tx.get(ctx, `SELECT count(*) FROM (SELECT 1 FROM runs WHERE workflow = $1 AND ended_at IS NULL AND started_by <> $2 LIMIT $3) line`,
		[]any{name, ByBackfill, MostWaiting}, &count)
	if err != nil || count < MostWaiting {
		return "", err
	}
	return fmt.Sprintf("%d runs of workflow %q are waiting already", MostWaiting, name), nil
}

func (tx *transaction) refuseIfFull(ctx context.Context, name string) error {
	reason, err := tx.reasonIfFull(ctx, name)
	if reason != "" {
		return Refuse(ErrBacklog, "%s; try again later", reason)
	}
	return err
}
