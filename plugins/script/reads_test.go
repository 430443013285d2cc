package script_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/plugins/script"
	"github.com/weft/weft/sdk/sdktest"
)

func assertFails(t *testing.T, given sdktest.Case, want string) {
	t.Helper()
	if result, err := sdktest.Run(t.Context(), script.Type(), given); err == nil {
		t.Errorf("%s gave\n%s", given.Settings, sdktest.Format(result.Out()))
	} else if !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %s", given.Settings, err, want)
	}
}

var orders = sdktest.Table("qty:int, name:text", `3, "Ada"`, `4, "Bo"`)

func TestAMisspeltColumnFails(t *testing.T) {
	for _, body := range []string{
		"return r.qyt > 0 ? r : null", "r.n = r['qyt']", "const k = 'qyt'; r.n = r[k]", "r.n = `é😀${r.qyt}`", "r.qyt += 1", "r.qyt++",
		"r.n = r.qyt || 0", "r.qyt = r.qyt || 0", "r.qyt ||= 0", "if (r.qyt === undefined) return null", "if (!r.qyt) return null",
		"const { qyt } = r; return { qyt }", "const { qyt: n } = r; return { n }", "return [r].map(({ qyt }) => ({ qyt }))",
		"r.n = r.qyt ?? 0; r.m = r.qyt", "r.n = r.coupon ?? r.qyt", "try { r.n = r.qyt } catch {}", "r.n = ctx.rows[0].qyt", "r.qyt.toFixed(2)",
	} {
		for _, prefix := range []string{"", "async "} {
			assertFails(t, newCase(prefix+"function row(r, ctx) {\n"+body+" }", orders), `row 1: the script read the column "qyt", which is not there; the columns are "qty" and "name"; did you mean "qty"?`)
		}
	}
	assertFails(t, newCase("function run(ctx) {\n return ctx.tables.prices.map((p) => ({ cost: p.cots })) }", nil), `"cost"? (if it may be absent, follow it with ?? null) (at code:2)`)
	assertFails(t, newCase("function row(r) { const out = {}; out.units = r.units; return out }", orders), `"units", which is not there`)
}

func TestAScriptMayBePreparedForAnAbsentColumn(t *testing.T) {
	for _, body := range []string{
		"r.qyt ?? 0", "r['qyt'] ?? 0", "[...'ab'].map((k) => r[k] ?? 0)", "r.qyt?.length", "r?.qyt", "r.qyt?.()", "'qyt' in r && r.qyt", "r.a ?? r.qyt ?? 0",
		"r.qyt ??= 1", "const all = [r], k = 'qyt'; all[0][k] ??= 1", "const all = [r], i = 0; all[i].qyt ??= 1", "const { qyt = 1 } = r", "const { qyt: n = 1 } = r",
		"const all = [r], i = 0; const { qyt = 1 } = all[i]", "const n = r.qyt; n ?? 0", "const { qyt } = r; qyt?.x", "const { qty, ...rest } = r",
		"JSON.stringify([r, { ...r }, Object.keys(r), `${r}`], ['qyt'])", "r.hasOwnProperty('qyt'); Object.hasOwn(r, 'qyt'); Array.from(r); Promise.resolve(r)",
		"r.QTY + r[' name']", "r.coupon || 0", "if (r.coupon !== undefined || typeof r.voucher === 'string') throw 1", "const { coupon } = r; if (coupon) throw 1",
		"r.qtyTotal = (r.qtyTotal || 0) + 1", "if (r.qty > 3) r.big = true; String(r.big)", "delete r.qty; String(r.qty)", "r.qyt = 1; r.qyt++",
	} {
		assertGives(t, newCase("function row(r) { "+body+"; return { ok: 1 } }", orders), "ok:int\n1\n1")
	}
	assertGives(t, newCase("function row(r) { return { a: r.j.absent } }", sdktest.Table("j:json", `{"absnt":1}`)), "a:null\nnull")
}
