package formula

import (
	"slices"

	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk/table"
)

func unpivot(c *call, in *cursor) step {
	var kept projection
	for _, arg := range c.syntax.Args[0].Args {
		name := c.expression(arg)
		field, position := c.on(name).fieldAt(0)
		if slices.ContainsFunc(kept.schema, func(other table.Field) bool { return other.Name == field.Name }) {
			c.reject(arg.Span, "column %q is named twice", field.Name)
		}
		kept.add(field, position)
	}
	var others []int
	var value table.Field
	names := table.NewBuilder(table.Text, len(c.schema))
	for position, field := range c.schema {
		if slices.Contains(kept.from, position) {
			continue
		}
		if err := table.Clash(value.Type, field.Type); err != nil {
			c.reject(c.Span, "column %q: %v", field.Name, err)
		}
		others, value = append(others, position), stacking.Field(value, field)
		names.Append(table.TextValue(field.Name))
	}
	for _, position := range others {
		c.noteText(c.schema[position].Type, value.Type, "the values of unpivot")
	}
	schema := slices.Clip(kept.schema)
	for i, field := range []table.Field{{Type: table.Text}, value} {
		arg := c.syntax.Args[1+i]
		if field.Name = c.nameOf(c.expression(arg)); schema.Find(field.Name) >= 0 {
			c.reject(arg.Span, "there is already a column %q", field.Name)
		}
		schema = append(schema, field)
	}
	c.schema, c.anyName, c.isOpen = schema, false, false
	u := unpivoting{c, kept, others, names.Finish(), schema}
	return inSlices(in.next, len(others)*len(schema), u.rowsOf)
}

type unpivoting struct {
	call   *call
	kept   projection
	others []int
	names  *table.Column
	schema table.Schema
}

func (u unpivoting) rowsOf(batch *table.Batch) *table.Batch {
	typ, values := u.schema[len(u.schema)-1].Type, make([]*table.Column, len(u.others))
	for i, position := range u.others {
		var err error
		if values[i], err = batch.Column(position).Widen(typ); err != nil {
			u.call.reject(u.call.Span, "column %q: %v", u.names.Text(i), err)
		}
	}
	var rows, names, cells []int32
	for row := range batch.Len() {
		for i := range u.others {
			rows, names, cells = append(rows, int32(row)), append(names, int32(i)), append(cells, int32(i*batch.Len()+row))
		}
	}
	repeated := batch.WithColumns(u.kept.schema, u.kept.columnsOf(batch)).Take(rows)
	return repeated.WithColumns(u.schema, append(repeated.Columns(), u.names.Take(names), table.ConcatColumns(typ, values...).Take(cells)))
}
