// Package store keeps the ledger of runs, and the queue that delivers them, in one database. No row data enters it.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver
)

const fileName = "weft.db"

// migrations[n] takes a store from format n to format n+1. One that has been released never changes.
// Times are milliseconds since 1970.
var migrations = []string{`
CREATE TABLE runs (
	id           TEXT PRIMARY KEY,
	workflow     TEXT NOT NULL,
	started_by   TEXT NOT NULL,
	scheduled_at BIGINT NOT NULL,
	status       TEXT NOT NULL,
	started_at   BIGINT,
	ended_at     BIGINT,
	path         TEXT NOT NULL,
	source       TEXT NOT NULL,
	attempts     INTEGER NOT NULL DEFAULT 0,
	acting_nodes TEXT NOT NULL DEFAULT '',
	code         TEXT NOT NULL DEFAULT '',
	message      TEXT NOT NULL DEFAULT '',
	nodes        TEXT
);
CREATE UNIQUE INDEX runs_once ON runs (workflow, scheduled_at) WHERE started_by = 'schedule';
CREATE INDEX runs_unfinished ON runs (workflow, scheduled_at) WHERE status IN ('queued', 'running');
CREATE TABLE workflows (
	name          TEXT PRIMARY KEY,
	source        TEXT NOT NULL,
	schedule      TEXT NOT NULL,
	handled_until BIGINT NOT NULL
);`}

// ErrNoStore means that no daemon has used the data folder yet.
var ErrNoStore = errors.New("there is no history yet")

// Store is an open database.
type Store struct{ db *sql.DB }

// Open opens the store in a data folder, making or upgrading it as needed.
func Open(ctx context.Context, folder string) (*Store, error) {
	path := filepath.Join(folder, fileName)
	// SQLite gives its side files the same permissions.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	s, format, err := open(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx, format); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot prepare the store %s: %w", path, err), s.Close())
	}
	return s, nil
}

// OpenExisting opens a store to read it, while a daemon may be using it.
func OpenExisting(ctx context.Context, folder string) (*Store, error) {
	path := filepath.Join(folder, fileName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoStore
	}
	s, format, err := open(ctx, path)
	if err == nil && format == 0 {
		return nil, errors.Join(ErrNoStore, s.Close())
	}
	return s, err
}

func open(ctx context.Context, path string) (_ *Store, format int, _ error) {
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "_txlock=immediate&_pragma=busy_timeout(10000)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, 0, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer, and waiting here is cheaper than its busy loop
	if err = db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&format); err == nil && format > len(migrations) {
		err = fmt.Errorf("it has format %d, and this weft knows only up to %d; use the newer weft that wrote it", format, len(migrations))
	}
	if err != nil {
		return nil, 0, errors.Join(fmt.Errorf("cannot open the store %s: %w", path, err), db.Close())
	}
	return &Store{db}, format, nil
}

func (s *Store) migrate(ctx context.Context, format int) error {
	if _, err := s.db.ExecContext(ctx, `PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	for ; format < len(migrations); format++ {
		if err := s.transact(ctx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[format], format+1))
			return err
		}); err != nil {
			return err
		}
	}
	migrator, err := rivermigrate.New(s.Queue(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// Queue returns River's driver for this database.
func (s *Store) Queue() riverdriver.Driver[*sql.Tx] { return riversqlite.New(s.db) }

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

func (s *Store) transact(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // the first error is the one to tell
		return err
	}
	return tx.Commit()
}
