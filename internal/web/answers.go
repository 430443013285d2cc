package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Column is a column that is read from each JSON answer.
type Column struct {
	Name, Path string
	Type       string
	Optional   bool // an answer may lack it
}

// Schema returns the columns' names and types, or the first mistake in the setting columns.
func Schema(columns []Column) (table.Schema, []sdk.Problem) {
	var schema table.Schema
	for i, column := range columns {
		typ, err := table.ParseType(cmp.Or(column.Type, "text"))
		if err != nil || column.Name == "" || schema.Find(column.Name) >= 0 {
			return nil, []sdk.Problem{{Place: sdk.At("columns", strconv.Itoa(i)), Message: "each column needs a name of its own, and a known type"}}
		}
		schema = append(schema, table.Field{Name: column.Name, Type: typ})
	}
	return schema, nil
}

// Cells reads the columns from one answer.
func Cells(answer json.RawMessage, columns []Column, schema table.Schema) ([]table.Value, error) {
	cells := make([]table.Value, len(columns))
	for i, column := range columns {
		found, missing := Pick(answer, column.Path)
		var err error
		switch {
		case missing != nil && !column.Optional:
			return nil, missing
		case missing != nil || string(found) == "null":
		case schema[i].Type == table.JSON:
			cells[i], err = table.JSONValue(found)
		default:
			cells[i], err = convert.Cell(table.TextValue(Text(found)), schema[i].Type)
		}
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", column.Name, err)
		}
	}
	return cells, nil
}

// WithAnswers gives each row its cells of the added columns, which replace any of their names. A row with none gets nulls.
func WithAnswers(rows *table.Batch, added table.Schema, cells [][]table.Value) *table.Batch {
	schema, columns := slices.Clone(rows.Schema()), slices.Clone(rows.Columns())
	for i, at := range rows.Schema().Match(added) {
		column := table.NewBuilder(added[i].Type, rows.Len())
		for _, row := range cells {
			if row == nil {
				column.Append(table.Value{})
			} else {
				column.Append(row[i])
			}
		}
		if at < 0 {
			schema, columns = append(schema, added[i]), append(columns, column.Finish())
		} else {
			schema[at].Type, columns[at] = added[i].Type, column.Finish()
		}
	}
	return rows.WithColumns(schema, columns)
}
