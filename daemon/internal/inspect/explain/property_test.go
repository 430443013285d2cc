package explain_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line may give another
		panic(err)
	}
	os.Exit(m.Run())
}

// Each step keeps the columns k, a and b, and only moves values about. OTHER is a second table.
var statements = []string{
	`filterRows(k != 1)`, `sortBy(desc(a))`, `distinct(k)`, `distinct()`, `limit(3)`, `select("b", "k", "a")`,
	`renameProp("a", "x") renameProp("b", "a") renameProp("x", "b")`,
	`appendRows(OTHER)`,
	`setProp("b", OTHER.find("k", k).prop("a"))`,
	`setProp("a", coalesce(OTHER.findAll("k", k).map(current.prop("b")).last(), b))`,
	`setProp("a", OTHER.rows().at(rowIndex()).prop("a"))`,
	`if(empty(a), setProp("a", b), if(k == 2, setProp("b", a)))`,
	`let(old, a, do(setProp("a", b), setProp("b", old), setProp("a", if(k == 0, a, b))))`,
	`let(found, OTHER.find("k", 2 - k), setProp("b", ifs(k == 0, found.prop("a"), k == 1, found.prop("b"), a)))`,
	`groupBy(k) setProp("k", k.first()) setProp("a", a.filter(not(empty(current))).last()) setProp("b", b.reverse()) explode("b")`,
	`groupBy(k) groupBy(true) setProp("k", k.flat().at(1)) setProp("a", a.last().first()) setProp("b", b.flat().sort().first())`,
	`setProp("a", [b, a]) explode("a")`,
	`groupBy(k) setProp("k", k.first()) setProp("a", a.max()) setProp("b", min(b.first(), b.last()))`,
	`summarize(by(k), a = last(b), b = coalesce(min(a), maxBy(coalesce(b, a), a)))`,
	`summarize(by(b = a), k = first(k), a = list(b).last())`,
	`summarize(k = max(k), a = OTHER.find("k", min(k)).prop("a"), b = list(a)) explode("b")`,
	`window(by(k), orderBy(desc(a)), a = lag(b), b = coalesce(lead(a, 2), fillDown(b), a))`,
	`window(orderBy(b), a = running(max(a)), b = if(rank() > 1, moving(first(b), 2), b))`,
	`unpivot(keep("k"), "b", "a") setProp("b", a)`,
	`unpivot(keep("k"), "name", "value") pivot(by(k), name, coalesce(last(value), first(value)), ["a", "b"])`,
	`pivot(by(k), if(empty(a), "a", "b"), max(b)) setProp("a", propOr("a", null)) setProp("b", propOr("b", null)) select("k", "a", "b")`,
}

func drawSource(t *rapid.T, id string) *table.Batch {
	rows := make([]string, rapid.IntRange(0, 5).Draw(t, "rows"))
	for i := range rows {
		// No two cells of a or b are alike, so only the right one holds the value.
		cell := func(column string) string {
			return rapid.SampledFrom([]string{fmt.Sprintf(`"%s %d %s"`, id, i, column), "null"}).Draw(t, "cell")
		}
		rows[i] = fmt.Sprintf("%s, %s, %s", rapid.SampledFrom([]string{"0", "1", "2", "null"}).Draw(t, "key"), cell("a"), cell("b"))
	}
	return sdktest.Table("k:int, a:text, b:text", rows...)
}

func drawNode(t *rapid.T, earlier []string) string {
	first, second := earlier[len(earlier)-1], rapid.SampledFrom(earlier).Draw(t, "second")
	kind := rapid.IntRange(0, 5).Draw(t, "kind")
	if kind <= 1 && second == first {
		second = earlier[0] // a union takes a port once
	}
	switch kind {
	case 0:
		return fmt.Sprintf("type = 'union'\nfrom = [%q, %q]", second, first)
	case 1:
		return fmt.Sprintf("type = 'union'\nfrom = [%q, %q]\ncolumnPolicy = 'rename'\ncolumnRenames.%[1]s = { a = 'b', b = 'a' }", first, second)
	case 2:
		return fmt.Sprintf("type = 'join'\nfrom = [%q, %q]\njoinType = %q\norder = 'any'\n%s", first, second,
			rapid.SampledFrom([]string{"inner", "left", "right", "full"}).Draw(t, "joinType"),
			rapid.SampledFrom([]string{
				`keys = ["k"]
sharedColumns = "right"`,
				`keys = ["k"]
operations = [{ type = "formula", formula = 'setProp("b", a_left) select("k", "a", "b")' }]`,
				`keys = ["k"]
outputFields = [{ side = "either", field = "k" }, { side = "either", field = "a" }, { side = "left", field = "b" }]`,
				`keys = [{ left = "k + 1", right = "k" }]
outputFields = [{ side = "right", field = "a", rename = "b" }, { side = "left", field = "k" }, { side = "left", field = "a" }]`,
			}).Draw(t, "keys"))
	case 3:
		return fmt.Sprintf("type = 'reverse'\nfrom = %q", first)
	}
	formula := strings.Join(rapid.SliceOfN(rapid.SampledFrom(statements), 1, 3).Draw(t, "statements"), "\n")
	return fmt.Sprintf("type = 'operation'\nfrom = ['%s as own', '%s as other']\nmerge = '''\nappendRows(inputs().prop(\"own\"))\n%s'''",
		first, second, strings.ReplaceAll(formula, "OTHER", `inputs().prop("other")`))
}

func readAll(ctx context.Context, op sdk.Op) (*table.Batch, error) {
	rows, err := op.Rows(ctx)
	if err != nil {
		return nil, err
	}
	return table.ReadAll(rows)
}

// reverse stands for any plugin that hands rows on.
func reverse(ctx context.Context, op sdk.Op) error {
	whole, err := readAll(ctx, op)
	if err != nil {
		return err
	}
	rows := make([]int32, whole.Len())
	for i := range rows {
		rows[i] = int32(len(rows) - 1 - i)
	}
	return sdk.WriteBatch(op, sdk.Out, whole.Take(rows))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryCopiedValueIsTracedToTheSourceCellThatHoldsIt(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		ids, text, sources := []string{"s0", "s1", "s2"}, "audit = true\n", map[string]*table.Batch{}
		for _, id := range ids {
			sources[id], text = drawSource(t, id), text+fmt.Sprintf("nodes.%s.type = 'given'\n", id)
		}
		for i := range rapid.IntRange(1, 4).Draw(t, "nodes") {
			text += fmt.Sprintf("[nodes.n%d]\n%s\n", i, drawNode(t, ids))
			ids = append(ids, fmt.Sprint("n", i))
		}
		var written *table.Batch
		text += fmt.Sprintf("[nodes.out]\ntype = 'keep'\nfrom = %q", ids[len(ids)-1])
		w, findings := workflow.Load("flow.toml", []byte(text), workflow.NewOptions(append(ops.Types(),
			flowtest.Type(sdk.Spec{Type: "reverse"}, reverse),
			flowtest.Type(sdk.Spec{Type: "given", Role: sdk.Source}, func(_ context.Context, op sdk.Op) error {
				op.Cite(sdk.Citation{Source: op.Info().Node, Unit: "line", Number: 2})
				return sdk.WriteBatch(op, sdk.Out, sources[op.Info().Node])
			}),
			flowtest.Type(sdk.Spec{Type: "keep", Role: sdk.Sink}, func(ctx context.Context, op sdk.Op) (err error) {
				written, err = readAll(ctx, op)
				return err
			}))))
		if w == nil {
			t.Fatal(findings)
		}
		report := must(record.RunAsAsked(t.Context(), w, folder, engine.Options{
			BatchRows: rapid.IntRange(0, 2).Draw(t, "batchRows"), Memory: rapid.SampledFrom([]sdk.ByteSize{0, 0, 1}).Draw(t, "memory"),
		}))
		run := must(explain.New(t.Context(), must(record.Open(report.ID, folder)), 0))
		if again := must(run.Table("out")); sdktest.Format(again) != sdktest.Format(written) {
			t.Fatalf("%s\nwrote\n%s\nbut is explained as\n%s", text, sdktest.Format(written), sdktest.Format(again))
		}
		lineage := run.Lineage()
		for row := range min(written.Len(), 12) {
			for at, field := range written.Schema() {
				story, value := must(run.Why(explain.Question{Node: "out", Row: row + 1, Column: field.Name})), written.Column(at).Value(row)
				for len(story.Causes) > 0 && story.Causes[0].Role == "value" {
					story = story.Causes[0]
				}
				if story.Origin == nil && value.IsNull() {
					continue
				}
				if story.Origin == nil {
					t.Fatalf("%s\nthe trail of %s in row %d ends at %+v", text, value, row+1, story)
				}
				source, line := sources[story.Origin.Source], int(story.Origin.Number)
				if held := source.Column(source.Schema().Find(story.Column)).Value(line - 2); held.String() != value.String() {
					t.Fatalf("%s\n%s in row %d is said to be from %+v, which holds %s", text, value, row+1, story, held)
				}
				if !slices.ContainsFunc(lineage[len(lineage)-1].Columns[at].Feeds, func(f explain.Feed) bool { return f.Node == story.Node && f.Column == story.Column }) {
					t.Fatalf("%s\nthe lineage of %s lacks %+v", text, field.Name, story)
				}
			}
		}
	})
}
