package writefile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestFormats(t *testing.T) {
	rows := sdktest.Table("price:decimal, on:date, note:text", `1.50, "2026-03-01", "=x"`, `null, null, ""`)
	const first, second = `{"price":1.50,"on":"2026-03-01","note":"=x"}`, `{"price":null,"on":null,"note":""}`
	for _, c := range []struct {
		path, settings string
		rows           *table.Batch
		want           string
	}{
		{"new/folder/t.csv", ``, rows, "price,on,note\n1.50,2026-03-01,'=x\n,,\"\"\n"},
		{"t.tsv", `, "spreadsheetSafe": false`, rows, "price\ton\tnote\n1.50\t2026-03-01\t=x\n\t\t\"\"\n"},
		{"t.txt", `, "format": "csv", "delimiter": ";"`, rows.Slice(0, 0), "price;on;note\n"},
		{"t.json", ``, rows, "[\n" + first + ",\n" + second + "\n]\n"},
		{"t.json", ``, rows.Slice(0, 0), "[]\n"},
		{"t.jsonl", ``, rows, first + "\n" + second + "\n"},
		{"t.jsonl", ``, rows.Slice(0, 0), ""},
	} {
		dir := t.TempDir()
		result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{
			Settings: `{"path": "` + c.path + `"` + c.settings + `}`, Rows: c.rows, Info: sdk.Info{Dir: dir}, BatchRows: 1,
		})
		got, readErr := os.ReadFile(filepath.Join(dir, c.path))
		if err != nil || readErr != nil || string(got) != c.want {
			t.Fatalf("%s gave %v, %v and %q, want %q", c.path, err, readErr, got, c.want)
		}
		if receipt := result.Out(); receipt.Column(0).Ints()[0] != int64(c.rows.Len()) || receipt.Column(1).Text(0) != c.path {
			t.Errorf("the receipt is %s", sdktest.Format(receipt))
		}
	}
}

func TestWithoutAPermitNothingChanges(t *testing.T) {
	dir, refusal := t.TempDir(), errors.New("a wire failed")
	if err := os.WriteFile(filepath.Join(dir, "old.csv"), []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"old.csv", "new/new.csv"} {
		c := sdktest.Case{Settings: `{"path": "` + path + `"}`, Rows: sdktest.Table("v:int", "1"), Info: sdk.Info{Dir: dir}, Refuse: refusal}
		result, err := sdktest.Run(t.Context(), Type(), c)
		entries, _ := os.ReadDir(dir)
		old, _ := os.ReadFile(filepath.Join(dir, "old.csv"))
		if !errors.Is(err, refusal) || len(entries) != 1 || string(old) != "old" || result.Out().Len() > 0 {
			t.Errorf("%s gave %v, and left %v and %q", path, err, entries, old)
		}
	}
}

func TestAFolderIsNoTarget(t *testing.T) {
	_, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: `{"path": ".", "format": "csv"}`, Info: sdk.Info{Dir: t.TempDir()}})
	if failure, ok := errors.AsType[*sdk.Failure](err); !ok || failure.Code != "io" || failure.Message != "cannot write .: it is a folder" {
		t.Fatalf("got %v", err)
	}
}

func TestCheck(t *testing.T) {
	for path, want := range map[string]string{"out/": "names no file", "out.xls": "not written", "out": "cannot tell the format"} {
		problems, err := sdktest.Check(Type(), sdktest.Case{Settings: `{"path": "` + path + `"}`, Rows: sdktest.Table("v:int")})
		if err != nil || len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%s gave %v, %v", path, problems, err)
		}
	}
}
