package script

import (
	"fmt"
	"slices"

	"github.com/dop251/goja"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// output gathers the rows that a script returns. An original row costs only its changes: its other cells are taken
// from their columns, a batch at a time.
type output struct {
	s         *session
	collector sdk.Collector
	byName    map[string]*outputColumn
	listed    []*outputColumn // those that some row has had, in order of first appearance
	total     int64

	// The rows since the last flush.
	base       *rowSource // where the original rows among them come from
	baseRows   []int32    // -1 for any other row
	unlisted   bool       // a column of base may not be listed yet
	exceptions [][]table.Exception
	origins    []table.Origin
	size       int
}

type outputColumn struct {
	name             string
	listed, hadValue bool
	builders         []typedBuilder // each lags behind while its cells are null
	replaced         []int32        // the rows whose cell is not the base's
}

type typedBuilder struct {
	typ table.Type
	*table.Builder
}

func newOutput(s *session) *output { return &output{s: s, byName: map[string]*outputColumn{}} }

func (o *output) column(name string) *outputColumn {
	if o.byName[name] == nil {
		o.byName[name] = &outputColumn{name: name}
	}
	return o.byName[name]
}

func (o *output) list(c *outputColumn) {
	if !c.listed {
		c.listed, o.listed = true, append(o.listed, c)
	}
}

func (o *output) addAll(array *goja.Object) error {
	for i := range array.Get("length").ToInteger() {
		if err := o.add(array.GetIdx(i)); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) add(value goja.Value) error {
	object, ok := value.(*goja.Object)
	if !ok || object.ClassName() != "Object" || object.ExportType() == promiseType {
		if value == nil {
			value = goja.Undefined()
		}
		return o.fail("is %s, but a row must be an object such as { id: 1 }", o.s.describe(value))
	}
	original := asRow(object)
	o.baseRows = append(o.baseRows, -1)
	var err error
	if original != nil {
		err = o.addOriginal(original)
	} else {
		err = o.addCells(object, object.Keys())
	}
	if err != nil {
		return err
	}
	o.addSidecars(object, original)
	const cellSize = 9
	if o.total, o.size = o.total+1, o.size+cellSize*max(len(o.listed), 1); o.size > 2*table.BatchBytes {
		return o.flush()
	}
	return nil
}

func (o *output) addCells(object *goja.Object, names []string) error {
	for _, name := range names {
		cell, err := o.s.restore(name, object.Get(name), object)
		if err != nil {
			return o.fail("has in its column %q %v", name, err)
		}
		o.put(o.column(name), cell, nil)
	}
	return nil
}

func (o *output) addOriginal(r *row) error {
	if o.base == nil {
		o.base, o.unlisted = r.source, true
	}
	at, fromBase := int32(len(o.baseRows)-1), r.source == o.base
	if fromBase {
		o.baseRows[at] = int32(r.index)
	}
	if o.unlisted || !fromBase {
		o.addUnchanged(r, fromBase)
	}
	for _, c := range r.changes {
		column := o.column(c.name)
		if c.column >= 0 && fromBase {
			column.replaced = append(column.replaced, at)
		}
		if c.value == nil {
			continue
		}
		cell, err := o.s.restore(c.name, c.value, r.object)
		if err != nil {
			return o.fail("has in its column %q %v", c.name, err)
		}
		var style *table.Style
		if c.column >= 0 {
			// A cell that was only read as an object, or written back as it was, is still itself.
			if own := r.cell(c.column); own.Type() == cell.Type() && (own == cell || table.Matches(own, cell)) {
				cell, style = own, r.source.batch.Column(c.column).Style(r.index)
			}
		}
		o.put(column, cell, style)
	}
	return nil
}

// addUnchanged lists the row's own columns and, unless the base will supply them, copies its unchanged cells.
func (o *output) addUnchanged(r *row, fromBase bool) {
	o.unlisted = o.unlisted && !fromBase
	for at, column := range r.source.outputs {
		switch _, changed := r.find(column.name); {
		case changed != nil && changed.value == nil:
			o.unlisted = o.unlisted || !column.listed
		case changed != nil, fromBase:
			o.list(column)
		default:
			o.put(column, r.cell(at), r.source.batch.Column(at).Style(r.index))
		}
	}
}

// put gives the latest row a cell.
func (o *output) put(column *outputColumn, cell table.Value, style *table.Style) {
	if o.list(column); cell.IsNull() && style == nil {
		return
	}
	at := slices.IndexFunc(column.builders, func(b typedBuilder) bool { return b.typ == cell.Type() })
	if at < 0 {
		at, column.builders = len(column.builders), append(column.builders, typedBuilder{cell.Type(), table.NewBuilder(cell.Type(), 0)})
	}
	builder := column.builders[at]
	builder.padTo(len(o.baseRows) - 1)
	builder.Append(cell)
	builder.SetStyle(style)
	if o.size += len(cell.Text()); cell.Type().IsList() {
		o.size += cell.List().Size()
	}
}

func (b typedBuilder) padTo(rows int) {
	for b.Len() < rows {
		b.Append(table.Value{})
	}
}

// addSidecars hands on the exceptions and origin of the row that this one was made from, where that is known.
func (o *output) addSidecars(object *goja.Object, from *row) {
	exceptions := o.s.raised
	if o.s.current != nil {
		from = o.s.current
	} else {
		exceptions = o.s.raisedOn[object]
	}
	at := len(o.baseRows) - 1
	if from != nil && from.source.batch.Exceptions() != nil {
		exceptions = slices.Concat(from.source.batch.Exceptions()[from.index], exceptions)
	}
	if len(exceptions) > 0 {
		o.exceptions = append(padded(o.exceptions, at), exceptions)
	}
	if from != nil && from.source.batch.Origins() != nil {
		o.origins = append(padded(o.origins, at), from.source.batch.Origins()[from.index])
	}
}

func padded[T any](values []T, n int) []T { return append(values, make([]T, n-len(values))...) }

func (o *output) flush() error {
	n := len(o.baseRows)
	if n == 0 {
		return nil
	}
	var schema table.Schema
	var columns []*table.Column
	for _, c := range o.listed {
		parts := []*table.Column{o.baseCells(c)}
		for _, builder := range c.builders {
			builder.padTo(n)
			parts = append(parts, builder.Finish())
		}
		for i, part := range parts {
			// Nulls say nothing of a column's type: the script may be replacing every value with another kind.
			if part.Nulls() != nil && !slices.Contains(part.Nulls(), false) {
				if part = table.NewNulls(table.Null, n).WithStyles(part.Styles()); i == 0 && len(parts) > 1 && part.Styles() == nil {
					continue
				}
			}
			c.hadValue = c.hadValue || part.Type() != table.Null
			schema, columns = append(schema, table.Field{Name: c.name, Type: part.Type()}), append(columns, part)
		}
	}
	batch := table.NewBatch(schema, columns, n)
	if o.exceptions != nil {
		batch = batch.WithExceptions(padded(o.exceptions, n))
	}
	if o.origins != nil {
		batch = batch.WithOrigins(padded(o.origins, n))
	}
	for _, c := range o.byName {
		c.builders, c.replaced = nil, c.replaced[:0]
	}
	o.base, o.baseRows, o.exceptions, o.origins, o.size = nil, o.baseRows[:0], nil, nil, 0
	return o.collector.Write(batch)
}

func (o *output) baseCells(c *outputColumn) *table.Column {
	at := -1
	if o.base != nil {
		at = o.base.position(c.name)
	}
	if at < 0 || o.base.outputs[at] != c {
		return table.NewNulls(table.Null, len(o.baseRows))
	}
	rows := o.baseRows
	if len(c.replaced) > 0 {
		rows = slices.Clone(rows)
		for _, row := range c.replaced {
			rows[row] = -1
		}
	}
	return o.base.batch.Column(at).Take(rows)
}

// finish emits every row. With none, the columns are those of the row set.
func (o *output) finish(rowSet table.Schema) error {
	if err := o.flush(); err != nil {
		return err
	}
	if o.total == 0 {
		o.collector.Declare(rowSet)
	}
	for _, c := range o.listed {
		if history := o.s.provenance.columns[c.name]; history != nil && !c.hadValue {
			o.collector.Declare(table.Schema{{Name: c.name, Type: history.typ}})
		}
	}
	return o.collector.Emit(o.s.ctx, o.s.op, sdk.Out)
}

func (o *output) fail(format string, args ...any) error {
	subject := fmt.Sprintf("row %d of those that run() returned", o.total+1)
	if o.s.current != nil {
		subject = "what row() returned"
	}
	return o.s.failure(subject+" "+fmt.Sprintf(format, args...), nil)
}
