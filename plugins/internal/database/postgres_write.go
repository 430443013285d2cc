package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/sdk/table"
)

func (p *postgresConn) begin(ctx context.Context, t Target) error {
	// At a stricter level, the snapshot would be from before the wait for the lock.
	if err := p.exec(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED; "+postgresSettings); err != nil || t.Table == "" {
		return err
	}
	_, err := p.texts(ctx, "SELECT pg_advisory_xact_lock(hashtext('weft sql-write'), hashtext($1))", t.Table)
	return err
}

func (p *postgresConn) describe(ctx context.Context, t Target) ([]column, error) {
	found, err := p.texts(ctx, "SELECT 1 WHERE to_regclass($1) IS NOT NULL", postgresSyntax.name(t))
	if err != nil || len(found) == 0 {
		return nil, err
	}
	columns, err := p.prepare(ctx, "SELECT * FROM "+postgresSyntax.name(t), nil)
	if err != nil {
		return nil, err
	}
	// A domain is described as its base type. It must not lose its checks by widening.
	special, err := p.texts(ctx, `SELECT attname FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type t ON t.oid = atttypid
		WHERE attrelid = to_regclass($1) AND (typtype = 'd' OR attcollation <> typcollation)`, postgresSyntax.name(t))
	for i, c := range columns {
		if slices.ContainsFunc(special, func(row []string) bool { return row[0] == c.name }) {
			columns[i].capacity = capacity{}
		} else {
			columns[i].keepsApart = c.typ == table.Int || c.typ.IsTime() || c.oid == pgtype.TextOID || c.oid == pgtype.VarcharOID
		}
	}
	return columns, err
}

func (p *postgresConn) uniqueKeys(ctx context.Context, t Target) ([][]keyPart, error) {
	rows, err := p.texts(ctx, `SELECT indexrelid, attname, '' FROM pg_catalog.pg_index
		JOIN pg_catalog.pg_attribute ON attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])
		WHERE indrelid = to_regclass($1) AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL ORDER BY 1`, postgresSyntax.name(t))
	return groupKeys(rows), err
}

func (*postgresConn) typeFor(field table.Field, _ extent, _ int) string {
	if field.Type == table.Decimal && field.Precision > 0 {
		return fmt.Sprintf("numeric(%d, %d)", field.Precision, field.Scale)
	}
	return postgresType(field.Type)
}

func (p *postgresConn) create(ctx context.Context, t Target, definitions string) (Target, error) {
	return t, p.exec(ctx, "CREATE TABLE "+postgresSyntax.name(t)+" ("+definitions+")")
}

func (p *postgresConn) addColumn(ctx context.Context, t Target, definition string) error {
	return p.exec(ctx, "ALTER TABLE "+postgresSyntax.name(t)+" ADD COLUMN "+definition)
}

func (p *postgresConn) widen(ctx context.Context, t Target, c column, to capacity) error {
	name, typ := postgresSyntax.quote(c.name), postgresType(to.typ)
	switch from := c.capacity.typ; {
	case from == table.Decimal:
		typ = fmt.Sprintf("numeric(%d, %d)", to.whole+to.places, to.places)
	case from == table.Text:
		typ = fmt.Sprintf("varchar(%d)", to.length)
	case from == table.Float:
		typ += " USING " + name + "::text::float8" // or 0.1 would become 0.10000000149
	case from == table.Date && to.typ == table.Timestamp:
		typ += " USING " + name + "::timestamp AT TIME ZONE 'UTC'"
	}
	return p.exec(ctx, fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s TYPE %s", postgresSyntax.name(t), name, typ))
}

// needsStaging is for the tables at which COPY is refused, or would pass over rules.
func (p *postgresConn) needsStaging(ctx context.Context, t Target, _ []column) (bool, error) {
	found, err := p.texts(ctx, "SELECT 1 FROM pg_catalog.pg_class WHERE oid = to_regclass($1) AND (relrowsecurity OR relhasrules)", postgresSyntax.name(t))
	return len(found) > 0, err
}

func (p *postgresConn) stage(ctx context.Context, name string, like Target, columns []column, key []keyPart) error {
	// With the usual work_mem, the join of a large load would go through the disk.
	err := p.exec(ctx, fmt.Sprintf(`CREATE TEMPORARY TABLE %s ON COMMIT DROP AS SELECT %s FROM %s WITH NO DATA; SET LOCAL jit = off;
		SELECT set_config('work_mem', GREATEST(setting::int, 65536)::text, true) FROM pg_catalog.pg_settings WHERE name = 'work_mem'`,
		name, postgresSyntax.list("", names(columns)), postgresSyntax.name(like)))
	// Joins go by hashes, so an index is only for keys that weft's own check has not told apart.
	if err != nil || !slices.ContainsFunc(columns, func(c column) bool { return !c.keepsApart && c.isKey && key != nil }) {
		return err
	}
	return p.exec(ctx, fmt.Sprintf("CREATE UNIQUE INDEX ON %s (%s)", name, postgresSyntax.keyList(key)))
}

// insertFrom sets an identity column, as COPY does.
func (*postgresConn) insertFrom(t Target, columns []string) string {
	return fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE", postgresSyntax.name(t), postgresSyntax.list("", columns))
}

func (*postgresConn) update(t Target, staged, on string, columns, values []string) string {
	return fmt.Sprintf("UPDATE %s AS t SET %s FROM %s AS s WHERE %s", postgresSyntax.name(t), postgresSyntax.assignments("", columns, values), staged, on)
}

// differs goes by text for the types that have no equality, or a loose one.
func (*postgresConn) differs(c column, a, b string) string {
	if c.typ == table.Text || c.typ == table.JSON || c.typ.IsList() {
		return fmt.Sprintf(`%s::text COLLATE "C" IS DISTINCT FROM %s::text`, a, b)
	}
	return a + " IS DISTINCT FROM " + b
}

func (*postgresConn) moment(_ column, v table.Value) string {
	return "'" + string(appendPostgres(nil, v)) + "'"
}

func (p *postgresConn) insert(ctx context.Context, t Target, columns []column, rows Rows) error {
	in, out := io.Pipe()
	encoder, encoded := newCopyEncoder(columns), make(chan error, 1)
	go func() {
		err := panics.Catch(func() error { return encoder.encode(out, rows) })
		out.CloseWithError(err)
		encoded <- err
	}()
	_, err := p.conn.CopyFrom(ctx, in, fmt.Sprintf("COPY %s (%s) FROM STDIN (FORMAT %s)", postgresSyntax.name(t), postgresSyntax.list("", names(columns)), encoder.format()))
	in.Close()
	if own := panics.Resume(<-encoded); own != nil && !errors.Is(own, io.ErrClosedPipe) {
		return own
	}
	return explain(err)
}

func (p *postgresConn) finds(ctx context.Context, from string) (bool, error) {
	found, err := p.texts(ctx, "SELECT $1::text FROM "+from+" LIMIT 1", "found")
	return len(found) > 0, err
}

func (p *postgresConn) run(ctx context.Context, s *Statement) (int64, error) {
	args, types := postgresArguments(s)
	tag, err := p.conn.ExecParams(ctx, s.text, args, types, nil, nil).Close()
	if tag.Select() {
		return 0, explain(err)
	}
	return tag.RowsAffected(), explain(err)
}

func (p *postgresConn) commit(ctx context.Context) error { return p.exec(ctx, "COMMIT") }
