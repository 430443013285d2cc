package loadfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

// saved is a file's content, further settings, and the table or a part of the failure that it must give.
type saved struct{ text, settings, want, log string }

func (c saved) check(t *testing.T, name string) {
	t.Helper()
	c.checkIn(t, folder(t, map[string]string{name: c.text}), name)
}

func (c saved) checkIn(t *testing.T, dir, path string) {
	t.Helper()
	settings := strings.TrimSuffix(`{"path": "`+path+`", `+c.settings, ", ") + "}"
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: settings, Info: sdk.Info{Dir: dir}})
	got := strings.ReplaceAll(sdktest.Format(result.Out()), "\n", " | ")
	part, fails := strings.CutPrefix(c.want, "fails: ")
	if failure, ok := errors.AsType[*sdk.Failure](err); fails != ok || (fails && (failure.Code != "badInput" || !strings.Contains(failure.Message, part))) || (!fails && got != c.want) {
		t.Errorf("%.80q with %s gave %v\n%s\nwant\n%s", c.text, settings, err, got, c.want)
	}
	if !strings.Contains(result.Log, c.log) {
		t.Errorf("%.80q logged %s, want %s", c.text, result.Log, c.log)
	}
}

func TestLayoutIsDetected(t *testing.T) {
	const ab = "a:int, b:int | 1, 2"
	for _, c := range []saved{
		{text: "a|b\n1|2\n", want: ab, log: "detected the delimiter"},
		{text: "\"a\";\"b\"\r\"1\";\"2\"\r", want: ab},
		{text: "\uFEFFsep=:\r\na:b\r\n1:2\r\n", want: ab, log: "sep= line"},
		{text: "sep=;;\nSales;\na;b\n1;2\n", want: ab},
		{text: "Sales, March\nby shop\n\na;b\n1;2\n", want: ab, log: "2 title rows"},
		{text: "\"Two\nlines\",\n,\n,note\na,b\n1,2\n,\n", want: ab},
		{text: "Sales\na,b\n1,2\n", settings: `"delimiter": ","`, want: ab},
		{text: "Sales\n\na;b\n", want: "a:null, b:null"},
		{text: "name;sum, net;n\nx;1,5;1\n", want: `name:text, sum, net:decimal, n:int | "x", 1.5, 1`},
		{text: "id,tags\n1,a;b;c\n2,d;e;f\n", want: `id:int, tags:text | 1, "a;b;c" | 2, "d;e;f"`},
		{text: "note\nx;y\nhello\nworld\n", want: `note:text | "x;y" | "hello" | "world"`},
		{text: "Sales\n2025;2026\n1;2\n", want: "2025:int, 2026:int | 1, 2"},
		{text: "x,,y,\n1,2,3,4\n", want: "x:int, column_2:int, y:int, column_4:int | 1, 2, 3, 4"},
		{text: "Sales,March,,\nid,name,from,to\nx,a,b,c\n", want: "fails: line 1: this line leaves 2 columns without a name"},
		{text: "Sales,March,,\na,b,,\n1,2,,\n", settings: `"skipRows": 1`, want: ab},
		{text: "shop,sales,,costs,\n,Q1,Q2,Q1,Q2\nA,1,2,3,4\n", want: "fails: set skipRows"},
		{text: ",,a,b\nx,y,1,2\n", settings: `"skipRows": 0`, want: `column_1:text, column_2:text, a:int, b:int | "x", "y", 1, 2`},
		{text: "a,,,b\n1,,,2\n", want: "a:int, column_2:null, column_3:null, b:int | 1, null, null, 2"},
		{text: "a;\n1;\n2;\n", want: "a:int | 1 | 2"},
		{text: "1;2\n3;4\n", settings: `"header": false`, want: "column_1:int, column_2:int | 1, 2 | 3, 4"},
		{text: "a,\nx,y\n", settings: `"skipRows": 0`, want: `a:text, column_2:text | "x", "y"`},
		{text: "\"Bank;7;8\r\n\r\na;b\r\n1;2\r\n\r\nSum;\"3\r\nEnd\r\n;\r\n\r\n", settings: `"skipRows": 2, "skipFooter": 2`, want: ab},
		{text: "Sales\na;b\n1;2\nx\ny\nz\n", settings: `"skipFooter": 3`, want: ab},
		{text: "sum\n1,5\n", settings: `"decimalMark": ","`, want: "sum:decimal | 1.5"},
		{text: "a,b\n\"1,5\",2\n", settings: `"decimalMark": ","`, want: "a:decimal, b:int | 1.5, 2"},
		{text: "\na,b\n1,2\n", settings: `"skipFooter": 2`, want: "fails: reaches the header"},
		{text: "a,b,c,d,e\n\n", want: "a:null, b:null, c:null, d:null, e:null"},
		{text: "a;b;c;d;e\r\n\r\n;;\r\n", settings: `"types": {"e": "date"}`, want: "a:null, b:null, c:null, d:null, e:date"},
		{text: "a,b\nTotal", settings: `"skipFooter": 1`, want: "a:null, b:null"},
		{text: "Title\n" + strings.Repeat("c;", 20_000) + "c\n1;2\n", want: "fails: line 2: there are more columns"},

		{text: "a,b\n1,2\n", settings: `"skipFooter": 2`, want: "fails: skipFooter = 2 reaches the header"},
		{text: "a,b\n1,2\n", settings: `"skipRows": 2`, want: "fails: skipRows = 2 leaves nothing"},
		{text: "name;sum, net\nx;1,5\n", want: `fails: could be separated by "," or by ";"`},
		{text: "name\nDoe, Jane\nRoe, Ray\n", want: "fails: line 2: the row has 2 fields"},
		{text: "sum\n1,5\n2,5\n", want: "fails: line 2: the row has 2 fields"},
		{text: "id,tags\n1,a;b\n2,c;d,e\n3,f;g\n", want: "fails: line 3: the row has 3 fields"},
		{text: "Account;123\nday;sum;ref\nx;1,5;y\nx;2,5;y\n", want: `day:text, sum:decimal, ref:text | "x", 1.5, "y" | "x", 2.5, "y"`},
		{text: "Sales\n\na;b\n1;2\n3\n", want: "fails: line 5: the row has 1 of"},
	} {
		c.check(t, "t.csv")
	}
}

func TestSpellingsAreDetected(t *testing.T) {
	for _, c := range []saved{
		{text: "1.234,50 -7 12.500", want: "v:decimal | 1234.50 | -7 | 12500", log: "decimalMark"},
		{text: "1\u00a0234,5 0,25", want: "v:decimal | 1234.5 | 0.25"},
		{text: "1,250", want: "v:decimal | 1.250"},
		{text: "1,5 2.5", want: `v:text | "1,5" | "2.5"`},
		{text: "1,5 007", want: `v:text | "1,5" | "007"`},
		{text: "1,5 1,2,3", want: `v:text | "1,5" | "1,2,3"`},
		{text: "192.168.100.200", want: `v:text | "192.168.100.200"`},
		{text: "12.500 980", want: `fails: column "v" has two readings`},
		{text: "12.500", settings: `"types": {"v": "decimal"}`, want: "fails: decimalMark"},
		{text: "12.500", settings: `"types": {"v": "text"}`, want: `v:text | "12.500"`},
		{text: "12.500 980", settings: `"decimalMark": ","`, want: "v:int | 12500 | 980"},
		{text: "12.500 980", settings: `"thousandsMark": "."`, want: "v:int | 12500 | 980"},
		{text: "12.500", settings: `"decimalMark": "."`, want: "v:decimal | 12.500"},
		{text: "1,5", settings: `"decimalMark": "."`, want: `v:text | "1,5"`},
		{text: "1.5", settings: `"decimalMark": ","`, want: `v:text | "1.5"`},
		{text: "1,234.5", settings: `"thousandsMark": ","`, want: "v:decimal | 1234.5"},
		{text: "1’234.5", settings: `"thousandsMark": "'"`, want: "v:decimal | 1234.5"},
		{text: "1,5 NA", settings: `"nulls": ["NA"]`, want: "v:decimal | 1.5 | null"},
		{text: "1,5 2,5 NA", settings: `"types": {"v": "float"}`, want: `fails: line 5: "NA" in column "v"`},

		{text: "01/02/2026 25/02/2026", want: `v:date | "2026-02-01" | "2026-02-25"`, log: "%d/%m/%Y"},
		{text: "1/2/2026 2/25/2026_1:30_PM", want: `v:datetime | "2026-01-02 00:00:00" | "2026-02-25 13:30:00"`},
		{text: "01/01/2026", want: `v:date | "2026-01-01"`},
		{text: "01.02.2026", want: `v:date | "2026-02-01"`},
		{text: "2026/02/01", want: `v:date | "2026-02-01"`},
		{text: "1-Feb-2026", want: `v:date | "2026-02-01"`},
		{text: "March_5,_2026", want: `v:date | "2026-03-05"`},
		{text: "25/03/2026 03/25/2026", want: `v:text | "25/03/2026" | "03/25/2026"`},
		{text: "01/02/2026 soon", want: `v:text | "01/02/2026" | "soon"`},
		{text: "1.2.10 10-11-0345", want: `v:text | "1.2.10" | "10-11-0345"`},
		{text: "01/02/2026 02/01/2026", want: `fails: column "v" has two readings, as in 01/02/2026; set dateFormat = "%d/%m/%Y" or dateFormat = "%m/%d/%Y"`},
		{text: "01/02/26", settings: `"dateFormat": "%m/%d/%y"`, want: `v:date | "2026-01-02"`},
		{text: "20260301", settings: `"dateFormat": "%Y%m%d"`, want: `v:date | "2026-03-01"`},
		{text: "2026-03-01", settings: `"dateFormat": "%d/%m/%Y"`, want: `v:date | "2026-03-01"`},
		{text: "03/25/2026", settings: `"dateFormat": "%d/%m/%Y"`, want: "fails: dateFormat fits no column"},
		{text: "12\u00a0000", want: "v:int | 12000"},
		{text: "7 Total", want: `v:text | "7" | "Total"`, log: "kept as text"},
		{text: "(7)", want: `v:text | "(7)"`, log: "(it has"},
		{text: "25/02/2026 26/02/2026 31/02/2026", settings: `"types": {"v": "date"}`, want: `fails: line 5: "31/02/2026"`},
	} {
		c.text = "sep=;\nv\n" + strings.NewReplacer(" ", "\n", "_", " ").Replace(c.text)
		c.check(t, "t.csv")
	}
	saved{text: "a,b\n\"1,5\",12.500\n", want: `fails: column "b" has two readings`}.check(t, "t.csv")
	saved{text: "a;b\n1,250;0.5\n", want: `fails: column "a" has two readings`}.check(t, "t.csv")
	late := "a;b\n" + strings.Repeat("01/02/2026;12.500\n", 100_000) + "13/02/2026;0,5\n"
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: `{"path": "t.csv"}`, Info: sdk.Info{Dir: folder(t, map[string]string{"t.csv": late})}})
	if err != nil || sdktest.Format(result.Out().Slice(0, 1)) != "a:date, b:decimal\n\"2026-02-01\", 12500" {
		t.Errorf("the last row did not settle the first: %v", err)
	}
}

func TestAGlobIsSpelledTogether(t *testing.T) {
	dir := folder(t, map[string]string{
		"1.csv": "day;sum\n01/02/2026;12.500\n", "2.csv": "day;sum\n25/02/2026;0,5\n", "3.csv": "day,sum\n2026-03-01,1.5\n", "4.csv": "day,sum\nsoon,much\n",
	})
	saved{want: `day:date, sum:decimal | "2026-02-01", 12500 | "2026-02-25", 0.5`}.checkIn(t, dir, "[12].csv")
	saved{want: `day:date, sum:decimal | "2026-02-25", 0.5 | "2026-03-01", 1.5`}.checkIn(t, dir, "[23].csv")
	saved{want: `day:text, sum:text | "25/02/2026", "0,5" | "soon", "much"`}.checkIn(t, dir, "[24].csv")
	saved{want: `fails: 1.csv: column "day" has two readings`}.checkIn(t, dir, "[13].csv")
}

func wide(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestEncodings(t *testing.T) {
	const text, want = "id,name\n1,Zoë €\n", `id:int, name:text | 1, "Zoë €"`
	for _, c := range []saved{
		{text: wide("\uFEFF"+text, false), want: want},
		{text: wide("\uFEFF"+text, true), settings: `"encoding": "utf-16"`, want: want},
		{text: "\uFEFF" + text, settings: `"encoding": "windows-1252"`, want: want},
		{text: wide(text, true), settings: `"encoding": "utf-16be"`, want: want},
		{text: wide(text, false), want: `fails: set encoding to "utf-16le"`},
		{text: "id,name\n1,Zo\xeb \x80\n", settings: `"encoding": "windows-1252"`, want: want},
		{text: "v\n\xa3\xf3d\x9f\n", want: "fails: line 2: the byte 0xA3 is not UTF-8; set encoding"},
		{text: "v\n\xa3\xf3d\x9f\n", settings: `"encoding": "windows-1250"`, want: `v:text | "Łódź"`},
		{text: "v\nZo\x89\n", settings: `"encoding": "cp850"`, want: `v:text | "Zoë"`},
		{text: "v\nZo\x91\n", settings: `"encoding": "macintosh"`, want: `v:text | "Zoë"`},
		{text: "id,name\n1,Zo\xeb \xa4\n", settings: `"encoding": "iso-8859-15"`, want: want},
		{text: "v\n\xcc\xee\xf1\xea\xe2\xe0\n", settings: `"encoding": "cp1251"`, want: `v:text | "Москва"`},
		{text: "v\n\xcc\xee\xf1\xea\xe2\xe0\n", want: "fails: line 2: the byte 0xCC is not UTF-8"},
		{text: text + "2,Zo\xeb\n", want: "fails: line 3: the byte 0xEB is not UTF-8"},
		{text: "v\nZo\xeb\n", settings: `"encoding": "utf8"`, want: "fails: line 2: the byte 0xEB"},
		{text: "v\nZo\xeb\n\x81\n", settings: `"encoding": "windows-1252"`, want: "fails: line 3: these bytes mean nothing"},
		{text: wide("\uFEFF"+text, false) + "2", want: "fails: line 3: these bytes mean nothing"},
	} {
		c.check(t, "t.csv")
	}
	saved{text: wide("\uFEFF"+`[{"id":1,"name":"Zoë €"}]`, false), want: want}.check(t, "t.json")
}

func TestCompression(t *testing.T) {
	var gz, zst bytes.Buffer
	for _, part := range []string{"a;b\n", "1;é\n"} {
		first := gzip.NewWriter(&gz)
		second, _ := zstd.NewWriter(&zst)
		_, err1 := first.Write([]byte(part))
		_, err2 := second.Write([]byte(part))
		if err := errors.Join(err1, err2, first.Close(), second.Close()); err != nil {
			t.Fatal(err)
		}
	}
	for name, packed := range map[string]string{"t.csv.gz": gz.String(), "t.csv.zst": zst.String(), "t.csv": gz.String()} {
		saved{text: packed, want: `a:int, b:text | 1, "é"`}.check(t, name)
		saved{text: packed[:len(packed)-3], want: "fails: cannot be unpacked"}.check(t, name)
	}
	saved{want: "fails: is not compressed"}.check(t, "t.csv.gz")
}

func TestRecords(t *testing.T) {
	const document = `{"skip": [{"a": "}"}, 1], "data": {"items": [{"id": 1}, {"id": 2}], "n": 2, "a.b": [[], [{"on": "1/2/2026"}]]}}`
	for _, c := range []saved{
		{settings: `"records": "data.items"`, want: "id:int | 1 | 2"},
		{settings: `"records": "data.items.1"`, want: "id:int | 2"},
		{settings: `"records": "data.a\\.b.1", "types": {"on": "date"}, "dateFormat": "%d/%m/%Y"`, want: `on:date | "2026-02-01"`},
		{settings: `"records": "data.item"`, want: `fails: there is no "data.item"; the keys there are "items", "n" and "a.b"; did you mean "items"?`},
		{settings: `"records": "data.n"`, want: `fails: "data.n" holds no list or record`},
		{settings: `"records": "skip.a"`, want: `fails: pick an element by its number`},
	} {
		c.text = document
		c.check(t, "t.json")
	}
	saved{text: document[:len(document)-1], settings: `"records": "data.items"`, want: "fails: the file ends before"}.check(t, "t.json")
	saved{text: `{"x":` + strings.Repeat("[", 500), settings: `"records": "a"`, want: "fails: nested deeper"}.check(t, "t.json")
	saved{text: document + "\n" + document, settings: `"records": "data.items"`, want: "id:int | 1 | 2 | 1 | 2"}.check(t, "t.jsonl")
}
