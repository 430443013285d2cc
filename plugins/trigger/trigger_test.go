package trigger

import (
	"strings"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

func run(t *testing.T, body string) (sdktest.Result, error) {
	return sdktest.Run(t.Context(), Type(), sdktest.Case{Info: sdk.Info{Trigger: []byte(body)}})
}

func TestRun(t *testing.T) {
	for body, want := range map[string]string{
		``:                                "",
		`[]`:                              "",
		`{"order": 17, "total": 42.50}`:   "order:int, total:decimal\n17, 42.50",
		`{"items": [{"a": 1}, {"a": 2}]}`: "items:json\n" + `[{"a":1},{"a":2}]`,
		`[{"z": 9007199254740993}, {"a": "2026-03-01"}]`: "z:int, a:text\n9007199254740993, null\nnull, \"2026-03-01\"",
	} {
		result, err := run(t, body)
		if got := sdktest.Format(result.Out()); err != nil || got != want {
			t.Errorf("%s gave %v\n%s", body, err, got)
		}
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	if _, err := run(t, "[{},\n1]"); err == nil || !strings.HasPrefix(err.Error(), "the trigger's JSON, line 2: expected a record") {
		t.Errorf("got %v", err)
	}
}
