package store

import (
	"context"
	"time"
)

// Worker is a daemon that has been heard from lately.
type Worker struct {
	Name   string    `json:"name"`
	SeenAt time.Time `json:"seenAt"`
}

// Join records a daemon as alive, and returns since when some daemon has been, without a break.
func (s *Store) Join(ctx context.Context, name string, started time.Time) (upSince time.Time, _ error) {
	if _, err := s.get(ctx, `SELECT min(up_since) FROM workers WHERE seen_at > {now} - $1`, []any{lease.Milliseconds()}, instant{&upSince}); err != nil {
		return upSince, err
	}
	if upSince.IsZero() || upSince.After(started) {
		upSince = started
	}
	return upSince, s.Beat(ctx, name, upSince)
}

// Beat records that a daemon is still alive. It fails with a [NewerFormatError] once a later weft has upgraded the store.
func (s *Store) Beat(ctx context.Context, name string, upSince time.Time) error {
	if _, err := s.format(ctx); err != nil {
		return err
	}
	return s.exec(ctx, `
		INSERT INTO workers (name, up_since, seen_at) VALUES ($1, $2, {now})
		ON CONFLICT (name) DO UPDATE SET seen_at = excluded.seen_at, up_since = excluded.up_since`, name, upSince)
}

// Leave records that a daemon has stopped.
func (s *Store) Leave(ctx context.Context, name string) error {
	return s.exec(ctx, `DELETE FROM workers WHERE name = $1`, name)
}

// Status is the state of the daemons that share a store.
type Status struct {
	Workers   []Worker  `json:"workers"`
	Queued    int       `json:"queued"`
	Running   int       `json:"running"`
	Workflows []Summary `json:"workflows"`
}

// Status returns it.
func (s *Store) Status(ctx context.Context) (status Status, err error) {
	if status.Workers, err = s.Workers(ctx); err != nil {
		return status, err
	}
	if _, err := s.get(ctx, `
		SELECT count(*) FILTER (WHERE status = 'queued'), count(*) FILTER (WHERE status = 'running') FROM runs WHERE ended_at IS NULL`,
		nil, &status.Queued, &status.Running); err != nil {
		return status, err
	}
	status.Workflows, err = s.Summaries(ctx)
	return status, err
}

// Workers returns the daemons that are alive.
func (s *Store) Workers(ctx context.Context) ([]Worker, error) {
	return list(ctx, s.session, `SELECT name, seen_at FROM workers WHERE seen_at > {now} - $1 ORDER BY name`, []any{lease.Milliseconds()},
		func(w *Worker) []any { return []any{&w.Name, instant{&w.SeenAt}} })
}
