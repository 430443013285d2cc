package aiprompt

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft/internal/testenv/standin"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func settingsFor(url, more string) string {
	return fmt.Sprintf(`{"url": %q, "apiKey": "hush", "model": "m", %s}`, url, more)
}

func TestAnswersBecomeTypedColumnsAndABadOneCostsOnlyItsRow(t *testing.T) {
	url := standin.NewModel(t, func(prompt, request string) (string, string) {
		if !strings.Contains(request, `"strict":true`) || !strings.Contains(request, `"temperature":0`) {
			t.Error(request)
		}
		if prompt == "long" {
			return `{"sum": 1, "kind": "fee"}`, "length"
		}
		return prompt, "stop"
	})
	var rows []string
	for _, answer := range []string{
		`{"sum": 1.50, "kind": "fee"}`, "```json\n{\"sum\": \"2\", \"kind\": null}\n```",
		"{{ 1 + 1 }}", `{"sum": "much", "kind": "fee"}`, `{"sum": 1, "kind": "tip"}`, `{"sum": 1}`, "long",
	} {
		rows = append(rows, fmt.Sprintf("%q", answer))
	}
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Rows: sdktest.Table("say:text", rows...), Settings: settingsFor(url,
		`"per": "row", "prompt": "{{ row.say }}", "concurrency": 2, "options": {"temperature": 0},
		"columns": [{"name": "sum", "type": "decimal"}, {"name": "kind", "enum": ["fee"]}]`)})
	if err != nil {
		t.Fatal(err)
	}
	out := result.Out()
	for row, want := range []string{`1.50 "fee" []`, `2 null []`, "not a JSON object: {{ 1 + 1 }}", `column "sum"`, "not in its enum", `has no "kind"`, "cut short"} {
		got := fmt.Sprintf("%s %s %v", out.Column(1).Value(row).AppendJSON(nil), out.Column(2).Value(row).AppendJSON(nil), out.Exceptions()[row])
		if !strings.Contains(got, want) || (row > 1 && !strings.HasPrefix(got, "null null")) {
			t.Errorf("row %d: %s", row+1, got)
		}
	}
}

func TestAsManyRowsAreAskedAtOnceAsConcurrencySays(t *testing.T) {
	const concurrency = 3
	var arrived atomic.Int32
	var released atomic.Bool
	full := make(chan struct{})
	url := standin.NewModel(t, func(prompt, _ string) (string, string) {
		switch n := arrived.Add(1); {
		case n == concurrency:
			time.Sleep(100 * time.Millisecond) // for one too many to arrive
			released.Store(true)
			close(full)
		case n > concurrency && !released.Load():
			t.Errorf("request %d came before any was answered", n)
		}
		select {
		case <-full:
		case <-time.After(10 * time.Second):
			t.Errorf("only %d of %d requests came at once", arrived.Load(), concurrency)
		}
		return prompt, "stop"
	})
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{
		Rows:     sdktest.Table("n:int", "1", "2", "3", "4", "5"),
		Settings: settingsFor(url, fmt.Sprintf(`"per": "row", "prompt": "{{ row.n }}", "concurrency": %d`, concurrency)),
	})
	if err != nil {
		t.Fatal(err)
	}
	for row := range 5 {
		if got := result.Out().Column(1).Text(row); got != fmt.Sprint(row+1) {
			t.Errorf("row %d has the answer %q", row+1, got)
		}
	}
}

func TestNothingIsAskedPastTheCapOrWithoutAPermit(t *testing.T) {
	var asked atomic.Int32
	url := standin.NewModel(t, func(prompt, _ string) (string, string) { asked.Add(1); return "re: " + prompt, "stop" })
	rows := sdktest.Table("n:int", "1", "2", "0")
	for want, c := range map[string]sdktest.Case{
		"3 rows would take more": {Rows: rows, BatchRows: 1, Settings: settingsFor(url, `"per": "row", "prompt": "x", "maxRequests": 2`)},
		"row 3":                  {Rows: rows, Settings: settingsFor(url, `"per": "row", "prompt": "{{ 1 / row.n }}"`)},
		"EOF":                    {Rows: rows, Refuse: io.EOF, Settings: settingsFor(url, `"prompt": "x"`)},
		"Incorrect API key":      {Settings: strings.Replace(settingsFor(url, `"prompt": "x"`), "hush", "other", 1)},
	} {
		if _, err := sdktest.Run(t.Context(), Type(), c); err == nil || !strings.Contains(err.Error(), want) || asked.Load() > 0 {
			t.Error(want, err, asked.Load())
		}
	}
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{
		Tables: map[string]*table.Batch{"t": rows}, Settings: settingsFor(url, `"prompt": "{{ inputs.t | length }}"`),
	})
	if got := sdktest.Format(result.Out()); err != nil || got != sdktest.Format(sdktest.Table("text:text", `"re: 3"`)) {
		t.Error(got, err)
	}
}

func TestOnlyAWholeTextIsAnAnswer(t *testing.T) {
	for _, c := range []struct{ content, reason, want string }{
		{"yes", "stop", `"yes"`},
		{"yes", "eos", `"yes"`},
		{"ye", "model_length", "allow more tokens"},
		{"ye", "tool_calls", `finish_reason is "tool_calls"`},
		{"ye", "insufficient_system_resource", "may be cut short"},
		{"ye", "", "may be cut short"},
		{`[{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, {"type": "text", "text": "y"}, {"type": "text", "text": "es"}]`, "stop", `"yes"`},
		{`[{"type": "reasoning", "text": "hm"}]`, "stop", "is empty"},
		{`[{"type": "text", "text": "y"}, {"type": "refusal", "refusal": "no"}]`, "stop", "refused: no"},
		{`[{"type": "text", "text": "y"}, {"type": "image_url"}]`, "stop", `"image_url", which is no text`},
	} {
		url := standin.NewModel(t, func(string, string) (string, string) { return c.content, c.reason })
		result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: settingsFor(url, `"prompt": "x"`)})
		if err != nil {
			t.Fatal(c, err)
		}
		cell := result.Out().Column(0).Value(0)
		if got := fmt.Sprintf("%s %v", cell.AppendJSON(nil), result.Exceptions); !strings.Contains(got, c.want) || cell.IsNull() == (c.want == `"yes"`) {
			t.Error(c, got)
		}
	}
}

func TestTheSchemaKeepsTheOrderOfTheColumns(t *testing.T) {
	var sent string
	url := standin.NewModel(t, func(_, request string) (string, string) { sent = request; return "{}", "stop" })
	_, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: settingsFor(url, `"prompt": "x", "columns": [{"name": "why"}, {"name": "answer"}]`)})
	const want = `"properties":{"why":{"type":["string","null"]},"answer":`
	if err != nil || !strings.Contains(sent, want) || !strings.Contains(sent, strings.ReplaceAll(want, `"`, `\"`)) {
		t.Error(sent, err)
	}
}
