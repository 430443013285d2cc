package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// patience bounds a transaction, so that a database which has gone silent is noticed.
const patience = 20 * time.Second

// dialect is all in which the two databases differ.
type dialect struct {
	words     *strings.Replacer // spells {serial}, {bytes}, {now}, {lock} and {skipLocked}
	hasFormat string
	compact   func(context.Context, session) error // gives the room of deleted rows back
}

// session runs statements, in a transaction or outside any.
type session struct {
	on interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	dialect *dialect
}

type transaction struct {
	session
	tx         *sql.Tx
	store      *Store
	dispatched bool
}

func (s *Store) transact(ctx context.Context, do func(context.Context, *transaction) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return s.transactSlowly(ctx, func(tx *transaction) error { return do(ctx, tx) })
}

func (s *Store) transactSlowly(ctx context.Context, do func(*transaction) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	t := &transaction{session: session{tx, s.dialect}, tx: tx, store: s}
	if err := do(t); err != nil {
		_ = tx.Rollback() // the first error is the one to tell
		return err
	}
	err = tx.Commit()
	if t.dispatched {
		s.notifier.notify()
	}
	return err
}

func (s session) exec(ctx context.Context, query string, args ...any) error {
	_, err := s.change(ctx, query, args...)
	return err
}

// change reports whether the statement touched any row.
func (s session) change(ctx context.Context, query string, args ...any) (bool, error) {
	result, err := s.on.ExecContext(ctx, s.dialect.words.Replace(query), storable(args)...)
	if err != nil {
		return false, err
	}
	touched, err := result.RowsAffected()
	return touched > 0, err
}

// get reads a query's one row, and reports whether there was one.
func (s session) get(ctx context.Context, query string, args []any, into ...any) (bool, error) {
	found, err := list(ctx, s, query, args, func(*struct{}) []any { return into })
	return len(found) > 0, err
}

// list reads all of a query's rows before it returns, since SQLite's one connection is held until then.
func list[T any](ctx context.Context, s session, query string, args []any, fields func(*T) []any) ([]T, error) {
	rows, err := s.on.QueryContext(ctx, s.dialect.words.Replace(query), storable(args)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		found = append(found, row)
	}
	return found, rows.Err()
}

func only[T any](field *T) []any { return []any{field} }

// storable spells times as the schema has them, and mends texts that Postgres would refuse.
func storable(args []any) []any {
	stored := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			stored[i] = strings.ReplaceAll(strings.ToValidUTF8(arg, "\uFFFD"), "\x00", "\uFFFD")
		case time.Time:
			stored[i] = sql.NullInt64{Int64: arg.UnixMilli(), Valid: !arg.IsZero()}
		default:
			stored[i] = arg
		}
	}
	return stored
}

// instant reads a stored time. Null is the zero time.
type instant struct{ into *time.Time }

func (i instant) Scan(stored any) error {
	var millis sql.NullInt64
	err := millis.Scan(stored)
	*i.into = time.Time{}
	if millis.Valid {
		*i.into = time.UnixMilli(millis.Int64).UTC()
	}
	return err
}

// decoded reads a column of JSON. Null leaves the value as it is.
type decoded struct{ into any }

func (d decoded) Scan(stored any) error {
	switch stored := stored.(type) {
	case nil:
		return nil
	case string:
		return json.Unmarshal([]byte(stored), d.into)
	case []byte:
		return json.Unmarshal(stored, d.into)
	}
	return errors.New("a column of JSON holds something else")
}

// encode is for this package's own types, which hold nothing that JSON cannot.
func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("cannot store a %T: %v", value, err))
	}
	return string(text)
}
