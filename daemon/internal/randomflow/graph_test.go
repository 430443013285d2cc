package randomflow

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// These keep joins of joins in bounds: a larger table is cut before another node reads it.
const mostSmallRows, mostLargeRows = 100, 12_000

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
	time    string              // datetime or timestamp, since it is an error for the two to meet
	large   bool                // its tables are of megabytes
	folder  string              // where its files are, if the weft command is to run it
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
	// These kinds cost far more, so they come by turns, and a short slice has each.
	if g.time, g.large = pick(g, "datetime", "timestamp"), seed%499 == 100; seed%20 == 0 {
		g.folder = o.t.TempDir()
	}
	for range 1 + g.IntN(4) {
		g.source()
	}
	for range 1 + g.IntN(6) {
		if g.folder != "" && g.oneIn(4) {
			g.script()
		} else {
			pick(g, g.union, g.join, g.join, g.pairJoin, g.formula, g.merge)()
		}
	}
	// Some nodes have no sink of their own, so that only the next node pulls their rows.
	for _, r := range g.nodes {
		if g.reads[r.node] == 0 || g.oneIn(3) {
			sink := "type = 'capture'"
			if g.folder != "" {
				sink = "type = 'write-file'\npath = 'save_" + r.node + ".jsonl'"
			}
			fmt.Fprintf(&g.text, "[nodes.save_%s]\n%s\nfrom = %s\n", r.node, sink, r)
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
	g.reads[r.node]++
	if g.large {
		return g.cut(r, mostLargeRows)
	}
	return g.cut(r, mostSmallRows)
}

// cut takes over a wire, and returns one with no more than that many rows.
func (g *graph) cut(r relation, most int) relation {
	if r.rows > most {
		cut, statement := g.limit(r, most)
		r = g.add(cut, fmt.Sprintf("type = 'formula'\nfrom = %s\nformula = '%s'", r, statement))
		g.reads[r.node]++
	}
	return r
}
