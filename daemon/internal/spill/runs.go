package spill

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weft/weft/sdk/table"
)

const (
	// A merge holds one piece of each run, so these two bound its memory.
	pieceBytes = 96 << 10
	mostMerged = 256
)

// Compare orders row i of a and row j of b, as cmp.Compare does.
type Compare func(a *table.Batch, i int, b *table.Batch, j int) int

// ByPosition orders rows by their last column, which is an int. Being nil, it lets a merge compare without a call.
var ByPosition Compare

// Runs holds sorted runs of rows on disk, and merges them. Equal rows keep the order in which they were written.
type Runs struct {
	ctx     context.Context
	schema  table.Schema
	compare Compare
	file    File
	runs    []sequence
	ended   bool
}

// NewRuns starts with no runs. Close it when done.
func NewRuns(ctx context.Context, schema table.Schema, compare Compare) *Runs {
	return &Runs{ctx: ctx, schema: schema, compare: compare, ended: true}
}

// Write adds rows to the current run. None may sort before one that it already has.
func (r *Runs) Write(batch *table.Batch) error {
	step := max(1, batch.Len()*pieceBytes/max(batch.Size(), 1))
	for start := 0; start < batch.Len(); start += step {
		if r.ended {
			r.runs, r.ended = append(r.runs, sequence{}), false
		}
		if err := r.runs[len(r.runs)-1].add(&r.file, batch.Slice(start, min(start+step, batch.Len()))); err != nil {
			return err
		}
	}
	return r.ctx.Err()
}

// EndRun makes the next rows start a new run.
func (r *Runs) EndRun() { r.ended = true }

// Merge returns every row in order. Nothing may be written afterwards.
func (r *Runs) Merge() (table.Reader, error) {
	for len(r.runs) > mostMerged {
		groups := slices.Chunk(r.runs, mostMerged)
		r.runs = nil
		for group := range groups {
			r.EndRun()
			merged, err := r.merge(group)
			if err != nil {
				return nil, err
			}
			if err := table.Each(merged, r.Write); err != nil {
				return nil, err
			}
		}
	}
	return r.merge(r.runs)
}

// Close removes the rows from disk.
func (r *Runs) Close() { r.file.Close() }

func (r *Runs) merge(runs []sequence) (table.Reader, error) {
	m := &merger{schema: r.schema, compare: r.compare}
	for number, run := range runs {
		h := &head{number: number, rest: &sequenceReader{r.ctx, &r.file, r.schema, run.extents}, taking: -1}
		if err := h.advance(); err != nil {
			return nil, err
		}
		m.heap = append(m.heap, m.place(h))
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.sink(i)
	}
	return m, nil
}

// head is the next row of one run.
type head struct {
	number  int
	rest    table.Reader
	piece   *table.Batch
	row     int
	rowSize int
	taking  int // the stretch of piece that the batch being merged is taking rows from, or -1
}

func (h *head) advance() (err error) {
	if h.piece, err = h.rest.Next(); err == nil {
		h.row, h.rowSize, h.taking = 0, 1+h.piece.Size()/h.piece.Len(), -1
	}
	return err
}

type merger struct {
	schema  table.Schema
	compare Compare
	heap    []place
}

// place is a head in the heap. Its position, when rows are merged by that, is copied here to be close at hand.
type place struct {
	position int64
	*head
}

type stretch struct {
	piece      *table.Batch
	start, end int
}

func (m *merger) Schema() table.Schema { return m.schema }

// Next settles the order of a batch's worth of rows first, and then moves their cells a column at a time.
func (m *merger) Next() (*table.Batch, error) {
	if len(m.heap) == 0 {
		return nil, io.EOF
	}
	var stretches []stretch
	var order []int32 // at first each row's stretch, and then its place in all of them end to end
	for size := 0; size < table.BatchBytes && len(m.heap) > 0; m.sink(0) {
		h := m.heap[0].head
		if h.taking < 0 {
			h.taking, stretches = len(stretches), append(stretches, stretch{h.piece, h.row, h.row})
		}
		stretches[h.taking].end++
		order, size = append(order, int32(h.taking)), size+h.rowSize
		var err error
		if h.row++; h.row == h.piece.Len() {
			err = h.advance()
		}
		switch {
		case err == nil:
			m.heap[0] = m.place(h)
		case errors.Is(err, io.EOF):
			m.heap[0], m.heap = m.heap[len(m.heap)-1], m.heap[:len(m.heap)-1]
		default:
			return nil, err
		}
	}
	for _, h := range m.heap {
		h.taking = -1
	}
	pieces, next := make([]*table.Batch, len(stretches)), make([]int32, len(stretches)+1)
	for i, s := range stretches {
		pieces[i], next[i+1] = s.piece.Slice(s.start, s.end), next[i]+int32(s.end-s.start)
	}
	for i, from := range order {
		order[i], next[from] = next[from], next[from]+1
	}
	return table.Concat(m.schema, pieces...).Take(order), nil
}

func (m *merger) place(h *head) place {
	if m.compare != nil {
		return place{head: h}
	}
	return place{h.piece.Column(len(m.schema) - 1).Ints()[h.row], h}
}

func (m *merger) before(a, b place) bool {
	if a.position != b.position {
		return a.position < b.position
	}
	return m.winsTie(a.head, b.head)
}

func (m *merger) winsTie(a, b *head) bool {
	order := 0
	if m.compare != nil {
		order = m.compare(a.piece, a.row, b.piece, b.row)
	}
	return order < 0 || (order == 0 && a.number < b.number)
}

// sink restores the heap below position i. container/heap would cost an interface call for each comparison.
func (m *merger) sink(i int) {
	for child := 2*i + 1; child < len(m.heap); i, child = child, 2*child+1 {
		if child+1 < len(m.heap) && m.before(m.heap[child+1], m.heap[child]) {
			child++
		}
		if !m.before(m.heap[child], m.heap[i]) {
			return
		}
		m.heap[i], m.heap[child] = m.heap[child], m.heap[i]
	}
}
