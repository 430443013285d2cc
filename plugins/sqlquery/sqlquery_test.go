package sqlquery

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// The tests on real servers are beside those of sql-write.

func TestCheck(t *testing.T) {
	const cursor = `, "cursor": {"column": "id", "start": 0}`
	for settings, want := range map[string]string{
		`"query": "SELECT :regoin"`:                                            `did you mean "region"`,
		`"query": "SELECT :cursor"`:                                            `no parameter "cursor"`,
		`"query": "SELECT ':cursor'"` + cursor:                                 "does not use :cursor",
		`"query": "SELECT :cursor", "cursor": {"column": "id", "start": true}`: "start must be",
	} {
		info := sdk.Info{Params: table.Record{{Name: "region", Value: table.TextValue("north")}}}
		problems, err := sdktest.Check(Type(), sdktest.Case{Settings: `{"url": "sqlite:a.db", ` + settings + `}`, Info: info})
		if err != nil || len(problems) != 1 || !strings.Contains(problems[0].Message+problems[0].Hint, want) {
			t.Errorf("%s: %v, %v", settings, problems, err)
		}
	}
}

func TestCursorNeverMovesBack(t *testing.T) {
	info := sdk.Info{Dir: t.TempDir(), State: table.Record{{Name: "n", Value: table.IntValue(10)}}}
	if err := os.WriteFile(filepath.Join(info.Dir, "a.db"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]int64{"SELECT :cursor - 1 AS n": 10, "SELECT :cursor + 1 AS n": 11} {
		settings := `{"url": "sqlite:a.db", "query": "` + query + `", "cursor": {"column": "n", "start": 0}}`
		result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: settings, Info: info})
		if got, _ := result.State.Get("n"); err != nil || got.Int() != want {
			t.Errorf("%s left the cursor at %s, %v", query, got, err)
		}
	}
}
