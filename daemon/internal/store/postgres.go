package store

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/weft/weft/internal/libpq"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const (
	leastConnections = 6
	migrationLock    = 0x77656674 // "weft"
)

var postgresDialect = &dialect{
	words: strings.NewReplacer(
		"{serial}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "{bytes}", "BYTEA",
		"{now}", "(extract(epoch FROM statement_timestamp()) * 1000)::bigint", "{lock}", "FOR UPDATE", "{skipLocked}", "FOR UPDATE SKIP LOCKED"),
	hasFormat: `SELECT to_regclass('weft_format') IS NOT NULL`,
	compact: func(ctx context.Context, s session) error {
		return s.exec(ctx, `VACUUM (SKIP_LOCKED) runs, logs, sources`)
	},
}

func openPostgres(ctx context.Context, at Location) (*Store, error) {
	settings, err := pgxpool.ParseConfig(at.URL)
	if err != nil { // its message may quote a password
		return nil, errors.New("its URL is malformed, or names a file that cannot be read; write it like postgres://user:password@host:5432/database")
	}
	settings.MaxConns = max(settings.MaxConns, leastConnections)
	connection := settings.ConnConfig
	if err := libpq.Complete(&connection.Config); err != nil {
		return nil, err
	}
	connection.ConnectTimeout = cmp.Or(connection.ConnectTimeout, 10*time.Second)
	connection.RuntimeParams["application_name"] = cmp.Or(connection.RuntimeParams["application_name"], "weft")
	// A worker that freezes in a transaction must not keep its locks.
	connection.RuntimeParams["idle_in_transaction_session_timeout"] = "5s"
	pool, err := pgxpool.NewWithConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDBFromPool(pool)
	return newStore(db, postgresDialect, riverdatabasesql.NewWithPgxListener(db, pool), pool.Close)
}

func openPostgresToServe(ctx context.Context, at Location) (*Store, error) {
	s, err := openPostgres(ctx, at)
	if err != nil {
		return nil, err
	}
	return s, s.closeIf(s.migrateAlone(ctx))
}

// migrateAlone lets many daemons start at once.
func (s *Store) migrateAlone(ctx context.Context) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	holder := session{conn, s.dialect}
	if err := holder.exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return err
	}
	return errors.Join(s.migrate(ctx), holder.exec(ctx, `SELECT pg_advisory_unlock($1)`, migrationLock))
}
