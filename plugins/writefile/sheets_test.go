package writefile

import (
	"strings"
	"testing"

	"github.com/weft/weft/plugins/loadfile"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

var twoWires = map[string]*table.Batch{"breaks": sdktest.Table("id:int", "1", "2"), "summary": sdktest.Table("note:text", `"two"`)}

func loaded(t *testing.T, info sdk.Info, settings string) string {
	t.Helper()
	result, err := sdktest.Run(t.Context(), loadfile.Type(), sdktest.Case{Settings: settings, Info: info})
	if err != nil {
		return err.Error()
	}
	return strings.ReplaceAll(sdktest.Format(result.Out()), "\n", " | ")
}

func TestWiresBecomeSheets(t *testing.T) {
	info := sdk.Info{Dir: t.TempDir()}
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: `{"path": "t.xlsx", "sheets": ["summary", "breaks"]}`, Tables: twoWires, Info: info})
	if err != nil || result.Out().Column(0).Ints()[0] != 3 {
		t.Fatalf("got %v and %s", err, sdktest.Format(result.Out()))
	}
	for settings, want := range map[string]string{`{"path": "t.xlsx"}`: `note:text | "two"`, `{"path": "t.xlsx", "sheet": "breaks"}`: "id:int | 1 | 2"} {
		if got := loaded(t, info, settings); got != want {
			t.Errorf("%s gave %s", settings, got)
		}
	}
}

func TestSeveralWiresNeedSheets(t *testing.T) {
	for settings, want := range map[string]string{
		`{"path": "t.csv"}`:                          "has several wires",
		`{"path": "t.xlsx"}`:                         "for a sheet each, set sheets",
		`{"path": "t.csv", "sheets": ["breaks"]}`:    "sheets does not apply to the format csv",
		`{"path": "t.xlsx", "sheets": ["summaary"]}`: `did you mean "summary"?`,
	} {
		problems, err := sdktest.Check(Type(), sdktest.Case{Settings: settings, Tables: twoWires})
		if err != nil || len(problems) != 1 || !strings.Contains(problems[0].Message+problems[0].Hint, want) {
			t.Errorf("%s gave %v, %v", settings, problems, err)
		}
	}
}

func TestGlobsOfTypedFormats(t *testing.T) {
	for _, extension := range []string{".xlsx", ".parquet"} {
		info := sdk.Info{Dir: t.TempDir()}
		for name, rows := range map[string]*table.Batch{
			"1": sdktest.Table("n:int, on:text", `1, "1/2/2026"`, `2, "NA"`), "2": sdktest.Table("N:decimal, zip:int", "2.5, 10115"),
		} {
			if _, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: `{"path": "` + name + extension + `"}`, Rows: rows, Info: info}); err != nil {
				t.Fatal(err)
			}
		}
		if got := loaded(t, info, `{"path": "*`+extension+`"}`); !strings.Contains(got, `has "zip" instead`) {
			t.Errorf("%s with other headers gave %s", extension, got)
		}
		for settings, want := range map[string]string{
			`"fileColumn": "f", "types": {"zip": "text", "on": "date"}, "nulls": ["NA"], "dateFormat": "%d/%m/%Y"`: `n:decimal, on:date, zip:text, f:text | ` +
				`1, "2026-02-01", null, "1" | 2, null, null, "1" | 2.5, null, "10115", "2"`,
			`"types": {"n": "int"}`:  `"2.5" in column "N" is not of type int`,
			`"types": {"zp": "int"}`: `did you mean "zip"?`,
			`"fileColumn": "zip"`:    "already has a column",
		} {
			if got := loaded(t, info, `{"path": "*`+extension+`", "columnPolicy": "nullFill", `+settings+`}`); !strings.Contains(strings.ReplaceAll(got, extension, ""), want) {
				t.Errorf("%s with %s gave %s", extension, settings, got)
			}
		}
	}
}
