package script_test

import (
	"testing"

	"github.com/weft/weft/plugins/script"
	"github.com/weft/weft/sdk/sdktest"
)

// Naming Reflect makes every copy a plain object, so that is what a shared one is held to.
func TestACopyThatSharesItsCellsActsAsAPlainObject(t *testing.T) {
	rows := sdktest.Table("name:text, price:decimal, tags:json", `"a", 1.50, {"n":1}`, `"b", 2, null`)
	for _, body := range []string{
		`rows.map(r => ({ ...r }))`,
		`rows.map(r => ({ ...r, price: 3, more: r.name }))`,
		`rows.map(r => { const c = { ...r, Name: r.name }; delete c.name; return c })`,
		`rows.map(r => { const c = { ...r }; r.name = "later"; return { ...c, seen: [c.NAME, c.missing, "PRICE" in c].join() } })`,
		`rows.flatMap(r => { r.name += "!"; const c = { ...r }; c.price = 0; if (c.tags) c.tags.n++; return [r, c, { ...c, ...{ x: 1 } }] })`,
		`rows.map(r => { const c = { ...r, z: 1 }; return { keys: Object.keys(c).join(), json: JSON.stringify(c), own: c.hasOwnProperty("z") } })`,
		`[{ ...null, a: 1 }, { ...{ a: 2 }, ...JSON.parse('{"__pro' + 'to__": 3}') }, { ..."x" }]`,
	} {
		code := "function run({ rows }) { return " + body + " }"
		var got [2]string
		for i, more := range []string{"", "\nglobalThis.kept = Reflect"} {
			result, err := sdktest.Run(t.Context(), script.Type(), newCase(code+more, rows))
			if err != nil {
				t.Fatalf("%s: %v", body, err)
			}
			got[i] = sdktest.Format(result.Out())
		}
		if got[0] != got[1] {
			t.Errorf("%s gives\n%s\nbut with plain objects\n%s", body, got[0], got[1])
		}
	}
}

func TestACopyCanBeFrozen(t *testing.T) {
	assertGives(t, newCase(`function run({ rows }) { return rows.map(r => ({ frozen: Object.isFrozen(Object.freeze({ ...r })) })) }`,
		sdktest.Table("n:int", "1")), "frozen:bool\ntrue")
}
