package formula

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

const benchRows, benchBatch = 2_000_000, 10_000

// generate makes a table of n rows, in batches of their own as a file's are.
func generate(n int, row func(i int) table.Record) []*table.Batch {
	var batches []*table.Batch
	schema := row(1).Batch().Schema()
	for start := 0; start < n; start += benchBatch {
		size, columns := min(benchBatch, n-start), make([]*table.Column, len(schema))
		builders := make([]*table.Builder, len(schema))
		for i, field := range schema {
			builders[i] = table.NewBuilder(field.Type, size)
		}
		for i := range size {
			for column, cell := range row(start + i) {
				builders[column].Append(cell.Value)
			}
		}
		for i, builder := range builders {
			columns[i] = builder.Finish()
		}
		batches = append(batches, table.NewBatch(schema, columns, size))
	}
	return batches
}

// streamOp serves tables in their batches, and hands the output to a function.
type streamOp struct {
	sdk.Op
	tables map[string][]*table.Batch
	write  func(*table.Batch)
}

func (o streamOp) Table(_ context.Context, handle string) (table.Reader, error) {
	return table.NewReader(o.tables[handle][0].Schema(), o.tables[handle]...), nil
}
func (o streamOp) Output(string, table.Schema) (table.Writer, error) { return o, nil }
func (o streamOp) Write(batch *table.Batch) error                    { o.write(batch); return nil }

func stream(ctx context.Context, source string, tables map[string][]*table.Batch, write func(*table.Batch)) error {
	var c sdktest.Case
	for handle := range tables {
		c.Info.Wires = append(c.Info.Wires, sdk.Wire{Handle: handle})
	}
	_, err := runNode(ctx, c, func(ctx context.Context, op sdk.Op) error {
		return checkAndRun(ctx, streamOp{op, tables, write}, source)
	})
	return err
}

func benchmarkFormula(b *testing.B, source string, tables map[string][]*table.Batch) {
	b.ReportAllocs()
	for b.Loop() {
		if err := stream(b.Context(), source, tables, func(*table.Batch) {}); err != nil {
			b.Fatal(err)
		}
	}
}

func textf(format string, args ...any) table.Value {
	return table.TextValue(fmt.Sprintf(format, args...))
}

func money(cents int) table.Value { return table.DecimalValue(table.NewDec(int64(cents), 2)) }

func trades() []*table.Batch {
	random := rand.New(rand.NewPCG(1, 2))
	return generate(benchRows, func(int) table.Record {
		return table.Record{
			{Name: "isin", Value: textf("XS%010d", random.IntN(110_000))},
			{Name: "email", Value: textf("Person%d@Example.org", random.IntN(220_000))},
			{Name: "qty", Value: table.IntValue(1 + random.Int64N(5000))},
			{Name: "amount", Value: money(random.IntN(100_000_000))},
		}
	})
}

func BenchmarkLookup(b *testing.B) {
	prices := generate(100_000, func(i int) table.Record {
		return table.Record{{Name: "isin", Value: textf("XS%010d", i)}, {Name: "price", Value: money(i)}, {Name: "lot", Value: table.IntValue(int64(i))}}
	})
	benchmarkFormula(b, `appendRows(inputs().prop("trades"))
		setProp("price", inputs().prop("prices").find("isin", isin).prop("price"))
		setProp("lot", inputs().prop("prices").find("isin", isin).prop("lot"))`,
		map[string][]*table.Batch{"trades": trades(), "prices": prices})
}

func BenchmarkFullMerge(b *testing.B) {
	for name, id := range map[string]func(int) int64{
		"sequential": func(i int) int64 { return int64(i) },
		"scattered":  func(i int) int64 { return int64(i) * 0x2545f4914f6cdd1d },
	} {
		side := func(first int) []*table.Batch {
			return generate(benchRows*6/10, func(i int) table.Record {
				row := table.Record{{Name: "id", Value: table.IntValue(id(first + i))}, {Name: "amount"}}
				if i%5 > 0 {
					row[1].Value = money(i)
				}
				return row
			})
		}
		b.Run(name, func(b *testing.B) {
			benchmarkFormula(b, `appendRows(inputs().prop("ours")) appendRows(inputs().prop("theirs"))
				groupBy(id)
				setProp("id", id.first())
				setProp("amount", amount.filter(not(empty(current))).first())`,
				map[string][]*table.Batch{"ours": side(0), "theirs": side(benchRows * 4 / 10)})
		})
	}
}

func BenchmarkKeyExpression(b *testing.B) {
	batches := trades()
	expression, _ := CheckExpression("lower(trim(email))", sdk.Info{})
	bound, err := expression.Bind(b.Context(), noTables{}, batches[0].Schema())
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		for i, batch := range batches {
			if _, err := bound.Eval(batch, int64(i*benchBatch)); err != nil {
				b.Fatal(err)
			}
		}
	}
}

type noTables struct{ Env }

func (noTables) Info() sdk.Info { return sdk.Info{} }

func BenchmarkStatements(b *testing.B) {
	tables := map[string][]*table.Batch{"trades": trades()}
	for _, c := range []struct{ name, source string }{
		{"arithmetic", `setProp("v", amount * qty + 1)`},
		{"division", `setProp("v", round(amount / qty, 2))`},
		{"branches", `setProp("v", if(qty > 2500 && amount < 500000, amount, 0))`},
		{"concat", `setProp("v", concat(isin, "-", qty))`},
		{"filter", `filterRows(qty % 2 == 0)`},
		{"total", `groupBy(isin) setProp("amount", amount.sum())`},
		{"sort", `sortBy(desc(amount))`},
	} {
		b.Run(c.name, func(b *testing.B) { benchmarkFormula(b, `appendRows(inputs().prop("trades")) `+c.source, tables) })
	}
}
