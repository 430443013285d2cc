package formula

import (
	"context"
	"errors"

	"github.com/weft/weft/sdk/table"
)

// The limits on memory. The manual states them, and so do the messages.
const (
	maxTextBytes   = 64 << 20  // one text that a function makes
	maxRowBytes    = 512 << 20 // what is live while one row is evaluated, and one row of the row set
	maxCachedBytes = 256 << 20 // constants that are kept; others are computed again
	smallConstant  = 64        // bytes of a constant that is always kept
	maxPieceBytes  = 32 << 20  // what is live while several rows are evaluated, before they are split
	maxPieceRows   = 1 << 16
)

const rowTooLarge overLimit = "this takes more than 512 MiB for a single row"

var errTextTooLong = errors.New("the text would be longer than the limit of 64 MiB")

// meter counts the bytes that are live in one evaluation. Whatever can make much more than it was given reserves that
// first, so too large a piece of work is given up, and split, before it is allocated.
type meter struct {
	ctx               context.Context
	used, limit, peak int
	divisible         bool // a piece of several rows is under way
	fetched           *fetched
	scanned           []*finder
}

func (m *meter) poll() { interrupt(m.ctx.Err()) }

// afford unwinds unless there is room for that many more bytes.
func (m *meter) afford(bytes int) {
	if m.peak = max(m.peak, m.used+bytes); m.used+bytes > m.limit {
		panic(rowTooLarge)
	}
}

func (m *meter) reserve(bytes int) {
	m.afford(bytes)
	m.used += bytes
}

// pace is how many rows to try at once. It follows what the last piece needed.
type pace int

// piece calls do for as many of the rows that are left as fit in memory, and returns how many that was.
// do may be cut short and called again with fewer. A row fails only on its own, so whether it does cannot depend on
// the rows beside it.
func (m *meter) piece(p *pace, left int, do func(n int)) int {
	if m.divisible {
		do(left)
		return left
	}
	if *p == 0 {
		*p = maxPieceRows
	}
	for {
		n, before, peak := min(int(*p), left), m.used, m.peak
		m.peak = before
		if n == 1 {
			do(1)
		} else if !m.attempt(n, do) {
			*p, m.used, m.peak = pace(n/2), before, peak
			continue
		}
		if m.peak-before < maxPieceBytes/4 {
			*p = min(*p*2, maxPieceRows)
		}
		m.peak = max(m.peak, peak)
		return n
	}
}

func (m *meter) attempt(n int, do func(n int)) (fitted bool) {
	limit := m.limit
	m.divisible, m.limit = true, min(limit, m.used+maxPieceBytes)
	defer func() {
		m.divisible, m.limit = false, limit
		if cause := recover(); cause != nil && cause != rowTooLarge {
			panic(cause)
		}
	}()
	do(n)
	return true
}

// evaluator applies one statement, or one lone expression, to batches.
type evaluator struct {
	ctx     context.Context
	whole   site
	pace    pace
	fetched *fetched // nil unless the statement has been rehearsed
}

// piece calls do with a frame of the first rows of batch, and returns their number.
// It unwinds with the failure of the first of them that has a fault.
func (e *evaluator) piece(batch *table.Batch, firstRow int64, do func(*frame)) int {
	defer func() {
		if cause := recover(); cause == rowTooLarge {
			panic(e.whole.failure(firstRow, "%s", cause))
		} else if cause != nil {
			panic(cause)
		}
	}()
	m := &meter{ctx: e.ctx, limit: maxRowBytes, fetched: e.fetched}
	return m.piece(&e.pace, batch.Len(), func(n int) {
		f := &frame{meter: m, n: n, batch: batch.Slice(0, n), firstRow: firstRow}
		do(f)
		for row, fault := range f.faults {
			if fault != nil && !m.isRehearsal() {
				panic(fault.failure(firstRow+int64(row), "%v", fault.err))
			}
		}
	})
}

// once evaluates a node that reads no row.
func (e *evaluator) once(n *node) (v table.Value) {
	e.piece(table.NewBatch(nil, nil, 1), noRow, func(f *frame) { v = f.eval(n).Value(0) })
	return v
}
