package spill

import (
	"context"
	"io"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// OnDisk returns a spool that keeps nothing in memory.
func OnDisk() *sdk.Spool { return &sdk.Spool{Room: func(int) bool { return false }} }

// Spool returns a spool that keeps its batches in memory for as long as the claim may grow.
func (c *Claim) Spool() *sdk.Spool {
	return &sdk.Spool{Room: func(bytes int) bool {
		fits := c.Grow(int64(bytes))
		if !fits {
			c.Grow(-int64(bytes))
		}
		return fits
	}}
}

// sequence is some of a spool's batches, in order.
type sequence struct {
	numbers []int
	size    int64 // in memory
	rows    int64
}

func (s *sequence) add(spool *sdk.Spool, batch *table.Batch) error {
	s.numbers, s.size, s.rows = append(s.numbers, spool.Batches()), s.size+int64(batch.Size()), s.rows+int64(batch.Len())
	return spool.Write(batch)
}

type sequenceReader struct {
	ctx     context.Context
	spool   *sdk.Spool
	schema  table.Schema
	numbers []int
}

func (r *sequenceReader) Schema() table.Schema { return r.schema }

func (r *sequenceReader) Next() (*table.Batch, error) {
	if len(r.numbers) == 0 {
		return nil, io.EOF
	}
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	number := r.numbers[0]
	r.numbers = r.numbers[1:]
	return r.spool.Batch(number)
}
