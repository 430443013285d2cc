package join

import (
	"context"
	"errors"
	"io"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// pairJoin is a join that keys alone do not decide, or that gives only left rows. It always holds the right's rows, a
// block at a time, and passes the left's by them.
type pairJoin struct {
	*join
	ctx         context.Context
	condition   condition
	left, right *side
	out         *output
	count       pairCount
}

func (p *pairJoin) givesEveryPair() bool { return !p.filters() && p.Closest == "" && !p.OneToOne }

// pairPart is rows of both sides that can match no others.
type pairPart struct {
	lefts    func() (next func() (keyed, error), _ error)
	blocks   func(do func(block keyed, last bool) error) error
	beginRun func() table.Writer
	noLefts  *table.Batch
}

func (p *pairJoin) inMemory() error {
	build, _, err := p.chooseBuildSide(p.left, p.right)
	switch {
	case err != nil:
	case build == p.left && len(p.Keys) > 0:
		err = p.right.narrowTo(p.left)
	default:
		err = p.right.holdRest()
	}
	if err == nil && p.OneToOne {
		err = p.left.holdRest()
	}
	if err != nil {
		return err
	}
	rights, next := p.right.whole(), p.left.next
	part := pairPart{
		lefts:    func() (func() (keyed, error), error) { return next, nil },
		blocks:   func(do func(keyed, bool) error) error { return do(rights, true) },
		beginRun: func() table.Writer { return p.out.port },
		noLefts:  table.Concat(p.left.schema),
	}
	if !p.OneToOne {
		return p.write(part, p.searching)
	}
	lefts := p.left.whole()
	matches, err := p.matchOnce([2]keyed{lefts, rights})
	if err != nil {
		return err
	}
	p.left.held = []keyed{lefts}
	return p.write(part, listed(matches))
}

func (p *pairJoin) onDisk(d *diskJoin) error {
	for number := range spill.Parts {
		part := pairPart{
			lefts:    func() (func() (keyed, error), error) { return d.left.reader(number) },
			blocks:   func(do func(keyed, bool) error) error { return d.right.blocks(number, do) },
			beginRun: d.beginRun,
			noLefts:  table.Concat(spill.WithPosition(d.left.schema)),
		}
		var err error
		switch {
		case p.OneToOne:
			err = p.writeOneToOne(d, number, part)
		case p.Closest != "":
			err = p.writeClosest(part)
		default:
			err = p.write(part, p.searching)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeOneToOne holds, of all the rows of a part, only the cells that decide the pairs.
func (p *pairJoin) writeOneToOne(d *diskJoin, number int, part pairPart) (err error) {
	var rows [2]keyed
	claim := p.left.budget.Claim()
	defer claim.Release()
	for i, s := range []shuffledSide{d.left, d.right} {
		if rows[i], err = s.narrowPart(number); err != nil {
			return err
		}
		claim.Grow(int64(rows[i].rows.Size() + s.bytesPerRow*rows[i].rows.Len()))
	}
	matches, err := p.matchOnce(rows)
	if err != nil {
		return err
	}
	return p.write(part, listed(matches))
}

// writeClosest first passes the left's rows by every block, and keeps their best matches so far on disk.
func (p *pairJoin) writeClosest(part pairPart) error {
	schema := table.Schema{{Name: "row", Type: table.Int}, {Name: "score", Type: p.condition.closest.Type()}}
	soFar, before := spill.NewTable(schema, spill.OnDisk()), 0
	defer func() { soFar.Close() }()
	if err := part.blocks(func(block keyed, _ bool) error {
		f, err := p.newFinder(1, block)
		if err != nil {
			return err
		}
		earlier := soFar
		defer earlier.Close()
		soFar = spill.NewTable(schema, spill.OnDisk())
		err = p.eachPiece(part, func(pc piece) (work, hand func() error, err error) {
			var best *table.Batch
			if before > 0 {
				best, err = earlier.Batch(pc.number)
			}
			work = func() (err error) {
				best, err = f.improve(pc.keyed, best, schema, before)
				return err
			}
			return work, func() error { return soFar.Write(best) }, err
		})
		before += block.rows.Len()
		return err
	}); err != nil {
		return err
	}
	return p.write(part, chosen(func(pc piece) (func(row int) int, error) {
		best, err := soFar.Batch(pc.number)
		return func(row int) int { return int(best.Column(0).Ints()[row]) }, err
	}))
}

// improve returns the best row of the part, or -1, and its score, for each asker. earlier, if not nil, has those of the rows
// before this block's.
func (f *finder) improve(askers keyed, earlier *table.Batch, schema table.Schema, before int) (*table.Batch, error) {
	s, err := f.search(askers)
	if err != nil {
		return nil, err
	}
	best, err := s.chooseAll()
	if err != nil {
		return nil, err
	}
	rows, scores := make([]int64, len(best.rows)), table.NewBuilder(schema[1].Type, len(best.rows))
	for i, row := range best.rows {
		score := table.Value{}
		if rows[i] = -1; earlier != nil {
			rows[i], score = earlier.Column(0).Ints()[i], earlier.Column(1).Value(i)
		}
		if row >= 0 && (rows[i] < 0 || compareScores(best.scores[i], score) < 0) {
			rows[i], score = int64(before+int(row)), best.scores[i]
		}
		scores.Append(score)
	}
	return table.NewBatch(schema, []*table.Column{table.NewInts(table.Int, rows, nil), scores.Finish()}, len(rows)), nil
}

// nextPairs returns, in order, the pairs of a piece's rows from first up to an end of its choosing.
type nextPairs func(first int32) (pairs rowPairs, end int32, _ error)

// blockMatcher gives the pairs with one block. pairsOf is called for one piece at a time, and what it returns beside others.
type blockMatcher struct {
	pairsOf func(piece) (nextPairs, error)
	finder  *finder // nil if the pairs are known already
}

// matcher starts on a block, which follows so many rows of its part.
type matcher func(block keyed, before int) (blockMatcher, error)

// searching finds the pairs as the left's rows go by.
func (p *pairJoin) searching(block keyed, _ int) (blockMatcher, error) {
	f, err := p.newFinder(1, block)
	return blockMatcher{finder: f, pairsOf: func(pc piece) (nextPairs, error) {
		var s *search
		return func(first int32) (_ rowPairs, _ int32, err error) {
			if s == nil {
				if s, err = f.search(pc.keyed); err != nil {
					return rowPairs{}, 0, err
				}
			}
			if p.givesEveryPair() || (p.filters() && p.right.mustMatch) {
				return s.everyPair(first)
			}
			if !p.picksPairs() {
				return pairsWithin(pc, block, s.firstOfKey), int32(pc.rows.Len()), nil
			}
			best, err := s.chooseAll()
			return pairsWithin(pc, block, func(row int) int { return int(best.rows[row]) }), int32(pc.rows.Len()), err
		}, nil
	}}, err
}

// chosen serves pairs that are known, as the row of the part, or -1, for each row of a piece.
func chosen(matchesOf func(piece) (func(row int) int, error)) matcher {
	return func(block keyed, before int) (blockMatcher, error) {
		return blockMatcher{pairsOf: func(pc piece) (nextPairs, error) {
			match, err := matchesOf(pc)
			return func(int32) (rowPairs, int32, error) {
				return pairsWithin(pc, block, func(row int) int { return match(row) - before }), int32(pc.rows.Len()), nil
			}, err
		}}, nil
	}
}

func listed(matches []int32) matcher {
	return chosen(func(pc piece) (func(int) int, error) {
		return func(row int) int { return int(matches[pc.before+row]) }, nil
	})
}

func pairsWithin(pc piece, block keyed, match func(row int) int) (pairs rowPairs) {
	for row := range pc.rows.Len() {
		if at := match(row); at >= 0 && at < block.rows.Len() {
			pairs.add(0, int32(row), int32(at))
		}
	}
	return pairs
}

// holdRest reads the side to its end.
func (s *side) holdRest() error {
	for {
		switch k, err := s.read(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !s.hold(k):
			return errNoRoom
		}
	}
}
