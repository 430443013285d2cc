package workflow_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

func optionsWithSource() workflow.Options {
	return workflow.NewOptions(append(ops.Types(), sdk.Define[source](sdk.Spec{Type: "source", Role: sdk.Source})))
}

func TestUntrustedParametersStayInTheirFolder(t *testing.T) {
	const copied, computed = "params.c = '${params.a}'", `params.c = { formula = 'replace(param("a"), "_", ".")' }`
	for _, c := range []struct {
		path, a, b, more string
		allowed          bool
	}{
		{path: "in/${params.a}", a: "2026/jan.csv", allowed: true},
		{path: "in/${params.a}", a: "wait... a..b", allowed: true},
		{path: "in/${params.a}", a: "/jan.csv", allowed: true},
		{path: "../x/${params.a}", a: "jan.csv", allowed: true},
		{path: "/data/${params.a}", a: "jan.csv", allowed: true},
		{path: "${params.a}/../x", a: "in", allowed: true},
		{path: "${params.c}/jan.csv", more: "params.c = '../own'", allowed: true},
		{path: "${params.c}", a: "jan.csv", more: "params.c = '../x/${params.a}'", allowed: true},
		{path: "${params.c}", a: "jan_csv", more: computed, allowed: true},

		{path: "${params.a}", a: ".."},
		{path: "in/${params.a}", a: "x/../../y"},
		{path: "../x/${params.a}", a: "../y"},
		{path: "${params.a}", a: "/data/x"},
		{path: "in/${params.a}", a: `..\x`},
		{path: "${params.a}", a: `\\server\share`},
		{path: "${params.a}", a: `C:\x`},
		{path: "${params.a}", a: "c:/x"},
		{path: "${params.a}${params.b}/x", a: ".", b: "."},
		{path: "in/.${params.a}/x", a: "."},
		{path: "${params.a}/x", a: ""},
		{path: "${params.a}/../x", a: "."},
		{path: "${params.c}/x", a: "__", more: computed},
		{path: "${params.c}/x", a: "", more: copied},
		{path: "${params.c}${params.c}/x", a: ".", more: copied},
		{path: "${params.d}/x", a: "", more: copied + "\nparams.d = '${params.c}'"},
	} {
		text := []byte("params.a = 'a'\nparams.b = 'b'\n" + c.more + "\nnodes.x = { type = 'source', path = '" + c.path + "' }")
		options := optionsWithSource()
		options.Params = map[string]string{"a": c.a, "b": c.b}
		if w, findings := workflow.Load("flow.toml", text, options); w == nil {
			t.Errorf("%+v, trusted: %s", c, findings)
		}
		options.Untrusted = true
		w, findings := workflow.Load("flow.toml", text, options)
		if (w != nil) != c.allowed || (w == nil && !strings.Contains(findings.String(), `" would lead a path out of its folder`)) {
			t.Errorf("%+v: %s", c, findings)
		}
	}
}

func TestUntrustedParametersChooseNoServer(t *testing.T) {
	for _, c := range []struct {
		path, a string
		allowed bool
	}{
		{"https://example.com/${params.a}", "x.csv", true}, {"${params.a}", "s3://data/x.csv", true},
		{"${params.a}", "https://example.com/x.csv", false}, {"${params.a}.csv", "sftp://me@example.com/x", false},
	} {
		options := optionsWithSource()
		options.Params, options.Untrusted = map[string]string{"a": c.a}, true
		w, findings := workflow.Load("flow.toml", []byte("params.a = 'a'\nnodes.x = { type = 'source', path = '"+c.path+"' }"), options)
		if (w != nil) != c.allowed || (w == nil && !strings.Contains(findings.String(), "may not name a server")) {
			t.Errorf("%+v: %s", c, findings)
		}
	}
}
