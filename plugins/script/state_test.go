package script_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/plugins/script"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func withState(code string) sdktest.Case {
	given := newCase(code, numbers)
	given.Info.State = table.Record{{Name: "sum", Value: table.IntValue(10)}}
	return given
}

func TestStateIsSavedAsTheScriptLeftIt(t *testing.T) {
	for code, want := range map[string]string{
		`function row(r, ctx) { ctx.state.sum += r.n }`:                       `{"sum":16}`,
		`function run(ctx) {}`:                                                `{"sum":10}`,
		`function run(ctx) { delete ctx.state.sum }`:                          `{}`,
		`function run(ctx) { ctx.state = { at: ctx.run.lastSuccessAt } }`:     `{"at":"1970-01-01T00:00:00Z"}`,
		`function row(r, ctx) { ctx.state.sum = undefined; ctx.state.r = r }`: `{"r":{"json":{"n":3}}}`,
	} {
		atEveryBatchSize(t, withState(code), func(result sdktest.Result) {
			if got := string(tagged.AppendRecord(nil, result.State)); got != want {
				t.Errorf("%s left %s", code, got)
			}
		})
	}
}

func TestStateComesBackExactlyAtAnyDepth(t *testing.T) {
	const values = `[9007199254740993n, -1, 0.1, 1e18, 1e300, 5e-324, "007", "a,", "<\"é😀", true, null]`
	first, err := sdktest.Run(t.Context(), script.Type(), newCase(`function run(ctx) {
		Object.assign(ctx.state, `+values+`, { deep: { list: `+values+`, none: [], empty: {} } })
	}`, numbers))
	if err != nil {
		t.Fatal(err)
	}
	next := newCase(`function run({ state }) {
		const changed = `+values+`.filter((value, i) => state[i] !== value || state.deep.list[i] !== value)
		return [{ changed: changed.join(), rest: JSON.stringify([state.deep.none, state.deep.empty]) }]
	}`, numbers)
	next.Info.State = first.State
	second, err := sdktest.Run(t.Context(), script.Type(), next)
	if got := sdktest.Format(second.Out()); err != nil || got != "changed:text, rest:text\n\"\", \"[[],{}]\"" {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestStateThatCannotBeKeptIsAnError(t *testing.T) {
	for body, want := range map[string]string{
		`ctx.state.a = { seen: new Set() }`:      "ctx.state.a holds a set",
		`ctx.state.a = [NaN]`:                    "ctx.state.a holds NaN",
		`ctx.state.a = ctx.state`:                "contains itself",
		`ctx.state.a = new Array(1e7)`:           "that state may take",
		`ctx.state = 3`:                          "must stay a plain object",
		`delete ctx.state`:                       "must stay a plain object",
		`ctx.state.sum = 1; throw Error("late")`: "late",
	} {
		result, err := sdktest.Run(t.Context(), script.Type(), withState("function run(ctx) { "+body+" }"))
		if left := string(tagged.AppendRecord(nil, result.State)); err == nil || !strings.Contains(err.Error(), want) || left != `{"sum":10}` {
			t.Errorf("%s gave %v, and left %s", body, err, left)
		}
	}
}

func TestAParallelScriptMayOnlyReadState(t *testing.T) {
	run := func(body string) (sdktest.Result, error) {
		given := withState("function row(r, ctx) { " + body + " }")
		given.Settings, given.BatchRows = strings.Replace(given.Settings, "{", `{"parallel": true, `, 1), 1
		return sdktest.Run(t.Context(), script.Type(), given)
	}
	if result, err := run("r.n += ctx.state.sum"); err != nil || sdktest.Format(result.Out()) != "n:int\n11\n12\n13" {
		t.Errorf("%v\n%s", err, sdktest.Format(result.Out()))
	}
	if _, err := run("if (r.n === 2) ctx.state.sum = 0"); err == nil || !strings.Contains(err.Error(), "a parallel script cannot change ctx.state") {
		t.Errorf("got %v", err)
	}
}
