package join

import (
	"math"
	"slices"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/sdk/table"
)

// choices has the best match of each asker so far.
type choices struct {
	rows   []int32       // -1 for none
	scores []table.Value // nil without closest
}

func (s *search) newChoices() choices {
	c := choices{rows: slices.Repeat([]int32{-1}, len(s.keys))}
	if s.closest != nil {
		c.scores = make([]table.Value, len(s.keys))
	}
	return c
}

// compareScores puts null last, and NaN with it.
func compareScores(a, b table.Value) int {
	isLast := func(v table.Value) bool { return v.IsNull() || (v.Type() == table.Float && math.IsNaN(v.Float())) }
	switch aIsLast, bIsLast := isLast(a), isLast(b); {
	case aIsLast && bIsLast:
		return 0
	case aIsLast:
		return 1
	case bIsLast:
		return -1
	}
	return sorting.Compare(a, b)
}

// isSettled reports whether no row with that floor could be a better match.
func (c choices) isSettled(asker int32, floor float64) bool {
	if c.rows[asker] < 0 || c.scores == nil {
		return c.rows[asker] >= 0
	}
	score := formula.Magnitude(c.scores[asker])
	return math.IsInf(floor, 1) || floor > score+1e-15*math.Abs(score)
}

// choose finds the best match of some askers. Each round tries more of the likeliest rows for those that are not yet
// settled, so that the pairs of many askers are evaluated together, and few pairs past the one that decides.
func (s *search) choose(askers []int32, best choices) error {
	const growth = 8
	type unsettled struct {
		asker int32
		floor float64 // of the rows that are left
	}
	most := 1
	if s.closest != nil && s.dimensions() == s.ofWhere {
		most = math.MaxInt // nothing says which rows are likely
	}
	for ; len(askers) > 0; most *= growth {
		var open []unsettled
		for _, asker := range askers {
			if floor, hasMore := s.tryLikeliest(asker, most, best); hasMore {
				open = append(open, unsettled{asker, floor})
			}
			if s.tried.len() >= pairsAtOnce {
				if err := s.keepBest(best); err != nil {
					return err
				}
			}
		}
		if err := s.keepBest(best); err != nil {
			return err
		}
		askers = nil
		for _, o := range open {
			if !best.isSettled(o.asker, o.floor) {
				askers = append(askers, o.asker)
			}
		}
	}
	return nil
}

func (s *search) tryLikeliest(asker int32, most int, best choices) (nextFloor float64, hasMore bool) {
	rows := s.rowsOf(s.keys[asker])
	if s.where == nil && s.closest == nil && s.taken == nil {
		rows = rows[:min(1, len(rows))]
	}
	if len(rows) <= fewRows {
		s.tryRows(asker, rows)
		return 0, false
	}
	if s.ofWhere == 0 && slices.ContainsFunc(s.pointOf(asker), formula.IsNullShare) {
		// All its pairs tie, so the first that passes is the best.
		s.tryRows(asker, rows[:min(most, len(rows))])
		return math.Inf(1), most < len(rows)
	}
	visit := func(row int32, floor float64) bool {
		if most == 0 || best.isSettled(asker, floor) {
			nextFloor, hasMore = floor, true
			return false
		}
		most--
		s.tried.add(s.side, row, asker)
		return true
	}
	if t := s.treeOf(s.keys[asker]); s.dimensions() > s.ofWhere {
		t.eachByRank(s.pointOf(asker), &s.queue, visit)
	} else {
		t.each(1, s.pointOf(asker), func(row int32) bool { return visit(row, math.Inf(-1)) })
	}
	return nextFloor, hasMore
}

func (s *search) keepBest(best choices) error {
	passed, err := s.passed()
	if err != nil {
		return err
	}
	scores, err := s.scores(s.batches, passed)
	if err != nil {
		return err
	}
	for i, asker := range passed[1-s.side] {
		row, order := passed[s.side][i], 0
		if best.rows[asker] < 0 {
			order = -1
		} else if scores != nil {
			order = compareScores(scores.Value(i), best.scores[asker])
		}
		if order < 0 || (order == 0 && row < best.rows[asker]) {
			if best.rows[asker] = row; scores != nil {
				best.scores[asker] = scores.Value(i)
			}
		}
	}
	return nil
}

// chooseAll finds the best match of every asker.
func (s *search) chooseAll() (choices, error) {
	best := s.newChoices()
	return best, s.choose(countTo(len(s.keys)), best)
}
