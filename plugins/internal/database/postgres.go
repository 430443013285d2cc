package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weft/weft/internal/libpq"
	"github.com/weft/weft/sdk"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weft/weft/sdk/table"
)

type postgres struct{}

var postgresSyntax = &syntax{quoteMark: `"`, lineEnds: "\r\n", longestName: longestName, foldsNames: true, nestedComments: true, dollarQuotes: true}

func (postgres) syntax() *syntax                         { return postgresSyntax }
func (postgres) locate(a *Address, _ sdk.Info) error     { return a.parseServer() }
func (postgres) placeholder(n int, _ table.Value) string { return "$" + strconv.Itoa(n) }
func (postgres) commitsAtOnce(*Statement) bool           { return false }

// noElements uses an array, as Postgres has no empty list, and an empty subquery would need a type.
func (postgres) noElements(before string) string {
	opening := opensList.FindStringSubmatch(before)
	before = strings.TrimSuffix(before, opening[0])
	if opening[1] != "" {
		return before + " <> ALL ('{}'"
	}
	return before + " = ANY ('{}'"
}

func (postgres) code(err error) string {
	said, ok := errors.AsType[*pgconn.PgError](err)
	if (ok && (said.SeverityUnlocalized == "FATAL" || said.SeverityUnlocalized == "PANIC")) || isNetworks(err) || errors.Is(err, pgconn.ErrConnClosed) {
		return codeConnection
	}
	return codeSQL
}

func (postgres) connect(ctx context.Context, a Address, _ bool, do func(session) error) error {
	p, err := a.openPostgres(ctx)
	if err != nil {
		return err
	}
	defer p.close()
	return do(p)
}

// postgresSettings fix the text in which values travel, whatever the server's defaults. The time zone stays the
// database's own, since defaults, triggers and casts go by it.
const postgresSettings = `SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres'; SET LOCAL extra_float_digits = 3;
	SET LOCAL bytea_output = 'hex'; SET LOCAL standard_conforming_strings = on; SET LOCAL array_nulls = on`

type postgresConn struct{ conn *pgconn.PgConn }

func (a Address) openPostgres(ctx context.Context) (*postgresConn, error) {
	config, err := pgconn.ParseConfig(a.text)
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, cannotConnect(onPath)
	} else if err != nil {
		// The driver's own words quote the URL.
		return nil, cannotConnect(errors.New("the port or an option of the url, or a PG variable, is not valid"))
	}
	if err := libpq.Complete(config); err != nil {
		return nil, cannotConnect(err)
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, cannotConnect(err)
	}
	return &postgresConn{conn}, nil
}

func (p *postgresConn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = p.conn.Close(ctx) // the server rolls back either way
	// After a cancel, the driver is still telling the server to stop.
	select {
	case <-p.conn.CleanupDone():
	case <-ctx.Done():
	}
}

func (p *postgresConn) exec(ctx context.Context, statement string) error {
	return explain(p.conn.Exec(ctx, statement).Close())
}

// texts runs a small query of the catalog.
func (p *postgresConn) texts(ctx context.Context, query, arg string) ([][]string, error) {
	read := p.conn.ExecParams(ctx, query, [][]byte{[]byte(arg)}, nil, nil, nil).Read()
	rows := make([][]string, len(read.Rows))
	for i, row := range read.Rows {
		for _, value := range row {
			rows[i] = append(rows[i], string(value))
		}
	}
	return rows, explain(read.Err)
}

var copyPlace = regexp.MustCompile(`(?m)^COPY .*?, line (\d+)(?:, column (.*?)(?:: |$))?`)

// explain adds what the server said beside its message.
func explain(err error) error {
	said, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	message := said.Message
	if place := copyPlace.FindStringSubmatch(said.Where); place != nil && place[2] != "" {
		message = fmt.Sprintf("column %q, row %s: %s", place[2], place[1], message)
	} else if place != nil {
		message = fmt.Sprintf("row %s: %s", place[1], message)
	}
	for _, more := range []string{said.Detail, said.Hint} {
		if more != "" {
			message += "; " + more
		}
	}
	return explained{fmt.Sprintf("%s (SQLSTATE %s)", message, said.Code), said}
}

type explained struct {
	message string
	said    *pgconn.PgError
}

func (e explained) Error() string { return e.message }
func (e explained) Unwrap() error { return e.said }

func postgresArguments(s *Statement) (args [][]byte, types []uint32) {
	args, types = make([][]byte, len(s.args)), make([]uint32, len(s.args))
	for i, v := range s.args {
		types[i] = parameterType(v)
		if !v.IsNull() {
			args[i] = appendPostgres([]byte{}, v)
		}
	}
	return args, types
}

func (postgres) read(ctx context.Context, a Address, s *Statement, out *result) error {
	p, err := a.openPostgres(ctx)
	if err != nil {
		return err
	}
	defer p.close()
	if err := p.exec(ctx, "BEGIN READ ONLY; "+postgresSettings); err != nil {
		return err
	}
	args, types := postgresArguments(s)
	columns, err := p.prepare(ctx, s.text, types)
	if err != nil {
		return err
	}
	schema, formats := make(table.Schema, len(columns)), make([]int16, len(columns))
	for i, c := range columns {
		// As a text in the session's zone, the last day of 9999 could fall in 10000.
		schema[i] = (table.Field{Name: c.name, Type: c.typ})
		if c.typ == table.Timestamp {
			formats[i] = pgtype.BinaryFormatCode
		}
	}
	if err := out.begin(schema); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The types were looked up in between, so the unnamed statement is parsed anew. Its tables have stayed locked.
	rows := p.conn.ExecParams(ctx, s.text, args, types, nil, formats)
	for rows.NextRow() {
		cells := rows.Values()
		if len(cells) != len(schema) {
			err = errors.New("the query's columns changed while it ran")
		} else {
			err = out.row(func(i int) (table.Value, error) {
				if cells[i] == nil {
					return table.Value{}, nil
				} else if formats[i] == pgtype.BinaryFormatCode {
					return decodeTimestamp(cells[i])
				}
				return parsePostgres(string(cells[i]), schema[i].Type)
			})
		}
		if err != nil {
			stop()
			_, _ = rows.Close()
			return err
		}
	}
	_, err = rows.Close()
	return explain(err)
}

// prepare returns the columns that a query would give.
func (p *postgresConn) prepare(ctx context.Context, query string, types []uint32) ([]column, error) {
	described, err := p.conn.Prepare(ctx, "", query, types)
	if err != nil {
		return nil, explain(err)
	}
	columns := make([]column, len(described.Fields))
	for i, field := range described.Fields {
		if columns[i], err = p.columnOf(ctx, field.DataTypeOID, int(field.TypeModifier)); err != nil {
			return nil, err
		}
		columns[i].name, columns[i].oid = field.Name, field.DataTypeOID
		columns[i].capacity = postgresCapacity(field.DataTypeOID, int(field.TypeModifier))
	}
	return columns, nil
}
