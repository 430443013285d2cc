package schema_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/plugins/schema"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

var stock = sdktest.Table("code:text, bay:int, price:decimal", `"A", 1, 1.50`, `"A", 2, 9`, `"B", 1, null`, `null, 1, 7`)

func newCase(settings string, rows *table.Batch) sdktest.Case {
	return sdktest.Case{
		Settings: settings, Rows: rows, Info: sdk.Info{RowsHandle: "input"},
		Tables: map[string]*table.Batch{"input": rows, "stock": stock, "stock.old": stock.Take([]int32{1, -1, -1, -1, 0}), "none": table.NewBatch(nil, nil, 0)},
	}
}

// describe gives the table, and then each exception with its row.
func describe(out *table.Batch) string {
	text := sdktest.Format(out)
	for row, list := range out.Exceptions() {
		for _, exception := range list {
			text += fmt.Sprintf("\n#%d row %d %s: %s", exception.ID, row+1, exception.Level, exception.Message)
		}
	}
	return text
}

func TestShapes(t *testing.T) {
	orders := sdktest.Table("Sku:text, at:int, a.b:int", `"A", 2, 1`, `"B", 1, 2`, `"Z", 1, 3`, `null, 1, 4`, `"A", 1, 5`)
	for name, c := range map[string]struct {
		settings string
		rows     *table.Batch
		want     string
	}{
		"picks, renames and reorders":    {`{"properties": [{"name": "a.b"}, {"name": "id", "source": "input.sku"}]}`, orders.Slice(0, 1), "a.b:int, id:text\n1, \"A\""},
		"keeps its columns with no rows": {`{"properties": [{"name": "at", "type": "text"}]}`, orders.Slice(0, 0), "at:text"},
		"a default spelt as the source's type keeps that type": {
			`{"properties": [{"name": "day", "default": "2026-01-01"}]}`, sdktest.Table("day:date", "null"), "day:date\n\"2026-01-01\"",
		},
		"a float rounds a fraction, but no whole number": {
			`{"properties": [{"name": "n", "type": "float"}]}`, sdktest.Table("n:text", `"0.10000000000000000001"`, `"-0"`, `"9007199254740992"`, `"9007199254740993"`),
			"n:float\n0.1\n0\n9007199254740992\nnull\n#1 row 4 error: n: \"9007199254740993\" would lose digits as a float; make it a decimal",
		},
		"nor one in a list, or with zeros after its point": {
			`{"properties": [{"name": "n", "type": "list<float>"}]}`, sdktest.Table("n:list<decimal>", `[1.5]`, `[9007199254740993.0]`),
			"n:list<float>\n[1.5]\nnull\n#1 row 2 error: n: 9007199254740993.0 would lose digits as a float; make it a decimal",
		},
		"list is a list of whatever the source has": {
			`{"properties": [{"name": "l", "type": "list"}, {"name": "j", "type": "list"}]}`, sdktest.Table("l:list<int>, j:json", `[1], [1,"x"]`), "l:list<int>, j:list<json>\n[1], [1,\"x\"]",
		},
		"takes the first match, and the default after a miss": {
			`{"match": {"stock": {"code": "sku"}}, "properties": [{"name": "p", "source": "stock.price", "default": 0, "required": true}]}`, orders,
			"p:decimal\n1.50\n0\n0\n0\n1.50"},
		"matches several tables, by composite key and position": {
			`{"match": {"stock": {"code": "sku", "bay": "at"}, "stock.old": "position", "none": {"k": "sku"}},
			  "properties": [{"name": "n", "source": "none.x"}, {"name": "stock.price"}, {"name": "old", "source": "stock.old.bay"}]}`, orders,
			"n:null, stock.price:decimal, old:int\nnull, 9, 2\nnull, null, null\nnull, null, null\nnull, null, null\nnull, 1.50, 1"},
		"matches by position across batches": {`{"match": {"stock": "position"}, "properties": [{"name": "b", "source": "stock.bay"}]}`, orders.Slice(0, 4), "b:int\n1\n2\n1\n1"},
		"a default in quotes keeps numbers numbers": {
			`{"properties": [{"name": "n", "default": "0.00"}, {"name": "zip", "source": "n", "default": "00000"}]}`, sdktest.Table("n:int", "7", "null"),
			"n:decimal, zip:text\n7, \"7\"\n0.00, \"00000\"",
		},
		"looks up in its own wire": {
			`{"match": {"input": {"a.b": "at"}}, "properties": [{"name": "sku"}, {"name": "parent", "source": "input.sku"}]}`, orders.Slice(0, 2),
			"sku:text, parent:text\n\"A\", \"B\"\n\"B\", \"A\""},
		"a cell that does not convert is null, and raises once": {
			`{"properties": [{"name": "n", "type": "int", "required": true}, {"name": "d", "source": "n", "type": "decimal", "default": 5, "level": "info"}]}`,
			sdktest.Table("n:text", `" 07 "`, `"x"`, `" "`, `"1.50"`), `n:int, d:decimal
7, 7
null, null
null, 5
null, 1.50
#1 row 2 error: n: cannot convert "x" to int: it is not a number such as -1234.5
#2 row 2 info: d: cannot convert "x" to decimal: it is not a number such as -1234.5
#3 row 3 error: n: a value is required
#4 row 4 error: n: cannot convert "1.50" to int: it is not a whole number`},
		"rules keep the cell, and pass over nulls": {
			`{"properties": [{"name": "n", "unique": true, "min": 1, "max": 2.5, "level": "warning"}, {"name": "s", "enum": ["ab", "b", ""], "pattern": "^a", "required": true}]}`,
			sdktest.Table("n:decimal, s:text", `1.0, "ab"`, `null, "b"`, `null, "ac"`, `1, null`, `2.51, "ab"`, `0.9, "ab"`), `n:decimal, s:text
1.0, "ab"
null, "b"
null, "ac"
1, null
2.51, "ab"
0.9, "ab"
#1 row 2 error: s: "b" does not match the pattern ^a
#2 row 3 error: s: "ac" is none of "ab", "b", ""
#3 row 4 warning: n: 1 must be unique, but row 1 has it too
#4 row 4 error: s: a value is required
#5 row 5 warning: n: 2.51 is above the max of 2.5
#6 row 6 warning: n: 0.9 is below the min of 1`},
		"a default is checked like any value": {
			`{"properties": [{"name": "d", "type": "date", "default": "2020-01-01", "min": "2026-01-01"}]}`, sdktest.Table("d:null", `null`),
			"d:date\n\"2020-01-01\"\n#1 row 1 error: d: 2020-01-01 is below the min of 2026-01-01"},
		"a column of nulls breaks only required": {
			`{"properties": [{"name": "x", "required": true, "unique": true, "min": 1, "enum": [1]}]}`, sdktest.Table("x:null", `null`),
			"x:null\nnull\n#1 row 1 error: x: a value is required"},
		"a default widens an untyped column": {
			`{"properties": [{"name": "n", "default": 0.5}, {"name": "t", "source": "n", "default": "n/a"}]}`, sdktest.Table("n:int", `1`, `null`),
			"n:decimal, t:text\n1, \"1\"\n0.5, \"n/a\""},
		"converts to lists": {`{"properties": [{"name": "l", "type": "list<int>"}]}`, sdktest.Table("l:text", `"[1, \"2\"]"`), "l:list<int>\n[1,2]"},
	} {
		t.Run(name, func(t *testing.T) {
			given := newCase(c.settings, c.rows)
			if problems, err := sdktest.Check(schema.Type(), given); err != nil || len(problems) > 0 {
				t.Fatal(problems, err)
			}
			for _, given.BatchRows = range []int{0, 1, 3} {
				result, err := sdktest.Run(t.Context(), schema.Type(), given)
				if got := describe(result.Out()); err != nil || got != c.want {
					t.Errorf("batches of %d: got %v\n%s\nwant\n%s", given.BatchRows, err, got, c.want)
				}
			}
		})
	}
}

func TestStylesExceptionsAndOriginsSurvive(t *testing.T) {
	bold, red := &table.Style{Bold: true}, &table.Style{Color: "red"}
	styled := func(b *table.Batch, style *table.Style, id uint64) *table.Batch {
		return b.WithColumns(b.Schema(), []*table.Column{b.Column(0).WithStyles([]*table.Style{nil, style})}).
			WithExceptions([][]table.Exception{nil, {{ID: id, Message: "noted"}}})
	}
	origins := []table.Origin{{Table: 1, Row: 4}, {Table: 1, Row: 5}}
	given := newCase(`{"match": {"stock": {"k": "k"}}, "properties": [{"name": "k", "type": "text"}, {"name": "stock.k", "type": "decimal"}]}`,
		styled(sdktest.Table("k:int", "1", "2"), bold, 70).WithOrigins(origins))
	given.Tables["stock"] = styled(sdktest.Table("k:int", "2", "1"), red, 80)
	result, err := sdktest.Run(t.Context(), schema.Type(), given)
	if err != nil {
		t.Fatal(err)
	}
	out := result.Out()
	if got, want := describe(out), "k:text, stock.k:decimal\n\"1\", 1\n\"2\", 2\n#80 row 1 info: noted\n#70 row 2 info: noted"; got != want {
		t.Errorf("got\n%s", got)
	}
	if !slices.Equal(out.Column(0).Styles(), []*table.Style{nil, bold}) || !slices.Equal(out.Column(1).Styles(), []*table.Style{red, nil}) {
		t.Errorf("styles are %v and %v", out.Column(0).Styles(), out.Column(1).Styles())
	}
	if !slices.Equal(out.Origins(), origins) || !slices.Equal(result.Opened, []string{"stock"}) {
		t.Errorf("origins are %v, and it opened %v", out.Origins(), result.Opened)
	}
}

func TestCheck(t *testing.T) {
	for settings, want := range map[string]string{
		`"properties": []`:                                                   "properties: properties lists no columns",
		`"properties": [{"name": " "}]`:                                      "0.name: a property's name cannot be empty",
		`"properties": [{"name": "a"}, {"name": "a"}]`:                       `1.name: two properties are named "a"`,
		`"properties": [{"name": "a", "type": "txet", "default": 1}]`:        `did you mean "text"?`,
		`"properties": [{"name": "a", "pattern": "("}]`:                      "missing closing )",
		`"properties": [{"name": "a", "type": "int", "default": "x"}]`:       "0.default: property \"a\": its default does not fit",
		`"properties": [{"name": "a", "type": "int", "enum": [1, "x"]}]`:     "its enum does not fit",
		`"properties": [{"name": "a", "enum": []}]`:                          "allows no value",
		`"properties": [{"name": "a", "min": 2, "max": 1.5}]`:                "its min, 2, is above its max, 1.5",
		`"properties": [{"name": "a", "min": true}]`:                         "must be a number",
		`"properties": [{"name": "a", "type": "text", "max": 5}]`:            "use pattern to limit a length",
		`"properties": [{"name": "a", "type": "bool", "max": 5}]`:            "have no order",
		`"properties": [{"name": "a", "source": "stock.bay"}]`:               `0.source: the table "stock" is not the row set`,
		`"properties": [{"name": "a"}], "match": {"stok": "position"}`:       `match.stok: there is no table "stok"`,
		`"properties": [{"name": "stock.a"}], "match": {"stock": {}}`:        "has no keys",
		`"properties": [{"name": "a"}], "match": {"stock": {"code": "sku"}}`: "that table is not read",
	} {
		problems, err := sdktest.Check(schema.Type(), newCase("{"+settings+"}", stock))
		if err != nil || len(problems) != 1 || !strings.Contains(strings.Join(problems[0].Setting, ".")+": "+problems[0].Message, want) {
			t.Errorf("%s: got %v %v, want %s", settings, problems, err, want)
		}
	}
	if _, err := sdktest.Check(schema.Type(), newCase(`{"match": {"stock": "code"}}`, stock)); err == nil || !strings.Contains(err.Error(), "no way to match") {
		t.Errorf("got %v", err)
	}
}

func TestMistakesThatNeedTheColumns(t *testing.T) {
	for settings, want := range map[string]string{
		`"properties": [{"name": "prise"}]`:                                          `did you mean "price"?`,
		`"properties": [{"name": "stok.price"}]`:                                     `nor is there a table "stok"`,
		`"properties": [{"name": "stock.x"}], "match": {"stock": "position"}`:        `the table "stock" has no column "x"`,
		`"properties": [{"name": "stock.bay"}], "match": {"stock": {"cod": "code"}}`: `the table "stock" has no column "cod"`,
		`"properties": [{"name": "code", "min": 1}]`:                                 "its values are text",
	} {
		result, err := sdktest.Run(t.Context(), schema.Type(), newCase("{"+settings+"}", stock))
		if failure, ok := errors.AsType[*sdk.Failure](err); !ok || failure.Code != "columns" || !strings.Contains(failure.Message, want) || result.Out().Len() > 0 {
			t.Errorf("%s: got %v, want %s", settings, err, want)
		}
	}
}

func TestTablesMatchedByPositionHaveOneLength(t *testing.T) {
	for _, rows := range []*table.Batch{stock.Slice(0, 0), stock.Slice(0, 3), table.Concat(stock.Schema(), stock, stock)} {
		_, err := sdktest.Run(t.Context(), schema.Type(), newCase(`{"match": {"stock": "position"}, "properties": [{"name": "stock.bay"}]}`, rows))
		if want := fmt.Sprintf(`"stock" is matched by position, but has 4 rows for the row set's %d`, rows.Len()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAKeyThatIsAConstantInPlaceOfAColumnFails(t *testing.T) {
	rows := sdktest.Table("2026:text, code:text, 'code':text", `"A", "B", "code"`) // the last stands in for that expression
	for key, name := range map[string]string{"2026": "2026", "'code'": "code"} {
		given := newCase(`{"match": {"stock": {"code": "`+key+`"}}, "properties": [{"name": "stock.bay"}]}`, rows)
		if _, err := sdktest.Run(t.Context(), schema.Type(), given); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("write prop(%q)", name)) {
			t.Errorf("%s gave %v", key, err)
		}
	}
}
