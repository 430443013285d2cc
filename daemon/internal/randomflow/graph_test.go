package randomflow

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// mostRows keeps joins of joins small: a larger table is cut before another node reads it.
const mostRows = 100

// graph is a workflow as it is being drawn.
type graph struct {
	*rand.Rand
	*oracle
	text    strings.Builder
	sources map[string]*table.Batch
	nodes   []relation
	reads   map[string]int      // how many wires leave each node
	want    map[string]relation // by sink
	seen    map[string]int      // the features that were drawn, and gave rows
	// A workflow has one type of each kind, since the oracle does not convert cells between them.
	fraction, time string
}

func pick[T any](g *graph, all ...T) T { return all[g.IntN(len(all))] }

// some returns from one to most of all, in any order.
func some[T any](g *graph, most int, all []T) []T {
	all = slices.Clone(all)
	g.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:1+g.IntN(min(most, len(all)))]
}

func (g *graph) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *graph) note(r relation, feature string) {
	if r.rows > 0 {
		g.seen[feature]++
	}
}

func drawGraph(o *oracle, seed uint64, seen map[string]int) *graph {
	g := &graph{
		Rand: rand.New(rand.NewPCG(seed, 0)), oracle: o, seen: seen,
		sources: map[string]*table.Batch{}, reads: map[string]int{}, want: map[string]relation{},
	}
	g.fraction, g.time = pick(g, "decimal", "decimal", "float"), pick(g, "date", "datetime", "timestamp")
	for range 1 + g.IntN(4) {
		g.source()
	}
	for range 1 + g.IntN(6) {
		pick(g, g.union, g.join, g.join, g.pairJoin, g.formula, g.merge)()
	}
	// Some nodes have no sink of their own, so that only the next node pulls their rows.
	for _, r := range g.nodes {
		if g.reads[r.node] == 0 || g.oneIn(3) {
			fmt.Fprintf(&g.text, "[nodes.save_%s]\ntype = 'capture'\nfrom = %s\n", r.node, r)
			g.want["save_"+r.node] = r
		}
		if g.reads[r.node] > 1 {
			g.note(r, "fan-out")
		}
	}
	return g
}

func (g *graph) add(r relation, settings string) relation {
	r.node = fmt.Sprint("n", len(g.nodes))
	fmt.Fprintf(&g.text, "[nodes.%s]\n%s\n", r.node, settings)
	g.nodes = append(g.nodes, r)
	return r
}

// wire draws a node to read, more often a late one. Repeats make fan-outs and diamonds.
func (g *graph) wire() relation {
	r := g.nodes[max(g.IntN(len(g.nodes)), g.IntN(len(g.nodes)))]
	if r.anyOrder {
		return g.wire()
	}
	if g.reads[r.node]++; r.rows > mostRows {
		cut, statement := g.limit(r, mostRows)
		r = g.add(cut, fmt.Sprintf("type = 'formula'\nfrom = %s\nformula = '%s'", r, statement))
		g.reads[r.node]++
	}
	return r
}

var columnNames = []string{"k", "j", "a", "b", "c"}

// The values are few, so that keys repeat, and chosen to be equal or nearly so across types.
var spellings = map[string][]string{
	"int":       {"1", "2", "10", "0", "-1", "12"},
	"decimal":   {"1.0", "2", "1.50", "1.5", "10.00", "-1.0", "0.00", "0.25"},
	"text":      {"1", "2", "", "a", "A", "1.5", "1.50", "01", " a", "12", "2026-03-01", "true", "a,b"},
	"date":      {"2026-03-01", "2026-03-02", "2025-12-31"},
	"float":     {"1", "2", "1.5", "10", "-1", "0", "0.25"},
	"datetime":  {"2026-03-01 09:30:00", "2026-03-01 09:30:01", "2025-12-31 23:59:59"},
	"timestamp": {"2026-03-01T09:30:00Z", "2026-03-01T09:30:01Z", "2025-12-31T23:59:59Z"},
	"bool":      {"true", "false"},
	"null":      nil,
}

func (g *graph) source() {
	var columns []column
	for _, name := range append([]string{"k"}, some(g, 4, columnNames[1:])...) {
		if g.oneIn(8) {
			name = strings.ToUpper(name)
		}
		columns = append(columns, column{name, pick(g, "int", "int", "int", g.fraction, g.fraction, "text", "text", "text", g.time, "bool", "null")})
	}
	rows := make([][]column, pick(g, 0, 1, 2+g.IntN(6), 2+g.IntN(6), 5+g.IntN(15), 5+g.IntN(15), 5+g.IntN(15), 20+g.IntN(40)))
	var queries []string
	if len(rows) > 0 {
		spread := pick(g, 0, 0, 0, len(rows))
		queries = append(queries, "VALUES "+list(rows, func([]column) string {
			return "(" + list(columns, func(c column) string { return g.cell(c.typ, spread) }) + ")"
		}))
	}
	r := g.store(columns, queries...)
	r.node = fmt.Sprint("s", len(g.nodes))
	lines := g.lines(r)
	g.sources[r.node], g.nodes = sdktest.Table(lines[0], lines[1:]...), append(g.nodes, r)
	for _, c := range columns {
		g.note(r, "a column of "+c.typ)
	}
	if r.rows == 0 {
		g.seen["an empty source"]++
	}
	// A source is told of a filter only if nothing else reads it.
	if k := r.columns[0].in("t"); k.typ == "int" && g.oneIn(3) {
		comparison := pick(g, " < 2", " <= 1", " > 1", " >= 2", " == 1")
		g.nodes = g.nodes[:len(g.nodes)-1]
		g.add(g.keep(r, "WHERE "+k.ordered()+comparison+" ORDER BY rowid"), fmt.Sprintf("type = 'formula'\nfrom = %s\nformula = 'filterRows(k%s)'", r, comparison))
	}
}

// cell draws a SQL literal. A spread gives many different keys, as a spilled table needs to be cut into parts.
func (g *graph) cell(typ string, spread int) string {
	switch {
	case typ == "null" || g.oneIn(7):
		return "NULL"
	case spread > 0 && (typ == "int" || typ == "text"):
		return fmt.Sprintf("'%d'", g.IntN(spread))
	case spread > 0 && typ == "float":
		return fmt.Sprintf("'%d%s'", g.IntN(spread), pick(g, "", ".5"))
	case spread > 0 && typ == "decimal":
		return fmt.Sprintf("'%d%s'", g.IntN(spread), pick(g, "", ".0", ".00", ".5"))
	}
	return "'" + spellings[typ][min(g.IntN(len(spellings[typ])), g.IntN(len(spellings[typ])+2))] + "'"
}
