package lineage

import (
	"context"
	"iter"
	"slices"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Scope is what the tables of one run share. It is for one goroutine at a time.
type Scope struct {
	// Ctx is that of the question at hand, and has the run's budget.
	Ctx  context.Context
	Info sdk.Info // only the parameters and the run
}

// Table is rows that are in memory while there is room, and on disk past that. Its methods panic as [Must] does.
type Table struct {
	scope   *Scope
	cells   *spill.Table
	origins *spill.Table // apart, so that following rows reads no cells
	claim   *spill.Claim
}

// Keep reads a table to its end. Close the result when done.
func (s *Scope) Keep(rows table.Reader) (*Table, error) {
	// Tables stay for as long as the run is open, so only small ones may take up room that a replay could use.
	const mostHeld = 1 << 20
	t, held := &Table{scope: s, claim: spill.BudgetOf(s.Ctx).Claim()}, 0
	room := func(bytes int) bool {
		held += bytes
		return held <= mostHeld && !spill.BudgetOf(s.Ctx).Exceeded() && t.claim.Grow(int64(bytes))
	}
	t.cells, t.origins = spill.NewTable(rows.Schema(), &sdk.Spool{Room: room}), spill.NewTable(nil, &sdk.Spool{Room: room})
	err := table.Each(rows, func(batch *table.Batch) error {
		if batch.Len() == 0 {
			return nil
		}
		if err := t.origins.Write(table.NewBatch(nil, nil, batch.Len()).WithOrigins(batch.Origins())); err != nil {
			return err
		}
		return t.cells.Write(batch.WithOrigins(nil))
	})
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close frees the rows.
func (t *Table) Close() {
	t.cells.Close()
	t.origins.Close()
	t.claim.Release()
}

// Schema returns the columns.
func (t *Table) Schema() table.Schema { return t.cells.Schema() }

// Len returns the number of rows.
func (t *Table) Len() int { return int(t.cells.Len()) }

// Row returns one row as a batch.
func (t *Table) Row(row int) *table.Batch {
	batch, place, err := t.cells.At(int64(row))
	return Must(batch, err).Slice(place, place+1)
}

// Value returns a cell.
func (t *Table) Value(row, column int) table.Value {
	batch, place, err := t.cells.At(int64(row))
	return Must(batch, err).Column(column).Value(place)
}

// Take returns some rows, with nulls for -1.
func (t *Table) Take(rows []int32) *table.Batch { return Must(t.cells.Take(rows, nil, func(int) {})) }

// TakeColumn is [Table.Take] for one column.
func (t *Table) TakeColumn(column int, rows []int32) *table.Column {
	return Must(t.cells.Take(rows, []int{column}, func(int) {})).Column(0)
}

// Origin returns what a row had as its origin when it was kept.
func (t *Table) Origin(row int) table.Origin {
	batch, place, err := t.origins.At(int64(row))
	if Must(batch, err).Origins() == nil {
		return table.Origin{}
	}
	return batch.Origins()[place]
}

// Origins gives each row with its origin.
func (t *Table) Origins() iter.Seq2[int, table.Origin] {
	return func(yield func(int, table.Origin) bool) {
		for first, batch := range t.batchesOf(t.origins) {
			origins := batch.Origins()
			if origins == nil {
				origins = make([]table.Origin, batch.Len())
			}
			for place, origin := range origins {
				if !yield(first+place, origin) {
					return
				}
			}
		}
	}
}

// Batches gives each batch with the number of its first row.
func (t *Table) Batches() iter.Seq2[int, *table.Batch] { return t.batchesOf(t.cells) }

func (t *Table) batchesOf(rows *spill.Table) iter.Seq2[int, *table.Batch] {
	return func(yield func(int, *table.Batch) bool) {
		for number, first := 0, 0; number < rows.Batches(); number++ {
			Must(0, t.scope.Ctx.Err())
			batch := Must(rows.Batch(number))
			if !yield(first, batch) {
				return
			}
			first += batch.Len()
		}
	}
}

// Reader reads the rows from the first.
func (t *Table) Reader() table.Reader { return t.cells.Rows(t.scope.Ctx) }

// Numbered is [Table.Reader] with each row's own place in that input as its origin.
func (t *Table) Numbered(input uint32) table.Reader { return Number(t.Reader(), input) }

// Number gives rows their places in an input as their origins. Both count from 1.
func Number(rows table.Reader, input uint32) table.Reader {
	return Map(rows, rows.Schema(), func(batch *table.Batch, first int) (*table.Batch, error) {
		origins := make([]table.Origin, batch.Len())
		for i := range origins {
			origins[i] = table.Origin{Table: input, Row: uint64(first + i + 1)}
		}
		return batch.WithOrigins(origins), nil
	})
}

// Map changes each batch, given the number of its first row, into one of that schema.
func Map(rows table.Reader, schema table.Schema, change func(batch *table.Batch, first int) (*table.Batch, error)) table.Reader {
	return &mapping{rows: rows, schema: slices.Clip(schema), change: change}
}

type mapping struct {
	rows   table.Reader
	schema table.Schema
	change func(*table.Batch, int) (*table.Batch, error)
	count  int
}

func (m *mapping) Schema() table.Schema { return m.schema }

func (m *mapping) Next() (*table.Batch, error) {
	batch, err := m.rows.Next()
	if err != nil {
		return nil, err
	}
	m.count += batch.Len()
	return m.change(batch, m.count-batch.Len())
}

// ExceptionsOf words those of one row.
func ExceptionsOf(rows *table.Batch, row int) (texts []string) {
	if rows.Exceptions() != nil {
		for _, exception := range rows.Exceptions()[row] {
			texts = append(texts, exception.Level.String()+": "+exception.Message)
		}
	}
	return texts
}
