package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // the driver
)

const fileName = "weft.db"

// A transaction holds the whole file, so no row needs a lock.
var sqliteDialect = &dialect{
	words: strings.NewReplacer(
		"{serial}", "INTEGER PRIMARY KEY AUTOINCREMENT", "{bytes}", "BLOB",
		"{now}", "CAST(unixepoch('subsec') * 1000 AS INTEGER)", "{lock}", "", "{skipLocked}", ""),
	hasFormat: `SELECT count(*) > 0 FROM sqlite_schema WHERE name = 'weft_format'`,
	compact: func(ctx context.Context, s session) error {
		// The pragma frees a page for each step, so its rows must be read.
		if _, err := list(ctx, s, `PRAGMA incremental_vacuum`, nil, func(*struct{}) []any { return nil }); err != nil {
			return err
		}
		return s.exec(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	},
}

func openSQLite(_ context.Context, at Location) (*Store, error) {
	path := filepath.Join(at.Folder, fileName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoStore
	}
	address := url.URL{
		Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)",
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer, and waiting here is cheaper than its busy loop
	dispatched := make(notifier, 1)
	s, err := newStore(db, sqliteDialect, notifiedDriver{riversqlite.New(db), dispatched}, func() {})
	s.notifier = dispatched
	return s, err
}

// openSQLiteToServe relies on its caller's lock on the folder.
func openSQLiteToServe(ctx context.Context, at Location) (*Store, error) {
	// SQLite gives its side files the same permissions.
	file, err := os.OpenFile(filepath.Join(at.Folder, fileName), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	s, err := openSQLite(ctx, at)
	if err != nil {
		return nil, err
	}
	if _, err = s.format(ctx); err == nil {
		err = s.exec(ctx, `PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL`)
	}
	if err == nil {
		err = s.migrate(ctx)
	}
	if err == nil {
		// No other daemon can be at work here, so there is no need to wait for what the last one held.
		err = s.exec(ctx, `DELETE FROM workers; UPDATE runs SET lease_until = 0 WHERE lease_until IS NOT NULL AND job IS NOT NULL`)
	}
	return s, s.closeIf(err)
}
