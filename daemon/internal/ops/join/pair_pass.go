package join

import (
	"slices"

	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// piece is some of the left's rows of a part. Every pass over a part has the same pieces.
type piece struct {
	keyed
	number, before int // pieces and rows before it
}

// pieceWorker works on whatever its take gives it.
type pieceWorker struct {
	take       func() (work, hand func() error, _ error)
	work, hand func() error
}

func (w *pieceWorker) Take() (err error) {
	w.work, w.hand, err = w.take()
	return err
}

func (w *pieceWorker) Work() error { return w.work() }

func (w *pieceWorker) Hand() error { return w.hand() }

// eachPiece passes the left's rows of a part through the three steps of an [inorder.Worker].
func (p *pairJoin) eachPiece(part pairPart, take func(piece) (work, hand func() error, _ error)) error {
	const fewest, most = 64, 1 << 14
	next, err := part.lefts()
	if err != nil {
		return err
	}
	var batch keyed
	var done, number, before int
	takeNext := func() (work, hand func() error, err error) {
		for batch.rows == nil || done == batch.rows.Len() {
			if batch, err = next(); err != nil {
				return nil, nil, err
			}
			done = 0
		}
		// The first pieces are small, so that a few rows with many pairs each are spread over the cores too.
		end := min(batch.rows.Len(), done+min(max(fewest, before/4), most))
		pc := piece{batch.slice(done, end), number, before}
		done, number, before = end, number+1, before+pc.rows.Len()
		return take(pc)
	}
	return inorder.Run(p.ctx, func() inorder.Worker { return &pieceWorker{take: takeNext} })
}

// write gives the rows of a part.
func (p *pairJoin) write(part pairPart, start matcher) error {
	var matched [][]bool // for each row of each piece, in any block so far
	before := 0
	return part.blocks(func(block keyed, last bool) error {
		m, err := start(block, before)
		if err != nil {
			return err
		}
		before += block.rows.Len()
		b := &blockPass{p, block, rowSizeOf(block.rows), last, make([]bool, block.rows.Len()), part.beginRun()}
		if err := p.eachPiece(part, func(pc piece) (work, hand func() error, err error) {
			w := &pieceOutput{blockPass: b, piece: pc}
			if pc.number < len(matched) {
				w.matched = matched[pc.number]
			} else if w.matched = make([]bool, pc.rows.Len()); !last {
				matched = append(matched, w.matched)
			}
			w.nextPairs, err = m.pairsOf(pc)
			return w.advance, w.hand, err
		}); err != nil {
			return err
		}
		if p.filters() && m.finder != nil {
			m.finder.markTwins(b.matchedRights)
		}
		return b.finish(part.noLefts)
	})
}

// blockPass is the passing of a part's left rows by one block of its right rows.
type blockPass struct {
	*pairJoin
	block         keyed
	blockSize     rowSize
	last          bool
	matchedRights []bool
	results       table.Writer
}

// finish counts the block's rows that nothing matched, and writes them if the join keeps them.
func (b *blockPass) finish(noLefts *table.Batch) error {
	var alone rowPairs
	shown := b.right.shown(b.block)
	for row, matched := range b.matchedRights {
		if matched {
			continue
		}
		if b.right.unmatched.add(shown, row); b.right.keepsUnmatched {
			alone.add(1, int32(row), -1)
		}
	}
	return b.writeRows(noLefts, alone)
}

// firstRows makes a batch of the first of some pairs, and returns the others.
func (b *blockPass) firstRows(lefts *table.Batch, pairs rowPairs) (_ *table.Batch, rest rowPairs, err error) {
	n := min(pairs.len(), rowsPerBatch(rowSizeOf(lefts), b.blockSize))
	batch, err := b.out.rows(selection{lefts, pairs[0][:n]}, selection{b.block.rows, pairs[1][:n]})
	return batch, pairs.slice(n, pairs.len()), err
}

func (b *blockPass) writeRows(lefts *table.Batch, pairs rowPairs) (err error) {
	for err == nil && pairs.len() > 0 {
		var batch *table.Batch
		if batch, pairs, err = b.firstRows(lefts, pairs); err == nil {
			err = b.results.Write(batch)
		}
	}
	return err
}

// pieceOutput makes the output of one piece, a run of its rows at a time, so that many matches take no more memory.
type pieceOutput struct {
	*blockPass
	piece     piece
	nextPairs nextPairs
	matched   []bool

	start, end int32 // of the run at hand
	pairs      rowPairs
	multiplies bool
	first      *table.Batch
	rest       rowPairs
}

func (w *pieceOutput) advance() (err error) {
	w.start, w.first, w.rest = w.end, nil, rowPairs{}
	if w.pairs, w.end, err = w.nextPairs(w.start); err != nil {
		return err
	}
	at := 0
	for row := w.start; row < w.end; row++ {
		for ; at < w.pairs.len() && w.pairs[0][at] == row; at++ {
			w.multiplies, w.matched[row] = w.multiplies || w.matched[row], true
			if !w.filters() {
				w.rest.add(0, row, w.pairs[1][at])
			}
		}
		if w.last && w.keepsAlone(w.matched[row]) {
			w.rest.add(0, row, -1)
		}
	}
	if w.rest.len() > 0 {
		w.first, w.rest, err = w.firstRows(w.piece.rows, w.rest)
	}
	return err
}

// keepsAlone reports whether a left row is given without a right one.
func (p *pairJoin) keepsAlone(matched bool) bool {
	if matched {
		return p.JoinType == "semi"
	}
	return p.left.keepsUnmatched || p.JoinType == "anti"
}

func (w *pieceOutput) hand() error {
	for {
		if err := w.tally(); err != nil {
			return err
		}
		if w.first != nil {
			if err := w.results.Write(w.first); err != nil {
				return err
			}
		}
		if err := w.writeRows(w.piece.rows, w.rest); err != nil || int(w.end) == w.piece.rows.Len() {
			return err
		}
		if err := w.advance(); err != nil {
			return err
		}
	}
}

func (w *pieceOutput) tally() error {
	for _, row := range w.pairs[1] {
		w.matchedRights[row] = true
	}
	shown := w.left.shown(w.piece.keyed)
	for row := w.start; w.last && row < w.end; row++ {
		if !w.matched[row] {
			w.left.unmatched.add(shown, int(row))
		}
	}
	w.count.pairs, w.count.multiplies = w.count.pairs+int64(w.pairs.len()), w.count.multiplies || w.multiplies
	if limit := w.OutputRowLimit; w.givesEveryPair() && limit > 0 && w.count.multiplies && w.count.pairs > limit {
		failure := sdk.Failf("outputRowLimit", "so many pairs pass where that the join would give more than the outputRowLimit of %d rows; "+
			"narrow the test, add a key or set closest, or else raise the limit, or set it to 0 for no limit", limit)
		failure.Fields = table.Record{{Name: "limit", Value: table.IntValue(limit)}}
		return failure
	}
	return nil
}

// shown returns the cells by which a message names a row: its keys, and those that the condition reads.
func (s *side) shown(k keyed) []*table.Column {
	columns := slices.Clone(k.keys)
	for _, at := range s.tested {
		columns = append(columns, k.rows.Column(at))
	}
	return columns
}
