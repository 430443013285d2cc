package spill

import (
	"context"

	"github.com/weft/weft/sdk/table"
)

// Buffer holds a table to be read once, later: in memory while there is room, and the rest on disk.
type Buffer struct {
	claim    *Claim
	inMemory []*table.Batch
	file     File
	onDisk   sequence
	rest     sequenceReader
}

// NewBuffer starts an empty buffer. Close it when done.
func NewBuffer(ctx context.Context, budget *Budget, schema table.Schema) *Buffer {
	b := &Buffer{claim: budget.Claim()}
	b.rest = sequenceReader{ctx: ctx, file: &b.file, schema: schema}
	return b
}

// Write adds rows. All are written before any is read.
func (b *Buffer) Write(batch *table.Batch) error {
	if b.onDisk.extents == nil {
		if b.claim.Grow(int64(batch.Size())) {
			b.inMemory = append(b.inMemory, batch)
			return nil
		}
		b.claim.Grow(-int64(batch.Size()))
	}
	err := b.onDisk.add(&b.file, batch)
	b.rest.extents = b.onDisk.extents
	return err
}

// Schema returns the columns.
func (b *Buffer) Schema() table.Schema { return b.rest.schema }

// Next returns the next batch, or io.EOF.
func (b *Buffer) Next() (*table.Batch, error) {
	if len(b.inMemory) == 0 {
		return b.rest.Next()
	}
	batch := b.inMemory[0]
	b.inMemory[0], b.inMemory = nil, b.inMemory[1:]
	b.claim.Grow(-int64(batch.Size()))
	return batch, nil
}

// Close lets go of the rows.
func (b *Buffer) Close() {
	b.claim.Release()
	b.file.Close()
}
