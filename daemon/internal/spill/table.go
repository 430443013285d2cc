package spill

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Table is rows in a spool, any of which can be fetched. Once all are written, several goroutines may read it.
type Table struct {
	*sdk.Spool
	schema table.Schema
	latest atomic.Pointer[placed]
}

type placed struct {
	*table.Batch
	firstRow int64
}

// NewTable starts a table in an empty spool.
func NewTable(schema table.Schema, spool *sdk.Spool) *Table {
	return &Table{Spool: spool, schema: schema}
}

// Schema returns the columns.
func (t *Table) Schema() table.Schema { return t.schema }

// Rows reads the table from its first row.
func (t *Table) Rows(ctx context.Context) table.Reader { return t.Reader(ctx, t.schema) }

// At returns the batch that has a row, and the row's place in it. Rows near the last one asked for cost no reading.
func (t *Table) At(row int64) (_ *table.Batch, place int, err error) {
	p := t.latest.Load()
	if p == nil || row < p.firstRow || row >= p.firstRow+int64(p.Len()) {
		number, firstRow := t.Find(row)
		p = &placed{firstRow: firstRow}
		if p.Batch, err = t.Batch(number); err != nil {
			return nil, 0, err
		}
		t.latest.Store(p)
	}
	return p.Batch, int(row - p.firstRow), nil
}

// Take is table.Batch.Take of some columns, or of all for nil. It reads no batch twice, and calls grown with the bytes
// that each adds.
func (t *Table) Take(rows []int32, columns []int, grown func(bytes int)) (*table.Batch, error) {
	order := make([]int32, 0, len(rows))
	for i, row := range rows {
		if row >= 0 {
			order = append(order, int32(i))
		}
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(rows[a], rows[b]) })
	places, taken := slices.Repeat([]int32{-1}, len(rows)), int32(0)
	var parts []*table.Batch
	for len(order) > 0 {
		batch, place, err := t.At(int64(rows[order[0]]))
		if err != nil {
			return nil, err
		}
		var own []int32
		for first := rows[order[0]] - int32(place); len(order) > 0 && int(rows[order[0]]-first) < batch.Len(); order = order[1:] {
			if row := rows[order[0]] - first; len(own) == 0 || own[len(own)-1] != row {
				own, taken = append(own, row), taken+1
			}
			places[order[0]] = taken - 1
		}
		parts = append(parts, Project(batch, columns).Take(own))
		grown(parts[len(parts)-1].Size())
	}
	return table.Concat(Project(table.Concat(t.schema), columns).Schema(), parts...).Take(places), nil
}

// Project returns some columns of a batch, or all for nil. A position of -1 gives nulls.
func Project(batch *table.Batch, positions []int) *table.Batch {
	if positions == nil {
		return batch
	}
	schema, columns := make(table.Schema, len(positions)), make([]*table.Column, len(positions))
	for i, at := range positions {
		if columns[i] = batch.Column(at); at >= 0 {
			schema[i] = batch.Schema()[at]
		}
	}
	return batch.WithColumns(schema, columns)
}
