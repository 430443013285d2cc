package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/weft/weft/daemon/internal/workflow"
)

// A workflow's runs form a line, and go in the order in which they were made, one at a time unless it has a concurrency.
// Those for a caller's rows form a second line. Only the runs at the head of a line
// have a lease: the time by which its job must have been taken, its worker must have reported, or its retry is due.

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
	// Invocation is set for the run of one row of a caller.
	Invocation *workflow.Invocation `json:"invocation,omitempty"`
}

// entry is a run that is about to be made.
type entry struct {
	Run
	input       Input
	key         string
	concurrency int // of its caller's runs, if it has one
}

// add records a run at the end of its line or, if it has a status already, as ended. The workflow must be locked.
func (tx *transaction) add(ctx context.Context, w Workflow, e entry) (Run, error) {
	run, err := tx.insert(ctx, w, e)
	if err != nil || run.seq == 0 || run.HasEnded() {
		return run, err
	}
	return run, tx.advance(ctx, w.Name)
}

func (tx *transaction) insert(ctx context.Context, w Workflow, e entry) (Run, error) {
	run, now := e.Run, time.Now().UTC().Truncate(time.Millisecond)
	run.ID, run.Workflow, run.CreatedAt, run.Params = workflow.NewRunID(), w.Name, now, e.input.Params
	run.Status, run.Env = cmp.Or(run.Status, Queued), cmp.Or(run.Env, w.Env)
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
	_, err := tx.get(ctx, `
		INSERT INTO runs (id, workflow, started_by, cause, idempotency_key, status, scheduled_at, created_at, changed_at, ended_at,
			message, source, params, input, trigger_rows, bytes, env, scope, shares_scope, concurrency)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, {now}, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)
		ON CONFLICT (workflow, scheduled_at) WHERE started_by = 'schedule' DO NOTHING RETURNING seq`,
		[]any{
			run.ID, w.Name, run.StartedBy, run.Cause, sql.NullString{String: e.key, Valid: e.key != ""}, run.Status, run.ScheduledAt, now, run.EndedAt,
			run.Message, w.source, encode(run.Params), input, e.input.Rows, rowOverhead + len(run.Message) + len(input) + len(e.input.Rows),
			run.Env, run.scope, e.input.Invocation != nil && e.input.Invocation.IsShared, max(e.concurrency, 1),
		}, &run.seq)
	return run, err
}

// inLine is an unfinished run, as far as that decides when it may go.
type inLine struct {
	id, startedBy, cause, scope string
	sharesScope                 bool
	concurrency                 int
}

const inLineColumns = `id, started_by, cause, scope, shares_scope, concurrency`

func (r *inLine) fields() []any {
	return []any{&r.id, &r.startedBy, &r.cause, &r.scope, &r.sharesScope, &r.concurrency}
}

// goesAlone is true of the runs that stand for one time after another.
func (r inLine) goesAlone() bool { return r.startedBy == BySchedule || r.startedBy == ByBackfill }

// advance dispatches the runs whose turn has come. While the workflow is paused, others pass those of its webhook.
func (tx *transaction) advance(ctx context.Context, name string) error {
	var outline workflow.Outline
	var paused, hasCalls bool
	if _, err := tx.get(ctx, `
		SELECT outline, paused, EXISTS (SELECT 1 FROM runs WHERE workflow = $1 AND ended_at IS NULL AND scope <> '') FROM workflows WHERE name = $1`,
		[]any{name}, decoded{&outline}, &paused, &hasCalls); err != nil {
		return err
	}
	// The expression keeps SQLite from going through all of the workflow's history.
	leased, err := list(ctx, tx.session, `SELECT `+inLineColumns+` FROM runs WHERE lease_until IS NOT NULL AND workflow || '' = $1`, []any{name}, (*inLine).fields)
	if err == nil && hasCalls {
		err = tx.advanceCalls(ctx, name, leased)
	}
	going := slices.DeleteFunc(leased, func(r inLine) bool { return r.scope != "" })
	room := max(outline.Concurrency, 1) - len(going)
	if err != nil || room <= 0 {
		return err
	}
	waiting, err := list(ctx, tx.session, `
		SELECT `+inLineColumns+` FROM runs WHERE workflow = $1 AND ended_at IS NULL AND lease_until IS NULL AND scope = ''
		AND NOT (started_by = $2 AND $3) ORDER BY seq LIMIT $4`, []any{name, ByWebhook, paused, room}, (*inLine).fields)
	for _, run := range waiting {
		if err != nil || (len(going) > 0 && (run.goesAlone() || going[0].goesAlone())) {
			break
		}
		going, err = append(going, run), tx.dispatch(ctx, run.id, firstPriority)
	}
	return err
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
	_, err := tx.get(ctx, `SELECT count(*) FROM (SELECT 1 FROM runs WHERE workflow = $1 AND ended_at IS NULL AND started_by <> $2 AND scope = '' LIMIT $3) line`,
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
