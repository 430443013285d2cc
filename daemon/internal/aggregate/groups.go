// Package aggregate computes summaries and windows over columns, within a budget. It knows no formula.
package aggregate

import (
	"slices"

	"github.com/weft/weft/sdk/table"
)

// Groups numbers keys from 0, in order of first appearance. They match by the key rule, except that the rows with a null
// form one group, and those with empty text another. With no parts, all rows are in group 0.
type Groups struct {
	parts []*numbering
	pairs []*pairing // each joins the parts so far with the next
}

// NewGroups takes the columns of the key.
func NewGroups(key table.Schema) *Groups {
	g := &Groups{}
	for i, field := range key {
		g.parts = append(g.parts, &numbering{set: table.NewKeySet(field.Type), empty: [2]int32{-1, -1}})
		if i > 0 {
			g.pairs = append(g.pairs, &pairing{set: table.NewKeySet(table.Int)})
		}
	}
	return g
}

// Len returns the number of groups.
func (g *Groups) Len() int {
	switch len(g.parts) {
	case 0:
		return 1
	case 1:
		return int(g.parts[0].count)
	}
	return g.pairs[len(g.pairs)-1].set.Len()
}

// Size estimates their bytes.
func (g *Groups) Size() (size int) {
	for _, part := range g.parts {
		size += part.set.Size() + 4*len(part.numbers)
	}
	for _, pair := range g.pairs {
		size += pair.set.Size()
	}
	return size
}

// Add returns the group of each row, whose first columns are its key.
func (g *Groups) Add(rows *table.Batch) []int32 { return g.number(rows, true) }

// Find is [Groups.Add] with -1 for a key that is new.
func (g *Groups) Find(rows *table.Batch) []int32 { return g.number(rows, false) }

func (g *Groups) number(rows *table.Batch, adds bool) []int32 {
	if len(g.parts) == 0 {
		return make([]int32, rows.Len())
	}
	groups := g.parts[0].number(rows.Column(0), adds)
	for i, pair := range g.pairs {
		groups = pair.number(groups, g.parts[i+1].number(rows.Column(i+1), adds), adds)
	}
	return groups
}

// Hash is table.KeySet.Hash under the rule of the groups.
func (g *Groups) Hash(rows *table.Batch) []int32 {
	hashes := make([]int32, rows.Len())
	for i, part := range g.parts {
		for row, hash := range part.set.Hash(rows.Column(i)) {
			hashes[row] = int32((uint32(hashes[row])*0x9e3779b1 + uint32(hash)) << 1 >> 1)
		}
	}
	return hashes
}

// numbering is the groups of one column.
type numbering struct {
	set   *table.KeySet
	count int32
	empty [2]int32 // the groups of null and of empty text, or -1
	// Until there is one of those, a key's number in the set is its group. numbers has the groups of the later keys.
	early   int32
	numbers []int32
}

func (n *numbering) number(cells *table.Column, adds bool) []int32 {
	find := n.set.Find
	if adds {
		find = n.set.Add
	}
	groups := find(cells)
	if n.early == n.count && !slices.Contains(groups, -1) {
		n.early, n.count = int32(n.set.Len()), int32(n.set.Len())
		return groups
	}
	for row, key := range groups {
		switch {
		case key < 0 && (cells.IsNull(row) || cells.Value(row).String() == ""):
			group := &n.empty[1]
			if cells.IsNull(row) {
				group = &n.empty[0]
			}
			if *group < 0 && adds {
				*group, n.count = n.count, n.count+1
			}
			groups[row] = *group
		case key < n.early:
		case n.early == n.count:
			n.early, n.count = n.early+1, n.count+1
		default:
			if int(key-n.early) == len(n.numbers) {
				n.numbers, n.count = append(n.numbers, n.count), n.count+1
			}
			groups[row] = n.numbers[key-n.early]
		}
	}
	return groups
}

// pairing is the groups of two numberings together.
type pairing struct {
	set *table.KeySet
	// Most keys of several columns have few values in each, so those pairs are looked up directly. 0 is not known.
	direct [directSide * directSide]int32
}

const directSide = 64

func (p *pairing) number(first, second []int32, adds bool) []int32 {
	done := 0
	for ; done < len(first) && uint32(first[done]|second[done]) < directSide; done++ {
		known := p.direct[first[done]*directSide+second[done]]
		if known == 0 {
			break
		}
		first[done] = known - 1
	}
	if done == len(first) {
		return first
	}
	pairs := make([]int64, len(first)-done)
	for i := range pairs {
		pairs[i] = int64(first[done+i])<<32 | int64(second[done+i]) // which is negative if either is
	}
	find := p.set.Find
	if adds {
		find = p.set.Add
	}
	for i, group := range find(table.NewInts(table.Int, pairs, nil)) {
		if a, b := first[done+i], second[done+i]; uint32(a|b) < directSide {
			p.direct[a*directSide+b] = group + 1
		}
		first[done+i] = group
	}
	return first
}
