package database

import (
	"context"
	"database/sql"
	"errors"

	"github.com/weft/weft/sdk/table"
)

// conn is one connection through database/sql, to MySQL or SQLite.
type conn struct {
	db  *sql.DB
	one *sql.Conn
}

func connect(ctx context.Context, db *sql.DB) (conn, error) {
	one, err := db.Conn(ctx)
	if err != nil {
		db.Close()
		return conn{}, cannotConnect(err)
	}
	return conn{db, one}, nil
}

func (c conn) close() {
	c.one.Close()
	c.db.Close()
}

func (c conn) exec(ctx context.Context, statement string) error {
	_, err := c.one.ExecContext(ctx, statement)
	return err
}

// texts runs a small query of the catalog. A null is empty.
func (c conn) texts(ctx context.Context, query string, args ...any) (all [][]string, _ error) {
	rows, err := c.one.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	cells := make([]sql.NullString, len(columns))
	for rows.Next() {
		if err := rows.Scan(pointers(cells)...); err != nil {
			return nil, err
		}
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = cell.String
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

func pointers[T any](values []T) []any {
	all := make([]any, len(values))
	for i := range values {
		all[i] = &values[i]
	}
	return all
}

// A decoder turns what a driver gives for one column, other than null, into values.
type decoder func(any) (table.Value, error)

func (c conn) read(ctx context.Context, query string, args []any, out *result, choose func(declared string) (table.Type, decoder), adjust func(*sql.Rows, table.Schema) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Only a prepared statement gets MySQL's floats in binary, with all their digits.
	prepared, err := c.one.PrepareContext(ctx, query)
	if err != nil {
		return err
	}
	defer prepared.Close()
	rows, err := prepared.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	schema, decoders, cells := make(table.Schema, len(types)), make([]decoder, len(types)), make([]any, len(types))
	for i, typ := range types {
		schema[i].Name = typ.Name()
		schema[i].Type, decoders[i] = choose(typ.DatabaseTypeName())
	}
	if err := adjust(rows, schema); err != nil {
		stop()
		return err
	}
	into := pointers(cells)
	for err = out.begin(schema); err == nil && rows.Next(); {
		if err = rows.Scan(into...); err == nil {
			err = out.row(func(i int) (table.Value, error) {
				if cells[i] == nil {
					return table.Value{}, nil
				}
				return decoders[i](cells[i])
			})
		}
	}
	if err != nil {
		stop() // or closing would read every remaining row
		return err
	}
	if rows.Err() == nil && rows.NextResultSet() {
		return errors.New("the statement gives more than one table")
	}
	return rows.Err()
}

func (c conn) finds(ctx context.Context, from string) (bool, error) {
	found, err := c.texts(ctx, "SELECT 1 FROM "+from+" LIMIT 1")
	return len(found) > 0, err
}
