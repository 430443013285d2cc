package sqlwrite_test

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/plugins/sqlquery"
	"github.com/weft/weft/plugins/sqlwrite"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

// zones relies on each server being in a zone other than UTC.
func zones(s server) {
	switch s.kind {
	case "postgres":
		s.exec("CREATE TABLE stamped (id int, at timestamptz, seen timestamp DEFAULT now())")
		s.ok(s.write(with{"table": "stamped"}, sdktest.Table("id:int", "1")))
		s.gives("SELECT round(extract(epoch FROM seen - (now() AT TIME ZONE 'UTC')) / 1800) FROM stamped", "11")
		s.url += "&timezone=America/New_York"
		s.gives("SELECT '2026-01-01 00:00Z'::timestamptz::timestamp", `"2025-12-31 19:00:00"`)
	case "mysql":
		// The clocks there show half past one twice on this day.
		const first, second = `"2026-11-01T05:30:00Z"`, `"2026-11-01T06:30:00Z"`
		s.exec("CREATE TABLE stamped (id int PRIMARY KEY, at timestamp NOT NULL, seen datetime DEFAULT CURRENT_TIMESTAMP)")
		for _, mode := range []string{"append", "upsert"} {
			settings := with{"table": "stamped", "mode": mode, "keys": []string{"id"}}
			s.ok(s.write(settings, sdktest.Table("id:int, at:timestamp", "1, "+first, "2, "+second)))
			s.gives("SELECT at FROM stamped ORDER BY id", first+"\n"+second)
			s.fails(s.write(settings, sdktest.Table("id:int, at:timestamp", "3, null")), `badInput: column "at", row 1`, "current time")
		}
		keep := with{"table": "stamped", "mode": "upsert", "keys": []string{"id"}, "onNull": "keep"}
		s.ok(s.write(keep, sdktest.Table("id:int, at:timestamp", "1, null", "2, null")))
		s.gives("SELECT at FROM stamped ORDER BY id", first+"\n"+second)
		s.fails(s.write(keep, sdktest.Table("id:int, at:timestamp", "3, null")), "badInput: ", "current time")
		s.gives("SELECT count(*) FROM stamped WHERE abs(timestampdiff(MINUTE, seen, NOW())) < 30 AND timestampdiff(HOUR, seen, UTC_TIMESTAMP()) > 2", "2")
		_, err := s.query("SELECT at FROM stamped WHERE seen < NOW()")
		s.fails(err, "timezone=UTC")
		s.url += "&timezone=UTC"
		s.gives("SELECT at FROM stamped WHERE id = 2 AND NOW() = UTC_TIMESTAMP()", second)
	}
}

func setUps(s server) {
	upsert := with{"table": "setup", "mode": "upsert", "keys": []string{"id"}, "create": true}
	switch s.kind {
	case "postgres":
		s.exec(`CREATE TABLE setup (id int PRIMARY KEY, name text); ALTER TABLE setup ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON setup USING (name = 'a');
			CREATE ROLE tenant LOGIN; GRANT ALL ON setup TO tenant;
			CREATE TABLE ruled (id int, name text); CREATE TABLE seen (id int); CREATE RULE copied AS ON INSERT TO ruled DO ALSO INSERT INTO seen VALUES (NEW.id);
			CREATE TABLE nulls (j jsonb, l jsonb[]); CREATE TABLE copies (LIKE nulls); INSERT INTO nulls VALUES ('null', '{"null",NULL}'), (NULL, NULL)`)
		tenant := server{s.T, s.kind, strings.Replace(s.url, "weft@", "tenant@", 1), s.db}
		tenant.ok(tenant.write(with{"table": "setup"}, numbered(2, "a")))
		tenant.ok(tenant.write(upsert, numbered(3, "a")))
		tenant.fails(tenant.write(with{"table": "setup"}, sdktest.Table(people, `9, "b"`)), "row-level security")
		s.ok(s.write(with{"table": "ruled"}, numbered(2, "a")))
		s.gives("SELECT (SELECT count(*) FROM setup), count(*) FROM seen", "3, 2")

		read, err := sdktest.Run(s.Context(), sqlquery.Type(), sdktest.Case{Settings: s.settings(with{"query": "SELECT * FROM nulls"})})
		s.ok(errors.Join(err, s.write(with{"table": "copies"}, read.Out())))
		s.gives("SELECT count(*) FROM (TABLE nulls INTERSECT TABLE copies) same", "2")
	case "mysql":
		s.exec("CREATE TABLE setup (id int PRIMARY KEY, name varchar(1), day date NOT NULL DEFAULT '0000-00-00', other date NOT NULL DEFAULT '0000-00-00')")
		if !s.isMariaDB() {
			s.exec("SET GLOBAL sql_require_primary_key = ON")
			defer s.exec("SET GLOBAL sql_require_primary_key = OFF")
		}
		s.ok(s.write(upsert, sdktest.Table(people+", day:date", `1, "longer", "2026-01-01"`)))
		s.ok(s.write(with{"table": "keyless", "create": true}, numbered(1, "a")))
		s.gives("SELECT * FROM keyless", `1, "a"`)

		header, row := "id:int", "1"
		for i := range 251 {
			header, row = header+fmt.Sprintf(", c%d:text", i), row+`, "some words"`
			if i >= 249 {
				upsert["table"] = "wide"
				s.ok(s.write(upsert, sdktest.Table(header, row)))
			}
		}
		s.gives("SELECT c0, c250 FROM wide", `"some words", "some words"`)
	}
}

func lostConnection(s server) {
	list := map[string]string{
		"postgres": "SELECT 'SELECT pg_terminate_backend(' || pid || ', 9000)' FROM pg_stat_activity WHERE state = 'idle in transaction'",
		"mysql":    "SELECT concat('KILL ', IS_USED_LOCK(CONCAT('weft ', HEX(CRC32('lost')))))",
	}[s.kind]
	if list == "" {
		return
	}
	s.exec("CREATE TABLE lost (id int PRIMARY KEY, name text)")
	typ := sqlwrite.Type()
	node, _ := typ.New([]byte(s.settings(with{"table": "lost"})))
	p := &permits{Node: node, answer: func(asked []sdk.Effect) error {
		if len(asked) == 2 {
			var kill string
			s.ok(s.db.QueryRow(list).Scan(&kill))
			s.exec(kill)
		}
		return nil
	}}
	typ.New = func([]byte) (sdk.Node, error) { return p, nil }
	_, err := sdktest.Run(s.Context(), typ, sdktest.Case{Rows: numbered(2, "a")})
	s.fails(err, "connection: the connection to the database was lost")
	s.gives("SELECT * FROM lost", "")
}
