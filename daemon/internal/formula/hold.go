package formula

import (
	"slices"

	"github.com/weft/weft/daemon/internal/prune"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// holdings is what a formula keeps from one batch to the next, in memory or on disk.
type holdings struct {
	budget   *spill.Budget
	cleanups []func()
}

// atEnd makes sure that something is let go of, however the formula ends.
func (h *holdings) atEnd(cleanup func()) { h.cleanups = append(h.cleanups, cleanup) }

func (h *holdings) claim() *spill.Claim {
	claim := h.budget.Claim()
	h.atEnd(claim.Release)
	return claim
}

func (h *holdings) release() {
	for _, cleanup := range h.cleanups {
		cleanup()
	}
	h.cleanups = nil
}

// lazily makes a step from one that is made only when the first batch is wanted, and dropped after the last.
func lazily(start func() step) step {
	var next step
	return func() *table.Batch {
		if next == nil {
			next = start()
		}
		batch := next()
		if batch == nil {
			next = func() *table.Batch { return nil }
		}
		return batch
	}
}

// releasing gives a claim back once the rows that it stood for have all been handed on.
func releasing(claim *spill.Claim, next step) step {
	return func() *table.Batch {
		batch := next()
		if batch == nil {
			claim.Release()
		}
		return batch
	}
}

// merging gives the rows of sorted runs in order, with only their first columns, those of schema.
func merging(runs *spill.Runs, schema table.Schema) step {
	merged, err := runs.Merge()
	interrupt(err)
	next := stepOf(merged, schema)
	return func() *table.Batch {
		batch := next()
		if batch == nil {
			runs.Close()
		}
		return batch
	}
}

// keyedRows lays rows out with the parts of their keys after them, which is how they go to disk.
type keyedRows struct {
	schema, withKeys table.Schema
	keys             []*node
	evaluate         func() (*table.Batch, []*table.Column)
}

// newKeyedRows leaves unread, from here on, the columns that are not wanted after the statement.
func (c *call) newKeyedRows(keys []*node, in *cursor) keyedRows {
	c.schema = prune.Schema(c.schema, c.wanted)
	schema := c.schema
	k := keyedRows{schema: schema, withKeys: slices.Clone(schema), keys: keys, evaluate: in.columns(keys)}
	for _, key := range keys {
		k.withKeys = append(k.withKeys, table.Field{Type: key.typ})
	}
	return k
}

// next returns nil at the end.
func (k keyedRows) next() *table.Batch {
	batch, parts := k.evaluate()
	if batch == nil {
		return nil
	}
	return batch.WithColumns(k.withKeys, append(prune.Columns(batch, k.schema), parts...))
}

func (k keyedRows) keysOf(batch *table.Batch) []*table.Column {
	return batch.Columns()[len(k.schema):len(k.withKeys)]
}

func (k keyedRows) rowsOf(batch *table.Batch) *table.Batch {
	return batch.WithColumns(k.schema, batch.Columns()[:len(k.schema)])
}

func (k keyedRows) newKeySet() *table.KeySet {
	types := make([]table.Type, len(k.keys))
	for i, key := range k.keys {
		types[i] = key.typ
	}
	return table.NewKeySet(types...)
}

// positioned is rowsOf for a shuffled batch, which keeps its last column.
func (k keyedRows) positioned(batch *table.Batch) *table.Batch {
	return batch.WithColumns(spill.WithPosition(k.schema), append(slices.Clone(k.rowsOf(batch).Columns()), batch.Column(len(k.withKeys))))
}

// byKey is a statement that has outgrown memory. fill writes the rows that are left, and each then turns one part of
// them into output rows, which end in their positions; it is called from several goroutines. The step gives those in
// the order of their positions.
func (k keyedRows) byKey(c *call, output table.Schema, fill func(table.Writer), each func(part table.Reader, out table.Writer) error) step {
	c.noteDisk(true)
	hasher := k.newKeySet()
	shuffle := spill.NewShuffle(c.ctx, c.held.budget, k.withKeys, func(batch *table.Batch) []int32 { return hasher.Hash(k.keysOf(batch)...) })
	defer shuffle.Close()
	fill(shuffle)
	runs := spill.NewRuns(c.ctx, spill.WithPosition(output), spill.ByPosition)
	c.held.atEnd(runs.Close)
	interrupt(shuffle.EachAtOnce(func(part table.Reader) error { return each(part, runs.Begin()) }))
	return merging(runs, output)
}
