package join

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/sdk/table"
)

// fewRows of one key are quicker to try than to index.
const fewRows = 16

// finder holds rows of one side, and finds their pairs with rows of the other, which are called askers.
// Several goroutines may search at once until a row is taken.
type finder struct {
	condition
	ctx     context.Context
	side    int
	held    keyed
	read    []int        // the columns that the condition reads
	index   *table.Index // nil without keys
	allRows []int32      // and then these are the one key's
	shares  [][]float64
	ofWhere int
	trees   sync.Map // of a func() *tree, by key

	joinsTwins bool
	ranksByRow bool   // the first match is wanted, and not just any
	taken      []bool // nil, or the rows that are no longer to be had
}

func (p *pairJoin) newFinder(side int, held keyed) (_ *finder, err error) {
	f := &finder{
		condition: p.condition, ctx: p.ctx, side: side, held: held, read: p.condition.columns(side),
		joinsTwins: !p.givesEveryPair(), ranksByRow: p.OneToOne && p.Closest == "",
	}
	if len(held.keys) > 0 {
		f.index = table.NewIndex(held.keys...)
	} else {
		f.allRows = countTo(held.rows.Len())
	}
	f.shares, f.ofWhere, err = f.condition.shares(side, held.rows)
	return f, err
}

func countTo(n int) []int32 {
	rows := make([]int32, n)
	for row := range rows {
		rows[row] = int32(row)
	}
	return rows
}

func (f *finder) dimensions() int {
	if f.ranksByRow {
		return len(f.shares) + 1
	}
	return len(f.shares)
}

// appendCells spells all that the condition can see of a row.
func (f *finder) appendCells(dst []byte, row int32) []byte {
	for _, at := range f.read {
		cells, start := f.held.rows.Column(at), len(dst)
		if !cells.IsNull(int(row)) {
			dst = append(cells.Value(int(row)).AppendWritten(dst), 1)
		}
		if style := cells.Style(int(row)); style != nil {
			dst = fmt.Appendf(dst, "%p", style)
		}
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(dst)-start))
	}
	return dst
}

func (f *finder) rowsOf(key int32) []int32 {
	if f.index == nil {
		return f.allRows
	}
	return f.index.Rows(key)
}

func (f *finder) treeOf(key int32) *tree {
	built, ok := f.trees.Load(key)
	if !ok {
		built, _ = f.trees.LoadOrStore(key, sync.OnceValue(func() *tree { return newTree(f, f.rowsOf(key)) }))
	}
	return built.(func() *tree)()
}

// markTwins marks the twins of the rows that are marked.
func (f *finder) markTwins(marks []bool) {
	f.trees.Range(func(key, _ any) bool {
		t := f.treeOf(key.(int32))
		for place, next := range t.nextTwin {
			if next >= 0 && marks[t.rows[place]] {
				marks[t.rows[next]] = true
			}
		}
		return true
	})
}

// search is some askers, and what one goroutine needs to find their pairs.
type search struct {
	*finder
	batches     [2]*table.Batch
	keys        []int32
	askerShares [][]float64

	point []float64
	queue rankQueue
	tried rowPairs
}

func (f *finder) search(askers keyed) (_ *search, err error) {
	s := &search{finder: f}
	s.batches[f.side], s.batches[1-f.side] = f.held.rows, askers.rows
	if f.index != nil {
		s.keys = f.index.Find(askers.keys...)
	} else {
		s.keys = make([]int32, askers.rows.Len())
	}
	s.askerShares, _, err = f.condition.shares(1-f.side, askers.rows)
	return s, err
}

// fork returns a search of the same askers for another goroutine.
func (s *search) fork() *search {
	return &search{finder: s.finder, batches: s.batches, keys: s.keys, askerShares: s.askerShares}
}

func (s *search) pointOf(asker int32) []float64 {
	s.point = s.point[:0]
	for _, shares := range s.askerShares {
		s.point = append(s.point, shares[asker])
	}
	s.point = append(s.point, 0) // its share of a rank by row
	return s.point
}

// tryRows adds an asker's pairs with some rows, but for those that a floor rules out.
func (s *search) tryRows(asker int32, rows []int32) {
	for _, row := range rows {
		isOpen := s.taken == nil || !s.taken[row]
		for d := 0; d < s.ofWhere && isOpen; d++ {
			isOpen = s.askerShares[d][asker]+s.shares[d][row] <= 0
		}
		if isOpen {
			s.tried.add(s.side, row, asker)
		}
	}
}

// passed tests the pairs that have been added. The result is good until the next is.
func (s *search) passed() (rowPairs, error) {
	tried := s.tried
	s.tried = tried.slice(0, 0)
	if err := s.ctx.Err(); err != nil {
		return rowPairs{}, err
	}
	return s.passing(s.batches, tried)
}

// everyPair returns, in order, the pairs of the askers from first up to end. It ends early once it has many.
func (s *search) everyPair(first int32) (pairs rowPairs, end int32, _ error) {
	const many = 1 << 18
	for end = first; int(end) < len(s.keys) && pairs.len() < many; {
		for ; int(end) < len(s.keys) && s.tried.len() < pairsAtOnce; end++ {
			rows := s.rowsOf(s.keys[end])
			if len(rows) <= fewRows || (s.ofWhere == 0 && !s.joinsTwins) {
				s.tryRows(end, rows)
				continue
			}
			before := s.tried.len()
			s.treeOf(s.keys[end]).each(1, s.pointOf(end), func(row int32) bool {
				s.tried.add(s.side, row, end)
				return true
			})
			slices.Sort(s.tried[s.side][before:])
		}
		passed, err := s.passed()
		if err != nil {
			return pairs, end, err
		}
		pairs = rowPairs{append(pairs[0], passed[0]...), append(pairs[1], passed[1]...)}
	}
	return pairs, end, nil
}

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
	return floor > score+1e-15*math.Abs(score)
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
