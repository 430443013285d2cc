package formula

import (
	"cmp"
	"slices"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// A statement that searches a table on disk is rehearsed once for each such search, on all its rows, only to learn that
// search's probes. Those are joined with the table on disk, which gives each batch the few rows that it will match.
// Searches are bound in the order in which they are evaluated, so each rehearsal has the answers that its probes need.

// fetched is what the batch at hand may use of the tables on disk.
type fetched struct {
	answers map[*search]*finder
	// A rehearsal has these. Its values are of no use, and its faults are none.
	asking *search
	ask    func(probes []*table.Column)
}

func (m *meter) isRehearsal() bool { return m.fetched != nil && m.fetched.asking != nil }

// finderFor returns one that has every row which the probes match.
func (x *search) finderFor(m *meter, probes []*table.Column) *finder {
	switch {
	case x.source.onDisk == nil:
		return x.whole
	case m.fetched != nil && m.fetched.answers[x] != nil:
		return m.fetched.answers[x]
	case m.isRehearsal():
		if m.fetched.asking == x {
			m.fetched.ask(probes)
		}
		return x.whole // which is empty
	}
	m.scanned = append(m.scanned, x.scan(m, probes))
	return m.scanned[len(m.scanned)-1]
}

// scan reads the whole table for one set of probes. It serves where there are no further rows to rehearse on.
func (x *search) scan(m *meter, probes []*table.Column) *finder {
	schema := spill.WithPosition(x.source.onDisk.Schema())
	var found []*table.Batch
	var before int64
	interrupt(spill.Blocks(x.source.onDisk.Rows(m.ctx), spill.BudgetOf(m.ctx), func(block *table.Batch, _ bool) error {
		rows, _ := x.matched(x.newFinder(m, block), probes, make([]int64, probes[0].Len()), make([]int64, block.Len()))
		found, before = append(found, spill.Positioned(block, schema, before).Take(rows)), before+int64(block.Len())
		m.reserve(found[len(found)-1].Size())
		return nil
	}))
	return x.finderOver(m, inTableOrder(m, table.Concat(schema, found...)))
}

// matched returns the finder's rows that the probes match, once for each batch that asks, and beside each that batch.
// servedTo has, for each row, one more than the last batch that it was given to.
func (x *search) matched(f *finder, probes []*table.Column, batches, servedTo []int64) (rows []int32, askers []int64) {
	// Keys of the same types match all of a key's rows or none.
	isWhole := slices.EqualFunc(probes[:len(x.keys)], x.keysOf(f.rows), func(a, b *table.Column) bool { return a.Type() == b.Type() })
	matches := x.matches(f, probes)
	for probe, batch := range batches {
		for _, row := range matches(probe) {
			if servedTo[row] != batch+1 {
				servedTo[row], rows, askers = batch+1, append(rows, row), append(askers, batch)
			} else if isWhole {
				break
			}
		}
	}
	return rows, askers
}

func inTableOrder(m *meter, rows *table.Batch) *table.Batch {
	return rows.Take(rising(m.ctx, rows.Column(len(rows.Columns())-1)))
}

// finderOver takes rows that end in their numbers.
func (x *search) finderOver(m *meter, rows *table.Batch) *finder {
	f := x.newFinder(m, rows)
	f.numbers = spill.Positions(rows)
	return f
}

// takeFetched is source.take for rows that the searches have found. It returns nil if any is another.
func (m *meter) takeFetched(s *source, position int, rows []int32) *table.Column {
	finders := slices.Clone(m.scanned)
	for _, x := range s.searches {
		if m.fetched != nil && m.fetched.answers[x] != nil {
			finders = append(finders, m.fetched.answers[x])
		}
	}
	places, missing := slices.Repeat([]int32{-1}, len(rows)), 0
	for _, row := range rows {
		missing += oneIf(row >= 0)
	}
	var parts []*table.Column
	for before := 0; missing > 0 && len(finders) > 0; finders = finders[1:] {
		f, missed := finders[0], missing
		for i := 0; f.source == s && i < len(rows); i++ {
			if rows[i] < 0 || places[i] >= 0 {
				continue
			}
			if at, has := slices.BinarySearch(f.numbers, int64(rows[i])); has {
				places[i], missing = int32(before+at), missing-1
			}
		}
		if missing < missed {
			parts, before = append(parts, s.columnOf(f.rows, position)), before+f.rows.Len()
		}
	}
	if missing > 0 {
		return nil
	}
	return m.take(table.ConcatColumns(s.schema[position].Type, parts...), places)
}

// rehearse reads the cursor's input to its end, and has it give the same rows again with their answers.
func (c *cursor) rehearse(searches []*search, do func(*frame)) {
	rows := c.held.claim().Spool()
	c.held.atEnd(rows.Close)
	firstRow := c.row
	for batch := c.next(); batch != nil; batch = c.next() {
		interrupt(rows.Write(batch))
	}
	answers := map[*search]*sdk.Spool{}
	answersTo := func(batch int) *fetched {
		f := &fetched{answers: map[*search]*finder{}}
		for x, spool := range answers {
			found, err := spool.Batch(batch)
			interrupt(err)
			f.answers[x] = x.finderOver(&meter{ctx: c.ctx}, found)
		}
		return f
	}
	for _, x := range searches {
		probes := &probeShuffle{search: x, held: c.held, meter: &meter{ctx: c.ctx}}
		e, row := c.evaluator, firstRow
		for number := range rows.Batches() {
			batch, err := rows.Batch(number)
			interrupt(err)
			e.fetched = answersTo(number)
			e.fetched.asking, e.fetched.ask = x, func(keys []*table.Column) { probes.add(keys, number) }
			for done := 0; done < batch.Len(); {
				done += e.piece(batch.Slice(done, batch.Len()), row+int64(done), do)
			}
			row += int64(batch.Len())
		}
		answers[x] = probes.answer(rows.Batches())
	}
	number := 0
	c.row, c.rehearsed = firstRow, func() *table.Batch {
		if number == rows.Batches() {
			rows.Close()
			return nil
		}
		batch, err := rows.Batch(number)
		interrupt(err)
		c.fetched, number = answersTo(number), number+1
		return batch
	}
}

// probeShuffle is the probes of one search, each with the number of its batch as its position.
type probeShuffle struct {
	*search
	held   *holdings
	meter  *meter
	schema table.Schema
	probes *spill.Shuffle // nil until there is one
}

// newShuffle takes a function that gives the keys of rows.
func (p *probeShuffle) newShuffle(schema table.Schema, keysOf func(*table.Batch) []*table.Column) *spill.Shuffle {
	var types []table.Type
	for _, part := range p.keysOf(p.source.rows) {
		types = append(types, part.Type())
	}
	hasher := table.NewKeySet(types...)
	shuffle := spill.NewShuffle(p.meter.ctx, p.held.budget, schema, func(batch *table.Batch) []int32 {
		if len(types) == 0 {
			return make([]int32, batch.Len())
		}
		return hasher.Hash(keysOf(batch)...)
	})
	p.held.atEnd(shuffle.Close)
	return shuffle
}

func (p *probeShuffle) add(keys []*table.Column, batch int) {
	if p.probes == nil {
		for _, key := range keys {
			p.schema = append(p.schema, table.Field{Type: key.Type()})
		}
		p.probes = p.newShuffle(p.schema, func(rows *table.Batch) []*table.Column { return rows.Columns()[:len(p.keys)] })
	}
	n := keys[0].Len()
	columns := append(slices.Clone(keys), table.Repeat(table.IntValue(int64(batch)), n))
	interrupt(p.probes.Add(table.NewBatch(spill.WithPosition(p.schema), columns, n)))
}

// answer returns a spool with one batch of rows, which end in their numbers, for each batch that has asked.
func (p *probeShuffle) answer(batches int) *sdk.Spool {
	schema := spill.WithPosition(p.source.onDisk.Schema())
	runs := spill.NewRuns(p.meter.ctx, spill.WithPosition(schema), spill.ByPosition)
	defer runs.Close()
	if p.probes != nil {
		p.join(runs, spill.WithPosition(schema))
		p.probes.Close()
	}
	answers, rows := spill.OnDisk(), &spill.Pile{}
	p.held.atEnd(answers.Close)
	endBatchesBefore := func(batch int) {
		for answers.Batches() < batch {
			interrupt(answers.Write(inTableOrder(p.meter, rows.Whole(schema))))
			rows = &spill.Pile{}
		}
	}
	next := merging(runs, spill.WithPosition(schema))
	for merged := next(); merged != nil; merged = next() {
		for askers, start := spill.Positions(merged), 0; start < len(askers); {
			end, _ := slices.BinarySearch(askers, askers[start]+1)
			endBatchesBefore(int(askers[start]))
			rows.Add(merged.Slice(start, end).WithColumns(schema, merged.Slice(start, end).Columns()[:len(schema)]))
			if start = end; rows.Size > maxRowBytes {
				panic(overLimit("the rows that one batch looks up take more than 512 MiB; use a join"))
			}
		}
	}
	endBatchesBefore(batches)
	return answers
}

func (p *probeShuffle) join(runs *spill.Runs, schema table.Schema) {
	owner := cmp.Or(p.twin(), p.search)
	if owner.shuffled == nil {
		owner.shuffled = p.newShuffle(p.source.onDisk.Schema(), p.keysOf)
		interrupt(table.Each(p.source.onDisk.Rows(p.meter.ctx), owner.shuffled.Write))
	}
	for part := range spill.Parts {
		rows, err := owner.shuffled.Part(part)
		interrupt(err)
		interrupt(spill.Blocks(rows, p.held.budget, func(block *table.Batch, _ bool) error {
			f, servedTo, run := p.newFinder(p.meter, block), make([]int64, block.Len()), runs.Begin()
			probes, err := p.probes.Part(part)
			interrupt(err)
			return table.Each(probes, func(batch *table.Batch) error {
				rows, askers := p.matched(f, batch.Columns()[:len(p.schema)], spill.Positions(batch), servedTo)
				found := block.Take(rows)
				return run.Write(found.WithColumns(schema, append(found.Columns(), table.NewInts(table.Int, askers, nil))))
			})
		}))
	}
}
