package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"github.com/weft/weft/sdk/table"
)

func (m *mysqlConn) begin(ctx context.Context, t Target) error {
	if t.Table == "" {
		// A user's own statements keep the server's mode, which may change what they mean.
		return m.exec(ctx, "SET sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')")
	}
	// It leaves out NO_ZERO_DATE: weft writes no such date, and a table may have one as a default.
	err := m.exec(ctx, "SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', sql_notes = 1, sql_quote_show_create = 1")
	if err != nil {
		return err
	}
	got, err := m.texts(ctx, "SELECT GET_LOCK(CONCAT('weft ', HEX(CRC32(LOWER(?)))), 604800)", t.Table)
	if err == nil && got[0][0] != "1" {
		err = errors.New("another sink is still writing the table")
	}
	return err
}

func (*mysqlConn) needsStaging(context.Context, Target, []column) (bool, error) { return false, nil }

func (m *mysqlConn) stage(ctx context.Context, name string, _ Target, columns []column, key []keyPart) error {
	parts := []string{rowNumber}
	for _, c := range columns {
		parts = append(parts, mysqlSyntax.quote(c.name)+" "+c.declared+when(c.collation != "", " COLLATE "+c.collation)+" NULL")
	}
	if key != nil {
		parts = append(parts, "UNIQUE ("+mysqlSyntax.keyList(key)+")")
	}
	return m.define(ctx, fmt.Sprintf("CREATE TEMPORARY TABLE %s (%s) ENGINE = InnoDB", name, strings.Join(parts, ", ")))
}

func (*mysqlConn) insertFrom(t Target, columns []string) string {
	return fmt.Sprintf("INSERT INTO %s (%s)", mysqlSyntax.name(t), mysqlSyntax.list("", columns))
}

func (*mysqlConn) update(t Target, staged, on string, columns, values []string) string {
	return fmt.Sprintf("UPDATE %s AS t JOIN %s AS s ON %s SET %s", mysqlSyntax.name(t), staged, on, mysqlSyntax.assignments("t.", columns, values))
}

func (*mysqlConn) differs(c column, a, b string) string {
	if c.collation != "" {
		return fmt.Sprintf("NOT (CAST(%s AS BINARY) <=> CAST(%s AS BINARY))", a, b)
	}
	return fmt.Sprintf("NOT (%s <=> %s)", a, b)
}

func (m *mysqlConn) moment(c column, v table.Value) string { return fmt.Sprintf("'%s'", m.local(c, v)) }

func (m *mysqlConn) run(ctx context.Context, s *Statement) (changed int64, err error) {
	if s.bindsInstant() {
		err = m.useUTCFor(ctx, s)
	}
	var result sql.Result
	if err == nil {
		result, err = m.one.ExecContext(ctx, s.text, mysqlArguments(s)...)
	}
	if err != nil {
		return 0, err
	}
	changed, _ = result.RowsAffected()
	// IGNORE asks for the warnings, and by the time of one that commits, it is too late.
	if s.word(1) != "ignore" && !(mysql{}).commitsAtOnce(s) {
		err = m.refuseChangedValue(ctx)
	}
	return changed, cmp.Or(err, m.setZone(ctx, m.zone.name))
}

func (m *mysqlConn) insert(ctx context.Context, t Target, columns []column, rows Rows) error {
	return inserter{
		conn: m.conn, columns: columns, most: 1000,
		start:  m.insertFrom(t, names(columns)),
		encode: func(i int, v table.Value) (any, error) { return m.local(columns[i], v), nil },
		isRowError: func(err error) bool {
			const lockTimeout, deadlock = 1205, 1213
			_, isServers := errors.AsType[*driver.MySQLError](err)
			return isServers && !isMySQLError(err, lockTimeout, deadlock) && mysql{}.code(err) == codeSQL
		},
		after: func() error {
			warning, err := m.changedValue(ctx)
			if warning != "" {
				return errors.New(warning + " of these")
			}
			return err
		},
	}.run(ctx, rows)
}

func (m *mysqlConn) commit(ctx context.Context) error {
	err := m.exec(ctx, "COMMIT")
	if err == nil && m.draft.Table != "" {
		err = m.exec(ctx, "RENAME TABLE "+mysqlSyntax.name(m.draft)+" TO "+mysqlSyntax.name(m.final))
	}
	m.committed = err == nil
	return err
}
