package csv

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/sdk/table"
)

type shape struct {
	name    string
	columns int
	row     func(r *rand.Rand) string
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

var shapes = []shape{
	{"orders", 8, func(r *rand.Rand) string {
		return fmt.Sprintf("%d,SKU%09d,2026-%02d-%02d,%s,%d,%d.%02d,buyer%d@example.org,%s", r.IntN(1e7), r.IntN(1e6), 1+r.IntN(12), 1+r.IntN(28),
			pick(r, "web", "shop", ""), r.IntN(2000), r.IntN(1e5), r.IntN(100), r.IntN(1e6), pick(r, "", "gift", `"call, then ship"`, `"a ""rush"" job"`, "livré"))
	}},
	{"quoted", 4, func(r *rand.Rand) string {
		return fmt.Sprintf("\"%d\",\"%s\",\"one\ntwo \"\"%d\"\"\",\"%d.5\"", r.IntN(1e7), pick(r, "north", "south", ""), r.IntN(1e4), r.IntN(1e4))
	}},
	{"long", 2, func(r *rand.Rand) string {
		return fmt.Sprintf(`%d,"%s"`, r.IntN(1e7), strings.Repeat("Some words, and a few more of them, which run on for a line or so, as \"\"prose\"\" does.\n", 1+r.IntN(40)))
	}},
	{"wide", 2000, func(r *rand.Rand) string {
		var row strings.Builder
		for range 1000 {
			fmt.Fprintf(&row, ",%d,%s", r.IntN(1e4), pick(r, "yes", "no", "maybe"))
		}
		return row.String()[1:]
	}},
	{"readings", 4, func(r *rand.Rand) string {
		return fmt.Sprintf("2026-03-%02dT%02d:%02d:00Z,%v,%v,%s", 1+r.IntN(28), r.IntN(24), r.IntN(60), r.Float64(), r.NormFloat64()*100, pick(r, "true", "false"))
	}},
	{"cyrillic", 2, func(r *rand.Rand) string {
		return fmt.Sprintf("%d,%s", r.IntN(1e7), strings.Repeat("немного слов ", 1+r.IntN(8)))
	}},
}

// eachShape runs a benchmark on about 32 MB of each shape of file.
func eachShape(b *testing.B, run func(*testing.B, File)) {
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			var text strings.Builder
			for c := range shape.columns {
				fmt.Fprintf(&text, "c%d,", c)
			}
			header := strings.TrimSuffix(text.String(), ",") + "\n"
			text.Reset()
			for random := rand.New(rand.NewPCG(1, 2)); text.Len() < 4<<20; {
				text.WriteString(shape.row(random) + "\n")
			}
			b.SetBytes(int64(8 * text.Len()))
			b.ReportAllocs()
			run(b, commas(header+strings.Repeat(text.String(), 8)))
		})
	}
}

func surveyed(b *testing.B, file File) *Table {
	rows, err := Survey(b.Context(), []File{file}, cell.Rules{}, quiet)
	if err != nil {
		b.Fatal(err)
	}
	return rows
}

func BenchmarkSurvey(b *testing.B) {
	eachShape(b, func(b *testing.B, file File) {
		for b.Loop() {
			surveyed(b, file)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	eachShape(b, func(b *testing.B, file File) {
		rows := surveyed(b, file)
		rows.Lend = true
		for b.Loop() {
			if err := rows.Read(b.Context(), func(int, *table.Batch) error { return nil }); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	eachShape(b, func(b *testing.B, file File) {
		rows := surveyed(b, file)
		var batches []*table.Batch
		err := rows.Read(b.Context(), func(_ int, batch *table.Batch) error { batches = append(batches, batch); return nil })
		for err == nil && b.Loop() {
			_, err = Write(b.Context(), io.Discard, table.NewReader(rows.Schema(), batches...), Options{Delimiter: ',', SpreadsheetSafe: true}, quiet)
		}
		if err != nil {
			b.Fatal(err)
		}
	})
}
