package formula

import (
	"slices"
	"sort"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk/table"
)

// asOf is the search that one findAsOf makes in a table.
type asOf struct {
	source   *source
	keys     []int // the columns that must match, which may be none
	by       int   // the column that orders the rows
	reject   func(error)
	timeType table.Type // in which times are compared

	// A table in memory is sorted once, and its index gives places in that order.
	whole  timeline
	places *table.Index
	// In one on disk, the rows of each key are fetched and sorted for each batch.
	onDisk *index
}

// timeline is rows of a table in the order of their times, without those that have none. A time may be a number.
type timeline struct {
	rows  []int32
	times *table.Column
}

func findAsOf(c *call) *node {
	s, last := c.args[0].rowsOf, len(c.args)-1
	a, values := &asOf{source: s, by: c.want(s, c.args[last-1]), timeType: table.Timestamp}, *c
	values.args = nil
	for arg := 1; arg < last-1; arg += 2 {
		a.keys, values.args = append(a.keys, c.wantKey(s, c.args[arg], c.args[arg+1])), append(values.args, c.args[arg+1])
	}
	values.args = append(values.args, a.bound(c, c.args[last-1].span, c.args[last]))
	s.asOfs = append(s.asOfs, a)
	return values.handsOn(kind{typ: table.Int, rowsOf: s}, a.search)
}

// bound reads the last value as what the column's cells can be compared with.
func (a *asOf) bound(c *call, name syntax.Span, value *node) *node {
	if a.by < 0 {
		return value
	}
	field := a.source.schema[a.by]
	if isZoneless := value.typ == table.Datetime; field.Type == table.Datetime || (isZoneless && field.Type != table.Timestamp) {
		a.timeType = table.Datetime
	}
	a.reject = func(err error) { c.reject(name, "in the column %q of table %q, %v", field.Name, a.source.handle, err) }
	switch typ := field.Type; {
	case typ == table.Null:
		return value
	case typ.IsNumber():
		return c.number(value)
	case !typ.IsTime() && typ != table.Text:
		c.reject(name, "the last column must hold dates or numbers, but %q is %s", field.Name, typ)
	}
	return c.timeAs(a.timeType, value)
}

func (a *asOf) isEmpty() bool { return a.by < 0 || a.source.schema[a.by].Type == table.Null }

// build is called once the table has been read.
func (a *asOf) build(b *binder, rows int) {
	s, m := a.source, &meter{ctx: b.ctx}
	if a.isEmpty() {
		return
	}
	if s.onDisk != nil && len(a.keys) > 0 {
		a.onDisk = &index{columns: a.keys}
		s.build(b, a.onDisk, rows)
		// A text that is no date must fail the node as it would in memory, whichever keys are asked for.
		const step = 1024
		for start := 0; start < rows && s.schema[a.by].Type == table.Text; start += step {
			a.timesAt(positions(start, min(start+step, rows)))
		}
		return
	}
	if a.whole = a.timelineOf(m, positions(0, rows)); len(a.keys) > 0 {
		parts := make([]*table.Column, len(a.keys))
		for i, position := range a.keys {
			parts[i] = s.columns[s.places[position]].Take(a.whole.rows)
		}
		a.places = table.NewIndex(parts...)
	}
}

// timesAt gives numbers as they are, and anything else as timeType.
func (a *asOf) timesAt(rows []int32) *table.Column {
	var cells *table.Column
	if s := a.source; s.onDisk == nil {
		cells = s.columns[s.places[a.by]].Take(rows)
	} else {
		var err error
		cells, err = s.onDisk.Take(s.places[a.by], rows, func(int) {})
		interrupt(err)
	}
	if cells.Type().IsNumber() || cells.Type() == a.timeType {
		return cells
	}
	times := table.NewBuilder(a.timeType, len(rows))
	for i := range rows {
		moment, err := momentAs(a.timeType, cells.Value(i))
		if err != nil {
			a.reject(err)
		}
		times.Append(moment)
	}
	return times.Finish()
}

func (a *asOf) timelineOf(m *meter, rows []int32) timeline {
	times := a.timesAt(rows)
	order := slices.DeleteFunc(sortedRows(m, []*table.Column{times}, []bool{false}), func(i int32) bool { return times.IsNull(int(i)) })
	line := timeline{times: times.Take(order)}
	for _, i := range order {
		line.rows = append(line.rows, rows[i])
	}
	return line
}

// search returns the number of each row's match, or null.
func (a *asOf) search(in *operands) *table.Column {
	if a.isEmpty() {
		return table.NewNulls(table.Int, in.n)
	}
	keys, bounds := in.filled()[:len(a.keys)], in.args[len(a.keys)]
	var latest func(i int) int32
	switch {
	case a.onDisk != nil:
		latest = a.searchDisk(in.meter, keys, bounds)
	case a.places != nil:
		found, order := a.places.Find(keys...), orderOf(a.whole.times, bounds)
		latest = func(i int) int32 {
			places := a.places.Rows(found[i])
			if n := sort.Search(len(places), func(p int) bool { return order(int(places[p]), i) > 0 }); n > 0 {
				return a.whole.rows[places[n-1]]
			}
			return -1
		}
	default:
		latest = a.whole.latest(bounds)
	}
	rows, nulls := make([]int64, in.n), make([]bool, in.n)
	for i := range rows {
		if rows[i] = -1; !in.isNull(i) {
			in.poll()
			rows[i] = int64(latest(i))
		}
		nulls[i] = rows[i] < 0
	}
	return table.NewInts(table.Int, rows, nulls)
}

func (a *asOf) searchDisk(m *meter, keys []*table.Column, bounds *table.Column) func(i int) int32 {
	matches, byFirstRow := a.onDisk.matches(m, keys, false), map[int32]func(int) int32{}
	return func(i int) int32 {
		rows := matches(i)
		if len(rows) == 0 {
			return -1
		}
		if byFirstRow[rows[0]] == nil {
			byFirstRow[rows[0]] = a.timelineOf(m, rows).latest(bounds)
		}
		return byFirstRow[rows[0]](i)
	}
}

// latest returns a function that gives the last row that is not past one of the bounds, or -1.
func (t timeline) latest(bounds *table.Column) func(i int) int32 {
	order := orderOf(t.times, bounds)
	return func(i int) int32 {
		if n := sort.Search(len(t.rows), func(place int) bool { return order(place, i) > 0 }); n > 0 {
			return t.rows[n-1]
		}
		return -1
	}
}
