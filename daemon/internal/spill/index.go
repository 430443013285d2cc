package spill

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/sdk/table"
)

const entrySize, entriesPerBlock = 8, 256

// Index finds rows of a [Table] by key, as table.Index does in memory. On disk it is a sorted list of entries, each
// a key's hash and then its row; only the first entry of each block stays in memory.
type Index struct {
	table   *Table
	columns []int
	hasher  *table.KeySet
	file    File
	firsts  []int64
}

// NewIndex indexes a table whose rows have all been written. Close it when done.
func NewIndex(ctx context.Context, budget *Budget, t *Table, columns []int) (*Index, error) {
	x := &Index{table: t, columns: columns}
	types := make([]table.Type, len(columns))
	for i, column := range columns {
		types[i] = t.schema[column].Type
	}
	x.hasher = table.NewKeySet(types...)
	runs := NewRuns(ctx, WithPosition(nil), ByPosition)
	defer runs.Close()
	if err := x.sortEntries(runs, budget); err != nil {
		return nil, err
	}
	merged, err := runs.Merge()
	if err == nil {
		err = table.Each(merged, x.store)
	}
	if err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

func (x *Index) sortEntries(runs *Runs, budget *Budget) error {
	const step = 1024
	var entries []int64
	for start := 0; start < x.table.rows; start += step {
		rows := make([]int32, min(step, x.table.rows-start))
		for i := range rows {
			rows[i] = int32(start + i)
		}
		keys, err := x.keysOf(rows)
		if err != nil {
			return err
		}
		for i, hash := range x.hasher.Hash(keys...) {
			if hash >= 0 {
				entries = append(entries, int64(hash)<<32|int64(rows[i]))
			}
		}
		if int64(entrySize*len(entries)) >= budget.Share() || start+step >= x.table.rows {
			slices.Sort(entries)
			if err := runs.Begin().Write(table.NewBatch(runs.schema, []*table.Column{table.NewInts(table.Int, entries, nil)}, len(entries))); err != nil {
				return err
			}
			entries = entries[:0]
		}
	}
	return nil
}

func (x *Index) store(sorted *table.Batch) error {
	var encoded []byte
	for _, entry := range sorted.Column(0).Ints() {
		if (x.file.size+int64(len(encoded)))%(entrySize*entriesPerBlock) == 0 {
			x.firsts = append(x.firsts, entry)
		}
		encoded = binary.LittleEndian.AppendUint64(encoded, uint64(entry))
	}
	return x.file.append(encoded)
}

func (x *Index) keysOf(rows []int32) (keys []*table.Column, err error) {
	keys = make([]*table.Column, len(x.columns))
	for i := 0; i < len(keys) && err == nil; i++ {
		keys[i], err = x.table.Take(x.columns[i], rows, func(int) {})
	}
	return keys, err
}

// Matches returns, for each probing row, the rows that match it, in order: all of them, or only the first.
// Probes with one key share a list. Several goroutines may call it at once.
func (x *Index) Matches(ctx context.Context, probes []*table.Column, onlyFirst bool) ([][]int32, error) {
	types, spelled := make([]table.Type, len(probes)), slices.Clone(probes)
	for i, part := range probes {
		if part.Type() == table.Decimal {
			spelled[i], _ = part.Widen(table.Text) // 2.5 and 2.50 match different texts
		}
		types[i] = spelled[i].Type()
	}
	hashes, matches := x.hasher.Hash(probes...), make([][]int32, probes[0].Len())
	var byKey [][]int32
	for probe, key := range table.NewKeySet(types...).Add(spelled...) {
		if int(key) == len(byKey) {
			rows, err := x.search(hashes[probe], probes, probe, onlyFirst)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			byKey = append(byKey, rows)
		}
		if key >= 0 {
			matches[probe] = byKey[key]
		}
	}
	return matches, nil
}

func (x *Index) search(hash int32, probes []*table.Column, probe int, onlyFirst bool) (matches []int32, _ error) {
	var room [entrySize * entriesPerBlock]byte
	after, _ := slices.BinarySearch(x.firsts, int64(hash)<<32)
	for block := max(after-1, 0); block < len(x.firsts) && int32(x.firsts[block]>>32) <= hash; block++ {
		from := int64(block * len(room))
		entries := room[:min(int64(len(room)), x.file.size-from)]
		if err := x.file.readAt(entries, from); err != nil {
			return nil, err
		}
		var candidates []int32
		for ; len(entries) > 0; entries = entries[entrySize:] {
			if entry := binary.LittleEndian.Uint64(entries); int32(entry>>32) == hash {
				candidates = append(candidates, int32(entry))
			}
		}
		// Different keys may have one hash.
		keys, err := x.keysOf(candidates)
		if err != nil {
			return nil, err
		}
		for i, row := range candidates {
			same := true
			for part, cells := range keys {
				same = same && table.Matches(cells.Value(i), probes[part].Value(probe))
			}
			if same && onlyFirst {
				return []int32{row}, nil
			} else if same {
				matches = append(matches, row)
			}
		}
	}
	return matches, nil
}

// Close removes the index from disk.
func (x *Index) Close() { x.file.Close() }
