package formula

import (
	"cmp"
	"errors"
	"io"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// maxWork limits a formula's statements times its columns, since each statement has a schema of its own.
const maxWork = 10_000_000

// step gives a statement's next batch, which may be empty, or nil at the end.
type step func() *table.Batch

// stage is a statement at work: a table that pulls its rows from the statement before.
type stage struct {
	schema table.Schema
	whole  site
	in     *cursor
	step   step
}

// pipeline takes what is wanted after each statement.
func (b *binder) pipeline(rows table.Reader, statements []*syntax.Node, wanted []sdk.Wanted) table.Reader {
	for len(statements) > 0 {
		b.wanted, b.searches, b.following = wanted[len(wanted)-len(statements)], nil, nil
		if len(statements) > 1 {
			b.following = statements[1]
		}
		n, fn := statements[0], calledBy(statements[0], statementFunctions)
		b.whole = site{Span: n.Mark, line: n.Line}
		b.variables, b.writes, b.written, b.noted, b.rowCount = nil, nil, nil, "", nil
		in := &cursor{evaluator: evaluator{ctx: b.ctx, whole: b.whole}, input: rows, held: &b.held}
		s, taken := &stage{whole: b.whole, in: in}, 1
		switch b.addWork(); {
		case appendsRows(n):
			// A run of them is one Union: widening two tables at a time could give other texts.
			for taken < len(statements) && appendsRows(statements[taken]) {
				taken++
			}
			joined := &syntax.Node{Mark: n.Mark}
			for _, next := range statements[:taken] {
				joined.Args = append(joined.Args, next.Args...)
			}
			s.step = fn.stage(b.newCall(joined, fn.name), in)
		case fn.stage != nil:
			s.step = fn.stage(b.bindCall(n, fn), in)
		default:
			s.step = b.writing(n, in)
		}
		b.equip(in)
		s.schema = b.schema
		rows, statements = s, statements[taken:]
	}
	return rows
}

// equip gives a cursor what the expressions that have been bound for it need.
func (b *binder) equip(in *cursor) {
	if !in.isEquipped {
		in.isEquipped, in.total, in.searches, b.searches = true, b.rowCount, b.searches, nil
	}
}

// runNow is for a statement whose columns depend on its rows. The statements after it are bound once it has read them.
func (b *binder) runNow(in *cursor, read func()) {
	b.equip(in)
	b.loadTables()
	b.tables = nil // later statements may want other columns of them
	if _, err := (&stage{whole: b.whole, in: in, step: func() *table.Batch { read(); return nil }}).Next(); !errors.Is(err, io.EOF) {
		interrupt(err)
	}
}

// cursorOver returns one that reads what a first part of the statement gives.
func (b *binder) cursorOver(first *cursor, schema table.Schema, rows step) *cursor {
	return &cursor{evaluator: evaluator{ctx: b.ctx, whole: b.whole}, held: &b.held, input: &stage{schema, b.whole, first, rows}}
}

func (b *binder) addWork() {
	if b.work += len(b.schema); b.work > maxWork {
		panic(overLimit("the formula's statements times its columns come to more than 10 million; split it over several nodes"))
	}
}

func (s *stage) Schema() table.Schema { return s.schema }

func (s *stage) Next() (batch *table.Batch, err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		batch, err = nil, s.whole.unwound(cause)
		// Each statement applies to all rows before the next begins, so an earlier one's failure comes first,
		// on however late a row.
		if _, own := cause.(*sdk.Failure); own && !s.in.ended {
			if earlier := table.Each(s.in.input, func(*table.Batch) error { return s.in.ctx.Err() }); earlier != nil {
				err = earlier
			}
		}
	}()
	for {
		if batch = s.step(); batch == nil {
			return nil, io.EOF
		} else if batch.Len() > 0 {
			return batch, nil
		}
	}
}

// cursor is a statement's place in its input.
type cursor struct {
	evaluator
	input table.Reader
	held  *holdings
	queue []*table.Batch
	row   int64  // the number of rows that have been passed
	total *int64 // if set, the whole input is read and counted before the first row is given
	ended bool

	isEquipped bool
	searches   []*search // until the first evaluation
	rehearsed  step      // in place of the input, once that has ended
}

// peek returns the next rows, or nil at the end.
func (c *cursor) peek() *table.Batch {
	if c.total != nil {
		c.count()
	}
	c.fill(1)
	if len(c.queue) == 0 && c.rehearsed != nil {
		if batch := c.rehearsed(); batch != nil {
			c.queue = append(c.queue, batch)
		}
	}
	if len(c.queue) == 0 {
		return nil
	}
	return c.queue[0]
}

// fill reads until the queue has that many batches.
func (c *cursor) fill(batches int) {
	for !c.ended && len(c.queue) < batches {
		interrupt(c.ctx.Err())
		batch, err := c.input.Next()
		if c.ended = errors.Is(err, io.EOF); c.ended {
			break
		}
		interrupt(err)
		cut(batch, func(part *table.Batch, _ int) { c.queue = append(c.queue, part) })
	}
}

func (c *cursor) count() {
	buffer := c.held.claim().Spool()
	c.held.atEnd(buffer.Close)
	interrupt(table.Each(c.input, func(batch *table.Batch) error {
		*c.total += int64(batch.Len())
		return cmp.Or(c.ctx.Err(), buffer.Write(batch))
	}))
	c.input, c.total = buffer.Reader(c.ctx, c.input.Schema()), nil
}

// skip passes the first n of the rows that peek gave.
func (c *cursor) skip(n int) {
	if c.row += int64(n); n < c.queue[0].Len() {
		c.queue[0] = c.queue[0].Slice(n, c.queue[0].Len())
		return
	}
	c.queue[0] = nil
	c.queue = c.queue[1:]
}

// next passes and returns the next rows, or nil at the end.
func (c *cursor) next() *table.Batch {
	batch := c.peek()
	if batch != nil {
		c.skip(batch.Len())
	}
	return batch
}

// cut gives the rows of batch in parts that are not much over table.BatchBytes, or are a single row.
func cut(batch *table.Batch, give func(part *table.Batch, size int)) {
	switch size, n := batch.Size(), batch.Len(); {
	case n == 0:
	case n == 1 || size <= 2*table.BatchBytes:
		give(batch, size)
	default:
		cut(batch.Slice(0, n/2), give)
		cut(batch.Slice(n/2, n), give)
	}
}

// writeEvenly cuts large batches, and gathers the scraps that a filter leaves.
func writeEvenly(rows table.Reader, out table.Writer) error {
	const scrap, perBatch = table.BatchBytes / 8, 256
	var scraps []*table.Batch
	var gathered int
	var err error
	flush := func() {
		if len(scraps) > 0 && err == nil {
			err = out.Write(table.Concat(rows.Schema(), scraps...))
		}
		scraps, gathered = nil, 0
	}
	readErr := table.Each(rows, func(batch *table.Batch) error {
		cut(batch, func(part *table.Batch, size int) {
			if size >= scrap {
				if flush(); err == nil {
					err = out.Write(part)
				}
				return
			}
			scraps = append(scraps, part)
			if gathered += size + perBatch; gathered >= table.BatchBytes-scrap {
				flush()
			}
		})
		return err
	})
	if readErr != nil {
		return readErr
	}
	flush()
	return err
}
