package xlsx

import (
	"slices"

	"github.com/weft/weft/internal/crowd"
	"github.com/weft/weft/sdk/table"
)

// batcher gathers cells into batches that have a column for each name and type, since a sheet mixes types freely.
type batcher struct {
	emit        func(*table.Batch) error
	lanes       [][]lane // by column
	rows, bytes int
}

// lane holds those cells of a column that have one type. It lags behind while they are null.
type lane struct {
	typ table.Type
	*table.Builder
}

func (l lane) padTo(rows int) {
	for l.Len() < rows {
		l.Append(table.Value{})
	}
}

func (b *batcher) set(column int, value table.Value, style *table.Style) {
	if value.IsNull() && style == nil {
		return
	}
	b.lanes = append(b.lanes, make([][]lane, max(column+1-len(b.lanes), 0))...)
	at := slices.IndexFunc(b.lanes[column], func(l lane) bool { return l.typ == value.Type() })
	if at < 0 {
		at, b.lanes[column] = len(b.lanes[column]), append(b.lanes[column], lane{value.Type(), table.NewBuilder(value.Type(), 0)})
	}
	l := b.lanes[column][at]
	l.padTo(b.rows)
	l.Append(value)
	l.SetStyle(style)
	b.bytes += len(value.Text())
}

func (b *batcher) endRow(columns table.Schema) error {
	b.rows, b.bytes = b.rows+1, b.bytes+8*len(columns)
	if b.bytes >= crowd.Share(table.BatchBytes) {
		return b.flush(columns)
	}
	return nil
}

// flush emits a batch with every column, even if it has no rows.
func (b *batcher) flush(names table.Schema) error {
	var schema table.Schema
	var columns []*table.Column
	for at, field := range names {
		if at >= len(b.lanes) || b.lanes[at] == nil {
			schema, columns = append(schema, field), append(columns, table.NewNulls(table.Null, b.rows))
			continue
		}
		for _, l := range b.lanes[at] {
			l.padTo(b.rows)
			schema, columns = append(schema, table.Field{Name: field.Name, Type: l.typ}), append(columns, l.Finish())
		}
	}
	batch := table.NewBatch(schema, columns, b.rows)
	b.lanes, b.rows, b.bytes = nil, 0, 0
	return b.emit(batch)
}
