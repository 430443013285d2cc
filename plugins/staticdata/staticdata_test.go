package staticdata

import (
	"strings"
	"testing"

	"github.com/weft/weft/sdk/sdktest"
)

func TestRun(t *testing.T) {
	for settings, want := range map[string]string{
		`{"rows": []}`: "",
		`{"columns": [{"name": "a"}, {"name": "A"}], "rows": [{"A": 1}, {}]}`:                                                                                                          "a:null, A:int\nnull, 1\nnull, null",
		`{"columns": [{"name": "n", "type": "decimal", "decimalMark": ","}, {"name": "z", "type": "text"}], "rows": [{"z": 7, "n": "1.234,50"}]}`:                                      "n:decimal, z:text\n1234.50, \"7\"",
		`{"columns": [{"name": "d", "type": "date", "dateOrder": "dmy"}, {"name": "m", "type": "datetime", "dateOrder": "mdy"}], "rows": [{"d": "3.4.2026", "m": "03/04/2026 9:30"}]}`: "d:date, m:datetime\n\"2026-04-03\", \"2026-03-04 09:30:00\"",
		`{"rows": [{"z": 1, "on": {"date": "2026-03-01"}}, {"a": "007", "z": 2.50}]}`:                                                                                                  "z:decimal, on:date, a:text\n1, \"2026-03-01\", null\n2.50, null, \"007\"",
		`{"csv": "code,n\nA,1\n\"B,C\",\n  "}`: "code:text, n:int\n\"A\", 1\n\"B,C\", null",
		`{"csv": "code|n\nA|1"}`:               "code:text, n:int\n\"A\", 1",
		`{"csv": "note\nx;y"}`:                 "note:text\n\"x;y\"",
	} {
		result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: settings})
		if got := sdktest.Format(result.Out()); err != nil || got != want {
			t.Errorf("%s gave %v\n%s", settings, err, got)
		}
	}
}

func TestCheck(t *testing.T) {
	for settings, want := range map[string]string{
		`{"columns": [{"name": "d", "type": "date"}], "rows": [{"d": "03/04/2026"}]}`: `row 1: column "d": "03/04/2026" is no date in the order ymd`,
		`{"columns": [{"name": "n", "type": "int"}], "rows": [{"n": 1}, {"n": "x"}]}`: "row 2: ",
		`{"columns": [{"name": "a"}, {"name": "a"}], "rows": []}`:                     "two columns",
		`{"columns": [{"name": "a"}], "csv": "a"}`:                                    "only to rows",
		`{}`:                       "needs rows or csv",
		`{"rows": [], "csv": "a"}`: "both given",
		`{"csv": "a,b\n1,2\n3"}`:   "csv, line 3: the row has 1 of",
	} {
		problems, err := sdktest.Check(Type(), sdktest.Case{Settings: settings})
		if err != nil || len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%s gave %v, %v", settings, problems, err)
		}
	}
}
