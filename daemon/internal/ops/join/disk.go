package join

import (
	"context"
	"slices"

	"github.com/weft/weft/daemon/internal/prune"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// diskJoin shuffles both sides by key, and joins them a part at a time. Each part's output is in the stable order,
// so merging them gives the rows that a join in memory would have.
type diskJoin struct {
	left, right shuffledSide
	out         *output
	bound       *pairBound
	beginRun    func() table.Writer
}

// shuffledSide has, for each row, its cells, then the parts of its key that are no column, then its position.
type shuffledSide struct {
	*side
	*spill.Shuffle
	schema     table.Schema
	keyColumns []int
}

// joinOnDisk leaves the parts to byPairs, unless that is nil.
func (j *join) joinOnDisk(ctx context.Context, left, right *side, out *output, byPairs *pairJoin) error {
	hasher, bound := right.newKeySet(), newPairBound()
	d := &diskJoin{left: newShuffledSide(ctx, left, hasher, bound), right: newShuffledSide(ctx, right, hasher, bound), out: out, bound: bound}
	defer d.left.Close()
	defer d.right.Close()
	for _, s := range []shuffledSide{d.right, d.left} {
		if err := s.each(s.write); err != nil {
			return err
		}
	}
	if build, _ := j.buildSideSoFar(left, right); j.overLimit(build) {
		return build.limitFailure(j.BuildSideRowLimit)
	}
	joinParts := d.joinParts
	if byPairs != nil {
		joinParts = func() error { return byPairs.onDisk(d) }
	} else if err := d.countPairs(j.OutputRowLimit); err != nil {
		return err
	}
	if j.Order == "any" {
		d.beginRun = func() table.Writer { return out.port }
		return joinParts()
	}
	out.ordered = spill.WithPosition(out.schema)
	runs := spill.NewRuns(ctx, out.ordered, spill.ByPosition)
	defer runs.Close()
	d.beginRun = runs.Begin
	if err := joinParts(); err != nil {
		return err
	}
	d.left.Close()
	d.right.Close()
	merged, err := runs.Merge()
	if err != nil {
		return err
	}
	return table.Each(merged, func(batch *table.Batch) error {
		return out.port.Write(batch.WithColumns(out.schema, batch.Columns()[:len(out.schema)]))
	})
}

func newShuffledSide(ctx context.Context, from *side, hasher *table.KeySet, bound *pairBound) shuffledSide {
	s := shuffledSide{side: from, schema: slices.Clone(from.schema)}
	for _, part := range from.parts {
		if part.column < 0 {
			part.column, s.schema = len(s.schema), append(s.schema, table.Field{Type: part.typ})
		}
		s.keyColumns = append(s.keyColumns, part.column)
	}
	s.Shuffle = spill.NewShuffle(ctx, from.budget, s.schema, func(batch *table.Batch) []int32 {
		if len(s.keyColumns) == 0 {
			return make([]int32, batch.Len())
		}
		hashes := hasher.Hash(s.keyed(batch).keys...)
		bound.add(from.name, hashes)
		return hashes
	})
	return s
}

func (s shuffledSide) write(k keyed) error {
	columns := slices.Clone(k.rows.Columns())
	for i, part := range s.parts {
		if part.column < 0 {
			columns = append(columns, k.keys[i])
		}
	}
	return s.Write(k.rows.WithColumns(s.schema, columns))
}

func (s shuffledSide) keyed(batch *table.Batch) keyed {
	k := keyed{rows: batch}
	for _, at := range s.keyColumns {
		k.keys = append(k.keys, batch.Column(at))
	}
	return k
}

func (s shuffledSide) reader(part int) (next func() (keyed, error), _ error) {
	rows, err := s.Part(part)
	return func() (keyed, error) {
		batch, err := rows.Next()
		if err != nil {
			return keyed{}, err
		}
		return s.keyed(batch), nil
	}, err
}

func (s shuffledSide) blocks(part int, do func(block keyed, last bool) error) error {
	rows, err := s.Part(part)
	if err != nil {
		return err
	}
	return spill.Blocks(rows, s.budget, func(block *table.Batch, last bool) error { return do(s.keyed(block), last) })
}

// narrowPart returns a whole part, with only its keys and the cells that where and closest read.
func (s shuffledSide) narrowPart(part int) (keyed, error) {
	rows, err := s.Part(part)
	if err != nil {
		return keyed{}, err
	}
	schema, pile := slices.Clone(rows.Schema()), &spill.Pile{}
	for at, field := range schema {
		if !slices.Contains(s.keyColumns, at) && !slices.Contains(s.tested, at) {
			schema[at] = field.AsUnread()
		}
	}
	err = table.Each(rows, func(batch *table.Batch) error {
		pile.Add(table.NewBatch(schema, prune.Columns(batch, schema), batch.Len()))
		return nil
	})
	return s.keyed(pile.Whole(schema)), err
}

func (d *diskJoin) joinParts() error {
	for part := range spill.Parts {
		var matched []bool // for each of the left's rows in this part, in any block so far
		if err := d.eachBlock(part, func(built *hashTable, last bool) (err error) {
			matched, err = d.joinBlock(part, built, matched, last)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// eachBlock builds the right's part a block at a time, so the left's is read once for each.
func (d *diskJoin) eachBlock(part int, do func(built *hashTable, last bool) error) error {
	return d.right.blocks(part, func(block keyed, last bool) error { return do(newHashTable(d.right.side, block, d.out), last) })
}

func (d *diskJoin) joinBlock(part int, built *hashTable, matched []bool, last bool) ([]bool, error) {
	lefts, err := d.left.Part(part)
	if err != nil {
		return nil, err
	}
	before, results := 0, d.beginRun()
	if err := table.Each(lefts, func(batch *table.Batch) error {
		k := d.left.keyed(batch)
		pairs := built.probe(k, false)
		matched = append(matched, make([]bool, max(0, before+batch.Len()-len(matched)))...)
		for row, key := range pairs.found {
			if key >= 0 {
				built.matchedKeys.mark(key)
				matched[before+row] = true
			} else if last && !matched[before+row] {
				if d.left.unmatched.add(k.keys, row); d.left.keepsUnmatched {
					pairs.found[row] = alone
				}
			}
		}
		before += batch.Len()
		return pairs.writeTo(results)
	}); err != nil {
		return nil, err
	}
	// The right's unmatched rows sort after all the left's, so they carry on the same run.
	return matched, built.finish(table.Concat(lefts.Schema()), results)
}

// stablePositions places each output row: by its left row, or else after all of those by its right one.
func stablePositions(left, right selection) *table.Column {
	const afterTheLeft = 1 << 62
	lefts, rights := spill.Positions(left.batch), spill.Positions(right.batch)
	positions := make([]int64, len(left.rows))
	for i, row := range left.rows {
		if row >= 0 {
			positions[i] = lefts[row]
		} else {
			positions[i] = afterTheLeft + rights[right.rows[i]]
		}
	}
	return table.NewInts(table.Int, positions, nil)
}
