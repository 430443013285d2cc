package table

import "slices"

// Index finds the rows of a table by key, under the key rule (see [Matches]).
// Several goroutines may use one at once.
type Index struct {
	keys   *KeySet
	starts []int32 // where the rows of each key begin in rows
	rows   []int32
	filter *presence // may be nil

	parts     []*Column
	spellings spellingIndex
}

// NewIndex indexes a table by the columns that are the parts of its key.
func NewIndex(parts ...*Column) *Index {
	types := make([]Type, len(parts))
	for p, part := range parts {
		types[p] = part.typ
	}
	x := &Index{keys: NewKeySet(types...), parts: slices.Clone(parts)}
	// Adding a slice at a time keeps the encoded copy of a composite key small.
	const step = 1 << 14
	numbers, slice := make([]int32, 0, parts[0].n), make([]*Column, len(parts))
	for start := 0; start < parts[0].n; start += step {
		for p, part := range parts {
			slice[p] = part.Slice(start, min(start+step, part.n))
		}
		numbers = append(numbers, x.keys.Add(slice...)...)
		if start == 0 && x.keys.Len() > step*9/10 {
			x.keys.reserve(parts[0].n)
		}
	}
	if x.keys.dense.numbers == nil {
		x.filter = newPresence(parts)
	}
	// A counting sort. Each start is kept one place ahead, and lands on its own place as its rows are filled in.
	x.starts = make([]int32, x.keys.Len()+2)
	for _, key := range numbers {
		if key >= 0 {
			x.starts[key+2]++
		}
	}
	for i := 1; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	x.rows = make([]int32, x.starts[len(x.starts)-1])
	for row, key := range numbers {
		if key >= 0 {
			x.rows[x.starts[key+1]] = int32(row)
			x.starts[key+1]++
		}
	}
	return x
}

// Len returns the number of distinct keys.
func (x *Index) Len() int { return x.keys.Len() }

// Find returns the number of the key that each probing row matches, or -1. The parts may have any types.
// Where one side is text, a row may match several keys or a part of one, as 2.50 matches "2.50" and "2.5". Such a set
// of rows has a number of its own, from [Index.Len] up.
func (x *Index) Find(parts ...*Column) []int32 {
	if x.needsSpellings(parts) {
		return x.findBySpelling(parts)
	}
	rows, isWorthIt := x.filter.candidates(parts)
	if !isWorthIt {
		return x.keys.Find(parts...)
	}
	found, taken := slices.Repeat([]int32{emptyKey}, parts[0].n), make([]*Column, len(parts))
	for p, part := range parts {
		taken[p] = part.Take(rows)
	}
	for i, key := range x.keys.Find(taken...) {
		found[rows[i]] = key
	}
	return found
}

// Rows returns, in order, the rows that have the key with that number. For -1 there are none.
func (x *Index) Rows(key int32) []int32 {
	if key < 0 {
		return nil
	}
	if int(key) >= x.Len() {
		return x.spellings.group(int(key) - x.Len())
	}
	return x.rows[x.starts[key]:x.starts[key+1]]
}

// First returns the first row that each probing row matches, or -1, ready for [Column.Take].
func (x *Index) First(parts ...*Column) []int32 {
	rows := x.Find(parts...)
	if !x.needsSpellings(parts) && x.Len() == len(x.rows) && (len(x.rows) == 0 || int(x.rows[len(x.rows)-1]) == len(x.rows)-1) {
		return rows // every row has a key of its own, so key numbers are row numbers
	}
	for i, key := range rows {
		if key >= 0 {
			rows[i] = x.Rows(key)[0]
		}
	}
	return rows
}
