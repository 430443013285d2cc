package explain

import (
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/sdk/table"
)

// written makes the stage of a statement that writes cells.
func (st statement) written(out *stage) *stage {
	out.Batch = st.applyTo(st.in.Batch)
	l := link{from: st.in, columns: columnsFrom(out.Schema(), st.in.Schema())}
	possible := must(formula.MightWrite(st.run.ctx, st.step, st.syntax, st.in.Schema()))
	traced := map[int]*rowWrites{}
	out.links, out.tell = []link{l}, func(t *teller, c cell) *Story {
		if lastWrite(possible, out.Schema(), c.column) < 0 {
			return t.follow(c, l)
		}
		if traced[c.row] == nil {
			traced[c.row] = &rowWrites{st, out, must(formula.Trace(st.run.ctx, st.step, st.syntax, st.in.Batch, c.row))}
		}
		return traced[c.row].tell(t, c, len(traced[c.row].writes))
	}
	out.feeds = func(index int) []column { return st.feeds(out, possible, index) }
	return out
}

func lastWrite(writes []formula.Write, schema table.Schema, column int) int {
	for i, w := range slices.Backward(writes) {
		if schema.Find(w.Column) == column {
			return i
		}
	}
	return -1
}

// feeds returns the columns that one may have been made from, by any of the writes.
func (st statement) feeds(out *stage, writes []formula.Write, index int) (fed []column) {
	last := lastWrite(writes, out.Schema(), index)
	if last < 0 {
		if at := out.links[0].columns[index]; at >= 0 {
			return []column{{st.in, at}}
		}
		return nil
	}
	for _, read := range writes[last].Reads {
		if read.Table == "" {
			fed = append(fed, st.feeds(out, writes[:last], out.Schema().Find(read.Column))...)
		} else if from := st.named(read.Table); len(from.Schema()) > 0 {
			fed = append(fed, column{from, from.Schema().Find(read.Column)})
		}
	}
	// A write inside an if may leave the cell as it was.
	if writes[last].Syntax != st.syntax {
		fed = append(fed, st.feeds(out, writes[:last], index)...)
	}
	return fed
}

// rowWrites is what a statement did to one row.
type rowWrites struct {
	statement
	out    *stage
	writes []formula.Write
}

// tell gives the story of a cell as it was after so many of the writes.
func (r *rowWrites) tell(t *teller, c cell, after int) *Story {
	last, l := lastWrite(r.writes[:after], c.Schema(), c.column), r.out.links[0]
	if last < 0 && l.columns[c.column] < 0 {
		story := t.story(c, kindEmpty, c.what+" did not write it on this row")
		story.Value = show(table.Value{})
		return story
	} else if last < 0 {
		return t.follow(c, l)
	}
	w := r.writes[last]
	value, original, copied := w.At(c.path)
	here := r.stageFor(w.Syntax)
	story := t.story(c, kindWrite, here.what)
	if story.At, story.Value = here.at, show(value); t.left <= 0 {
		return story
	}
	told := []formula.Read{original}
	if copied {
		story.add(roleValue, r.tellRead(t, c.row, original))
	} else {
		told = distinct(w.Reads, nil)
		story.addSome(roleInput, len(told), func(i int) *Story { return r.tellRead(t, c.row, told[i]) })
	}
	story.addSome(roleKey, len(w.Lookups), func(i int) *Story { return r.tellLookup(t, c.row, w.Lookups[i]) })

	// The cell that is replaced is told of once, though the value or a test may have read it too.
	isReplaced := func(read formula.Read) bool { return read.Table == "" && c.Schema().Find(read.Column) == c.column }
	tests := slices.DeleteFunc(distinct(w.Tests, told), isReplaced)
	story.addSome(roleTest, len(tests), func(i int) *Story { return r.tellRead(t, c.row, tests[i]) })
	if c.path = nil; lastWrite(r.writes[:last], c.Schema(), c.column) >= 0 || l.columns[c.column] >= 0 {
		before := r.tell(t, c, last)
		if story.Old = before.Value; !slices.ContainsFunc(told, func(read formula.Read) bool { return isReplaced(read) && read.Column != "" }) {
			story.add(roleBefore, before)
		}
	}
	return story
}

// distinct leaves out repeats, those that are told already, and the cells of rows that were not found.
func distinct(reads, told []formula.Read) (kept []formula.Read) {
	type identity struct {
		table, column string
		row, after    int
	}
	seen := map[identity]bool{}
	for i, read := range slices.Concat(told, reads) {
		id := identity{read.Table, read.Column, read.Row, read.After}
		if !seen[id] && read.Row >= 0 && i >= len(told) {
			kept = append(kept, read)
		}
		seen[id] = true
	}
	return kept
}

func (r *rowWrites) tellRead(t *teller, row int, read formula.Read) *Story {
	if read.Table == "" {
		return r.tell(t, cell{r.out, row, r.out.Schema().Find(read.Column), read.Path}, read.After)
	}
	from := r.named(read.Table)
	return t.tell(cell{from, read.Row, from.Schema().Find(read.Column), read.Path})
}

func (r *rowWrites) tellLookup(t *teller, row int, lookup formula.Lookup) *Story {
	from, k := r.named(lookup.Table), keys{table: r.nodeOf(lookup.Table), names: lookup.Columns}
	for _, name := range lookup.Columns {
		k.parts = append(k.parts, from.Column(from.Schema().Find(name)))
	}
	tell := k.lookup
	if lookup.AsOf {
		tell = k.lookupAsOf
	}
	story, reads := tell(lookup.Keys, lookup.Rows), distinct(lookup.KeyReads, nil)
	story.Node = r.node.ID
	return story.addSome(roleKey, len(reads), func(i int) *Story { return r.tellRead(t, row, reads[i]) })
}

func (k keys) lookup(wanted []table.Value, found []int) *Story {
	switch len(found) {
	case 0:
		return &Story{Kind: kindEmpty, Text: k.miss(wanted)}
	case 1:
		return &Story{Kind: kindLookup, Text: fmt.Sprintf("row %d of %s has %s", found[0]+1, k.table, k.describe(wanted))}
	}
	return &Story{Kind: kindLookup, Text: fmt.Sprintf("%d rows of %s have %s", len(found), k.table, k.describe(wanted))}
}

func (k keys) lookupAsOf(wanted []table.Value, found []int) *Story {
	last := len(wanted) - 1
	sought := fmt.Sprintf("%s up to %s", k.names[last], show(wanted[last]))
	if last > 0 {
		sought = k.describe(wanted[:last]) + " and " + sought
	}
	if len(found) == 0 {
		return &Story{Kind: kindEmpty, Text: fmt.Sprintf("no row of %s has %s", k.table, sought)}
	}
	return &Story{Kind: kindLookup, Text: fmt.Sprintf("row %d of %s is the latest with %s", found[0]+1, k.table, sought)}
}
