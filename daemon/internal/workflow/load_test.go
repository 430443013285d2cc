package workflow_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

type source struct {
	Path  string
	Query string `code:"sql"`
	Count int    `default:"7" min:"1"`
	Ratio *float64
	Wait  time.Duration `default:"2s"`
	Size  sdk.ByteSize
	Row   table.Record
	Pairs []struct {
		Name string `required:"true"`
		Mode string `default:"a" enum:"a,b"`
	}
}

func (*source) Run(context.Context, sdk.Op) error { return nil }

type sink struct{}

func (*sink) Run(context.Context, sdk.Op) error { return nil }

func load(text string, params map[string]string) (*workflow.Workflow, workflow.Findings) {
	types := append(ops.Types(), sdk.Define[source](sdk.Spec{Type: "source", Role: sdk.Source}), sdk.Define[sink](sdk.Spec{Type: "sink", Role: sdk.Sink}))
	at := time.Date(2026, 3, 1, 23, 0, 0, 0, time.UTC)
	return workflow.Load("flow.toml", []byte(text), workflow.Options{Types: types, Params: params, RunID: "r1", ScheduledAt: at, StartedAt: at})
}

const sources = "\n[nodes.a]\ntype = 'source'\n[nodes.b]\ntype = 'source'\ntitle = 'Bee'\n"

// In each case » marks where the finding must point.
func TestEachMistakeIsFoundWhereItIs(t *testing.T) {
	for text, want := range map[string]string{
		"»titel = 'x'":                        `did you mean "title"?`,
		"title = »3":                          "title must be a text, not a whole number",
		"title = 'x'\n»title = 'y'":           "not valid TOML",
		"schedule = { cron = »'0 0 30 2 *' }": "never fires",
		"schedule = { cron = '@daily', timezone = »'Mars/Olympus' }":                                                  "no timezone",
		"[»schedule]\ntimezone = 'UTC'":                                                                               "no cron",
		"params = { file = '»${params.day}.csv', day = 1 }":                                                           "has no value yet",
		"params.day = { formula = '»tody()' }":                                                                        `did you mean "today"?`,
		"[nodes.»x]\nfrom = 'a'":                                                                                      "has no type",
		"[nodes.»'x.y']\ntype = 'source'":                                                                             "id cannot",
		"nodes.x = { type = 'source', »pth = 'p' }":                                                                   `did you mean "path"?`,
		"nodes.x = { type = 'source', count = »0 }":                                                                   "at least 1",
		"nodes.x = { type = 'source', wait = »30 }":                                                                   "with its unit",
		"nodes.x = { type = 'source', size = »'1 gig' }":                                                              "not a size",
		"nodes.x = { type = 'source', pairs = [{ name = 'n' }, »{ mode = 'a' }] }":                                    `needs the setting "name"`,
		"nodes.x = { type = 'source', pairs = [{ name = 'n', mode = »'c' }] }":                                        `mode cannot be "c"`,
		"nodes.x = { type = 'source', path = 'é/»${params.dir}' }":                                                    "not declared",
		"nodes.x = { type = 'source', path = '»${env.WEFT_TEST_UNSET}' }":                                             "is not set",
		"nodes.x = { type = 'source', path = '»${secrets.NONE}' }":                                                    "WEFT_SECRET_NONE",
		"nodes.x = { type = 'source', path = '»${run.day}' }":                                                         "run has no field",
		"nodes.x = { type = 'source', path = 'a»${run.id' }":                                                          "never closed",
		"nodes.x = { type = 'source', retry = { attempts = »0 } }":                                                    "at least 1",
		"nodes.x = { type = 'source', notify = »'succes' }":                                                           `did you mean "success"?`,
		"nodes.x = { type = 'source', position = »'top' }":                                                            "two numbers",
		"nodes.x = { type = 'sink', from = '»aa' }":                                                                   `no node "aa"`,
		"nodes.x = { type = 'sink', from = 'a.»eror' }":                                                               `did you mean "error"?`,
		"nodes.x = { type = 'sink', from = »'a as ' }":                                                                "a handle must follow",
		"nodes.x = { type = 'sink', from = »'x' }":                                                                    "cycle: x → x",
		"[nodes.»x]\ntype = 'sink'":                                                                                   "has no wire",
		"[nodes.»x]\ntype = 'sink'\nfrom = ['a', 'b']":                                                                "appendRows",
		"[nodes.»x]\ntype = 'operation'\nfrom = ['a', 'b']":                                                           "several wires",
		"[nodes.»x]\ntype = 'sink'\nfrom = ['a', 'b']\nmerge = 'assert(true, \"ok\")'":                                "several wires",
		"nodes.x = { type = 'sink', from = 'a', »operations = [{ type = 'operation' }] }":                             "takes no operations",
		"nodes.x = { type = 'source', operations = [{ type = »'union' }] }":                                           "does not turn one row set into one",
		"nodes.x = { type = 'union', from = ['a', »'b as input'] }":                                                   `two wires on the handle "input"`,
		"nodes.x = { type = 'union', from = ['a', 'b'], merge = »'limit(1)' }":                                        "takes no merge",
		"nodes.x = { type = 'union', »from = [] }":                                                                    "at least one wire",
		"nodes.x = { type = 'union', from = 'a', columnRenames = »{ a = { x = 'y' } } }":                              `columnPolicy = "rename"`,
		"nodes.x = { type = 'join', »from = ['a'], keys = ['k'] }":                                                    "exactly 2 data wires",
		"nodes.x = { type = 'join', from = ['a', »'b as rigth'], keys = ['k'] }":                                      `did you mean "right"?`,
		"nodes.x = { type = 'join', from = ['a', 'b'], »keys = [] }":                                                  "at least one key",
		"nodes.x = { type = 'join', from = ['a', 'b'], keys = [{ left = 'k', right = '»LOWR(k)' }] }":                 `did you mean "lower"?`,
		"nodes.x = { type = 'operation', from = 'a', when = '»n > 1' }":                                               "",
		"[nodes.x]\ntype = 'operation'\nfrom = 'a'\nmerge = '''\nlimit(1)\n  »limt(2)'''":                             `did you mean "limit"?`,
		"[nodes.x]\ntype = 'formula'\nfrom = 'a'\nformula = \"\"\"\\\n  setProp(\\\"\\u00e9\\\", 1)\\n»limt(2)\"\"\"": `did you mean "limit"?`,
		"[nodes.x]\r\ntype = 'source'\r\n[[nodes.x.operations]]\r\ntype = 'formula'\r\nformula = '''\r\n»limt(2)'''":  `did you mean "limit"?`,
	} {
		before, after, _ := strings.Cut(text, "»")
		place := fmt.Sprintf("flow.toml:%d:%d: ", strings.Count(before, "\n")+1, len([]rune(before[strings.LastIndex(before, "\n")+1:]))+1)
		w, findings := load(before+after+sources, nil)
		if w != nil || len(findings) != 1 || !strings.HasPrefix(findings.String(), place) || !strings.Contains(findings.String(), want) {
			t.Errorf("%s\nwant only %s%s, got\n%s", text, place, want, findings)
		}
	}
}

func TestAllMistakesAreShownAtOnceInOrder(t *testing.T) {
	_, findings := load("[nodes.z]\ntype = 'sink'\nfrom = 'sorce'\n\n[nodes.source]\ntype = 'source'\ncount = 'many'\n", nil)
	want := `flow.toml:3:9: there is no node "sorce"
    3 | from = 'sorce'
      |         ^^^^^
the nodes are "z" and "source"; did you mean "source"?

flow.toml:7:9: count must be a whole number, not a text
    7 | count = 'many'
      |         ^^^^^^`
	if findings.String() != want {
		t.Fatal(findings)
	}
}

func TestHandlesAndRowSets(t *testing.T) {
	for settings, want := range map[string]string{
		`type = "source", from = ["a", "b", "b", "a as Bee-2"]`:                                 "[input Bee Bee-3 Bee-2] []",
		`type = "source", from = ["a.error", "b"]`:                                              "[a input] [1]",
		`type = "source", from = ["a.error", "b.notify"]`:                                       "[input Bee a] [0 1]",
		`type = "source", from = ["a as first one", "a"]`:                                       "[first one a] []",
		`type = "union", from = ["a as in", "b as in"]`:                                         "[input Bee] []",
		`type = "join", keys = ["Cost(EUR)", "count(*)"], from = ["a", "a.error", "b as left"]`: "[right a left] []",
	} {
		w, findings := load("nodes.x = { "+settings+" }"+sources, nil)
		if w == nil {
			t.Fatal(findings)
		}
		x := w.Nodes[slices.IndexFunc(w.Nodes, func(n *workflow.Node) bool { return n.ID == "x" })]
		if got := fmt.Sprint(x.Info.Handles(), x.RowWires); got != want {
			t.Errorf("%s: %s, want %s", settings, got, want)
		}
	}
}

func TestSettingsArriveTypedAndExpanded(t *testing.T) {
	t.Setenv("WEFT_TEST_DIR", "${run.id}")
	w, findings := load("\uFEFF"+`schedule = { cron = "@daily", timezone = "Asia/Tokyo" }
params = { next = { formula = 'param("n") + param("step")' }, step = { formula = "2 - 1" }, n = { formula = "1 % 0" }, wait = "2s", version = 1.10, tags = ["a"] }
[nodes.x]
type = "source"
path = "${env.WEFT_TEST_DIR} $${x} ${params.next} ${params.version} ${params.tags} ${run.id} ${run.date} ${run.scheduledAt}"
query = "select '${params.n}'"
ratio = 2
timeout = "${params.wait}"
size = "1.5KiB"
pairs = [{ name = "n" }]
row = { z = 0x10, a = 1_0.10, f = inf, day = 2026-03-01, at = 2026-03-01 10:00:00+01:00, l = [1, 2.5], j = { b = [1, "x"] } }
`, map[string]string{"n": "41", "tags": `["x", 2]`})
	if w == nil {
		t.Fatal(findings)
	}
	node, _ := w.Nodes[0].Operations[0].New()
	s := node.(*source)
	got := []any{s.Path, s.Query, s.Count, *s.Ratio, s.Wait, s.Size, s.Pairs[0].Mode, sdktest.Format(s.Row.Batch())}
	want := []any{
		`${run.id} ${x} 42 1.10 ["x","2"] r1 2026-03-02 2026-03-01T23:00:00Z`, "select '${params.n}'", 7, 2.0, 2 * time.Second, sdk.ByteSize(1536), "a",
		"z:int, a:decimal, f:float, day:date, at:timestamp, l:list<decimal>, j:json\n" + `16, 10.10, "Infinity", "2026-03-01", "2026-03-01T09:00:00Z", [1,2.5], {"b":[1,"x"]}`,
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

func TestAppendingTheOnlyWireIsAMistake(t *testing.T) {
	w, findings := load(`nodes.x = { type = "sink", from = "a", merge = 'appendRows(inputs().prop("input"))' }`+sources, nil)
	if w != nil || len(findings) != 1 || !strings.Contains(findings.String(), "appendRows doubles the rows") {
		t.Fatal(findings)
	}
}

func TestAMergeThatASourceIgnoresIsAMistake(t *testing.T) {
	for merge, mistakes := range map[string]int{`setProp("n", 1)`: 1, `assert(rowCount() > 0, "none")`: 0, `if(n < 0, raise("error", "negative"))`: 0} {
		w, findings := load(`nodes.x = { type = "source", from = "a", merge = '`+merge+`' }`+sources, nil)
		if (w == nil) != (mistakes > 0) || len(findings) != mistakes || strings.Count(findings.String(), "the merge changes nothing") != mistakes {
			t.Error(merge, findings)
		}
	}
}

func TestAPortIsStackedOnlyOnce(t *testing.T) {
	for node, valid := range map[string]bool{
		`type = "union", from = ["a", "a"]`:               false,
		`type = "union", from = ["a as x", "a.out as y"]`: false,
		`type = "sink", from = ["a.error", "a.error"]`:    false,
		`type = "union", from = ["a.error", "a.notify"]`:  true,
		`type = "join", from = ["a", "a"], keys = ["n"]`:  true,
	} {
		w, findings := load("nodes.x = { "+node+" }"+sources, nil)
		if (w != nil) != valid || strings.Contains(findings.String(), "each of those rows twice") == valid {
			t.Error(node, findings)
		}
	}
}

func TestADateParameterTakesNoTimeOfDay(t *testing.T) {
	for given, fits := range map[string]bool{"2026-03-01": true, "2026-03-01T00:00:00Z": true, "2026-03-01T00:30:00+01:00": false} {
		if w, findings := load("params.day = 2026-01-01"+sources, map[string]string{"day": given}); (w != nil) != fits {
			t.Error(given, findings)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("params.p = [1, 2.5]\n[nodes.x]\ntype = 'source'\npath = \"\\u00e9${params.p}\"\n[[nodes.x.operations]]\ntype = 'formula'\nformula = \"\"\"\\\n limit(\\t1\"\"\"")
	f.Add("nodes.x = { type = 'join', from = ['a as right', 'b.out'], keys = ['trim(k)'], when = true, retry = {} }" + sources)
	f.Fuzz(func(t *testing.T, text string) {
		if w, findings := load(text, nil); w == nil && findings.String() == "" {
			t.Fatal("it was refused without a finding")
		}
	})
}

func TestAGivenListKeepsItsZerosAndNulls(t *testing.T) {
	for _, c := range []struct{ fallback, given, want string }{
		{`[0.1]`, `[1.50, null]`, `[1.50,null]`},
		{`["a"]`, `[null, "b", 1.10]`, `[null,"b","1.10"]`},
		{`[[0.1]]`, `[[2.50], null, []]`, `[[2.50],null,[]]`},
		{`[{ a = 1 }]`, `[{"a": 2}, "3"]`, `[{"a":2},"3"]`},
		{`[]`, `[1.50]`, `[1.50]`},
		{`[1]`, `[1.5]`, `refused`},
		{`[1]`, `null`, `refused`},
	} {
		got := "refused"
		if w, _ := load("params.list = "+c.fallback+sources, map[string]string{"list": c.given}); w != nil {
			got = string(w.Params[0].Value.AppendJSON(nil))
		}
		if got != c.want {
			t.Errorf("%s in place of %s: %s, want %s", c.given, c.fallback, got, c.want)
		}
	}
}
