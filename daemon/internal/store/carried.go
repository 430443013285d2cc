package store

import (
	"context"
	"slices"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
)

// stateRow names what some runs carry over: a workflow's in one environment, or those for one row of a caller.
type stateRow struct{ workflow, env, scope string }

const isStateRow = ` workflow = $1 AND env = $2 AND scope = $3`

func (r stateRow) with(args ...any) []any { return append([]any{r.workflow, r.env, r.scope}, args...) }

func (r Run) stateRow() stateRow { return stateRow{r.Workflow, r.Env, r.scope} }

// Carried returns what a workflow's next run starts with.
func (s session) Carried(ctx context.Context, name string) (carry.Over, error) {
	settings, err := s.settings(ctx)
	if err != nil {
		return carry.Over{}, err
	}
	return s.carried(ctx, stateRow{workflow: name, env: settings.Env})
}

func (s session) carried(ctx context.Context, row stateRow) (over carry.Over, _ error) {
	_, err := s.get(ctx, `SELECT state, notes, shapes, handover, last_success_at FROM states WHERE`+isStateRow, row.with(),
		decoded{&over.State}, decoded{&over.Notes}, decoded{&over.Shapes}, decoded{&over.Handover}, instant{&over.LastSuccessAt})
	return over, err
}

// setState takes assignments whose arguments count from $4. The workflow must be locked.
func (tx *transaction) setState(ctx context.Context, row stateRow, assignments string, args ...any) error {
	if err := tx.exec(ctx, `INSERT INTO states (workflow, env, scope) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, row.with()...); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE states SET `+assignments+` WHERE`+isStateRow, row.with(args...)...)
}

// stateRows returns those of a workflow, in its environment, of which a condition is true.
func (tx *transaction) stateRows(ctx context.Context, w Workflow, condition string) ([]stateRow, error) {
	return list(ctx, tx.session, `SELECT workflow, env, scope FROM states WHERE workflow = $1 AND env = $2 AND `+condition, []any{w.Name, w.Env},
		func(r *stateRow) []any { return []any{&r.workflow, &r.env, &r.scope} })
}

// keepProgress also ends a hold.
func (tx *transaction) keepProgress(ctx context.Context, row stateRow, over carry.Over) error {
	return tx.setState(ctx, row, `state = $4, notes = $5, last_success_at = $6, handover = NULL, hold = ''`,
		[]byte(encode(over.State)), []byte(encode(over.Notes)), over.LastSuccessAt)
}

func (tx *transaction) changeShapes(ctx context.Context, row stateRow, change func(*carry.Shapes)) error {
	var shapes carry.Shapes
	if _, err := tx.get(ctx, `SELECT shapes FROM states WHERE`+isStateRow, row.with(), decoded{&shapes}); err != nil {
		return err
	}
	change(&shapes)
	return tx.setState(ctx, row, `shapes = $4, has_offers = $5`, []byte(encode(shapes)), len(shapes.Offered) > 0)
}

func (tx *transaction) handover(ctx context.Context, row stateRow) (handover *carry.Handover, _ error) {
	_, err := tx.get(ctx, `SELECT handover FROM states WHERE`+isStateRow, row.with(), decoded{&handover})
	return handover, err
}

func (tx *transaction) lastSuccess(ctx context.Context, row stateRow) (at time.Time, _ error) {
	_, err := tx.get(ctx, `SELECT last_success_at FROM states WHERE`+isStateRow, row.with(), instant{&at})
	return at, err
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
		earlier, err := tx.handover(ctx, a.Run.stateRow())
		if err != nil {
			return err
		}
		return tx.setState(ctx, a.Run.stateRow(), `handover = $4`, []byte(encode(earlier.With(handover))))
	})
}

// carryOver keeps what a run that has ended leaves for the next. If that is a hold, it says so in the outcome.
func (tx *transaction) carryOver(ctx context.Context, run heldRun, outcome *Outcome) (holds bool, _ error) {
	row, succeeded := run.stateRow(), outcome.Status == Succeeded
	if succeeded || len(outcome.Shapes.Offered) > 0 {
		if err := tx.changeShapes(ctx, row, func(s *carry.Shapes) { *s = s.After(outcome.Shapes, succeeded) }); err != nil {
			return false, err
		}
	}
	if succeeded {
		before, err := tx.lastSuccess(ctx, row)
		if err != nil {
			return false, err
		}
		return false, tx.keepProgress(ctx, row, carry.Over{Progress: outcome.Progress, LastSuccessAt: carry.SuccessAt(before, run.ScheduledAt, run.StartedAt)})
	}
	handover, err := tx.handover(ctx, row)
	if err != nil || handover == nil || handover.Run != run.ID {
		return false, err
	}
	reason := handover.Reason(run.Workflow)
	outcome.Message += "\n" + reason
	return true, tx.setState(ctx, row, `hold = $4`, reason)
}

// Accept takes the new shapes that runs have failed over, and returns their nodes.
func (s *Store) Accept(ctx context.Context, name string) (nodes []string, _ error) {
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		w, err := tx.lockRunnable(ctx, name)
		if err != nil {
			return err
		}
		rows, err := tx.stateRows(ctx, w, `has_offers`)
		for i := 0; i < len(rows) && err == nil; i++ {
			err = tx.changeShapes(ctx, rows[i], func(shapes *carry.Shapes) { nodes = append(nodes, shapes.Accept()...) })
		}
		return err
	})
	return slices.Compact(slices.Sorted(slices.Values(nodes))), err
}

// Release ends a workflow's holds. With skip, the rows that were handed over count as done.
func (s *Store) Release(ctx context.Context, name string, skip bool) error {
	return s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		w, err := tx.lockRunnable(ctx, name)
		if err != nil {
			return err
		}
		rows, err := tx.stateRows(ctx, w, `hold <> ''`)
		if err == nil && len(rows) == 0 {
			return Refuse(ErrConflict, "workflow %q is not held", name)
		}
		for _, row := range rows {
			over, err := tx.carried(ctx, row)
			if err != nil {
				return err
			}
			over.Release(skip)
			if err := tx.keepProgress(ctx, row, over); err != nil {
				return err
			}
		}
		return err
	})
}

// releaseFor ends a hold that a run made, since to force its retry is to ask for the rows again.
func (tx *transaction) releaseFor(ctx context.Context, run Run) error {
	handover, err := tx.handover(ctx, run.stateRow())
	if err != nil || handover == nil || handover.Run != run.ID {
		return err
	}
	return tx.setState(ctx, run.stateRow(), `handover = NULL, hold = ''`)
}

// ResetState makes a workflow's next run start as its first did, with no state, no shapes and no last success. So do
// the runs that it spreads over its rows.
func (s *Store) ResetState(ctx context.Context, name string) error {
	return s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		w, err := tx.lockRunnable(ctx, name)
		if err != nil {
			return err
		}
		if unfinished, err := tx.hasUnfinished(ctx, name); err != nil {
			return err
		} else if unfinished {
			return Refuse(ErrConflict, "workflow %q has an unfinished run, which would put its state back; wait for it, or cancel it", name)
		}
		return tx.exec(ctx, `DELETE FROM states WHERE env = $2 AND (workflow = $1 OR substr(scope, 1, length($3)) = $3)`, name, w.Env, scopeOf(name, ""))
	})
}
