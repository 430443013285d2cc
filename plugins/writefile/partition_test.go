package writefile

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/internal/nfc"
	"github.com/weft/weft/plugins/loadfile"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// write returns every file that a run leaves, and its receipt.
func write(t *testing.T, settings string, rows *table.Batch) (files map[string]string, receipt string, _ error) {
	dir := t.TempDir()
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: "{" + settings + "}", Rows: rows, Info: sdk.Info{Dir: dir}, BatchRows: 1})
	return filesIn(t, dir), sdktest.Format(result.Out()), err
}

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAFileForEachGroup(t *testing.T) {
	rows := sdktest.Table("k:text, n:int", `"Al", 1`, `"..", 2`, `null, 3`, `"Al", 4`, `"/a\\b", 5`, `"é", 6`, `"e\u0301", 7`, `"__HIVE_DEFAULT_PARTITION__", 8`)
	files, receipt, err := write(t, `"path": "out/{K}/t.csv", "partitionBy": ["k"], "header": false`, rows)
	want := map[string]string{
		"out/Al/t.csv": "Al,1\nAl,4\n", "out/%2E%2E/t.csv": "..,2\n", "out/__HIVE_DEFAULT_PARTITION__/t.csv": ",3\n", "out/%2Fa%5Cb/t.csv": "/a\\b,5\n",
		"out/é/t.csv": "é,6\ne\u0301,7\n", "out/%5F_HIVE_DEFAULT_PARTITION__/t.csv": "__HIVE_DEFAULT_PARTITION__,8\n",
	}
	if err != nil || !maps.Equal(files, want) || !strings.HasPrefix(receipt, "rows:int, target:text, k:text\n"+`2, "out/Al/t.csv", "Al"`) {
		t.Errorf("got %q, %v and\n%s", files, err, receipt)
	}
}

func TestGroupsThatCannotAllBeWrittenLeaveNoFile(t *testing.T) {
	for want, rows := range map[string][]string{
		"would both be written to": {`"a-b", "c"`, `"a", "b-c"`},
		"too long":                 {`"a", "b"`, `"a", "` + strings.Repeat("b", 300) + `"`},
		"the encoding lacks":       {`"a", "b"`, `"a", "c"`, `"a", "Ł"`},
	} {
		files, _, err := write(t, `"path": "out/{a}-{b}.csv", "partitionBy": ["a", "b"], "encoding": "ascii"`, sdktest.Table("a:text, b:text", rows...))
		if len(files) > 0 || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %q, %v, want %s", files, err, want)
		}
	}
}

func TestNoGroupIsCommittedWithoutAPermit(t *testing.T) {
	dir, refusal := t.TempDir(), errors.New("a wire failed")
	_, err := sdktest.Run(t.Context(), Type(), sdktest.Case{
		Settings: `{"path": "{k}/t.csv", "partitionBy": ["k"]}`, Rows: sdktest.Table("k:int", "1", "2", "3"), Info: sdk.Info{Dir: dir}, Refuse: refusal,
	})
	if left, _ := os.ReadDir(dir); !errors.Is(err, refusal) || len(left) > 0 {
		t.Errorf("got %v, and left %v", err, left)
	}
}

func TestGroupsShareOneSchema(t *testing.T) {
	info := sdk.Info{Dir: t.TempDir()}
	rows := sdktest.Table("k:int, sum:decimal, note:text", `1, 5, null`, `2, 0.125, "x"`)
	if _, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: `{"path": "k={k}/t.parquet", "partitionBy": ["k"]}`, Rows: rows, Info: info}); err != nil {
		t.Fatal(err)
	}
	result, err := sdktest.Run(t.Context(), loadfile.Type(), sdktest.Case{Settings: `{"path": "k=1/*.parquet"}`, Info: info})
	if got := sdktest.Format(result.Out()); err != nil || got != "k:int, sum:decimal, note:text\n1, 5.000, null" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSpilledGroupsKeepTheirOrder(t *testing.T) {
	const groups, batchRows, batches = 7, 1000, 80
	schema := table.Schema{{Name: "n", Type: table.Int}, {Name: "filler", Type: table.Text}}
	filler := table.TextValue(strings.Repeat("x", 1000))
	sorter := newGroupSorter(schema)
	defer sorter.close()
	for b := range batches {
		numbers, fillers, of := make([]int64, batchRows), table.NewBuilder(table.Text, batchRows), make([]int32, batchRows)
		for row := range numbers {
			numbers[row] = int64(b*batchRows + row)
			of[row] = int32(numbers[row] % groups)
			fillers.Append(filler)
		}
		if err := sorter.add(table.NewBatch(schema, []*table.Column{table.NewInts(table.Int, numbers, nil), fillers.Finish()}, batchRows), of); err != nil {
			t.Fatal(err)
		}
	}
	sorter.finish()
	if len(sorter.runs) < 3 {
		t.Fatalf("only %d runs", len(sorter.runs))
	}
	for group := range int64(groups) {
		next := group
		err := table.Each(sorter.group(group), func(batch *table.Batch) error {
			for _, n := range batch.Column(0).Ints() {
				if n != next {
					return fmt.Errorf("got row %d", n)
				}
				next += groups
			}
			return nil
		})
		if err != nil || next < batches*batchRows {
			t.Errorf("group %d ended before row %d: %v", group, next, err)
		}
	}
}

func FuzzAValueIsOneName(f *testing.F) {
	for _, seed := range []string{"..", "../x", `C:\x`, "%2F", " a.", "~", "\x00", "e\u0301"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || !utf8.ValidString(text) {
			return
		}
		name := pathPart(table.TextValue(text))
		back, err := url.PathUnescape(name)
		if !filepath.IsLocal(name) || strings.ContainsAny(name, "/\\\x00") || name[0] == '.' || err != nil || back != string(nfc.Append(nil, text)) {
			t.Fatalf("%q gave %q", text, name)
		}
	})
}
