package database

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

type mysql struct{}

var mysqlSyntax = &syntax{quoteMark: "`", lineEnds: "\n", placeholders: "?", hashComments: true, spacedDashComments: true, backslashes: true, backticks: true}

func (mysql) syntax() *syntax                 { return mysqlSyntax }
func (mysql) noElements(before string) string { return before + "SELECT NULL FROM DUAL WHERE FALSE" }

func (mysql) locate(a *Address, _ sdk.Info) error {
	err := a.parseServer()
	if err == nil {
		_, err = a.mysqlOptions()
	}
	return err
}

// placeholder casts the values that travel as text, which MySQL would compare with a number as a float.
func (mysql) placeholder(_ int, v table.Value) string {
	switch {
	case v.Type() == table.Decimal:
		return fmt.Sprintf("CAST(? AS DECIMAL(65, %d))", v.Decimal().Scale())
	case v.Type() == table.Date:
		return "CAST(? AS DATE)"
	case v.Type().IsTime():
		return "CAST(? AS DATETIME(6))"
	}
	return "?"
}

func (mysql) commitsAtOnce(s *Statement) bool {
	return s.word(1) != "temporary" && slices.Contains([]string{
		"create", "alter", "drop", "truncate", "rename", "grant", "revoke", "lock", "unlock", "analyze", "optimize", "repair", "check", "flush",
	}, s.word(0))
}

func (mysql) code(err error) string {
	const shutdown, killed, idle = 1053, 1927, 4031
	if isMySQLError(err, shutdown, killed, idle) || isNetworks(err) || errors.Is(err, driver.ErrInvalidConn) || errors.Is(err, sqldriver.ErrBadConn) || errors.Is(err, sql.ErrConnDone) {
		return codeConnection
	}
	return codeSQL
}

func isMySQLError(err error, numbers ...uint16) bool {
	said, ok := errors.AsType[*driver.MySQLError](err)
	return ok && slices.Contains(numbers, said.Number)
}

func (mysql) connect(ctx context.Context, a Address, _ bool, do func(session) error) error {
	m, err := a.openMySQL(ctx)
	if err != nil {
		return err
	}
	defer m.close()
	return do(m)
}

type mysqlConn struct {
	conn
	id        string
	isMariaDB bool
	committed bool
	zone      sessionZone
	// A new table is filled under a draft's name, since CREATE TABLE cannot be rolled back.
	draft, final Target
}

func (a Address) openMySQL(ctx context.Context) (*mysqlConn, error) {
	config, err := a.mysqlConfig()
	if err != nil {
		return nil, cannotConnect(err)
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, cannotConnect(err)
	}
	limited, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	c, err := connect(limited, sql.OpenDB(connector))
	if err != nil {
		return nil, err
	}
	// The server would hang up on a source that waits a minute for its readers.
	err = c.exec(ctx, "SET NAMES utf8mb4, autocommit = 0, net_write_timeout = 604800, sql_select_limit = 18446744073709551615")
	var about [][]string
	m := &mysqlConn{conn: c}
	if err == nil {
		err = m.enterZone(ctx, a.server.Query().Get("timezone"))
	}
	if err == nil {
		about, err = c.texts(ctx, "SELECT CONNECTION_ID(), VERSION()")
	}
	if err != nil {
		c.close()
		return nil, cannotConnect(err)
	}
	m.id, m.isMariaDB = about[0][0], strings.Contains(about[0][1], "MariaDB")
	if m.isMariaDB {
		// Notes could crowd out a warning. This is MySQL's default, and there it takes a privilege to set.
		if err := c.exec(ctx, "SET max_error_count = 1024"); err != nil {
			c.close()
			return nil, cannotConnect(err)
		}
	}
	return m, nil
}

func (m *mysqlConn) close() {
	defer m.conn.close()
	if m.committed {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	// A cancel only hangs up, and the server would work on. All this is the best that can be done, so errors are moot.
	if m.exec(ctx, "ROLLBACK") != nil {
		_, _ = m.db.ExecContext(ctx, "KILL "+m.id)
	}
	if m.draft.Table != "" {
		_, _ = m.db.ExecContext(ctx, "DROP TABLE IF EXISTS "+mysqlSyntax.name(m.draft))
	}
}

func (mysql) read(ctx context.Context, a Address, s *Statement, out *result) error {
	err := a.readMySQL(ctx, s, out, s.bindsInstant())
	if errors.Is(err, errNeedsUTC) {
		return a.readMySQL(ctx, s, out, true)
	}
	return err
}

func (a Address) readMySQL(ctx context.Context, s *Statement, out *result, inUTC bool) error {
	m, err := a.openMySQL(ctx)
	if err != nil {
		return err
	}
	defer m.close()
	// DROP TABLE would end a transaction that is read-only, and then go ahead. So the whole connection is.
	if err = m.exec(ctx, "SET SESSION TRANSACTION READ ONLY"); err == nil && inUTC {
		err = m.useUTCFor(ctx, s)
	}
	if err != nil {
		return err
	}
	if err := m.read(ctx, s.text, mysqlArguments(s), out, mysqlDecoder, func(_ *sql.Rows, schema table.Schema) error {
		if !inUTC && !m.zone.isUTC && slices.ContainsFunc(schema, func(f table.Field) bool { return f.Type == table.Timestamp }) {
			return errNeedsUTC
		}
		return nil
	}); err != nil {
		return err
	}
	return m.refuseChangedValue(ctx)
}

func mysqlArguments(s *Statement) []any {
	args := make([]any, len(s.args))
	for i, v := range s.args {
		args[i] = driverValue(v)
	}
	return args
}

func mysqlDecoder(declared string) (table.Type, decoder) {
	typ := table.Text
	switch {
	case declared == "UNSIGNED BIGINT", declared == "DECIMAL", declared == "BIT":
		typ = table.Decimal
	case strings.HasSuffix(declared, "INT"), declared == "YEAR":
		typ = table.Int
	case declared == "FLOAT", declared == "DOUBLE":
		typ = table.Float
	case declared == "DATE":
		typ = table.Date
	case declared == "DATETIME":
		typ = table.Datetime
	case declared == "TIMESTAMP":
		typ = table.Timestamp
	case declared == "JSON":
		typ = table.JSON
	case declared == "NULL":
		typ = table.Null
	case strings.HasSuffix(declared, "BLOB"), strings.HasSuffix(declared, "BINARY"), declared == "GEOMETRY", declared == "VECTOR":
		typ = table.Bytes
	}
	return typ, func(cell any) (table.Value, error) {
		switch cell := cell.(type) {
		case int64:
			return exactly(table.IntValue(cell), typ)
		case float32:
			return table.FloatValue(convert.Float32(cell)), nil
		case float64:
			return table.FloatValue(cell), nil
		case []byte:
			if typ == table.Bytes {
				return table.BytesValue(cell), nil
			} else if declared == "BIT" {
				return parseCell(new(big.Int).SetBytes(cell).String(), typ)
			}
			return parseCell(string(cell), typ)
		}
		return parseCell(fmt.Sprint(cell), typ)
	}
}
