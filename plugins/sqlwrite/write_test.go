package sqlwrite_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/plugins/sqlwrite"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

const people = "id:int, name:text"

func numbered(n int, name string, more ...string) *table.Batch {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf("%d, %q", i+1, name)
	}
	return sdktest.Table(people, append(rows, more...)...)
}

func roundTrip(s server) {
	header := "id:int, b:bool, a \"`?:x;:decimal, f:float, select:text, d:date, t:timestamp, y:bytes, j:json, l:list<text>"
	rows := []string{
		`-9223372036854775808, true, -1234567890123456789012345678.0123456780, 0.30000000000000004, "é\t\\N\r\n'😀 ", "0001-01-01", "1969-12-31T23:59:59.999999Z", "AP9c", {"b":1.50,"a":"\""}, ["a,\"b\\","NULL",null,""]`,
		`1, false, 1.5000000000, 100000000000000000000, "", "9999-12-31", "2026-03-29T01:30:00Z", "", "007", []`,
		`9223372036854775807, null, null, null, null, null, null, null, null, null`,
	}
	name := "odd \"`' ?.name"
	for _, mode := range []string{"append", "upsert", "replace"} {
		s.ok(s.write(with{"table": name, "create": true, "mode": mode, "keys": []string{"ID"}}, sdktest.Table(header, rows...)))
	}
	want, quoted := sdktest.Format(sdktest.Table(header, rows...)), `"odd ""`+"`' ?.name\""
	switch s.kind {
	case "sqlite":
		want = strings.Replace(want, "list<text>", "json", 1)
	case "mysql":
		quoted = "`odd \"``' ?.name`"
		want = strings.NewReplacer("t:timestamp", "t:datetime", "31T", "31 ", "29T", "29 ", `Z"`, `"`, "b:bool", "b:int", "true", "1", "false", "0").Replace(want)
		if !s.isMariaDB() {
			want = strings.NewReplacer("list<text>", "json", `{"b":1.50,"a":"\""}`, `{"a":"\"","b":1.5}`).Replace(want)
			break
		}
		want = strings.NewReplacer("j:json, l:list<text>", "j:text, l:text", "[]", `"[]"`, `"007"`, `"\"007\""`,
			`{"b":1.50,"a":"\""}`, `"{\"b\":1.50,\"a\":\"\\\"\"}"`, `["a,\"b\\","NULL",null,""]`, `"[\"a,\\\"b\\\\\",\"NULL\",null,\"\"]"`).Replace(want)
	}
	if got, err := s.query("SELECT * FROM " + quoted + " ORDER BY id"); err != nil || got != want {
		s.Errorf("got %v\n%s\nwant\n%s", err, got, want)
	}
	columns, _, _ := strings.Cut(want, "\n")
	if got, err := s.query("SELECT * FROM " + quoted + " WHERE id = 0"); err != nil || got != columns {
		s.Errorf("with no rows, got %v\n%s", err, got)
	}
}

// copyFormats has the server compare the binary format of COPY with the text format, which a uuid column calls for.
func copyFormats(s server) {
	const columns = "n numeric, s smallint, i integer, g bigint, b boolean, r real, f float8, d date, t timestamp, z timestamptz, x text, v varchar(5), c char(3), y bytea, j jsonb"
	const header = "n:decimal, s:int, i:int, g:int, b:bool, r:float, f:float, d:date, t:timestamp, z:timestamp, x:text, v:text, c:text, y:bytes, j:json"
	rows := []string{"null" + strings.Repeat(", null", 14)}
	for digits := 1; digits <= table.MaxDigits; digits++ {
		for scale := 0; scale <= table.MaxDigits; scale++ {
			coefficient := strings.Repeat("9012340000", 4)[:digits]
			rows = append(rows, fmt.Sprintf(`%s%se-%d, -32768, 2147483647, -%d, %t, 0.1, -1e-300, "%04d-02-28", "1969-12-31T23:59:59.999999Z", "2026-03-29T01:30:00Z", "é\t\\", "", "a", "AP9c", {"a":1.50}`,
				"-"[:digits%2], coefficient, scale, scale, scale%2 == 0, digits*250))
		}
	}
	rows = append(rows, "0.00"+strings.Repeat(", null", 14))
	s.exec("CREATE TABLE as_binary ("+columns+", u uuid)", "CREATE TABLE as_text (LIKE as_binary)")
	s.ok(s.write(with{"table": "as_binary"}, sdktest.Table(header, rows...)))
	for i := range rows {
		rows[i] += ", null"
	}
	s.ok(s.write(with{"table": "as_text"}, sdktest.Table(header+", u:text", rows...)))
	s.gives("SELECT count(*) FROM (SELECT as_binary::text FROM as_binary INTERSECT ALL SELECT as_text::text FROM as_text) same", fmt.Sprint(len(rows)))
}

func modes(s server) {
	s.fails(s.write(with{"table": "modes"}, numbered(1, "a")), "tableNotFound", "create = true")
	s.exec("CREATE TABLE modes (id integer PRIMARY KEY, name varchar(9) UNIQUE, note varchar(9) NOT NULL DEFAULT 'new')", "INSERT INTO modes VALUES (1, 'a', 'old')")
	result, err := sdktest.Run(s.Context(), sqlwrite.Type(), sdktest.Case{
		Settings: s.settings(with{"table": "modes"}), Rows: sdktest.Table("NAME :text, Id:text", `"b", "2"`),
	})
	if got := sdktest.Format(result.Out()); err != nil || got != "rows:int, target:text\n1, \"modes\"" {
		s.Errorf("the receipt is %s, %v", got, err)
	}
	upsert := with{"table": "modes", "mode": "upsert", "keys": []string{"id"}}
	s.ok(s.write(upsert, sdktest.Table(people, `1, "z"`, `3, "c"`)))
	s.ok(s.write(upsert, sdktest.Table("id:int", `1`)))
	s.ok(s.write(upsert, nil))
	s.fails(s.write(upsert, sdktest.Table(people, `4, "b"`)), "sql: ") // it must not update the row with that name
	s.fails(s.write(with{"table": "modes"}, sdktest.Table("nam:text", `"x"`)), "columns", `did you mean "name"`)
	s.fails(s.write(with{"table": "modes"}, sdktest.Table("id:int, ID:int", `8, 9`)), "columns", "both")
	s.fails(s.write(with{"table": "modes", "mode": "upsert", "keys": []string{"id", "name"}}, numbered(1, "a")), "unique index")
	s.gives("SELECT * FROM modes ORDER BY id", "1, \"z\", \"old\"\n2, \"b\", \"new\"\n3, \"c\", \"new\"")
	s.ok(s.write(with{"table": "modes", "mode": "replace"}, numbered(1, "only")))
	s.gives("SELECT name FROM modes", `"only"`)
	for _, none := range []*table.Batch{nil, numbered(0, "")} {
		s.fails(s.write(with{"table": "modes", "mode": "replace"}, none), "empty: ", "allowEmpty = true")
	}
	s.gives("SELECT name FROM modes", `"only"`)
	s.ok(s.write(with{"table": "modes", "mode": "replace", "allowEmpty": true}, nil))
	s.gives("SELECT name FROM modes", "")
	s.ok(s.write(with{"table": "modes", "mode": "replace"}, nil)) // it has no rows to lose
	if s.kind != "sqlite" {
		s.ok(s.write(with{"table": "MODES", "create": true}, sdktest.Table("id:decimal", "1.5")))
		s.gives("SELECT name FROM modes", "")
		s.exec("CREATE SCHEMA other")
		for range 2 {
			s.ok(s.write(with{"schema": "other", "table": "modes", "create": true, "mode": "upsert", "keys": []string{"name", "id"}}, numbered(2, "a")))
		}
		s.gives("SELECT count(*) FROM other.modes", "2")
	}
}

func keys(s server) {
	upsert := with{"table": "keyed", "mode": "upsert", "keys": []string{"id"}, "create": true}
	s.fails(s.write(upsert, numbered(800, "a", `5, "b"`)), "unique: row 801: the key (id = 5) is also that of row 5")
	s.fails(s.write(upsert, numbered(1, "a", `null, "b"`)), "unique: row 2", "null")
	s.fails(s.write(upsert, sdktest.Table("id:null", `null`)), "unique: row 1", "null")
	s.ok(s.write(upsert, sdktest.Table("id:decimal", `1.50`)))
	s.ok(s.write(upsert, sdktest.Table("id:decimal", `1.5`)))
	s.gives("SELECT count(*) FROM keyed", "1")
	s.fails(s.write(upsert, sdktest.Table("id:text", `"2"`, `"02"`)), "row 2")
	if s.kind != "postgres" {
		s.exec("CREATE TABLE caseless (name varchar(9) COLLATE " + map[string]string{"mysql": "utf8mb4_general_ci", "sqlite": "NOCASE"}[s.kind] + " PRIMARY KEY, id integer)")
		s.fails(s.write(with{"table": "caseless", "mode": "upsert", "keys": []string{"name"}}, sdktest.Table(people, `1, "a"`, `2, "A"`)), "row 2")
	}
}

func nothingLost(s server) {
	const servers, all = "postgres mysql", "postgres mysql sqlite"
	if s.kind == "postgres" {
		s.exec("CREATE DOMAIN cents AS numeric(10,2)")
	}
	for i, c := range []struct{ kinds, declared, typ, good, bad string }{
		{servers, "numeric(10,2)", "decimal", "1.230", "1.234"},
		{servers, "numeric(10,2)", "float", "1.25", "0.30000000000000004"},
		{servers, "numeric(4,2)", "int", "99", "100"},
		{servers, "smallint", "int", "1", "40000"},
		{servers, "timestamp(0)", "timestamp", `"2026-01-01T00:00:01Z"`, `"2026-01-01T00:00:01.5Z"`},
		{servers, "time(0)", "text", `"09:30:00"`, `"09:30:00.5"`},
		{servers, "varchar(2)", "text", `"éé"`, `"ab "`},
		{servers, "float(10)", "float", "0.1", "0.123456789"},
		{all, "integer", "decimal", "1.0", "1.5"},
		{all, "integer", "text", `"123"`, `"0123"`},
		{all, "integer", "text", `"-5"`, `"+5"`},
		{all, "integer", "text", `"0"`, `" 5"`},
		{all, "bigint", "text", `"12000"`, `"12E3"`},
		{all, "bigint", "json", `"7"`, `"7.0"`},
		{all, "numeric(10,2)", "text", `"1.50"`, `"01.50"`},
		{all, "double precision", "text", `"1.50"`, `"007"`},
		{"postgres", "integer[]", "list<text>", `["1"]`, `["01"]`},
		{all, "double precision", "int", "9007199254740992", "9007199254740993"},
		{all, "double precision", "decimal", "0.1", "0.12345678901234567891"},
		{all, "double precision", "text", `"1e-300"`, `"1e-400"`},
		{all, "date", "timestamp", `"2026-01-01T00:00:00Z"`, `"2026-01-01T12:00:00Z"`},
		{all, "timestamp", "text", `"2026-01-01T00:00:00+01:00"`, `"2026-01-01T00:00:00.0000001Z"`},
		{"postgres", "cents[]", "list<decimal>", "[1.23]", "[1, 1.234]"},
		{"postgres", "numeric(5,-2)", "int", "1200", "1250"},
		{"postgres", "interval(1)", "text", `"1.5 seconds"`, `"1.55 seconds"`},
		{"postgres", "text", "text", `"a"`, `"a\u0000"`},
		{"postgres", "uuid", "text", `"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`, `"x"`},
		{"mysql", "enum('a','it''s')", "text", `"it's"`, `"1"`},
		{"mysql", "bigint unsigned", "decimal", "18446744073709551615", "-1"},
		{"mysql", "double(6,2)", "float", "1.25", "1.255"},
		{"mysql", "year", "int", "1970", "70"},
		{"mysql", "binary(2)", "bytes", `"AAA="`, `"AA=="`},
		{"mysql", "varchar(9) CHARACTER SET latin1", "text", `"é"`, `"😀"`},
		{"mysql", "tinytext", "text", `"a"`, `"a` + strings.Repeat(" ", 300) + `"`},
		{"sqlite", "numeric(40,20)", "decimal", "1.25", "0.12345678901234567891"},
		{"sqlite", "string", "text", `"7"`, `"007"`},
	} {
		if name := fmt.Sprint("exact", i); strings.Contains(c.kinds, s.kind) {
			s.Run(c.declared, func(t *testing.T) {
				s := server{t, s.kind, s.url, s.db}
				s.exec("CREATE TABLE " + name + " (amount " + c.declared + ")")
				s.ok(s.write(with{"table": name}, sdktest.Table("amount:"+c.typ, c.good)))
				cause := "amount"
				if strings.Contains(c.declared, "latin1") && !s.isMariaDB() {
					cause = "latin1" // MySQL names no column
				}
				s.fails(s.write(with{"table": name}, sdktest.Table("amount:"+c.typ, c.good, c.bad)), cause, "row 2")
				s.gives("SELECT count(*) FROM "+name, "1")
			})
		}
	}
}

// permits is a node whose permits a test can watch and answer.
type permits struct {
	sdk.Node
	sdk.Op
	answer func(asked []sdk.Effect) error
	asked  []sdk.Effect
}

func (p *permits) Run(ctx context.Context, op sdk.Op) error {
	p.Op = op
	return p.Node.Run(ctx, p)
}

func (p *permits) Permit(_ context.Context, effect sdk.Effect) error {
	p.asked = append(p.asked, effect)
	return p.answer(p.asked)
}

// interrupted writes rows, and is refused or cancelled when only its commit is left. It returns the effect that was declared.
func interrupted(t *testing.T, settings string, dir string, cancels bool) sdk.Effect {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	typ := sqlwrite.Type()
	node, _ := typ.New([]byte(settings))
	p := &permits{Node: node, answer: func(asked []sdk.Effect) error {
		if len(asked) == 2 && cancels {
			cancel()
		} else if len(asked) == 2 {
			return errors.New("refused")
		}
		return nil
	}}
	typ.New = func([]byte) (sdk.Node, error) { return p, nil }
	if _, err := sdktest.Run(ctx, typ, sdktest.Case{Rows: numbered(1200, "new"), Info: sdk.Info{Dir: dir}}); err == nil || len(p.asked) != 2 {
		t.Fatalf("got %v after %d permits", err, len(p.asked))
	}
	return p.asked[1]
}

func undone(s server) {
	s.exec("CREATE TABLE undone (id integer PRIMARY KEY, name varchar(9) NOT NULL)", "INSERT INTO undone VALUES (0, 'old')")
	tables := "SELECT count(*) FROM information_schema.tables"
	if s.kind == "sqlite" {
		tables = "SELECT count(*) FROM sqlite_schema"
	}
	before, err := s.query(tables)
	s.ok(err)
	for _, mode := range []string{"append", "replace", "upsert"} {
		settings := with{"table": "undone", "mode": mode, "keys": []string{"id"}, "create": true}
		s.fails(s.write(settings, numbered(2500, "new", "2501, null")), "sql: ", "name")
		for _, settings["table"] = range []string{"undone", "unborn"} {
			for _, cancels := range []bool{false, true} {
				if effect := interrupted(s.T, s.settings(settings), "", cancels); (effect == sdk.Unrepeatable) != (mode == "append") {
					s.Errorf("%s has the effect %d", mode, effect)
				}
			}
		}
		s.gives("SELECT * FROM undone", `0, "old"`)
	}
	s.fails(s.write(with{"table": "undone"}, numbered(1234, "new", `0, "again"`)), "row 1235")
	if after, _ := s.query(tables); after != before {
		s.Errorf("the tables went from %s to %s", before, after)
	}
	switch s.kind {
	case "mysql":
		s.exec("CREATE TABLE plain (id integer, name text) ENGINE = MyISAM")
		s.fails(s.write(with{"table": "plain"}, numbered(1, "a")), "MyISAM")
	case "postgres":
		s.fails(s.write(with{"table": strings.Repeat("n", 64), "create": true}, numbered(1, "a")), "63 bytes")
	case "sqlite":
		s.exec("CREATE TABLE lossy (id UNIQUE ON CONFLICT IGNORE, name)")
		s.fails(s.write(with{"table": "lossy"}, numbered(1, "a", `1, "b"`)), "row 2")
	}
}

func atOnce(s server) {
	if s.kind == "sqlite" {
		s.url += " that is missing"
	}
	for _, mode := range []string{"append", "replace"} {
		var sinks sync.WaitGroup
		errs := make([]error, 4)
		for i := range errs {
			sinks.Go(func() { errs[i] = s.write(with{"table": "shared", "mode": mode, "create": true}, numbered(1500, "a")) })
		}
		sinks.Wait()
		s.ok(errors.Join(errs...))
		s.gives("SELECT count(*) FROM shared", map[string]string{"append": "6000", "replace": "1500"}[mode])
	}
}

func TestLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	s := server{T: t, url: "sqlite:" + dir + "/new/shop.db"}
	_, err := s.query("SELECT 1")
	s.fails(err, "fileNotFound")
	s.fails(s.write(with{"table": "t"}, numbered(1, "a")), "fileNotFound")
	s.fails(s.write(with{"table": "t", "create": true}, sdktest.Table("a:int, A:int", "1, 2")), "duplicate column")
	for _, cancels := range []bool{false, true} {
		interrupted(t, `{"url": "sqlite:new/shop.db", "table": "t", "create": true}`, dir, cancels)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
	s.ok(s.write(with{"table": "t", "create": true}, numbered(1, "a")))
	if left, _ := os.ReadDir(dir); !slices.EqualFunc(left, []string{"new"}, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
		t.Errorf("%v is left", left)
	}
}
