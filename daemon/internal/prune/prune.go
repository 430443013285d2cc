// Package prune lets go of the cells of columns that nothing wants. The columns keep their names and places, so every
// rule about names works as it would with them.
package prune

import (
	"slices"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Schema marks as unread the columns that are not kept.
func Schema(schema table.Schema, wanted sdk.Wanted) table.Schema {
	if !wanted.Only && len(wanted.Names) == 0 {
		return schema
	}
	schema = slices.Clone(schema)
	for i, field := range schema {
		if !wanted.Keeps(field) {
			schema[i] = field.AsUnread()
		}
	}
	return schema
}

// Columns returns a batch's columns as they are in a schema from [Schema].
func Columns(batch *table.Batch, schema table.Schema) []*table.Column {
	columns := slices.Clone(batch.Columns())
	for i, field := range schema {
		if columns[i].Type() != field.Type {
			columns[i] = table.NewNulls(table.Null, batch.Len())
		}
	}
	return columns
}

// Reader gives rows in a schema from [Schema].
func Reader(rows table.Reader, schema table.Schema) table.Reader {
	if slices.Equal(rows.Schema(), schema) {
		return rows
	}
	return reader{rows, schema}
}

type reader struct {
	rows   table.Reader
	schema table.Schema
}

func (r reader) Schema() table.Schema { return r.schema }

func (r reader) Next() (*table.Batch, error) {
	batch, err := r.rows.Next()
	if err != nil {
		return nil, err
	}
	return batch.WithColumns(r.schema, Columns(batch, r.schema)), nil
}
