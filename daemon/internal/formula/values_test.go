package formula

import (
	"context"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// everyType has a column of each type, and its row twice, so that a column is never taken for a constant.
func everyType() sdktest.Case {
	const row = `7, 2.50, 0.25, "Zoë", "", null, true, "2026-01-31", "2026-03-01T23:30:00.25Z", "2026-05-04", [3, null, 1], "w", "AQI=",
		{"n": 1.50, "s": "x\"y", "digits": "12", "on": "2026-01-01", "ok": true, "none": null, "list": [10, [9], null, {"a": "]"}]}`
	c := sample()
	c.Rows = sdktest.Table("n:int, price:decimal, ratio:float, name:text, blank:text, nothing:int, yes:bool, day:date, at:timestamp, "+
		"dayText:text, numbers:list<int>, two words:text, raw:bytes, doc:json", row, row)
	c.Tables["other"], c.Tables["bare"] = sdktest.Table("cost:int", "9"), table.NewBatch(nil, nil, 0)
	return c
}

func valueCases(t testing.TB) (cases [][2]string) {
	text, err := os.ReadFile("testdata/values.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if expression, want, found := strings.Cut(strings.TrimSpace(line), " => "); found && line[0] != '#' {
			cases = append(cases, [2]string{expression, want})
		}
	}
	return cases
}

// agrees reports whether got is want, or is an error that holds the rest of a want that starts with "error: ".
func agrees(got, want string) bool {
	part, isError := strings.CutPrefix(want, "error: ")
	return got == want || (isError && strings.HasPrefix(got, "error: ") && strings.Contains(got, part))
}

func TestValues(t *testing.T) {
	for _, c := range valueCases(t) {
		if got := valueOf(t, c[0], everyType()); !agrees(got, c[1]) {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestNaNIsNeitherLessNorGreater(t *testing.T) {
	c := sample()
	missing := table.Repeat(table.FloatValue(math.NaN()), 2)
	c.Rows = table.NewBatch(table.Schema{{Name: "x", Type: table.Float}}, []*table.Column{missing}, 2)
	if got := valueOf(t, "[x < 1, x <= 1.5, 1e0 > x, x >= x, x == x]", c); got != "list<bool> [false,false,false,false,true]" {
		t.Error(got)
	}
}

func TestReplaceRefusesANumberExceptInAReplay(t *testing.T) {
	for _, source := range []string{`setProp("v", replace(qty, ".", ""))`, `setProp("v", replaceRegex(qty / 2, "[.]", ""))`} {
		if _, err := run(t.Context(), source, sample()); err == nil || !strings.Contains(err.Error(), "it is a number already") {
			t.Errorf("%s gave %v", source, err)
		}
		_, err := runNode(t.Context(), sample(), func(ctx context.Context, op sdk.Op) error {
			recorded, _ := CheckRecorded(source, op.Info())
			return recorded.Run(ctx, op)
		})
		if err != nil {
			t.Errorf("%s cannot be replayed: %v", source, err)
		}
	}
	if got := valueOf(t, `replace(toText(qty), 2, 3)`, sample()); got != `text "3"` {
		t.Errorf("got %s", got)
	}
}
