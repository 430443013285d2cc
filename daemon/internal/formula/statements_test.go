package formula

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func shop() sdktest.Case {
	c := sample()
	c.Rows = sdktest.Table("k:text, n:int", `"b", 1`, `null, 2`, `"a", null`, `"b", 4`, `null, 2`, `"", 6`)
	prices := c.Tables["prices"]
	c.Tables["prices"] = prices.WithColumns(prices.Schema(), []*table.Column{
		prices.Column(0), prices.Column(1).WithStyles([]*table.Style{{Color: "red"}, nil, {Note: "old"}}),
	})
	c.Tables["bare"] = table.NewBatch(nil, nil, 0)
	c.Tables["days"] = sdktest.Table("K:date, more:bool", `"2026-01-02", true`)
	c.Tables["times"] = sdktest.Table("k:timestamp", `"2026-01-02T03:00:00Z"`)
	c.Tables["floats"] = sdktest.Table("n:float", `0.5`)
	return c
}

func TestStatements(t *testing.T) {
	const price = `inputs().prop("prices").find("sku", upper(k)).prop("cost")`
	for _, c := range []struct{ name, source, want string }{
		{"no statement", "// nothing\n;", `k:text, n:int|"b", 1|null, 2|"a", null|"b", 4|null, 2|"", 6`},
		{"appended tables are one union", `limit(1) appendRows(inputs().prop("days")) appendRows(inputs().prop("times"))`,
			`k:text, n:int, more:bool|"b", 1, null|"2026-01-02", null, true|"2026-01-02T03:00:00Z", null, null`},
		{"appending loses no digits", `setProp("n", if(n == 4, 9007199254740993)) appendRows(inputs().prop("floats"))`,
			`error: row 4: appendRows: column "n": 9007199254740993 would lose digits`},
		{"an empty key stays alone", `groupBy(k) select("n")`,
			`n:list<int>|[1,4]|[2]|[null]|[2]|[6]|row 2 n is kept apart|row 4 n is kept apart|row 5 n is kept apart`},
		{"a total of rows kept apart", `groupBy(k) setProp("n", n.sum())`, `error: use summarize`},
		{"the fix names the keys", `groupBy(k, n) setProp("n", n.count())`, `error: groupBy(k, n, if(empty(k) or empty(n), rowIndex(), -1))`},
		{"the fix works", `groupBy(k, if(empty(k), rowIndex(), -1)) setProp("n", n.sum()) select("n")`, `n:int|5|2|0|2|6`},
		{"a total of a list made from theirs", `groupBy(k) setProp("m", n.map(current * 2).sort().flat()) sortBy(k.first())
			setProp("n", try(let(x, m.filter(current > 0), x.avg()), 0))`, `error: avg: groupBy kept two or more rows apart`},
		{"empty keys that differ", `filterRows(rowIndex() != 4) groupBy(k, n) setProp("n", n.sum()) select("n")`, `n:int|1|2|0|4|6`},
		{"rows kept apart and dropped", `groupBy(k) filterRows(not(empty(k.first()))) setProp("n", n.sum()) select("n")`, `n:int|5|0`},
		{"rows kept apart and not totalled", `groupBy(k) setProp("n", if(empty(k.first()), [n.first(), 1].sum(), n.sum())) select("n")`, `n:int|5|3|0|3|7`},
		{"rows kept apart and regrouped", `groupBy(k) explode("n") groupBy(true) setProp("n", n.sum()) select("n")`, `n:int|15`},
		{"a column's name in a test", `setProp("x", lower("K") == "b")`, `error: for the column, write prop("K"); for the text, toText("K")`},
		{"that text on purpose", `filterRows(toText("k") != "k")`, `k:text, n:int`},
		{"a column's name as the only group", `renameProp("n", "2026") groupBy(2026)`, `error: write prop("2026")`},
		{"a key in parts", `groupBy(coalesce(k, "-"), n) select("n")`, `n:list<int>|[1]|[2,2]|[null]|[4]|[6]`},
		{"one group of everything", `groupBy(true) setProp("n", n.sum()) select("n")`, `n:int|15`},
		{"no rows keep their columns", `filterRows(false) groupBy(k) sortBy(n) explode("n") distinct()`, `k:list<text>, n:int`},
		{"distinct keeps empty keys", `distinct(k) select("n")`, `n:int|1|2|null|2|6`},
		{"identical rows", `distinct() select("n")`, `n:int|1|2|null|4|6`},
		{"null is not empty text", `select("k") distinct()`, `k:text|"b"|null|"a"|""`},
		{"nulls sort last both ways", `sortBy(desc(k), n)`, `k:text, n:int|"b", 1|"b", 4|"a", null|"", 6|null, 2|null, 2`},
		{"floats sort by value", `setProp("n", (n - 2) * -1e0) sortBy(n, k) select("n")`, `n:float|-4|-2|0|0|1|null`},
		{"texts sort past their first bytes", `setProp("k", concat("the same start ", n)) sortBy(desc(k)) select("n")`, `n:int|6|4|2|2|1|null`},
		{"positions are those of this statement", `filterRows(n > 1) setProp("n", rowIndex() * 10 + rowCount()) select("n")`, `n:int|4|14|24|34`},
		{"limit by count", `limit(floor(rowCount() / 4)) select("n")`, `n:int|1`},
		{"limit refuses a negative", `limit(-1)`, "error: must be 0 or more, but is -1"},
		{"a branch widens with what it leaves", `limit(2) if(n == 1, setProp("N", 0.5))`, `k:text, n:decimal|"b", 0.5|null, 2`},
		{"two branches replace the type", `limit(2) if(n == 1, setProp("k", 1), setProp("k", 2))`, `k:int, n:int|1, 1|2, 2`},
		{"each branch adds its columns", `limit(2) if(n == 1, setProp("x", n), do(setProp("y", x), setProp("y", coalesce(y, n) + 1)))`,
			`k:text, n:int, x:int, y:int|"b", 1, 1, null|null, 2, null, 3`},
		{"a missing column is empty where it is written", `limit(1) if(empty(prop("x")), setProp("X", 1))`, `k:text, n:int, X:int|"b", 1, 1`},
		{"but only there", `if(empty(prop("x")), setProp("y", 1))`, `error: no column "x"`},
		{"a variable keeps its value", `limit(1) let(old, n, do(setProp("n", 9), setProp("k", old)))`, `k:int, n:int|1, 9`},
		{"a parameter names a column", `limit(1) renameProp("k", param("region")) select("NORTH")`, `north:text|"b"`},
		{"a name may change its case", `limit(1) renameProp("k", "K")`, `K:text, n:int|"b", 1`},
		{"no two columns share a name", `renameProp("k", "N")`, `error: there is already a column "n"`},
		{"nor in select", `select("k", "K")`, `error: column "k" is named twice`},
		{"removing needs the column", `removeProp("kk")`, `error: no column "kk"`},
		{"nothing is left to read", `removeProp("k", "n") setProp("x", k)`, `error: every column has been removed`},
		{"explode takes a list", `explode("n")`, "error: expected a list, but found an int"},
		{"explode reads a JSON array", `limit(2) setProp("k", parseJson(if(n == 1, "[1,[2]]", "[]"))) explode("k")`, `k:json, n:int|1, 1|[2], 1|null, 2`},

		{"assert", `assert(rowCount() == 6, "six") filterRows(false) assert(rowCount() > 0, concat(rowCount(), " rows"))`, "error: line 1 of the formula: assert: 0 rows"},
		{"assert fails on null", `assert(null, null)`, "error: the test is not true"},
		{"assert comes before what follows it", `assert(rowCount() > 9, "too few") setProp("x", 1 / 0)`, "error: too few"},
		{"the earlier statement fails first", "setProp('x', 1 / (n - 6))\nsetProp('y', 1 / (n - 1))", "error: line 1 of the formula, row 6: 1 / 0 divides by zero"},
		{"the earlier row fails first", `setProp("x", 1 / (n - 6) + 2 / (n - 4))`, "error: row 4: 2 / 0"},
		{"limit hides no failure", `setProp("x", 1 / (n - 6)) limit(1)`, "error: row 6"},
		{"a constant fails on the first row that needs it", `if(n == 4, setProp("x", toNumber("four")))`, `error: row 4: toNumber: cannot convert "four"`},
		{"and not without one", `filterRows(false) setProp("x", 1 / 0) select("x")`, `x:decimal`},

		{"exceptions follow their rows", `if(n > 3, raise("warning", k)) if(n == 4, raise("info", null)) sortBy(desc(n)) limit(2) select("n")`,
			`n:int|6|4|row 1 has warning |row 2 has warning b|row 2 has info raised on line 1 of the formula, with a null message`},
		{"a group gathers them", `filterRows(k == "b") raise("error", n) groupBy(k) select("n")`, `n:list<int>|[1,4]|row 1 has error 1|row 1 has error 4`},
		{"a level may be computed", `raise(k, "x")`, `error: row 1: raise: the level is "info", "warning" or "error", not "b"`},

		{"a lookup brings its style", `limit(3) setProp("n", coalesce(` + price + `, 0)) select("n")`, `n:decimal|4.00|0|1.50|row 3 n is red`},
		{"a computed value has none", `filterRows(k == "a") setProp("n", ` + price + `) setProp("k", [n + 0, max(n), abs(n), toNumber(n)]) explode("k") distinct() select("k")`, `k:decimal|1.50`},
		{"nor has text that is unchanged", `limit(1) setStyle("k", "color", "red") setProp("n", trim(k)) setProp("k", toText(k))`, `k:text, n:text|"b", "b"`},
		{"widening keeps it", `limit(1) setStyle("n", "color", "red") setProp("k", if(true, n, "x")) select("k")`, `k:text|"1"|row 1 k is red`},
		{"the later write decides", `limit(2) setStyle("n", "color", "red") if(n == 1, setProp("n", 0)) select("n")`, `n:int|0|2|row 2 n is red`},
		{"keys add up, and null clears one", `limit(1) setStyle("n", "color", "red") setStyle("n", "note", k) setStyle("n", "color", null) select("n")`, `n:int|1|row 1 n is b`},
		{"elements keep theirs", `filterRows(k == "b") if(n == 4, setStyle("n", "color", "red")) groupBy(k) setProp("k", n.filter(current > 1).first()) setProp("n", n.reverse()) explode("n")`,
			`k:int, n:int|4, 4|4, 1|row 1 k is red|row 1 n is red|row 2 k is red`},
		{"bold takes a bool", `setStyle("n", "bold", "yes")`, "error: expected true or false"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := strings.ReplaceAll(runEveryWay(t, c.source, shop()), "\n", "|"); !agrees(got, c.want) {
				t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
			}
		})
	}
}

func TestTableWithNoColumnsReadsAnyName(t *testing.T) {
	c := shop()
	c.Rows = nil
	got := runEveryWay(t, `appendRows(inputs().prop("bare")) setProp("a", x + 1) setStyle("y", "bold", true) explode("z") removeProp("w")
		groupBy(y) setProp("b", z.first()) renameProp("c", "d") select("a", "b", "d", "e")`, c)
	if want := "a:list<int>, b:null, d:null, e:null"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLimitStillRaisesOnEveryRow(t *testing.T) {
	c := shop()
	c.BatchRows = 1
	if result, err := run(t.Context(), `raise("info", "seen") limit(0)`, c); err != nil || len(result.Exceptions) != c.Rows.Len() {
		t.Errorf("%d exceptions, and the error %v", len(result.Exceptions), err)
	}
}

func TestOriginsSurvive(t *testing.T) {
	c := shop()
	origins := make([]table.Origin, c.Rows.Len())
	for i := range origins {
		origins[i] = table.Origin{Table: 1, Row: uint64(i)}
	}
	c.Rows, c.BatchRows = c.Rows.WithOrigins(origins), 2
	result, err := run(t.Context(), `filterRows(n != 2) setProp("x", 1) sortBy(desc(n)) groupBy(k) explode("n") distinct() select("n")`, c)
	if want := []table.Origin{origins[5], origins[3], origins[3], origins[2]}; err != nil || !slices.Equal(result.Out().Origins(), want) {
		t.Errorf("got %v and the error %v, want %v", result.Out().Origins(), err, want)
	}
}

func TestEveryNamedTableIsOpenedAndNoOther(t *testing.T) {
	result, err := run(t.Context(), `if(false, setProp("a", inputs().prop("days").rows().length()))
		setProp("b", propOr("k", inputs().prop("times").rows().first())) setProp("c", inputs().prop("days").find("k", k))`, shop())
	if want := []string{"days", "times"}; err != nil || !slices.Equal(result.Opened, want) {
		t.Errorf("opened %v with the error %v, want %v", result.Opened, err, want)
	}
}

func TestTheSameKeysAreProbedOnce(t *testing.T) {
	keys := func(rows ...string) []*table.Column { return sdktest.Table("k:text", rows...).Columns() }
	x := &finder{index: table.NewIndex(keys(`"a"`, `"ab"`, `"b"`)...)}
	first, other := x.first(keys(`"a"`, `"b"`)), x.first(keys(`"ab"`, `""`))
	if x.first(keys(`"a"`, `"b"`)) != first || table.ListValue(first).String() != "[0,2]" || table.ListValue(other).String() != "[1,null]" {
		t.Errorf("the probes give %v and %v, or the first was made again", first, other)
	}
}

func TestLog(t *testing.T) {
	result, _ := run(t.Context(), "appendRows(inputs().prop('days'))\nif(n == 1, setProp('n', 'one'))", shop())
	for _, want := range []string{"line=1 column=k", `column \"n\" become text`} {
		if !strings.Contains(result.Log, want) {
			t.Errorf("no %s in the log:\n%s", want, result.Log)
		}
	}
}

func TestFailuresPointAtTheirCause(t *testing.T) {
	for _, c := range []struct{ source, code, marked, message string }{
		{"limit(9)\n\nsetProp('x',\n  toNumber(k))", "formula", "toNumber", `line 3 of the formula, row 1: toNumber: cannot convert "b" to decimal: it is not a number such as -1234.5`},
		{`setProp("x", 1 + prop("nn"))`, "formula", `"nn"`, `line 1 of the formula: no column "nn"; the columns are "k" and "n"; did you mean "n"?`},
		{`setProp("x", abs(lower(k)))`, "formula", "lower(k)", "line 1 of the formula: abs: expected a number, but found text; convert it with toNumber"},
		{`assert(false, "stop")`, "assert", "assert", "line 1 of the formula: assert: stop"},
	} {
		_, err := run(t.Context(), c.source, shop())
		failure, ok := errors.AsType[*sdk.Failure](err)
		if !ok || failure.Code != c.code || c.source[failure.Offset:][:failure.Length] != c.marked || failure.Message != c.message {
			t.Errorf("%s gives %#v", c.source, err)
		}
	}
}

type brokenOp struct {
	sdk.Op
	err error
}

func (o brokenOp) Table(context.Context, string) (table.Reader, error) { return o, nil }
func (o brokenOp) Schema() table.Schema                                { return nil }
func (o brokenOp) Next() (*table.Batch, error)                         { return nil, o.err }

func TestATablesErrorIsReturnedAsItIs(t *testing.T) {
	for _, broken := range []error{errors.New("broken"), sdk.Failf("upstream", "broken")} {
		for _, source := range []string{`appendRows(inputs().prop("bare")) sortBy(n) limit(0)`, `setProp("x", inputs().prop("bare").rows())`} {
			_, err := runNode(t.Context(), shop(), func(ctx context.Context, op sdk.Op) error { return checkAndRun(ctx, brokenOp{op, broken}, source) })
			if !errors.Is(err, broken) || err.Error() != "broken" {
				t.Errorf("%s gives %v", source, err)
			}
		}
	}
}

func TestExpressions(t *testing.T) {
	c := shop()
	_, err := runNode(t.Context(), c, func(ctx context.Context, op sdk.Op) error {
		constant, _ := CheckConstant(`concat(param("region"), inputs().prop("prices").rows().length(), today())`, op.Info())
		if v, err := constant.Value(ctx, op); err != nil || v.Text() != "north32026-03-02" {
			t.Errorf("the constant is %v, with the error %v", v, err)
		}
		failing, _ := CheckConstant("1 / 0", op.Info())
		if _, err := failing.Value(ctx, op); err == nil || err.Error() != "1 / 0 divides by zero" {
			t.Errorf("the failing constant gives %v", err)
		}
		key, _ := CheckExpression(`inputs().prop("prices").find("sku", upper(k)).prop("cost") / (rowIndex() - (99 + 1))`, op.Info())
		bound, err := key.Bind(ctx, op, c.Rows.Schema())
		if err != nil {
			return err
		}
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				if values, err := bound.Eval(c.Rows, 101); err != nil || values.Type() != bound.Type() || table.ListValue(values).String() != "[4,null,0.5,1,null,null]" {
					t.Errorf("the values are %v, with the error %v", values, err)
				}
				if _, err := bound.Eval(c.Rows, 97); err == nil || !strings.HasPrefix(err.Error(), "row 101: ") {
					t.Errorf("the error is %v", err)
				}
			})
		}
		all.Wait()
		none, err := bound.Eval(c.Rows.Slice(0, 0), 0)
		if err == nil && none.Len() != 0 {
			t.Errorf("no rows give %d values", none.Len())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
