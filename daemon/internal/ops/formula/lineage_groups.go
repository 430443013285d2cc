package formula

import (
	"slices"
	"sync"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk/table"
)

// groups finds the rows that share a key by reading all the keys again, so it holds only the group at hand.
type groups struct {
	keys   func() *lineage.Table
	latest []int32
}

func (st statement) groupsBy(keys []*syntax.Node) *groups {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = "(" + st.textOf(key) + "\n)" // so that it is not taken for a column's name
	}
	return &groups{keys: sync.OnceValue(func() *lineage.Table { return st.Evaluate(st.in.Table, texts...) })}
}

// keysOf returns the set of some rows' keys, and each row's number in it, which is -1 if it is a group by itself.
func (g *groups) keysOf(rows []int32) (*table.KeySet, []int32) {
	keys := g.keys().Take(rows)
	types := make([]table.Type, len(keys.Schema()))
	for i, field := range keys.Schema() {
		types[i] = field.Type
	}
	set := table.NewKeySet(types...)
	return set, set.Add(keys.Columns()...)
}

func (g *groups) Members(first int) []int32 {
	if len(g.latest) > 0 && g.latest[0] == int32(first) {
		return g.latest
	}
	members := []int32{int32(first)}
	set, _ := g.keysOf(members)
	for start, batch := range g.keys().Batches() {
		for row, key := range set.Find(batch.Columns()...) {
			if key >= 0 && start+row > first {
				members = append(members, int32(start+row))
			}
		}
	}
	g.latest = members
	return members
}

func (g *groups) Firsts(rows []int) (firsts []int) {
	asked := make([]int32, len(rows))
	for i, row := range rows {
		asked[i] = int32(row)
	}
	set, numbers := g.keysOf(asked)
	for i, key := range numbers {
		if key < 0 {
			firsts = append(firsts, rows[i])
		}
	}
	isFound, missing := make([]bool, set.Len()), set.Len()
	for start, batch := range g.keys().Batches() {
		if missing == 0 {
			break
		}
		for row, key := range set.Find(batch.Columns()...) {
			if key >= 0 && !isFound[key] {
				isFound[key], missing, firsts = true, missing-1, append(firsts, start+row)
			}
		}
	}
	slices.Sort(firsts)
	return firsts
}
