package loadfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

// cited returns the place that each row is said to come from.
func cited(t *testing.T, dir, settings string) (places []string) {
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: "{" + settings + "}", Info: sdk.Info{Dir: dir, Traced: true}})
	if err != nil {
		t.Fatal(err)
	}
	var latest sdk.Citation
	for row := range int64(strings.Count(sdktest.Format(result.Out()), "\n")) {
		for len(result.Citations) > 0 && result.Citations[0].Row <= row {
			latest, result.Citations = result.Citations[0], result.Citations[1:]
		}
		places = append(places, fmt.Sprint(latest.Source, " ", latest.Unit, " ", latest.Number+row-latest.Row))
	}
	return places
}

func TestRowsAreCited(t *testing.T) {
	book := excelize.NewFile()
	for cell, value := range map[string]any{"A1": "Title", "A3": "a", "B3": "b", "A4": 1, "A7": 2} {
		if err := book.SetCellValue("Sheet1", cell, value); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	dir := folder(t, map[string]string{
		"a.csv": "a,b\n\"\"\"x\"\"\n\",1\n\n2,3\n,\n4,5", "b.csv": "\ufeffsep=;\r\n\r\na;b\r\n1;2\r\n\r\n3;4\r\n", "one.csv": "a\r\n1\r\n\r\n2\r\n",
		"mac.csv": "a,b\r1,2\r3,4\r", "1.jsonl": "{}\n{\"a\":1}\n", "2.jsonl": `{"a":2}`, "book.xlsx": saved.String(),
	})
	for path, want := range map[string]string{
		"a.csv":     "a.csv line 2, a.csv line 5, a.csv line 7",
		"b.csv":     "b.csv line 4, b.csv line 6",
		"[mo]*.csv": "mac.csv line 2, mac.csv line 3, one.csv line 2, one.csv line 3, one.csv line 4",
		"*.jsonl":   "1.jsonl line 1, 1.jsonl line 2, 2.jsonl line 1",
		"book.xlsx": `book.xlsx, sheet "Sheet1" row 4, book.xlsx, sheet "Sheet1" row 7`,
	} {
		if got := strings.Join(cited(t, dir, fmt.Sprintf(`"path": %q`, path)), ", "); got != want {
			t.Errorf("%s: %s, want %s", path, got, want)
		}
	}
}

func TestLinesAreCountedAcrossChunks(t *testing.T) {
	var text strings.Builder
	var want []string
	text.WriteString("n,note\r\n")
	for row, line := 0, 2; row < 200_000; row, line = row+1, line+1 {
		want = append(want, fmt.Sprint("big.csv line ", line))
		if row%70_001 == 5 {
			fmt.Fprintf(&text, "%d,\"a\r\nb\"\r\n", row)
			line++
		} else {
			fmt.Fprintf(&text, "%d,plain\r\n", row)
		}
	}
	if got := cited(t, folder(t, map[string]string{"big.csv": text.String()}), `"path": "big.csv"`); !slices.Equal(got, want) {
		t.Errorf("the last of %d rows is %s, want %s", len(got), got[len(got)-1], want[len(want)-1])
	}
}
