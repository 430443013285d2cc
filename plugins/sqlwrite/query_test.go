package sqlwrite_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/plugins/sqlquery"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func values(s server) {
	// A value that is wanted after a ! is refused with those words.
	for i, c := range map[string][]struct{ declared, literal, want string }{
		"postgres": {
			{"numeric(10,2)", "1.5", "decimal\n1.50"},
			{"numeric(65,30)", "100000000.5", "decimal\n100000000.5"},
			{"interval", "'-26 hours'", "text\n\"-26:00:00\""},
			{"interval", "make_interval(days => -1, hours => -2)", "text\n\"-1 days -02:00:00\""},
			{"timestamptz", "'9999-12-31 23:59:59Z'", "timestamp\n\"9999-12-31T23:59:59Z\""},
			{"timestamptz[]", "'{1800-01-01 00:00Z}'", "list<timestamp>\n[\"1800-01-01T00:00:00Z\"]"},
			{"timestamptz", "'infinity'", "!infinity"},
			{"numeric", "'NaN'", "!NaN"},
			{"numeric", "1e38", "!38 digits"},
			{"real", "0.1", "float\n0.1"},
			{"float8", "'-Infinity'", "float\n\"-Infinity\""},
			{"timestamptz", "'2026-01-01 00:00+05:45'", "timestamp\n\"2025-12-31T18:15:00Z\""},
			{"timestamp", "'2026-07-01 00:30'", "datetime\n\"2026-07-01 00:30:00\""},
			{"timestamp", "'infinity'", "!infinity"},
			{"date", "'0044-03-15 BC'", "!BC"},
			{"uuid[]", "'{A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11}'", "list<text>\n[\"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11\"]"},
			{"bytea[]", `ARRAY['\x00ff'::bytea, NULL]`, "list<bytes>\n[\"AP8=\",null]"},
			{"int[]", "'{{1},{2}}'", "!dimensions"},
			{"jsonb", `'{"n": 12345678901234567890.10}'`, "json\n{\"n\":12345678901234567890.10}"},
		},
		"mysql": {
			{"decimal(10,2)", "1.5", "decimal\n1.50"},
			{"decimal(65,0)", strings.Repeat("9", 39), "!38 digits"},
			{"decimal(65,30)", "100000000", "decimal\n100000000"},
			{"bigint unsigned", "18446744073709551615", "decimal\n18446744073709551615"},
			{"tinyint(1)", "5", "int\n5"},
			{"float", "0.1", "float\n0.1"},
			{"bit(12)", "258", "decimal\n258"},
			{"timestamp(3) NULL", "'2026-01-01 05:30:00.5'", "timestamp\n\"2026-01-01T00:00:00.5Z\""},
			{"datetime", "'2026-07-01 00:30'", "datetime\n\"2026-07-01 00:30:00\""},
			{"datetime", "'0000-00-00'", "!0000-00-00"},
			{"date", "'2026-00-01'", "!2026-00-01"},
			{"time", "'-100:00:01'", "text\n\"-100:00:01\""},
			{"varchar(3) COLLATE utf8mb4_bin", "'é'", "text\n\"é\""},
		},
		"sqlite": {
			{"decimal(10,2)", "1.5", "decimal\n1.50"},
			{"decimal(10,2)", "3", "decimal\n3.00"},
			{"integer", "'n/a'", "!n/a"},
			{"integer", "1.5", "!1.5"},
			{"text", "x'00'", "!bytes"},
			{"text", "CAST(x'ff' AS text)", "!UTF-8"},
			{"boolean", "2", "!2"},
			{"datetime", "'2026-01-01T05:30:00+05:30'", "timestamp\n\"2026-01-01T00:00:00Z\""},
			{"datetime", "'2026-07-01T00:30:00Z'", "timestamp\n\"2026-07-01T00:30:00Z\""},
			{"timestamp", "'2026-07-01 00:30'", "datetime\n\"2026-07-01 00:30:00\""},
			{"timestamptz", "'2026-07-01 00:30'", "timestamp\n\"2026-07-01T00:30:00Z\""},
			{"datetime", "'2026-07-01 02:30:00 +0200 CEST m=+1.5'", "timestamp\n\"2026-07-01T00:30:00Z\""},
			{"datetime", "1767225600", "!1767225600"},
			{"date", "'2026-01-01 12:00'", "!cut short"},
		},
	}[s.kind] {
		name := fmt.Sprint("value", i)
		s.exec("CREATE TABLE "+name+" (v "+c.declared+")", "INSERT INTO "+name+" VALUES ("+c.literal+")")
		got, err := s.query("SELECT v FROM " + name)
		if why, refused := strings.CutPrefix(c.want, "!"); refused {
			s.fails(err, `badInput: column "v", row 1`, why)
		} else if err != nil || got != "v:"+c.want {
			s.Errorf("%s %s gave %v\n%s", c.declared, c.literal, err, got)
		}
	}
	if got, err := s.query("SELECT 1 AS a, 2 AS a, 3 AS a_2, 4 AS a"); err != nil || got != "a:int, a_3:int, a_2:int, a_4:int\n1, 2, 3, 4" {
		s.Errorf("got %v\n%s", err, got)
	}
	switch s.kind {
	case "sqlite":
		s.gives("SELECT 1 UNION ALL SELECT 1.5", "1\n1.5")
		_, err := s.query("SELECT 1 AS v UNION ALL SELECT 'a'")
		s.fails(err, `column "v", row 2`)
		_, err = s.query(`SELECT "misspelt" FROM first`)
		s.fails(err, "no such column")
	case "postgres":
		_, err := s.query("SELECT 1 / (50000 - n) FROM generate_series(1, 50000) n")
		s.fails(err, "division by zero")
	case "mysql":
		for _, query := range []string{"SELECT CAST('12 kg' AS SIGNED)", "SELECT STR_TO_DATE('x', '%Y')", "SELECT CAST(1000 AS DECIMAL(3, 1))"} {
			_, err := s.query(query)
			s.fails(err, "sql: the server cut a value short, changed it or made it null")
		}
		_, err := s.query("SELECT group_concat(repeat('a', 9999)) FROM information_schema.collations")
		s.fails(err, "cut a value short")
		s.exec("CREATE PROCEDURE one() SELECT 1", "CREATE PROCEDURE two() BEGIN SELECT 1; SELECT 2; END")
		s.gives("CALL one()", "1")
		_, err = s.query("CALL two()")
		s.fails(err, "more than one table")
	}
}

func parameters(s server) {
	rows := sdktest.Table("id:int, name:text, day:date, at:timestamp, price:decimal",
		`1, "'; --", "2026-01-01", "2026-01-01T10:00:00Z", 1.25`, `2, "b", "2026-01-02", "2026-01-01T10:00:00.5Z", 2.50`)
	s.ok(s.write(with{"table": "bound", "create": true}, rows))
	for i, field := range rows.Schema() {
		p, list := table.Named{Name: "p", Value: rows.Column(i).Value(0)}, table.Named{Name: "list", Value: table.ListValue(rows.Column(i))}
		s.gives("SELECT id FROM bound WHERE "+field.Name+" = :p AND ':p' <> '' AND "+field.Name+" IN (:list); -- :q", "1", p, list)
		list.Value = table.ListValue(rows.Column(i).Slice(0, 0))
		s.gives("SELECT count(*) FROM bound WHERE "+field.Name+" IN (:list)", "0", list)
		s.gives("SELECT count(*) FROM bound WHERE "+field.Name+" NOT IN (:list)", "2", list)
	}
	s.gives("SELECT price FROM bound WHERE price < 10 ORDER BY id", "1.25\n2.50")
	zone := time.FixedZone("", 13*60*60)
	result, err := sdktest.Run(s.Context(), sqlquery.Type(), sdktest.Case{
		Settings: s.settings(with{"query": "SELECT id FROM bound WHERE day = :run.date AND at < :run.scheduledAt AND at > :run.lastSuccessAt"}),
		Info:     sdk.Info{Run: sdk.Run{ScheduledAt: time.Date(2026, 1, 2, 0, 0, 0, 0, zone), LastSuccessAt: rows.Column(3).Value(0).Time()}},
	})
	if got := sdktest.Format(result.Out()); err != nil || got != "id:int\n2" {
		s.Errorf("got %v\n%s", err, got)
	}
}

func readOnly(s server) {
	s.ok(s.write(with{"table": "kept", "create": true}, numbered(1, "a")))
	for _, query := range []string{"DELETE FROM kept RETURNING id", "DROP TABLE kept", "COMMIT; DELETE FROM kept"} {
		_, err := s.query(query)
		s.fails(err, "sql: ")
		s.gives("SELECT id FROM kept", "1")
	}
}

func cancelQuery(s server) {
	ctx, cancel := context.WithTimeout(s.Context(), 300*time.Millisecond)
	defer cancel()
	endless := map[string]string{
		"postgres": "SELECT pg_sleep(1000)", "mysql": "SELECT sleep(1000)",
		"sqlite": "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r WHERE n = 1",
	}
	if _, err := sdktest.Run(ctx, sqlquery.Type(), sdktest.Case{Settings: s.settings(with{"query": endless[s.kind]})}); err == nil {
		s.Error("a cancelled query succeeded")
	}
}

// stalled is a source whose first batch is held up until something else is done.
type stalled struct {
	sdk.Node
	sdk.Op
	port          table.Writer
	meanwhile     func()
	rows, batches int
}

func (n *stalled) Run(ctx context.Context, op sdk.Op) error {
	n.Op = op
	return n.Node.Run(ctx, n)
}

func (n *stalled) Output(port string, schema table.Schema) (_ table.Writer, err error) {
	n.port, err = n.Op.Output(port, schema)
	return n, err
}

func (n *stalled) Write(batch *table.Batch) error {
	n.rows, n.batches = n.rows+batch.Len(), n.batches+1
	if n.batches == 1 {
		n.meanwhile()
	}
	return n.port.Write(batch)
}

func ownTable(s server) {
	const rows = 2500 // enough to spill
	replace := with{"table": "own", "mode": "replace", "create": true}
	s.ok(s.write(replace, numbered(rows, strings.Repeat("x", 5000))))
	typ := sqlquery.Type()
	node, _ := typ.New([]byte(s.settings(with{"query": "SELECT * FROM own"})))
	source := &stalled{Node: node, meanwhile: func() { s.ok(s.write(replace, numbered(1, "new"))) }}
	typ.New = func([]byte) (sdk.Node, error) { return source, nil }
	if _, err := sdktest.Run(s.Context(), typ, sdktest.Case{}); err != nil || source.rows != rows || source.batches < 5 {
		s.Errorf("got %d rows in %d batches, %v", source.rows, source.batches, err)
	}
	s.gives("SELECT name FROM own", `"new"`)
}
