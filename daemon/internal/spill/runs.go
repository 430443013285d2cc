package spill

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const (
	// A merge holds one piece of each run, so these two bound its memory.
	pieceBytes = 96 << 10
	mostMerged = 256
)

// Order is an order of rows.
type Order struct {
	// Compare orders row i of a and row j of b, as cmp.Compare does.
	Compare func(a *table.Batch, i int, b *table.Batch, j int) int
	// Sort returns a batch's rows in that order, with ties as they are.
	Sort func(*table.Batch) []int32
}

// ByPosition orders rows by their last column, which is an int.
var ByPosition = Order{
	Compare: func(a *table.Batch, i int, b *table.Batch, j int) int {
		return cmp.Compare(Positions(a)[i], Positions(b)[j])
	},
	Sort: func(rows *table.Batch) []int32 { return stableOrder(Positions(rows)) },
}

// Runs holds sorted runs of rows on disk, and merges them. Equal rows come in the order in which their runs began.
type Runs struct {
	ctx    context.Context
	schema table.Schema
	order  Order

	mu    sync.Mutex
	spool *sdk.Spool
	runs  []*run
}

// NewRuns starts with no runs. Close it when done.
func NewRuns(ctx context.Context, schema table.Schema, order Order) *Runs {
	return &Runs{ctx: ctx, schema: schema, order: order, spool: OnDisk()}
}

// Begin starts a run, whose rows must be written in order. Several may be written at once.
func (r *Runs) Begin() table.Writer {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs = append(r.runs, &run{of: r})
	return r.runs[len(r.runs)-1]
}

type run struct {
	of *Runs
	sequence
}

func (r *run) Write(batch *table.Batch) error {
	r.of.mu.Lock()
	defer r.of.mu.Unlock()
	step := max(1, batch.Len()*pieceBytes/max(batch.Size(), 1))
	for start := 0; start < batch.Len(); start += step {
		if err := r.add(r.of.spool, batch.Slice(start, min(start+step, batch.Len()))); err != nil {
			return err
		}
	}
	return r.of.ctx.Err()
}

// Merge returns every row in order. Nothing may be written afterwards.
func (r *Runs) Merge() (table.Reader, error) {
	r.runs = slices.DeleteFunc(r.runs, func(r *run) bool { return r.rows == 0 })
	for len(r.runs) > mostMerged {
		groups := slices.Chunk(r.runs, mostMerged)
		r.runs = nil
		for group := range groups {
			merged, err := r.merge(group)
			if err != nil {
				return nil, err
			}
			if err := table.Each(merged, r.Begin().Write); err != nil {
				return nil, err
			}
		}
	}
	return r.merge(r.runs)
}

// Close removes the rows from disk.
func (r *Runs) Close() { r.spool.Close() }

func (r *Runs) merge(runs []*run) (table.Reader, error) {
	heads := make([]*head, len(runs))
	for number, run := range runs {
		heads[number] = &head{rest: &sequenceReader{r.ctx, r.spool, r.schema, run.numbers}}
		if err := heads[number].advance(); err != nil {
			return nil, err
		}
	}
	return &merger{r.schema, r.order, heads}, nil
}

// head is the next row of one run.
type head struct {
	rest    table.Reader
	piece   *table.Batch
	row     int
	rowSize int
}

func (h *head) advance() (err error) {
	if h.piece, err = h.rest.Next(); err == nil {
		h.row, h.rowSize = 0, 1+h.piece.Size()/h.piece.Len()
	}
	return err
}
