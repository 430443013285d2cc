package table

import (
	"math"
	"math/bits"
)

// denseKeys finds whole numbers by their distance from the first that it has room for, with no hashing.
type denseKeys struct {
	first   int64
	numbers []int32 // each key's number plus one, or 0
}

// Keys become dense at this many places for each, and are hashed again at twice as many. A place takes 4 bytes, and
// a hashed key at least 24. The gap keeps a set from going back and forth.
const placesPerKey = 5

// place is past the end of numbers for a key that has none.
func (d denseKeys) place(key int64) uint64 { return uint64(key - d.first) }

func (d denseKeys) holds(key int64) bool { return d.place(key) < uint64(len(d.numbers)) }

func (d denseKeys) find(keys *Column) []int32 {
	numbers := make([]int32, keys.n)
	for i, key := range keys.ints {
		numbers[i] = emptyKey
		if d.holds(key) && !keys.IsNull(i) {
			numbers[i] = d.numbers[d.place(key)] - 1
		}
	}
	return numbers
}

func (s *KeySet) addDense(keys *Column) []int32 {
	offset(int(s.count) + keys.n)
	numbers, dense, count := make([]int32, keys.n), s.dense, s.count
	for i, key := range keys.ints {
		if keys.IsNull(i) {
			numbers[i] = emptyKey
			continue
		}
		entry := &dense.numbers[dense.place(key)]
		if *entry == 0 {
			count++
			*entry = count
		}
		numbers[i] = *entry - 1
	}
	s.count = count
	return numbers
}

// layOutFor chooses between dense and hashed for the keys so far and those to come, and makes room if it is dense.
func (s *KeySet) layOutFor(keys *Column) {
	least, most := s.least, s.most
	for i, key := range keys.ints {
		if !keys.IsNull(i) {
			least, most = min(least, key), max(most, key)
		}
	}
	s.least, s.most = least, most
	span, places := uint64(most-least), placesPerKey*(uint64(s.count)+uint64(keys.n))
	switch isDense := s.dense.numbers != nil; {
	case least > most, s.dense.holds(least) && s.dense.holds(most):
	case isDense && span < 2*places:
		s.dense = s.dense.widened(least, most)
	case isDense:
		s.hashDenseKeys()
	case span < places:
		s.dense = denseKeys{first: least, numbers: make([]int32, span+1)}
		for number, key := range s.ints {
			s.dense.numbers[s.dense.place(key)] = int32(number + 1)
		}
		s.slots, s.ints = nil, nil
	}
}

// widened leaves room to spare on the side that grew, so that keys in order are not copied for every batch.
func (d denseKeys) widened(least, most int64) denseKeys {
	spare, last := (most-least)/2, d.first+int64(len(d.numbers)-1)
	wide := denseKeys{first: d.first}
	if least < d.first {
		wide.first = max(least, math.MinInt64+spare) - spare
	}
	if most > last {
		last = min(most, math.MaxInt64-spare) + spare
	}
	wide.numbers = make([]int32, last-wide.first+1)
	copy(wide.numbers[wide.place(d.first):], d.numbers)
	return wide
}

func (s *KeySet) hashDenseKeys() {
	keys := make([]int64, s.count)
	for place, entry := range s.dense.numbers {
		if entry > 0 {
			keys[entry-1] = s.dense.first + int64(place)
		}
	}
	s.dense, s.count, s.slots = denseKeys{}, 0, make([]uint64, max(fewestSlots, 2<<bits.Len(uint(len(keys)))))
	s.addHashed(NewInts(Int, keys, nil))
}
