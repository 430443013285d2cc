package table

import (
	"errors"
	"io"
	"slices"
)

// BatchBytes is about how large a batch should be: enough to hide each batch's overhead, and little enough to
// stay in the processor's cache.
const BatchBytes = 1 << 20

// Batch is a run of rows, held as columns. Beside its data it may carry each row's exceptions and origin, which
// Take, Slice, Concat and WithColumns hand on.
type Batch struct {
	schema     Schema
	columns    []*Column
	n          int
	exceptions [][]Exception
	origins    []Origin
}

// NewBatch makes a batch of n rows from one column for each field of the schema.
func NewBatch(schema Schema, columns []*Column, n int) *Batch {
	return &Batch{schema: schema, columns: columns, n: n}
}

// NewSparseBatch is [NewBatch] where a nil column stands for nulls. It fills those in, and all of one type share their memory.
func NewSparseBatch(schema Schema, columns []*Column, n int) *Batch {
	var nulls []*Column
	for i, c := range columns {
		if c != nil {
			continue
		}
		at := slices.IndexFunc(nulls, func(made *Column) bool { return made.typ == schema[i].Type })
		if at < 0 {
			at, nulls = len(nulls), append(nulls, NewNulls(schema[i].Type, n))
		}
		columns[i] = nulls[at]
	}
	return NewBatch(schema, columns, n)
}

// Schema returns the names and types of the columns.
func (b *Batch) Schema() Schema { return b.schema }

// Len returns the number of rows.
func (b *Batch) Len() int { return b.n }

// Columns returns the columns in the schema's order.
func (b *Batch) Columns() []*Column { return b.columns }

// Column returns column i. For -1, as [Schema.Lookup] may give, it returns nulls.
func (b *Batch) Column(i int) *Column {
	if i < 0 {
		return NewNulls(Null, b.n)
	}
	return b.columns[i]
}

// Exceptions returns each row's exceptions. It may be nil if no row has any.
func (b *Batch) Exceptions() [][]Exception { return b.exceptions }

// Origins returns each row's origin, or nil.
func (b *Batch) Origins() []Origin { return b.origins }

// WithColumns returns the same rows with other columns.
func (b *Batch) WithColumns(schema Schema, columns []*Column) *Batch {
	changed := *b
	changed.schema, changed.columns = schema, columns
	return &changed
}

// WithExceptions returns the same rows with these exceptions, one list for each row, in place of their own.
func (b *Batch) WithExceptions(exceptions [][]Exception) *Batch {
	changed := *b
	changed.exceptions = exceptions
	return &changed
}

// WithOrigins returns the same rows with these origins, one for each row, in place of their own.
func (b *Batch) WithOrigins(origins []Origin) *Batch {
	changed := *b
	changed.origins = origins
	return &changed
}

// Size estimates the bytes of memory that the rows take.
func (b *Batch) Size() int {
	const perOrigin, perList, perException = 16, 24, 32
	size := perOrigin*len(b.origins) + perList*len(b.exceptions)
	for _, c := range b.columns {
		size += c.Size()
	}
	for _, list := range b.exceptions {
		for _, exception := range list {
			size += perException + len(exception.Message)
		}
	}
	return max(size, b.n) // so that rows of nothing but nulls are not gathered without end
}

// Slice returns the rows from start up to end, without copying.
func (b *Batch) Slice(start, end int) *Batch {
	if start == 0 && end == b.n {
		return b
	}
	columns := b.mapColumns(func(c *Column) *Column { return c.Slice(start, end) })
	return &Batch{b.schema, columns, end - start, cut(b.exceptions, start, end), cut(b.origins, start, end)}
}

// Take returns the given rows. A negative row gives a row of nulls.
func (b *Batch) Take(rows []int32) *Batch {
	columns := b.mapColumns(func(c *Column) *Column { return c.Take(rows) })
	return &Batch{b.schema, columns, len(rows), gather(b.exceptions, rows), gather(b.origins, rows)}
}

// mapColumns changes a column that recurs only once, so that the nulls of a sparse batch stay shared.
func (b *Batch) mapColumns(change func(*Column) *Column) []*Column {
	var latest [16]struct{ before, after *Column } // by type
	columns := make([]*Column, len(b.columns))
	for i, c := range b.columns {
		memo := &latest[int(c.typ)%len(latest)]
		if memo.before != c {
			memo.before, memo.after = c, change(c)
		}
		columns[i] = memo.after
	}
	return columns
}

// Concat joins batches of one schema end to end.
func Concat(schema Schema, batches ...*Batch) *Batch {
	whole := &Batch{schema: schema, columns: make([]*Column, len(schema))}
	parts := make([]*Column, len(batches))
	for i, field := range schema {
		for j, b := range batches {
			parts[j] = b.columns[i]
		}
		whole.columns[i] = ConcatColumns(field.Type, parts...)
	}
	for _, b := range batches {
		if b.exceptions != nil {
			whole.exceptions = append(padded(whole.exceptions, whole.n), b.exceptions...)
		}
		if b.origins != nil {
			whole.origins = append(padded(whole.origins, whole.n), b.origins...)
		}
		whole.n += b.n
	}
	if whole.exceptions != nil {
		whole.exceptions = slices.Clip(padded(whole.exceptions, whole.n))
	}
	if whole.origins != nil {
		whole.origins = slices.Clip(padded(whole.origins, whole.n))
	}
	return whole
}

// Reader is a table that is read once, a batch at a time, by one goroutine at a time.
type Reader interface {
	// Schema returns the columns that every batch has.
	Schema() Schema
	// Next waits for the next batch. It returns io.EOF only once the table has ended clean.
	// After any other error, the rows so far must not be acted on.
	Next() (*Batch, error)
}

// Writer takes a table's batches in order, from one goroutine at a time.
type Writer interface {
	// Write hands on a batch, and waits while its readers are behind.
	Write(*Batch) error
}

// Each calls do for every batch of r, and stops at the first error.
func Each(r Reader, do func(*Batch) error) error {
	for {
		b, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := do(b); err != nil {
			return err
		}
	}
}

// EachRecord calls do for every row of r, and returns how many it has done. The record is only valid during the call.
func EachRecord(r Reader, do func(Record) error) (rows int64, _ error) {
	record := make(Record, len(r.Schema()))
	err := Each(r, func(batch *Batch) error {
		for row := range batch.Len() {
			for i, field := range r.Schema() {
				record[i] = Named{Name: field.Name, Value: batch.Column(i).Value(row)}
			}
			if err := do(record); err != nil {
				return err
			}
			rows++
		}
		return nil
	})
	return rows, err
}

// ReadAll returns the rest of r as one batch.
func ReadAll(r Reader) (*Batch, error) {
	var batches []*Batch
	if err := Each(r, func(b *Batch) error { batches = append(batches, b); return nil }); err != nil {
		return nil, err
	}
	return Concat(r.Schema(), batches...), nil
}

// NewReader reads batches that are already in memory.
func NewReader(schema Schema, batches ...*Batch) Reader { return &memoryReader{schema, batches} }

type memoryReader struct {
	schema  Schema
	batches []*Batch
}

func (r *memoryReader) Schema() Schema { return r.schema }

func (r *memoryReader) Next() (*Batch, error) {
	if len(r.batches) == 0 {
		return nil, io.EOF
	}
	b := r.batches[0]
	r.batches = r.batches[1:]
	return b, nil
}
