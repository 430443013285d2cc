package randomflow

import (
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

var (
	workflows = flag.Uint64("workflows", 150, "how many workflows to draw")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first workflow; the others count on from it")
)

// features must each have given rows, or the generator has stopped proving anything about them.
var features = []string{
	"an empty source", "fan-out", "union nullFill", "union drop", "union rename",
	"inner join with a match", "left join with a match", "right join with a match", "full join with a match",
	"match on a composite key", "match on an expression", "a group of several rows", "a lookup with a match",
	"appendRows", "filterRows", "sortBy", "distinct", "limit", "setProp", "runs that logged going to disk",
	"tables described", "select", "removeProp", "renameProp", "filtered at the source", "left columns unread",
	"semi join", "anti join", "where with keys", "where without keys", "closest", "oneToOne",
	"summarize", "window", "pivot", "unpivot", "a column of float", "a column of datetime", "a column of timestamp",
	"script", "runs with plugins", "runs of large tables",
}

func TestRandomWorkflowsAgreeWithSQLite(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the heap is tiny, and collecting it took a quarter of the time
	weft := filepath.Join(t.TempDir(), "weft")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", weft, "github.com/weft/weft/daemon/cmd/weft").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*workflows; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			if g := drawGraph(newOracle(t), seed, seen); g.folder != "" {
				g.checkCommand(t, weft)
			} else {
				g.check(t)
			}
		})
	}
	for _, feature := range slices.Sorted(maps.Keys(seen)) {
		t.Logf("%s: %d", feature, seen[feature])
	}
	for _, feature := range features {
		if seen[feature] == 0 && *firstSeed == 1 && *workflows >= 150 {
			t.Errorf("no workflow had %s", feature)
		}
	}
}

// check runs the workflow four times, so that it meets each batch size, budget, core count and set of rewrites, in drawn combinations.
func (g *graph) check(t *testing.T) {
	batches, budgets, cores := []int{0, 1, 3, 4 + g.IntN(30)}, g.budgets(), []int{1, 2, 4, 8}
	if g.large {
		batches = []int{0, 100, 1000, 30 + g.IntN(3000)}
	}
	budgetOrder, coreOrder, without := g.Perm(4), g.Perm(4), g.Perm(4)
	want := map[string][]string{}
	for sink, r := range g.want {
		want[sink] = g.lines(r)
	}
	for i, batchRows := range batches {
		options := engine.Options{BatchRows: batchRows, Memory: budgets[budgetOrder[i]]}
		runtime.GOMAXPROCS(cores[coreOrder[i]])
		setup := fmt.Sprintf("with BatchRows %d, Memory %d and %d cores, without the rewrites %b", batchRows, options.Memory, cores[coreOrder[i]], without[i])
		result := flowtest.Flow{Text: g.text.String(), Sources: g.sources, Options: options, Plan: plan.Options{Without: plan.Rewrites(without[i])}}.Run(t.Context(), t)
		if result.Status != engine.Succeeded {
			t.Fatalf("%s the run failed:\n%s\n%s", setup, result.Log, g.describe())
		}
		g.countRun(result.Log, "runs in one process")
		for _, rewrite := range []string{"filtered at the source", "left columns unread"} {
			g.seen[rewrite] += strings.Count(result.Log, rewrite)
		}
		if i == 0 {
			g.checkDescription(t, result)
		}
		for _, sink := range slices.Sorted(maps.Keys(want)) {
			got := strings.Split(sdktest.Format(result.Captured[sink]), "\n")
			if got[0] != want[sink][0] {
				t.Fatalf("%s, %s has the columns %s, not %s\n\n%s", setup, sink, got[0], want[sink][0], g.describe())
			}
			g.compare(t, setup, sink, got[1:], want[sink][1:])
		}
	}
}

// budgets starts with the default.
func (g *graph) budgets() []sdk.ByteSize {
	if g.large {
		return []sdk.ByteSize{0, 64 << 10, 256 << 10, 2 << 20}
	}
	return []sdk.ByteSize{0, 1, 2 << 10, 16 << 10}
}

func (g *graph) countRun(log, kind string) {
	g.seen[kind]++
	if g.large {
		g.seen["runs of large tables"]++
	}
	if strings.Contains(log, "disk") {
		g.seen["runs that logged going to disk"]++
	}
}

func (g *graph) compare(t *testing.T, setup, sink string, got, want []string) {
	if g.want[sink].anyOrder {
		slices.Sort(got)
		slices.Sort(want)
	}
	if !slices.Equal(got, want) {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		t.Fatalf("%s, %s has from row %d on\n%.2000s\nwant\n%.2000s\n\n%s", setup, sink, same+1, strings.Join(got[same:], "\n"), strings.Join(want[same:], "\n"), g.describe())
	}
	g.seen["tables compared"]++
	g.seen["rows compared"] += len(got)
}

// checkDescription wants the columns that are known before the run to be those of the run.
func (g *graph) checkDescription(t *testing.T, result flowtest.Result) {
	described := plan.Describe(t.Context(), result.Loaded, carry.Shapes{})
	if len(described.Mistakes) > 0 {
		t.Fatalf("check finds\n%s\nin\n%s", described.Mistakes, g.describe())
	}
	for _, n := range result.Loaded.Nodes {
		columns, got := described.Ports[n.Operations[len(n.Operations)-1]][sdk.Out], result.Captured["save_"+n.ID]
		if got != nil && len(columns) > 0 && !slices.Equal(columns.Names(), got.Schema().Names()) {
			t.Fatalf("check expects %v of %s, which has %v, in\n%s", columns, n.ID, got.Schema(), g.describe())
		} else if got != nil && len(columns) > 0 {
			g.seen["tables described"]++
		}
	}
}

func (g *graph) describe() string {
	text := g.text.String()
	for _, r := range g.nodes {
		if r.node[0] == 's' {
			text += fmt.Sprintf("\n%s is\n%.4000s\n", r.node, strings.Join(g.lines(r), "\n"))
		}
	}
	return text
}
