package engine

import (
	"context"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// window is how many batches a producer may be ahead of its fastest reader. They are never spilled.
const window = 4

// stream is one table on its way from one writer to any number of cursors. It keeps each batch until every cursor
// has passed it: in memory within the run's budget, and on disk past that.
type stream struct {
	flow   *flow
	budget *spill.Budget

	schema    table.Schema
	announced bool
	verdict   *verdict // nil until the table has ended
	rows      int64

	entries []entry
	first   int // the position of entries[0]
	spilled int // the position before which no entry is in memory
	cursors map[*cursor]bool
	disk    *sdk.Spool
}

type entry struct {
	batch  *table.Batch // nil once spilled
	size   int64
	onDisk int // its number there
}

// newStreams makes the streams of one producer.
func (r *run) newStreams(names []string) map[string]*stream {
	shared, streams := new(flow), map[string]*stream{}
	for _, name := range names {
		streams[name] = &stream{flow: shared, budget: r.budget, cursors: map[*cursor]bool{}, disk: spill.OnDisk()}
	}
	return streams
}

func (s *stream) head() int { return s.first + len(s.entries) }

// announce reports false if the columns were announced before.
func (s *stream) announce(schema table.Schema) bool {
	s.flow.mu.Lock()
	defer s.flow.mu.Unlock()
	if s.announced {
		return false
	}
	s.schema, s.announced = schema, true
	s.flow.wake()
	return true
}

func (s *stream) write(ctx context.Context, batch *table.Batch, clocks []*clock) error {
	size := int64(batch.Size())
	s.flow.mu.Lock()
	defer s.flow.mu.Unlock()
	if err := s.flow.await(ctx, waitOptions{clocks: clocks}, s.hasRoom); err != nil {
		return err
	}
	s.rows += int64(batch.Len())
	s.entries = append(s.entries, entry{batch: batch, size: size})
	s.budget.Add(size)
	s.trim()
	for s.budget.Exceeded() && s.spilled < s.head()-window {
		if err := s.spillOldest(); err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) hasRoom() bool {
	for c := range s.cursors {
		if s.head()-c.position < window {
			return true
		}
	}
	return len(s.cursors) == 0 || s.flow.isWanted()
}

// spillOldest lets go of the lock while it writes, so that readers carry on.
func (s *stream) spillOldest() error {
	position := s.spilled
	batch := s.entries[position-s.first].batch
	s.flow.mu.Unlock()
	onDisk := s.disk.Batches()
	err := s.disk.Write(batch)
	s.flow.mu.Lock()
	if err != nil {
		return err
	}
	if position >= s.first {
		s.budget.Add(-s.entries[position-s.first].size)
		s.entries[position-s.first], s.spilled = entry{onDisk: onDisk}, position+1
	}
	return nil
}

func (s *stream) end(v *verdict) {
	s.flow.mu.Lock()
	defer s.flow.mu.Unlock()
	s.verdict = v
	s.trim()
}

// trim drops what no cursor can read any more.
func (s *stream) trim() {
	slowest := s.head()
	for c := range s.cursors {
		slowest = min(slowest, c.position)
	}
	for ; s.first < slowest; s.first++ {
		s.budget.Add(-s.entries[0].size)
		s.entries[0] = entry{}
		s.entries = s.entries[1:]
	}
	s.spilled = max(s.spilled, s.first)
	if s.verdict != nil && len(s.cursors) == 0 {
		s.disk.Close()
	}
	s.flow.wake()
}

// awaitEnd returns the table's verdict and its number of rows.
func (s *stream) awaitEnd(ctx context.Context, how waitOptions) (*verdict, int64, error) {
	s.flow.mu.Lock()
	defer s.flow.mu.Unlock()
	err := s.flow.await(ctx, how, func() bool { return s.verdict != nil })
	return s.verdict, s.rows, err
}

// open returns a cursor at the first row. Nothing may have been written yet, or another cursor must be there.
func (s *stream) open() *cursor {
	s.flow.mu.Lock()
	defer s.flow.mu.Unlock()
	c := &cursor{stream: s}
	s.cursors[c] = true
	return c
}

// cursor is one reader's place in a stream.
type cursor struct {
	stream   *stream
	position int
}

// awaitSchema also returns the verdict, if there is one yet.
func (c *cursor) awaitSchema(ctx context.Context, how waitOptions) (table.Schema, *verdict, error) {
	s := c.stream
	s.flow.mu.Lock()
	defer s.flow.mu.Unlock()
	err := s.flow.await(ctx, how, func() bool { return s.announced || s.verdict != nil })
	return s.schema, s.verdict, err
}

// next returns the next batch, which is nil past the last, and the verdict if there is one yet.
func (c *cursor) next(ctx context.Context, how waitOptions) (*table.Batch, *verdict, error) {
	s := c.stream
	s.flow.mu.Lock()
	defer s.flow.mu.Unlock()
	if err := s.flow.await(ctx, how, func() bool { return c.position < s.head() || s.verdict != nil }); err != nil {
		return nil, nil, err
	}
	if !s.cursors[c] {
		return nil, nil, context.Canceled
	}
	if c.position == s.head() {
		return nil, s.verdict, nil
	}
	e := s.entries[c.position-s.first]
	if e.batch == nil {
		var err error
		s.flow.mu.Unlock()
		e.batch, err = s.disk.Batch(e.onDisk)
		s.flow.mu.Lock()
		if err != nil {
			return nil, nil, err
		}
	}
	c.position++
	s.trim()
	return e.batch, s.verdict, nil
}

func (c *cursor) close() {
	c.stream.flow.mu.Lock()
	defer c.stream.flow.mu.Unlock()
	delete(c.stream.cursors, c)
	c.stream.trim()
}
