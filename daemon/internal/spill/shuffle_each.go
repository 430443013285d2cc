package spill

import (
	"io"

	"golang.org/x/sync/semaphore"

	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk/table"
)

// Each hands over every part that has rows. It first cuts one that is over the budget's share into smaller ones.
func (s *Shuffle) Each(do func(part table.Reader) error) error { return s.each(false, do) }

// EachAtOnce is [Shuffle.Each] on every core, for as many parts as fit in the share together.
func (s *Shuffle) EachAtOnce(do func(part table.Reader) error) error { return s.each(true, do) }

func (s *Shuffle) each(atOnce bool, do func(table.Reader) error) error {
	if err := s.flush(); err != nil {
		return err
	}
	line := &partLine{shuffle: s, do: do, share: max(s.budget.Share(), tooSmallToCut), atOnce: atOnce}
	for _, part := range s.parts {
		switch {
		case part.rows == 0:
		case part.size > line.share && s.depth < deepestCut && part.rows < s.rows:
			if err := s.cut(s.reader(part), atOnce, do); err != nil {
				return err
			}
		default:
			line.waiting = append(line.waiting, part)
		}
	}
	line.room = semaphore.NewWeighted(line.share)
	return inorder.Run(s.ctx, func() inorder.Worker { return &partWorker{partLine: line} })
}

func (s *Shuffle) finer() *Shuffle {
	return &Shuffle{ctx: s.ctx, budget: s.budget, schema: s.schema, hash: s.hash, depth: s.depth + 1, spool: OnDisk()}
}

func (s *Shuffle) cut(part table.Reader, atOnce bool, do func(table.Reader) error) error {
	finer := s.finer()
	defer finer.Close()
	if err := table.Each(part, finer.Add); err != nil {
		return err
	}
	return finer.each(atOnce, do)
}

type partLine struct {
	shuffle *Shuffle
	do      func(table.Reader) error
	waiting []sequence
	atOnce  bool
	share   int64
	room    *semaphore.Weighted
}

type partWorker struct {
	*partLine
	part   sequence
	weight int64
}

func (w *partWorker) Take() error {
	if len(w.waiting) == 0 {
		return io.EOF
	}
	if w.part, w.waiting, w.weight = w.waiting[0], w.waiting[1:], w.share; w.atOnce {
		w.weight = min(w.part.size, w.share)
	}
	return w.room.Acquire(w.shuffle.ctx, w.weight)
}

func (w *partWorker) Work() error {
	defer w.room.Release(w.weight)
	return w.do(w.shuffle.reader(w.part))
}

func (w *partWorker) Hand() error { return nil }
