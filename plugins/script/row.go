package script

import (
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/weft/weft/sdk/table"
)

// columnSet is one table's columns, as its rows share them.
type columnSet struct {
	s          *session
	schema     table.Schema
	columns    []*property
	scalars    int                  // how many of them never arrive as objects
	properties map[string]*property // by every name that has been asked for
	lookalikes map[string]*property // the further columns of copies, whose names are nearly those of others
	// A script asks for the same few names on every row, and this finds them without hashing.
	recent [256]struct {
		name string
		*property
	}
}

// property is what a name means on a table's rows.
type property struct {
	name   string
	column int // -1 if it is none of the table's
	output *outputColumn

	read    bool     // the script has asked for its cell on some row
	written bool     // the script has set it on some row
	needs   *caution // to read it where it is no column; nil until it is first read
}

func (s *session) newColumnSet(schema table.Schema) *columnSet {
	c := &columnSet{s: s, schema: schema, properties: map[string]*property{}, lookalikes: map[string]*property{}}
	s.output.schemas = append(s.output.schemas, schema)
	for i, field := range schema {
		c.columns = append(c.columns, &property{name: field.Name, column: i, output: s.output.column(field.Name)})
		c.properties[field.Name] = c.columns[i]
		c.columns[i].output.declare(field.Type)
		if isScalar(field.Type) {
			c.scalars++
		}
	}
	return c
}

func (c *columnSet) property(name string) *property {
	slot := &c.recent[roughHash(name)]
	if slot.name == name && slot.property != nil {
		return slot.property
	}
	p := c.properties[name]
	if p == nil {
		// The name may be a cell's text, which must not keep its whole batch in memory.
		name = strings.Clone(name)
		if at := c.schema.Find(name); at >= 0 {
			p = c.columns[at]
		} else {
			p = &property{name: name, column: -1}
		}
		c.properties[name] = p
	}
	slot.name, slot.property = name, p
	return p
}

// roughHash is enough to tell a few short texts apart, at almost no cost.
func roughHash(text string) uint8 {
	if text == "" {
		return 0
	}
	last := len(text) - 1
	sample := uint32(text[0]) | uint32(text[last/2])<<8 | uint32(text[last-min(last, 1)])<<16 | uint32(text[last])<<24
	return uint8((sample + uint32(last)<<5) * 0x9e3779b1 >> 24)
}

type rowSource struct {
	*columnSet
	batch      *table.Batch
	unusedRows []row // allocated together; a row that is kept keeps its whole batch anyway
}

// row is a row of a batch as a JavaScript object. It converts only the cells that the script reads.
type row struct {
	source  *rowSource
	index   int
	isCopy  bool
	object  *goja.Object
	changes []change
	room    [2]change // most scripts write a column or two
}

// change is a cell that was written or deleted, or that was read as an object, which the script may then alter.
type change struct {
	*property
	value goja.Value // nil if deleted
}

var rowType = reflect.TypeFor[*row]()

func (source *rowSource) newRow(index int) *row {
	if len(source.unusedRows) == 0 {
		source.unusedRows = make([]row, min(64, source.batch.Len()))
	}
	r := &source.unusedRows[0]
	r.source, r.index, source.unusedRows = source, index, source.unusedRows[1:]
	r.object, r.changes = source.s.vm.NewDynamicObject(r), r.room[:0]
	return r
}

// asRow returns nil for any object but an original row, or a copy that shares its cells.
func asRow(object *goja.Object) *row {
	if object.ExportType() != rowType {
		return nil
	}
	return object.Export().(*row)
}

func (r *row) cell(column int) table.Value { return r.source.batch.Column(column).Value(r.index) }

// changeOf returns nil if there is none.
func (r *row) changeOf(p *property) *change {
	for i := range r.changes {
		if r.changes[i].property == p {
			return &r.changes[i]
		}
	}
	return nil
}

func (r *row) Get(name string) goja.Value {
	p, s := r.property(name), r.source.s
	if changed := r.changeOf(p); changed != nil {
		return changed.value
	}
	if p.column < 0 {
		if !r.isCopy {
			r.source.vetAbsent(p)
		}
		return nil
	}
	p.read = true
	// These convert back as they were, so they need not be remembered.
	cells := r.source.batch.Column(p.column)
	switch {
	case cells.IsNull(r.index):
		return goja.Null()
	case cells.Type() == table.Text:
		return s.textToJS(cells.Text(r.index))
	case cells.Type() == table.Int:
		return s.intToJS(cells.Ints()[r.index])
	case cells.Type() == table.Bool:
		return s.vm.ToValue(cells.Bools()[r.index])
	}
	cell := cells.Value(r.index)
	value := s.give(cell, r.source.columnSet == s.columns)
	if asLongDecimal(value) != nil {
		return value // it holds its digits, and cannot be altered
	}
	s.remember(r, &p.output.history, cell, value)
	if _, isObject := value.(*goja.Object); isObject {
		r.changes = append(r.changes, change{p, value})
	}
	return value
}

func (r *row) Set(name string, value goja.Value) bool {
	p := r.property(name)
	p.written = p.written || !r.isCopy
	if changed := r.changeOf(p); changed != nil {
		changed.value = value
	} else {
		r.changes = append(r.changes, change{p, value})
	}
	return true
}

func (r *row) Has(name string) bool {
	p := r.property(name)
	if changed := r.changeOf(p); changed != nil {
		return changed.value != nil
	}
	return p.column >= 0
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
