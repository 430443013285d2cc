package loadfile

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/plugins/internal/csv"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func (p *plan) loadCSV(ctx context.Context, op sdk.Op, files []*file) error {
	sources := make([]csv.File, len(files))
	for i, f := range files {
		text, err := f.source().AsText(f.Compression, p.encoding, op.Log())
		if err != nil {
			return err
		}
		sources[i] = csv.File{Source: text, Dialect: f.Dialect}
	}
	rows, err := csv.Survey(ctx, sources, p.rules, op.Log())
	if err != nil {
		return err
	}
	out, err := p.output(op, rows.Schema(), rows.Rows())
	if err != nil {
		return err
	}
	_, rows.Lend = out.port.(arena.Writer)
	// Counting lines is worth it only where a message may need one.
	isRetyped := !slices.EqualFunc(rows.Schema(), p.rules.Known(rows.Schema()), func(now, known table.Field) bool {
		return known.Type == table.Null || now.Type == known.Type
	})
	if op.Info().Traced || isRetyped || p.rules.Clock.Zone != nil || len(p.fixed) > 0 {
		rows.Cite = func(i int, row, line int64) {
			op.Cite(sdk.Citation{Row: out.done + row, Source: files[i].shown, Unit: "line", Number: line})
		}
	}
	return rows.Read(ctx, func(i int, batch *table.Batch) error { return out.write(files[i], batch) })
}
