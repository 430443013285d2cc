package aggregate

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk/table"
)

// Summary gives one row for each key, in order of first appearance: the key, and then the result of each call.
// A row has the exceptions of all its group's, and the origin of the first.
//
// Once the groups fill the budget, they go on taking their own rows, and only the rows of later groups go to disk. So each
// group is always added up in one go, in the order of its rows, and gives what it would in memory.
type Summary struct {
	ctx         context.Context
	input       table.Schema
	keys        int
	calls       []Call
	output      table.Schema
	claim       *spill.Claim
	inMemory    *groupTable
	waitsForAll bool // memory grows with the rows, so no group can be sure to fit until all are there
	waiting     spill.Pile
	onDisk      *spill.Shuffle
	merged      *spill.Runs
}

// NewSummary takes rows whose first columns are the key. Close it when done.
func NewSummary(ctx context.Context, input table.Schema, keys int, calls []Call) *Summary {
	s := &Summary{ctx: ctx, input: input, keys: keys, calls: calls, output: slices.Clone(input[:keys]), claim: spill.BudgetOf(ctx).Claim()}
	for _, c := range calls {
		s.output, s.waitsForAll = append(s.output, table.Field{Type: c.Type}), s.waitsForAll || (keys > 0 && c.holdsRows())
	}
	s.inMemory = s.newTable()
	return s
}

// Write adds the next rows.
func (s *Summary) Write(batch *table.Batch) error {
	const perWaitingRow = 40
	switch {
	case s.onDisk != nil:
		var known, others []int32
		groups := s.inMemory.groups.Find(batch)
		for row, group := range groups {
			if group >= 0 {
				known = append(known, int32(row))
			} else {
				others = append(others, int32(row))
			}
		}
		if known == nil {
			return s.onDisk.Write(batch)
		}
		return errors.Join(s.inMemory.accumulate(batch.Take(known), slices.DeleteFunc(groups, isNegative)), s.onDisk.Write(batch.Take(others)))
	case s.waitsForAll:
		if s.waiting.Add(batch); s.claim.Resize(s.waiting.Footprint(perWaitingRow)) {
			return nil
		}
		defer s.claim.Release()
	default:
		// The tables that hold the groups double, and then need room for both sizes.
		if err := s.inMemory.add(batch); err != nil || s.claim.Resize(2*int64(s.inMemory.size())) || s.keys == 0 {
			return err
		}
	}
	s.onDisk = spill.NewShuffle(s.ctx, spill.BudgetOf(s.ctx), s.input, NewGroups(s.input[:s.keys]).Hash)
	return s.waiting.Drain(s.onDisk.Write)
}

func isNegative(n int32) bool { return n < 0 }

// HasSpilled reports whether rows go through the disk.
func (s *Summary) HasSpilled() bool { return s.onDisk != nil }

// Result returns the groups. Nothing may be written afterwards.
func (s *Summary) Result() (table.Reader, error) {
	return &summaryReader{Summary: s, rows: s.inMemory}, s.waiting.Drain(s.inMemory.add)
}

// Close lets go of the rows.
func (s *Summary) Close() {
	s.claim.Release()
	if s.onDisk != nil {
		s.onDisk.Close()
	}
	if s.merged != nil {
		s.merged.Close()
	}
}

type summaryReader struct {
	*Summary
	rows table.Reader
}

func (r *summaryReader) Schema() table.Schema { return r.output }

func (r *summaryReader) Next() (*table.Batch, error) {
	batch, err := r.rows.Next()
	if errors.Is(err, io.EOF) && r.inMemory != nil {
		r.inMemory, r.rows = nil, table.NewReader(r.output)
		r.claim.Release()
		if r.onDisk == nil {
			return nil, io.EOF
		}
		if r.rows, err = r.summarizeParts(); err == nil {
			batch, err = r.rows.Next()
		}
	}
	if err != nil {
		return nil, err
	}
	return batch.WithColumns(r.output, batch.Columns()[:len(r.output)]), r.ctx.Err()
}

func (s *Summary) summarizeParts() (table.Reader, error) {
	defer s.onDisk.Close()
	s.merged = spill.NewRuns(s.ctx, spill.WithPosition(s.output), spill.ByPosition)
	if err := s.onDisk.EachAtOnce(func(part table.Reader) error {
		t := s.newTable()
		t.keepsPositions = true
		if err := table.Each(part, t.add); err != nil {
			return err
		}
		return table.Each(t, s.merged.Begin().Write)
	}); err != nil {
		return nil, err
	}
	return s.merged.Merge()
}

// groupTable is groups in memory. Once all their rows are added, it reads as their results.
type groupTable struct {
	output         table.Schema
	keyCount       int
	groups         *Groups
	accumulators   accumulators
	firsts         spill.Pile // each group's first row, with only its key and its position
	keepsPositions bool
	exceptions     map[int32][]table.Exception
	given          int
}

func (s *Summary) newTable() *groupTable {
	return &groupTable{
		output: s.output, keyCount: s.keys, groups: NewGroups(s.input[:s.keys]), accumulators: newAccumulators(s.input, s.calls),
		exceptions: map[int32][]table.Exception{},
	}
}

func (t *groupTable) add(batch *table.Batch) error {
	groups := t.groups.Add(batch)
	if t.groups.Len() > t.firsts.Rows {
		firsts := make([]int32, 0, t.groups.Len()-t.firsts.Rows)
		for row, group := range groups {
			if int(group) == t.firsts.Rows+len(firsts) {
				firsts = append(firsts, int32(row))
			}
		}
		kept := make([]int, t.keyCount, t.keyCount+1)
		for i := range kept {
			kept[i] = i
		}
		if t.keepsPositions {
			kept = append(kept, len(batch.Columns())-1)
		}
		t.firsts.Add(spill.Project(batch, kept).WithExceptions(nil).Take(firsts))
	}
	return t.accumulate(batch, groups)
}

func (t *groupTable) accumulate(batch *table.Batch, groups []int32) error {
	for row, list := range batch.Exceptions() {
		if len(list) > 0 {
			t.exceptions[groups[row]] = append(t.exceptions[groups[row]], list...)
		}
	}
	return t.accumulators.add(batch, groups, t.groups.Len())
}

func (t *groupTable) size() int { return t.groups.Size() + t.firsts.Size + t.accumulators.size() }

func (t *groupTable) Schema() table.Schema {
	if t.keepsPositions {
		return spill.WithPosition(t.output)
	}
	return t.output
}

func (t *groupTable) Next() (*table.Batch, error) {
	const enough = 1 << 13 // groups
	if t.given == t.groups.Len() {
		return nil, io.EOF
	}
	firsts, taken := table.NewBatch(nil, nil, 1), 0 // for no key and no rows
	for rows := 0; rows < enough && taken < len(t.firsts.Batches); taken++ {
		rows += t.firsts.Batches[taken].Len()
	}
	if t.firsts.Rows > 0 {
		firsts = table.Concat(t.firsts.Batches[0].Schema(), t.firsts.Batches[:taken]...)
		clear(t.firsts.Batches[:taken])
		t.firsts.Batches = t.firsts.Batches[taken:]
	}
	start := t.given
	t.given += firsts.Len()
	results, err := t.accumulators.results(start, t.given)
	if len(t.exceptions) > 0 {
		exceptions := make([][]table.Exception, firsts.Len())
		for i := range exceptions {
			exceptions[i] = t.exceptions[int32(start+i)]
		}
		firsts = firsts.WithExceptions(exceptions)
	}
	return firsts.WithColumns(t.Schema(), slices.Insert(slices.Clone(firsts.Columns()), t.keyCount, results...)), err
}

// accumulators are those of several calls, which work side by side.
type accumulators []callAccumulator

type callAccumulator struct {
	Call
	accumulator
}

func newAccumulators(input table.Schema, calls []Call) (all accumulators) {
	for _, c := range calls {
		all = append(all, callAccumulator{c, c.implement(input).accumulator()})
	}
	return all
}

// eachCall returns the first call's error. It uses every core if there are rows enough.
func eachCall(calls, rows int, do func(i int) error) error {
	const worthSharing = 1 << 12
	outcomes := make([]error, calls)
	if rows >= worthSharing {
		inorder.Each(calls, func(i int) { outcomes[i] = do(i) })
	}
	for i := range outcomes {
		if rows < worthSharing {
			outcomes[i] = do(i)
		}
		if outcomes[i] != nil {
			return outcomes[i]
		}
	}
	return nil
}

func (all accumulators) add(batch *table.Batch, groups []int32, count int) error {
	return eachCall(len(all), batch.Len(), func(i int) error { return all[i].worded(all[i].add(groups, count, all[i].argsOf(batch))) })
}

func (all accumulators) results(start, end int) ([]*table.Column, error) {
	columns := make([]*table.Column, len(all))
	return columns, eachCall(len(all), end-start, func(i int) (err error) {
		columns[i], err = all[i].results(start, end)
		return all[i].worded(err)
	})
}

func (all accumulators) size() (size int) {
	for _, a := range all {
		size += a.size()
	}
	return size
}
