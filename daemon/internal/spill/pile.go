package spill

import (
	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk/table"
)

// Pile gathers a table in memory. The zero Pile is empty.
type Pile struct {
	Batches []*table.Batch
	Size    int // in bytes
	Rows    int
}

// Add adds the next rows.
func (p *Pile) Add(batch *table.Batch) {
	p.Batches, p.Size, p.Rows = append(p.Batches, batch), p.Size+batch.Size(), p.Rows+batch.Len()
}

// Footprint is the memory that working on the rows takes, given what the holder keeps for each.
func (p *Pile) Footprint(perRow int) int64 { return int64(2*p.Size + perRow*p.Rows) }

// Whole joins the rows, and hands them over. It lets go of each column's parts as it goes, so they are not all in
// memory twice.
func (p *Pile) Whole(schema table.Schema) *table.Batch {
	parts := make([][]*table.Column, len(schema))
	for at, batch := range p.Batches {
		for i := range parts {
			parts[i] = append(parts[i], batch.Column(i))
		}
		p.Batches[at] = batch.WithColumns(nil, nil)
	}
	columns := make([]*table.Column, len(schema))
	concat := func(i int) { columns[i], parts[i] = table.ConcatColumns(schema[i].Type, parts[i]...), nil }
	if p.Size > table.BatchBytes {
		inorder.Each(len(schema), concat)
	}
	for i := 0; p.Size <= table.BatchBytes && i < len(schema); i++ {
		concat(i)
	}
	bare := table.Concat(nil, p.Batches...)
	p.Batches = nil
	return bare.WithColumns(schema, columns)
}

// Drain hands over the batches one by one, and leaves the pile empty.
func (p *Pile) Drain(to func(*table.Batch) error) error {
	batches := p.Batches
	*p = Pile{}
	for i, batch := range batches {
		batches[i] = nil
		if err := to(batch); err != nil {
			return err
		}
	}
	return nil
}

// RowsPerBatch is about how many of the rows come to table.BatchBytes.
func (p *Pile) RowsPerBatch() int { return max(1, table.BatchBytes/max(1, p.Size/max(1, p.Rows))) }
