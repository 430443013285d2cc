package store

import (
	"context"
	"fmt"
	"time"
)

// ownRows are the tables whose rows belong to the workflow that their column workflow names.
var ownRows = []string{"runs", "arrivals", "followers", "states", "activity"}

// Rename gives a workflow's runs, state and pause to a name that no file has. The old name is left paused, so that if
// its file comes back, it does not start again from nothing.
func (s *Store) Rename(ctx context.Context, name, to string, now time.Time) error {
	return s.transactSlowly(ctx, func(tx *transaction) error {
		if err := tx.lockIdle(ctx, name); err != nil {
			return err
		}
		if err := tx.vacate(ctx, to, now); err != nil {
			return err
		}
		if err := tx.move(ctx, name, to); err != nil {
			return err
		}
		return tx.reserve(ctx, name, now)
	})
}

// Reserve makes the workflow that is about to be saved under a name start paused, with no history or state.
func (s *Store) Reserve(ctx context.Context, name string, now time.Time) error {
	return s.transactSlowly(ctx, func(tx *transaction) error {
		if err := tx.vacate(ctx, name, now); err != nil {
			return err
		}
		return tx.reserve(ctx, name, now)
	})
}

// RemoveIdle is [Store.Remove] for a workflow whose file is about to be deleted. It refuses one that has an unfinished run.
func (s *Store) RemoveIdle(ctx context.Context, name string, now time.Time) error {
	return s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		if err := tx.lockIdle(ctx, name); err != nil {
			return err
		}
		return tx.exec(ctx, `UPDATE workflows SET removed_at = $2 WHERE name = $1`, name, now)
	})
}

func (tx *transaction) reserve(ctx context.Context, name string, now time.Time) error {
	return tx.exec(ctx, `INSERT INTO workflows (name, paused, removed_at) VALUES ($1, TRUE, $2)`, name, now)
}

func (tx *transaction) lockIdle(ctx context.Context, name string) error {
	if _, err := tx.lock(ctx, name); err != nil {
		return err
	}
	unfinished, err := tx.hasUnfinished(ctx, name)
	if unfinished {
		return Refuse(ErrConflict, "workflow %q has an unfinished run; wait for it, or cancel it", name)
	}
	return err
}

// vacate frees a name. What an earlier workflow left under it is kept, under a name that no file can have.
func (tx *transaction) vacate(ctx context.Context, name string, now time.Time) error {
	if err := tx.lockIdle(ctx, name); err != nil {
		return err
	}
	aside := fmt.Sprintf("%s (until %s)", name, now.UTC().Format("2006-01-02 15:04:05.000"))
	if err := tx.move(ctx, name, aside); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE workflows SET removed_at = coalesce(removed_at, $2) WHERE name = $1`, aside, now)
}

func (tx *transaction) move(ctx context.Context, name, to string) error {
	for _, table := range ownRows {
		if err := tx.exec(ctx, `UPDATE `+table+` SET workflow = $2 WHERE workflow = $1`, name, to); err != nil {
			return err
		}
	}
	// The state of the runs that it spreads is kept with the workflows that it calls.
	if err := tx.exec(ctx, `UPDATE states SET scope = $2 || substr(scope, length($1) + 1) WHERE substr(scope, 1, length($1)) = $1`,
		scopeOf(name, ""), scopeOf(to, "")); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE workflows SET name = $2 WHERE name = $1`, name, to)
}
