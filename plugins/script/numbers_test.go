package script_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/plugins/script"
	"github.com/weft/weft/sdk/sdktest"
)

var amounts = sdktest.Table("price:decimal, third:decimal, big:decimal, id:decimal, sixteen:decimal, f:float, j:json",
	`0.10, 0.333333333333333333, 1234567890123456.78, 123456789012345678901, 0.1234567890123456, 0.30000000000000004, {"a":0.7999999999999999,"q":0.666666666666666667}`)

func giving(expression string) sdktest.Case {
	return newCase(`import { money } from "weft/money"; export function row(r) { return { v: `+expression+" } }", amounts)
}

func assertValues(t *testing.T, values map[string]string) {
	t.Helper()
	for expression, want := range values {
		t.Run(expression, func(t *testing.T) { assertGives(t, giving(expression), "v:"+strings.Replace(want, " ", "\n", 1)) })
	}
}

func TestOnlyAComputedFractionIsRounded(t *testing.T) {
	assertValues(t, map[string]string{
		"r.price * 3": "decimal 0.3", "1.1 * 100": "int 110", "2 / 3": "decimal 0.666666666666667", "[r.price * 3, { n: 0.1 + 0.7 }]": `json [0.3,{"n":0.8}]`,
		"2 ** 53 - 1": "int 9007199254740991", "2 ** 53 + 2": "int 9007199254740994", "12345678901234.56 + 1": "decimal 12345678901235.56",
		"r.sixteen": "decimal 0.1234567890123456", "r.f": "decimal 0.30000000000000004", "r.j.a": "decimal 0.7999999999999999",
		"{ ...r.j, n: r.price * 3 }": `json {"a":0.7999999999999999,"q":0.666666666666666667,"n":0.3}`,
	})
}

func TestALongDecimalIsANumberThatKeepsItsDigits(t *testing.T) {
	assertValues(t, map[string]string{
		"r.third + 1": "decimal 1.33333333333333", "r.third + r.third": "decimal 0.666666666666667", "r.third * 3": "int 1", "r.j.q + 1": "decimal 1.66666666666667",
		"Math.round(r.third * 100)": "int 33", "r.third": "decimal 0.333333333333333333", "r.big": "decimal 1234567890123456.78",
		"money(r.big).plus(1)": "decimal 1234567890123457.78", "money(r.third).times(3)": "decimal 0.999999999999999999",
		"r.big.toFixed(1)": `text "1234567890123456.8"`, "'$' + r.big + '!'": `text "$1234567890123456.78!"`, "r.third + ''": `text "0.333333333333333333"`,
		"JSON.stringify(r.big)": `text "\"1234567890123456.78\""`, "r.id.slice(-3) + r.id.length": `text "90121"`, "BigInt(r.id) + 1n": "decimal 123456789012345678902",
		"r.big > 0 && -1 < r.big && r.third < 0.5": "bool true", "r.big === r.big && new Set([r.id, r.id]).size === 1": "bool true",
		"r.id === '123456789012345678901' && '123456789012345678902' !== r.id": "bool true",
	})
	for _, expression := range []string{
		"r.big + 1", "1 + r.big + 'x'", "r.big + 1 + 'x'", "r.big * 1", "-r.big", "r.big + r.big", "r.id + 1", "Number(r.big)", "(r.big += 1) + 'x'",
		"r.big > 1234567890123456.77", "r.third * 1e20", "[r.third * 1e15]",
	} {
		assertFails(t, giving(expression), `"weft/money"`)
	}
	assertGives(t, newCase("function run(ctx) { return [{ v: ctx.rows.find('third', ctx.rows[0].third).price }] }", amounts), "v:decimal\n0.1")
}

func TestLocalesAreRightOrRefused(t *testing.T) {
	assertValues(t, map[string]string{"['b', 'É', 'a'].sort((a, b) => a.localeCompare(b, 'en-US')).join('').toLocaleUpperCase()": `text "ABÉ"`})
	for expression, want := range map[string]string{
		"new Date(0).toLocaleDateString()": "no toLocaleDateString", "new Date(0).toLocaleTimeString()": "no toLocaleTimeString",
		"[new Date(0)].toLocaleString()": "formatDate", "1000n.toLocaleString()": "formatNumber", "r.big.toLocaleString()": "formatNumber",
		"new Uint16Array([1000]).toLocaleString()": "formatNumber", "'ä'.localeCompare('z', 'sv')": "localeCompare", "'i'.toLocaleUpperCase('tr')": "toLocaleUpperCase",
		"'2'.localeCompare('10', undefined, { numeric: true })": "localeCompare", "new Intl.NumberFormat()": "Intl is not defined",
	} {
		assertFails(t, giving(expression), want)
	}
}

func TestGiantValuesAreRefusedBeforeTheyAreMade(t *testing.T) {
	for _, expression := range []string{"2n**(2n**35n)", "1n << 40000000000n", "1n >> -(1n << 40n)", "(10n ** 400n) ** (1000n * 1000n)"} {
		problems, err := sdktest.Check(script.Type(), giving(expression))
		if err != nil || len(problems) != 1 || !strings.Contains(problems[0].Message, "bits, which is the limit (at code:1)") {
			t.Error(expression, problems, err)
		}
	}
	for _, expression := range []string{"2n ** BigInt(2e10)", "((x) => x **= 1n << 35n)(3n)", "((x) => x <<= 1n << 35n)(1n)", "1n >> BigInt(-2e10)", "BigInt.asUintN(2e10, -1n)"} {
		assertFails(t, giving(expression), "bits, which is the limit (at code:1)")
	}
	for _, expression := range []string{
		"Array.from({ length: 2e9 })", "Array.from(Array(2e9))", "Float64Array.from({ length: 2e9 })", "Array.apply(null, { length: 2e9 })", "Reflect.construct(Array, { length: 2e9 })",
		"Array(2e6).join('ab'.repeat(1000))", "[...Array(2e9).keys()]", "Array(2e9).fill(0)", "'x'.padEnd(2e9)", "[...new Array(2e9)]", "JSON.stringify(Array(2e9))",
		"''.concat(...Array(2000).fill('x'.repeat(1e6)))", "[].concat(...Array(2000).fill(Array(1e5)))", "'x'.repeat(7e7).split('')", "'x'.repeat(1e5).replaceAll('x', 'y'.repeat(1e5))",
	} {
		assertFails(t, giving(expression), "memoryLimit of 1GiB; hold fewer rows by defining row, or raise the limit (at code:1)")
	}
	assertValues(t, map[string]string{
		"(-2) ** 3 + (1 << [4][0]) + Number(2n ** 3n ** 2n >> 1n)": "int 264", "1n ** (2n ** 35n) + (5n >> 2n ** 35n)": "int 1", "((o) => o.n **= 2)({ n: 3 })": "int 9",
	})
}

func FuzzCheckSurvivesAnyScript(f *testing.F) {
	for _, code := range []string{"function row({ a = 1, b: [c] }) { a?.[c] ?? (c.d **= 2n << 3n) }", "class A extends B { #x; m() { super.y ||= #x in this } }", "x === '12345678901234567'"} {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		if _, err := sdktest.Check(script.Type(), newCase(code, numbers)); err != nil {
			t.Error(err)
		}
	})
}

func TestLongNumbersOfEarlierRowsAndOtherTablesStayExact(t *testing.T) {
	given := newCase("let first, last = null; function row(r, ctx) { first ??= ctx.tables.rates[0].rate; const before = last; last = r.f; return { first, before } }",
		sdktest.Table("f:float", "0.7999999999999999", "0.1"))
	given.Tables["rates"] = sdktest.Table("rate:float", "0.30000000000000004")
	assertGives(t, given, "first:decimal, before:decimal\n0.30000000000000004, null\n0.30000000000000004, 0.7999999999999999")
}
