package database

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func checkNames(names ...string) error {
	for _, name := range names {
		if len(name) > longestName {
			return sdk.Failf("columns", "the name %q is longer than the %d bytes that Postgres keeps", name, longestName)
		}
	}
	return nil
}

func (p *postgresConn) begin(ctx context.Context, t Target) error {
	if err := checkNames(t.Schema, t.Table); err != nil {
		return err
	}
	// At a stricter level, the snapshot would be from before the wait for the lock.
	if err := p.exec(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED; "+postgresSettings); err != nil {
		return err
	}
	_, err := p.texts(ctx, "SELECT pg_advisory_xact_lock(hashtext('weft sql-write'), hashtext($1))", t.Table)
	return err
}

func (p *postgresConn) describe(ctx context.Context, t Target) ([]column, error) {
	found, err := p.texts(ctx, "SELECT 1 WHERE to_regclass($1) IS NOT NULL", postgres.name(t))
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return p.prepare(ctx, "SELECT * FROM "+postgres.name(t), nil)
}

func (p *postgresConn) uniqueKeys(ctx context.Context, t Target) ([][]keyPart, error) {
	rows, err := p.texts(ctx, `SELECT indexrelid, attname, '' FROM pg_catalog.pg_index
		JOIN pg_catalog.pg_attribute ON attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])
		WHERE indrelid = to_regclass($1) AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL ORDER BY 1`, postgres.name(t))
	return groupKeys(rows), err
}

func (p *postgresConn) create(ctx context.Context, l *Load) (Target, error) {
	if err := checkNames(l.Rows.Schema().Names()...); err != nil {
		return l.Target, err
	}
	return l.Target, p.exec(ctx, postgres.createTable(l.Target, l, func(i int) string {
		if field := l.Rows.Schema()[i]; field.Type == table.Decimal && field.Precision > 0 {
			return fmt.Sprintf("numeric(%d, %d)", field.Precision, field.Scale)
		}
		return postgresType(l.Rows.Schema()[i].Type)
	}))
}

func (p *postgresConn) stage(ctx context.Context, t Target, columns []string, key []keyPart) error {
	return p.exec(ctx, fmt.Sprintf("CREATE TEMPORARY TABLE %[1]s ON COMMIT DROP AS SELECT %s FROM %s WITH NO DATA; CREATE UNIQUE INDEX ON %[1]s (%[4]s)",
		stagingTable, postgres.list("", columns), postgres.name(t), postgres.keyList(key)))
}

func (p *postgresConn) insert(ctx context.Context, t Target, columns []column, rows Rows) error {
	in, out := io.Pipe()
	encoder, encoded := newCopyEncoder(columns), make(chan error, 1)
	go func() {
		err := encoder.encode(out, rows)
		out.CloseWithError(err)
		encoded <- err
	}()
	_, err := p.conn.CopyFrom(ctx, in, fmt.Sprintf("COPY %s (%s) FROM STDIN (FORMAT %s)", postgres.name(t), postgres.list("", names(columns)), encoder.format()))
	in.Close()
	if own := <-encoded; own != nil && !errors.Is(own, io.ErrClosedPipe) {
		return own
	}
	return explain(err)
}

func (p *postgresConn) hasRows(ctx context.Context, quotedTable string) (bool, error) {
	found, err := p.texts(ctx, "SELECT $1::text FROM "+quotedTable+" LIMIT 1", "found")
	return len(found) > 0, err
}

func (p *postgresConn) commit(ctx context.Context) error { return p.exec(ctx, "COMMIT") }
