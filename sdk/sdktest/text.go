package sdktest

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/sdk/table"
)

// Table builds a table from a header, such as "id:int, tags:list<text>", and rows of comma-separated JSON values,
// such as `1, ["a"]`. Dates and timestamps are JSON texts. It panics on a mistake.
func Table(header string, rows ...string) *table.Batch {
	var schema table.Schema
	var builders []*table.Builder
	for field := range strings.SplitSeq(header, ", ") {
		at := strings.LastIndex(field, ":")
		typ := must(table.ParseType(field[at+1:]))
		schema, builders = append(schema, table.Field{Name: field[:at], Type: typ}), append(builders, table.NewBuilder(typ, len(rows)))
	}
	for _, row := range rows {
		cells := decode[[]json.RawMessage]([]byte("[" + row + "]"))
		if len(cells) != len(schema) {
			panic(fmt.Sprintf("sdktest: the row %s does not fit %s", row, header))
		}
		for i, cell := range cells {
			builders[i].Append(parseCell(cell, schema[i].Type))
		}
	}
	columns := make([]*table.Column, len(builders))
	for i, builder := range builders {
		columns[i] = builder.Finish()
	}
	return table.NewBatch(schema, columns, len(rows))
}

// Format is the inverse of [Table]: the header and then the rows, a line each. Compare tables by it.
func Format(batch *table.Batch) string {
	fields := make([]string, len(batch.Schema()))
	for i, field := range batch.Schema() {
		fields[i] = field.Name + ":" + field.Type.String()
	}
	lines := []string{strings.Join(fields, ", ")}
	for row := range batch.Len() {
		for i, column := range batch.Columns() {
			fields[i] = string(column.Value(row).AppendJSON(nil))
		}
		lines = append(lines, strings.Join(fields, ", "))
	}
	return strings.Join(lines, "\n")
}

func parseCell(cell json.RawMessage, typ table.Type) table.Value {
	if string(cell) == "null" {
		return table.Value{}
	}
	switch typ {
	case table.Null: // which holds no other value
	case table.Bool:
		return table.BoolValue(decode[bool](cell))
	case table.Int:
		return table.IntValue(decode[int64](cell))
	case table.Decimal:
		if d, ok := table.ParseDec(string(cell)); ok {
			return table.DecimalValue(d)
		}
	case table.Float:
		return table.FloatValue(decode[float64](cell))
	case table.Text:
		return table.TextValue(decode[string](cell))
	case table.Date:
		return table.DateValue(must(time.Parse(time.DateOnly, decode[string](cell))))
	case table.Timestamp:
		return table.TimestampValue(decode[time.Time](cell))
	case table.Datetime:
		return table.DatetimeValue(must(time.Parse(time.DateTime, decode[string](cell))))
	case table.Bytes:
		return table.BytesValue(decode[[]byte](cell))
	case table.JSON:
		return must(table.JSONValue(cell))
	}
	if !typ.IsList() {
		panic(fmt.Sprintf("sdktest: %s is not a %s", cell, typ))
	}
	elems := table.NewBuilder(typ.Elem(), 0)
	for _, elem := range decode[[]json.RawMessage](cell) {
		elems.Append(parseCell(elem, typ.Elem()))
	}
	return table.ListValue(elems.Finish())
}

func decode[T any](text []byte) T {
	var value T
	err := json.Unmarshal(text, &value)
	return must(value, err)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("sdktest: " + err.Error())
	}
	return value
}
