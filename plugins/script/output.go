package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/weft/weft/sdk/table"
)

// output gathers the rows that a script returns. An original row costs only its changes: its other cells are taken
// from their columns, a batch at a time.
type output struct {
	s       *session
	sink    func(*table.Batch) error
	byName  map[string]*outputColumn
	listed  []*outputColumn // those that some row has had, in order of first appearance
	schemas []table.Schema  // of the tables that the script has used
	total   int64

	// The rows since the last flush.
	base       *rowSource // where the original rows among them come from
	baseRows   []int32    // -1 for any other row
	unlisted   bool       // a column of base may not be listed yet
	exceptions [][]table.Exception
	origins    []table.Origin
	size       int
}

type outputColumn struct {
	name     string
	listed   bool
	declared bool // a table that the script has used has a column of this name
	history  columnHistory
	builders []typedBuilder // each lags behind while its cells are null
	lastRows int            // how many cells it had at the last flush, which is a good guess at the next
	replaced []int32        // the rows whose cell is not the base's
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

func (c *outputColumn) declare(typ table.Type) {
	c.declared = true
	if c.history.typ == table.Null {
		c.history.typ = typ
	}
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
		return o.notARow(value)
	}
	return o.addRow(object, asRow(object))
}

func (o *output) notARow(value goja.Value) error {
	return o.fail("is %s, but a row must be an object such as { id: 1 }", o.s.describe(value))
}

// addRow is given nil for an object that is not an original row.
func (o *output) addRow(object *goja.Object, original *row) error {
	o.baseRows = append(o.baseRows, -1)
	var err error
	if original != nil {
		err = o.addOriginal(original)
	} else if keys := object.Keys(); len(keys) == 0 && notPlain(object) != nil {
		err = o.notARow(object)
	} else {
		err = o.addCells(object, o.inColumnOrder(keys))
	}
	if err != nil {
		return err
	}
	if original != nil && original.isCopy {
		original = nil
	}
	o.addSidecars(object, original)
	const cellSize = 9
	o.total, o.size = o.total+1, o.size+cellSize*max(len(o.listed), 1)
	if o.size > 2*table.BatchBytes {
		return o.flush()
	}
	return nil
}

// inColumnOrder undoes JavaScript's habit of listing keys such as "2025" first. Each goes back after the column that it
// followed in its table, or else last.
func (o *output) inColumnOrder(keys []string) []string {
	numeric := 0
	for numeric < len(keys) && keys[numeric] != "" && strings.Trim(keys[numeric], "0123456789") == "" {
		numeric++
	}
	if !slices.ContainsFunc(keys[:numeric], func(key string) bool { return !o.column(key).listed }) {
		return keys
	}
	ordered, unplaced := slices.Clone(keys[numeric:]), slices.Clone(keys[:numeric])
	for _, schema := range o.schemas {
		after := -1
		for _, field := range schema {
			if at := slices.Index(unplaced, field.Name); at >= 0 {
				ordered, unplaced = slices.Insert(ordered, after+1, field.Name), slices.Delete(unplaced, at, at+1)
			}
			if at := slices.Index(ordered, field.Name); at >= 0 {
				after = at
			}
		}
	}
	return append(ordered, unplaced...)
}

func (o *output) addCells(object *goja.Object, names []string) error {
	for _, name := range names {
		column := o.column(name)
		cell, err := o.s.restore(column, object.Get(name), object)
		if err != nil {
			return o.fail("has in its column %q %v", name, err)
		}
		o.put(column, cell, nil)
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
		if c.output == nil {
			c.output = o.column(c.name)
		}
		column := c.output
		if c.column >= 0 && fromBase {
			column.replaced = append(column.replaced, at)
		}
		if c.value == nil {
			continue
		}
		if !column.declared && o.putPlain(column, c.value) {
			continue
		}
		cell, err := o.s.restore(column, c.value, r.object)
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
	for at, p := range r.source.columns {
		switch column, changed := p.output, r.changeOf(p); {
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
	o.list(column)
	if cell.IsNull() && style == nil {
		return
	}
	builder := o.builder(column, cell.Type())
	builder.Append(cell)
	builder.SetStyle(style)
	o.size += len(cell.Text())
	if cell.Type().IsList() {
		o.size += cell.List().Size()
	}
}

// putPlain is a short cut for the commonest values of a new column. It reports false for any other.
func (o *output) putPlain(column *outputColumn, value goja.Value) bool {
	switch {
	case goja.IsString(value):
		text := value.String()
		o.builder(column, table.Text).Append(table.TextValue(text))
		o.size += len(text)
	case goja.IsNumber(value) && isSafeInteger(value.ToFloat()):
		o.builder(column, table.Int).Append(table.IntValue(value.ToInteger()))
	default:
		return false
	}
	o.list(column)
	return true
}

// builder returns a column's builder of one type, ready for the latest row's cell.
func (o *output) builder(column *outputColumn, typ table.Type) *table.Builder {
	at := slices.IndexFunc(column.builders, func(b typedBuilder) bool { return b.typ == typ })
	if at < 0 {
		at, column.builders = len(column.builders), append(column.builders, typedBuilder{typ, table.NewBuilder(typ, column.lastRows)})
	}
	column.builders[at].padTo(len(o.baseRows) - 1)
	return column.builders[at].Builder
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
	isRun := true
	for i, row := range o.baseRows {
		isRun = isRun && row >= 0 && row == o.baseRows[0]+int32(i)
	}
	var schema table.Schema
	var columns []*table.Column
	for _, c := range o.listed {
		parts := []*table.Column{o.baseCells(c, isRun)}
		for _, builder := range c.builders {
			c.lastRows = builder.Len()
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
	return o.sink(batch)
}

func (o *output) baseCells(c *outputColumn, isRun bool) *table.Column {
	at := -1
	if o.base != nil {
		at = o.base.property(c.name).column
	}
	if at < 0 || o.base.columns[at].output != c {
		return table.NewNulls(table.Null, len(o.baseRows))
	}
	rows := o.baseRows
	if len(c.replaced) == 0 && isRun {
		return o.base.batch.Column(at).Slice(int(rows[0]), int(rows[0])+len(rows))
	}
	if len(c.replaced) > 0 {
		rows = slices.Clone(rows)
		for _, row := range c.replaced {
			rows[row] = -1
		}
	}
	return o.base.batch.Column(at).Take(rows)
}

func (o *output) fail(format string, args ...any) error {
	subject := fmt.Sprintf("row %d of those that run() returned", o.total+1)
	if o.s.current != nil {
		subject = "what row() returned"
	}
	return o.s.failure(subject+" "+fmt.Sprintf(format, args...), nil)
}
