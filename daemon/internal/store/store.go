// Package store keeps the history of runs, and the queue that delivers them, in one database: SQLite or Postgres.
// No table that a workflow moves enters it.
//
// Whatever changes the order of a workflow's runs locks the workflow's row first. So any number of processes may share
// a store, and none of them is special.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// Location says where a store is.
type Location struct {
	Folder string // holds the SQLite file
	URL    string // of a Postgres database, which is then used instead
}

// ErrNoStore means that no daemon has used the location yet.
var ErrNoStore = errors.New("no daemon has used this store yet")

// Store is an open database.
type Store struct {
	session
	db       *sql.DB
	driver   riverdriver.Driver[*sql.Tx]
	queue    *river.Client[*sql.Tx] // only inserts jobs and reads them
	notifier notifier               // nil where the database itself tells of new jobs
	release  func()                 // lets go of what the dialect holds beside db
}

// Open opens a store for a daemon, making or upgrading it as needed.
func Open(ctx context.Context, at Location) (*Store, error) {
	open := openSQLiteToServe
	if at.URL != "" {
		open = openPostgresToServe
	}
	s, err := open(ctx, at)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", at, err)
	}
	return s, nil
}

// OpenExisting opens a store that daemons may be using, and never changes its format.
func OpenExisting(ctx context.Context, at Location) (*Store, error) {
	open := openSQLite
	if at.URL != "" {
		open = openPostgres
	}
	s, err := open(ctx, at)
	if err == nil {
		err = s.closeIf(s.requireCurrentFormat(ctx))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", at, err)
	}
	return s, nil
}

func (s *Store) requireCurrentFormat(ctx context.Context) error {
	switch format, err := s.format(ctx); {
	case err != nil:
		return err
	case format == 0:
		return ErrNoStore
	case format < len(migrations):
		return fmt.Errorf("it has the older format %d; start weft serve once to upgrade it", format)
	}
	return nil
}

// String never shows the URL, which may hold a password.
func (l Location) String() string {
	if l.URL != "" {
		return "the Postgres store"
	}
	return "the store in " + l.Folder
}

func newStore(db *sql.DB, d *dialect, driver riverdriver.Driver[*sql.Tx], release func()) (s *Store, err error) {
	s = &Store{session: session{db, d}, db: db, driver: driver, release: release}
	s.queue, err = river.NewClient(driver, &river.Config{FetchCooldown: river.FetchCooldownMin, Logger: slog.New(slog.DiscardHandler)})
	return s, s.closeIf(err)
}

func (s *Store) closeIf(err error) error {
	if err != nil {
		return errors.Join(err, s.Close())
	}
	return nil
}

// Queue returns River's driver for this database.
func (s *Store) Queue() riverdriver.Driver[*sql.Tx] { return s.driver }

// Close closes the database.
func (s *Store) Close() error {
	defer s.release()
	return s.db.Close()
}
