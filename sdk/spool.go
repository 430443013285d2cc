package sdk

import (
	"bufio"
	"context"
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/sdk/table"
)

// Spool keeps batches of any schemas for later: some in memory, and the rest in a temporary file that has no name.
// The zero Spool is ready. One goroutine may write while others read. Close it when done.
type Spool struct {
	// Room reports whether a batch of that size may stay in memory. Without it, the first 4 MiB do.
	Room func(bytes int) bool

	mu        sync.RWMutex
	batches   []spooled
	rows      int64
	heldBytes int
	file      *scratch.File
	fileBytes int64
}

type spooled struct {
	held       *table.Batch // nil if it is on disk
	schema     table.Schema
	from, size int64
	firstRow   int64
}

// Write adds a batch.
func (s *Spool) Write(batch *table.Batch) error { return s.write(batch, false) }

// write copies a batch that is only lent, if it is to stay in memory.
func (s *Spool) write(batch *table.Batch, isLent bool) (err error) {
	entry := spooled{schema: batch.Schema(), firstRow: s.rows}
	if s.hasRoom(batch) {
		if entry.held = batch; isLent {
			entry.held = table.Concat(batch.Schema(), batch, batch.Slice(0, 0))
		}
	} else if entry.from, entry.size, err = s.spill(batch); err != nil {
		return Failf("io", "rows did not fit in memory, and cannot be kept on disk: %v; make room, set TMPDIR to another folder, or allow more memory", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.batches) - 1; last >= 0 && slices.Equal(s.batches[last].schema, entry.schema) {
		entry.schema = s.batches[last].schema
	}
	s.batches, s.rows = append(s.batches, entry), s.rows+int64(batch.Len())
	return nil
}

func (s *Spool) hasRoom(batch *table.Batch) bool {
	const usual, perColumn = 4 << 20, 256
	size := batch.Size() + perColumn*(1+len(batch.Schema()))
	if s.Room != nil {
		return s.Room(size)
	}
	s.heldBytes += size
	return s.heldBytes-size < usual
}

func (s *Spool) spill(batch *table.Batch) (from, size int64, err error) {
	if s.file == nil {
		if s.file, err = scratch.Create(); err != nil {
			return 0, 0, err
		}
	}
	size, err = arrowio.Write(s.file, batch)
	s.fileBytes += size
	return s.fileBytes - size, size, err
}

// Len returns the number of rows.
func (s *Spool) Len() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.rows
}

// Batches returns the number of batches.
func (s *Spool) Batches() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.batches)
}

// Batch returns a batch by its number, from 0.
func (s *Spool) Batch(number int) (*table.Batch, error) { return s.read(number, nil) }

func (s *Spool) read(number int, lender *arena.Arena) (*table.Batch, error) {
	s.mu.RLock()
	entry := s.batches[number]
	s.mu.RUnlock()
	if entry.held != nil {
		return entry.held, nil
	}
	batch, err := arrowio.ReadIn(lender, bufio.NewReader(io.NewSectionReader(s.file, entry.from, entry.size)), entry.schema)
	if err != nil {
		return nil, Failf("io", "cannot read spilled rows back: %v", err)
	}
	return batch, nil
}

// Find returns the number of the batch that has a row, and of that batch's first row.
func (s *Spool) Find(row int64) (number int, firstRow int64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	number = sort.Search(len(s.batches), func(i int) bool { return s.batches[i].firstRow > row }) - 1
	return number, s.batches[number].firstRow
}

// Each gives the batches in order, as often as it is called.
func (s *Spool) Each(do func(*table.Batch) error) error {
	return table.Each(s.Reader(context.Background(), nil), do)
}

// Reader reads the batches, which must all have that schema, from the first until ctx ends.
func (s *Spool) Reader(ctx context.Context, schema table.Schema) table.Reader {
	return &spoolReader{ctx: ctx, spool: s, schema: schema}
}

type spoolReader struct {
	ctx    context.Context
	spool  *Spool
	schema table.Schema
	next   int
}

func (r *spoolReader) Schema() table.Schema { return r.schema }

func (r *spoolReader) Next() (*table.Batch, error) {
	if r.next == r.spool.Batches() {
		return nil, io.EOF
	}
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	r.next++
	return r.spool.Batch(r.next - 1)
}

// drain is a last [Spool.Each]. It reads each batch into the lender, which may be nil, in place of the one before.
func (s *Spool) drain(lender *arena.Arena, do func(*table.Batch) error) error {
	const discardStep = 8 << 20
	var discarded int64
	for number, entry := range s.batches {
		lender.Reset()
		batch, err := s.read(number, lender)
		if err != nil {
			return err
		}
		s.batches[number].held = nil
		// What comes of these rows is likely being written to disk, and can have their room.
		if read := entry.from + entry.size; read-discarded >= discardStep {
			discarded = read - read%discardStep
			s.file.Discard(discarded)
		}
		if err := do(batch); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the rows that are on disk. It may be called again.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed
	}
}
