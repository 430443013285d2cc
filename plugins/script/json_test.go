package script_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/plugins/script"
	"github.com/weft/weft/sdk/sdktest"
)

func TestNumbersInsideJSONKeepTheirDigits(t *testing.T) {
	const forty = "1234567890123456789012345678901234567891"
	posts := sdktest.Table("j:json", `{"id":9007199254740993,"rate":0.1234567890123456789,"long":`+forty+`,"near":0.30000000000000004,"n":2}`)
	assertGives(t, newCase("function row(r) { return { ...r.j, n: r.j.n + 1 } }", posts),
		"id:int, rate:decimal, long:text, near:decimal, n:int\n"+`9007199254740993, 0.1234567890123456789, "`+forty+`", 0.30000000000000004, 3`)
	assertGives(t, newCase("function row(r) { r.j.seen = null; r.text = JSON.stringify(r.j.ids) }", sdktest.Table("j:json", `{"ids":[9007199254740993,1]}`)),
		"j:json, text:text\n"+`{"ids":[9007199254740993,1],"seen":null}, "[\"9007199254740993\",1]"`)
}

func TestWhatJSONCanHoldIsKept(t *testing.T) {
	assertGives(t, newCase("function run() { return [{ j: [{}, [], undefined, new Date(0), { method() {} }, { toJSON: () => 1, hidden: NaN }] }] }", numbers),
		"j:json\n"+`[{},[],null,"1970-01-01T00:00:00.000Z",{},1]`)
}

func TestAValueThatWouldBeLostIsRefused(t *testing.T) {
	for row, want := range map[string]string{
		"{ j: { mean: 0 / 0 } }":         `"j" a list or object that holds NaN`,
		"{ j: [[1, 1 / 0]] }":            "holds Infinity",
		"{ j: { tags: new Set([1]) } }":  "holds a set",
		"{ j: [Promise.resolve(1)] }":    "holds a promise",
		`{ j: [new Date("soon")] }`:      "holds an invalid Date",
		"{ at: new Date(1772323200e6) }": "a Date in the year 58132",
		`new Map([["id", 1]])`:           "is [object Map], but a row must be an object",
		"[{ id: 1 }][Symbol.iterator]()": "but a row must be an object",
	} {
		_, err := sdktest.Run(t.Context(), script.Type(), newCase("function run() { return ["+row+"] }", numbers))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", row, err, want)
		}
	}
}
