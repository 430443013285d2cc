package loadfile

import (
	"context"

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
	write, err := p.output(op, rows.Schema(), rows.Rows())
	if err != nil {
		return err
	}
	return rows.Read(ctx, func(i int, batch *table.Batch) error { return write(files[i], batch) })
}
