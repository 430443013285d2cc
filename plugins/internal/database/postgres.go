package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weft/weft/sdk/table"
)

// postgresSettings fix the text in which values travel, whatever the server's defaults.
const postgresSettings = `SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL extra_float_digits = 3;
	SET LOCAL bytea_output = 'hex'; SET LOCAL standard_conforming_strings = on; SET LOCAL array_nulls = on`

type postgresConn struct{ conn *pgconn.PgConn }

func (a Address) openPostgres(ctx context.Context) (*postgresConn, error) {
	config, err := pgconn.ParseConfig(a.text)
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, cannotConnect(onPath)
	} else if err != nil {
		// The driver's own words quote the URL.
		return nil, cannotConnect(errors.New("the port or an option of the url is not valid"))
	}
	if config.RuntimeParams["client_encoding"] = "UTF8"; config.ConnectTimeout == 0 {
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
	return fmt.Errorf("%s (SQLSTATE %s)", message, said.Code)
}

func (a Address) readPostgres(ctx context.Context, s *Statement, out *result) error {
	p, err := a.openPostgres(ctx)
	if err != nil {
		return err
	}
	defer p.close()
	if err := p.exec(ctx, "BEGIN READ ONLY; "+postgresSettings); err != nil {
		return refused(err)
	}
	args, types := make([][]byte, len(s.args)), make([]uint32, len(s.args))
	for i, v := range s.args {
		if types[i] = parameterType(v); !v.IsNull() {
			args[i] = appendPostgres([]byte{}, v)
		}
	}
	columns, err := p.prepare(ctx, s.text, types)
	if err != nil {
		return refused(err)
	}
	schema := make(table.Schema, len(columns))
	for i, c := range columns {
		schema[i] = table.Field{Name: c.name, Type: c.typ}
	}
	if err := out.begin(schema); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The types were looked up in between, so the unnamed statement is parsed anew. Its tables have stayed locked.
	rows := p.conn.ExecParams(ctx, s.text, args, types, nil, nil)
	for rows.NextRow() {
		cells := rows.Values()
		if len(cells) != len(schema) {
			err = refused(errors.New("the query's columns changed while it ran"))
		} else {
			err = out.row(func(i int) (table.Value, error) {
				if cells[i] == nil {
					return table.Value{}, nil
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
	return refused(explain(err))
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
	}
	return columns, nil
}
