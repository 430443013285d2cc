package message

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv/standin"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// sent lists each mail's recipients, text and attachments, or says why there is none.
func sent(t *testing.T, given sdktest.Case, settings string) (got string) {
	server := standin.NewSMTP(t)
	given.Settings = byEmail(server, `"security": "none", "toColumn": "to"`, ", "+settings)
	problems, err := sdktest.Check(Type(), given)
	if err == nil && len(problems) == 0 {
		_, err = sdktest.Run(t.Context(), Type(), given)
	}
	for _, mail := range server.Mails() {
		got += fmt.Sprint(mail.To, mail.Parts)
	}
	if got == "" {
		return fmt.Sprint(problems, err)
	}
	return got
}

func TestEachGroupGetsOnlyItsOwnRows(t *testing.T) {
	given := sdktest.Case{
		Rows:   sdktest.Table("team:text, to:text, id:int, gap:int", `"b", "b@x.test", 1, 1`, `"a", "a@x.test", 2, null`, `"b", "b@x.test", 3, 1`),
		Tables: map[string]*table.Batch{"bills": sdktest.Table("id:int", "3", "2", "1", "4")},
	}
	const byTeam = `"per": "group", "groupBy": ["team"], "text": "{{ row.team }} {{ rows | length }}"`
	for settings, want := range map[string]string{
		byTeam + `, "attach": [{"name": "{{ row.team }}.csv"}]`: "[b@x.test] map[b.csv:team,to,id,gap\nb,b@x.test,1,1\nb,b@x.test,3,1\n text/plain:b 2]" +
			"[a@x.test] map[a.csv:team,to,id,gap\na,a@x.test,2,\n text/plain:a 1]",
		byTeam + `, "attach": [{"name": "b.csv", "table": "bills", "keys": ["id"]}]`: "[b@x.test] map[b.csv:id\n3\n1\n text/plain:b 2][a@x.test] map[b.csv:id\n2\n text/plain:a 1]",
		byTeam + `, "attach": [{"name": "b.csv", "table": "bills"}]`:                 "those of the others too",
		byTeam + `, "maxMessages": 1`:                                                "2 groups are more than maxMessages",
		`"per": "group", "groupBy": ["gap"]`:                                         `row 2 has no value in "gap"`,
		`"per": "group", "groupBy": ["taem"]`:                                        `no column "taem"`,
		`"per": "group"`:                                                             "go together",
	} {
		if got := sent(t, given, settings); !strings.Contains(got, want) {
			t.Errorf("%s gave %q", settings, got)
		}
	}
	given.Rows = sdktest.Table("team:text, to:text", `"a", "a@x.test"`, `"a", "b@x.test"`)
	if got := sent(t, given, byTeam); !strings.Contains(got, `group 1 has rows for both "a@x.test" and "b@x.test"`) {
		t.Error(got)
	}
}

func TestOnlyAFileThatTheRunWroteIsAttached(t *testing.T) {
	given := sdktest.Case{
		Rows: sdktest.Table("team:text, to:text", `"a", "a@x.test"`, `"b", "b@x.test"`),
		Tables: map[string]*table.Batch{
			"saved": sdktest.Table("rows:int, target:text", `1, "a.csv"`, `1, "./b.csv"`), "data": sdktest.Table("target:text", `"private.csv"`),
		},
		Info: sdk.Info{Dir: t.TempDir(), Wires: []sdk.Wire{{Handle: "saved", AfterSink: true}, {Handle: "data"}}},
	}
	for _, name := range []string{"a", "b", "private"} {
		if err := os.WriteFile(given.Info.Path(name+".csv"), []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for attach, want := range map[string]string{
		`"file": "{{ row.team }}.csv"`:                        "[a@x.test] map[a.csv:a text/plain:t][b@x.test] map[b.csv:b text/plain:t]",
		`"file": "a.csv", "name": "all.csv", "allRows": true`: "[a@x.test] map[all.csv:a text/plain:t][b@x.test] map[all.csv:a text/plain:t]",
		`"file": "a.csv"`:                                     "both a@x.test and b@x.test would get a.csv",
		`"file": "private.csv"`:                               `no node that is wired to this one has written "private.csv"`,
	} {
		if got := sent(t, given, `"per": "row", "text": "t", "attach": [{`+attach+`}]`); !strings.Contains(got, want) {
			t.Errorf("%s gave %q", attach, got)
		}
	}
}
