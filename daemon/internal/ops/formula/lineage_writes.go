package formula

import (
	"slices"

	language "github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk/table"
)

// written makes the stage of a statement that writes cells.
func (st statement) written() *lineage.Stage {
	out := st.stageFor(st.syntax, st.replay(st.textOf(st.syntax), st.in.Reader(), nil))
	out.Links = []lineage.Link{out.SameRows(st.in)}
	possible := lineage.Must(language.MightWrite(st.Ctx, st.Step, st.syntax, st.in.Schema()))
	latest := &rowWrites{row: -1}
	out.Tell = func(t *lineage.Teller, c lineage.Cell) *lineage.Story {
		if lastWrite(possible, out.Schema(), c.Column) < 0 {
			return t.Follow(c, out.Links[0])
		}
		if latest.row != c.Row {
			latest = &rowWrites{st, out, c.Row, lineage.Must(language.Trace(st.Ctx, st.Step, st.syntax, st.in.Row(c.Row), c.Row, st.in.Len()))}
		}
		return latest.tell(t, c, len(latest.writes))
	}
	out.Feeds = func(index int) []lineage.Column { return st.feeds(out, possible, index) }
	return out
}

func lastWrite(writes []language.Write, schema table.Schema, column int) int {
	for i, w := range slices.Backward(writes) {
		if schema.Find(w.Column) == column {
			return i
		}
	}
	return -1
}

// feeds returns the columns that one may have been made from, by any of the writes.
func (st statement) feeds(out *lineage.Stage, writes []language.Write, index int) (fed []lineage.Column) {
	last := lastWrite(writes, out.Schema(), index)
	if last < 0 {
		if at := out.Links[0].Columns[index]; at >= 0 {
			return []lineage.Column{{Stage: st.in, Index: at}}
		}
		return nil
	}
	for _, read := range writes[last].Reads {
		if read.Table == "" {
			fed = append(fed, st.feeds(out, writes[:last], out.Schema().Find(read.Column))...)
		} else if from := st.Named(read.Table); len(from.Schema()) > 0 {
			fed = append(fed, lineage.Column{Stage: from, Index: from.Schema().Find(read.Column)})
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
	out    *lineage.Stage
	row    int
	writes []language.Write
}

// tell gives the story of a cell as it was after so many of the writes.
func (r *rowWrites) tell(t *lineage.Teller, c lineage.Cell, after int) *lineage.Story {
	last, l := lastWrite(r.writes[:after], r.out.Schema(), c.Column), r.out.Links[0]
	if last < 0 && l.Columns[c.Column] < 0 {
		story := t.Story(c, lineage.KindEmpty, r.out.What+" did not write it on this row")
		story.Value = lineage.Show(table.Value{})
		return story
	} else if last < 0 {
		return t.Follow(c, l)
	}
	w := r.writes[last]
	value, _, _ := w.At(c.Path)
	here := r.stageFor(w.Syntax, nil)
	story := t.Story(c, lineage.KindWrite, here.What)
	story.At, story.Value = here.At, lineage.Show(value)
	if t.IsSpent() {
		return story.GoesOn(func() *lineage.Story { return r.tell(t, c, after) })
	}
	told := r.addCauses(story, w, c.Path, func(read language.Read) *lineage.Story { return r.tellRead(t, c.Row, read) })

	// The cell that is replaced is told of once, though the value or a test may have read it too.
	isReplaced := func(read language.Read) bool { return read.Table == "" && r.out.Schema().Find(read.Column) == c.Column }
	tests := slices.DeleteFunc(distinct(w.Tests, told), isReplaced)
	story.AddSome(lineage.RoleTest, len(tests), func(i int) *lineage.Story { return r.tellRead(t, c.Row, tests[i]) })
	if lastWrite(r.writes[:last], r.out.Schema(), c.Column) >= 0 || l.Columns[c.Column] >= 0 {
		before := r.tell(t, lineage.Cell{Stage: c.Stage, Row: c.Row, Column: c.Column}, last)
		if story.Old = before.Value; !slices.ContainsFunc(told, func(read language.Read) bool { return isReplaced(read) && read.Column != "" }) {
			story.Add(lineage.RoleBefore, before)
		}
	}
	return story
}

// distinct leaves out repeats, those that are told already, and the cells of rows that were not found.
func distinct(reads, told []language.Read) (kept []language.Read) {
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

func (r *rowWrites) tellRead(t *lineage.Teller, row int, read language.Read) *lineage.Story {
	if read.Table == "" {
		return r.tell(t, lineage.Cell{Stage: r.out, Row: row, Column: r.out.Schema().Find(read.Column), Path: read.Path}, read.After)
	}
	return r.tellLookedUp(t, read)
}

func (st statement) tellLookedUp(t *lineage.Teller, read language.Read) *lineage.Story {
	from := st.Named(read.Table)
	return t.Tell(lineage.Cell{Stage: from, Row: read.Row, Column: from.Schema().Find(read.Column), Path: read.Path})
}

// addCauses adds what a write's value, or an element of it, was made from. It returns the reads that it has told of.
func (st statement) addCauses(story *lineage.Story, w language.Write, path []int, tellRead func(language.Read) *lineage.Story) []language.Read {
	_, original, copied := w.At(path)
	told := []language.Read{original}
	if copied {
		story.Add(lineage.RoleValue, tellRead(original))
	} else {
		told = distinct(w.Reads, nil)
		story.AddSome(lineage.RoleInput, len(told), func(i int) *lineage.Story { return tellRead(told[i]) })
	}
	story.AddSome(lineage.RoleKey, len(w.Lookups), func(i int) *lineage.Story { return st.tellLookup(w.Lookups[i], tellRead) })
	return told
}

func (st statement) tellLookup(lookup language.Lookup, tellRead func(language.Read) *lineage.Story) *lineage.Story {
	k := lineage.KeysIn(st.NodeOf(lookup.Table), st.NamedRows(lookup.Table), lookup.Columns)
	tell := k.Lookup
	if lookup.AsOf {
		tell = k.LookupAsOf
	}
	story, reads := tell(lookup.Keys, lookup.Rows), distinct(lookup.KeyReads, nil)
	story.Node = st.Place.Node
	return story.AddSome(lineage.RoleKey, len(reads), func(i int) *lineage.Story { return tellRead(reads[i]) })
}
