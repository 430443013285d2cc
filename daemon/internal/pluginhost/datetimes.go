package pluginhost

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/zone"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// withoutDatetimes serves a plugin whose spec lacks knowsDatetime. It is given timestamps instead.
type withoutDatetimes struct{ sdk.Op }

func (o withoutDatetimes) Rows(ctx context.Context, expressions ...string) (table.Reader, error) {
	return readAsInstants(o.Op.Rows(ctx, expressions...))
}

func (o withoutDatetimes) Table(ctx context.Context, handle string) (table.Reader, error) {
	return readAsInstants(o.Op.Table(ctx, handle))
}

func readAsInstants(rows table.Reader, err error) (table.Reader, error) {
	if err != nil {
		return nil, err
	}
	return instantReader{rows, zone.Schema(rows.Schema())}, nil
}

type instantReader struct {
	rows   table.Reader
	schema table.Schema
}

func (r instantReader) Schema() table.Schema { return r.schema }

func (r instantReader) Next() (*table.Batch, error) {
	batch, err := r.rows.Next()
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(batch.Columns())
	for i := range columns {
		columns[i], _, _ = zone.UTC.Column(columns[i])
	}
	return batch.WithColumns(r.schema, columns), nil
}

func asInstants(params table.Record) table.Record {
	params = slices.Clone(params)
	for i := range params {
		params[i].Value, _ = zone.UTC.Value(params[i].Value)
	}
	return params
}
