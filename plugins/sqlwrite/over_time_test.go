package sqlwrite_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func evolving(s server) {
	const servers, all = "postgres mysql", "postgres mysql sqlite"
	// A want that starts with ! is a failure, after which the column is as it was.
	for i, c := range []struct{ kinds, declared, stored, typ, next, want string }{
		{all, "integer", "10", "decimal", "10.5", "10|10.5"},
		{all, "integer", "10", "float", "0.25", "10|0.25"},
		{all, "integer", "10", "int", "5000000000", "10|5000000000"},
		{all, "integer", "10", "text", `"ten"`, "!"},
		{all, "date", "'2026-01-01'", "datetime", `"2026-01-02 09:30:00"`, `"2026-01-01 00:00:00"|"2026-01-02 09:30:00"`},
		{"postgres sqlite", "date", "'2026-01-01'", "timestamp", `"2026-01-02T09:30:00Z"`, `"2026-01-01T00:00:00Z"|"2026-01-02T09:30:00Z"`},
		{all, "numeric(4,2)", "1.25", "decimal", "1234.125", "1.25|1234.125"},
		{all, "varchar(2)", "'ab'", "text", `"ééééé"`, `"ab"|"ééééé"`},
		{servers, "bigint", "1", "decimal", "99999999999999999999", "1|99999999999999999999"},
		{"postgres", "real", "0.1", "float", "0.123456789", "0.1|0.123456789"},
		{"postgres", "timestamp(0)", "'2026-01-01'", "datetime", `"2026-01-02 09:30:00.5"`, `"2026-01-01 00:00:00"|"2026-01-02 09:30:00.5"`},
		{"mysql", "datetime NOT NULL DEFAULT CURRENT_TIMESTAMP", "'2026-01-01'", "datetime", `"2026-01-02 09:30:00.5"`, `"2026-01-01 00:00:00"|"2026-01-02 09:30:00.5"`},
		{"mysql", "tinyint unsigned", "200", "int", "-1", "200|-1"},
		{"mysql", "tinytext", "'a'", "text", `"` + strings.Repeat("é", 200) + `"`, `"a"|"` + strings.Repeat("é", 200) + `"`},
		{"mysql", "float", "0.1", "float", "0.123456789", "!"},
	} {
		name := fmt.Sprint("grows", i)
		if !strings.Contains(c.kinds, s.kind) {
			continue
		}
		s.exec("CREATE TABLE "+name+" (id integer PRIMARY KEY, v "+c.declared+")", "INSERT INTO "+name+" VALUES (1, "+c.stored+")")
		err := s.write(with{"table": name, "create": true}, sdktest.Table("id:int, v:"+c.typ, "2, "+c.next))
		if c.want == "!" {
			s.fails(err, "badInput")
			continue
		}
		got, unread := s.query("SELECT v FROM " + name + " ORDER BY id")
		// A column's scale pads its numbers.
		if got = regexp.MustCompile(`(?m)(\.\d*[1-9])0+$|\.0+$`).ReplaceAllString(got, "$1"); errors.Join(err, unread) != nil || !strings.HasSuffix(got, "\n"+strings.ReplaceAll(c.want, "|", "\n")) {
			s.Errorf("%s and %s gave %v, %v\n%s", c.declared, c.next, err, unread, got)
		}
	}

	s.exec("CREATE TABLE grows (id integer PRIMARY KEY, n smallint NOT NULL DEFAULT 7 CHECK (n > 0), old varchar(9))", "INSERT INTO grows VALUES (1, 1, 'x')")
	upsert := with{"table": "grows", "create": true, "mode": "upsert", "keys": []string{"id"}}
	s.fails(s.write(upsert, sdktest.Table("id:int, n:decimal, lost:int", "2, -0.5, 1")), "sql: ")
	if s.kind != "mysql" {
		s.gives("SELECT * FROM grows", `1, 1, "x"`)
	}
	s.ok(s.write(upsert, sdktest.Table("id:int, n:decimal, new:text", `2, 2.5, "é"`)))
	s.ok(s.write(upsert, sdktest.Table("id:int", "3")))
	s.gives("SELECT id, old, grows.new FROM grows WHERE n IN (1, 2.5, 7) ORDER BY id", "1, \"x\", null\n2, null, \"é\"\n3, null, null")
	s.fails(s.write(upsert, sdktest.Table("id:int, n:int", "4, null")), "sql: ")
}

func history(s server) {
	settings := with{"table": "tiers", "create": true, "mode": "history", "keys": []string{"id"}, "onMissing": "close"}
	load := func(day int, rows ...string) error { return s.writeOn(day, settings, sdktest.Table(people, rows...)) }
	// Each version is its id, its name and its days.
	holds := func(want string) {
		s.Helper()
		got, err := s.query("SELECT id, name, valid_from, valid_to FROM tiers ORDER BY id, valid_from")
		_, got, _ = strings.Cut(got, "\n")
		if got = regexp.MustCompile(`2026-01-0|[ T]00:00:00Z?|[",]`).ReplaceAllString(got, ""); err != nil || got != strings.ReplaceAll(want, "|", "\n") {
			s.Errorf("got %v\n%s\nwant %s", err, got, want)
		}
	}
	s.ok(load(1, `1, "gold"`, `2, "tin"`, `3, null`))
	for range 2 {
		s.ok(load(3, `1, "gold"`, `2, "Tin"`, `4, "new"`))
		holds("1 gold 1 null|2 tin 1 3|2 Tin 3 null|3 null 1 3|4 new 3 null")
	}
	s.fails(load(2, `1, "late"`), "history: ", "2026-01-02T00:00:00Z")
	s.ok(load(3, `1, "gold "`, `2, "silver"`, `3, null`))
	holds("1 gold 1 3|1 gold  3 null|2 tin 1 3|2 silver 3 null|3 null 1 null")
	s.ok(load(3, `1, "gold"`, `2, "silver"`))
	s.ok(load(4, `1, "gold"`, `2, "silver"`, `3, null`))
	const fourth = "1 gold 1 null|2 tin 1 3|2 silver 3 null|3 null 1 3|3 null 4 null"
	holds(fourth)
	s.fails(load(5), "empty: ")
	settings["onMissing"], settings["onNull"] = "keep", "keep"
	s.ok(load(5, "1, null"))
	holds(fourth)
	s.ok(s.writeOn(6, settings, sdktest.Table(people+", tags:json", `1, null, {"a":1}`)))
	s.ok(s.writeOn(7, settings, sdktest.Table(people+", tags:json", `1, null, {"a":1}`)))
	settings["onMissing"], settings["allowEmpty"] = "close", true
	s.ok(s.writeOn(8, settings, nil))
	holds("1 gold 1 6|1 gold 6 8|2 tin 1 3|2 silver 3 8|3 null 1 3|3 null 4 8")

	s.fails(s.writeOn(9, settings, sdktest.Table("id:int, Valid_From:int", "1, 1")), "columns: ", "rename")
	s.exec("CREATE TABLE timeless (id integer PRIMARY KEY)")
	settings["table"] = "timeless"
	s.fails(s.writeOn(9, settings, sdktest.Table("id:int", "1")), "columns: ", "no history")
}

func missingAndNull(s server) {
	settings := with{"table": "s", "create": true, "mode": "upsert", "keys": []string{"id"}, "onMissing": "delete", "onNull": "keep"}
	s.ok(s.write(settings, numbered(3, "a")))
	s.ok(s.write(settings, sdktest.Table(people, "1, null", `3, ""`, "4, null")))
	const want = "1, \"a\"\n3, \"\"\n4, null"
	s.gives("SELECT * FROM s ORDER BY id", want)
	for _, none := range []*table.Batch{nil, numbered(0, "")} {
		s.fails(s.write(settings, none), "empty: ")
	}
	s.gives("SELECT * FROM s ORDER BY id", want)
	settings["allowEmpty"] = true
	s.ok(s.write(settings, numbered(0, "")))
	s.gives("SELECT * FROM s", "")
}
