package formula

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/daemon/internal/aggregate"
	language "github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk/table"
)

// groups finds the rows that share a key by reading all the keys again, so it holds only the group at hand.
type groups struct {
	keys   func() *lineage.Table
	rule   func(table.Schema) keySet
	latest []int32
}

// keySet numbers keys from 0. It gives -1 for a row that is a group by itself, and finds -1 for a new key.
type keySet interface {
	Add(keys *table.Batch) []int32
	Find(keys *table.Batch) []int32
	Len() int
}

// byReportRule keeps the rows with an empty key together.
func byReportRule(key table.Schema) keySet { return aggregate.NewGroups(key) }

// byKeyRule leaves each of them alone.
func byKeyRule(key table.Schema) keySet {
	types := make([]table.Type, len(key))
	for i, field := range key {
		types[i] = field.Type
	}
	return plainKeys{table.NewKeySet(types...)}
}

type plainKeys struct{ *table.KeySet }

func (p plainKeys) Add(keys *table.Batch) []int32  { return p.KeySet.Add(keys.Columns()...) }
func (p plainKeys) Find(keys *table.Batch) []int32 { return p.KeySet.Find(keys.Columns()...) }

func (st statement) groupsBy(keys []*syntax.Node, rule func(table.Schema) keySet) *groups {
	return &groups{rule: rule, keys: sync.OnceValue(func() *lineage.Table { return st.valuesOf(keys...) })}
}

// valuesOf returns a table with a column for each of some expressions of the row set.
func (st statement) valuesOf(expressions ...*syntax.Node) *lineage.Table {
	if len(expressions) == 0 {
		return st.Evaluate(st.in.Table)
	}
	var formula strings.Builder
	names := make([]string, len(expressions))
	for i, n := range expressions {
		names[i] = syntax.Quote(unusedName(st.in.Schema(), fmt.Sprint("value ", i, ":")))
		fmt.Fprintf(&formula, "setProp(%s, %s)\n", names[i], st.textOf(language.ValueOf(n)))
	}
	return st.replay(formula.String()+"select("+strings.Join(names, ", ")+")", st.in.Reader(), nil)
}

func unusedName(taken table.Schema, wanted string) string {
	name := wanted
	for n := 2; taken.Find(name) >= 0; n++ {
		name = fmt.Sprintf("%s %d", wanted, n)
	}
	return name
}

// keysOf returns the set of some rows' keys, and each row's number in it.
func (g *groups) keysOf(rows []int32) (keySet, []int32) {
	set := g.rule(g.keys().Schema())
	return set, set.Add(g.keys().Take(rows))
}

func (g *groups) Members(row int) []int32 {
	if _, isMember := slices.BinarySearch(g.latest, int32(row)); isMember {
		return g.latest
	} else if row < 0 {
		return nil // the one group of no rows
	}
	set, numbers := g.keysOf([]int32{int32(row)})
	if numbers[0] < 0 {
		return []int32{int32(row)}
	}
	var members []int32
	for start, batch := range g.keys().Batches() {
		for row, key := range set.Find(batch) {
			if key >= 0 {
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
		for row, key := range set.Find(batch) {
			if key >= 0 && !isFound[key] {
				isFound[key], missing, firsts = true, missing-1, append(firsts, start+row)
			}
		}
	}
	slices.Sort(firsts)
	return firsts
}

func (g *groups) Keys() *lineage.Table { return g.keys() }
