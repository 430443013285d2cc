package store

import "context"

// Arrival is one version of a file.
type Arrival struct {
	Path    string
	Version string
	// Digest is the same for versions with the same rows. It may be empty.
	Digest string
}

// Remind counts a version as seen now, and reports whether [Store.Arrive] has all that there is to know of it.
func (s *Store) Remind(ctx context.Context, name string, file Arrival) (known bool, _ error) {
	return s.change(ctx, `UPDATE arrivals SET seen_at = {now} WHERE workflow = $1 AND version = $2 AND digest <> ''`, name, hash([]byte(file.Version)))
}

// Arrive makes the run for a version, unless that has had one, or has the rows of the one before it. Either way the
// version counts as seen now.
func (s *Store) Arrive(ctx context.Context, request Request, file Arrival) (sameRows bool, _ error) {
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		w, err := tx.lockRunnable(ctx, request.Workflow)
		if err != nil {
			return err
		}
		version, path := hash([]byte(file.Version)), hash([]byte(file.Path))
		var latest string
		if _, err := tx.get(ctx, `SELECT digest FROM arrivals WHERE workflow = $1 AND path = $2`, []any{w.Name, path}, &latest); err != nil {
			return err
		}
		known, err := tx.change(ctx, `DELETE FROM arrivals WHERE workflow = $1 AND version = $2`, w.Name, version)
		if sameRows = !known && file.Digest != "" && file.Digest == latest; err == nil && !known && !sameRows {
			_, err = tx.trigger(ctx, w, request)
		}
		if err == nil {
			err = tx.Depart(ctx, w.Name, file.Path)
		}
		if err != nil {
			return err
		}
		return tx.exec(ctx, `INSERT INTO arrivals (workflow, version, seen_at, path, digest) VALUES ($1, $2, {now}, $3, $4)`, w.Name, version, path, file.Digest)
	})
	return sameRows, err
}

// Depart forgets which rows a path had last, so that the next new version there has its run whatever it holds.
func (s session) Depart(ctx context.Context, name, path string) error {
	return s.exec(ctx, `UPDATE arrivals SET path = '' WHERE workflow = $1 AND path = $2`, name, hash([]byte(path)))
}
