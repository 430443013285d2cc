package formula

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/sdk/table"
)

// doubling wraps x in lets that each make it twice as large.
func doubling(start, twice string, times int) string {
	return "let(x, " + start + ", " + strings.Repeat("let(x, "+twice+", ", times) + "x.length()" + strings.Repeat(")", times+1)
}

func TestGreedyFormulasAreRefused(t *testing.T) {
	const long, million = "longer than the limit of 64 MiB", `padStart(sku, 1000000, "a")`
	for expression, want := range map[string]string{
		`padStart(sku, 1000000000)`:                           long,
		`padEnd(sku, 9223372036854775807, "ab")`:              long,
		`replace(` + million + `, "a", ` + million + `)`:      long,
		`replaceRegex(padEnd(sku, 999), "", ` + million + `)`: long,
		`padEnd(sku, 999).split("").join(` + million + `)`:    long,
		doubling(million, "x + x", 60):                        long,
		doubling("[qty]", "[x, x]", 40):                       "nested more than 32 deep",
		`padEnd(sku, 999).split("").map(` + million + `)`:     "row 1: this takes more than 512 MiB for a single row",
		`test(` + million + `, "(ab){1000}")`:                 "too long for so large a pattern",
	} {
		c := sample()
		c.Rows = c.Rows.Slice(0, 1)
		if got := describe(run(t.Context(), `setProp("v", `+expression+`)`, c)); !agrees(got, "error: "+want) {
			t.Errorf("%.80s gives %.200s, want %s", expression, got, want)
		}
	}
}

func numbered(n int) []*table.Batch {
	return generate(n, func(i int) table.Record {
		return table.Record{{Name: "n", Value: table.IntValue(int64(i))}, {Name: "same", Value: table.IntValue(1)}}
	})
}

func TestLargeWorkIsSplitAndBatchesStaySmall(t *testing.T) {
	tables := map[string][]*table.Batch{"few": numbered(300), "many": numbered(30_000)}
	for _, c := range []struct {
		source      string
		rows, total int64
	}{
		{`setProp("n", inputs().prop("many").findAll("same", same).filter(current.prop("n") < n).length()) raise("info", "once")`, 300, 299 * 300 / 2},
		{`if(true, do(raise("info", "once"), setProp("wide", padEnd(n, 200000)))) setProp("n", wide.length())`, 300, 300 * 200_000},
		{`limit(1) setProp("n", inputs().prop("few").rows().map(inputs().prop("many").findAll("same", current.prop("same")).count()).sum())`, 1, 300 * 30_000},
		{`limit(1) setProp("wide", padEnd(n, 2000)) setProp("n", inputs().prop("many").rows().map(1)) explode("n")`, 30_000, 30_000},
		{`setProp("wide", padEnd(n, 30000)) sortBy(desc(n)) groupBy(n % 100) setProp("n", n.first())`, 100, (200 + 299) * 100 / 2},
	} {
		var rows, total int64
		err := stream(t.Context(), `appendRows(inputs().prop("few")) `+c.source, tables, func(batch *table.Batch) {
			if batch.Size() > 2*table.BatchBytes {
				t.Errorf("%s gives a batch of %d bytes", c.source, batch.Size())
			}
			for row, n := range batch.Column(0).Ints() {
				if rows, total = rows+1, total+n; strings.Contains(c.source, "raise") && len(batch.Exceptions()[row]) != 1 {
					t.Errorf("%s raises %v on one row", c.source, batch.Exceptions()[row])
				}
			}
		})
		if err != nil || rows != c.rows || total != c.total {
			t.Errorf("%s gives %d rows that total %d, and the error %v", c.source, rows, total, err)
		}
	}
}

func TestAFiltersScrapsAreGathered(t *testing.T) {
	batches := 0
	err := stream(t.Context(), `appendRows(inputs().prop("t")) filterRows(n % 100 == 0)`, map[string][]*table.Batch{"t": numbered(100_000)}, func(*table.Batch) { batches++ })
	if err != nil || batches != 1 {
		t.Errorf("%d batches, and the error %v", batches, err)
	}
}

func TestLongFormulas(t *testing.T) {
	got := describe(run(t.Context(), strings.Repeat(`setProp("qty", qty + 1)`, 30_000)+`select("qty")`, sample()))
	if want := "qty:int\n30002\n30001\n30005"; got != want {
		t.Errorf("got %s", got)
	}
	var wide strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&wide, "setProp('c%d', 1)", i)
	}
	if got := describe(run(t.Context(), wide.String(), sample())); !agrees(got, "error: more than 10 million") {
		t.Errorf("got %.100s", got)
	}
}

// countdown is a context that ends once it has been asked often enough.
type countdown struct {
	context.Context
	left *int
}

func (c countdown) Err() error {
	if *c.left--; *c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestEvaluationStopsWithItsContext(t *testing.T) {
	const endless = `setProp("v", let(l, padEnd(sku, 9999).split(""), l.map(l.map(l.map(current + sku).count()).sum())))`
	if _, err := run(countdown{t.Context(), new(100_000)}, endless, sample()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
