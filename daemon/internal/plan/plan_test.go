package plan_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

var sources = map[string]*table.Batch{
	"t":       sdktest.Table("a:int, b:int, c:text, long:int, at:datetime", `1, 0, "x", 9007199254740993, "2026-03-01 00:00:00"`, `2, 5, "y", 1, null`),
	"u":       sdktest.Table("a:int, c:text, d:decimal", `1, "z", 1.5`),
	"floats":  sdktest.Table("a:int, long:float", `1, 1.5`),
	"zoned":   sdktest.Table("a:int, at:timestamp", `1, "2026-03-01T00:00:00Z"`),
	"unknown": table.Concat(nil),
}

// run takes the settings of a node that gives the rows for a formula.
func run(t *testing.T, first, formula string) flowtest.Result {
	text := fmt.Sprintf("[nodes.first]\n%s\n[nodes.save]\ntype = 'capture'\nfrom = 'first'\nmerge = '''%s'''\n", first, formula)
	return flowtest.Flow{Text: text, Sources: sources}.Run(t.Context(), t)
}

func from(nodes, formula string) string {
	return fmt.Sprintf("type = 'formula'\nfrom = %s\nformula = '''%s'''", nodes, formula)
}

const joined = "type = 'join'\nkeys = ['a']\nfrom = "

func TestSourcesAreAskedOnlyForWhatIsRead(t *testing.T) {
	for _, c := range []struct{ first, formula, want string }{
		{from(`"t"`, `setProp("b", a + 1) sortBy(c)`), `select("b")`, "t: a c"},
		{from(`"t"`, `renameProp("c", "e") groupBy(a)`), `select("e")`, "t: a c"},
		{from(`"t"`, `sortBy(a) removeProp("c", "long")`), `limit(1)`, "t: a b at"},
		{from(`"t"`, `filterRows(a > 1 and 9 >= b)`), `select("c")`, "t: a b c [a > 1 b <= 9]"},
		{from(`"t"`, `filterRows(a > 1 and a / b > 0)`), `select("a")`, "t: a b"},
		{from(`"t"`, `if(a > 5, raise("info", "large"))`), `select("a")`, "t: a b c long at"},
		{from(`"t"`, `distinct()`), `select("a")`, "t: a b c long at"},
		{joined + `["t", "u"]`, `select("c_left", "d")`, "t: a c; u: a d"},
		{from(`["t as t", "u"]`, `appendRows(inputs().prop("t")) let(r, inputs().prop("u").find("a", b), setProp("x", r.prop("d")))`), `select("x")`, "t: b; u: a d"},
		{from(`["t as t", "u"]`, `appendRows(inputs().prop("t")) setProp("x", inputs().prop("u").rows().first())`), `select("x")`, "t:; u: a c d"},
	} {
		w := run(t, c.first, c.formula).Loaded
		var got []string
		for _, node := range plan.New(w, plan.Options{}).Summary(plan.Describe(t.Context(), w, carry.Shapes{})) {
			if sources[node.ID] == nil || !strings.Contains(c.first, `"`+node.ID+`"`) {
				continue
			}
			text := node.ID + ":"
			for _, column := range node.Steps[0].Columns {
				if !column.Unread {
					text += " " + column.Name
				}
			}
			if filters := node.Steps[0].Filters; filters != nil {
				text += fmt.Sprint(" ", filters)
			}
			got = append(got, text)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s\n%s\nreads %q, want %s", c.first, c.formula, got, c.want)
		}
	}
}

func TestAColumnThatIsDroppedStillFailsItsNode(t *testing.T) {
	for first, want := range map[string]string{
		from(`"t"`, `setProp("c", a / b)`):       "zero",
		"type = 'union'\nfrom = ['t', 'floats']": "lose digits",
		"type = 'union'\nfrom = ['t', 'zoned']":  "has no zone",
		joined + "['floats', 't']":               "lose digits",
		joined + "['t', 'zoned']":                "has no zone",
		from(`["t as t", "floats"]`, `appendRows(inputs().prop("t")) sortBy(a) appendRows(inputs().prop("floats"))`): "lose digits",
	} {
		if got := run(t, first, `select("a")`).Node("first"); got.Status != engine.Failed || !strings.Contains(got.Error.Message, want) {
			t.Errorf("%s\ngave %+v, want %q", first, got.Error, want)
		}
	}
}

func TestRowsThatASourceLeavesOutAreCounted(t *testing.T) {
	result := run(t, from(`"t"`, `filterRows(a > 1)`), `select("a")`)
	if !strings.Contains(result.Log, "filtered at the source") || result.Node("t").RowsOut != 2 || result.Node("first").RowsIn != 2 {
		t.Errorf("%+v\n%s", result.Nodes, result.Log)
	}
}

func TestMistakesAreFoundOnlyWhereTheyAreSure(t *testing.T) {
	for _, c := range []struct{ first, formula, want string }{
		{joined + `["t", "u"]`, `setProp("x", c_lft)`, `no column "c_lft"`},
		{joined + `["t", "u"]`, `setProp("x", c * 2)`, "expected a number"},
		{"type = 'join'\nkeys = ['e']\nfrom = ['unknown', 'u']", `select("x")`, `no column "e"`},
		{joined + `["unknown", "u"]`, `select("x")`, ""},
		{"type = 'union'\nfrom = ['t', 'unknown']", `select("x")`, ""},
		{"type = 'exceptions'\nfrom = 't'", `select("_level")`, `no column "_level"`},
		{"type = 'operation'\nfrom = 't'\nwhen = 'inputs().prop(\"input\").rows().first().prop(\"e\")'", `select("a")`, `no column "e"`},
		{from(`"unknown"`, `setProp("x", 1)`), `select("y")`, ""},
		{from(`"unknown"`, `select("x")`), `select("y")`, `no column "y"`},
		{from(`"unknown"`, `setProp("x", coalesce(y, 0)) setProp("z", x + "!") select("x")`), `setProp("z", x + "!")`, ""},
		{from(`["t as t", "unknown"]`, `appendRows(inputs().prop("t")) appendRows(inputs().prop("unknown"))`), `select("y")`, ""},
		{from(`"t"`, `assert(rowCount() > 0, "no rows")`), `select("a")`, ""},
	} {
		got := plan.Describe(t.Context(), run(t, c.first, c.formula).Loaded, carry.Shapes{}).Mistakes.String()
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s\n%s\ngave %q, want %q", c.first, c.formula, got, c.want)
		}
	}
}

func TestASourceThatIsNotThereGoesByItsLastShape(t *testing.T) {
	flow := flowtest.Flow{
		Text:  "[nodes.far]\ntype = 'far'\n[nodes.it]\n" + from(`"far"`, `select("nme")`),
		Types: []sdk.NodeType{flowtest.Type(sdk.Spec{Type: "far", Role: sdk.Source}, func(context.Context, sdk.Op) error { return nil })},
	}
	w := flow.Run(t.Context(), t).Loaded
	shape := &carry.Shape{Settings: "others", Columns: []carry.Column{{Name: "name", Type: "text"}}}
	shapes := carry.Shapes{Known: map[string]*carry.Shape{"far": shape}}
	if got := plan.Describe(t.Context(), w, shapes); len(got.Mistakes) > 0 || len(got.Gaps) != 1 || got.Gaps[0].Node != "far" {
		t.Errorf("with other settings: %+v", got)
	}
	shape.Settings = w.Nodes[0].Native.Digest
	if got := plan.Describe(t.Context(), w, shapes); len(got.Gaps) > 0 || !strings.Contains(got.Mistakes.String(), `did you mean "name"`) {
		t.Errorf("%+v", got)
	}
}
