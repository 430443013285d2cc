package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/internal/suggest"
)

// mostInterruptions is how often a run may be interrupted before that is taken for its own fault.
const mostInterruptions = 3

// Interrupted is the status of an attempt that its daemon cut short. No run ever has it.
const Interrupted = "interrupted"

// The codes of a run whose worker process ended before it did. Another attempt would most likely end the same way.
const (
	CodeOutOfMemory   = "outOfMemory"
	CodeWorkerCrashed = "workerCrashed"
)

// Outcome is how an attempt ended.
type Outcome struct {
	Status        string // Succeeded, Failed or Interrupted
	Code, Message string
	Params        map[string]string
	Nodes         json.RawMessage `json:",omitempty"`
	Progress      carry.Progress  // kept only on success
	Shapes        carry.Shapes
}

// heldRun is a run that nothing else can change, along with its workflow.
type heldRun struct {
	Run
	owner         Workflow
	input         Input // without its rows
	job           sql.NullInt64
	leaseExpired  bool
	interruptions int
	cancelAsked   bool
	holds         bool // its end has put the workflow on hold
}

func (tx *transaction) lockRun(ctx context.Context, id string) (held heldRun, _ error) {
	run, err := tx.Run(ctx, id)
	if err != nil {
		return held, err
	}
	if held.owner, err = tx.lock(ctx, run.Workflow); err != nil {
		return held, err
	}
	found, err := tx.get(ctx, `
		SELECT `+runColumns+`, input, job, coalesce(lease_until < {now}, FALSE), interruptions, cancel_asked FROM runs WHERE seq = $1 {lock}`,
		[]any{run.seq}, append(held.fields(), decoded{&held.input}, &held.job, &held.leaseExpired, &held.interruptions, &held.cancelAsked)...)
	if err == nil && !found {
		err = Refuse(ErrNotFound, "run %s has just left the history", id)
	}
	return held, err
}

// settle decides whether an attempt's outcome is the run's, or there is to be another attempt.
func (tx *transaction) settle(ctx context.Context, run heldRun, outcome Outcome) error {
	retry, failures := run.owner.Retry, run.Attempts-run.interruptions
	if outcome.Params == nil {
		outcome.Params = run.Params
	}
	switch interrupted := outcome.Status == Interrupted; {
	case outcome.Status == Succeeded, outcome.Code == carry.CodeHeld:
	case interrupted && len(run.Acted) > 0:
		outcome.Status, outcome.Code = Failed, "outcomeUnknown"
		outcome.Message = "the run was interrupted after " + suggest.List(run.Acted) + " had begun what cannot safely be repeated; check what was done"
	case run.cancelAsked:
		outcome.Status, outcome.Code, outcome.Message = Cancelled, "", "it was cancelled while it ran"
	case outcome.Code == CodeOutOfMemory || outcome.Code == CodeWorkerCrashed:
		if len(run.Acted) > 0 {
			outcome.Message += "\n" + suggest.List(run.Acted) + " had begun what cannot safely be repeated; check what was done"
		}
	case interrupted && run.interruptions+1 >= mostInterruptions:
		outcome.Status, outcome.Code = Failed, "interrupted"
		outcome.Message = fmt.Sprintf("the run was interrupted %d times, and may itself be what ends the daemon", mostInterruptions)
	case interrupted:
		return tx.requeue(ctx, run, Outcome{Status: Interrupted, Message: "the run was interrupted, and will start again"}, 0)
	case failures < retry.Attempts && len(run.Acted) > 0:
		outcome.Message += "\nit is not tried again, since " + suggest.List(run.Acted) + " had begun what cannot safely be repeated"
	case failures < retry.Attempts:
		delay := time.Duration(retry.DelayMs) * time.Millisecond
		outcome.Message = fmt.Sprintf("attempt %d of %d failed, and the next starts in %s: %s", failures, retry.Attempts, delay, outcome.Message)
		return tx.requeue(ctx, run, outcome, delay)
	}
	return tx.end(ctx, run, outcome)
}

// requeue leaves a run at the head of its line. After a delay, its lease runs out and [Store.Recover] dispatches it.
func (tx *transaction) requeue(ctx context.Context, run heldRun, outcome Outcome, delay time.Duration) error {
	if outcome.Status == Interrupted {
		run.interruptions++
	}
	if err := tx.dropJob(ctx, run); err != nil {
		return err
	}
	if err := tx.exec(ctx, `
		UPDATE runs SET status = 'queued', job = NULL, lease_until = {now} + $2, changed_at = {now}, progress = NULL,
			interruptions = $3, code = $4, message = $5, nodes = $6 WHERE seq = $1`,
		run.seq, delay.Milliseconds(), run.interruptions, outcome.Code, outcome.Message, outcome.nodes()); err != nil {
		return err
	}
	if err := tx.note(ctx, run.Run, slog.LevelWarn, outcome.Message); err != nil || delay > 0 {
		return err
	}
	return tx.dispatch(ctx, run.ID, againPriority)
}

func (o Outcome) nodes() sql.NullString {
	return sql.NullString{String: string(o.Nodes), Valid: o.Nodes != nil}
}

// end makes an outcome final, and with it does all that follows: the state, the next in line, followers and the alert.
func (tx *transaction) end(ctx context.Context, run heldRun, outcome Outcome) error {
	if run.input.Since.IsZero() {
		var err error
		if run.holds, err = tx.carryOver(ctx, run, &outcome); err != nil {
			return err
		}
	}
	run.Status, run.Code, run.Message, run.EndedAt = outcome.Status, outcome.Code, outcome.Message, time.Now()
	if err := tx.dropJob(ctx, run); err != nil {
		return err
	}
	params := encode(outcome.Params)
	if err := tx.exec(ctx, `
		UPDATE runs SET status = $2, ended_at = $3, code = $4, message = $5, nodes = $6, params = $7, bytes = bytes + $8,
			changed_at = {now}, job = NULL, lease_until = NULL, progress = NULL WHERE seq = $1`,
		run.seq, run.Status, run.EndedAt, run.Code, run.Message, outcome.nodes(), params, len(run.Message)+len(outcome.Nodes)+len(params)); err != nil {
		return err
	}
	level, verdict := run.Verdict()
	if err := tx.note(ctx, run.Run, level, verdict); err != nil {
		return err
	}
	if err := tx.advance(ctx, run.Workflow); err != nil {
		return err
	}
	if err := tx.cancelCalled(ctx, run.Run); err != nil {
		return err
	}
	return tx.startFollowers(ctx, run)
}

// Verdict words, for a log, where an attempt has left the run.
func (r Run) Verdict() (slog.Level, string) {
	switch r.Status {
	case Succeeded:
		return slog.LevelInfo, "run succeeded in " + r.EndedAt.Sub(r.StartedAt).Round(time.Millisecond).String()
	case Failed:
		return slog.LevelError, "run failed: " + r.Message
	default:
		return slog.LevelWarn, r.Message
	}
}
