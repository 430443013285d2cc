package store

import (
	"context"
	"time"
)

// Settings are those of the daemons' config that commands must follow too.
type Settings struct {
	Env   string
	Alert string // for the workflows that have none
}

func (s session) settings(ctx context.Context) (settings Settings, _ error) {
	_, err := s.get(ctx, `SELECT env, alert FROM settings`, nil, &settings.Env, &settings.Alert)
	return settings, err
}

// Configure records a daemon's settings before it joins. It refuses an environment other than that of those that are up.
func (s *Store) Configure(ctx context.Context, settings Settings) error {
	return s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		var env, other string
		if _, err := tx.get(ctx, `SELECT env FROM settings {lock}`, nil, &env); err != nil {
			return err
		}
		isUp, err := tx.get(ctx, `SELECT name FROM workers WHERE seen_at > {now} - $1 LIMIT 1`, []any{lease.Milliseconds()}, &other)
		if err != nil {
			return err
		} else if isUp && env != settings.Env {
			return Refuse(ErrConflict, "the daemon %s serves the environment %q from this store, and this one has %q; give each environment a store of its own",
				other, env, settings.Env)
		}
		return tx.exec(ctx, `UPDATE settings SET env = $1, alert = $2`, settings.Env, settings.Alert)
	})
}

// Uncover pauses, once after the upgrade that first serves subfolders, the workflows that find gives. It returns those.
func (s *Store) Uncover(ctx context.Context, find func() []string, now time.Time) (names []string, _ error) {
	err := s.transactSlowly(ctx, func(tx *transaction) error {
		isFirst, err := tx.change(ctx, `UPDATE settings SET uncovering = FALSE WHERE uncovering`)
		if isFirst {
			names = find()
		}
		for i := 0; i < len(names) && err == nil; i++ {
			err = tx.exec(ctx, `INSERT INTO workflows (name, paused, removed_at) VALUES ($1, TRUE, $2) ON CONFLICT DO NOTHING`, names[i], now)
		}
		return err
	})
	return names, err
}
