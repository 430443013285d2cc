package workflow_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/daemon/internal/workflow"
)

func TestTriggerRows(t *testing.T) {
	largest := "{}" + strings.Repeat(" ", workflow.MaxTriggerBytes-2)
	for body, want := range map[string]string{
		"": "", " \r\n": "", "\uFEFF": "", "[]": "[]", "\uFEFF{}": "{}", largest: largest,
		` [ {"b": 1.50, "a": [1]} , {} ]`: ` [ {"b": 1.50, "a": [1]} , {} ]`,
	} {
		if got, err := workflow.TriggerRows([]byte(body)); err != nil || string(got) != want || (got == nil) != (want == "") {
			t.Errorf("%.40q gave %.40q, %v", body, got, err)
		}
	}
	for body, want := range map[string]string{
		largest + " ": "at most 4 MiB", "{\"a\": \"\xff\"}": "not UTF-8", "[{},\n{,}]": "line 2", "{}\n{}": "line 2", "[{}": "not valid JSON",
		"null": "row 1 is not", `"text"`: "row 1 is not", "[{}, null]": "row 2 is not", "[[{}]]": "row 1 is not",
	} {
		if got, err := workflow.TriggerRows([]byte(body)); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %.40q, %v", body, got, err)
		}
	}
}

func FuzzTriggerRows(f *testing.F) {
	for _, seed := range []string{`{"a": [1]}`, "\uFEFF[{}, {}]", "[null]", "[{", "\u00a0[]", " "} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		rows, err := workflow.TriggerRows(body)
		if err != nil || rows == nil {
			return
		}
		if !bytes.HasSuffix(body, rows) || !utf8.Valid(rows) {
			t.Fatalf("%q became %q", body, rows)
		}
		if bytes.TrimSpace(rows)[0] != '[' {
			rows = []byte("[" + string(rows) + "]")
		}
		var records []map[string]json.RawMessage
		if err := json.Unmarshal(rows, &records); err != nil {
			t.Fatalf("%q passed: %v", body, err)
		}
		for _, record := range records {
			if record == nil {
				t.Fatalf("%q passed with a null row", body)
			}
		}
	})
}

func TestOnlyATypeThatAsksIsGivenTheTriggerRows(t *testing.T) {
	options := optionsWithSource()
	asking := options.Types[len(options.Types)-1]
	asking.Spec.Type, asking.Spec.ReadsTrigger = "asking", true
	options.Types, options.TriggerRows = append(options.Types, asking), []byte("{}")
	w, findings := workflow.Load("flow.toml", []byte("nodes.a.type = 'asking'\nnodes.b.type = 'source'"), options)
	if w == nil {
		t.Fatal(findings)
	}
	for _, node := range w.Nodes {
		if got := node.Operations[0].Info.Trigger; (got != nil) != (node.ID == "a") {
			t.Errorf("node %s was given %q", node.ID, got)
		}
	}
}
