package formula

import (
	"slices"

	"github.com/weft/weft/sdk/table"
)

func keySetFor(keys []*node) *table.KeySet {
	types := make([]table.Type, len(keys))
	for i, key := range keys {
		types[i] = key.typ
	}
	return table.NewKeySet(types...)
}

// grouping is the rows of a groupBy, sorted into their groups.
type grouping struct {
	pile
	rows   *table.Batch
	order  []int32 // the rows, group by group
	starts []int32 // where each group that is still to be given starts in order, and where the last ends
}

func groupBy(c *call, in *cursor) step {
	from, to := c.schema, slices.Clone(c.schema)
	for i, field := range from {
		if field.Type.Depth() == table.MaxListDepth {
			c.reject(c.Span, "the lists of column %q would be nested more than %d deep", field.Name, table.MaxListDepth)
		}
		to[i].Type = table.ListOf(field.Type)
	}
	c.schema = to
	g := &grouping{pile: pile{held: in.held}}
	return func() *table.Batch {
		if g.starts == nil {
			if alone := g.read(in, c.args); alone > 0 {
				c.log().Warn("groupBy: rows with an empty key each stay alone; to group them, give them a key with coalesce", "line", c.line, "rows", alone)
			}
			g.rows = g.batch(from)
		}
		if len(g.starts) == 1 {
			g.release()
			g.rows, g.order, g.starts = nil, nil, []int32{0}
			return nil
		}
		return g.next(to)
	}
}

// read takes in all the rows, and returns how many have an empty key.
func (g *grouping) read(in *cursor, keys []*node) (alone int) {
	set, setSize := keySetFor(keys), 0
	var groups [][]int32 // each row's, batch by batch
	var groupOfKey []int32
	count := int32(0)
	for {
		batch, parts := in.keys(keys)
		if batch == nil {
			break
		}
		g.add(batch)
		numbers := set.Add(parts...)
		in.held.add(set.Size() - setSize)
		setSize = set.Size()
		for row, key := range numbers {
			switch {
			case key < 0:
				alone++
				numbers[row] = count
				count++
			case int(key) == len(groupOfKey):
				groupOfKey, numbers[row] = append(groupOfKey, count), count
				count++
			default:
				numbers[row] = groupOfKey[key]
			}
		}
		groups = append(groups, numbers)
	}
	in.held.release(setSize)
	g.sort(groups, count)
	return alone
}

// sort is a counting sort. Each start is kept one place ahead, and reaches its own as its rows are filled in.
func (g *grouping) sort(groups [][]int32, count int32) {
	starts, order := make([]int32, count+2), make([]int32, g.n)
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

func (g *grouping) next(schema table.Schema) *table.Batch {
	first := g.starts[0]
	n, _ := slices.BinarySearch(g.starts[:len(g.starts)-1], first+int32(g.rowsPerBatch()))
	offsets := make([]int32, n+1)
	for i := range offsets {
		offsets[i] = g.starts[i] - first
	}
	members := g.rows.Take(g.order[first:g.starts[n]])
	g.starts = g.starts[n:]

	columns := make([]*table.Column, len(schema))
	for i, cells := range members.Columns() {
		columns[i] = table.NewLists(offsets, cells, nil)
	}
	groups := table.NewBatch(schema, columns, n)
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
