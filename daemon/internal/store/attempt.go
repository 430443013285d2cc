package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
)

// lease is how long a worker may be silent before another takes its run.
const lease = 15 * time.Second

// ErrLeaseLost means that an attempt is no longer the run's, and may have no further effect.
var ErrLeaseLost = errors.New("this worker was silent for too long, so the run was taken from it")

// Attempt is one worker's try at a run. The run's count of attempts tells it from any other.
type Attempt struct {
	Run    Run
	Input  Input
	Source string
	carry.Over
}

// Start begins the attempt that a job asks for. It returns nil if the run no longer waits for that job.
func (s *Store) Start(ctx context.Context, id string, job int64, worker string) (*Attempt, error) {
	a, started := &Attempt{}, false
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) (err error) {
		var source string
		if started, err = tx.get(ctx, `
			UPDATE runs SET status = 'running', started_at = $3, changed_at = {now}, lease_until = {now} + $4, worker = $5,
				attempts = attempts + 1, code = '', message = '', nodes = NULL
			WHERE id = $1 AND job = $2 AND status = 'queued' RETURNING `+runColumns+`, source, input, trigger_rows`,
			[]any{id, job, time.Now(), lease.Milliseconds(), worker}, append(a.Run.fields(), &source, decoded{&a.Input}, &a.Input.Rows)...); !started {
			return err
		}
		if _, err = tx.get(ctx, `SELECT text FROM sources WHERE hash = $1`, []any{source}, &a.Source); err == nil {
			a.Over, err = tx.carried(ctx, a.Run.stateRow())
		}
		return err
	})
	if err != nil || !started {
		return nil, err
	}
	if !a.Input.Since.IsZero() {
		a.Over = carry.Over{LastSuccessAt: a.Input.Since}
	}
	return a, nil
}

// renew fails with [ErrLeaseLost], and otherwise reports whether the run was asked to stop.
func (tx *transaction) renew(ctx context.Context, a *Attempt) (cancelAsked bool, _ error) {
	held, err := tx.get(ctx, `
		UPDATE runs SET lease_until = {now} + $3 WHERE seq = $1 AND attempts = $2 AND status = 'running' RETURNING cancel_asked`,
		[]any{a.Run.seq, a.Run.Attempts, lease.Milliseconds()}, &cancelAsked)
	if err == nil && !held {
		err = ErrLeaseLost
	}
	return cancelAsked, err
}

// Report renews an attempt's lease, and records its progress and new log lines. It reports whether the run was asked
// to stop.
func (s *Store) Report(ctx context.Context, a *Attempt, progress any, lines []LogLine) (cancelAsked bool, _ error) {
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) (err error) {
		if cancelAsked, err = tx.renew(ctx, a); err != nil {
			return err
		}
		if err := tx.exec(ctx, `UPDATE runs SET progress = $2, changed_at = {now} WHERE seq = $1 AND coalesce(progress, '') <> $2`,
			a.Run.seq, encode(progress)); err != nil {
			return err
		}
		return tx.appendLog(ctx, a.Run, lines...)
	})
	return cancelAsked, err
}

// Permit lets a node have an effect, unless it fails with [ErrLeaseLost] or [ErrCancelled].
// One that cannot safely be repeated is recorded first.
func (s *Store) Permit(ctx context.Context, a *Attempt, node string, repeatable bool) error {
	return s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		switch cancelAsked, err := tx.renew(ctx, a); {
		case err != nil:
			return err
		case cancelAsked:
			return ErrCancelled
		case repeatable:
			return nil
		}
		var acted []string
		if _, err := tx.get(ctx, `SELECT acting_nodes FROM runs WHERE seq = $1`, []any{a.Run.seq}, nodeList{&acted}); err != nil || slices.Contains(acted, node) {
			return err
		}
		return tx.exec(ctx, `UPDATE runs SET acting_nodes = acting_nodes || $2, changed_at = {now} WHERE seq = $1`, a.Run.seq, node+"\n")
	})
}

// Finish records how an attempt ended, and returns the run as it then is, which may be queued for another.
func (s *Store) Finish(ctx context.Context, a *Attempt, outcome Outcome, lines []LogLine) (run Run, _ error) {
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		held, err := tx.lockRun(ctx, a.Run.ID)
		if errors.Is(err, ErrNotFound) || (err == nil && (held.Status != Running || held.Attempts != a.Run.Attempts)) {
			return ErrLeaseLost
		} else if err != nil {
			return err
		}
		if err := tx.appendLog(ctx, held.Run, lines...); err != nil {
			return err
		}
		if err := tx.settle(ctx, held, outcome); err != nil {
			return err
		}
		run, err = tx.Run(ctx, a.Run.ID)
		return err
	})
	return run, err
}
