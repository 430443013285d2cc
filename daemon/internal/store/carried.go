package store

import (
	"context"

	"github.com/weft/weft/daemon/internal/carry"
)

// Carried returns what a workflow's next run starts with.
func (s session) Carried(ctx context.Context, name string) (over carry.Over, _ error) {
	_, err := s.get(ctx, `SELECT state, notes, shapes, handover, last_success_at FROM workflows WHERE name = $1`, []any{name},
		decoded{&over.State}, decoded{&over.Notes}, decoded{&over.Shapes}, decoded{&over.Handover}, instant{&over.LastSuccessAt})
	return over, err
}

// keepProgress also ends a hold.
func (tx *transaction) keepProgress(ctx context.Context, name string, over carry.Over) error {
	return tx.exec(ctx, `UPDATE workflows SET state = $2, notes = $3, last_success_at = $4, handover = NULL, hold = '' WHERE name = $1`,
		name, []byte(encode(over.State)), []byte(encode(over.Notes)), over.LastSuccessAt)
}

func (tx *transaction) changeShapes(ctx context.Context, name string, change func(*carry.Shapes)) error {
	var shapes carry.Shapes
	if _, err := tx.get(ctx, `SELECT shapes FROM workflows WHERE name = $1`, []any{name}, decoded{&shapes}); err != nil {
		return err
	}
	change(&shapes)
	return tx.exec(ctx, `UPDATE workflows SET shapes = $2, has_offers = $3 WHERE name = $1`, name, []byte(encode(shapes)), len(shapes.Offered) > 0)
}

func (tx *transaction) handover(ctx context.Context, name string) (handover *carry.Handover, _ error) {
	_, err := tx.get(ctx, `SELECT handover FROM workflows WHERE name = $1`, []any{name}, decoded{&handover})
	return handover, err
}

// HandOver records that a sink is about to take rows, unless it fails with [ErrLeaseLost].
func (s *Store) HandOver(ctx context.Context, a *Attempt, handover carry.Handover) error {
	return s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		if _, err := tx.lock(ctx, a.Run.Workflow); err != nil {
			return err
		}
		if _, err := tx.renew(ctx, a); err != nil {
			return err
		}
		earlier, err := tx.handover(ctx, a.Run.Workflow)
		if err != nil {
			return err
		}
		return tx.exec(ctx, `UPDATE workflows SET handover = $2 WHERE name = $1`, a.Run.Workflow, []byte(encode(earlier.With(handover))))
	})
}

// carryOver keeps what a run that has ended leaves for the next. If that is a hold, it says so in the outcome.
func (tx *transaction) carryOver(ctx context.Context, run heldRun, outcome *Outcome) (holds bool, _ error) {
	succeeded := outcome.Status == Succeeded
	if succeeded || len(outcome.Shapes.Offered) > 0 {
		if err := tx.changeShapes(ctx, run.Workflow, func(s *carry.Shapes) { *s = s.After(outcome.Shapes, succeeded) }); err != nil {
			return false, err
		}
	}
	if succeeded {
		last := carry.SuccessAt(run.owner.LastSuccessAt, run.ScheduledAt, run.StartedAt)
		return false, tx.keepProgress(ctx, run.Workflow, carry.Over{Progress: outcome.Progress, LastSuccessAt: last})
	}
	handover, err := tx.handover(ctx, run.Workflow)
	if err != nil || handover == nil || handover.Run != run.ID {
		return false, err
	}
	reason := handover.Reason(run.Workflow)
	outcome.Message += "\n" + reason
	return true, tx.exec(ctx, `UPDATE workflows SET hold = $2 WHERE name = $1`, run.Workflow, reason)
}

// Accept takes the new shapes that runs have failed over, and returns their nodes.
func (s *Store) Accept(ctx context.Context, name string) (nodes []string, _ error) {
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		if _, err := tx.lockRunnable(ctx, name); err != nil {
			return err
		}
		return tx.changeShapes(ctx, name, func(shapes *carry.Shapes) { nodes = shapes.Accept() })
	})
	return nodes, err
}

// Release ends a workflow's hold. With skip, the rows that were handed over count as done.
func (s *Store) Release(ctx context.Context, name string, skip bool) error {
	return s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		if w, err := tx.lockRunnable(ctx, name); err != nil {
			return err
		} else if w.Hold == "" {
			return Refuse(ErrConflict, "workflow %q is not held", name)
		}
		over, err := tx.Carried(ctx, name)
		if err != nil {
			return err
		}
		over.Release(skip)
		return tx.keepProgress(ctx, name, over)
	})
}

// releaseFor ends a hold that a run made, since to force its retry is to ask for the rows again.
func (tx *transaction) releaseFor(ctx context.Context, run Run) error {
	handover, err := tx.handover(ctx, run.Workflow)
	if err != nil || handover == nil || handover.Run != run.ID {
		return err
	}
	return tx.exec(ctx, `UPDATE workflows SET handover = NULL, hold = '' WHERE name = $1`, run.Workflow)
}

// ResetState makes a workflow's next run start as its first did, with no state, no shapes and no last success.
func (s *Store) ResetState(ctx context.Context, name string) error {
	return s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		if _, err := tx.lockRunnable(ctx, name); err != nil {
			return err
		}
		if unfinished, err := tx.hasUnfinished(ctx, name); err != nil {
			return err
		} else if unfinished {
			return Refuse(ErrConflict, "workflow %q has an unfinished run, which would put its state back; wait for it, or cancel it", name)
		}
		return tx.exec(ctx, `
			UPDATE workflows SET state = NULL, notes = NULL, shapes = NULL, has_offers = FALSE, handover = NULL, hold = '', last_success_at = NULL
			WHERE name = $1`, name)
	})
}
