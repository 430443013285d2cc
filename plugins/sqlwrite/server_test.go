package sqlwrite_test

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/weft/weft/internal/testenv/mysqltest"
	"github.com/weft/weft/internal/testenv/pgtest"
	"github.com/weft/weft/plugins/sqlquery"
	"github.com/weft/weft/plugins/sqlwrite"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// TestDatabases tries both nodes, since each needs the other and the servers are slow to start.
func TestDatabases(t *testing.T) {
	starts := map[string]func(*testing.T) (url, driver, dsn, port string){
		"postgres": func(t *testing.T) (_, _, _, _ string) {
			s := pgtest.ForTest(t)
			s.Listen(t)
			return s.URL, "pgx", s.URL, s.Port
		},
		"mysql": func(t *testing.T) (_, _, _, _ string) {
			s := mysqltest.MySQL.ForTest(t)
			return s.URL, "mysql", s.DSN, s.Port
		},
		"mariadb": func(t *testing.T) (_, _, _, _ string) {
			s := mysqltest.MariaDB.ForTest(t)
			return s.URL, "mysql", s.DSN, s.Port
		},
		"sqlite": func(t *testing.T) (_, _, _, _ string) {
			file := filepath.Join(t.TempDir(), "a #b%.db")
			return "sqlite:" + file, "sqlite", file, ""
		},
	}
	// Each server's defaults are as unhelpful as they can be.
	defaults := map[string]string{
		"postgres": `ALTER ROLE weft SET TimeZone = 'Asia/Kolkata'; ALTER ROLE weft SET DateStyle = 'German';
			ALTER ROLE weft SET bytea_output = 'escape'; ALTER ROLE weft SET extra_float_digits = -5; ALTER ROLE weft SET IntervalStyle = sql_standard`,
		"mysql":  "SET GLOBAL sql_mode = '', GLOBAL sql_select_limit = 100, SESSION sql_mode = '', SESSION time_zone = '+05:30'",
		"sqlite": "CREATE TABLE first (n)",
	}
	for name, start := range starts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kind := strings.Replace(name, "mariadb", "mysql", 1)
			url, driver, dsn, port := start(t)
			db, err := sql.Open(driver, dsn)
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			db.SetMaxOpenConns(1)
			server{t, kind, url, db}.exec(defaults[kind])
			for name, test := range map[string]func(server){
				"round trip": roundTrip, "modes": modes, "keys": keys, "nothing lost": nothingLost, "undone": undone, "at once": atOnce,
				"values": values, "parameters": parameters, "read only": readOnly, "cursor": cursor, "cancel": cancelQuery, "own table": ownTable,
				"evolving": evolving, "history": history, "missing and null": missingAndNull, "statements": statements, "zones": zones, "set-ups": setUps, "lost": lostConnection,
			} {
				t.Run(name, func(t *testing.T) { test(server{t, kind, url, db}) })
			}
			if port != "" {
				t.Run("sign in", func(t *testing.T) { signIn(server{t, kind, url, db}, port) })
			}
			if kind == "postgres" {
				t.Run("copy formats", func(t *testing.T) { copyFormats(server{t, kind, url, db}) })
			}
		})
	}
}

type server struct {
	*testing.T
	kind, url string
	db        *sql.DB
}

func (s server) isMariaDB() bool { return strings.Contains(s.Name(), "/mariadb") }

type with = map[string]any

func (s server) exec(statements ...string) {
	s.Helper()
	for _, statement := range statements {
		if _, err := s.db.Exec(statement); err != nil {
			s.Fatalf("%s: %v", statement, err)
		}
	}
}

func (s server) settings(more with) string {
	all := with{"url": s.url}
	maps.Copy(all, more)
	text, _ := json.Marshal(all)
	return string(text)
}

func (s server) write(settings with, rows *table.Batch) error {
	_, err := sdktest.Run(s.Context(), sqlwrite.Type(), sdktest.Case{Settings: s.settings(settings), Rows: rows, BatchRows: 700})
	return err
}

// writeOn writes in a run that is scheduled for a day of January 2026.
func (s server) writeOn(day int, settings with, rows *table.Batch) error {
	info := sdk.Info{Run: sdk.Run{ScheduledAt: time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC)}}
	_, err := sdktest.Run(s.Context(), sqlwrite.Type(), sdktest.Case{Settings: s.settings(settings), Rows: rows, Info: info})
	return err
}

func (s server) query(query string, params ...table.Named) (string, error) {
	result, err := sdktest.Run(s.Context(), sqlquery.Type(), sdktest.Case{Settings: s.settings(with{"query": query}), Info: sdk.Info{Params: params}})
	return sdktest.Format(result.Out()), err
}

// gives checks the rows of a query, a line each.
func (s server) gives(query, want string, params ...table.Named) {
	s.Helper()
	got, err := s.query(query, params...)
	if _, rows, _ := strings.Cut(got, "\n"); err != nil || rows != want {
		s.Errorf("%s gave %v\n%s\nwant\n%s", query, err, got, want)
	}
}

func (s server) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// fails checks an error, written as its code, a colon and its message.
func (s server) fails(err error, parts ...string) {
	s.Helper()
	failure, _ := errors.AsType[*sdk.Failure](err)
	failure = cmp.Or(failure, &sdk.Failure{})
	for _, part := range parts {
		if !strings.Contains(failure.Code+": "+failure.Message, part) {
			s.Errorf("got the error %q, %v; want %q in it", failure.Code, err, part)
		}
	}
}
