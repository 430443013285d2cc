package store

import (
	"context"
	"database/sql"
	"time"
)

// Adopt keeps a workflow's text as its last good version. If the workflow is new or its schedule is another, no time
// before now counts as missed.
func (s *Store) Adopt(ctx context.Context, name, source, schedule string, now time.Time) error {
	_, err := s.db.ExecContext(ctx, `
		INSERT INTO workflows (name, source, schedule, handled_until) VALUES ($1, $2, $3, $4)
		ON CONFLICT (name) DO UPDATE SET source = excluded.source, schedule = excluded.schedule,
			handled_until = CASE WHEN workflows.schedule = excluded.schedule THEN workflows.handled_until ELSE excluded.handled_until END`,
		name, source, schedule, now.UnixMilli())
	return err
}

// Forget drops a workflow whose file is gone. Its runs stay.
func (s *Store) Forget(ctx context.Context, name string) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM workflows WHERE name = $1`, name)
	return err
}

// Sources returns the last good text of each workflow, by its name.
func (s *Store) Sources(ctx context.Context) (map[string]string, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT name, source FROM workflows`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	sources := map[string]string{}
	for rows.Next() {
		var name, source string
		if err := rows.Scan(&name, &source); err != nil {
			return nil, err
		}
		sources[name] = source
	}
	return sources, rows.Err()
}

// HandledUntil returns the time up to which an adopted workflow's scheduled times have been dealt with.
func (s *Store) HandledUntil(ctx context.Context, name string) (time.Time, error) {
	var until int64
	err := s.db.QueryRowContext(ctx, `SELECT handled_until FROM workflows WHERE name = $1`, name).Scan(&until)
	return time.UnixMilli(until), err
}

func markHandled(ctx context.Context, tx *sql.Tx, name string, until time.Time) error {
	_, err := tx.ExecContext(ctx, `UPDATE workflows SET handled_until = $2 WHERE name = $1 AND handled_until < $2`, name, until.UnixMilli())
	return err
}
