package formula

import (
	"slices"
	"sort"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/sdk/table"
)

// asOf is how one findAsOf orders a table.
type asOf struct {
	source   *source
	by       int // the column that orders the rows
	reject   func(error)
	timeType table.Type // in which times are compared
}

// timeline is rows of a table in the order of their times, without those that have none. A time may be a number.
type timeline struct {
	rows  []int32
	times *table.Column
}

func findAsOf(c *call) *node {
	s, last := c.args[0].rowsOf, len(c.args)-1
	x, values := c.newSearch(s), *c
	x.asOf, values.args = &asOf{source: s, by: c.want(s, c.args[last-1]), timeType: table.Timestamp}, nil
	for arg := 1; arg < last-1; arg += 2 {
		x.keys, values.args = append(x.keys, c.wantKey(s, c.args[arg], c.args[arg+1])), append(values.args, c.args[arg+1])
	}
	values.args = append(values.args, x.asOf.bound(c, c.args[last-1].span, c.args[last]))
	return values.handsOn(kind{typ: table.Int, rowsOf: s}, func(in *operands) *table.Column {
		if x.asOf.isEmpty() {
			return table.NewNulls(table.Int, in.n)
		}
		f, rows := x.finderFor(in.meter, in.filled()), slices.Repeat([]int32{-1}, in.n)
		matches := x.matches(f, in.args)
		for i := range rows {
			in.poll()
			copy(rows[i:i+1], matches(i))
		}
		return f.numbered(rows)
	})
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

// checkTimes fails the node for a text that is no date in a table on disk, as it would in memory, whichever keys are asked for.
func (a *asOf) checkTimes(m *meter) {
	if !a.isEmpty() && a.source.schema[a.by].Type == table.Text {
		interrupt(table.Each(a.source.onDisk.Rows(m.ctx), func(rows *table.Batch) error {
			a.timesOf(rows)
			return nil
		}))
	}
}

// timesOf gives numbers as they are, and anything else as timeType.
func (a *asOf) timesOf(rows *table.Batch) *table.Column {
	cells := a.source.columnOf(rows, a.by)
	if cells.Type().IsNumber() || cells.Type() == a.timeType {
		return cells
	}
	if cells.Type() == table.Date {
		times, _ := cells.Widen(a.timeType)
		return times
	}
	times := table.NewBuilder(a.timeType, rows.Len())
	for i := range rows.Len() {
		moment, err := momentAs(a.timeType, cells.Value(i))
		if err != nil {
			a.reject(err)
		}
		times.Append(moment)
	}
	return times.Finish()
}

func (a *asOf) timelineOf(m *meter, rows *table.Batch) timeline {
	times := a.timesOf(rows)
	order := slices.DeleteFunc(rising(m.ctx, times), func(i int32) bool { return times.IsNull(int(i)) })
	return timeline{order, times.Take(order)}
}

// latest returns a function that gives the last row with a probe's keys that is not past its bound, if there is one.
func (f *finder) latest(keys []*table.Column, bounds *table.Column) func(probe int) []int32 {
	var found []int32
	if len(keys) > 0 {
		found = f.index.Find(keys...)
	}
	order := sorting.Order(f.line.times, bounds)
	return func(probe int) []int32 {
		count, placeAt := len(f.line.rows), func(i int) int { return i }
		if found != nil {
			places := f.index.Rows(found[probe])
			count, placeAt = len(places), func(i int) int { return int(places[i]) }
		}
		if bounds.IsNull(probe) {
			return nil
		}
		n := sort.Search(count, func(i int) bool { return order(placeAt(i), probe) > 0 })
		if n == 0 {
			return nil
		}
		return f.line.rows[placeAt(n-1):][:1]
	}
}
