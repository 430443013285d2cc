package table

import (
	"math"
	"math/bits"
)

// presence has a bit for each whole number that one part of an index's keys may be. It is far smaller than the keys, so
// it turns most rows that match nothing away without a trip to memory.
type presence struct {
	part  int
	typ   Type
	first int64
	words []uint64
}

// newPresence takes the part in which the least share of the numbers is present. It returns nil if none is worth it.
func newPresence(parts []*Column) (best *presence) {
	const mostBits, mostBitsPerRow = 1 << 26, 1 << 12
	bestShare := 0.5
	for at, part := range parts {
		least, most := int64(math.MaxInt64), int64(math.MinInt64)
		for i := 0; part.typ.holdsInts() && i < part.n; i++ {
			if !part.IsNull(i) {
				least, most = min(least, part.ints[i]), max(most, part.ints[i])
			}
		}
		span := uint64(most - least)
		if least > most || span >= min(mostBits, mostBitsPerRow*uint64(part.n)) {
			continue
		}
		p, count := &presence{at, part.typ, least, make([]uint64, span/64+1)}, 0
		for i, n := range part.ints {
			if !part.IsNull(i) {
				p.words[uint64(n-least)/64] |= 1 << (uint64(n-least) % 64)
			}
		}
		for _, word := range p.words {
			count += bits.OnesCount64(word)
		}
		if share := float64(count) / float64(span+1); share < bestShare {
			best, bestShare = p, share
		}
	}
	return best
}

// candidates returns the probing rows that may match. It reports false unless that rules out many.
func (p *presence) candidates(probes []*Column) (rows []int32, isWorthIt bool) {
	if p == nil || probes[p.part].typ != p.typ {
		return nil, false
	}
	ints, words, count := probes[p.part].ints, p.words, 0
	rows = make([]int32, len(ints))
	for row, n := range ints {
		rows[count] = int32(row)
		if place := uint64(n - p.first); place/64 < uint64(len(words)) {
			count += int(words[place/64] >> (place % 64) & 1)
		}
	}
	return rows[:count], count < len(ints)/2
}
