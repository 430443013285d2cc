package join

import (
	"context"
	"errors"
	"io"

	"github.com/weft/weft/daemon/internal/prune"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// keyed is rows, and beside them the parts of their keys.
type keyed struct {
	rows *table.Batch
	keys []*table.Column
}

func (k keyed) take(rows []int32) keyed {
	taken := keyed{rows: k.rows.Take(rows)}
	for _, part := range k.keys {
		taken.keys = append(taken.keys, part.Take(rows))
	}
	return taken
}

func (k keyed) slice(start, end int) keyed {
	sliced := keyed{rows: k.rows.Slice(start, end)}
	for _, part := range k.keys {
		sliced.keys = append(sliced.keys, part.Slice(start, end))
	}
	return sliced
}

// side is one input of a join, and what has been learnt about it.
type side struct {
	name           string
	source         table.Reader
	schema         table.Schema // of its rows once they have their keys
	parts          []keyPart
	tested         []int // the columns that where and closest read
	bytesPerRow    int   // that a held row takes beside its cells
	keepsUnmatched bool
	mustMatch      bool
	budget         *spill.Budget

	held  []keyed // read, but not yet joined
	claim *spill.Claim
	ended bool

	rows, bytes int64
	unmatched   keySamples
	repeats     *repeats // nil unless its keys must be unique
}

func (j *join) openSides(ctx context.Context, op sdk.Op) (left, right *side, c condition, err error) {
	defer op.ReleaseTables()
	budget := spill.BudgetOf(ctx)
	left, right = &side{name: leftSide, budget: budget, claim: budget.Claim()}, &side{name: rightSide, budget: budget, claim: budget.Claim()}
	for _, s := range []*side{left, right} {
		if s.source, err = op.Table(ctx, s.name); err != nil {
			return nil, nil, c, err
		}
	}
	for _, s := range []*side{left, right} {
		s.keepsUnmatched = j.JoinType == s.name || j.JoinType == "full"
		s.mustMatch = j.MustMatch == s.name || j.MustMatch == "both"
		for i, key := range j.Keys {
			part, err := bindKey(ctx, op, key, i, s.name, s.source.Schema())
			if err != nil {
				left.close()
				right.close()
				return nil, nil, c, err
			}
			s.parts = append(s.parts, part)
		}
		if j.Unique == s.name || j.Unique == "both" {
			s.repeats = newRepeats(ctx, s)
		}
	}
	if c, err = j.bindCondition(ctx, op, [2]table.Schema{left.source.Schema(), right.source.Schema()}); err != nil {
		left.close()
		right.close()
		return nil, nil, c, err
	}
	for i, s := range []*side{left, right} {
		const ofIndex, ofTree, ofChoice = 48, 96, 64
		if s.tested, s.bytesPerRow = c.columns(i), ofIndex; j.picksPairs() {
			s.bytesPerRow += ofTree
		}
		if j.OneToOne {
			s.bytesPerRow += ofChoice
		}
	}
	return left, right, c, nil
}

// keySchema has a column for each part of the key.
func (s *side) keySchema() table.Schema {
	schema := make(table.Schema, len(s.parts))
	for i, part := range s.parts {
		schema[i].Type = part.typ
	}
	return schema
}

func (s *side) newKeySet() *table.KeySet {
	types := make([]table.Type, len(s.parts))
	for i, part := range s.parts {
		types[i] = part.typ
	}
	return table.NewKeySet(types...)
}

// take gets the next batch of the source, or io.EOF. It has yet to be given its keys and noted.
func (s *side) take() (_ *table.Batch, firstRow int64, err error) {
	if s.ended {
		return nil, 0, io.EOF
	}
	batch, err := s.source.Next()
	if s.ended = errors.Is(err, io.EOF); err != nil {
		return nil, 0, err
	}
	s.rows, s.bytes = s.rows+int64(batch.Len()), s.bytes+int64(batch.Size())
	return batch, s.rows - int64(batch.Len()), nil
}

// withKeys may be called from several goroutines.
func (s *side) withKeys(batch *table.Batch, firstRow int64) (k keyed, err error) {
	k = keyed{rows: batch.WithColumns(s.schema, prune.Columns(batch, s.schema)), keys: make([]*table.Column, len(s.parts))}
	for i := 0; i < len(s.parts) && err == nil; i++ {
		k.keys[i], err = s.parts[i].values(batch, firstRow)
	}
	return k, err
}

// read is take, withKeys and note in one.
func (s *side) read() (keyed, error) {
	batch, firstRow, err := s.take()
	if err != nil {
		return keyed{}, err
	}
	k, err := s.withKeys(batch, firstRow)
	if err != nil {
		return k, err
	}
	return k, s.repeats.note(k.keys)
}

// hold keeps rows until they can be joined, and reports whether there is room for them.
func (s *side) hold(k keyed) bool {
	// They will be copied into one batch, and indexed.
	size := k.rows.Size()
	for _, part := range k.keys {
		size += part.Size()
	}
	s.held = append(s.held, k)
	return s.claim.Grow(int64(2*size + s.bytesPerRow*k.rows.Len()))
}

// takeHeld hands over the first of the held batches, if there is one.
func (s *side) takeHeld() (k keyed, ok bool) {
	if ok = len(s.held) > 0; ok {
		k, s.held[0] = s.held[0], keyed{}
		s.held = s.held[1:]
	}
	return k, ok
}

// next hands over a batch of the held rows, or else of the rest.
func (s *side) next() (keyed, error) {
	if k, ok := s.takeHeld(); ok {
		return k, nil
	}
	s.claim.Release()
	return s.read()
}

// each hands over the held rows and then the rest.
func (s *side) each(do func(keyed) error) error {
	for {
		k, err := s.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := do(k); err != nil {
			return err
		}
	}
}

func (s *side) close() {
	s.claim.Release()
	s.repeats.close()
	for _, part := range s.parts {
		if part.expression != nil {
			part.expression.Close()
		}
	}
}

// heldKey returns one part of the keys of the held rows.
func (s *side) heldKey(part int) *table.Column {
	pieces := make([]*table.Column, len(s.held))
	for at, k := range s.held {
		pieces[at] = k.keys[part]
	}
	return table.ConcatColumns(s.parts[part].typ, pieces...)
}

// whole hands over the held rows as one batch.
func (s *side) whole() keyed {
	batches := make([]*table.Batch, len(s.held))
	for i, k := range s.held {
		batches[i] = k.rows
	}
	all := keyed{rows: table.Concat(s.schema, batches...)}
	for i, part := range s.parts {
		if part.expression == nil {
			all.keys = append(all.keys, all.rows.Column(part.column))
		} else {
			all.keys = append(all.keys, s.heldKey(i))
		}
	}
	s.held = nil
	return all
}

// narrowTo reads the side to its end, and holds only the rows that the output will need. other must be held whole.
func (s *side) narrowTo(other *side) error {
	narrow := func(k keyed) keyed { return k }
	if !s.keepsUnmatched {
		keys := make([]*table.Column, len(other.parts))
		for part := range keys {
			keys[part] = other.heldKey(part)
		}
		index := table.NewIndex(keys...)
		narrow = func(k keyed) keyed {
			var rows []int32
			for row, key := range index.Find(k.keys...) {
				if key >= 0 {
					rows = append(rows, int32(row))
				} else {
					s.unmatched.add(k.keys, row)
				}
			}
			return k.take(rows)
		}
	}
	for i, k := range s.held {
		s.held[i] = narrow(k)
	}
	for {
		k, err := s.read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !s.hold(narrow(k)):
			return errNoRoom
		}
	}
}
