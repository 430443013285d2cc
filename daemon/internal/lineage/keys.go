package lineage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// mostCompared bounds the search for a key that is merely similar.
const mostCompared = 50_000

// Keys are the parts of a key in one table.
type Keys struct {
	Owner   string // the table, as messages name it
	Names   []string
	Rows    *Table
	Columns []int // of Rows; nil for all
}

// KeysIn returns the keys that are columns of a table.
func KeysIn(owner string, rows *Table, names []string) Keys {
	k := Keys{Owner: owner, Names: names, Rows: rows}
	for _, name := range names {
		k.Columns = append(k.Columns, rows.Schema().Find(name))
	}
	return k
}

// Of returns the keys of some of the table's rows.
func (k Keys) Of(rows *table.Batch) []*table.Column { return spill.Project(rows, k.Columns).Columns() }

// At returns one row's key.
func (k Keys) At(row int) []table.Value { return ValuesAt(k.Of(k.Rows.Row(row)), 0) }

// ValuesAt returns one row of some columns.
func ValuesAt(parts []*table.Column, row int) []table.Value {
	values := make([]table.Value, len(parts))
	for i, part := range parts {
		values[i] = part.Value(row)
	}
	return values
}

// First returns the first row that a key matches, or -1.
func (k Keys) First(wanted []table.Value) int {
	parts := make([]*table.Column, len(wanted))
	for i, value := range wanted {
		parts[i] = table.Repeat(value, 1)
	}
	index := table.NewIndex(parts...)
	for first, batch := range k.Rows.Batches() {
		if at := slices.IndexFunc(index.Find(k.Of(batch)...), func(key int32) bool { return key >= 0 }); at >= 0 {
			return first + at
		}
	}
	return -1
}

// Describe words a key.
func (k Keys) Describe(values []table.Value) string {
	pairs := make([]string, len(values))
	for i, value := range values {
		pairs[i] = fmt.Sprintf("%s %s", k.Names[i], Show(value))
	}
	return strings.Join(pairs, " and ")
}

// Miss says that no row has a key, and which comes nearest.
func (k Keys) Miss(wanted []table.Value) string {
	if slices.ContainsFunc(wanted, func(v table.Value) bool { return v.String() == "" }) {
		return fmt.Sprintf("the key %s is empty, and so matches no row of %s", k.Describe(wanted), k.Owner)
	}
	text := fmt.Sprintf("no row of %s has %s", k.Owner, k.Describe(wanted))
	if row, ok := k.nearest(wanted); ok && len(wanted) == 1 {
		text += fmt.Sprintf("; the nearest is %s, in row %d", Show(k.At(row)[0]), row+1)
	} else if ok {
		text += fmt.Sprintf("; the nearest is %s, in row %d", k.Describe(k.At(row)), row+1)
	}
	return text
}

// NearMisses words, for each key, the first row that has it but for letter case, spaces and leading zeros.
func (k Keys) NearMisses(wanted [][]table.Value) []string {
	texts, waiting := make([]string, len(wanted)), map[string][]int{}
	for i, key := range wanted {
		if !slices.ContainsFunc(key, func(v table.Value) bool { return v.String() == "" }) {
			waiting[loosely(key)] = append(waiting[loosely(key)], i)
		}
	}
	for first, batch := range k.Rows.Batches() {
		parts := k.Of(batch)
		for row := 0; row < batch.Len() && len(waiting) > 0; row++ {
			key := ValuesAt(parts, row)
			spelling := loosely(key)
			for _, i := range waiting[spelling] {
				texts[i] = fmt.Sprintf("row %d of %s has %s", first+row+1, k.Owner, k.Describe(key))
			}
			delete(waiting, spelling)
		}
	}
	return texts
}

// loosely spells a key without its letter case, spaces and leading zeros.
func loosely(values []table.Value) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = strings.TrimLeft(strings.ToLower(strings.TrimSpace(value.String())), "0")
	}
	return strings.Join(texts, "|")
}

// Lookup tells of a search for a key, which found those rows.
func (k Keys) Lookup(wanted []table.Value, found []int) *Story {
	switch len(found) {
	case 0:
		return &Story{Kind: KindEmpty, Text: k.Miss(wanted)}
	case 1:
		return &Story{Kind: KindLookup, Text: fmt.Sprintf("row %d of %s has %s", found[0]+1, k.Owner, k.Describe(wanted))}
	}
	return &Story{Kind: KindLookup, Text: fmt.Sprintf("%d rows of %s have %s", len(found), k.Owner, k.Describe(wanted))}
}

// LookupAsOf is [Keys.Lookup] where the last part is a bound.
func (k Keys) LookupAsOf(wanted []table.Value, found []int) *Story {
	last := len(wanted) - 1
	sought := fmt.Sprintf("%s up to %s", k.Names[last], Show(wanted[last]))
	if last > 0 {
		sought = k.Describe(wanted[:last]) + " and " + sought
	}
	if len(found) == 0 {
		return &Story{Kind: KindEmpty, Text: fmt.Sprintf("no row of %s has %s", k.Owner, sought)}
	}
	return &Story{Kind: KindLookup, Text: fmt.Sprintf("row %d of %s is the latest with %s", found[0]+1, k.Owner, sought)}
}

func (k Keys) nearest(wanted []table.Value) (row int, _ bool) {
	const longest = 100
	target, rows := loosely(wanted), map[string]int{}
	var candidates []string
	for first, batch := range k.Rows.Batches() {
		parts := k.Of(batch)
		for row := range batch.Len() {
			text := loosely(ValuesAt(parts, row))
			if text == target {
				return first + row, true
			}
			if _, known := rows[text]; !known && len(candidates) < mostCompared && max(len(text), len(target)) <= longest {
				rows[text], candidates = first+row, append(candidates, strings.Clone(text))
			}
		}
	}
	// One number is no likelier a slip for being near another.
	if !slices.ContainsFunc(wanted, func(v table.Value) bool { return v.Type() == table.Text }) {
		return 0, false
	}
	best, ok := suggest.Nearest(target, candidates)
	return rows[best], ok
}
