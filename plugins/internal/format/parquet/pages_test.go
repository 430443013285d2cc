package parquet

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// randomRows has columns of few values and of many, with and without nulls.
func randomRows(r *rand.Rand, n int) *table.Batch {
	spread, nulls := []int{1, 3, 40, 1 << 20}[r.IntN(4)], []int{0, 2, 50}[r.IntN(3)]
	rows := make([]string, n)
	for i := range rows {
		k := func() int { return r.IntN(spread) - spread/3 }
		cells := []string{
			fmt.Sprint(i), fmt.Sprint(k()), fmt.Sprint(k()), fmt.Sprintf("%d.%02d", k(), r.IntN(2)*25), fmt.Sprintf("%d.5", k()),
			fmt.Sprintf("%q", strings.Repeat("é", r.IntN(2)*(k()&15))+strings.Repeat("ab", k()&3)), fmt.Sprintf(`"2026-01-%02d"`, 1+k()&15), fmt.Sprintf("[%d]", k()),
		}
		if i == n-3 && r.IntN(2) == 0 {
			cells[3] = "123456789012345678901234.50" // which no page cursor takes
		}
		for at := 1; at < len(cells); at++ {
			if r.IntN(100) < nulls {
				cells[at] = "null"
			}
		}
		rows[i] = strings.Join(cells, ", ")
	}
	return sdktest.Table("id:int, a:int, b:int, price:decimal, f:float, code:text, day:date, l:list<int>", rows...)
}

// rewritten has the library write a file again, in pages of its own choice.
func rewritten(t *testing.T, r *rand.Rand, stored []byte) []byte {
	rows, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(stored), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	properties := parquet.NewWriterProperties(
		parquet.WithDataPageVersion(parquet.DataPageVersion(r.IntN(2))), parquet.WithDictionaryDefault(r.IntN(3) > 0), parquet.WithBatchSize(int64(1+r.IntN(900))),
		parquet.WithDataPageSize(int64(1+r.IntN(9000))), parquet.WithDictionaryPageSizeLimit(int64(100+r.IntN(2000))),
	)
	if err := pqarrow.WriteTable(rows, &out, int64(500+r.IntN(9000)), properties, pqarrow.DefaultWriterProps()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func selected(stored []byte, part Selection) (_ *table.Batch, omitted int, _ error) {
	f, err := Open(input.Blob{Name: "t.parquet", SectionReader: io.NewSectionReader(bytes.NewReader(stored), 0, int64(len(stored)))}, cell.Rules{})
	if err != nil {
		return nil, 0, err
	}
	if !f.CanFilter(part.Filters) {
		return nil, 0, fmt.Errorf("it cannot filter by %v", part.Filters)
	}
	var batches []*table.Batch
	part.Omit = func(rows int64) { omitted += int(rows) }
	err = f.Read(context.Background(), part, func(batch *table.Batch) error {
		batches = append(batches, batch.Take(countUp(make([]int32, batch.Len()))))
		return nil
	})
	return table.Concat(f.Schema(), batches...), omitted, err
}

func randomFilter(r *rand.Rand, rows *table.Batch) sdk.Filter {
	at := []int{0, 1, 3, 5, 6}[r.IntN(5)]
	filter := sdk.Filter{Column: rows.Schema()[at].Name, Comparison: []string{"<", "<=", ">", ">=", "==", "!=", "in"}[r.IntN(7)]}
	value := func() table.Value {
		switch at {
		case 5:
			return table.TextValue(strings.Repeat("ab", r.IntN(4)))
		case 6:
			return table.TextValue(fmt.Sprintf("2026-01-%02d", 1+r.IntN(16)))
		}
		return table.DecimalValue(table.NewDec(int64(r.IntN(40)-10)*125, r.IntN(4)))
	}
	if filter.Value = value(); filter.Comparison == "in" {
		list, _ := table.ColumnOf(value(), value())
		filter.Value = table.ListValue(list)
	} else if at == 1 && r.IntN(2) == 0 {
		filter.Value, filter.Other = table.Value{}, "b"
	}
	return filter
}

func passes(filter sdk.Filter, rows *table.Batch, row int) bool {
	own, others := rows.Column(rows.Schema().Find(filter.Column)).Value(row), []table.Value{filter.Value}
	if filter.Other != "" {
		others[0] = rows.Column(rows.Schema().Find(filter.Other)).Value(row)
	} else if list := filter.Value.List(); list != nil {
		others = []table.Value{list.Value(0), list.Value(1)}
	}
	return slices.ContainsFunc(others, func(other table.Value) bool {
		if own.IsNull() || other.IsNull() {
			return filter.Comparison == "!=" && own.IsNull() != other.IsNull() || filter.Comparison == "==" && own.IsNull() == other.IsNull()
		}
		sign := strings.Compare(own.String(), other.String())
		if own.Type().IsNumber() {
			sign = own.Decimal().Compare(other.Decimal())
		}
		return map[string]bool{"<": sign < 0, "<=": sign <= 0, ">": sign > 0, ">=": sign >= 0, "==": sign == 0, "in": sign == 0, "!=": sign != 0}[filter.Comparison]
	})
}

func TestEveryLayoutGivesTheSameRowsAndNoFilterLosesOne(t *testing.T) {
	sieved := 0
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 1))
		rows := randomRows(r, 1+r.IntN(6000))
		stored := written(t, 1+r.IntN(100_000), rows.Slice(0, rows.Len()/3), rows.Slice(rows.Len()/3, rows.Len()))
		if seed%3 > 0 {
			stored = rewritten(t, r, stored)
		}
		for _, part := range []Selection{{}, {Lend: true}, {byValues: true}} {
			if got, _, err := selected(stored, part); err != nil || sdktest.Format(got) != sdktest.Format(rows) {
				t.Fatalf("seed %d, %+v: the rows differ, or %v", seed, part, err)
			}
		}
		for range 8 {
			filters := []sdk.Filter{randomFilter(r, rows), randomFilter(r, rows)}[:1+r.IntN(2)]
			got, omitted, err := selected(stored, Selection{Filters: filters, Lend: true})
			if err != nil || got.Len()+omitted != rows.Len() {
				t.Fatalf("seed %d, %v: %d rows are left out, and %v", seed, filters, omitted, err)
			}
			var ids []int32
			for _, id := range got.Column(0).Ints() {
				ids = append(ids, int32(id))
			}
			for row := range rows.Len() {
				_, isKept := slices.BinarySearch(ids, int32(row))
				if !isKept && !slices.ContainsFunc(filters, func(filter sdk.Filter) bool { return !passes(filter, rows, row) }) {
					t.Fatalf("seed %d: row %d passes %v, but is left out", seed, row, filters)
				}
			}
			if sieved += oneIf(omitted > 0 && got.Len() > 0); sdktest.Format(got) != sdktest.Format(rows.Take(ids)) {
				t.Fatalf("seed %d, %v: the cells have moved", seed, filters)
			}
		}
	}
	if sieved < 50 {
		t.Errorf("only %d filters left out some of the rows", sieved)
	}
}

// FuzzPages holds the page cursors to the library's reader, whatever the damage.
func FuzzPages(f *testing.F) {
	rows := randomRows(rand.New(rand.NewPCG(1, 1)), 60)
	arrowRows, err := pqarrow.ReadTable(f.Context(), bytes.NewReader(written(f, groupBytes, rows)), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	var whole bytes.Buffer
	if err != nil || pqarrow.WriteTable(arrowRows, &whole, 40, nil, pqarrow.DefaultWriterProps()) != nil {
		f.Fatal(err)
	}
	f.Add(uint16(90), []byte{1})
	f.Fuzz(func(t *testing.T, at uint16, patch []byte) {
		damaged := bytes.Clone(whole.Bytes())
		copy(damaged[int(at)%len(damaged):], patch)
		paged, _, pagedErr := selected(damaged, Selection{})
		single, _, singleErr := selected(damaged, Selection{byValues: true})
		if pagedErr == nil && singleErr == nil && sdktest.Format(paged) != sdktest.Format(single) {
			t.Fatalf("by pages:\n%s\nby values:\n%s", sdktest.Format(paged), sdktest.Format(single))
		}
	})
}
