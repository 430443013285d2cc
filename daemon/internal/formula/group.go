package formula

import (
	"slices"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

func groupBy(c *call, in *cursor) step {
	rows := c.newKeyedRows(c.args, in)
	for _, field := range c.schema {
		if field.TrueType().Depth() == table.MaxListDepth {
			c.reject(c.Span, "the lists of column %q would be nested more than %d deep", field.Name, table.MaxListDepth)
		}
	}
	if c.strict {
		c.refuseColumnAsConstant()
		c.groupKeys = nil
		for _, key := range c.syntax.Args {
			c.groupKeys = append(c.groupKeys, c.textOf(key))
		}
	}
	c.schema = listsOf(c.schema)
	return lazily(func() step { return groupRows(c, rows) })
}

func listsOf(schema table.Schema) table.Schema {
	lists := slices.Clone(schema)
	for i, field := range lists {
		if field.Unread != table.Null {
			lists[i].Unread = table.ListOf(field.Unread)
		}
		if field.Unread == table.Null || field.Type != table.Null {
			lists[i].Type = table.ListOf(field.Type)
		}
	}
	return lists
}

// groupRows takes in all the rows.
func groupRows(c *call, rows keyedRows) step {
	const perRow = 16 // its group, and its place in the order
	empty := &emptyKeys{}
	g, claim := &grouping{keys: rows.newKeySet(), numberEmpty: empty.add}, c.held.claim()
	var withKeys []*table.Batch
	for batch := rows.next(); batch != nil; batch = rows.next() {
		g.add(rows.rowsOf(batch), rows.keysOf(batch))
		if withKeys = append(withKeys, batch); !claim.Resize(g.Footprint(perRow) + 2*int64(g.keys.Size())) {
			return groupOnDisk(c, rows, empty, func(shuffle table.Writer) {
				for i, held := range withKeys {
					interrupt(shuffle.Write(held))
					withKeys[i] = nil
				}
				*g = grouping{}
				claim.Release()
				for batch := rows.next(); batch != nil; batch = rows.next() {
					empty.addFrom(rows.keysOf(batch))
					interrupt(shuffle.Write(batch))
				}
			})
		}
	}
	clear(withKeys)
	g.finish(c, rows.schema, empty)
	return releasing(claim, g.next)
}

func groupOnDisk(c *call, rows keyedRows, empty *emptyKeys, fill func(table.Writer)) step {
	output := listsOf(rows.schema)
	return rows.byKey(c, output, fill, func(part table.Reader, out table.Writer) error {
		g := &grouping{keys: rows.newKeySet(), numberEmpty: empty.find}
		interrupt(table.Each(part, func(batch *table.Batch) error {
			g.add(rows.positioned(batch), rows.keysOf(batch))
			return nil
		}))
		g.finish(c, spill.WithPosition(rows.schema), empty)
		for groups := g.next(); groups != nil; groups = g.next() {
			// A group stands where its first row did.
			columns := groups.Columns()
			positions := columns[len(output)]
			columns[len(output)] = positions.Elems().Take(positions.Offsets()[:groups.Len()])
			interrupt(out.Write(groups.WithColumns(spill.WithPosition(output), columns)))
		}
		return nil
	})
}

// grouping sorts rows that are in memory into their groups.
type grouping struct {
	spill.Pile
	keys   *table.KeySet
	groups [][]int32 // each row's, batch by batch
	// Until a row stays alone, a key's number is its group's. groupOfKey has the groups of the later keys.
	early      int32
	groupOfKey []int32
	count      int32
	// alone has the groups of one row with an empty key, in order. After finish, it has only those to mark.
	alone       []loneRow
	numberEmpty func(keys []*table.Column, rows []int32) []int32
	given       int32 // groups

	rows   *table.Batch
	lists  table.Schema
	order  []int32 // the rows, group by group
	starts []int32 // where each group that is still to be given starts in order, and where the last ends
}

type loneRow struct{ group, emptyKey int32 }

func (g *grouping) add(batch *table.Batch, keys []*table.Column) {
	g.Add(batch)
	numbers := g.keys.Add(keys...)
	var emptyRows []int32
	for row, key := range numbers {
		switch {
		case key < 0:
			emptyRows = append(emptyRows, int32(row))
			numbers[row] = g.count
			g.count++
		case key < g.early:
		case g.early == g.count:
			g.early++
			g.count++
		case int(key-g.early) == len(g.groupOfKey):
			g.groupOfKey, numbers[row] = append(g.groupOfKey, g.count), g.count
			g.count++
		default:
			numbers[row] = g.groupOfKey[key-g.early]
		}
	}
	g.groups = append(g.groups, numbers)
	if emptyRows != nil {
		for i, key := range g.numberEmpty(keys, emptyRows) {
			g.alone = append(g.alone, loneRow{numbers[emptyRows[i]], key})
		}
	}
}

func (g *grouping) finish(c *call, schema table.Schema, empty *emptyKeys) {
	g.alone = slices.DeleteFunc(g.alone, func(row loneRow) bool { return !c.strict || !empty.isRepeated(row.emptyKey) })
	g.keys, g.groupOfKey = nil, nil
	g.sort(g.groups, g.count)
	g.groups, g.rows, g.lists = nil, g.Whole(schema), listsOf(schema)
}

// sort is a counting sort. Each start is kept one place ahead, and reaches its own as its rows are filled in.
func (g *grouping) sort(groups [][]int32, count int32) {
	starts, order := make([]int32, count+2), make([]int32, g.Rows)
	for _, numbers := range groups {
		for _, group := range numbers {
			starts[group+2]++
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	row := int32(0)
	for _, numbers := range groups {
		for _, group := range numbers {
			order[starts[group+1]] = row
			starts[group+1]++
			row++
		}
	}
	g.starts, g.order = starts[:count+1], order
}

// nextMarks returns the styles of the next n groups' lists, or nil if none has any.
func (g *grouping) nextMarks(n int) (marks []*table.Style) {
	for ; len(g.alone) > 0 && int(g.alone[0].group-g.given) < n; g.alone = g.alone[1:] {
		if marks == nil {
			marks = make([]*table.Style, n)
		}
		marks[g.alone[0].group-g.given] = keptApart
	}
	g.given += int32(n)
	return marks
}

// next returns nil after the last group.
func (g *grouping) next() *table.Batch {
	if len(g.starts) == 1 {
		return nil
	}
	first := g.starts[0]
	n, _ := slices.BinarySearch(g.starts[:len(g.starts)-1], first+int32(g.RowsPerBatch()))
	offsets := make([]int32, n+1)
	for i := range offsets {
		offsets[i] = g.starts[i] - first
	}
	members := g.rows.Take(g.order[first:g.starts[n]])
	g.starts = g.starts[n:]

	columns, marks := make([]*table.Column, len(g.lists)), g.nextMarks(n)
	for i, cells := range members.Columns() {
		if columns[i] = table.NewNulls(table.Null, n); g.lists[i].Type != table.Null {
			columns[i] = table.NewLists(offsets, cells, nil).WithStyles(marks)
		}
	}
	groups := table.NewBatch(g.lists, columns, n)
	if members.Exceptions() != nil {
		exceptions := make([][]table.Exception, n)
		for i := range exceptions {
			exceptions[i] = slices.Concat(members.Exceptions()[offsets[i]:offsets[i+1]]...)
		}
		groups = groups.WithExceptions(exceptions)
	}
	if members.Origins() != nil {
		origins := make([]table.Origin, n)
		for i := range origins {
			origins[i] = members.Origins()[offsets[i]]
		}
		groups = groups.WithOrigins(origins)
	}
	return groups
}
