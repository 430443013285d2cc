package database

import (
	"cmp"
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

func (a Address) writeSQLite(ctx context.Context, l *Load) error {
	if a.fileIsMissing() {
		if !l.Create {
			return sdk.Failf("fileNotFound", "there is no file %s; set create = true to make it", a.shown)
		}
		// If another sink makes the file first, the rows go into that one.
		if err := a.writeNewFile(ctx, l); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return writeFile(ctx, a.file, "rw", l)
}

// writeNewFile makes the database under another name, so that nobody can open one that may yet be removed.
func (a Address) writeNewFile(ctx context.Context, l *Load) error {
	folder := filepath.Dir(a.file)
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(folder); err == nil {
			break
		}
	}
	draft := filepath.Join(folder, ".weft-draft-"+rand.Text())
	defer os.Remove(draft)
	if err := writeFile(ctx, draft, "rwc", l); err != nil {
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

func writeFile(ctx context.Context, file, mode string, l *Load) error {
	c, err := openSQLite(ctx, file, "mode="+mode+"&_pragma=foreign_keys(1)")
	if err != nil {
		return err
	}
	w := &sqliteWriter{conn: c, keys: l.Keys}
	return sqlite.transact(ctx, w, l)
}

type sqliteWriter struct {
	conn
	keys    []int
	numeric map[string]bool // the columns that turn text into numbers
}

func (w *sqliteWriter) begin(ctx context.Context, t Target) error {
	if t.Schema != "" && t.Schema != "main" {
		return &sdk.Failure{Place: sdk.At("schema"), Code: "sql", Message: "SQLite has no schemas"}
	}
	return w.exec(ctx, "BEGIN IMMEDIATE; PRAGMA defer_foreign_keys = 1")
}

func (w *sqliteWriter) describe(ctx context.Context, t Target) ([]column, error) {
	rows, err := w.texts(ctx, "SELECT name, type FROM pragma_table_info(?)", t.Table)
	columns := make([]column, len(rows))
	w.numeric = map[string]bool{}
	for i, row := range rows {
		columns[i].name = row[0]
		columns[i].typ, w.numeric[row[0]] = sqliteType(row[1])
	}
	return columns, err
}

func (w *sqliteWriter) uniqueKeys(ctx context.Context, t Target) ([][]keyPart, error) {
	// An INTEGER PRIMARY KEY has no index.
	rows, err := w.texts(ctx, `SELECT l.name, c.name, c.coll FROM pragma_index_list(?1) l, pragma_index_xinfo(l.name) c
		WHERE l."unique" AND NOT l.partial AND c.key
		UNION ALL SELECT '', name, '' FROM pragma_table_info(?1)
		WHERE pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk') ORDER BY 1`, t.Table)
	return groupKeys(rows), err
}

func (w *sqliteWriter) create(ctx context.Context, l *Load) (Target, error) {
	schema := l.Rows.Schema()
	scales, tooLong := make([]int, len(schema)), make([]bool, len(schema))
	err := eachDecimal(l.Rows, func(i int, v table.Value) {
		_, inexact := sqliteNumber(v)
		scales[i], tooLong[i] = max(scales[i], v.Decimal().Scale()), tooLong[i] || inexact != nil
	})
	if err != nil {
		return l.Target, err
	}
	return l.Target, w.exec(ctx, sqlite.createTable(l.Target, l, func(i int) string {
		typ := schema[i].Type
		if typ.IsList() {
			typ = table.JSON
		} else if typ == table.Decimal && !tooLong[i] {
			return fmt.Sprintf("DECIMAL(%d, %d)", cmp.Or(schema[i].Precision, table.MaxDigits), max(scales[i], int(schema[i].Scale))) // as text, 8 would sort after 10
		}
		// The word TEXT keeps SQLite from making floats of them.
		return [...]string{
			table.Null: "", table.Bool: "BOOLEAN", table.Int: "INTEGER", table.Decimal: "DECIMAL TEXT", table.Float: "REAL",
			table.Text: "TEXT", table.Date: "DATE", table.Datetime: "DATETIME", table.Timestamp: "TIMESTAMPTZ",
			table.Bytes: "BLOB", table.JSON: "JSON TEXT",
		}[typ]
	}))
}

func (w *sqliteWriter) stage(ctx context.Context, t Target, columns []string, key []keyPart) error {
	return w.exec(ctx, fmt.Sprintf("CREATE TEMPORARY TABLE %[1]s AS SELECT %s FROM %s LIMIT 0; CREATE UNIQUE INDEX temp.%[1]s_key ON %[1]s (%[4]s)",
		stagingTable, sqlite.list("", columns), sqlite.name(t), sqlite.keyList(key)))
}

func (w *sqliteWriter) insert(ctx context.Context, t Target, columns []column, rows Rows) error {
	return inserter{
		conn: w.conn, columns: columns, most: 50,
		start: fmt.Sprintf("INSERT %sINTO %s (%s)", orAbort, sqlite.name(t), sqlite.list("", names(columns))),
		encode: func(i int, v table.Value) (any, error) {
			if v.Type() == table.Decimal && slices.Contains(w.keys, i) {
				v = table.DecimalValue(v.Decimal().Normalize()) // as text, 1.50 would not match 1.5
			}
			return encodeSQLite(v, w.numeric[columns[i].name], columns[i].typ == table.Null)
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
