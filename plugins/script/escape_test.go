package script

import "testing"

func TestOnlyUsesCells(t *testing.T) {
	for source, want := range map[string]bool{
		"function row(r) { r.a = r.b > 1 ? -r.c : `${r.d}`; delete r.e; r.f++ }":       true,
		"(r, ctx) => { if (r.a.trim() === '') return null; ctx.raise(r.b); return r }": true,
		"function (r) { var n = [1].map((x) => x + 1); r.a = n }":                      true,
		"function (r) { kept = r }":                     false,
		"function (r) { var alias = r }":                false,
		"function (r) { kept.push({ r }) }":             false,
		"function (r) { return [r] }":                   false,
		"function (r) { later.push(() => r.a) }":        false,
		"function (r) { o = { get a() { return r } } }": false,
		"function (r) { c = class { a = r.a } }":        false,
		"function (r, c, f = () => r.a) { g = f }":      false,
		"function (r) { r.f = keep; r.f() }":            false,
		"function (r) { r.f = keep; r.f?.() }":          false,
		"function (r) { r.f = keep; r.f`` }":            false,
		"function (r) { kept = arguments[0] }":          false,
		"function (r) { eval('kept = r') }":             false,
		"function (r) { with (r) { f = () => a } }":     false,
		"function (r) { r.a = r.constructor }":          false,
		"function (r) { r.a = r['b'] }":                 false,
		"async function (r) { r.a = 1 }":                false,
		"function ({ a }) { return { a } }":             false,
		"function (...all) { kept = all }":              false,
		"function row() { [native code] }":              false,
	} {
		if got := onlyUsesCells(source, func(name string) bool { return name == "constructor" }); got != want {
			t.Errorf("%s: %t", source, got)
		}
	}
}
