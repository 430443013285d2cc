package sdk

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// Row is the row at hand in [EachRow], for the length of one call. A mistake in its use, such as a column that is not
// there, fails the node once that call returns.
type Row struct {
	op     Op
	batch  *table.Batch
	index  int
	places map[string]int // of the columns that have been read

	sets       table.Schema
	values     []*table.Value // by position in sets; nil until it is set
	exceptions []table.Exception
	dropped    bool
	mistake    error
}

// EachRow is the whole of a transform that works a row at a time. It calls do for each row of the row set, and writes
// the rows to [Out] with their styles, exceptions and origins. Columns lists those that do may set: one that the rows
// have is replaced where it stands, and any other is added.
func EachRow(ctx context.Context, op Op, columns table.Schema, do func(*Row) error) error {
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	schema, targets := slices.Clone(rows.Schema()), rows.Schema().Match(columns)
	for i, field := range columns {
		if targets[i] < 0 {
			targets[i], schema = len(schema), append(schema, field)
		}
		schema[targets[i]].Type = field.Type
	}
	out, err := op.Output(Out, schema)
	if err != nil {
		return err
	}
	row, before := &Row{op: op, sets: columns, places: map[string]int{}, values: make([]*table.Value, len(columns))}, 0
	return table.Each(rows, func(batch *table.Batch) error {
		changed, err := row.visit(ctx, batch, schema, targets, do)
		if err != nil {
			return fmt.Errorf("row %d: %w", before+row.index+1, err)
		}
		before += batch.Len()
		return out.Write(changed)
	})
}

func (r *Row) visit(ctx context.Context, batch *table.Batch, schema table.Schema, targets []int, do func(*Row) error) (*table.Batch, error) {
	builders := make([]*table.Builder, len(r.sets))
	for i, field := range r.sets {
		builders[i] = table.NewBuilder(field.Type, batch.Len())
	}
	exceptions, raised := make([][]table.Exception, batch.Len()), batch.Exceptions() != nil
	copy(exceptions, batch.Exceptions())
	kept := make([]int32, 0, batch.Len())
	for r.batch, r.index = batch, 0; r.index < batch.Len(); r.index++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		clear(r.values)
		r.exceptions, r.dropped = slices.Clip(exceptions[r.index]), false
		if err := do(r); err != nil && r.mistake == nil {
			return nil, err
		}
		if r.appendTo(builders, targets); r.mistake != nil {
			return nil, r.mistake
		}
		if exceptions[r.index], raised = r.exceptions, raised || len(r.exceptions) > 0; !r.dropped {
			kept = append(kept, int32(r.index))
		}
	}
	columns := make([]*table.Column, len(schema))
	copy(columns, batch.Columns())
	for i, builder := range builders {
		columns[targets[i]] = builder.Finish()
	}
	if batch = batch.WithColumns(schema, columns); raised {
		batch = batch.WithExceptions(exceptions)
	}
	if len(kept) < batch.Len() {
		batch = batch.Take(kept)
	}
	return batch, nil
}

// appendTo keeps the style of a cell that is replaced, and the value of one that was not set.
func (r *Row) appendTo(builders []*table.Builder, targets []int) {
	for i, field := range r.sets {
		var value table.Value
		var style *table.Style
		if targets[i] < len(r.batch.Schema()) && !r.dropped {
			old := r.batch.Column(targets[i])
			value, style = old.Value(r.index), old.Style(r.index)
		}
		if r.values[i] != nil {
			value = *r.values[i]
		}
		builders[i].Append(r.convert(field.Name, value, field.Type))
		builders[i].SetStyle(style)
	}
}

// Get returns a cell as it came, whatever has been set since.
func (r *Row) Get(column string) table.Value {
	at, known := r.places[column]
	if !known {
		var err error
		if at, err = r.batch.Schema().Lookup(column); err != nil {
			r.fail("columns", "%v", err)
			return table.Value{}
		}
		r.places[column] = at
	}
	if at < 0 {
		return table.Value{}
	}
	return r.batch.Column(at).Value(r.index)
}

// GetAs is [Row.Get] for a cell that must be null or of a type, or able to become it, as the text "12" can an int.
func (r *Row) GetAs(column string, typ table.Type) table.Value {
	return r.convert(column, r.Get(column), typ)
}

// Set gives a value to one of the columns that [EachRow] was told of.
func (r *Row) Set(column string, value table.Value) {
	if at := r.sets.Find(column); at >= 0 {
		r.values[at] = &value
	} else {
		r.fail("failed", "the plugin set the column %q, which it had not given to EachRow", column)
	}
}

// Raise records an exception on the row.
func (r *Row) Raise(level table.Level, message string) {
	r.exceptions = append(r.exceptions, r.op.Raise(level, message))
}

// Drop leaves the row out.
func (r *Row) Drop() { r.dropped = true }

func (r *Row) convert(column string, value table.Value, typ table.Type) table.Value {
	if value.IsNull() || value.Type() == typ {
		return value
	}
	converted, err := convert.To(value, typ)
	if err != nil {
		r.fail("badInput", "column %q: %v", column, err)
		return table.Value{}
	}
	return converted
}

func (r *Row) fail(code, format string, args ...any) {
	if r.mistake == nil {
		r.mistake = Failf(code, format, args...)
	}
}
