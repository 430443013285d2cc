package formula

import "github.com/weft/weft/sdk/table"

// pile holds a whole table in memory, for groupBy, sortBy and the lookups.
type pile struct {
	held    *holdings
	columns [][]*table.Column
	bare    []*table.Batch // each batch without its columns: the rows' exceptions and origins
	size, n int
}

func (p *pile) add(batch *table.Batch) {
	const perRow = 16 // for what its holder keeps: a key's number, a place in an order
	p.grow(batch.Size() + perRow*batch.Len())
	if p.columns == nil {
		p.columns = make([][]*table.Column, len(batch.Columns()))
	}
	for i, column := range batch.Columns() {
		p.columns[i] = append(p.columns[i], column)
	}
	p.bare, p.n = append(p.bare, batch.WithColumns(nil, nil)), p.n+batch.Len()
}

func (p *pile) grow(bytes int) {
	p.held.add(bytes)
	p.size += bytes
}

// batch joins the rows. It lets go of each column's parts as it goes, so they are not all in memory twice.
func (p *pile) batch(schema table.Schema) *table.Batch {
	if p.n == 0 {
		return table.Concat(schema)
	}
	columns := make([]*table.Column, len(schema))
	for i, field := range schema {
		columns[i], p.columns[i] = table.ConcatColumns(field.Type, p.columns[i]...), nil
	}
	bare := table.Concat(nil, p.bare...)
	p.bare = nil
	return bare.WithColumns(schema, columns)
}

// rowsPerBatch is about how many of the rows come to table.BatchBytes.
func (p *pile) rowsPerBatch() int { return max(1, table.BatchBytes/max(1, p.size/max(1, p.n))) }

func (p *pile) release() {
	p.held.release(p.size)
	p.size = 0
}
