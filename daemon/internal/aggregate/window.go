package aggregate

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// Window gives, for each row and in their order, the result of each call.
//
// It sorts the rows by group and order, and then works through them in chunks. Past the budget it first shares the
// groups out on disk, and a group that is too large by itself is sorted there too.
type Window struct {
	ctx    context.Context
	input  table.Schema
	keys   int
	order  []sorting.Key
	calls  []Call
	output table.Schema

	claim  *spill.Claim
	held   spill.Pile
	onDisk *spill.Shuffle
	merged *spill.Runs
}

// NewWindow takes rows whose first columns are the key. Close it when done.
func NewWindow(ctx context.Context, input table.Schema, keys int, order []sorting.Key, calls []Call) *Window {
	w := &Window{ctx: ctx, input: input, keys: keys, order: order, calls: calls, claim: spill.BudgetOf(ctx).Claim()}
	for _, c := range calls {
		w.output = append(w.output, table.Field{Type: c.Type})
	}
	return w
}

// Write adds the next rows.
func (w *Window) Write(batch *table.Batch) error {
	if w.onDisk != nil {
		return w.onDisk.Write(batch)
	}
	perRow := 48 + 2*8*len(w.calls) // its group, its position, its place in the sort, and its results
	if w.held.Add(batch); w.claim.Resize(w.held.Footprint(perRow)) {
		return nil
	}
	defer w.claim.Release()
	w.onDisk = spill.NewShuffle(w.ctx, spill.BudgetOf(w.ctx), w.input, NewGroups(w.input[:w.keys]).Hash)
	return w.held.Drain(w.onDisk.Write)
}

// HasSpilled reports whether rows go through the disk.
func (w *Window) HasSpilled() bool { return w.onDisk != nil }

// Result returns the results, which may be followed by a further column. Nothing may be written afterwards.
func (w *Window) Result() (table.Reader, error) {
	if w.onDisk == nil {
		return w.inMemory()
	}
	defer w.onDisk.Close()
	w.merged = spill.NewRuns(w.ctx, spill.WithPosition(w.output), spill.ByPosition)
	if err := w.onDisk.EachAtOnce(w.part); err != nil {
		return nil, err
	}
	return w.merged.Merge()
}

// Close lets go of the rows.
func (w *Window) Close() {
	w.claim.Release()
	if w.onDisk != nil {
		w.onDisk.Close()
	}
	if w.merged != nil {
		w.merged.Close()
	}
}

func (w *Window) inMemory() (table.Reader, error) {
	p, first := w.newPartition(), int64(0)
	// The rows are known to fit, and are counted already.
	p.sorter = sorting.NewSorter(spill.WithBudget(w.ctx, spill.Unlimited()), p.schema, p.sortKeys())
	if err := w.held.Drain(func(batch *table.Batch) error {
		first += int64(batch.Len())
		return p.add(spill.Positioned(batch, spill.WithPosition(w.input), first-int64(batch.Len())))
	}); err != nil {
		return nil, err
	}
	var results spill.Pile
	places := make([]int32, first)
	if err := p.compute(func(batch *table.Batch) error {
		for row, position := range spill.Positions(batch) {
			places[position] = int32(results.Rows + row)
		}
		results.Add(batch)
		return nil
	}); err != nil {
		return nil, err
	}
	step := results.RowsPerBatch()
	return &taking{results.Whole(w.output), places, step}, nil
}

// taking reads some rows of a batch, a few at a time.
type taking struct {
	from *table.Batch
	rows []int32
	step int
}

func (t *taking) Schema() table.Schema { return t.from.Schema() }

func (t *taking) Next() (*table.Batch, error) {
	if len(t.rows) == 0 {
		return nil, io.EOF
	}
	next := t.rows[:min(t.step, len(t.rows))]
	t.rows = t.rows[len(next):]
	return t.from.Take(next), nil
}

func (w *Window) part(rows table.Reader) error {
	p, schema := w.newPartition(), spill.WithPosition(w.output)
	p.sorter = sorting.NewSorter(w.ctx, p.schema, p.sortKeys())
	back := sorting.NewSorter(w.ctx, schema, []sorting.Key{{Column: len(w.output)}})
	defer p.sorter.Close()
	defer back.Close()
	if err := table.Each(rows, p.add); err != nil {
		return err
	}
	if err := p.compute(back.Write); err != nil {
		return err
	}
	inOrder, err := back.Sorted(len(schema))
	if err != nil {
		return err
	}
	return table.Each(inOrder, w.merged.Begin().Write)
}

// partition is some whole groups. Its rows have their group's number in place of the key, and end in their position.
type partition struct {
	*Window
	schema table.Schema
	groups *Groups
	sorter *sorting.Sorter
}

func (w *Window) newPartition() *partition {
	p := &partition{Window: w, schema: slices.Clone(w.input), groups: NewGroups(w.input[:w.keys])}
	clear(p.schema[:w.keys])
	p.schema = spill.WithPosition(append(p.schema, table.Field{Type: table.Int}))
	return p
}

func (p *partition) sortKeys() []sorting.Key {
	return append([]sorting.Key{{Column: len(p.input)}}, p.order...)
}

func (p *partition) groupsOf(rows *table.Batch) []int32 {
	groups := make([]int32, rows.Len())
	for row, group := range rows.Column(len(p.input)).Ints() {
		groups[row] = int32(group)
	}
	return groups
}

func (p *partition) add(batch *table.Batch) error {
	groups := make([]int64, batch.Len())
	for row, group := range p.groups.Add(batch) {
		groups[row] = int64(group)
	}
	columns := slices.Insert(slices.Clone(batch.Columns()), len(p.input), table.NewInts(table.Int, groups, nil))
	for i := range p.keys {
		columns[i] = table.NewNulls(table.Null, batch.Len())
	}
	return p.sorter.Write(table.NewBatch(p.schema, columns, batch.Len()))
}

// compute gives the results, with their rows' positions, in the order of the sort.
func (p *partition) compute(give func(*table.Batch) error) error {
	rows, err := p.sorter.Sorted(len(p.schema))
	if err != nil {
		return err
	}
	var whole []Call
	for _, c := range p.calls {
		if c.Frame == Whole {
			whole = append(whole, c)
		}
	}
	totals := newAccumulators(p.input, whole)
	if whole != nil {
		claim := spill.BudgetOf(p.ctx).Claim()
		defer claim.Release()
		again := claim.Spool()
		defer again.Close()
		if err := table.Each(rows, func(batch *table.Batch) error {
			return errors.Join(totals.add(batch, p.groupsOf(batch), p.groups.Len()), again.Write(batch))
		}); err != nil {
			return err
		}
		rows = again.Reader(p.ctx, p.schema)
	}
	return p.slide(newChunker(p, rows), totals, give)
}

func (p *partition) slide(chunks *chunker, totals accumulators, give func(*table.Batch) error) error {
	sliders, schema := make([]slider, len(p.calls)), spill.WithPosition(p.output)
	for i, c := range p.calls {
		if c.Frame != Whole {
			sliders[i] = c.newSlider(p.input)
		} else {
			sliders[i], totals = broadcast{totals[0]}, totals[1:]
		}
	}
	for {
		c, rows, err := chunks.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		columns := make([]*table.Column, len(sliders), len(schema))
		if err := eachCall(len(sliders), c.n, func(i int) (err error) {
			columns[i], err = sliders[i].next(c, p.calls[i].argsOf(rows))
			return p.calls[i].worded(err)
		}); err != nil {
			return err
		}
		if err := give(table.NewBatch(schema, append(columns, rows.Column(len(p.schema)-1).Slice(0, c.n)), c.n)); err != nil {
			return err
		}
	}
}

// broadcast gives each row the result of its whole group.
type broadcast struct{ accumulator }

func (b broadcast) next(c *chunk, _ []*table.Column) (*table.Column, error) {
	rows := slices.Clone(c.groups[:c.n])
	for row := range rows {
		rows[row] -= c.groups[0]
	}
	results, err := b.results(int(c.groups[0]), int(c.groups[c.n-1])+1)
	if err != nil {
		return nil, err
	}
	return results.Take(rows), nil
}
