package script_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/plugins/script"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

// folderCase runs main.ts in a workflow's folder, which has a few files in it and one beside it.
func folderCase(t *testing.T, main string) sdktest.Case {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "flows")
	for name, text := range map[string]string{
		"main.ts":       main,
		"lib/index.ts":  "import rates from '../rates.json'\n\ninterface Unused {\n  a: 1\n}\nexport function rate(name: string): number {\n  if (!(name in rates)) throw new Error('no rate')\n  return rates[name]\n}",
		"rates.json":    `{"eur": 2}`,
		"broken.js":     "\nlet x = ;",
		"../outside.js": "export default 1",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("../outside.js", filepath.Join(dir, "link.js")); err != nil {
		t.Skip(err)
	}
	return sdktest.Case{Settings: `{"file": "main.ts"}`, Rows: numbers, Info: sdk.Info{Dir: dir}}
}

func TestImports(t *testing.T) {
	assertGives(t, folderCase(t, `import { rate } from "./lib"; import { money } from "weft/money"
		export function row(r: { n: number }) { return { m: money("0.10").times(r.n * rate("eur")) } }`), "m:decimal\n0.20\n0.40\n0.60")
}

func TestErrorsNameTheSourceLine(t *testing.T) {
	_, err := sdktest.Run(t.Context(), script.Type(), folderCase(t, "import { rate } from './lib'\ntype A = {\n}\nfunction run(): void {\n  rate('usd')\n}"))
	if want := "Error: no rate (at lib/index.ts:7)\ncalled from main.ts:5"; fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

func TestCheckCompiles(t *testing.T) {
	for main, want := range map[string]string{
		`import "../outside.js"`:             "outside the workflow's folder",
		`import "./lib/../../outside"`:       "outside the workflow's folder",
		`import "./link.js"`:                 "from within the workflow's folder",
		`import "/outside.js"`:               "cannot import",
		`import "node:fs"`:                   "cannot import",
		`import "weft/../embed.go"`:          "there is no helper",
		`import "weft/mony"`:                 `did you mean "weft/money"?`,
		`import "./absent"`:                  "there is no file absent",
		`import "./broken.js"`:               "broken.js:2:9",
		"function run() {\n  if (1) {":       "main.ts:2:11",
		"function run() {\n return /(?<a/ }": "main.ts:2",
		"function main() {}":                 "must define function run",
	} {
		problems, err := sdktest.Check(script.Type(), folderCase(t, main))
		if err != nil || len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%s: got %v %v, want %s", main, problems, err, want)
		}
	}
}

func TestCheckPointsIntoInlineCode(t *testing.T) {
	const code = "// 😀\nfunction run() { '😀' ]"
	if problems, _ := sdktest.Check(script.Type(), newCase(code, nil)); len(problems) != 1 || code[problems[0].Offset:] != "]" {
		t.Errorf("got %+v", problems)
	}
	if problems, _ := sdktest.Check(script.Type(), newCase("function row() {}", nil)); len(problems) != 1 || !strings.Contains(problems[0].Hint, "appendRows") {
		t.Errorf("got %+v", problems)
	}
}
