package loadfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

// folder makes a workflow's folder, whose own name looks like a glob.
func folder(t *testing.T, files map[string]string) string {
	dir := filepath.Join(t.TempDir(), "flows[1]")
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestRun(t *testing.T) {
	dir := folder(t, map[string]string{
		"in/2.csv": "B,a,c\n4.50,x,1E5\n", "in/1.csv": "a,b\n1.50,2\n", "in/.hidden.csv": "a\n9\n", "in/~$1.csv": "owner", "in/0.csv": "a\n", "in/folder.csv/3.tsv": "a\tb\n5\t6\n",
		"odd[1].csv": "v\n1\n", "odd1.csv": "v\n2\n", "inbox/a [1].csv": "v\n3\n", "inbox/a 1.csv": "v\n4\n",
		"data.txt": "a;b\nNA;1\n", "UPPER.NDJSON": `{"a":1}`,
		"j/1.json": `[{"id":1,"day":"2026-03-01"},{"id":"NA"}]`, "j/2.jsonl": `{"ID":2.5,"tags":[1]}`,
		"mixed/1.csv": "a\n1\n", "mixed/2.json": "[]", "floats.jsonl": `{"v":1e300}{"v":9007199254740993}`,
	})
	for settings, want := range map[string]string{
		`"path": "in/*.csv", "fileColumn": "file"`:      `a:text, b:decimal, c:text, file:text | "1.50", 2, null, "1.csv" | "x", 4.50, "1E5", "2.csv"`,
		`"path": "**/[!0-2].?sv", "fileColumn": "f"`:    `a:int, b:int, f:text | 5, 6, "in/folder.csv/3.tsv"`,
		`"path": "odd[1].csv"`:                          `v:int | 1`,
		`"path": "inbox/a [1].csv"`:                     `v:int | 3`,
		`"path": "UPPER.NDJSON"`:                        `a:int | 1`,
		`"path": "mixed/2.json", "types": {"a": "int"}`: ``,
		`"path": "data.txt", "format": "csv", "delimiter": ";", "nulls": ["NA"], "types": {"b": "text"}`: `a:null, b:text | null, "1"`,
		`"path": "j/1.json"`: `id:text, day:text | "1", "2026-03-01" | "NA", null`,
		`"path": "j/*", "nulls": ["NA"], "types": {"Day": "date"}, "fileColumn": "f"`: `id:decimal, day:date, tags:json, f:text | ` +
			`1, "2026-03-01", null, "1.json" | null, null, null, "1.json" | 2.5, null, [1], "2.jsonl"`,

		`"path": "od1.csv"`:                           `fileNotFound: there is no file od1.csv (looked for DIR/od1.csv); did you mean "odd1.csv"?`,
		`"path": "none/*.csv"`:                        `fileNotFound: no file matches none/*.csv (looked in DIR)`,
		`"path": "in/[.csv"`:                          `fileNotFound: there is no file in/[.csv, and it is no valid glob; write a literal [ as [[]`,
		`"path": "in", "format": "csv"`:               `io: in is a folder; to load the files in it, use a glob such as "in/*.csv"`,
		`"path": "mixed/*"`:                           `badInput: mixed/1.csv and mixed/2.json cannot be read together; load each format in a node of its own, and union them`,
		`"path": "odd1.csv", "fileColumn": "V"`:       `badInput: odd1.csv already has a column "v"; give fileColumn another name`,
		`"path": "j/1.json", "types": {"id": "int"}`:  `badInput: j/1.json, line 1: "NA" in column "id" is not of type int; correct it, list it in nulls, or change types`,
		`"path": "j/1.json", "types": {"idd": "int"}`: `badInput: types: no column "idd"; the columns are "id" and "day"; did you mean "id"?`,
		`"path": "floats.jsonl"`: `badInput: floats.jsonl: column "v": 9007199254740993 would lose digits as a float; ` +
			`convert the other values to decimals, or all to text, by setting types`,
	} {
		c := sdktest.Case{Settings: "{" + settings + "}", Info: sdk.Info{Dir: dir}}
		if problems, err := sdktest.Check(Type(), c); err != nil || problems != nil {
			t.Errorf("%s: Check gave %v, %v", settings, problems, err)
		}
		result, err := sdktest.Run(t.Context(), Type(), c)
		got := strings.ReplaceAll(sdktest.Format(result.Out()), "\n", " | ")
		if failure, ok := errors.AsType[*sdk.Failure](err); ok {
			got = failure.Code + ": " + filepath.ToSlash(strings.ReplaceAll(failure.Message, dir, "DIR"))
		} else if err != nil {
			t.Fatal(err)
		}
		if got != want {
			t.Errorf("%s gave\n%s\nwant\n%s", settings, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	for settings, want := range map[string]string{
		`"path": ""`:                                                   "path: path names no file",
		`"path": "in/*.txt"`:                                           `path: cannot tell the format of "*.txt"`,
		`"path": "a.ods"`:                                              "path: .ods files are not supported",
		`"path": "a.json", "delimiter": ";"`:                           "delimiter: delimiter does not apply to the format json",
		`"path": "a.xlsx.gz"`:                                          "path: xlsx is compressed already",
		`"path": "a.csv", "sheet": "x"`:                                "sheet: sheet does not apply to the format csv",
		`"path": "a.xlsx", "range": "D6:B3"`:                           `range: "D6:B3" is no range`,
		`"path": "a.json", "records": "a..b"`:                          "records: records must be keys",
		`"path": "a.csv", "encoding": "ebcdic"`:                        `encoding: there is no encoding "ebcdic"`,
		`"path": "a.csv", "dateFormat": "%d/%m"`:                       "dateFormat: the date pattern",
		`"path": "a.csv", "decimalMark": ",", "thousandsMark": ","`:    "thousandsMark: thousandsMark and decimalMark are both",
		`"path": "s3://bucket/a.csv"`:                                  "path: an s3:// path needs the setting s3",
		`"path": "s3://a.csv"`:                                         `path: "s3://a.csv" names no bucket`,
		`"path": "s3://bucket/a.csv", "s3": {"endpoint": "127.0.0.1"}`: "s3.endpoint: endpoint must be a scheme",
		`"path": "s3://bucket/a.csv", "s3": {"endpoint": "http://127.0.0.1", "accessKey": "k"}`: "s3: accessKey and secretKey go together",
		`"path": "a.csv", "delimiter": ";;"`:                                                    "delimiter: delimiter must be one ASCII character",
		`"path": "a.csv", "types": {"zip": "string"}`:                                           `types.zip: a column cannot be read as "string"`,
	} {
		problems, err := sdktest.Check(Type(), sdktest.Case{Settings: "{" + settings + "}"})
		if err != nil || len(problems) != 1 || !strings.HasPrefix(strings.Join(problems[0].Setting, ".")+": "+problems[0].Message, want) {
			t.Errorf("%s gave %v, %v", settings, problems, err)
		}
	}
}
