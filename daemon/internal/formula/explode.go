package formula

import (
	"cmp"
	"slices"

	"github.com/weft/weft/sdk/table"
)

func explode(c *call, in *cursor) step {
	_, slot := c.fieldAt(0)
	if slot < 0 {
		return in.next
	}
	column := c.column(slot)
	column.span = c.args[0].span
	list := c.list(column)
	next := in.columns([]*node{list})
	schema := slices.Clone(c.schema)
	schema[slot].Type = list.typ.Elem()
	c.schema = schema
	e := explosion{schema: schema, slot: slot}
	return func() *table.Batch {
		if e.rows == nil {
			batch, lists := next()
			if batch == nil {
				return nil
			}
			columns := slices.Clone(batch.Columns())
			columns[slot] = table.NewNulls(table.Null, batch.Len())
			e.rows, e.lists, e.row, e.given = batch.WithColumns(schema, columns), lists[0], 0, 0
		}
		batch := e.next()
		if e.row == e.rows.Len() {
			e.rows, e.lists = nil, nil
		}
		return batch
	}
}

// explosion gives the rows of one batch a part at a time, since a wide row with a long list can be of any size.
type explosion struct {
	schema     table.Schema
	slot       int
	rows       *table.Batch // without the list's cells
	lists      *table.Column
	row, given int // the next row, and how many of its elements have been given
}

func (e *explosion) next() *table.Batch {
	var rows, elements []int32
	for size := 0; e.row < e.rows.Len() && size < table.BatchBytes; {
		first, end := int(e.lists.Offsets()[e.row]), int(e.lists.Offsets()[e.row+1])
		if e.lists.IsNull(e.row) || first == end {
			first, end = -1, 0
		}
		rowSize := 0
		for _, cells := range e.rows.Columns() {
			rowSize += 8 + contentBytes(cells, int32(e.row), int32(e.row+1))
		}
		for ; first+e.given < end && size < table.BatchBytes; e.given++ {
			rows, elements, size = append(rows, int32(e.row)), append(elements, int32(first+e.given)), size+rowSize
		}
		if first+e.given == end {
			e.row, e.given = e.row+1, 0
		}
	}
	batch, cells := e.rows.Take(rows), e.lists.Elems().Take(elements)
	if e.lists.Styles() != nil {
		styles := make([]*table.Style, len(rows))
		for i, row := range rows {
			styles[i] = cmp.Or(cells.Style(i), withoutMark(e.lists.Style(int(row))))
		}
		cells = cells.WithStyles(styles)
	}
	columns := slices.Clone(batch.Columns())
	columns[e.slot] = cells
	return batch.WithColumns(e.schema, columns)
}
