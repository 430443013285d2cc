package formula

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft/sdk/sdktest"
)

func TestReports(t *testing.T) {
	const records = `limit(3) setProp("k", parseJson(ifs(n == 1, '{"a": 1, "b": {"c": "x"}, "l": [1]}', n == 2, '{"a": 2.5, "b": null, "d": true}', null))) `
	for _, c := range []struct{ name, source, want string }{
		{"nulls are one group, and empty text another", `summarize(by(k), n = sum(n), rows = count())`, `k:text, n:int, rows:int|"b", 5, 2|null, 4, 2|"a", 0, 1|"", 6, 1`},
		{"one row from none", `limit(0) summarize(n = sum(n), rows = count(), k = first(k), m = median(n), l = list(n))`, `n:int, rows:int, k:text, m:decimal, l:list<int>|0, 0, null, null, []`},
		{"no group from no rows", `limit(0) summarize(by(k), n = sum(n))`, `k:text, n:int`},
		{"spread", `summarize(q = quantile(n, 0.9), m = median(n), s = stddev(n), a = avg(n), f = round(stddev(n * 1e0), 6))`,
			`q:decimal, m:decimal, s:decimal, a:decimal, f:float|5.2, 2, 2, 3, 2`},
		{"a total that passes 64 bits and comes back", `setProp("n", [9000000000000000000, 9000000000000000000, -9000000000000000000, 0, 0, 0].at(rowIndex())) summarize(n = sum(n))`,
			`n:int|9000000000000000000`},
		{"one that does not", `summarize(n = sum(9000000000000000000))`, `error: sum: the total overflows an int`},
		{"a value of keys and lookups", `summarize(by(k = upper(k)), v = sum(n) * inputs().prop("prices").find("sku", k).prop("cost")) limit(1)`, `k:text, v:decimal|"B", 20.00`},
		{"exceptions gather, and picks keep styles", `if(n > 3, do(raise("info", "large"), setStyle("n", "color", "red"))) summarize(by(k), l = last(n), m = max(n)) limit(1)`,
			`k:text, l:int, m:int|"b", 4, 4|row 1 l is red|row 1 has info large`},
		{"a window keeps them", `limit(2) if(n == 1, do(raise("info", "first"), setStyle("n", "color", "red"))) window(k = lag(n)) select("k")`,
			`k:int|null|1|row 1 has info first|row 2 k is red`},
		{"values see the row as it was", `limit(2) window(n = sum(n), k = n)`, `k:int, n:int|1, 3|2, 3`},
		{"frames that hold their values", `window(m = running(median(n)), d = moving(countDistinct(n), 3), q = moving(quantile(n, 1), 2)) removeProp("k", "n")`,
			`m:decimal, d:int, q:decimal|1, 1, 1|1.5, 2, 2|1.5, 2, 2|2, 2, 4|2, 2, 4|2, 3, 6`},
		{"statements name a pivot's columns", `pivot(by(all = true), concat("n", coalesce(n, 0)), count()) setProp("x", n2 + n6)`,
			`all:bool, n1:int, n2:int, n0:int, n4:int, n6:int, x:int|true, 1, 2, 1, 1, 1, 3`},
		{"also with no rows", `limit(0) pivot(by(k), n, count()) setProp("x", prop("2") + 1)`, `k:text, x:int`},
		{"a name that is not listed", `filterRows(n > 0) pivot(by(k), n, count(), [1, 2, 4])`, `error: "6" is not in the list of columns`},
		{"a null name", `pivot(by(k), n, count())`, `error: a column cannot be named null`},
		{"a name that a key has", `limit(1) pivot(by(b = n), k, count())`, `error: "b" is also the name of a key`},
		{"flatten", records + `flatten("k") setProp("n", prop("k.a") * 2)`,
			`k.a:decimal, k.b.c:text, k.l:json, k.d:bool, n:decimal|1, "x", [1], null, 2|2.5, null, null, true, 5.0|null, null, null, null, null`},
		{"flatten takes records", `setProp("k", parseJson("[1]")) flatten("k")`, `error: row 1: flatten: expected a JSON record`},
		{"a column outside an aggregate", `summarize(by(k), n = n + 1)`, `error: the column "n" is neither a key of summarize nor inside an aggregate`},
		{"a computed key with no name", `summarize(by(lower(k)))`, `error: this key needs a name`},
		{"an aggregate in an aggregate", `summarize(n = sum(count()))`, `error: not inside another aggregate`},
		{"a window function elsewhere", `summarize(n = lag(n))`, `error: only in window`},
		{"a name elsewhere", `setProp("x", lower(k = 1))`, `error: invalid`},
		{"a width that varies", `window(x = moving(sum(n), n))`, `error: known before any row is read`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := strings.ReplaceAll(runEveryWay(t, c.source, shop()), "\n", "|"); !agrees(got, c.want) {
				t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
			}
		})
	}
}

// Only large batches are shared among cores, trimmed for a limit or sorted by radix.
func TestLargeReportsAgreeWithOtherStatements(t *testing.T) {
	random, lines := rand.New(rand.NewPCG(1, 2)), make([]string, 30_000)
	for i := range lines {
		lines[i] = fmt.Sprintf(`"shop %d", %d, %d.%02d`, random.IntN(3000), random.IntN(50), random.IntN(900), random.IntN(100))
	}
	c := sdktest.Case{Rows: sdktest.Table("k:text, n:int, price:decimal", lines...), BatchRows: 5000}
	for report, other := range map[string]string{
		`summarize(by(k), n = max(n), price = sum(price), m = median(n))`:                  `groupBy(k) setProp("m", n.median()) setProp("k", k.first()) setProp("n", n.max()) setProp("price", price.sum())`,
		`sortBy(desc(n), k) limit(70)`:                                                     `sortBy(desc(n), k) filterRows(rowIndex() < 70)`,
		`window(orderBy(k, desc(price)), i = rowNumber())`:                                 `setProp("at", rowIndex()) sortBy(k, desc(price)) setProp("i", rowIndex() + 1) sortBy(prop("at")) removeProp("at")`,
		`window(by(k), price = running(sum(price))) summarize(by(k), price = last(price))`: `summarize(by(k), price = sum(price))`,
	} {
		want := describe(run(t.Context(), other, c))
		if strings.HasPrefix(want, "error") || describe(run(t.Context(), report, c)) != want || describe(run(cramped(), report, c)) != want {
			t.Errorf("%s differs from %s, which gives %.200s", report, other, want)
		}
	}
}
