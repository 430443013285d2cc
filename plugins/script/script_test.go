package script_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/plugins/script"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

var (
	everyType = sdktest.Table("i:int, d:decimal, f:float, t:text, day:date, at:timestamp, b:bytes, j:json, l:list<decimal>, ok:bool, n:null",
		`1, 1.50, 2, "007", "2026-03-01", "2026-03-01T09:30:00.000001Z", "AQI=", {"z":1.10,"a":9007199254740993}, [1.0,null], true, null`,
		`9007199254740993, 12345678901234567.89, 0.1, "", "1969-12-31", "2026-03-01T00:00:00Z", "", [1], [], false, null`,
		`3, 1.5, 1e300, "é😀", null, null, null, "text", null, null, null`,
		`null, 2.00, null, null, null, null, null, 1.0, [2.50], null, null`)
	numbers = sdktest.Table("n:int", "1", "2", "3")
	prices  = sdktest.Table("sku:text, day:date, cost:decimal", `"1", "2026-03-01", 1.50`, `"B", "2026-03-02", 2.00`, `"B", "2026-03-03", 3`, `"", null, null`)
)

func newCase(code string, rows *table.Batch) sdktest.Case {
	quoted, _ := json.Marshal(code)
	return sdktest.Case{
		Settings: fmt.Sprintf(`{"code": %s}`, quoted), Rows: rows, Tables: map[string]*table.Batch{"prices": prices, "other": numbers},
		Info: sdk.Info{
			Params: table.Record{{Name: "rate", Value: table.DecimalValue(table.NewDec(25, 1))}},
			Run:    sdk.Run{ID: "r1", Workflow: "flow", LastSuccessAt: time.Unix(0, 0), ScheduledAt: time.Date(2026, 3, 5, 0, 30, 0, 0, time.FixedZone("", 3600))},
		},
	}
}

// atEveryBatchSize checks a script, and then runs it with its inputs cut in several ways.
func atEveryBatchSize(t *testing.T, given sdktest.Case, verify func(sdktest.Result)) {
	t.Helper()
	if problems, err := sdktest.Check(script.Type(), given); err != nil || len(problems) > 0 {
		t.Errorf("%s: %v %v", given.Settings, problems, err)
	}
	for _, given.BatchRows = range []int{0, 1, 3} {
		result, err := sdktest.Run(t.Context(), script.Type(), given)
		if err != nil {
			t.Errorf("%s: %v", given.Settings, err)
			return
		}
		verify(result)
		if t.Failed() {
			return
		}
	}
}

func TestParallelGivesTheSameRowsAndOpensEachTableOnce(t *testing.T) {
	given := newCase(`function row(r, ctx) {
		if (r.day === "2026-03-02") return null
		if (r.sku === "") return [{ ...r, late: 1 }, { late: 2.5 }]
		r.first = ctx.tables.prices.find("sku", r.sku).day
	}`, table.Concat(prices.Schema(), slices.Repeat([]*table.Batch{prices}, 50)...))
	alone, err := sdktest.Run(t.Context(), script.Type(), given)
	if err != nil || alone.Out().Len() != 200 {
		t.Fatal(err)
	}
	given.Settings = strings.Replace(given.Settings, "{", `{"parallel": true, `, 1)
	atEveryBatchSize(t, given, func(result sdktest.Result) {
		if sdktest.Format(result.Out()) != sdktest.Format(alone.Out()) || len(result.Opened) != 1 {
			t.Errorf("it opened %v, and gave\n%s", result.Opened, sdktest.Format(result.Out()))
		}
	})
}

func TestColumnsNamedByNumbersKeepTheirPlaces(t *testing.T) {
	years := sdktest.Table("id:int, 2025:int, 2024:int, note:text", `1, 2, 3, "n"`)
	assertGives(t, newCase("function row(r) { return { ...r, 2026: 4, z: 5 } }", years), "id:int, 2025:int, 2024:int, note:text, z:int, 2026:int\n1, 2, 3, \"n\", 5, 4")
}

func TestAssigningTheRowSetCounts(t *testing.T) {
	assertGives(t, newCase("function run(ctx) { ctx.rows = ctx.rows.filter((r) => r.n > 2) }", numbers), "n:int\n3")
}

func TestAScriptMayKeepItsRows(t *testing.T) {
	assertGives(t, newCase("let last; function row(r) { r.before = last?.n ?? null; last = r }", numbers), "n:int, before:int\n1, null\n2, 1\n3, 2")
}

func TestAValueCarriedToLaterRowsStaysExact(t *testing.T) {
	given := newCase("let last; function row(r) { last = r.cost ?? last; r.cost = last }", sdktest.Table("cost:decimal", "1.50", "null", "1.5", "null", "2.00", "null"))
	assertGives(t, given, "cost:decimal\n1.50\n1.50\n1.5\n1.5\n2.00\n2.00")
}

func TestCopiesKeepTheirSpellingInAnyOrder(t *testing.T) {
	const count, stride, header = 300, 77, "shop:text, id:int, fee:decimal"
	given, want := make([]string, count), make([]string, count)
	for id := range given {
		given[id] = fmt.Sprintf(`"s%d", %d, %s`, id%2, id, []string{"0.0", "0.00", "0.000"}[id%3])
		want[id*stride%count] = given[id]
	}
	code := fmt.Sprintf("function run(ctx) { const place = (r) => r.id * %d %% %d; return ctx.rows.map((r) => ({ ...r })).sort((a, b) => place(a) - place(b)) }", stride, count)
	assertGives(t, newCase(code, sdktest.Table(header, given...)), header+"\n"+strings.Join(want, "\n"))
}

func assertGives(t *testing.T, given sdktest.Case, want string) {
	t.Helper()
	atEveryBatchSize(t, given, func(result sdktest.Result) {
		if got := sdktest.Format(result.Out()); got != want {
			t.Errorf("%s:\ngot\n%s\nwant\n%s", given.Settings, got, want)
		}
	})
}

func TestCellsComeBackExactly(t *testing.T) {
	for _, code := range []string{
		"function run() {}",
		"function row() {}",
		"export async function run(ctx) { return ctx.rows }",
		"export const row = async (r) => r",
		"const run = (ctx) => ctx.rows.map((r) => ({ ...r }))",
		"function run(ctx) { return ctx.rows.map((r) => ({ ...r })).reverse().reverse() }",
		"function row(r) { return { ...r } }",
		"function row(r) { return [Object.fromEntries(Object.entries(r))] }",
		"function row(r) { for (const k in r) r[k] = r[k] }",
		"function row(r) { JSON.stringify(r) }",
		"function run(ctx) { for (const r of ctx.rows) Object.assign(r, { ...r }) }",
	} {
		t.Run(code, func(t *testing.T) {
			assertGives(t, newCase(code, everyType), sdktest.Format(everyType))
			assertGives(t, newCase(code, everyType.Slice(0, 0)), sdktest.Format(everyType.Slice(0, 0)))
		})
	}
}

func TestPromisesSettleBeforeTheNextRow(t *testing.T) {
	assertGives(t, newCase("let sum = 0; function row(r) { const n = r.n; Promise.resolve().then(() => sum += n); return { sum } }", numbers), "sum:int\n0\n1\n3")
}

func TestHowCellsArrive(t *testing.T) {
	assertGives(t, newCase("function row(r) { return { s: Object.values(r).map((v) => v === null ? '-' : typeof v).join(' '), d: `${r.d} ${r.at}` } }", everyType.Slice(0, 2)),
		`s:text, d:text
"number number number string string string string object object boolean -", "1.5 2026-03-01T09:30:00.000001Z"
"bigint object number string string string string object object boolean -", "12345678901234567.89 2026-03-01T00:00:00Z"`)
}

func TestResults(t *testing.T) {
	for code, want := range map[string]string{
		"function row(r) { return r.n == 1 ? null : r.n == 2 ? [r, { m: 0.5 }] : [] }":      "n:int, m:decimal\n2, null\nnull, 0.5",
		"function row(r) { r.N = r.n == 2 ? 'x' : r.n / 2 }":                                "n:text\n\"0.5\"\n\"x\"\n\"1.5\"",
		"function row(r) { r.m = r.n * 2; delete r.n }":                                     "m:int\n2\n4\n6",
		"function row(r) { return null }":                                                   "n:int",
		"function row(r, { rows }) { r.of = rows.length }":                                  "n:int, of:int\n1, 3\n2, 3\n3, 3",
		"let last = null; function row(r) { const before = last; last = r; return before }": "n:int\n1\n2",
		"function run(ctx) { ctx.rows[1].n = 9 }":                                           "n:int\n1\n9\n3",
		"function run(ctx) { return ctx.rows.rows().sort((a, b) => b.n - a.n) }":            "n:int\n3\n2\n1",
		"function run(ctx) { return [ctx.rows[0], ctx.tables.prices[0]] }":                  "n:int, sku:text, day:date, cost:decimal\n1, null, null, null\nnull, \"1\", \"2026-03-01\", 1.50",
		"function run() { return [{ a: 4 / 2, b: 0.1 + 0.2, c: 2n ** 64n, d: new Date(0), e: { x: [1] }, f: undefined, g: new Uint8Array([1]), h: 1e300 > 0 }] }": "a:int, b:decimal, c:decimal, d:timestamp, e:json, f:null, g:bytes, h:bool\n" +
			`2, 0.3, 18446744073709551616, "1970-01-01T00:00:00Z", {"x":[1]}, null, "AQ==", true`,
		"function run({ params, run }) { return [{ ...params, ...run }] }": "rate:decimal, date:text, id:text, lastSuccessAt:text, scheduledAt:text, workflow:text\n" +
			`2.5, "2026-03-05", "r1", "1970-01-01T00:00:00Z", "2026-03-04T23:30:00Z", "flow"`,
		"function row(r, ctx) { r.cost = ctx.tables.prices.find('sku', r.n)?.cost }": "n:int, cost:decimal\n1, 1.50\n2, null\n3, null",
	} {
		t.Run(code, func(t *testing.T) { assertGives(t, newCase(code, numbers), want) })
	}
}

func TestExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		"[p.length, p[1].sku, p[9], [...p].length, Array.isArray(p.rows()), p.filter((r) => r.cost > 1.5).length]":                                                   `[4,"B",null,4,true,2]`,
		"[p.slice(1, 2), [].concat(p).length, p.indexOf(p[2]), p.at(-1).day]":                                                                                        `[[{"sku":"B","day":"2026-03-02","cost":2}],4,2,null]`,
		"[ctx.tables.other, Object.keys(ctx['tables']), 'x' in ctx.tables]":                                                                                          `[[{"n":1},{"n":2},{"n":3}],["other","prices"],false]`,
		"[p.find('SKU', 'B').cost, p.find('sku', 'b'), p.find('sku', ''), p.find('day', null), p.find((r) => r.cost > 2).cost]":                                      `[2,null,null,null,3]`,
		"[p.findAll('sku', 'B').length, p.findAll('sku', 'Z'), p.find('sku', 'B', 'cost', '3').day]":                                                                 `[2,[],"2026-03-03"]`,
		"[p.find('day', '2026-03-01T00:00:00Z').sku, p.find('cost', 1.5).sku, p.find('sku', 1n).sku]":                                                                `["1","1","1"]`,
		"[typeof require, typeof process, typeof fetch, typeof setTimeout]":                                                                                          `["undefined","undefined","undefined","undefined"]`,
		"['a'.repeat(2), '1'.padStart(2, '0'), Array(2).fill(1), Uint8Array.from([1, 2]).slice(1) instanceof Uint8Array, new Int16Array(new ArrayBuffer(4)).length]": `["aa","01",[1,1],true,2]`,
	} {
		t.Run(expression, func(t *testing.T) {
			atEveryBatchSize(t, newCase("function run(ctx) { const p = ctx.tables.prices; return [{ s: JSON.stringify("+expression+") }] }", nil), func(result sdktest.Result) {
				if got := result.Out().Column(0).Text(0); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			})
		})
	}
}

func TestStylesStayOnlyInTheOriginalRow(t *testing.T) {
	bold := &table.Style{Bold: true}
	rows := numbers.WithColumns(numbers.Schema(), []*table.Column{numbers.Column(0).WithStyles([]*table.Style{bold, bold, bold})})
	for code, want := range map[string][]*table.Style{
		"function row(r) { r.n = r.n == 2 ? 5 : r.n }":                             {bold, nil, bold},
		"function row(r) { if (r.n == 1) return { ...r } }":                        {nil, bold, bold},
		"function run(ctx) { return [ctx.tables.other[0], ...ctx.rows.slice(1)] }": {nil, bold, bold},
	} {
		atEveryBatchSize(t, newCase(code, rows), func(result sdktest.Result) {
			if got := result.Out().Column(0).Styles(); !slices.Equal(got, want) {
				t.Errorf("%s: got %v", code, got)
			}
		})
	}
}

func TestExceptionsAndOriginsFollowTheirRows(t *testing.T) {
	rows := numbers.WithExceptions([][]table.Exception{nil, nil, {{ID: 9, Message: "old"}}}).
		WithOrigins([]table.Origin{{Table: 1, Row: 1}, {Table: 1, Row: 2}, {Table: 1, Row: 3}})
	for code, want := range map[string]string{
		"function row(r, ctx) { if (r.n < 3) ctx.raise('warning', `w${r.n}`); return r.n == 1 ? null : [r, { ...r }] }":            "2 raised; 2:w2 2:w2 3:old 3:old",
		"function run(ctx) { ctx.raise('info', 'all'); ctx.raise('error', 'one', ctx.rows[2]); return ctx.rows.rows().reverse() }": "2 raised; 3:old:one 2 1",
	} {
		atEveryBatchSize(t, newCase(code, rows), func(result sdktest.Result) {
			got := fmt.Sprint(len(result.Exceptions), " raised;")
			for row, origin := range result.Out().Origins() {
				got += fmt.Sprint(" ", origin.Row)
				for _, exception := range result.Out().Exceptions()[row] {
					got += ":" + exception.Message
				}
			}
			if got != want {
				t.Errorf("%s: got %s", code, got)
			}
		})
	}
}

func TestLogsAndOpensOnlyWhatItTouches(t *testing.T) {
	code := "function run(ctx) { const { other, prices } = ctx.tables; console.warn('saw', { n: 1 }, prices[0].cots ?? undefined) }"
	atEveryBatchSize(t, newCase(code, nil), func(result sdktest.Result) {
		if !strings.Contains(result.Log, `level=WARN msg="saw {\"n\":1} undefined"`) || !slices.Equal(result.Opened, []string{"prices"}) {
			t.Errorf("it opened %v, and logged %s", result.Opened, result.Log)
		}
	})
}

func TestAStoppedLoopSaysWhereItWas(t *testing.T) {
	for code, want := range map[string]string{"\nfunction run() { for (;;); }": "(at code:2)", "function row(r) {\n r.n++\n while (true) r.n++ }": "(at code:3)"} {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if _, err := sdktest.Run(ctx, script.Type(), newCase(code, numbers)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", code, err)
		}
	}
}

func TestFailures(t *testing.T) {
	for code, want := range map[string]string{
		"function row(r) {\n if (r.n == 2) throw new Error('bad') }":                    "row 2: Error: bad (at code:2)",
		"async function run() {\n await 1\n null.x }":                                   "(at code:3)",
		"function run(ctx) { ctx.rows.forEach(async () => {\n throw Error('lost') }) }": "lost (at code:2)",
		"function run() { throw { why: 1 } }":                                           `{"why":1}`,
		"function run(ctx) { ctx.rows.sort((a, b) => b.n - a.n) }":                      "ctx.rows is read-only",
		"function run(ctx) { ctx.rows.push({}) }":                                       "ctx.rows is read-only",
		"function run(ctx) { ctx.tables.price.length }":                                 `did you mean "prices"?`,
		"function run(ctx) { ctx.tables.prices.find('skew', 1) }":                       `no column "skew"`,
		"function run(ctx) { ctx.raise('fatal', 'x') }":                                 "ctx.raise takes a level",
		"function run() { return { n: 1 } }":                                            "must return a list of rows",
		"function row() { return 5 }":                                                   "row 1: what row() returned is 5",
		"function row(r) { r.x = r.n / 0 }":                                             "dividing by zero",
		"function row(r) { r.x = new Map() }":                                           "a map",
		"function run() {} function row() {}":                                           "both run and row",
		"function run() { return new Promise(() => {}) }":                               "never settles",
		"function row(r) { row(r) }":                                                    "row 1: the script recursed too deeply",
		"function row(r) { Promise.reject(Error('lost')) }":                             "row 1: Error: lost",
		"function row(r) { globalThis['Pro' + 'mise'].reject(Error('lost')) }":          "row 1: Error: lost",
		"function run() { run() }":                                                      "recursed too deeply",
		"async function run() { new Float64Array(1e11) }":                               "memoryLimit of 1GiB; hold fewer rows by defining row, or raise the limit (at code:1)",
		"function run() { try { 'x'.repeat(1e12) } catch {} return [] }":                "memoryLimit of 1GiB; hold fewer rows by defining row, or raise the limit (at code:1)",
	} {
		t.Run(code, func(t *testing.T) {
			_, err := sdktest.Run(t.Context(), script.Type(), newCase(code, numbers))
			if failure, ok := errors.AsType[*sdk.Failure](err); !ok || !strings.Contains(failure.Message, want) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func BenchmarkScript(b *testing.B) {
	const rows = 100_000
	for name, code := range map[string]string{
		"change": "function row(r) { r.twice = r.cost * 2 }",
		"copy":   "function run(ctx) { return ctx.rows.map((r) => ({ ...r })) }",
	} {
		b.Run(name, func(b *testing.B) {
			given := newCase(code, prices.Take(make([]int32, rows)))
			for b.Loop() {
				if _, err := sdktest.Run(b.Context(), script.Type(), given); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
