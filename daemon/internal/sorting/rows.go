package sorting

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk/table"
)

const (
	fewRows  = 24      // are sorted by comparing them
	manyRows = 1 << 16 // are sorted on every core
)

// Rows returns the rows in the order of their keys. If ctx ends first, the order means nothing.
func Rows(ctx context.Context, keys []*table.Column, descending []bool) []int32 {
	n := keys[0].Len()
	s := &radixSort{ctx: ctx, keys: keys, descending: descending, rankings: make([]*ranking, len(keys))}
	for k, key := range keys {
		s.orders = append(s.orders, NullsLast(key, descending[k]))
		if n > fewRows {
			s.rankings[k] = rank(key, descending[k])
		}
	}
	all := span{make([]int32, n), make([]int32, n), make([]uint64, n), make([]uint64, n)}
	for i := range all.rows {
		all.rows[i] = int32(i)
	}
	s.sort(all, place{})
	return all.rows
}

// radixSort sorts by as many keys as fit in a word, and then each run of ties by the next.
type radixSort struct {
	ctx        context.Context
	keys       []*table.Column
	descending []bool
	orders     []func(i, j int) int
	rankings   []*ranking
}

// place is how far some rows are known to be alike: in the keys before one, and in so many bytes of that.
type place struct{ key, offset int }

// span is some rows, and room for sorting them.
type span struct {
	rows, spareRows   []int32
	words, spareWords []uint64
}

func (s span) cut(start, end int) span {
	return span{s.rows[start:end], s.spareRows[start:end], s.words[start:end], s.spareWords[start:end]}
}

func (s *radixSort) sort(part span, at place) {
	const longestPrefix = 40 * textStep
	switch {
	case len(part.rows) < 2 || at.key == len(s.keys):
	case len(part.rows) > fewRows && s.rankings[at.key] != nil:
		clear(part.words)
		for room := 64; at.key < len(s.keys) && s.rankings[at.key] != nil && s.rankings[at.key].bits() <= room; at.key++ {
			s.rankings[at.key].appendTo(part.words, part.rows)
			room -= s.rankings[at.key].bits()
		}
		if at.key == len(s.keys) {
			s.byWords(part, nil)
		} else {
			s.byWords(part, func(ties span) { s.sort(ties, at) })
		}
	case len(part.rows) > fewRows && s.keys[at.key].Type() == table.Text && at.offset < longestPrefix:
		texts := s.keys[at.key]
		rankTexts(part.words, part.rows, texts, at.offset, s.descending[at.key])
		s.byWords(part, func(ties span) {
			if row := int(ties.rows[0]); !texts.IsNull(row) && len(texts.Text(row)) > at.offset+textStep {
				s.sort(ties, place{at.key, at.offset + textStep})
			} else {
				s.sort(ties, place{key: at.key + 1})
			}
		})
	default:
		s.byComparing(part.rows, s.orders[at.key:])
	}
}

func (s *radixSort) byComparing(rows []int32, orders []func(i, j int) int) {
	compared, isStopped := 0, false
	slices.SortFunc(rows, func(i, j int32) int {
		if compared++; compared%256 == 0 {
			isStopped = s.ctx.Err() != nil
		}
		for k := 0; k < len(orders) && !isStopped; k++ {
			if sign := orders[k](int(i), int(j)); sign != 0 {
				return sign
			}
		}
		return cmp.Compare(i, j)
	})
}

// byWords is a stable sort, by the highest bits first. It hands each run of equal words to onTies, unless that is nil.
func (s *radixSort) byWords(part span, onTies func(span)) {
	const mostDigitBits = 11
	n := len(part.rows)
	var differing uint64
	for _, word := range part.words {
		differing |= word ^ part.words[0]
	}
	if n <= fewRows || differing == 0 {
		part.insertionSort(onTies)
		return
	}
	digitBits := min(mostDigitBits, bits.Len(uint(n))-2, bits.Len64(differing))
	shift, mask := bits.Len64(differing)-digitBits, uint64(1)<<digitBits-1
	var room [1 << mostDigitBits]int32
	ends := room[:mask+1]
	for _, word := range part.words {
		ends[word>>shift&mask]++
	}
	before := int32(0)
	for digit, count := range ends {
		ends[digit], before = before, before+count
	}
	for i, word := range part.words {
		to := &ends[word>>shift&mask]
		part.spareRows[*to], part.spareWords[*to] = part.rows[i], word
		*to++
	}
	copy(part.rows, part.spareRows)
	copy(part.words, part.spareWords)
	if n >= manyRows {
		s.eachBucket(part, slices.Clone(ends), onTies)
		return
	}
	start := int32(0)
	for _, end := range ends {
		if end-start > fewRows {
			s.byWords(part.cut(int(start), int(end)), onTies)
		} else if end-start > 1 {
			part.cut(int(start), int(end)).insertionSort(onTies)
		}
		start = end
	}
}

func (s *radixSort) eachBucket(part span, ends []int32, onTies func(span)) {
	starts := append([]int32{0}, ends...)
	inorder.Each(len(ends), func(digit int) {
		if ends[digit]-starts[digit] > 1 && s.ctx.Err() == nil {
			s.byWords(part.cut(int(starts[digit]), int(ends[digit])), onTies)
		}
	})
}

func (s span) insertionSort(onTies func(span)) {
	for i := 1; i < len(s.words); i++ {
		word, row, to := s.words[i], s.rows[i], i
		for ; to > 0 && s.words[to-1] > word; to-- {
			s.words[to], s.rows[to] = s.words[to-1], s.rows[to-1]
		}
		s.words[to], s.rows[to] = word, row
	}
	for start, end := 0, 0; onTies != nil && start < len(s.words); start = end {
		for end < len(s.words) && s.words[end] == s.words[start] {
			end++
		}
		if end-start > 1 {
			onTies(s.cut(start, end))
		}
	}
}
