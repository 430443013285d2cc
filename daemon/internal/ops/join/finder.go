package join

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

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

// firstOfKey returns the first row that has an asker's key, or -1.
func (s *search) firstOfKey(asker int) int {
	if rows := s.rowsOf(s.keys[asker]); len(rows) > 0 {
		return int(rows[0])
	}
	return -1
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
