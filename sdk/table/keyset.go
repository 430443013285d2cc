package table

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/weft/weft/internal/hugepage"
	"github.com/zeebo/xxh3"
)

// KeySet numbers distinct keys from 0, in order of first appearance, under the key rule (see [Matches]).
// A key is one cell from each of its parts, and is empty if any of them is null or empty text.
type KeySet struct {
	types []Type
	slots []uint64 // the high half of a key's hash, then its number plus one; 0 is free
	count int32
	// The keys themselves, in ints or else in offsets and data.
	ints    []int64
	offsets []int
	data    []byte

	// While whole numbers lie close together, as ids and dates do, dense stands in for slots and ints.
	dense       denseKeys
	least, most int64
}

const fewestSlots = 16

// A seed for each process keeps crafted keys from colliding.
var hashSeed = rand.Uint64()

// NewKeySet starts a set of keys whose parts have the given types.
func NewKeySet(types ...Type) *KeySet {
	s := &KeySet{slots: make([]uint64, fewestSlots), offsets: []int{0}, least: math.MaxInt64, most: math.MinInt64}
	for _, t := range types {
		s.types = append(s.types, keyType(t))
	}
	return s
}

// Len returns the number of distinct keys.
func (s *KeySet) Len() int { return int(s.count) }

// Size estimates the bytes of memory that the set takes.
func (s *KeySet) Size() int {
	return 8*(len(s.slots)+cap(s.ints)+cap(s.offsets)) + cap(s.data) + 4*len(s.dense.numbers)
}

// Add returns the number of each row's key, adding those that are new, or -1 where the key is empty.
// The parts must have the set's types.
func (s *KeySet) Add(parts ...*Column) []int32 {
	keys := encodeKeys(s.types, parts)
	if keys.offsets == nil {
		s.layOutFor(keys)
	}
	if s.dense.numbers != nil {
		return s.addDense(keys)
	}
	if numbers := s.addShortTexts(keys); numbers != nil {
		return numbers
	}
	return s.addHashed(keys)
}

// addShortTexts serves a few short codes, such as flags and currencies: each fits in a word, which finds its number with
// no hashing of bytes. It returns nil for any other keys, some of which it may have added.
func (s *KeySet) addShortTexts(keys *Column) []int32 {
	const longest, mostKeys = 7, 64
	if keys.offsets == nil || keys.n < 4*mostKeys || s.count > mostKeys || int(keys.offsets[keys.n]-keys.offsets[0]) > longest*keys.n {
		return nil
	}
	var recent [256]struct {
		word   uint64
		number int32
	}
	numbers, offsets, data := make([]int32, keys.n), keys.offsets[:keys.n+1], keys.data
	for i := range numbers {
		start, size := int(offsets[i]), uint(offsets[i+1]-offsets[i])
		var word uint64
		switch {
		case size == 0 || keys.IsNull(i):
			numbers[i] = emptyKey
			continue
		case size > longest:
			return nil
		case start+8 <= len(data):
			word = binary.LittleEndian.Uint64(data[start:])
		default:
			var last [8]byte
			copy(last[:], data[start:])
			word = binary.LittleEndian.Uint64(last[:])
		}
		word = word<<((64-8*size)&63) | uint64(size)
		entry := &recent[(word^word>>32)*0x9e3779b97f4a7c15>>56]
		if entry.word != word {
			hash := uint32(hashText(keys.Text(i)))
			slot, number := s.probe(keys, i, hash)
			if number < 0 {
				number = s.insert(keys, i, hash, slot)
			}
			entry.word, entry.number = word, number
		}
		numbers[i] = entry.number
	}
	return numbers
}

// reserve makes room for that many keys, so that the slots need not be doubled again and again.
func (s *KeySet) reserve(keys int) {
	if s.dense.numbers == nil && 2*keys > len(s.slots) {
		s.rehash(1 << bits.Len(uint(2*keys-1)))
	}
}

func (s *KeySet) addHashed(keys *Column) []int32 {
	numbers := hashKeys(keys)
	for i, hash := range numbers {
		if i%fetchAhead == 0 {
			s.fetch(numbers[i:])
		}
		if hash == emptyKey {
			continue
		}
		slot, number := s.probe(keys, i, uint32(hash))
		if number < 0 {
			number = s.insert(keys, i, uint32(hash), slot)
		}
		numbers[i] = number
	}
	return numbers
}

// Find returns the number of the key that each row matches, or -1. The parts may have any types, but a number or a
// time matches only its canonical text here; an [Index] knows the other spellings too.
// Several goroutines may find at once, while none adds.
func (s *KeySet) Find(parts ...*Column) []int32 {
	keys := encodeKeys(s.types, parts)
	if s.dense.numbers != nil {
		return s.dense.find(keys)
	}
	numbers := hashKeys(keys)
	for i, hash := range numbers {
		if i%fetchAhead == 0 {
			s.fetch(numbers[i:])
		}
		if hash != emptyKey {
			_, numbers[i] = s.probe(keys, i, uint32(hash))
		}
	}
	return numbers
}

// Hash returns a number from 0 up for each row, the same for all that match one key of the set's types, or -1 for
// a row that can match none. It serves to share rows out by key, within one process. The parts may have any types.
func (s *KeySet) Hash(parts ...*Column) []int32 {
	return hashKeys(encodeKeys(s.types, loosened(parts)))
}

const emptyKey = -1

// hashKeys gives each key a hash that is not negative, or emptyKey.
func hashKeys(keys *Column) []int32 {
	hashes := make([]int32, keys.n)
	for i := range hashes {
		switch {
		case keys.IsNull(i):
			hashes[i] = emptyKey
		case keys.offsets == nil:
			high, low := bits.Mul64(uint64(keys.ints[i])^hashSeed, 0x9e3779b97f4a7c15)
			hashes[i] = int32((high ^ low) * 0xd6e8feb86659fd93 >> 33)
		case keys.offsets[i] == keys.offsets[i+1]:
			hashes[i] = emptyKey
		default:
			hashes[i] = hashText(keys.Text(i))
		}
	}
	return hashes
}

func hashText(text string) int32 { return int32(xxh3.HashStringSeed(text, hashSeed) >> 33) }

const fetchAhead = 128

// fetch brings what the next probes will read into the processor's cache. One probe is a chain of three cache misses,
// each waiting for the last. Taking each link for many keys at once, with no branch on what is loaded, overlaps them.
//
//go:noinline
func (s *KeySet) fetch(hashes []int32) (unused int) { //nolint:unparam // without a result the loads would be compiled away
	const fitsInCache = 1 << 13
	if len(s.slots) <= fitsInCache || s.count == 0 {
		return 0
	}
	var room [fetchAhead]int
	links, mask := room[:min(len(hashes), fetchAhead)], len(s.slots)-1
	for i := range links {
		hash := uint32(hashes[i])
		first, second := s.slots[int(hash)&mask], s.slots[(int(hash)+1)&mask]
		var entry uint64
		if uint32(second>>32) == hash {
			entry = second
		}
		if uint32(first>>32) == hash {
			entry = first
		}
		links[i] = int(uint32(entry)) // the key's number plus one, or 0
	}
	if s.ints != nil {
		for _, link := range links {
			unused += int(s.ints[max(link, 1)-1])
		}
		return unused
	}
	for i, link := range links {
		links[i] = s.offsets[max(link, 1)-1]
		unused += s.offsets[link]
	}
	for _, start := range links {
		unused += int(s.data[start]) + int(s.data[min(start+31, len(s.data)-1)])
	}
	return unused
}

// probe returns the number of key i, or else -1 and the free slot where it belongs.
func (s *KeySet) probe(keys *Column, i int, hash uint32) (slot int, number int32) {
	mask := len(s.slots) - 1
	for slot = int(hash) & mask; s.slots[slot] != 0; slot = (slot + 1) & mask {
		if uint32(s.slots[slot]>>32) != hash {
			continue
		}
		number = int32(uint32(s.slots[slot])) - 1
		if keys.offsets == nil {
			if s.ints[number] == keys.ints[i] {
				return slot, number
			}
		} else if string(s.data[s.offsets[number]:s.offsets[number+1]]) == keys.Text(i) {
			return slot, number
		}
	}
	return slot, -1
}

func (s *KeySet) insert(keys *Column, i int, hash uint32, slot int) int32 {
	if keys.offsets == nil {
		s.ints = append(doubled(s.ints, 1), keys.ints[i])
	} else {
		s.data = append(doubled(s.data, len(keys.Text(i))), keys.Text(i)...)
		s.offsets = append(doubled(s.offsets, 1), len(s.data))
	}
	s.count = offset(int(s.count) + 1)
	s.slots[slot] = uint64(hash)<<32 | uint64(s.count)
	if 2*int(s.count) > len(s.slots) {
		s.rehash(2 * len(s.slots))
	}
	return s.count - 1
}

// doubled makes room for more values. append grows a long slice by only a quarter, and so copies it five times over.
func doubled[T any](values []T, more int) []T {
	if cap(values)-len(values) >= more {
		return values
	}
	return append(hugepage.Make[T](0, 2*len(values)+more), values...)
}

func (s *KeySet) rehash(size int) {
	slots := hugepage.Make[uint64](size, size)
	mask := len(slots) - 1
	for _, entry := range s.slots {
		if entry == 0 {
			continue
		}
		slot := int(entry>>32) & mask
		for slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		slots[slot] = entry
	}
	s.slots = slots
}
