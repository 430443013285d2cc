package database

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	driver "modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// orAbort overrides a table's ON CONFLICT IGNORE or REPLACE, which would lose rows.
const orAbort = "OR ABORT "

func (sqlite) connect(ctx context.Context, a Address, create bool, do func(session) error) error {
	if a.fileIsMissing() {
		if !create {
			return sdk.Failf("fileNotFound", "there is no file %s; sql-write makes one with create = true", a.shown)
		}
		// If another sink makes the file first, the rows go into that one.
		if err := a.writeNewFile(ctx, do); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return writeFile(ctx, a.file, "rw", do)
}

// writeNewFile makes the database under another name, so that nobody can open one that may yet be removed.
func (a Address) writeNewFile(ctx context.Context, do func(session) error) error {
	folder := filepath.Dir(a.file)
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(folder); err == nil {
			break
		}
	}
	draft := filepath.Join(folder, ".weft-draft-"+rand.Text())
	defer os.Remove(draft)
	if err := writeFile(ctx, draft, "rwc", do); err != nil {
		return err
	}
	err := os.MkdirAll(filepath.Dir(a.file), 0o777)
	if err == nil {
		// A link, unlike a rename, never replaces a file.
		if err = os.Link(draft, a.file); errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err != nil {
		return sdk.Failf("io", "cannot make %s: %v", a.shown, errors.Unwrap(err))
	}
	if names, err := os.Open(filepath.Dir(a.file)); err == nil {
		_ = names.Sync() // not every system can
		names.Close()
	}
	return nil
}

func writeFile(ctx context.Context, file, mode string, do func(session) error) error {
	c, err := openSQLite(ctx, file, "mode="+mode+"&_pragma=foreign_keys(1)")
	if err != nil {
		return err
	}
	defer c.close()
	return do(&sqliteWriter{c})
}

type sqliteWriter struct {
	conn
}

func (w *sqliteWriter) begin(ctx context.Context, t Target) error {
	if t.Schema != "" && t.Schema != "main" {
		return &sdk.Failure{Place: sdk.At("schema"), Code: "sql", Message: "SQLite has no schemas"}
	}
	return w.exec(ctx, "BEGIN IMMEDIATE; PRAGMA defer_foreign_keys = 1")
}

func (*sqliteWriter) needsStaging(context.Context, Target, []column) (bool, error) { return false, nil }

func (w *sqliteWriter) stage(ctx context.Context, name string, like Target, columns []column, key []keyPart) error {
	return w.exec(ctx, fmt.Sprintf("CREATE TEMPORARY TABLE %[1]s AS SELECT %s FROM %s LIMIT 0; CREATE UNIQUE INDEX temp.%[1]s_key ON %[1]s (%[4]s)",
		name, sqliteSyntax.list("", names(columns)), sqliteSyntax.name(like), sqliteSyntax.keyList(key)))
}

func (*sqliteWriter) insertFrom(t Target, columns []string) string {
	return fmt.Sprintf("INSERT %sINTO %s (%s)", orAbort, sqliteSyntax.name(t), sqliteSyntax.list("", columns))
}

func (*sqliteWriter) update(t Target, staged, on string, columns, values []string) string {
	return fmt.Sprintf("UPDATE %s%s AS t SET %s FROM %s AS s WHERE %s", orAbort, sqliteSyntax.name(t), sqliteSyntax.assignments("", columns, values), staged, on)
}

func (*sqliteWriter) differs(_ column, a, b string) string {
	return a + " IS NOT " + b + " COLLATE BINARY"
}

func (*sqliteWriter) moment(_ column, v table.Value) string {
	return fmt.Sprintf("'%s'", driverValue(v))
}

func (w *sqliteWriter) run(ctx context.Context, s *Statement) (int64, error) {
	args, err := sqliteArguments(s)
	if err != nil {
		return 0, err
	}
	result, err := w.one.ExecContext(ctx, s.text, args...)
	// After any other statement, SQLite still gives the count of the one before.
	if err != nil || !slices.Contains([]string{"insert", "update", "delete", "replace", "with"}, s.word(0)) {
		return 0, err
	}
	return result.RowsAffected()
}

func (w *sqliteWriter) insert(ctx context.Context, t Target, columns []column, rows Rows) error {
	numeric := make([]bool, len(columns))
	for i, c := range columns {
		_, numeric[i] = sqliteType(c.declared)
	}
	return inserter{
		conn: w.conn, columns: columns, most: 50, start: w.insertFrom(t, names(columns)),
		encode: func(i int, v table.Value) (any, error) {
			if v.Type() == table.Decimal && columns[i].isKey {
				v = table.DecimalValue(v.Decimal().Normalize()) // as text, 1.50 would not match 1.5
			}
			return encodeSQLite(v, numeric[i], columns[i].typ == table.Null)
		},
		isRowError: func(err error) bool {
			// A trigger can roll the transaction back, and a further try would then commit by itself.
			said, ok := errors.AsType[*driver.Error](err)
			return ok && said.Code()&0xff == lib.SQLITE_CONSTRAINT && said.Code() != lib.SQLITE_CONSTRAINT_TRIGGER
		},
	}.run(ctx, rows)
}

var looksLikeNumber = regexp.MustCompile(`^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$`)

func encodeSQLite(v table.Value, numeric, untyped bool) (any, error) {
	switch typ := v.Type(); {
	case typ == table.Float && math.IsNaN(v.Float()):
		return nil, errors.New("NaN would become null in SQLite")
	case typ == table.Decimal && (numeric || untyped):
		return sqliteNumber(v)
	case numeric && (typ == table.Text || typ == table.JSON) && looksLikeNumber.MatchString(v.Text()):
		if d, ok := table.ParseDec(v.Text()); ok && d.Normalize().String() == v.Text() {
			return sqliteNumber(table.DecimalValue(d))
		}
		return nil, fmt.Errorf("%s would be changed into a number by SQLite; declare the column TEXT", convert.Show(v))
	}
	return driverValue(v), nil
}

func (w *sqliteWriter) commit(ctx context.Context) error { return w.exec(ctx, "COMMIT") }
