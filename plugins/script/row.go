package script

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/dop251/goja"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// columnSet is one table's columns, as its rows share them.
type columnSet struct {
	schema    table.Schema
	positions map[string]int // of every name that has been asked for; -1 where there is no such column
	histories []*columnHistory
	outputs   []*outputColumn
	warned    map[string]bool
}

func (s *session) newColumnSet(schema table.Schema) *columnSet {
	c := &columnSet{schema: schema, positions: map[string]int{}, warned: map[string]bool{}}
	for _, field := range schema {
		c.histories = append(c.histories, s.provenance.declare(field))
		c.outputs = append(c.outputs, s.output.column(field.Name))
	}
	return c
}

func (c *columnSet) position(name string) int {
	const mostRemembered = 10_000
	at, known := c.positions[name]
	if !known {
		if at = c.schema.Find(name); len(c.positions) < mostRemembered+len(c.schema) {
			c.positions[name] = at
		}
	}
	return at
}

type rowSource struct {
	*columnSet
	batch *table.Batch
}

// row is a row of a batch as a JavaScript object. It converts only the cells that the script reads.
type row struct {
	s       *session
	source  *rowSource
	index   int
	object  *goja.Object
	changes []change
	room    [2]change // most scripts write a column or two
}

// change is a cell that was written or deleted, or that was read as an object, which the script may then alter.
type change struct {
	name   string
	column int        // in the source, or -1
	value  goja.Value // nil if deleted
}

var rowType = reflect.TypeFor[*row]()

func (s *session) newRow(source *rowSource, index int) *row {
	r := &row{s: s, source: source, index: index}
	r.object, r.changes = s.vm.NewDynamicObject(r), r.room[:0]
	return r
}

// asRow returns nil for any object but an original row.
func asRow(object *goja.Object) *row {
	if object.ExportType() != rowType {
		return nil
	}
	return object.Export().(*row)
}

func (r *row) cell(column int) table.Value { return r.source.batch.Column(column).Value(r.index) }

// find returns the column with that name or -1, and its change or nil.
func (r *row) find(name string) (int, *change) {
	column := r.source.position(name)
	for i := range r.changes {
		if c := &r.changes[i]; c.column == column && (column >= 0 || c.name == name) {
			return column, c
		}
	}
	return column, nil
}

func (r *row) Get(name string) goja.Value {
	column, changed := r.find(name)
	switch {
	case changed != nil:
		return changed.value
	case column < 0:
		r.warnOfSlip(name)
		return nil
	}
	cell := r.cell(column)
	value := r.s.toJS(cell)
	r.s.remember(r, column, cell, value)
	if _, isObject := value.(*goja.Object); isObject {
		r.changes = append(r.changes, change{r.source.schema[column].Name, column, value})
	}
	return value
}

// warnOfSlip only warns, because JavaScript reads a property to learn whether it is there.
func (r *row) warnOfSlip(name string) {
	const mostWarnings = 100
	if r.source.warned[name] || len(r.source.warned) >= mostWarnings {
		return
	}
	r.source.warned[name] = true
	if nearest, ok := suggest.Nearest(name, r.source.schema.Names()); ok && !r.s.isProbe(name) {
		r.s.op.Log().Warn(fmt.Sprintf("the script read the column %q, which is not there, and got undefined; did you mean %q?", name, nearest))
	}
}

func (r *row) Set(name string, value goja.Value) bool {
	column, changed := r.find(name)
	if changed != nil {
		changed.value = value
		return true
	}
	if column >= 0 {
		name = r.source.schema[column].Name
	}
	r.changes = append(r.changes, change{name, column, value})
	return true
}

func (r *row) Has(name string) bool {
	column, changed := r.find(name)
	if changed != nil {
		return changed.value != nil
	}
	return column >= 0
}

func (r *row) Delete(name string) bool { return !r.Has(name) || r.Set(name, nil) }

func (r *row) Keys() []string {
	names := r.source.schema.Names()
	for _, c := range r.changes {
		if c.column < 0 && c.value != nil {
			names = append(names, c.name)
		} else if c.column >= 0 && c.value == nil {
			names = slices.DeleteFunc(names, func(name string) bool { return name == c.name })
		}
	}
	return names
}

func (r *row) holdsNoObject() bool {
	return !slices.ContainsFunc(r.changes, func(c change) bool {
		_, isObject := c.value.(*goja.Object)
		return isObject
	})
}
