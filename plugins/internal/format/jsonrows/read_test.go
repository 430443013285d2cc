package jsonrows

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

func sameName(key string) Column { return Column{Name: key} }

// describe gives each value as key:type=JSON, with | between records, or else the error.
func describe(file File) string {
	var rows []string
	err := file.Read(context.Background(), nil, sameName, func(row table.Record) error {
		var cells []string
		for _, field := range row {
			cells = append(cells, fmt.Sprintf("%s:%s=%.60s", field.Name, field.Value.Type(), field.Value.AppendJSON(nil)))
		}
		rows = append(rows, strings.Join(cells, " "))
		return nil
	})
	if err != nil {
		return err.Error()
	}
	return strings.Join(rows, " | ")
}

func TestRead(t *testing.T) {
	deep := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	for _, c := range []struct{ name, text, want string }{
		{"t.json", "\uFEFF [ ] ", ``},
		{"t.json", `{"z": 9007199254740993, "a": 1.50, "e": 1e3, "d": "2026-03-01"}`, `z:int=9007199254740993 a:decimal=1.50 e:decimal=1000 d:text="2026-03-01"`},
		{"t.json", `[{"n": null, "b": false}, {}, {"t": [1, {"k": "]"}]}]`, `n:null=null b:bool=false |  | t:json=[1,{"k":"]"}]`},
		{"t.json", `{"\u00e9\n": "\ud83d\ude00\ud83d\"/\/"}`, "é\n:text=\"😀\uFFFD\\\"//\""},
		{"t.json", `{"f": 1e-39, "x": 1e999, "w": 1234567890123456789012345678901234567890}`,
			`f:float=0.000000000000000000000000000000000000001 x:json=1e999 w:json=1234567890123456789012345678901234567890`},
		{"t.jsonl", "{\"a\":1}\r\n\r\n{\"a\":2}", `a:int=1 | a:int=2`},
		{"t.jsonl", "", ``},
		{"t.jsonl", deep(500), `a:json=` + strings.Repeat("[", 60)},

		{"t.jsonl", deep(501), `t.jsonl, line 1: JSON is nested deeper than the limit of 500`},
		{"t.json", " ", `t.json, line 1: the file is empty; a table with no rows is written []`},
		{"t.json", "[{},\n1]", `t.json, line 2: expected a record such as {"id": 1}, but found '1'`},
		{"t.json", "[{},\n{}", `t.json, line 2: the file ends before the list's closing ]`},
		{"t.json", "{}\n{}", `t.json, line 2: more follows the end of the JSON; for one record on each line, set format = "jsonl"`},
		{"t.jsonl", "[{}]", `t.jsonl, line 1: expected a record, but found a list; for a list of records, set format = "json"`},
		{"t.jsonl", "{}\n{\"a\": 1", `t.jsonl, line 2: the file ends within the record that starts here`},
		{"t.jsonl", "{}\n{\"a\": 1,}", `t.jsonl, line 2: expected a key in double quotes, but found '}'`},
		{"t.jsonl", `{"a": NaN}`, `t.jsonl, line 1: NaN is not a JSON value; to read it as null, set nulls = ["NaN"]`},
		{"t.jsonl", "{\"a\": [1,\n2 3]}", `t.jsonl, line 2: the value of "a" is not JSON: invalid character '3' after array element`},
		{"t.jsonl", "{}\n{\"a\": \"\xfc\"}", `t.jsonl, line 2: the byte 0xFC is not UTF-8; set encoding to the one that the file was saved in, such as "windows-1252" in Western Europe and the Americas, or "windows-1250" in Central Europe`},
	} {
		for _, size := range []int{1, 0} {
			if got := describe(File{Source: input.Text(c.name, c.text), Lines: c.name == "t.jsonl", readSize: size}); got != c.want {
				t.Errorf("%.60s at size %d gave\n%s\nwant\n%s", c.text, size, got, c.want)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	var keys strings.Builder
	for i := range input.MaxColumns + 1 {
		fmt.Fprintf(&keys, "{\"k%d\":1}\n", i)
	}
	for text, want := range map[string]string{
		keys.String(): "line 20001: there are more columns",
		`{"a":"` + strings.Repeat("x", input.MaxCellBytes+1): "line 1: a cell is over the limit",
	} {
		if got := describe(File{Source: input.Text("t", text), Lines: true}); !strings.Contains(got, want) {
			t.Errorf("got %.100s, want %s", got, want)
		}
	}
}

// FuzzReader holds the reader to encoding/json, and to itself at any size of read.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		`[]`, `[{"a":1,"a":-0.50e+2},{"b":[1,{"c":"\"]"}],"a":null}]`, `{"é\u00e9":"\ud83d\ude00\udc00\t","t":true}`, `[{"a":01}]`, `[{},]`, `{"a":1e400}`,
	} {
		f.Add(seed, uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		file := File{Source: input.Text("t", text)}
		whole := describe(file)
		file.readSize = int(size) + 1
		if describe(file) != whole {
			t.Fatalf("whole:\n%s\ncut:\n%s", whole, describe(file))
		}
		want, valid := standardRecords(strings.TrimPrefix(text, input.BOM))
		rows := 0
		err := file.Read(t.Context(), nil, sameName, func(row table.Record) error {
			rows++
			if valid {
				compare(t, row, want[rows-1])
			}
			return nil
		})
		if err != nil && strings.Contains(err.Error(), "limit") {
			return
		}
		if (err == nil) != valid || (valid && rows != len(want)) {
			t.Fatalf("got %d rows and %v, but encoding/json gives %v, %v", rows, err, want, valid)
		}
	})
}

func standardRecords(text string) (records []map[string]json.RawMessage, valid bool) {
	if !json.Valid([]byte(text)) || !utf8.ValidString(text) {
		return nil, false
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "[") {
		text = "[" + text + "]"
	}
	valid = json.Unmarshal([]byte(text), &records) == nil
	for _, record := range records {
		valid = valid && record != nil
	}
	return records, valid
}

func compare(t *testing.T, row table.Record, want map[string]json.RawMessage) {
	got := map[string]table.Value{}
	for _, field := range row {
		got[field.Name] = field.Value
	}
	if len(got) != len(want) {
		t.Fatalf("got %v, want %s", got, want)
	}
	for key, raw := range want {
		value, same := got[key]
		var text string
		var compact bytes.Buffer
		switch {
		case value.Type() == table.Text:
			same = json.Unmarshal(raw, &text) == nil && text == value.Text()
		case value.Type().IsNumber():
			exact, ok := new(big.Rat).SetString(string(raw))
			read, _ := new(big.Rat).SetString(value.String())
			same = (!ok && read.Sign() == 0) || exact.Cmp(read) == 0
		default:
			same = same && json.Compact(&compact, raw) == nil && compact.String() == string(value.AppendJSON(nil))
		}
		if !same {
			t.Fatalf("%q is %v, want %s", key, value, raw)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	var text strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&text, `{"id":%d,"sku":"SKU%09d","price":%d.%02d,"paid":true,"note":"a \"rush\" job"}`+"\n", i, i*7, i%999, i%100)
	}
	file := File{Source: input.Text("t", text.String()), Lines: true}
	b.SetBytes(int64(text.Len()))
	b.ReportAllocs()
	for b.Loop() {
		if err := file.Read(b.Context(), nil, sameName, func(table.Record) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	row := table.Record{
		{Name: "id", Value: table.IntValue(1234567)}, {Name: "sku", Value: table.TextValue("SKU000012345")},
		{Name: "price", Value: table.DecimalValue(table.NewDec(1999, 2))},
	}
	rows := row.Batch().Take(make([]int32, 500_000))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := WriteLines(b.Context(), io.Discard, table.NewReader(rows.Schema(), rows)); err != nil {
			b.Fatal(err)
		}
	}
}
