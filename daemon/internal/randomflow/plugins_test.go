package randomflow

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// loadFile saves a source as CSV, and has a plugin read it.
func (g *graph) loadFile(r relation) {
	names, cells, types := "line", "rowid", ""
	for _, c := range r.columns {
		names, cells = names+","+c.name, cells+" || ',' || coalesce('\"' || "+quote(c.name)+" || '\"', '')"
		if c.typ != "null" {
			types += fmt.Sprintf("types.%s = %q\n", c.name, c.typ)
		}
	}
	g.save(r.node+".csv", strings.Join(append([]string{names}, g.each(r, cells)...), "\n")+"\n")
	// Without the number of its line, a row of nulls would be a blank line.
	fmt.Fprintf(&g.text, "[nodes.%s]\ntype = 'load-file'\npath = '%[1]s.csv'\n%soperations = [{ type = 'formula', formula = 'removeProp(\"line\")' }]\n", r.node, types)
}

func (g *graph) save(name, text string) {
	if err := os.WriteFile(filepath.Join(g.folder, name), []byte(text), 0o600); err != nil {
		g.t.Fatal(err)
	}
}

// script passes rows through JavaScript, from which each cell must come back as it was.
func (g *graph) script() {
	from := g.wire()
	c := g.column(from, "t")
	var out relation
	var code string
	switch g.IntN(3) {
	case 0:
		out, code = g.keep(from, "WHERE "+c.sql+" IS NOT NULL ORDER BY rowid"), fmt.Sprintf("function row(r) { return r.%s === null ? null : r }", c.formula)
	case 1:
		out, code = g.keep(from, "ORDER BY rowid DESC"), "function run(ctx) { return ctx.rows.rows().reverse() }"
	default:
		out, code = g.keep(from, "ORDER BY rowid"), "function row(r) { return { ...r } }"
	}
	g.note(g.add(out, fmt.Sprintf("type = 'script'\nfrom = %s\ncode = %q", from, code)), "script")
}

// checkCommand has the real program run the workflow, with its plugins as subprocesses, in memory and through the disk.
func (g *graph) checkCommand(t *testing.T, weft string) {
	g.save("flow.toml", g.text.String())
	for _, memory := range []string{"1GiB", pick(g, g.budgets()[1:]...).String()} {
		setup := "by weft run with the memory " + memory
		log, err := exec.CommandContext(t.Context(), weft, "run", "--fresh", "--memory", memory, filepath.Join(g.folder, "flow.toml")).CombinedOutput()
		if err != nil {
			t.Fatalf("%s the run failed:\n%s\n%s", setup, log, g.describe())
		}
		g.countRun(string(log), "runs with plugins")
		for sink, r := range g.want {
			path := filepath.Join(g.folder, sink+".jsonl")
			written, err := os.ReadFile(path)
			if err = errors.Join(err, os.Remove(path)); err != nil {
				t.Fatal(err)
			}
			members := list(r.columns, func(c column) string { return `'"` + c.name + `":' || ` + c.literal() })
			got := strings.FieldsFunc(string(written), func(c rune) bool { return c == '\n' })
			g.compare(t, setup, sink, got, g.each(r, "'{' || concat_ws(',', "+members+") || '}'"))
		}
	}
}
