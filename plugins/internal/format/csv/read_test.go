package csv

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

var quiet = slog.New(slog.DiscardHandler)

// batchSizes cut a chunk after every row, after a few, and as usual.
var batchSizes = []int{1, 40, 0}

func commas(text string) File {
	return File{Source: input.Text("t.csv", text)}
}

func load(file File, rules cell.Rules, batchBytes int) (*table.Batch, error) {
	t := &Table{rules: rules, batchBytes: batchBytes, Lend: batchBytes > 0}
	if err := t.survey(context.Background(), []File{file}, quiet); err != nil {
		return nil, err
	}
	var batches []*table.Batch
	err := t.Read(context.Background(), func(_ int, batch *table.Batch) error {
		batches = append(batches, table.Concat(t.Schema(), batch, batch).Slice(0, batch.Len())) // a copy
		return arrowio.Fits(batch, t.Schema())
	})
	return table.Concat(t.Schema(), batches...), err
}

// expect compares the table, with | for a line break, or else the start of the error.
func expect(t *testing.T, file File, rules cell.Rules, want string) {
	t.Helper()
	for _, size := range batchSizes {
		batch, err := load(file, rules, size)
		if err != nil {
			if failure, ok := errors.AsType[*sdk.Failure](err); !ok || failure.Code != "badInput" || want == "" || !strings.HasPrefix(err.Error(), want) {
				t.Fatalf("size %d failed with %q, want %s", size, err, want)
			}
		} else if got := strings.ReplaceAll(sdktest.Format(batch), "\n", " | "); got != want {
			t.Fatalf("size %d gave\n%s\nwant\n%s", size, got, want)
		}
	}
}

func TestTypes(t *testing.T) {
	for cells, want := range map[string]string{
		"1 -20 0": `v:int | 1 | -20 | 0`,
		"9223372036854775807 -9223372036854775808": `v:int | 9223372036854775807 | -9223372036854775808`,
		"1 9223372036854775808":                    `v:decimal | 1 | 9223372036854775808`,
		"1.50 2 .5 -0.000 1e3":                     `v:decimal | 1.50 | 2 | 0.5 | 0.000 | 1000`,
		"1e3":                                      `v:text | "1e3"`,
		"1E5 7":                                    `v:text | "1E5" | "7"`,
		"1E5 2E3 4E99":                             `v:text | "1E5" | "2E3" | "4E99"`,
		"219E01 123456":                            `v:text | "219E01" | "123456"`,
		"4.00638E+12 5012345678900":                `v:text | "4.00638E+12" | "5012345678900"`,
		"4.00638E+12 5E+12":                        `v:text | "4.00638E+12" | "5E+12"`,
		"2.5E+12 700":                              `v:decimal | 2500000000000 | 700`,
		"4.00638E+12 98765432100.5":                `v:decimal | 4006380000000 | 98765432100.5`,
		"1.5E-3":                                   `v:decimal | 0.0015`,
		"1e-40 0.30000000000000004":                `v:float | 0.0000000000000000000000000000000000000001 | 0.30000000000000004`,
		"1e-40 9007199254740993":                   `v:text | "1e-40" | "9007199254740993"`,
		"1e999":                                    `v:text | "1e999"`,
		"1e-999":                                   `v:text | "1e-999"`,
		"1.50 007":                                 `v:text | "1.50" | "007"`,
		"-01":                                      `v:text | "-01"`,
		"+4420":                                    `v:text | "+4420"`,
		"1. 2.":                                    `v:text | "1." | "2."`,
		"- 1":                                      `v:text | "-" | "1"`,
		"NaN Inf":                                  `v:text | "NaN" | "Inf"`,
		"1 1234567890123456789012345678901234567890": `v:text | "1" | "1234567890123456789012345678901234567890"`,
		"TRUE False true":                   `v:bool | true | false | true`,
		"true 1":                            `v:text | "true" | "1"`,
		"NA null":                           `v:text | "NA" | "null"`,
		"2026-03-01 2024-02-29":             `v:date | "2026-03-01" | "2024-02-29"`,
		"2026-03-01 2026-02-29":             `v:text | "2026-03-01" | "2026-02-29"`,
		"2026-03-01 2026-03-01T10:30+01:00": `v:timestamp | "2026-03-01T00:00:00Z" | "2026-03-01T09:30:00Z"`,
		"2026-03-01T10:30:00.1234567":       `v:text | "2026-03-01T10:30:00.1234567"`,
		`"1" ""`:                            `v:int | 1 | null`,
		`"" "" `:                            `v:text | "" | ""`,
		`"" ""`:                             `v:text | "" | null`,
	} {
		t.Run(cells, func(t *testing.T) { expect(t, commas("v\n"+strings.ReplaceAll(cells, " ", "\n")), cell.Rules{}, want) })
	}
}

func TestLayout(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  `t.csv is empty`,
		"\n\r\n":                            `t.csv is empty`,
		"\n<!DOCTYPE html>\n<p>Sign in":     `t.csv is an HTML page`,
		"<?xml?><!-- a -->\n<HTML lang=en>": `t.csv is an HTML page`,
		"<b>id</b>,n\n1,2":                  `<b>id</b>:int, n:int | 1, 2`,
		"a,b":                               `a:null, b:null`,
		"\uFEFF\"a\",b\r\n1,\r\n\r\n2,\"\"": `a:int, b:text | 1, null | 2, ""`,
		"a,b\r1,x\r2,y\r":                   `a:int, b:text | 1, "x" | 2, "y"`,
		"\n,\na,b\n,\n1,2\n  \n,,,\n":       `a:int, b:int | 1, 2`,
		"a,b\n1,\"x, \"\"y\"\"\r\nz\"\n":    `a:int, b:text | 1, "x, \"y\"\r\nz"`,
		"a,b\n5\" nail,a\"\"b\n\"c\",d\"":   `a:text, b:text | "5\" nail", "a\"\"b" | "c", "d\""`,
		"a,b\n1,2,,\"\"\n":                  `a:int, b:int | 1, 2`,
		"a,b,,\n1,2,,\n":                    `a:int, b:int | 1, 2`,
		"a,a,a_2,a,,b\n1,2,3,4,5,6":         `a:int, a_3:int, a_2:int, a_4:int, column_5:int, b:int | 1, 2, 3, 4, 5, 6`,
		",a\n0,x":                           `column_1:int, a:text | 0, "x"`,
		"v\n\n1\n\n\n2\n\n\n":               `v:int | null | 1 | null | null | 2`,
		"v\r\n\r\n1\r\n\r\n2\r\n\r\n":       `v:int | null | 1 | null | 2`,
		"note\nhello\nx;y\n":                `note:text | "hello" | "x;y"`,
		"a|b\nx\n":                          `t.csv, line 2: the row has 1 of the header's 2 fields`,

		"a,b\n1,2\n\"x\ny\",4\n5,6,7\n":   `t.csv, line 5: the row has 3 fields, but the header has 2`,
		"a,b\r\n1,2\r\n3\r\n":             `t.csv, line 3: the row has 1 of the header's 2 fields`,
		"a,b\r1,2\r3,\"four\r5,6\r":       `t.csv, line 3: a quote opens here and is never closed`,
		"a,b\n1,\"two\n3,\"four\"\n":      `t.csv, line 2: a field that starts with a quote goes on`,
		"a,b\n1\n3,\"four\"x\n":           `t.csv, line 2: the row has 1 of`,
		"a,b\n1,2\n3,M\xfcller\n4\n":      `t.csv, line 3: the byte 0xFC is not UTF-8`,
		"\xe4,b\n":                        `t.csv, line 1: the byte 0xE4 is not UTF-8`,
		"a\x00,\x00b\x00":                 `t.csv, line 1: the file is binary, UTF-32, or UTF-16 without`,
		"\x1f\x8b\x08":                    `t.csv, line 1: the file is compressed`,
		"a;b\n1,5;2\n":                    `a:decimal, b:int | 1.5, 2`,
		"a\tb\n1\t2\n":                    `a:int, b:int | 1, 2`,
		"\"a\"|\"b\"\n":                   `a:null, b:null`,
		"sep=;\na;b\n":                    `a:null, b:null`,
		"Sales,,\n,,\nday,item,price\n":   `day:null, item:null, price:null`,
		strings.Repeat("c,", 20000) + "c": `t.csv, line 1: there are more columns than the limit of 20000`,
	} {
		t.Run(text[:min(len(text), 40)], func(t *testing.T) { expect(t, commas(text), cell.Rules{}, want) })
	}
}

func TestExactPadsShortRowsAndDetectsNothing(t *testing.T) {
	for text, want := range map[string]string{
		"a,b,c\n1\n2,\"x\"\"\"\n3,y,4\n5\n": `a:int, b:text, c:int | 1, null, null | 2, "x\"", null | 3, "y", 4 | 5, null, null`,
		"a,b,c,d,e\n1":                      `a:int, b:null, c:null, d:null, e:null | 1, null, null, null, null`,
		"a,b\nx,1\ny,2\na,b\nTotal,3\n":     `a:text, b:text | "x", "1" | "y", "2" | "a", "b" | "Total", "3"`,
	} {
		expect(t, File{Source: input.Text("t.csv", text), Dialect: Exact()}, cell.Rules{}, want)
	}
}

func TestRules(t *testing.T) {
	types := map[string]table.Type{"zip": table.Text, "N": table.Int, "at": table.Timestamp, "doc": table.JSON}
	rules := cell.Rules{Types: types, Nulls: []string{"NA", "-999"}}
	expect(t, commas("zip,n,at,doc,x\n10,007,2026-03-01,\"{\"\"a\"\": 1}\",-999\n\"NA\", +4 ,NA,,1.5\n"), rules,
		`zip:text, n:int, at:timestamp, doc:json, x:decimal | "10", 7, "2026-03-01T00:00:00Z", {"a":1}, null | null, 4, null, null, 1.5`)
	expect(t, commas("zip,n,at,doc\n1,1,soon,1\n1,1.5,,1\n"), rules, `t.csv, line 2: "soon" in column "at" is not of type timestamp`)
	expect(t, commas("zip,n,at,doc\n1,1,,1\n1,1.5,,1\n"), rules, `t.csv, line 3: "1.5" in column "n" is not of type int`)
	expect(t, commas("zap,n,at,doc\n"), rules, `types: no column "zip"`)

	semicolons := func(text string) File {
		return File{Source: input.Text("t.csv", text), Dialect: Dialect{Delimiter: ';'}}
	}
	expect(t, semicolons("a;b\n1;12.500\n2;980"), cell.Rules{}, `t.csv: column "b" has two readings, as in 12.500; set decimalMark = "." or decimalMark = ","`)
	expect(t, semicolons("a;b\n1;12.500\n2;0.980"), cell.Rules{}, `a:int, b:decimal | 1, 12.500 | 2, 0.980`)
}

// endless never ends, so a reader that gives an answer has not waited for the end.
type endless byte

func (e endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = byte(e)
	}
	return len(buffer), nil
}

func TestLimitsEndAnEndlessRow(t *testing.T) {
	for fill, want := range map[endless]string{'x': "line 2: a cell is over the limit of 64 MB", ',': "line 2: there are more columns"} {
		file := commas("")
		file.Open = func() (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader("a,b\n1,"), fill)), nil
		}
		if _, err := load(file, cell.Rules{}, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFileThatChangesBetweenThePassesFails(t *testing.T) {
	const before = "a,b\n1,2\n3,4\n"
	for _, after := range []string{"", "a,b\n1,2\n", "a,b\n1,2\n3,5\n", "a,b\n1,2\n3\n", before + "5,6\n"} {
		file := commas("")
		text := before
		file.Open = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
		rows, err := Survey(t.Context(), []File{file}, cell.Rules{}, quiet)
		if err != nil {
			t.Fatal(err)
		}
		text = after
		if err := rows.Read(t.Context(), func(int, *table.Batch) error { return nil }); err == nil || !strings.Contains(err.Error(), "t.csv changed") {
			t.Errorf("%q gave %v", after, err)
		}
	}
}
