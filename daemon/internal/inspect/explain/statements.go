package explain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/sdk/table"
)

// statement is one statement of an operation's formula, with the stage before it.
type statement struct {
	*step
	source string // of the whole formula
	syntax *syntax.Node
	in     *stage
}

func (s *step) formula() *stage {
	var settings struct{ Formula string }
	s.decode(&settings)
	all, _ := syntax.Statements(settings.Formula)
	current := s.rowSet()
	for len(all) > 0 {
		st, taken := statement{s, settings.Formula, all[0], current}, 1
		for all[0].Calls("appendRows") && taken < len(all) && all[taken].Calls("appendRows") {
			taken++
		}
		current, all = st.build(all[:taken]), all[taken:]
		// In a table with no columns every name reads as null, which holds only if the statements run together.
		if len(current.Schema()) == 0 && current.Len() == 0 && len(all) > 0 && !slices.ContainsFunc(all, func(n *syntax.Node) bool { return n.Calls("appendRows") }) {
			empty := st.stageFor(all[0])
			empty.Batch, empty.isSource = st.apply(settings.Formula[all[0].Start:], current.Batch), true
			return empty
		}
	}
	return current
}

func (st statement) text(n *syntax.Node) string {
	const longest = 200
	text := strings.Join(strings.Fields(st.source[n.Start:n.End]), " ")
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

func (st statement) stageFor(n *syntax.Node) *stage {
	return st.newStage(st.text(n), st.Lines[strings.Count(st.source[:n.Start], "\n")])
}

func (st statement) apply(text string, rows *table.Batch) *table.Batch {
	settings := must(json.Marshal(map[string]string{"formula": text}))
	return must(st.replay("formula", settings, rows, st.tablesFor(text))).Out()
}

func (st statement) applyTo(rows *table.Batch) *table.Batch {
	return st.apply(st.source[st.syntax.Start:st.syntax.End], rows)
}

// name returns an argument that is a literal or a parameter.
func (st statement) name(n *syntax.Node) string {
	if n.Calls("param") {
		value, _ := st.info.Params.Get(n.Args[0].Value.Text())
		return value.String()
	}
	return n.Value.String()
}

// build takes several statements only for a run of appendRows, which is one union.
func (st statement) build(run []*syntax.Node) *stage {
	n, out := st.syntax, st.stageFor(st.syntax)
	switch {
	case n.Calls("appendRows"):
		parts := []link{{from: st.in}}
		for _, appended := range run {
			handle := st.name(appended.Args[0].Args[1])
			parts = append(parts, link{from: st.named(handle), name: st.nodeOf(handle)})
		}
		out.what = "appendRows"
		return stack(out, parts)
	case n.Calls("assert"):
		return st.in
	case n.Calls("groupBy"):
		return st.grouped(out)
	case formula.WritesCells(n):
		return st.written(out)
	}
	rows := st.applyTo(record.Number(st.in.Batch, 1, 0))
	l := link{from: st.in, rows: rowsFrom(rows, 1), columns: columnsFrom(rows.Schema(), st.in.Schema())}
	if n.Calls("renameProp") {
		l.columns[rows.Schema().Find(st.name(n.Args[1]))] = st.in.Schema().Find(st.name(n.Args[0]))
	}
	if out.Batch, out.links = rows.WithOrigins(nil), []link{l}; n.Calls("explode") {
		out.tell = st.tellExploded
	}
	return out
}

func (s *step) nodeOf(handle string) string {
	return s.info.Wires[slices.Index(s.info.Handles(), handle)].Node
}

func (st statement) tellExploded(t *teller, c cell) *Story {
	l := c.links[0]
	if c.column != c.Schema().Find(st.name(st.syntax.Args[0])) {
		return t.follow(c, l)
	}
	list, position := c.through(l), 0
	for list.path = nil; position < c.row && l.rows[c.row-position-1] == l.rows[c.row]; {
		position++
	}
	if v := list.value(); !v.Type().IsList() || v.List().Len() == 0 {
		return t.story(c, kindStep, c.what).add(roleInput, t.tell(list))
	}
	list.path = append([]int{position}, c.path...)
	return t.story(c, kindStep, fmt.Sprintf("%s took element %d", c.what, position+1)).add(roleValue, t.tell(list))
}

// grouped learns each group's members from a column of row numbers, which is grouped like any other.
func (st statement) grouped(out *stage) *stage {
	numbers := make([]int64, st.in.Len())
	for i := range numbers {
		numbers[i] = int64(i)
	}
	width := len(st.in.Schema())
	rows := st.applyTo(st.in.WithColumns(
		append(slices.Clone(st.in.Schema()), table.Field{Name: "\x00row", Type: table.Int}),
		append(slices.Clone(st.in.Columns()), table.NewInts(table.Int, numbers, nil))))
	out.Batch = rows.WithColumns(rows.Schema()[:width], rows.Columns()[:width])
	l := link{from: st.in, members: rows.Column(width), columns: columnsFrom(out.Schema(), st.in.Schema())}
	out.links, out.tell = []link{l}, func(t *teller, c cell) *Story {
		members := l.rowsOf(c.row)
		if len(c.path) > 0 {
			return t.story(c, kindStep, fmt.Sprintf("%s made it member %d of %d in its group", c.what, c.path[0]+1, len(members))).
				add(roleValue, t.tell(cell{st.in, members[c.path[0]], c.column, c.path[1:]}))
		}
		return t.story(c, kindStep, fmt.Sprintf("%s gathered it from %d rows", c.what, len(members))).
			addSome(roleInput, len(members), func(i int) *Story { return t.tell(cell{stage: st.in, row: members[i], column: c.column}) })
	}
	return out
}
