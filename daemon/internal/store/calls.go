package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
)

// callsAtOnce keeps a transaction short.
const callsAtOnce = 250

// scopeOf names the state of the runs for one row. No workflow's name has a line break.
func scopeOf(caller, stateKey string) string { return caller + "\n" + stateKey }

// Spread makes a run for each row of an attempt's node, and returns their ids. Where an earlier attempt has made one,
// that stands, unless it failed before it had any effect that cannot safely be repeated.
func (s *Store) Spread(ctx context.Context, a *Attempt, request workflow.Spread) (ids []string, _ error) {
	alike := map[string]int{}
	hasCalled, err := s.get(ctx, `SELECT 1 FROM runs WHERE`+isCalledBy+` LIMIT 1`, []any{a.Run.ID}, new(int))
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(request.Runs, callsAtOnce) {
		if err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
			if cancelAsked, err := tx.renew(ctx, a); err != nil {
				return err
			} else if cancelAsked {
				return ErrCancelled
			}
			w, err := tx.lockRunnable(ctx, request.Workflow)
			if err != nil {
				return err
			}
			for _, invocation := range some {
				digest := hash([]byte(encode(invocation)))
				alike[digest]++
				id, err := tx.call(ctx, w, hasCalled, entry{
					Run:   Run{StartedBy: ByCall, Cause: a.Run.ID, ScheduledAt: a.Run.ScheduledAt, Env: a.Run.Env, scope: scopeOf(a.Run.Workflow, invocation.StateKey)},
					input: Input{Params: invocation.Params, Since: a.Input.Since, Chain: append(slices.Clone(a.Input.Chain), a.Run.Workflow), Invocation: &invocation},
					key:   fmt.Sprintf("call %s %s %d", a.Run.ID, digest, alike[digest]), concurrency: request.Concurrency,
				})
				if err != nil {
					return err
				}
				ids = append(ids, id)
			}
			return tx.advance(ctx, w.Name)
		}); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func (tx *transaction) call(ctx context.Context, w Workflow, mayBeThere bool, e entry) (id string, _ error) {
	if mayBeThere {
		var earlier Run
		found, err := tx.get(ctx, `SELECT `+runColumns+` FROM runs WHERE workflow = $1 AND idempotency_key = $2`, []any{w.Name, e.key}, earlier.fields()...)
		if err != nil || (found && (!earlier.HasEnded() || earlier.Status == Succeeded || len(earlier.Acted) > 0)) {
			return earlier.ID, err
		}
		if err := tx.exec(ctx, `UPDATE runs SET idempotency_key = NULL WHERE seq = $1`, earlier.seq); err != nil {
			return "", err
		}
	}
	run, err := tx.insert(ctx, w, e)
	return run.ID, err
}

// advanceCalls dispatches runs for callers' rows, as many of each caller's as it allows, and no two that have one state.
func (tx *transaction) advanceCalls(ctx context.Context, name string, leased []inLine) error {
	ofCaller, inUse := map[string]int{}, map[string]bool{}
	for _, run := range leased {
		ofCaller[run.cause]++
		inUse[run.scope] = true
	}
	waiting, err := list(ctx, tx.session, `
		SELECT `+inLineColumns+` FROM runs WHERE workflow = $1 AND ended_at IS NULL AND lease_until IS NULL AND scope <> '' ORDER BY seq LIMIT $2`,
		[]any{name, callsAtOnce}, (*inLine).fields)
	for _, run := range waiting {
		if err == nil && ofCaller[run.cause] < run.concurrency && (run.sharesScope || !inUse[run.scope]) {
			ofCaller[run.cause]++
			inUse[run.scope], err = true, tx.dispatch(ctx, run.id, firstPriority)
		}
	}
	return err
}

const isCalledBy = ` started_by = 'call' AND cause = $1`

// cancelCalled leaves nothing going that a run which has ended had asked for.
func (tx *transaction) cancelCalled(ctx context.Context, caller Run) error {
	const unfinished = isCalledBy + ` AND ended_at IS NULL`
	names, err := list(ctx, tx.session, `SELECT DISTINCT workflow FROM runs WHERE`+unfinished+` ORDER BY workflow`, []any{caller.ID}, only[string])
	for i := 0; i < len(names) && err == nil; i++ {
		_, err = tx.lock(ctx, names[i])
	}
	if err != nil || len(names) == 0 {
		return err
	}
	// One that has never started has no job that could do anything, and has called no other.
	if err := tx.exec(ctx, `
		UPDATE runs SET status = 'cancelled', ended_at = $2, changed_at = {now}, message = 'the run that called it has ended'
		WHERE`+unfinished+` AND lease_until IS NULL`, caller.ID, time.Now()); err != nil {
		return err
	}
	ids, err := list(ctx, tx.session, `SELECT id FROM runs WHERE`+unfinished, []any{caller.ID}, only[string])
	for i := 0; i < len(ids) && err == nil; i++ {
		err = tx.cancel(ctx, ids[i])
	}
	return err
}

// actedInCalls names a called run that had begun what cannot safely be repeated, if there is one.
func (tx *transaction) actedInCalls(ctx context.Context, caller Run) ([]string, error) {
	return list(ctx, tx.session, `SELECT workflow FROM runs WHERE`+isCalledBy+` AND acting_nodes <> '' LIMIT 1`, []any{caller.ID}, only[string])
}
