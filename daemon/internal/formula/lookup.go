package formula

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// source is a named table that expressions read. Binding says what is wanted of it, and load keeps only that.
type source struct {
	handle   string
	whole    site // the statement that first names it
	reader   table.Reader
	schema   table.Schema
	wanted   []bool
	searches []*search
	listed   bool // rows() is wanted

	places []int         // of each wanted column, in rows or onDisk
	rows   *table.Batch  // empty if they are on disk
	onDisk *spill.Table  // nil while it fits in memory
	list   *table.Column // one list, of the numbers of all the rows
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
	c.guesses = c.guesses || (c.info.Describing && len(rows.Schema()) == 0)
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
		c.missesColumn = true
		c.reject(name.span, "table %q has %v", s.handle, err)
	}
	if position >= 0 {
		mustBeRead(s.schema[position])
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
	rows, claim, n := &spill.Pile{}, b.held.claim(), 0
	interrupt(table.Each(s.reader, func(batch *table.Batch) error {
		rows.Add(table.NewBatch(p.schema, p.columnsOf(batch), batch.Len()))
		if n += batch.Len(); n > math.MaxInt32 {
			return sdk.Failf("tooLarge", "a table to look rows up in can have at most %d rows; use a join", math.MaxInt32)
		}
		if s.onDisk == nil && len(p.schema) > 0 && !claim.Resize(rows.Footprint(perKey*s.indexCount())) {
			b.log().Info(fmt.Sprintf("table %q does not fit in memory, so it is searched on disk", s.handle))
			s.onDisk = spill.NewTable(p.schema, spill.OnDisk())
			b.held.atEnd(s.onDisk.Close)
		}
		if s.onDisk != nil {
			interrupt(rows.Drain(s.onDisk.Write))
			claim.Release()
		}
		return b.ctx.Err()
	}))
	s.rows = rows.Whole(p.schema)
	if s.listed {
		s.list = table.NewLists([]int32{0, int32(n)}, countFrom(0, n), nil)
	}
	for _, x := range s.searches {
		interrupt(b.ctx.Err())
		x.ready(&meter{ctx: b.ctx})
	}
}

func (s *source) indexCount() (count int) {
	for _, x := range s.searches {
		count += oneIf(x.twin() == nil)
	}
	return count
}

// columnOf returns a wanted column of some of the table's rows.
func (s *source) columnOf(rows *table.Batch, position int) *table.Column {
	if position < 0 {
		return rows.Column(position)
	}
	return rows.Column(s.places[position])
}

// take returns the cells of a wanted column at the given rows.
func (s *source) take(m *meter, position int, rows []int32) *table.Column {
	if s.onDisk == nil {
		return m.take(s.columnOf(s.rows, position), rows)
	}
	if cells := m.takeFetched(s, position, rows); cells != nil {
		return cells
	}
	taken, err := s.onDisk.Take(rows, []int{s.places[position]}, m.reserve)
	interrupt(err)
	m.reserve(taken.Size())
	return taken.Column(0)
}
