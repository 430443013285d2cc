package formula

import (
	"bytes"
	"slices"
	"sync"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// search is one call of find, findAll or findAsOf.
type search struct {
	source *source
	keys   []int // the columns that must match
	all    bool  // every match is wanted, and not only the first
	asOf   *asOf

	whole    *finder        // of a table in memory
	shuffled *spill.Shuffle // of one on disk, once it has been needed
}

func (c *call) newSearch(s *source) *search {
	x := &search{source: s}
	s.searches, c.searches = append(s.searches, x), append(c.searches, x)
	return x
}

// twin returns an earlier search that can share its index with this one, or nil.
func (x *search) twin() *search {
	for _, other := range x.source.searches {
		if other == x {
			break
		}
		if x.asOf == nil && other.asOf == nil && slices.Equal(x.keys, other.keys) {
			return other
		}
	}
	return nil
}

// ready is called once the table has been read.
func (x *search) ready(m *meter) {
	switch twin := x.twin(); {
	case twin != nil:
		x.whole = twin.whole
	case x.source.onDisk != nil && x.asOf != nil:
		x.asOf.checkTimes(m)
		fallthrough
	default:
		x.whole = x.newFinder(m, x.source.rows)
	}
}

// finder answers a search from rows in memory: all of its table's, or at least those that the probes at hand match.
type finder struct {
	source  *source
	rows    *table.Batch
	numbers []int64 // in the table, rising; nil if the rows are all of it
	index   *table.Index
	line    timeline // for findAsOf, whose index gives places in it

	// Statements that look up the same keys follow each other batch by batch, and to compare keys costs far less than
	// to probe them, however they were computed.
	mu     sync.Mutex
	recent [maxProbes]probe
	oldest int
}

const (
	maxProbes     = 4
	maxProbeBytes = 2 * table.BatchBytes
)

type probe struct {
	keys []*table.Column
	rows *table.Column
}

func (x *search) keysOf(rows *table.Batch) []*table.Column {
	parts := make([]*table.Column, len(x.keys))
	for i, position := range x.keys {
		parts[i] = x.source.columnOf(rows, position)
	}
	return parts
}

func (x *search) newFinder(m *meter, rows *table.Batch) *finder {
	f, parts := &finder{source: x.source, rows: rows}, x.keysOf(rows)
	if x.asOf != nil && !x.asOf.isEmpty() {
		f.line = x.asOf.timelineOf(m, rows)
		for i, part := range parts {
			parts[i] = part.Take(f.line.rows)
		}
	}
	if len(parts) > 0 {
		f.index = table.NewIndex(parts...)
	}
	return f
}

// matches returns a function that gives those of a finder's rows that one of the probes matches.
func (x *search) matches(f *finder, probes []*table.Column) func(probe int) []int32 {
	if x.asOf != nil {
		return f.latest(probes[:len(x.keys)], probes[len(x.keys)])
	}
	found := f.index.Find(probes...)
	return func(probe int) []int32 {
		rows := f.index.Rows(found[probe])
		if !x.all {
			return rows[:min(len(rows), 1)]
		}
		return rows
	}
}

// number returns the table's number for one of the finder's rows.
func (f *finder) number(row int32) int64 {
	if f.numbers == nil || row < 0 {
		return int64(row)
	}
	return f.numbers[row]
}

// numbered returns the table's numbers for the finder's rows, with null for -1.
func (f *finder) numbered(rows []int32) *table.Column {
	numbers, nulls := make([]int64, len(rows)), make([]bool, len(rows))
	for i, row := range rows {
		numbers[i], nulls[i] = f.number(row), row < 0
	}
	return table.NewInts(table.Int, numbers, nulls)
}

// first returns the number of the first row that each key matches, or null.
func (f *finder) first(keys []*table.Column) *table.Column {
	f.mu.Lock()
	recent := f.recent
	f.mu.Unlock()
	for _, p := range recent {
		if slices.EqualFunc(p.keys, keys, sameCells) {
			return p.rows
		}
	}
	rows, size := f.numbered(f.index.First(keys...)), 0
	for _, key := range keys {
		size += key.Size()
	}
	if size <= maxProbeBytes {
		f.mu.Lock()
		f.recent[f.oldest], f.oldest = probe{keys, rows}, (f.oldest+1)%maxProbes
		f.mu.Unlock()
	}
	return rows
}

// sameCells is true only of columns with the same cells, but need not be true of all such.
func sameCells(a, b *table.Column) bool {
	switch {
	case a == b:
		return true
	case a.Type() != b.Type() || a.Len() != b.Len() || !slices.Equal(a.Nulls(), b.Nulls()):
		return false
	case a.Type() == table.Text:
		return slices.Equal(a.Offsets(), b.Offsets()) && bytes.Equal(textBytes(a), textBytes(b))
	}
	return (a.Type() == table.Int || a.Type().IsTime()) && slices.Equal(a.Ints(), b.Ints())
}

func textBytes(texts *table.Column) []byte {
	return texts.Data()[texts.Offsets()[0]:texts.Offsets()[texts.Len()]]
}
