package formula

import (
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/aggregate"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// maxMadeColumns limits the columns that pivot and flatten make from their rows.
const maxMadeColumns = 10_000

// pivoting is a summary by the keys and the name, and then a second that gathers each key's cells.
type pivoting struct {
	*call
	naming  *node
	keys    table.Schema
	value   table.Field
	names   *table.KeySet // of the new columns
	schema  table.Schema
	isFixed bool
}

func pivot(c *call, in *cursor) step {
	r, written := c.newReport(in), ReadReport(c.syntax)
	p := &pivoting{call: c, keys: r.addKeys(c, written.Keys), names: table.NewKeySet(table.Text)}
	p.naming = c.text(c.expression(written.Others[0]))
	r.inputs, r.keys, c.anyName, c.isOpen = append(r.inputs, p.naming), r.keys+1, false, false
	long, next := r.summary(c, append(slices.Clip(p.keys), table.Field{Type: table.Text}), written.Values)
	p.value, p.schema = long[len(long)-1], slices.Clip(p.keys)
	if len(written.Others) > 1 {
		p.fix(ConstantOf(written.Others[1], c.info).List())
		c.schema = p.schema
		return lazily(func() step { return p.gather(next) })
	}
	var wide step
	c.runNow(in, func() { wide = p.gather(next) })
	c.schema, c.isOpen = p.schema, c.info.Describing
	c.anyName = c.isOpen || len(p.schema) == len(p.keys) // with no rows, a name is no mistake
	return wide
}

func (p *pivoting) fix(names *table.Column) {
	texts := table.NewBuilder(table.Text, names.Len())
	for i := range names.Len() {
		texts.Append(table.TextValue(names.Value(i).String()))
	}
	if p.columnsOf(texts.Finish()); p.names.Len() < names.Len() {
		p.reject(p.syntax.Args[3].Span, "the list has a name twice")
	}
	p.isFixed = true
}

// columnsOf returns the number of each name's column among the new ones, and adds those that are not there yet.
func (p *pivoting) columnsOf(names *table.Column) *table.Column {
	numbers := make([]int64, names.Len())
	for row, number := range p.names.Add(names) {
		name := names.Value(row)
		switch numbers[row] = int64(number); {
		case number < 0:
			p.reject(p.naming.span, "a column cannot be named %s; leave such rows out, or give them a name with coalesce or if", convert.Show(name))
		case len(p.keys)+int(number) < len(p.schema):
		case p.isFixed:
			p.reject(p.naming.span, "%s is not in the list of columns; add it, or leave its rows out", convert.Show(name))
		case p.keys.Find(name.Text()) >= 0:
			p.reject(p.naming.span, "%s is also the name of a key; rename the key, as in by(other = …)", convert.Show(name))
		case number == maxMadeColumns:
			p.reject(p.naming.span, "there are more than 10,000 names; for a row for each, use summarize")
		default:
			field := p.value
			field.Name = strings.Clone(name.Text())
			p.schema = append(p.schema, field)
		}
	}
	return table.NewInts(table.Int, numbers, nil)
}

func (p *pivoting) gather(long step) step {
	if p.value.Type.Depth() == table.MaxListDepth {
		p.reject(p.Span, "lists are nested more than %d deep", table.MaxListDepth)
	}
	keys := len(p.keys)
	input := append(slices.Clip(p.keys), table.Field{Type: table.Int}, p.value)
	summary := aggregate.NewSummary(p.ctx, input, keys, []aggregate.Call{
		{Function: aggregate.List, Args: []int{keys}, Type: table.ListOf(table.Int)},
		{Function: aggregate.List, Args: []int{keys + 1}, Type: table.ListOf(p.value.Type)},
	})
	p.held.atEnd(summary.Close)
	for batch := long(); batch != nil; batch = long() {
		columns := slices.Clone(batch.Columns())
		columns[keys] = p.columnsOf(columns[keys])
		interrupt(summary.Write(batch.WithColumns(input, columns)))
	}
	gathered, err := summary.Result()
	interrupt(err)
	return inSlices(stepOf(gathered, gathered.Schema()), len(p.schema), p.spread)
}

// spread takes each key with the list of its columns and that of their cells.
func (p *pivoting) spread(batch *table.Batch) *table.Batch {
	keys, n := len(p.keys), batch.Len()
	numbers, cells := batch.Column(keys), batch.Column(keys+1)
	places := slices.Repeat([]int32{-1}, n*(len(p.schema)-keys))
	for row := range n {
		for i, column := range numbers.Value(row).List().Ints() {
			places[int(column)*n+row] = cells.Offsets()[row] + int32(i)
		}
	}
	columns := slices.Clone(batch.Columns()[:keys])
	for rows := range slices.Chunk(places, n) {
		columns = append(columns, cells.Elems().Take(rows))
	}
	return batch.WithColumns(p.schema, columns)
}

// inSlices changes rows a few at a time, where each becomes so many cells.
func inSlices(rows step, cells int, change func(*table.Batch) *table.Batch) step {
	const mostCells = 1 << 17
	var rest *table.Batch
	return func() *table.Batch {
		for rest == nil || rest.Len() == 0 {
			if rest = rows(); rest == nil {
				return nil
			}
		}
		first := rest.Slice(0, min(rest.Len(), max(1, mostCells/max(1, cells))))
		rest = rest.Slice(first.Len(), rest.Len())
		return change(first)
	}
}
