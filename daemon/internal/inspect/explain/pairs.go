package explain

import (
	"cmp"
	"slices"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// keyedRows is a table, and which of its columns are the parts of its key.
type keyedRows struct {
	table.Reader
	keys []int
}

func (k keyedRows) keysOf(rows *table.Batch) []*table.Column {
	return spill.Project(rows, k.keys).Columns()
}

// byKey hands over two tables in parts that fit in memory, so that rows whose keys match come together.
// Each row ends in its position.
func (r *Run) byKey(sides [2]keyedRows, do func(parts [2]*table.Batch)) error {
	var types []table.Type
	for _, part := range sides[1].keysOf(table.Concat(sides[1].Schema())) {
		types = append(types, part.Type())
	}
	hasher := table.NewKeySet(types...)
	var shuffles [2]*spill.Shuffle
	for i, side := range sides {
		shuffles[i] = spill.NewShuffle(r.scope.Ctx, r.budget, side.Schema(), func(rows *table.Batch) []int32 {
			hashes := hasher.Hash(side.keysOf(rows)...)
			if i == 0 {
				rehashStrays(hashes, side.keysOf(rows))
			}
			return hashes
		})
		defer shuffles[i].Close()
		if err := table.Each(side, shuffles[i].Write); err != nil {
			return err
		}
	}
	return spill.Pairs(shuffles[0], shuffles[1], func(a, b *table.Batch) error {
		do([2]*table.Batch{a, b})
		return nil
	})
}

// rehashStrays keeps together the repeats of a key that can match nothing of the other table's types.
func rehashStrays(hashes []int32, keys []*table.Column) {
	if !slices.Contains(hashes, -1) {
		return
	}
	types := make([]table.Type, len(keys))
	for i, part := range keys {
		types[i] = part.Type()
	}
	for row, own := range table.NewKeySet(types...).Hash(keys...) {
		if hashes[row] < 0 {
			hashes[row] = own
		}
	}
}

// earliest keeps the few items that stand first in a table, from parts that come in any order.
type earliest[T any] struct {
	most  int
	items []placed[T]
}

type placed[T any] struct {
	position int64
	item     T
}

// offer makes the item only if it is among the first.
func (e *earliest[T]) offer(position int64, item func() T) {
	at, _ := slices.BinarySearchFunc(e.items, position, func(p placed[T], position int64) int { return cmp.Compare(p.position, position) })
	if at < e.most {
		e.items = slices.Insert(e.items, at, placed[T]{position, item()})
		e.items = e.items[:min(len(e.items), e.most)]
	}
}

func (e *earliest[T]) all() (items []T) {
	for _, p := range e.items {
		items = append(items, p.item)
	}
	return items
}

func describeAt(names []string, keys []*table.Column, row int) string {
	return lineage.Keys{Names: names}.Describe(lineage.ValuesAt(keys, row))
}
