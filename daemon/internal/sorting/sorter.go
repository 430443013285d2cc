package sorting

import (
	"context"
	"io"
	"slices"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk/table"
)

// Key is a column to sort by.
type Key struct {
	Column     int
	Descending bool
}

// Sorter sorts a table. Rows that do not fit in the budget are sorted a pile at a time, and then merged.
type Sorter struct {
	// Limit, if not negative, says that only so many rows will be read. The others may be dropped.
	Limit int

	ctx    context.Context
	schema table.Schema
	keys   []Key
	held   *spill.Pile
	claim  *spill.Claim
	runs   *spill.Runs  // nil until the rows outgrow the budget
	worst  *table.Batch // the last row within the limit so far
}

// NewSorter starts with no rows. Close it when done.
func NewSorter(ctx context.Context, schema table.Schema, keys []Key) *Sorter {
	return &Sorter{Limit: -1, ctx: ctx, schema: schema, keys: keys, held: &spill.Pile{}, claim: spill.BudgetOf(ctx).Claim()}
}

// Write adds the next rows.
func (s *Sorter) Write(batch *table.Batch) error {
	const perRow, leastTrimmed = 24, 4096 // a row has its place and its rank, twice
	if s.worst != nil {
		batch = s.withinLimit(batch)
	}
	if s.held.Add(batch); s.Limit >= 0 && s.held.Rows/2 > max(s.Limit, leastTrimmed) {
		rows := s.held.Whole(s.schema)
		best := rows.Take(s.sort(rows)[:max(s.Limit, 1)])
		s.held, s.worst = &spill.Pile{}, best.Slice(best.Len()-1, best.Len())
		s.held.Add(best)
	}
	if s.claim.Resize(s.held.Footprint(perRow)) {
		return nil
	}
	return s.writeRun()
}

// withinLimit drops the rows whose first key is past that of the last row which is needed.
func (s *Sorter) withinLimit(batch *table.Batch) *table.Batch {
	key := s.keys[0]
	cells, bound := batch.Column(key.Column), s.worst.Column(key.Column)
	if bound.IsNull(0) {
		return batch
	}
	var kept []int32
	order := Order(cells, bound)
	for row := range batch.Len() {
		if cells.IsNull(row) {
			continue
		}
		if sign := order(row, 0); sign == 0 || (sign > 0) == key.Descending {
			kept = append(kept, int32(row))
		}
	}
	return batch.Take(kept)
}

func (s *Sorter) sort(rows *table.Batch) []int32 {
	columns, descending := make([]*table.Column, len(s.keys)), make([]bool, len(s.keys))
	for i, key := range s.keys {
		columns[i], descending[i] = rows.Column(key.Column), key.Descending
	}
	return Rows(s.ctx, columns, descending)
}

// compareRows orders row i of a and row j of b by some keys.
func compareRows(keys []Key, a *table.Batch, i int, b *table.Batch, j int) (sign int) {
	for k := 0; k < len(keys) && sign == 0; k++ {
		sign = compareCells(a.Column(keys[k].Column), i, b.Column(keys[k].Column), j, keys[k].Descending)
	}
	return sign
}

func (s *Sorter) writeRun() error {
	if s.runs == nil {
		compare := func(a *table.Batch, i int, b *table.Batch, j int) int { return compareRows(s.keys, a, i, b, j) }
		s.runs = spill.NewRuns(s.ctx, s.schema, spill.Order{Compare: compare, Sort: s.sort})
	}
	return table.Each(s.sortHeld(len(s.schema)), s.runs.Begin().Write)
}

// HasSpilled reports whether the rows go through the disk.
func (s *Sorter) HasSpilled() bool { return s.runs != nil }

// Sorted returns the rows in order. They need have only so many of the columns. Nothing may be written afterwards.
func (s *Sorter) Sorted(width int) (table.Reader, error) {
	if s.runs == nil {
		return s.sortHeld(width), nil
	}
	if err := s.writeRun(); err != nil {
		return nil, err
	}
	return s.runs.Merge()
}

func (s *Sorter) sortHeld(width int) table.Reader {
	columns := make([]*table.Column, len(s.schema))
	inorder.Each(len(s.keys), func(k int) {
		at := s.keys[k].Column
		if slices.IndexFunc(s.keys, func(key Key) bool { return key.Column == at }) < k {
			return
		}
		parts := make([]*table.Column, len(s.held.Batches))
		for i, batch := range s.held.Batches {
			parts[i] = batch.Column(at)
		}
		columns[at] = table.ConcatColumns(s.schema[at].Type, parts...)
	})
	order := s.sort(table.NewBatch(s.schema, columns, s.held.Rows))
	if s.Limit >= 0 {
		order = order[:min(len(order), s.Limit)]
	}
	return &inOrder{sorter: s, rows: arrange(s.held, s.schema[:width], order)}
}

// Close lets go of the rows.
func (s *Sorter) Close() {
	s.claim.Release()
	if s.runs != nil {
		s.runs.Close()
	}
}

// inOrder makes several chunks at once.
type inOrder struct {
	sorter *Sorter
	rows   *arrangement
	given  int // chunks
	ready  []*table.Batch
}

func (r *inOrder) Schema() table.Schema { return r.rows.schema }

func (r *inOrder) Next() (*table.Batch, error) {
	if err := r.sorter.ctx.Err(); err != nil {
		return nil, err
	}
	if len(r.ready) == 0 {
		chunks := make([][]*table.Batch, min(inorder.Width(), r.rows.chunks()-r.given))
		inorder.Each(len(chunks), func(i int) { chunks[i] = r.rows.chunk(r.given + i) })
		r.ready, r.given = slices.Concat(chunks...), r.given+len(chunks)
	}
	if len(r.ready) == 0 {
		r.rows.parts = nil
		r.sorter.claim.Release()
		return nil, io.EOF
	}
	batch := r.ready[0]
	r.ready[0], r.ready = nil, r.ready[1:]
	return batch, nil
}
