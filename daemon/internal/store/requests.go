package store

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/weft/weft/daemon/internal/redact"
	"github.com/weft/weft/internal/suggest"
)

const (
	// MostWaiting is the length of a line past which a request is refused, and a scheduled time or a follower is skipped.
	MostWaiting = 1000
	// MostBackfilled is the most times that one backfill may have.
	MostBackfilled = 10_000
)

// Request asks for a run.
type Request struct {
	Workflow    string
	StartedBy   string
	ScheduledAt time.Time // zero for now
	Input
	// Key makes a repeated request give the run of the first, for as long as that is in the history.
	Key string
	// IsDelivery means that Key is a sender's id for an event, which may come again with another body.
	IsDelivery bool
}

// Trigger makes a run, or returns the one that has the request's key. Of a paused workflow, only a run by hand is made,
// or one by its webhook, which waits.
func (s *Store) Trigger(ctx context.Context, request Request) (run Run, repeated bool, _ error) {
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		w, err := tx.lockRunnable(ctx, request.Workflow)
		if err != nil {
			return err
		}
		if run, repeated, err = tx.repeatOf(ctx, request); err == nil && !repeated {
			run, err = tx.trigger(ctx, w, request)
		}
		return err
	})
	return run, repeated, err
}

func (tx *transaction) repeatOf(ctx context.Context, request Request) (run Run, found bool, err error) {
	if request.Key == "" {
		return run, false, nil
	}
	var input string
	var rows []byte
	found, err = tx.get(ctx, `SELECT `+runColumns+`, input, trigger_rows FROM runs WHERE workflow = $1 AND idempotency_key = $2`,
		[]any{request.Workflow, request.Key}, append(run.fields(), &input, &rows)...)
	if found && !request.IsDelivery && (input != encode(request.Input) || !bytes.Equal(rows, request.Rows) ||
		(!request.ScheduledAt.IsZero() && request.ScheduledAt.UnixMilli() != run.ScheduledAt.UnixMilli())) {
		err = Refuse(ErrInvalid, "this idempotency key was first sent with another body; give each request a key of its own")
	}
	return run, found, err
}

func (tx *transaction) trigger(ctx context.Context, w Workflow, request Request) (Run, error) {
	if w.Paused && request.StartedBy != ByHand && request.StartedBy != ByWebhook {
		return Run{}, Refuse(ErrConflict, "workflow %q is paused", w.Name)
	}
	if err := w.CheckParams(request.Params); err != nil {
		return Run{}, Refuse(ErrInvalid, "%v", err)
	}
	if err := tx.refuseIfFull(ctx, w.Name); err != nil {
		return Run{}, err
	}
	return tx.add(ctx, w, entry{Run: Run{StartedBy: request.StartedBy, ScheduledAt: request.ScheduledAt}, input: request.Input, key: request.Key})
}

// Backfill makes a run for each of the times, all or none. Each sees the time before it as the last success, and the
// first sees the input's Since.
func (s *Store) Backfill(ctx context.Context, name string, input Input, times []time.Time) (runs []Run, _ error) {
	err := s.transactSlowly(ctx, func(tx *transaction) error {
		w, err := tx.lockRunnable(ctx, name)
		if err != nil {
			return err
		}
		if err := w.CheckParams(input.Params); err != nil {
			return Refuse(ErrInvalid, "%v", err)
		}
		for _, at := range times {
			run, err := tx.insert(ctx, w, entry{Run: Run{StartedBy: ByBackfill, ScheduledAt: at}, input: input})
			if err != nil {
				return err
			}
			runs, input.Since = append(runs, run), at
		}
		return tx.advance(ctx, name)
	})
	return runs, err
}

// Retry makes a run with the time and input of one that has ended, and the workflow as it is now.
// It takes force to repeat an effect that cannot safely be repeated.
func (s *Store) Retry(ctx context.Context, id string, force bool) (run Run, _ error) {
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		old, err := tx.Run(ctx, id)
		if err == nil && len(old.Acted) == 0 {
			old.Acted, err = tx.actedInCalls(ctx, old)
		}
		switch {
		case err != nil:
			return err
		case !old.HasEnded():
			return Refuse(ErrConflict, "run %s is still %s", id, old.Status)
		case len(old.Acted) > 0 && !force:
			return Refuse(ErrConflict, "in run %s, %s had begun what cannot safely be repeated; check what was done, and force the retry to do it again",
				id, suggest.List(old.Acted))
		}
		w, err := tx.lockRunnable(ctx, old.Workflow)
		if err != nil {
			return err
		}
		if old.Env != w.Env {
			return Refuse(ErrConflict, "run %s was made in the environment %q, and the daemon now serves %q; trigger a new one", id, old.Env, w.Env)
		}
		if err := tx.refuseIfFull(ctx, w.Name); err != nil {
			return err
		}
		input, err := tx.input(ctx, old)
		input.keepDefaults(old.Params)
		if err == nil && force && w.Hold != "" {
			err = tx.releaseFor(ctx, old)
		}
		if err == nil {
			run, err = tx.add(ctx, w, entry{Run: Run{StartedBy: ByRetry, Cause: id, ScheduledAt: old.ScheduledAt, scope: old.scope}, input: input})
		}
		return err
	})
	return run, err
}

// keepDefaults takes the parameters that a run had. One with a secret in it is not in the history, and is worked out anew.
func (in *Input) keepDefaults(params map[string]string) {
	defaults := map[string]string{}
	maps.Copy(defaults, in.Defaults)
	for name, value := range params {
		if _, given := in.Params[name]; !given && !redact.IsMasked(value) {
			defaults[name] = value
		}
	}
	in.Defaults = defaults
}

func (s session) input(ctx context.Context, run Run) (input Input, _ error) {
	_, err := s.get(ctx, `SELECT input, trigger_rows FROM runs WHERE seq = $1`, []any{run.seq}, decoded{&input}, &input.Rows)
	return input, err
}

// ErrCancelled is why a run that was asked to stop does.
var ErrCancelled = errors.New("it was asked to stop")

// Cancel ends a queued run. A running one is permitted no further effect, and its worker ends it within seconds.
func (s *Store) Cancel(ctx context.Context, id string) (Run, error) {
	if err := s.transact(ctx, func(ctx context.Context, tx *transaction) error { return tx.cancel(ctx, id) }); err != nil {
		return Run{}, err
	}
	return s.Run(ctx, id)
}

func (tx *transaction) cancel(ctx context.Context, id string) error {
	run, err := tx.lockRun(ctx, id)
	switch {
	case err != nil:
		return err
	case run.HasEnded():
		return Refuse(ErrConflict, "run %s has ended already, with the status %s", id, run.Status)
	case run.Status == Queued:
		return tx.end(ctx, run, Outcome{Status: Cancelled, Message: "it was cancelled while it was queued", Params: run.Params, Nodes: run.Nodes})
	}
	if err := tx.exec(ctx, `UPDATE runs SET cancel_asked = TRUE WHERE seq = $1`, run.seq); err != nil {
		return err
	}
	return tx.note(ctx, run.Run, slog.LevelWarn, "asked to stop")
}
