package sqlwrite_test

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/plugins/sqlquery"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// cursorStep changes the table, whose name is T, and then runs the query. want is the ids given, or ! and a message.
type cursorStep struct{ sql, want string }

func cursor(s server) {
	insert := func(rows string) string { return "INSERT INTO T VALUES " + rows }
	times := map[string]string{"postgres": "timestamp(6)", "mysql": "datetime(6)", "sqlite": "datetime"}[s.kind]
	west := map[string]string{"postgres": "-05:00", "sqlite": "-05:00"}[s.kind]
	const ordered = "SELECT * FROM T WHERE v > :cursor ORDER BY id"
	for i, c := range []struct {
		name, typ, query string
		cursor           with
		state            table.Value
		steps            []cursorStep
	}{
		{name: "ties, late rows and the future", typ: times, cursor: with{"start": "2026-01-01"}, steps: []cursorStep{
			{insert("(1, '2025-01-01 00:00:00', 'a'), (2, '2026-01-01 10:00:00.5', 'a'), (3, '2026-01-01 09:00:00', 'a'), (4, NULL, 'a')"), "[2,3]"},
			{"", "[]"},
			{insert("(5, '2026-01-01 10:00:00.5', 'a'), (6, '2026-01-01 09:50:00.5', 'a'), (7, '2026-01-01 09:40:00', 'a')"), "[5,6]"},
			{insert("(8, '2062-01-01 00:00:00', 'a')"), "[8]"},
			{insert("(9, '2026-01-02 00:00:00', 'a')"), "[9]"},
			{"UPDATE T SET v = '2026-01-02 00:01:00' WHERE id = 2", "[2]"},
			{"", "[]"},
		}},
		{name: "never before its start", typ: times, cursor: with{"start": "2026-01-01 10:00:00"}, steps: []cursorStep{
			{insert("(1, '2026-01-01 09:59:00', 'a'), (2, '2026-01-01 10:01:00', 'a')"), "[2]"}, {"", "[]"},
		}},
		{name: "only the future", typ: times, cursor: with{"start": "2026-01-01"}, steps: []cursorStep{
			{insert("(1, '2062-01-01 00:00:00', 'a')"), "[1]"}, {"", "[]"}, {insert("(2, '2026-02-01 00:00:00', 'a')"), "[2]"},
		}},
		{name: "times as text", typ: "varchar(30)", cursor: with{"start": ""}, steps: []cursorStep{
			{insert("(1, '2026-01-01T10:00:00Z', 'a')"), "[1]"},
			{insert("(2, '2026-01-01T09:55:00Z', 'a'), (3, '2062-01-01T09:55:00Z', 'a')"), "[2,3]"},
			{insert("(4, '2026-01-01T11:00:00Z', 'a')"), "[4]"},
		}},
		{name: "text", typ: "varchar(30)", cursor: with{"start": ""}, steps: []cursorStep{
			{insert("(1, 'b19', 'a'), (2, 'b20', 'a')"), "[1,2]"}, {insert("(3, 'b20', 'a'), (4, 'b21', 'a')"), "[3,4]"}, {"", "[]"},
		}},
		{name: "dates", typ: "date", cursor: with{"start": "2026-01-01"}, steps: []cursorStep{
			{insert("(1, '2026-01-05', 'a')"), "[1]"}, {insert("(2, '2026-01-05', 'a')"), "[2]"}, {"", "[]"},
		}},
		{name: "decimals", typ: "decimal(10,2)", cursor: with{"start": 0}, steps: []cursorStep{
			{insert("(1, 1.25, 'a')"), "[1]"}, {insert("(2, 1.25, 'a')"), "[2]"}, {"", "[]"},
		}},
		{name: "twins, with >=", typ: "int", query: "SELECT * FROM T WHERE v >= :cursor", cursor: with{"start": 0}, steps: []cursorStep{
			{insert("(1, 4, 'a'), (1, 5, 'a'), (1, 5, 'a')"), "[1,1,1]"}, {"", "[]"}, {insert("(1, 5, 'a')"), "[1]"}, {"", "[]"},
		}},
		{name: "a number of lookBack", typ: "int", cursor: with{"start": 0, "lookBack": 3}, steps: []cursorStep{
			{insert("(1, 10, 'a')"), "[1]"}, {insert("(2, 7, 'a'), (3, 6, 'a')"), "[2]"},
		}},
		{name: "a row that changes in place, and a new column", typ: "int", cursor: with{"start": 0}, steps: []cursorStep{
			{insert("(1, 5, 'a'), (2, 5, 'a')"), "[1,2]"}, {"UPDATE T SET note = 'b' WHERE id = 2", "[]"},
			{"ALTER TABLE T ADD COLUMN more int", "[]"}, {insert("(3, 5, 'a', 1)"), "[3]"}, {"", "[]"},
		}},
		{name: "a first column that differs in each run", typ: "int", query: "SELECT id + :n AS id, v FROM T WHERE v > :cursor", cursor: with{"start": 0},
			steps: []cursorStep{{insert("(1, 5, 'a')"), "[1]"}, {"", "!cursor.key"}}},
		{name: "unless there is a key", typ: "int", query: "SELECT id + :n AS id, v, note FROM T WHERE v > :cursor", cursor: with{"start": 0, "key": []string{"note"}},
			steps: []cursorStep{{insert("(1, 5, 'a')"), "[1]"}, {"", "[]"}, {insert("(10, 5, 'b')"), "[12]"}}},
		{name: "a limit", typ: "int", query: "SELECT * FROM T WHERE v > :cursor ORDER BY v, id LIMIT 2", cursor: with{"start": 0}, steps: []cursorStep{
			{insert("(1, 1, 'a'), (2, 2, 'a'), (3, 2, 'a'), (4, 3, 'a')"), "[1,2]"}, {"", "[3]"}, {"", "!LIMIT of 2 is full"},
		}},
		{name: "a limit with no order", typ: "int", query: "SELECT * FROM T WHERE v > :cursor LIMIT 2", cursor: with{"start": 0}, steps: []cursorStep{
			{insert("(1, 1, 'a')"), "[1]"}, {insert("(2, 5, 'a'), (3, 4, 'a')"), "!put ORDER BY V, ascending"},
		}},
		{name: "a limit from the top", typ: "int", query: "SELECT * FROM T WHERE v > :cursor ORDER BY v DESC LIMIT 1", cursor: with{"start": 0, "lookBack": "none"},
			steps: []cursorStep{{insert("(1, 1, 'a'), (2, 2, 'a')"), "!put ORDER BY V, ascending"}}},
		{name: "a limit by another column", typ: "int", query: "SELECT * FROM T WHERE v > :cursor ORDER BY id LIMIT 2", cursor: with{"start": 0},
			steps: []cursorStep{{insert("(1, 9, 'a'), (2, 8, 'a'), (3, 1, 'a')"), "!put ORDER BY V, ascending"}}},
		{name: "a limit within brackets", typ: "int", query: "SELECT * FROM (SELECT * FROM T WHERE v > :cursor ORDER BY v, id DESC LIMIT 2) AS x ORDER BY v DESC",
			cursor: with{"start": 0}, steps: []cursorStep{{insert("(1, 1, 'a'), (2, 2, 'a'), (3, 3, 'a')"), "[2,1]"}, {"", "[3]"}}},
		{name: "a new row in a gone one's place", typ: "int", cursor: with{"start": 0}, steps: []cursorStep{
			{insert("(1, 5, 'a'), (1, 5, 'b')"), "[1,1]"}, {"DELETE FROM T WHERE note = 'a'", "[]"}, {insert("(1, 5, 'c')"), "!cursor.key"},
		}},
		{name: "times west of Greenwich", typ: strings.Replace(times, "timestamp(6)", "timestamptz", 1), cursor: with{"start": "2026-01-01"}, steps: []cursorStep{
			{insert("(1, '2026-01-05 10:00:00" + west + "', 'a')"), "[1]"}, {insert("(2, '2026-01-05 11:00:00" + west + "', 'a')"), "[2]"}, {"", "[]"},
		}},
		{name: "totals", typ: "int", query: "SELECT count(*), max(v) AS v FROM T WHERE v > :cursor", cursor: with{"start": 0}, steps: []cursorStep{
			{insert("(1, 1, 'a'), (2, 2, 'a')"), "[2]"}, {insert("(3, 3, 'a')"), "[1]"},
		}},
		{name: "a position with no notes", typ: "int", cursor: with{"start": 0, "lookBack": 5}, state: table.IntValue(7), steps: []cursorStep{
			{insert("(1, 6, 'a'), (2, 7, 'a')"), "[]"}, {insert("(3, 8, 'a')"), "[3]"}, {insert("(4, 8, 'a')"), "[4]"},
		}},
		{name: "one that stands in the future", typ: times, cursor: with{"start": "2026-01-01"}, state: table.TimestampValue(time.Date(2062, 1, 1, 0, 0, 0, 0, time.UTC)),
			steps: []cursorStep{{"", "!hides every new row"}}},
	} {
		named := strings.NewReplacer(" T ", fmt.Sprintf(" cursor%d ", i)).Replace
		s.exec(named("CREATE TABLE T (id int, v " + c.typ + ", note varchar(5))"))
		c.cursor["column"] = "V"
		info := sdk.Info{Run: sdk.Run{StartedAt: time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)}, State: table.Record{{Name: "V", Value: c.state}}}
		for n, step := range c.steps {
			if step.sql != "" {
				s.exec(named(step.sql))
			}
			info.Params = table.Record{{Name: "n", Value: table.IntValue(int64(n))}}
			result, err := sdktest.Run(s.Context(), sqlquery.Type(), sdktest.Case{
				Info: info, Settings: s.settings(with{"query": named(cmp.Or(c.query, ordered)), "cursor": c.cursor}),
			})
			if why, refused := strings.CutPrefix(step.want, "!"); refused {
				s.fails(err, why)
			} else if err != nil {
				s.Errorf("%s, step %d: %v", c.name, n+1, err)
			} else if got := table.ListValue(result.Out().Column(0)).String(); got != step.want {
				s.Errorf("%s, step %d: got %s, want %s", c.name, n+1, got, step.want)
			}
			info.State, info.Notes = result.State, result.Notes
		}
	}
}
