package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func (a Address) mysqlConfig() (*driver.Config, error) {
	c := driver.NewConfig()
	c.User, c.DBName = a.server.User.Username(), strings.TrimPrefix(a.server.Path, "/")
	c.Passwd, _ = a.server.User.Password()
	c.Net, c.Addr = "tcp", net.JoinHostPort(cmp.Or(a.server.Hostname(), "localhost"), cmp.Or(a.server.Port(), "3306"))
	c.Timeout, c.Logger, c.MaxAllowedPacket = connectTimeout, &driver.NopLogger{}, 0 // 0 asks the server
	options, err := url.ParseQuery(a.server.RawQuery)
	if c.TLSConfig = cmp.Or(options.Get("tls"), "preferred"); options.Has("socket") {
		c.Net, c.Addr = "unix", options.Get("socket")
	}
	options.Del("tls")
	options.Del("socket")
	if err != nil || len(options) > 0 || !slices.Contains([]string{"true", "false", "skip-verify", "preferred"}, c.TLSConfig) {
		return nil, errors.New("the options of a MySQL url are socket=PATH, and tls=true, false, skip-verify or preferred")
	}
	// A TINYINT(1) can hold more than a bool.
	return c, c.Apply(driver.TinyInt1IsBool(false))
}

type mysqlConn struct {
	conn
	id        string
	isMariaDB bool
	committed bool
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
	err = c.exec(ctx, "SET NAMES utf8mb4, time_zone = '+00:00', autocommit = 0, max_error_count = 1024, net_write_timeout = 604800, sql_select_limit = 18446744073709551615")
	var about [][]string
	if err == nil {
		about, err = c.texts(ctx, "SELECT CONNECTION_ID(), VERSION()")
	}
	if err != nil {
		c.close()
		return nil, cannotConnect(err)
	}
	return &mysqlConn{conn: c, id: about[0][0], isMariaDB: strings.Contains(about[0][1], "MariaDB")}, nil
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
		_, _ = m.db.ExecContext(ctx, "DROP TABLE IF EXISTS "+mysql.name(m.draft))
	}
}

func (a Address) readMySQL(ctx context.Context, s *Statement, out *result) error {
	m, err := a.openMySQL(ctx)
	if err != nil {
		return err
	}
	defer m.close()
	// DROP TABLE would end a transaction that is read-only, and then go ahead. So the whole connection is.
	if err := m.exec(ctx, "SET SESSION TRANSACTION READ ONLY"); err != nil {
		return refused(err)
	}
	args := make([]any, len(s.args))
	for i, v := range s.args {
		args[i] = driverValue(v)
	}
	if err := m.read(ctx, s.text, args, out, mysqlDecoder, func(*sql.Rows) {}); err != nil {
		return err
	}
	warning, err := m.changedValue(ctx)
	if warning != "" {
		return sdk.Failf("sql", "the server cut a value short, changed it or made it null: %s; keep such values out with WHERE, CASE or NULLIF, or raise the server's limit", warning)
	}
	return refused(err)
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
