package store

import (
	"context"
	"errors"

	"github.com/riverqueue/river/rivertype"
)

// Recover looks after each run whose lease has run out, and returns those that it found interrupted, as they now are.
// It leaves a running one alone if spare says so.
func (s *Store) Recover(ctx context.Context, spare func(id string) bool) (interrupted []Run, _ error) {
	ids, err := list(ctx, s.session, `SELECT id FROM runs WHERE lease_until IS NOT NULL AND lease_until < {now} ORDER BY lease_until`, nil, only[string])
	for _, id := range ids {
		var settled Run
		failure := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
			run, err := tx.lockRun(ctx, id)
			switch {
			case err != nil || !run.leaseExpired || (run.Status == Running && spare(id)):
				return err
			case run.Status == Queued:
				return tx.redispatch(ctx, run)
			}
			if err := tx.settle(ctx, run, Outcome{Status: Interrupted}); err != nil {
				return err
			}
			settled, err = tx.Run(ctx, id)
			return err
		})
		err = errors.Join(err, failure)
		if failure == nil && settled.ID != "" {
			interrupted = append(interrupted, settled)
		}
	}
	return interrupted, err
}

// redispatch gives a queued run a job, unless its own is still waiting for a worker.
func (tx *transaction) redispatch(ctx context.Context, run heldRun) error {
	if run.job.Valid {
		job, err := tx.store.queue.JobGetTx(ctx, tx.tx, run.job.Int64)
		if err == nil && job.State == rivertype.JobStateAvailable {
			return tx.exec(ctx, `UPDATE runs SET lease_until = {now} + $2 WHERE seq = $1`, run.seq, lease.Milliseconds())
		} else if err != nil && !errors.Is(err, rivertype.ErrNotFound) {
			return err
		}
		if err := tx.dropJob(ctx, run); err != nil {
			return err
		}
	}
	return tx.dispatch(ctx, run.ID, againPriority)
}
