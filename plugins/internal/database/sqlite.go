package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unsafe"

	driver "modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

type sqlite struct{}

var sqliteSyntax = &syntax{quoteMark: `"`, lineEnds: "\n", placeholders: "?$@", backticks: true, brackets: true}

func (sqlite) syntax() *syntax                     { return sqliteSyntax }
func (sqlite) placeholder(int, table.Value) string { return "?" }
func (sqlite) noElements(before string) string     { return before }
func (sqlite) commitsAtOnce(*Statement) bool       { return false }

func (sqlite) locate(a *Address, info sdk.Info) error {
	_, path, _ := strings.Cut(a.text, ":")
	if path == "" || strings.HasPrefix(path, "//") || strings.ContainsAny(path, "?\x00") {
		return errors.New(`url must be "sqlite:" and then only a path, such as "sqlite:data/shop.db" or "sqlite:/srv/shop.db"`)
	}
	a.file, a.shown = info.Path(path), path
	return nil
}

func (sqlite) code(err error) string {
	if said, ok := errors.AsType[*driver.Error](err); ok && (said.Code()&0xff == lib.SQLITE_FULL || said.Code()&0xff == lib.SQLITE_IOERR) {
		return "io"
	}
	return codeSQL
}

// openSQLite waits ten minutes for a lock. Without _dqs=0, a misspelt name in double quotes would be read as a text.
func openSQLite(ctx context.Context, file, options string) (conn, error) {
	path := url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	db, err := sql.Open("sqlite", "file://"+path.EscapedPath()+"?_dqs=0&_pragma=busy_timeout(600000)&"+options)
	if err != nil {
		return conn{}, cannotConnect(err)
	}
	return connect(ctx, db)
}

func (a Address) fileIsMissing() bool {
	_, err := os.Stat(a.file)
	return errors.Is(err, fs.ErrNotExist)
}

func (sqlite) read(ctx context.Context, a Address, s *Statement, out *result) error {
	if a.fileIsMissing() {
		return sdk.Failf("fileNotFound", "there is no file %s", a.shown)
	}
	// With mode=ro, it could not roll back what a writer that crashed has left.
	c, err := openSQLite(ctx, a.file, "mode=rw&_pragma=query_only(1)")
	if err != nil {
		return err
	}
	defer c.close()
	if err := c.exec(ctx, "BEGIN"); err != nil {
		return err
	}
	args, err := sqliteArguments(s)
	if err != nil {
		return err
	}
	defer interruptOnCancel(ctx, c)()
	return c.read(ctx, s.text, args, out, sqliteDecoder, leaveTimesAsText)
}

func sqliteArguments(s *Statement) (args []any, err error) {
	args = make([]any, len(s.args))
	for i, v := range s.args {
		args[i] = driverValue(v)
		if v.Type() == table.Decimal {
			if args[i], err = sqliteNumber(v); err != nil {
				return nil, sdk.Failf("badInput", "a parameter: %v", err)
			}
		}
	}
	return args, nil
}

// interruptOnCancel makes up for the driver, which interrupts a query only until its first row, and keeps the handle
// to itself. Call stop before the connection is closed.
func interruptOnCancel(ctx context.Context, c conn) (stop func()) {
	var handle reflect.Value
	_ = c.one.Raw(func(inner any) error {
		handle = reflect.ValueOf(inner).Elem().FieldByName("db")
		return nil
	})
	if handle.Kind() != reflect.Uintptr {
		return func() {}
	}
	db, done := uintptr(handle.Uint()), make(chan struct{})
	prevent := context.AfterFunc(ctx, func() {
		lib.Xsqlite3_interrupt(nil, db)
		close(done)
	})
	return func() {
		if !prevent() {
			<-done
		}
	}
}

// sqliteNumber returns a decimal as the integer or the float that has its digits.
func sqliteNumber(v table.Value) (any, error) {
	// A scale keeps a small whole number a float, as 2.0 is in a division.
	whole := v.Decimal().Normalize()
	if n, fits := whole.Coefficient(); fits && whole.Scale() == 0 && (v.Decimal().Scale() == 0 || n > 1<<53 || n < -1<<53) {
		return n, nil
	}
	float, err := exactly(v, table.Float)
	if err != nil {
		return nil, fmt.Errorf("%w, which is how SQLite would keep it", err)
	}
	return float.Float(), nil
}

// sqliteType says what a declared type stands for, or null if its values must tell.
// It also says whether SQLite turns a text that looks like a number into one there.
func sqliteType(declared string) (_ table.Type, numeric bool) {
	declared = strings.ToUpper(declared)
	has := func(part string) bool { return strings.Contains(declared, part) }
	isText := !has("INT") && (has("CHAR") || has("CLOB") || has("TEXT"))
	numeric = has("INT") || (!isText && !has("BLOB") && declared != "")
	switch first := declared[:wordLength(declared)]; {
	case first == "BOOL", first == "BOOLEAN":
		return table.Bool, numeric
	case first == "DATE":
		return table.Date, numeric
	case first == "TIMESTAMPTZ", first == "TIMESTAMP" && has("WITH TIME ZONE"):
		return table.Timestamp, numeric
	case first == "DATETIME", first == "TIMESTAMP":
		return table.Datetime, numeric
	case first == "DECIMAL", first == "NUMERIC":
		return table.Decimal, numeric
	case first == "JSON":
		return table.JSON, numeric
	case has("INT") && !has("POINT") && !has("INTERVAL"):
		return table.Int, numeric
	case isText:
		return table.Text, numeric
	case has("BLOB"):
		return table.Bytes, numeric
	case has("REAL"), has("FLOA"), has("DOUB"): //nolint:misspell // SQLite looks for just these letters
		return table.Float, numeric
	}
	return table.Null, numeric
}

var declaredScale = regexp.MustCompile(`,\s*(\d\d?)\s*\)`)

func sqliteDecoder(declared string) (table.Type, decoder) {
	typ, _ := sqliteType(declared)
	scale, seen := 0, table.Null
	if found := declaredScale.FindStringSubmatch(declared); found != nil {
		scale, _ = strconv.Atoi(found[1])
	}
	announced := typ
	if typ == table.Datetime {
		announced = table.Null // its values say whether they have a zone
	}
	return announced, func(cell any) (table.Value, error) {
		v, err := sqliteValue(cell)
		if err == nil && typ.IsTime() {
			v, err = sqliteTime(v)
			if typ == table.Datetime {
				return v, err
			}
		}
		switch from := v.Type(); {
		case err != nil || from == typ:
			return v, err
		case typ == table.Null:
			if seen == table.Null {
				seen = from
			}
			if from != seen && (!from.IsNumber() || !seen.IsNumber()) {
				return v, fmt.Errorf("%s is of type %s, but an earlier row's is of type %s", convert.Show(v), from, seen)
			}
			return v, nil
		case from == table.Bytes, typ == table.Bytes, from == table.Text && (typ == table.Int || typ == table.Float):
			return v, fmt.Errorf("%s is of type %s, but the column is declared %s", convert.Show(v), from, declared)
		}
		if v, err = exactly(v, typ); err == nil && typ == table.Decimal {
			v = table.DecimalValue(convert.WithScale(v.Decimal(), scale)) // as a float, it has lost its zeros
		}
		return v, err
	}
}

// leaveTimesAsText keeps the driver from parsing them, after which a time in UTC looks like one without a zone.
// It has no option for that, and goes by its own list of the declared types.
func leaveTimesAsText(rows *sql.Rows, _ table.Schema) error {
	list := reflect.ValueOf(rows).Elem().FieldByName("rowsi").Elem().Elem().FieldByName("decltypes")
	clear(unsafe.Slice((*string)(list.UnsafePointer()), list.Len()))
	return nil
}

// asGoPrintsIt is how Go's drivers store a time unless told otherwise.
const asGoPrintsIt = "2006-01-02 15:04:05.999999999 -0700 MST"

// sqliteTime reads a time with a zone or without.
func sqliteTime(v table.Value) (table.Value, error) {
	if moment := convert.Moment(strings.TrimSpace(v.Text())); !moment.IsNull() {
		return moment, nil
	}
	printed, _, _ := strings.Cut(v.Text(), " m=")
	if t, err := time.Parse(asGoPrintsIt, printed); err == nil {
		v = table.TextValue(t.Format(time.RFC3339Nano))
	}
	return exactly(v, table.Timestamp)
}

func sqliteValue(cell any) (table.Value, error) {
	switch cell := cell.(type) {
	case int64:
		return table.IntValue(cell), nil
	case float64:
		return table.FloatValue(cell), nil
	case []byte:
		return table.BytesValue(cell), nil
	}
	return parseCell(fmt.Sprint(cell), table.Text)
}
