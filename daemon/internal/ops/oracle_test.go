package ops_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// The oracles work on plain strings, and share no code with the nodes.

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "20260301")
	_ = flag.Set("rapid.checks", "200")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// A cell is its type and its JSON. The zero cell is null.
type cell struct{ typ, json string }

type naiveTable struct {
	names, types []string
	rows         [][]cell
}

// The values are few, so that keys repeat, and chosen to be equal or nearly so across types.
var spellings = map[string][]string{
	"null":      nil,
	"int":       {"1", "2", "10", "-1"},
	"decimal":   {"1.0", "1.50", "1.5", "2", "10.00"},
	"text":      {`"1"`, `"01"`, `"1.5"`, `"1.50"`, `""`, `"a"`, `"A"`, `"a\u0001"`, `"2026-03-01"`, `"true"`},
	"bool":      {"true", "false"},
	"date":      {`"2026-03-01"`, `"2026-03-02"`},
	"timestamp": {`"2026-03-01T00:00:00Z"`, `"2026-03-01T09:30:00Z"`},
}

var typeNames = []string{"int", "decimal", "text", "date", "timestamp", "bool", "null"}

func drawTable(t *rapid.T, names, types []string) naiveTable {
	n := naiveTable{names: names, types: types}
	for range rapid.IntRange(0, 12).Draw(t, "rows") {
		row := make([]cell, len(names))
		for i, typ := range types {
			if at := rapid.IntRange(0, len(spellings[typ])).Draw(t, "cell"); at < len(spellings[typ]) {
				row[i] = cell{typ, spellings[typ][at]}
			}
		}
		n.rows = append(n.rows, row)
	}
	return n
}

func drawTypes(t *rapid.T, n int) []string {
	return rapid.SliceOfN(rapid.SampledFrom(typeNames), n, n).Draw(t, "types")
}

func (n naiveTable) lines() []string {
	header := make([]string, len(n.names))
	for i := range header {
		header[i] = n.names[i] + ":" + n.types[i]
	}
	lines := []string{strings.Join(header, ", ")}
	for _, row := range n.rows {
		cells := make([]string, len(row))
		for i, c := range row {
			cells[i] = c.as(n.types[i])
		}
		lines = append(lines, strings.Join(cells, ", "))
	}
	return lines
}

func (n naiveTable) batch() *table.Batch { return sdktest.Table(n.lines()[0], n.lines()[1:]...) }

func (c cell) canonical() string {
	var text string
	if json.Unmarshal([]byte(c.json), &text) == nil {
		return text
	}
	if strings.Contains(c.json, ".") {
		return strings.TrimSuffix(strings.TrimRight(c.json, "0"), ".")
	}
	return c.json
}

func (c cell) written() string { return strings.Trim(c.json, `"`) }

// as returns the cell's JSON in a column of a type at least as wide.
func (c cell) as(typ string) string {
	switch {
	case c.typ == "":
		return "null"
	case typ == "text" && c.typ != "text":
		return `"` + c.written() + `"`
	case typ == "timestamp" && c.typ == "date":
		return `"` + c.canonical() + `T00:00:00Z"`
	}
	return c.json
}

func widen(a, b string) string {
	pair := []string{a, b}
	slices.Sort(pair)
	switch {
	case a == b, b == "null":
		return a
	case a == "null":
		return b
	case slices.Equal(pair, []string{"decimal", "int"}):
		return "decimal"
	case slices.Equal(pair, []string{"date", "timestamp"}):
		return "timestamp"
	}
	return "text"
}

func matches(a, b cell) bool {
	if widen(a.typ, b.typ) == "timestamp" {
		return a.as("timestamp") == b.as("timestamp")
	}
	return a.canonical() != "" && (a.canonical() == b.canonical() || a.written() == b.written())
}

// hold runs a node called "it" at each batch size, and with no memory to spare.
func hold(t *rapid.T, settings string, sources map[string]*table.Batch, want []string, anyOrder bool) {
	for _, options := range []engine.Options{{BatchRows: 1}, {BatchRows: 3}, {}, {BatchRows: 1, Memory: 1}} {
		text := "[nodes.save]\ntype = 'capture'\nfrom = 'it'\n[nodes.it]\n" + settings
		result := flowtest.Flow{Text: text, Sources: sources, Options: options}.Run(t.Context(), t)
		if want == nil {
			if failed := result.Node("it").Error; failed == nil || failed.Code != "columns" {
				t.Fatalf("want a failure over columns, got %v", failed)
			}
			continue
		}
		if result.Status != engine.Succeeded {
			t.Fatalf("%s\n%s", settings, result.Log)
		}
		got := strings.Split(sdktest.Format(result.Captured["save"]), "\n")
		if anyOrder {
			slices.Sort(got[1:])
			slices.Sort(want[1:])
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s\nwith %+v gave\n%s\nwant\n%s", settings, options, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

// naiveJoin joins on the first columns of both tables.
func naiveJoin(left, right naiveTable, keys int, joinType string) naiveTable {
	out := naiveTable{names: slices.Clone(left.names), types: slices.Clone(left.types)}
	for i, name := range right.names {
		if at := slices.Index(out.names, name); at >= 0 {
			out.types[at] = widen(out.types[at], right.types[i])
		} else {
			out.names, out.types = append(out.names, name), append(out.types, right.types[i])
		}
	}
	// Of the columns that both sides have, only this one is no key.
	both := slices.Index(left.names, "both")
	out.names, out.types = append(out.names, "both_left"), append(out.types, left.types[both])
	emit := func(l, r []cell) {
		row := make([]cell, len(out.names))
		if copy(row, l) > 0 {
			row[len(row)-1] = l[both]
		}
		for i, c := range r {
			row[slices.Index(out.names, right.names[i])] = c
		}
		out.rows = append(out.rows, row)
	}
	matched := make([]bool, len(right.rows))
	for _, l := range left.rows {
		found := false
		for i, r := range right.rows {
			if slices.EqualFunc(l[:keys], r[:keys], matches) {
				found, matched[i] = true, true
				emit(l, r)
			}
		}
		if !found && (joinType == "left" || joinType == "full") {
			emit(l, nil)
		}
	}
	for i, r := range right.rows {
		if !matched[i] && (joinType == "right" || joinType == "full") {
			emit(nil, r)
		}
	}
	return out
}

func TestJoinAgreesWithANestedLoop(t *testing.T) {
	pairs := 0
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.IntRange(1, 3).Draw(t, "keys")
		leftNames := slices.Concat([]string{"k1", "k2", "k3"}[:keys], []string{"both", "l"})
		rightNames := slices.Concat([]string{"k1", "r2", "k3"}[:keys], []string{"r", "both"})
		leftTypes, rightTypes := drawTypes(t, keys+2), drawTypes(t, keys+2)
		if rapid.Bool().Draw(t, "same key types") {
			copy(rightTypes[:keys], leftTypes)
		}
		left, right := drawTable(t, leftNames, leftTypes), drawTable(t, rightNames, rightTypes)
		pairs += len(naiveJoin(left, right, keys, "inner").rows)
		entries := []string{`"k1"`, `{ left = "k2", right = "r2" }`, `"k3"`}[:keys]
		order := rapid.SampledFrom([]string{"stable", "any"}).Draw(t, "order")
		for _, joinType := range []string{"inner", "left", "right", "full"} {
			for _, buildSide := range []string{"auto", "left", "right"} {
				settings := fmt.Sprintf("type = 'join'\nfrom = ['a', 'b']\nkeys = [%s]\njoinType = %q\nbuildSide = %q\norder = %q",
					strings.Join(entries, ", "), joinType, buildSide, order)
				sources := map[string]*table.Batch{"a": left.batch(), "b": right.batch()}
				hold(t, settings, sources, naiveJoin(left, right, keys, joinType).lines(), order == "any")
			}
		}
	})
	if pairs < 100 {
		t.Errorf("only %d pairs of rows matched, which proves little", pairs)
	}
}

func naiveUnion(tables []naiveTable, drop bool) (out naiveTable) {
	position := func(names []string, name string) int {
		return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
	}
	for _, n := range tables {
		for i, name := range n.names {
			if drop && slices.ContainsFunc(tables, func(other naiveTable) bool { return position(other.names, name) < 0 }) {
				continue
			}
			if at := position(out.names, name); at >= 0 {
				out.types[at] = widen(out.types[at], n.types[i])
			} else {
				out.names, out.types = append(out.names, name), append(out.types, n.types[i])
			}
		}
	}
	for _, n := range tables {
		for _, row := range n.rows {
			fitted := make([]cell, len(out.names))
			for i, c := range row {
				if at := position(out.names, n.names[i]); at >= 0 {
					fitted[at] = c
				}
			}
			out.rows = append(out.rows, fitted)
		}
	}
	return out
}

func TestUnionAgreesWithAppendingRowByRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		policy := rapid.SampledFrom([]string{"nullFill", "drop", "rename"}).Draw(t, "policy")
		settings := fmt.Sprintf("type = 'union'\ncolumnPolicy = %q\n", policy)
		sources := map[string]*table.Batch{}
		var wires []string
		var tables []naiveTable
		for i := range rapid.IntRange(1, 4).Draw(t, "wires") {
			id := fmt.Sprint("s", i)
			names := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "B", "c", "d"}), 1, 4, strings.ToLower).Draw(t, "names")
			n := drawTable(t, names, drawTypes(t, len(names)))
			sources[id], wires = n.batch(), append(wires, `"`+id+`"`)
			if policy == "rename" && len(names) > 1 {
				settings += fmt.Sprintf("columnRenames.%s = { %s = %q, %s = %q }\n", id, names[0], names[1], names[1], names[0])
				names[0], names[1] = names[1], names[0]
			}
			tables = append(tables, n)
		}
		var want []string
		if out := naiveUnion(tables, policy == "drop"); len(out.names) > 0 {
			want = out.lines()
		}
		hold(t, settings+"from = ["+strings.Join(wires, ", ")+"]", sources, want, false)
	})
}
