package loadfile

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/plugins/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/xlsx"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func (p *plan) loadWorkbooks(ctx context.Context, op sdk.Op, files []*file) error {
	var rows sdk.Collector
	defer rows.Close()
	options := xlsx.Options{
		Sheet: p.Sheet, Range: p.cells, NoHeader: !p.Header, SkipRows: p.SkipRows, SkipFooter: p.SkipFooter, FillMerged: p.FillMerged,
	}
	var schema table.Schema
	var headers cell.Headers
	var done int64
	for _, f := range files {
		latest := -1
		options.Cite = func(sheet string, row int) {
			if row != latest+1 {
				op.Cite(sdk.Citation{Row: done, Source: fmt.Sprintf("%s, sheet %q", f.shown, sheet), Unit: "row", Number: int64(row)})
			}
			done, latest = done+1, row
		}
		err := f.withBlob(func(blob input.Blob) error {
			columns, err := xlsx.Read(ctx, blob, options, p.rules, op.Log(), func(batch *table.Batch) error {
				if p.FileColumn == "" {
					return rows.Write(batch)
				}
				name, names := table.Field{Name: p.FileColumn, Type: table.Text}, table.Repeat(table.TextValue(f.name), batch.Len())
				return rows.Write(batch.WithColumns(append(table.Schema{name}, batch.Schema()...), append([]*table.Column{names}, batch.Columns()...)))
			})
			schema, _ = cell.Combine(schema, columns)
			if err != nil {
				return err
			}
			return headers.Add(p.rules, f.shown, columns)
		})
		if err != nil {
			return err
		}
	}
	types, err := p.rules.GivenTypes(schema)
	if err != nil {
		return err
	}
	for at, typ := range types {
		schema[at].Type = typ
	}
	if err := p.checkFileColumn(schema); err != nil {
		return err
	}
	if rows.Declare(schema); p.FileColumn != "" && len(schema) > 0 {
		op = firstColumnLast{op}
	}
	return p.emit(ctx, op, &rows)
}

// firstColumnLast moves fileColumn to its place. It is collected first, since a later row or file may add columns.
type firstColumnLast struct{ sdk.Op }

func (o firstColumnLast) Output(port string, schema table.Schema) (table.Writer, error) {
	out, err := o.Op.Output(port, rotate(schema))
	return rotator{out}, err
}

type rotator struct{ out table.Writer }

func (r rotator) Write(batch *table.Batch) error {
	return r.out.Write(batch.WithColumns(rotate(batch.Schema()), rotate(batch.Columns())))
}

func rotate[S ~[]E, E any](all S) S { return slices.Concat(all[1:], all[:1]) }
