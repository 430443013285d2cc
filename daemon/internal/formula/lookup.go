package formula

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/daemon/internal/spill"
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
	asOfs   []*asOf
	listed  bool // rows() is wanted

	places  []int // of each wanted column, in columns or onDisk
	columns []*table.Column
	onDisk  *spill.Table  // nil while it fits in memory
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

// wantKey is want for a column in which value is to be found.
func (c *call) wantKey(s *source, name, value *node) int {
	position := c.want(s, name)
	if position >= 0 {
		c.refuseClash(value, s.schema[position].Type)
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

// load keeps the wanted columns in memory if they fit, and otherwise on disk.
func (s *source) load(b *binder) {
	var p projection
	s.places = make([]int, len(s.schema))
	for position, field := range s.schema {
		if s.wanted[position] {
			s.places[position] = len(p.schema)
			p.add(field, position)
		}
	}
	const perKey = 64
	rows, claim, n := &pile{}, b.held.claim(), 0
	interrupt(table.Each(s.reader, func(batch *table.Batch) error {
		rows.add(table.NewBatch(p.schema, p.columnsOf(batch), batch.Len()))
		if n += batch.Len(); s.onDisk == nil && len(p.schema) > 0 && !claim.Resize(rows.footprint(perKey*(len(s.indexes)+len(s.asOfs)))) {
			b.log().Warn(fmt.Sprintf("table %q does not fit in memory, so it is searched on disk, which is slow; a join would be faster", s.handle))
			s.onDisk = spill.NewTable(p.schema)
			b.held.atEnd(s.onDisk.Close)
		}
		if s.onDisk != nil {
			for _, held := range rows.batches {
				interrupt(s.onDisk.Write(held))
			}
			rows = &pile{}
			claim.Release()
		}
		return b.ctx.Err()
	}))
	if s.columns = rows.batch(p.schema).Columns(); s.listed {
		s.list = table.NewLists([]int32{0, int32(n)}, countFrom(0, n), nil)
	}
	for _, x := range s.indexes {
		interrupt(b.ctx.Err())
		s.build(b, x, n)
	}
	for _, a := range s.asOfs {
		a.build(b, n)
	}
}

func (s *source) build(b *binder, x *index, rows int) {
	places, parts := make([]int, len(x.columns)), make([]*table.Column, len(x.columns))
	for i, position := range x.columns {
		if position < 0 {
			parts[i] = table.NewNulls(table.Null, rows)
		} else {
			places[i], parts[i] = s.places[position], s.columns[s.places[position]]
		}
	}
	if s.onDisk == nil {
		x.inMemory = table.NewIndex(parts...)
		return
	}
	var err error
	x.onDisk, err = spill.NewIndex(b.ctx, b.held.budget, s.onDisk, places)
	interrupt(err)
	b.held.atEnd(x.onDisk.Close)
}

// take returns the cells of a wanted column at the given rows.
func (s *source) take(m *meter, position int, rows []int32) *table.Column {
	if s.onDisk == nil {
		return m.take(s.columns[s.places[position]], rows)
	}
	cells, err := s.onDisk.Take(s.places[position], rows, m.afford)
	interrupt(err)
	m.reserve(cells.Size())
	return cells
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
	columns  []int
	inMemory *table.Index
	onDisk   *spill.Index

	mu     sync.Mutex
	recent [maxProbes]probe
	oldest int
}

type probe struct {
	keys []*table.Column
	rows *table.Column
}

// matches returns a function that gives the rows which one of the keys matches: all, or at least the first.
func (x *index) matches(m *meter, keys []*table.Column, onlyFirst bool) func(key int) []int32 {
	if x.inMemory != nil {
		found := x.inMemory.Find(keys...)
		return func(key int) []int32 { return x.inMemory.Rows(found[key]) }
	}
	rows, err := x.onDisk.Matches(m.ctx, keys, onlyFirst)
	interrupt(err)
	return func(key int) []int32 { return rows[key] }
}

func (x *index) firstRows(m *meter, keys []*table.Column) []int32 {
	if x.inMemory != nil {
		return x.inMemory.First(keys...)
	}
	matches, rows := x.matches(m, keys, true), slices.Repeat([]int32{-1}, keys[0].Len())
	for key := range rows {
		copy(rows[key:key+1], matches(key))
	}
	return rows
}

// first returns the number of the first row that each key matches, or null.
func (x *index) first(m *meter, keys []*table.Column) *table.Column {
	x.mu.Lock()
	recent := x.recent
	x.mu.Unlock()
	for _, p := range recent {
		if slices.EqualFunc(p.keys, keys, sameCells) {
			return p.rows
		}
	}
	found := x.firstRows(m, keys)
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
	return (a.Type() == table.Int || a.Type().IsTime()) && slices.Equal(a.Ints(), b.Ints())
}

func textBytes(texts *table.Column) []byte {
	return texts.Data()[texts.Offsets()[0]:texts.Offsets()[texts.Len()]]
}
