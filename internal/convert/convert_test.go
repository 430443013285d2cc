package convert_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestTo(t *testing.T) {
	for _, c := range []struct{ from, value, to, want string }{
		{"text", `null`, "int", `null`},
		{"text", `" 007 "`, "int", `7`},
		{"text", `"1.0e2"`, "int", `100`},
		{"text", `"1.5"`, "int", `cannot convert "1.5" to int: it is not a whole number`},
		{"text", `"9223372036854775808"`, "int", `overflows 64 bits`},
		{"text", `"+.50"`, "decimal", `0.50`},
		{"text", `"1,5"`, "decimal", `not a number`},
		{"text", `"1e50"`, "decimal", `more than 38 digits`},
		{"text", `"1e-50"`, "float", `0.00000000000000000000000000000000000000000000000001`},
		{"text", `"0x10"`, "float", `not a number`},
		{"text", `"NaN"`, "float", `not a number`},
		{"float", `0.1`, "decimal", `0.1`},
		{"decimal", `2.00`, "int", `2`},
		{"decimal", `2.50`, "text", `"2.5"`},
		{"date", `"2026-01-01"`, "int", `not a number`},
		{"text", `"No"`, "bool", `false`},
		{"decimal", `1.0`, "bool", `true`},
		{"int", `2`, "bool", `none of true`},
		{"text", `"2026-02-29"`, "date", `not a real date`},
		{"text", `"2026-03-01 00:30+01:00"`, "date", `"2026-02-28"`},
		{"text", `"2026-03-01T00:00:00.123456789Z"`, "timestamp", `"2026-03-01T00:00:00.123456Z"`},
		{"timestamp", `"1969-12-31T23:00:00Z"`, "date", `"1969-12-31"`},
		{"int", `20260301`, "date", `not a real date`},
		{"text", `"AQI="`, "bytes", `"AQI="`},
		{"text", `"?"`, "bytes", `not base64`},
		{"text", `"{ \"a\": 1.50 }"`, "json", `{"a":1.50}`},
		{"text", `"plain"`, "json", `not valid JSON`},
		{"json", `"12"`, "int", `12`},
		{"json", `{"a":1}`, "int", `not a number`},
		{"text", `"[\"1\", null, 2]"`, "list<int>", `[1,null,2]`},
		{"json", `[["a,]"],[]]`, "list<list<text>>", `[["a,]"],[]]`},
		{"list<text>", `["x"]`, "list<int>", `cannot convert "x" to int`},
		{"int", `1`, "list<int>", `not a list`},
	} {
		typ, _ := table.ParseType(c.to)
		got, err := convert.To(sdktest.Table("v:"+c.from, c.value).Column(0).Value(0), typ)
		if json.Valid([]byte(c.want)) != (err == nil) || (err != nil && !strings.Contains(err.Error(), c.want)) ||
			(err == nil && (string(got.AppendJSON(nil)) != c.want || (got.Type() != typ && !got.IsNull()))) {
			t.Errorf("the %s %s to %s gives %v and %v, want %s", c.from, c.value, c.to, got, err, c.want)
		}
	}
}

func TestShowCutsLongValues(t *testing.T) {
	if got, want := convert.Show(table.TextValue(strings.Repeat("é", 500))), `"`+strings.Repeat("é", 80)+`…"`; got != want {
		t.Errorf("got %s", got)
	}
}

// FuzzJSON holds the scanner to encoding/json.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,{"b":"}\"\\"}],"\u0062":null,"a":2,"":""}`, `[[],"a,b",null,-1e5,{"c":":"}]`, `[]`, `"x"`, `1`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := table.JSONValue([]byte(strings.ToValidUTF8(text, "?")))
		if err != nil || v.IsNull() {
			return
		}
		var record map[string]json.RawMessage
		var array []json.RawMessage
		switch compact := []byte(v.Text()); {
		case json.Unmarshal(compact, &record) == nil:
			for name, want := range record {
				if got, found := convert.Member(v.Text(), name); got != string(want) || found != (got != "null") {
					t.Fatalf("%q of %s is %s", name, compact, got)
				}
			}
		case json.Unmarshal(compact, &array) == nil:
			if got := convert.Elements(v.Text()); got.Len() != len(array) || string(table.ListValue(got).AppendJSON(nil)) != v.Text() {
				t.Fatalf("the elements of %s are %v", compact, table.ListValue(got))
			}
		case compact[0] == '"' && convert.Unwrap(v).Text() != v.String():
			t.Fatalf("%s unwraps to %v", compact, convert.Unwrap(v))
		}
	})
}
