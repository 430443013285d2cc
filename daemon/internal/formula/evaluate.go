package formula

import (
	"slices"

	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk/table"
)

// evaluated is the first rows of a batch, and what was made of them.
type evaluated[T any] struct {
	rows    *table.Batch
	result  T
	failure any // what unwound it
}

// evaluating returns a function that is cursor.next for as many rows as do can work on at once, with what do makes of
// them. It works on several batches side by side, and may call do again with fewer rows.
func evaluating[T any](c *cursor, do func(*frame) T) func() (*table.Batch, T) {
	var ahead []evaluated[T] // of the first batches of the queue
	evaluate := func(e *evaluator, batch *table.Batch, firstRow int64) (out evaluated[T]) {
		out.rows = batch.Slice(0, e.piece(batch, firstRow, func(f *frame) { out.result = do(f) }))
		return out
	}
	isPartway := false // through the first batch of the queue
	return func() (_ *table.Batch, none T) {
		onDisk := slices.DeleteFunc(c.searches, func(x *search) bool { return x.source.onDisk == nil })
		if c.searches = nil; len(onDisk) > 0 {
			c.rehearse(onDisk, func(f *frame) { do(f) })
		}
		batch := c.peek()
		if batch == nil {
			return nil, none
		}
		if len(ahead) == 0 && !isPartway && c.isWorthSharing(batch) {
			ahead = evaluateAhead(c, evaluate)
		}
		var next evaluated[T]
		if len(ahead) > 0 && !isPartway {
			next, ahead[0] = ahead[0], evaluated[T]{}
			ahead = ahead[1:]
		} else {
			next = evaluate(&c.evaluator, batch, c.row)
		}
		if next.failure != nil {
			panic(next.failure)
		}
		isPartway = next.rows.Len() < batch.Len()
		c.skip(next.rows.Len())
		return next.rows, next.result
	}
}

func (c *cursor) isWorthSharing(batch *table.Batch) bool {
	const leastRows = 1 << 10
	return inorder.Width() > 1 && batch.Len() >= leastRows && c.rehearsed == nil && (c.pace == 0 || int(c.pace) >= batch.Len())
}

func evaluateAhead[T any](c *cursor, evaluate func(*evaluator, *table.Batch, int64) evaluated[T]) []evaluated[T] {
	c.fill(inorder.Width())
	ahead := make([]evaluated[T], min(len(c.queue), inorder.Width()))
	evaluators, firstRows := slices.Repeat([]evaluator{c.evaluator}, len(ahead)), []int64{c.row}
	for _, batch := range c.queue[:len(ahead)] {
		firstRows = append(firstRows, firstRows[len(firstRows)-1]+int64(batch.Len()))
	}
	inorder.Each(len(ahead), func(i int) {
		// It waits for its turn, so that the earliest row's failure is the one that is told.
		defer func() {
			if cause := recover(); cause != nil {
				ahead[i].failure = cause
			}
		}()
		ahead[i] = evaluate(&evaluators[i], c.queue[i], firstRows[i])
	})
	c.pace = evaluators[0].pace
	return ahead
}

// columns is evaluating for a list of expressions.
func (c *cursor) columns(nodes []*node) func() (*table.Batch, []*table.Column) {
	if len(nodes) == 0 {
		return func() (*table.Batch, []*table.Column) { return c.next(), nil }
	}
	return evaluating(c, func(f *frame) []*table.Column {
		columns := make([]*table.Column, len(nodes))
		for i, n := range nodes {
			columns[i] = f.fill(f.eval(n))
		}
		return columns
	})
}
