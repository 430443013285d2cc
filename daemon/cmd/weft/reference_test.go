package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/weft/weft/daemon/internal/authoring/reference"
	"github.com/weft/weft/daemon/internal/workflow"
)

var update = flag.Bool("update", false, "rewrite docs/nodes.md")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNodeReference(t *testing.T) {
	page := "<!-- Made from the specs by: go test ./daemon/cmd/weft -run TestNodeReference -update -->\n\n# Node reference\n\n" +
		"Each type's own settings. A node also has [the keys that all share](workflows.md#keys).\n"
	for _, typ := range must(ownTypes()) {
		page += "\n" + reference.Section(typ.Spec)
	}
	if *update {
		write(t, repository+"/docs/nodes.md", page)
	} else if read(t, repository+"/docs/nodes.md") != page {
		t.Error("docs/nodes.md is out of date; its first line says how to make it")
	}
}

func TestTheJSONSchemaAgreesWithCheck(t *testing.T) {
	asJSON := func(value any) any { return must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(value))))) }
	types, compiler := must(ownTypes()), jsonschema.NewCompiler()
	if err := compiler.AddResource("weft.json", asJSON(must(reference.JSONSchema(types)))); err != nil {
		t.Fatal(err)
	}
	schema := must(compiler.Compile("weft.json"))
	validate := func(text string) error {
		var document map[string]any
		if err := toml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(asJSON(document))
	}
	const source = "\nnodes.a = { type = 'static-data', rows = [{ n = 1 }] }"
	texts := []string{`alert = "x"
timeout = "1h"
retry.attempts = 2
triggers = { webhook.secret = "${secrets.A}", file.path = "*.csv", after = ["x", { workflow = "y", on = "always" }] }` + source}
	for _, path := range must(workflow.Files(repository + "/examples")) {
		texts = append(texts, read(t, path))
	}
	for _, page := range must(filepath.Glob(repository + "/docs/*.md")) {
		for _, block := range fence.FindAllStringSubmatch(read(t, page), -1) {
			if w, _ := workflow.Load("page.toml", []byte(block[2]), workflow.NewOptions(types)); w != nil && strings.HasPrefix(block[1], "toml") {
				texts = append(texts, block[2])
			}
		}
	}
	for _, text := range texts {
		if err := validate(text); err != nil || len(texts) < 10 {
			t.Errorf("%v\n%s", err, text)
		}
	}
	for _, mistake := range []string{
		"titel = 'x'", "schedule.timezone = 'UTC'", "nodes.b.type = 'nonsense'", "nodes.b.type = 'load-file'",
		"nodes.b = { type = 'load-file', path = 'a.csv', pth = 1 }", "nodes.b = { type = 'load-file', path = 1 }",
		"nodes.b = { type = 'exceptions', from = 'a', action = 'x' }", "nodes.b = { type = 'operation', from = 'a', operations = [{ type = 'union' }] }",
	} {
		if w, _ := workflow.Load("bad.toml", []byte(mistake+source), workflow.NewOptions(types)); w != nil || validate(mistake+source) == nil {
			t.Errorf("%s is let through", mistake)
		}
	}
}
