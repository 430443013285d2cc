package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/suggest"
)

// Workflow is what the store knows of a workflow file: its last good version, and what has become of it.
type Workflow struct {
	Name string `json:"name"`
	workflow.Outline
	Runnable      bool      `json:"runnable" doc:"A valid version has been seen."`
	Problem       string    `json:"problem,omitempty" doc:"What is wrong with the file as it is now."`
	Paused        bool      `json:"paused"`
	Hold          string    `json:"hold,omitempty" doc:"Why its runs fail until it is released."`
	HasNewShape   bool      `json:"hasNewShape,omitempty" doc:"A source has a new shape that may be accepted."`
	NextAt        time.Time `json:"nextAt,omitzero"`
	LastSuccessAt time.Time `json:"lastSuccessAt,omitzero" doc:"The scheduled time of the latest run that succeeded."`
	DeadlineAt    time.Time `json:"deadlineAt,omitzero" doc:"Its next deadline."`
	Late          bool      `json:"late,omitempty" doc:"It has missed a deadline, and no run has succeeded since."`
	Env           string    `json:"env,omitempty" doc:"The environment that it runs in."`

	deadlineSince time.Time
	source        string // its hash
	removedAt     time.Time
}

const ownStates = `FROM states WHERE workflow = workflows.name AND env = (SELECT env FROM settings)`

const workflowColumns = `name, outline, source <> '', problem, paused, due_at, source, removed_at, deadline_since, deadline_at,
	(SELECT env FROM settings),
	coalesce((SELECT min(hold) ` + ownStates + ` AND (hold <> '' OR has_offers) AND hold <> ''), ''),
	EXISTS (SELECT 1 ` + ownStates + ` AND (hold <> '' OR has_offers) AND has_offers),
	(SELECT last_success_at ` + ownStates + ` AND scope = ''),
	coalesce(late_since > coalesce((SELECT last_success_at ` + ownStates + ` AND scope = ''), 0), FALSE)`

func (w *Workflow) fields() []any {
	return []any{
		&w.Name, decoded{&w.Outline}, &w.Runnable, &w.Problem, &w.Paused, instant{&w.NextAt}, &w.source, instant{&w.removedAt},
		instant{&w.deadlineSince}, instant{&w.DeadlineAt}, &w.Env, &w.Hold, &w.HasNewShape, instant{&w.LastSuccessAt}, &w.Late,
	}
}

// Has reports whether a text is the version in force.
func (w Workflow) Has(text []byte) bool { return w.source == hash(text) }

// SameVersion reports whether two have the same text in force.
func (w Workflow) SameVersion(other Workflow) bool { return w.source == other.source }

func hash(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text))[:32] }

// Workflows returns those whose files are there, in name order.
func (s *Store) Workflows(ctx context.Context) ([]Workflow, error) {
	return list(ctx, s.session, `SELECT `+workflowColumns+` FROM workflows WHERE removed_at IS NULL ORDER BY name`, nil, (*Workflow).fields)
}

// Workflow returns one whose file is there.
func (s *Store) Workflow(ctx context.Context, name string) (Workflow, error) {
	w, err := s.workflow(ctx, name, "")
	if err == nil && !w.isThere() {
		err = s.noSuchWorkflow(ctx, name)
	}
	return w, err
}

// WorkflowSource returns the text of the version in force.
func (s *Store) WorkflowSource(ctx context.Context, w Workflow) (text string, _ error) {
	_, err := s.get(ctx, `SELECT text FROM sources WHERE hash = $1`, []any{w.source}, &text)
	return text, err
}

// workflow returns one with no name if there never was such a workflow.
func (s session) workflow(ctx context.Context, name, locking string) (w Workflow, _ error) {
	_, err := s.get(ctx, `SELECT `+workflowColumns+` FROM workflows WHERE name = $1 `+locking, []any{name}, w.fields()...)
	return w, err
}

func (w Workflow) isThere() bool { return w.Name != "" && w.removedAt.IsZero() }

func (tx *transaction) lock(ctx context.Context, name string) (Workflow, error) {
	return tx.workflow(ctx, name, "{lock}")
}

// lockRunnable refuses a workflow that no run can be made of.
func (tx *transaction) lockRunnable(ctx context.Context, name string) (Workflow, error) {
	w, err := tx.lock(ctx, name)
	switch {
	case err != nil:
	case !w.isThere():
		err = tx.noSuchWorkflow(ctx, name)
	default:
		err = w.CheckRunnable()
	}
	return w, err
}

// CheckRunnable refuses a workflow that has no valid version. The fault is in its state, and not in the request.
func (w Workflow) CheckRunnable() error {
	if w.Runnable {
		return nil
	}
	return Refuse(ErrConflict, "workflow %q is invalid:\n%s", w.Name, w.Problem)
}

func (s session) noSuchWorkflow(ctx context.Context, name string) error {
	names, err := list(ctx, s, `SELECT name FROM workflows WHERE removed_at IS NULL ORDER BY name`, nil, only[string])
	if err != nil {
		return err
	}
	return Refuse(ErrNotFound, "the daemon knows no workflow %q; %s", name, suggest.Hint(name, "the workflows", names))
}

// Adopt puts a valid version of a workflow in force, and returns its next scheduled time. If the workflow is new or
// its times are others, none before now counts as missed.
func (s *Store) Adopt(ctx context.Context, name string, text []byte, outline workflow.Outline, now time.Time) (next time.Time, _ error) {
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		old, err := tx.ensure(ctx, name)
		if err != nil {
			return err
		}
		if next, err = old.nextUnder(outline.Schedule, now); err != nil {
			return err
		}
		if err := tx.exec(ctx, `
			INSERT INTO sources (hash, text, adopted_at) VALUES ($1, $2, {now})
			ON CONFLICT (hash) DO UPDATE SET adopted_at = excluded.adopted_at`, hash(text), string(text)); err != nil {
			return err
		}
		if err := tx.exec(ctx, `UPDATE workflows SET source = $2, outline = $3, due_at = $4, problem = '', removed_at = NULL WHERE name = $1`,
			name, hash(text), encode(outline), next); err != nil {
			return err
		}
		if err := tx.adoptDeadline(ctx, old, outline, now); err != nil {
			return err
		}
		return tx.setLeaders(ctx, name, outline.Triggers.After)
	})
	return next, err
}

func (tx *transaction) ensure(ctx context.Context, name string) (Workflow, error) {
	if err := tx.exec(ctx, `INSERT INTO workflows (name) VALUES ($1) ON CONFLICT DO NOTHING`, name); err != nil {
		return Workflow{}, err
	}
	return tx.lock(ctx, name)
}

// wasLongGone tells a workflow that was removed from one whose file was away while a folder was being deployed.
func (w Workflow) wasLongGone(now time.Time) bool {
	return !w.removedAt.IsZero() && now.Sub(w.removedAt) > missedAfter
}

func (w Workflow) nextUnder(plan *workflow.Schedule, now time.Time) (time.Time, error) {
	if plan == nil {
		return time.Time{}, nil
	}
	if old := w.Schedule; old != nil && old.Cron == plan.Cron && old.Timezone == plan.Timezone && !w.wasLongGone(now) {
		return w.NextAt, nil
	}
	times, err := plan.Times()
	if err != nil {
		return time.Time{}, err
	}
	return times.Next(now), nil
}

// Reject records what is wrong with a workflow's file, and reports whether an earlier version stays in force.
func (s *Store) Reject(ctx context.Context, name, problem string, now time.Time) (stays bool, _ error) {
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		old, err := tx.ensure(ctx, name)
		if err != nil {
			return err
		}
		query := `UPDATE workflows SET problem = $2, removed_at = NULL`
		if stays = old.Runnable && !old.wasLongGone(now); !stays {
			query += `, source = '', outline = '{}', due_at = NULL, deadline_at = NULL`
		}
		return tx.exec(ctx, query+` WHERE name = $1`, name, problem)
	})
	return stays, err
}

// Remove stops a workflow whose file is gone from being started. Its runs, its state and its pause stay.
func (s *Store) Remove(ctx context.Context, name string, now time.Time) error {
	return s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		return tx.exec(ctx, `UPDATE workflows SET removed_at = $2 WHERE name = $1 AND removed_at IS NULL`, name, now)
	})
}

// Removed returns the names of the workflows that some daemon has found gone.
func (s *Store) Removed(ctx context.Context) ([]string, error) {
	return list(ctx, s.session, `SELECT name FROM workflows WHERE removed_at IS NOT NULL`, nil, only[string])
}

// SetPaused pauses or resumes a workflow.
func (s *Store) SetPaused(ctx context.Context, name string, paused bool) (Workflow, error) {
	if err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		if err := tx.exec(ctx, `UPDATE workflows SET paused = $2 WHERE name = $1 AND removed_at IS NULL`, name, paused); err != nil {
			return err
		}
		return tx.advance(ctx, name)
	}); err != nil {
		return Workflow{}, err
	}
	return s.Workflow(ctx, name)
}
