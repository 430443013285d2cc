package spill

import (
	"errors"
	"io"

	"github.com/weft/weft/sdk/table"
)

// Blocks hands over rows a block at a time, each of about the budget's share. There is always a last, if only an empty one.
// Matching against each block in turn bounds memory even where one key has more rows than fit.
func Blocks(rows table.Reader, budget *Budget, do func(block *table.Batch, last bool) error) (err error) {
	var next *table.Batch
	for last := false; !last; {
		var block []*table.Batch
		for size := int64(0); !last && (size <= budget.Share() || next == nil); {
			if next != nil {
				block, size = append(block, next), size+int64(next.Size())
			}
			if next, err = rows.Next(); errors.Is(err, io.EOF) {
				last = true
			} else if err != nil {
				return err
			}
		}
		if err := do(table.Concat(rows.Schema(), block...), last); err != nil {
			return err
		}
	}
	return nil
}

// Pairs hands over each part of one shuffle whole, with that of another which has the same keys. It first cuts a pair
// that is over the budget's share into smaller ones.
func Pairs(a, b *Shuffle, do func(a, b *table.Batch) error) error {
	if err := errors.Join(a.flush(), b.flush()); err != nil {
		return err
	}
	for part := range Parts {
		first, second := a.parts[part], b.parts[part]
		var err error
		switch rows := first.rows + second.rows; {
		case rows == 0:
		case first.size+second.size > max(a.budget.Share(), tooSmallToCut) && a.depth < deepestCut && rows < a.rows+b.rows:
			err = cutPair(a, b, part, do)
		default:
			err = readPair(a.reader(first), b.reader(second), do)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func cutPair(a, b *Shuffle, part int, do func(a, b *table.Batch) error) error {
	finer := [2]*Shuffle{a.finer(), b.finer()}
	for i, s := range []*Shuffle{a, b} {
		defer finer[i].Close()
		if err := table.Each(s.reader(s.parts[part]), finer[i].Add); err != nil {
			return err
		}
	}
	return Pairs(finer[0], finer[1], do)
}

func readPair(a, b table.Reader, do func(a, b *table.Batch) error) error {
	first, err := table.ReadAll(a)
	if err != nil {
		return err
	}
	second, err := table.ReadAll(b)
	if err != nil {
		return err
	}
	return do(first, second)
}
