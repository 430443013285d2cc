package engine

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk/table"
)

const (
	samplesPerLevel = 3
	sampleCellsSize = 120
	// An exception's id is its operation's number, and then its own within that operation.
	opShift = 32
)

// tally counts one operation's exceptions. The exceptions themselves ride on their rows, so it keeps only a few.
type tally struct {
	node string
	op   uint64

	mu     sync.Mutex
	total  uint32
	counts [table.Error + 1]int64
	first  [table.Error + 1][]table.Exception
	onRows [table.Error + 1][]sighting // the first that were seen in the node's output
}

type sighting struct {
	table.Exception
	row   int64
	cells string
}

func (l *tally) raise(level table.Level, message string) table.Exception {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total++
	l.counts[level]++
	exception := table.Exception{ID: l.op<<opShift | uint64(l.total), Level: level, Message: message}
	if len(l.first[level]) < samplesPerLevel {
		l.first[level] = append(l.first[level], table.Exception{ID: exception.ID, Level: level, Message: strings.Clone(message)})
	}
	return exception
}

// claim completes the ids of the exceptions that a plugin raised, which it numbers from 1.
func (l *tally) claim(batch *table.Batch) *table.Batch {
	var claimed [][]table.Exception
	for row, list := range batch.Exceptions() {
		if !slices.ContainsFunc(list, func(e table.Exception) bool { return e.ID>>opShift == 0 }) {
			continue
		}
		if claimed == nil {
			claimed = slices.Clone(batch.Exceptions())
		}
		claimed[row] = slices.Clone(list)
		for i := range list {
			if list[i].ID>>opShift == 0 {
				claimed[row][i].ID |= l.op << opShift
			}
		}
	}
	if claimed == nil {
		return batch
	}
	return batch.WithExceptions(claimed)
}

// sight notes the rows of this tally's first exceptions, in a batch of the node's output.
func (l *tally) sight(batch *table.Batch, rowsBefore int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for row, list := range batch.Exceptions() {
		for _, e := range list {
			if e.ID>>opShift == l.op && len(l.onRows[e.Level]) < samplesPerLevel && !l.sighted(e) {
				e.Message = strings.Clone(e.Message)
				l.onRows[e.Level] = append(l.onRows[e.Level], sighting{e, rowsBefore + int64(row) + 1, rowText(batch, row)})
			}
		}
	}
}

func (l *tally) sighted(e table.Exception) bool {
	return slices.ContainsFunc(l.onRows[e.Level], func(s sighting) bool { return s.ID == e.ID })
}

func rowText(batch *table.Batch, row int) string {
	var text []byte
	for i, column := range batch.Columns() {
		if batch.Schema()[i].Unread != table.Null {
			continue
		}
		if len(text) > 0 {
			text = append(text, ", "...)
		}
		text = append(append(text, batch.Schema()[i].Name...), '=')
		// Cells are kept whole here, so that a secret in one is still recognised.
		if text = column.Value(row).AppendJSON(text); len(text) > sampleCellsSize {
			break
		}
	}
	return string(text)
}

func (l *tally) blocking() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.counts[table.Warning] + l.counts[table.Error]
}

// firstBlocking returns the earliest warning or error that it has kept, other than those seen.
func (l *tally) firstBlocking(seen idSet) (table.Exception, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := slices.DeleteFunc(slices.Concat(l.first[table.Warning], l.first[table.Error]), func(e table.Exception) bool { return seen.has(e.ID) })
	if len(kept) == 0 {
		return table.Exception{}, false
	}
	return slices.MinFunc(kept, func(a, b table.Exception) int { return cmp.Compare(a.ID, b.ID) }), true
}

// summarize returns nil if nothing was raised. The operations must have ended.
func summarize(tallies []*tally, redact func(string) string) *ExceptionReport {
	report := &ExceptionReport{}
	for _, l := range tallies {
		report.Error += l.counts[table.Error]
		report.Warning += l.counts[table.Warning]
		report.Info += l.counts[table.Info]
	}
	for _, level := range []table.Level{table.Error, table.Warning, table.Info} {
		var sightings []sighting
		for _, l := range tallies {
			sightings = append(sightings, l.onRows[level]...)
			for _, e := range l.first[level] {
				if len(l.onRows[level]) < samplesPerLevel && !l.sighted(e) {
					sightings = append(sightings, sighting{Exception: e})
				}
			}
		}
		for _, s := range sightings[:min(len(sightings), samplesPerLevel)] {
			cells := excerpt.Cut(redact(s.cells), sampleCellsSize)
			report.First = append(report.First, Sample{Level: level.String(), Message: redact(s.Message), Row: s.row, Cells: cells})
		}
	}
	if len(report.First) == 0 {
		return nil
	}
	return report
}

// idSet holds exception ids, a bit for each.
type idSet map[uint64]uint64

func (s idSet) has(id uint64) bool { return s[id/64]>>(id%64)&1 == 1 }

// add reports whether the id is new.
func (s idSet) add(id uint64) bool {
	known := s.has(id)
	s[id/64] |= 1 << (id % 64)
	return !known
}
