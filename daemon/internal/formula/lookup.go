package formula

import (
	"bytes"
	"slices"
	"sync"

	"github.com/weft/weft/sdk/table"
)

// source is a named table that expressions read. Binding says what is wanted of it, and load keeps only that.
type source struct {
	handle  string
	whole   site // the statement that first names it
	reader  table.Reader
	schema  table.Schema
	wanted  []bool
	indexes []*index
	listed  bool // rows() is wanted

	columns []*table.Column
	n       int
	list    *table.Column // one list, of the numbers of all the rows
}

// open starts to read the table that a literal or a parameter names.
func (c *call) open(name *node) table.Reader {
	handle := c.nameOf(name)
	if !slices.Contains(c.info.Handles(), handle) {
		message, hint := unknownTable(handle, c.info)
		c.reject(name.span, "%s; %s", message, hint)
	}
	rows, err := c.env.Table(c.ctx, handle)
	interrupt(err)
	return rows
}

func (c *call) source(name *node) *source {
	for _, s := range c.tables {
		if s.handle == c.nameOf(name) {
			return s
		}
	}
	s := &source{handle: c.nameOf(name), whole: c.whole, reader: c.open(name)}
	s.schema = s.reader.Schema()
	s.wanted = make([]bool, len(s.schema))
	c.tables = append(c.tables, s)
	return s
}

// want returns the position of the column that name names, which is -1 in a table with no columns.
func (c *call) want(s *source, name *node) int {
	position, err := s.schema.Lookup(c.nameOf(name))
	if err != nil {
		c.reject(name.span, "table %q has %v", s.handle, err)
	}
	if position >= 0 {
		s.wanted[position] = true
	}
	return position
}

func (b *binder) loadTables() {
	whole := b.whole
	for _, s := range b.tables {
		b.whole = s.whole
		s.load(b)
	}
	b.whole = whole
}

func (s *source) load(b *binder) {
	var p projection
	for position, field := range s.schema {
		if s.wanted[position] {
			p.add(field, position)
		}
	}
	rows := pile{held: &b.held}
	interrupt(table.Each(s.reader, func(batch *table.Batch) error {
		rows.add(table.NewBatch(p.schema, p.columnsOf(batch), batch.Len()))
		return b.ctx.Err()
	}))
	s.columns, s.n = make([]*table.Column, len(s.schema)), rows.n
	for i, column := range rows.batch(p.schema).Columns() {
		s.columns[p.from[i]] = column
	}
	if s.listed {
		s.list = table.NewLists([]int32{0, int32(s.n)}, countFrom(0, s.n), nil)
	}
	for _, x := range s.indexes {
		interrupt(b.ctx.Err())
		const perKey = 40
		rows.grow(perKey*s.n + maxProbes*maxProbeBytes)
		parts := make([]*table.Column, len(x.columns))
		for i, position := range x.columns {
			parts[i] = s.column(position)
			rows.grow(parts[i].Size())
		}
		x.Index = table.NewIndex(parts...)
	}
}

func (s *source) column(position int) *table.Column {
	if position < 0 {
		return table.NewNulls(table.Null, s.n)
	}
	return s.columns[position]
}

func (s *source) index(columns []int) *index {
	for _, x := range s.indexes {
		if slices.Equal(x.columns, columns) {
			return x
		}
	}
	s.indexes = append(s.indexes, &index{columns: columns})
	return s.indexes[len(s.indexes)-1]
}

const (
	maxProbes     = 4
	maxProbeBytes = 2 * table.BatchBytes
)

// index remembers its last probes. Statements that look up the same keys follow each other batch by batch, and to
// compare keys costs far less than to probe them, however they were computed.
type index struct {
	*table.Index
	columns []int

	mu     sync.Mutex
	recent [maxProbes]probe
	oldest int
}

type probe struct {
	keys []*table.Column
	rows *table.Column
}

// first returns the number of the first row that each key matches, or null.
func (x *index) first(keys []*table.Column) *table.Column {
	x.mu.Lock()
	recent := x.recent
	x.mu.Unlock()
	for _, p := range recent {
		if slices.EqualFunc(p.keys, keys, sameCells) {
			return p.rows
		}
	}
	found := x.First(keys...)
	numbers, nulls := make([]int64, len(found)), make([]bool, len(found))
	for i, row := range found {
		numbers[i], nulls[i] = int64(row), row < 0
	}
	rows, size := table.NewInts(table.Int, numbers, nulls), 0
	for _, key := range keys {
		size += key.Size()
	}
	if size <= maxProbeBytes {
		x.mu.Lock()
		x.recent[x.oldest], x.oldest = probe{keys, rows}, (x.oldest+1)%maxProbes
		x.mu.Unlock()
	}
	return rows
}

// sameCells is true only of columns with the same cells, but need not be true of all such.
func sameCells(a, b *table.Column) bool {
	switch {
	case a == b:
		return true
	case a.Type() != b.Type() || a.Len() != b.Len() || !slices.Equal(a.Nulls(), b.Nulls()):
		return false
	case a.Type() == table.Text:
		return slices.Equal(a.Offsets(), b.Offsets()) && bytes.Equal(textBytes(a), textBytes(b))
	}
	return (a.Type() == table.Int || isTime(a.Type())) && slices.Equal(a.Ints(), b.Ints())
}

func textBytes(texts *table.Column) []byte {
	return texts.Data()[texts.Offsets()[0]:texts.Offsets()[texts.Len()]]
}
