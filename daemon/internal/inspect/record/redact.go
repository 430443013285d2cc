package record

import (
	"encoding/json"
	"slices"
	"unsafe"

	"github.com/weft/weft/sdk/table"
)

// redactor replaces the secrets in a text.
type redactor func(string) string

func (redact redactor) schema(schema table.Schema) table.Schema {
	schema = slices.Clone(schema)
	for i := range schema {
		schema[i].Name = redact(schema[i].Name)
	}
	return schema
}

func (redact redactor) batch(batch *table.Batch) *table.Batch {
	columns := slices.Clone(batch.Columns())
	for i, cells := range columns {
		columns[i] = redact.column(cells)
	}
	batch = batch.WithColumns(redact.schema(batch.Schema()), columns)
	if batch.Exceptions() == nil {
		return batch
	}
	exceptions := slices.Clone(batch.Exceptions())
	for row := range exceptions {
		exceptions[row] = slices.Clone(exceptions[row])
		for i, exception := range exceptions[row] {
			exceptions[row][i].Message = redact(exception.Message)
		}
	}
	return batch.WithExceptions(exceptions)
}

func (redact redactor) column(cells *table.Column) *table.Column {
	styles := redact.styles(cells.Styles())
	switch typ := cells.Type(); {
	case typ == table.Text || typ == table.JSON || typ == table.Bytes:
		cells = redact.texts(cells)
	case typ.IsList():
		cells = redact.lists(cells)
	}
	return cells.WithStyles(styles)
}

// lists passes over the elements that a slice of a longer column shares with the rest.
func (redact redactor) lists(cells *table.Column) *table.Column {
	offsets := slices.Clone(cells.Offsets())
	first, end := offsets[0], offsets[cells.Len()]
	for i := range offsets {
		offsets[i] -= first
	}
	return table.NewLists(offsets, redact.column(cells.Elems().Slice(int(first), int(end))), cells.Nulls())
}

func (redact redactor) texts(cells *table.Column) *table.Column {
	// Hardly any column holds a secret, and one search of all its bytes shows that.
	own := cells.Data()[cells.Offsets()[0]:cells.Offsets()[cells.Len()]]
	if all := unsafe.String(unsafe.SliceData(own), len(own)); redact(all) == all {
		return cells
	}
	offsets := make([]int32, 1, cells.Len()+1)
	var data []byte
	for i := range cells.Len() {
		text := redact(cells.Text(i))
		if cells.Type() == table.JSON && text != cells.Text(i) && !json.Valid([]byte(text)) {
			text = string(table.TextValue(text).AppendJSON(nil)) // the secret was outside any string
		}
		data = append(data, text...)
		offsets = append(offsets, int32(len(data)))
	}
	return table.NewTexts(cells.Type(), offsets, data, cells.Nulls())
}

func (redact redactor) styles(styles []*table.Style) []*table.Style {
	styles = slices.Clone(styles)
	for i, style := range styles {
		if style == nil {
			continue
		}
		if note, format := redact(style.Note), redact(style.NumberFormat); note != style.Note || format != style.NumberFormat {
			styles[i] = new(*style)
			styles[i].Note, styles[i].NumberFormat = note, format
		}
	}
	return styles
}
