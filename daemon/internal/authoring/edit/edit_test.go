package edit

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/sdk"
)

func types() (all []sdk.NodeType) {
	for _, name := range []string{"union", "join", "formula", "operation"} {
		typ, _ := ops.Find(name)
		all = append(all, typ)
	}
	return append(all, sdk.NodeType{Spec: sdk.Spec{Type: "lookup", ReadsTables: true, Settings: []setting.Setting{{Name: "in"}}}})
}

func set(path, text string) Edit {
	return Edit{Op: "set", Path: strings.Split(path, "/"), Value: new(tomledit.TextValue(text))}
}

const graph = `nodes.a = { type = "operation" }
nodes.b = { type = "operation", title = "Prices" }
nodes.c = { type = "operation" }

[nodes.m]
type = "operation"
from = ["a", "b", "b"] # three
when = 'length(inputs().prop("Prices").rows()) > 0'
merge = '''
// Prices
appendRows(inputs().prop('Prices'))
setProp("Prices", inputs().prop("Prices-2").rows())
'''

[nodes.j]
type = "join"
from = ["a", "b"]

[nodes.u]
type = "union"
from = ["a", "c"]
columnRenames.c = { x = "y" }

[nodes.alarm]
type = "operation"
from = "b.error"
merge = 'setProp("n", [inputs().prop("input"), inputs().prop("Prices")])'
`

func TestAnEditChangesWhatItMustAndNoMore(t *testing.T) {
	const alarm = `[inputs().prop("input"), inputs().prop("Prices")]`
	for _, c := range []struct {
		edit    Edit
		changes []string // pairs of a part and what replaces it
	}{
		{Edit{Op: "addWire", Node: "c", From: "b"}, []string{`c = { type = "operation"`, `c = { type = "operation", from = "b"`}},
		{set("nodes/j/title", "J"), []string{`"join"`, `"join"` + "\ntitle = \"J\""}},
		{Edit{Op: "addWire", Node: "m", From: "c.error"}, []string{`"b", "b"]`, `"b", "b", "c.error"]`}},
		{Edit{Op: "addWire", Node: "j", From: "c", Name: "left"}, []string{`["a", "b"]`, `["c", "b"]`}},
		{Edit{Op: "addWire", Node: "alarm", From: "a"}, []string{`"b.error"`, `["b.error", "a"]`, alarm, `[inputs().prop("Prices"), inputs().prop("Prices")]`}},
		{Edit{Op: "removeWire", Node: "m", Wire: 0}, []string{`["a", "b", "b"]`, `["b as Prices", "b as Prices-2"]`}},
		{Edit{Op: "removeWire", Node: "m", Wire: 1}, []string{`["a", "b", "b"]`, `["a", "b as Prices-2"]`}},
		{Edit{Op: "removeWire", Node: "j", Wire: 0}, []string{`["a", "b"]`, `["b as right"]`}},
		{Edit{Op: "moveWire", Node: "u", Wire: 1, To: 0}, []string{`["a", "c"]`, `["c as c", "a as input"]`}},
		{Edit{Op: "removeNode", Node: "c"}, []string{"nodes.c = { type = \"operation\" }\n", "", `["a", "c"]`, `["a"]`, `columnRenames.c = { x = "y" }`, `columnRenames = {}`}},
		{Edit{Op: "renameNode", Node: "c", Name: "d"}, []string{"nodes.c", "nodes.d", `["a", "c"]`, `["a", "d as c"]`, "Renames.c", "Renames.d"}},
		{set("nodes/b/title", "Quotes"), []string{`= "Prices"`, `= "Quotes"`, `"b", "b"]`, `"b as Prices", "b as Prices-2"]`, alarm, `[inputs().prop("input"), inputs().prop("input")]`}},
		{Edit{Op: "renameHandle", Node: "m", Wire: 1, Name: "it's"}, []string{
			`"b", "b"]`, `"b as it's", "b as Prices-2"]`, `prop('Prices')`, `prop('it\'s')`,
			`'length(inputs().prop("Prices").rows()) > 0'`, `"length(inputs().prop(\"it's\").rows()) > 0"`,
		}},
	} {
		if got, err := Apply(graph, types(), []Edit{c.edit}); got.Text != strings.NewReplacer(c.changes...).Replace(graph) {
			t.Errorf("%+v: %v\n%s", c.edit, err, got.Text)
		}
	}
}

func TestAnEditThatMakesNoSenseIsRefused(t *testing.T) {
	for says, edit := range map[string]Edit{
		"would make a cycle": {Op: "addWire", Node: "a", From: "m"},
		"say which port":     {Op: "addWire", Node: "j", From: "c"},
		"has only 3 wires":   {Op: "removeWire", Node: "m", Wire: 3},
		"fixed names":        {Op: "renameHandle", Node: "j", Name: "x"},
		`"input" already`:    {Op: "renameHandle", Node: "m", Wire: 1, Name: "input"},
		`node "b" already`:   {Op: "renameNode", Node: "a", Name: "b"},
		"id cannot be":       {Op: "renameNode", Node: "a", Name: "a.b"},
		"has no position 3":  set("nodes/m/from/3", "a"),
		"no item of a list":  {Op: "move", Path: []string{"nodes", "a"}},
		"with a position 4":  {Op: "insert", Path: []string{"nodes", "m", "from"}, To: 4, Value: &tomledit.Value{}},
		`key "from" already`: {Op: "renameKey", Path: []string{"nodes", "m", "when"}, Name: "from"},
		`no node "z"`:        {Op: "removeNode", Node: "z"},
	} {
		if _, err := Apply(graph, types(), []Edit{edit}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%+v: %v", edit, err)
		}
	}
}

func TestWhatCannotBeRewrittenIsListed(t *testing.T) {
	draft, err := Apply(`nodes.a.type = "operation"
[nodes.b]
type = "lookup"
from = "a"
in = "input"
merge = 'appendRows(inputs().prop(param("which")))'
operations = [{ type = "formula", formula = 'limit(inputs().prop("input")' }, { type = "formula", formula = "limit(1)" }]`,
		types(), []Edit{{Op: "renameHandle", Node: "b", Name: "x"}})
	var paths []string
	for _, leftover := range draft.Leftovers {
		paths = append(paths, strings.Join(leftover.Path[2:], "."))
	}
	if !slices.Equal(paths, []string{"merge", "in", "operations.0.formula"}) {
		t.Error(paths, err)
	}
}

func TestTemplatesAreRewrittenOnlyInTheirTags(t *testing.T) {
	const text = `inputs.h {# {{ inputs.h }} #}{% raw %}{{ inputs.h }}{% endraw %}{{ "}} inputs.h" ~ row.inputs.h ~ inputs.hh }}`
	for now, want := range map[string]string{
		"k":   `{{ inputs.k }}{% for r in inputs['k'] %}`,
		"k-2": `{{ inputs["k-2"] }}{% for r in inputs['k-2'] %}`,
	} {
		if got, whole := inTemplate(text+`{{ inputs.h }}{% for r in inputs['h'] %}`, "h", now); got != text+want || !whole {
			t.Error(got, whole)
		}
	}
	if _, whole := inTemplate("{{ inputs[name] }}", "h", "k"); whole {
		t.Error("a name that is worked out was not reported")
	}
}

func TestNoEditMovesAnotherWiresHandle(t *testing.T) {
	handles := func(text string) (all []string) {
		for id, node := range workflow.Wiring(text, types()) {
			for _, w := range node.Wires {
				if !w.IsControl() {
					all = append(all, fmt.Sprint(w.From, "→", id, " ", w.Handle))
				}
			}
		}
		return all
	}
	for seed := range uint64(40) {
		random, text := rand.New(rand.NewPCG(seed, 0)), graph
		for range 15 {
			ids := slices.Sorted(maps.Keys(workflow.Wiring(text, types())))
			id, other := ids[random.IntN(len(ids))], ids[random.IntN(len(ids))]
			edit := []Edit{
				{Op: "addWire", Node: id, From: other}, {Op: "addWire", Node: id, From: other + ".error"}, {Op: "removeWire", Node: id, Wire: random.IntN(2)},
				{Op: "moveWire", Node: id, Wire: 1}, set("nodes/"+id+"/title", []string{other, "input", "Prices"}[random.IntN(3)]),
			}[random.IntN(5)]
			draft, err := Apply(text, types(), []Edit{edit})
			if err != nil {
				continue
			}
			edited := draft.Text
			after := handles(edited)
			lost := slices.DeleteFunc(handles(text), func(handle string) bool { return slices.Contains(after, handle) })
			if len(lost) > map[string]int{"removeWire": 1}[edit.Op] {
				t.Fatalf("seed %d: %+v lost %v\n%s", seed, edit, lost, edited)
			}
			text = edited
		}
	}
}

func FuzzRenamingAHandleThereAndBackChangesNoFormula(f *testing.F) {
	f.Add(`setProp("h", inputs().prop("h"))`)
	f.Add(`{{ inputs.h }}{% if inputs["h"] %}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, rename := range []func(text, old, now string) (string, bool){inFormula, inTemplate} {
			once, _ := rename(text, "h", "zq")
			back, _ := rename(once, "zq", "h")
			if again, _ := rename(back, "h", "zq"); again != once && !strings.Contains(text, "zq") && !strings.Contains(text, `\`) {
				t.Fatalf("%q became %q, and then %q", text, once, again)
			}
		}
	})
}
