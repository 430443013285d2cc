package formula

import (
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk/table"
)

// tracer watches the real evaluation of one row. It gives each cell that is read a style of its own: since a value
// keeps its style exactly when it is only handed on, the style of a result tells which cell it is a copy of.
type tracer struct {
	binder  *binder
	seen    map[*syntax.Node]*observation
	marks   map[*table.Style]Read
	written int
	anyRow  bool // nothing was evaluated, and every branch counts
}

// observation is what became of one part of the statement.
type observation struct {
	kind
	leaf    *Read // the column that it reads, if it is such a read
	results []*table.Column
	reads   []Read
	acted   bool
}

func (t *tracer) watchAction(b *binder, n *syntax.Node, act action) action {
	if t == nil {
		return act
	}
	s := &observation{}
	t.seen[n] = s
	slot := -1
	if n.Calls("setProp") {
		slot = b.written[len(b.written)-1]
	}
	return func(f *frame) {
		s.acted = true
		if act(f); slot >= 0 {
			s.results, t.written = append(s.results, f.read(slot)), t.written+1
		}
	}
}

func (t *tracer) watch(b *binder, n *syntax.Node, bound *node) {
	if t == nil {
		return
	}
	s, run := &observation{kind: bound.kind, leaf: t.leafOf(b, n)}, bound.run
	t.seen[n], bound.lengths = s, nil
	bound.run = func(f *frame) *table.Column {
		cells := run(f)
		if s.leaf != nil {
			cells = t.markReads(n, s, cells)
		}
		s.results = append(s.results, cells)
		return cells
	}
}

func (t *tracer) leafOf(b *binder, n *syntax.Node) *Read {
	name := n.Name
	switch {
	case n.Kind == syntax.Name && b.variable(n.Name) == nil:
	case n.Calls("prop"), n.Calls("propOr"):
		name, _ = knownText(n.Args[0], b.info)
	case n.Kind == syntax.Field && !namesTable(n) && t.seen[n.Args[0]].rowsOf != nil:
		name, _ = knownText(n.Args[1], b.info)
		return &Read{Table: t.seen[n.Args[0]].rowsOf.handle, Column: name}
	default:
		return nil
	}
	if b.schema.Find(name) < 0 {
		return nil
	}
	return &Read{Column: name}
}

func (t *tracer) markReads(n *syntax.Node, s *observation, cells *table.Column) *table.Column {
	reads := make([]Read, cells.Len())
	for i := range reads {
		if reads[i] = *s.leaf; s.leaf.Table == "" {
			reads[i].After = t.written
			continue
		}
		results := t.seen[n.Args[0]].results
		rows := results[len(results)-1]
		if reads[i].Row = -1; !rows.IsNull(i & mask(rows)) {
			reads[i].Row = int(rows.Value(i & mask(rows)).Int())
		}
	}
	cells = t.mark(cells, reads)
	s.reads = append(s.reads, reads...)
	return cells
}

func (t *tracer) mark(cells *table.Column, reads []Read) *table.Column {
	styles := make([]*table.Style, cells.Len())
	for i := range styles {
		if styles[i] = new(table.Style); cells.Style(i) != nil {
			*styles[i] = *cells.Style(i)
		}
		reads[i].Value = cells.Value(i)
		t.marks[styles[i]] = reads[i]
	}
	if cells.Type().IsList() {
		offsets := []int32{0}
		var elements []int32
		var inner []Read
		for i, read := range reads {
			for at := cells.Offsets()[i]; at < cells.Offsets()[i+1] && !cells.IsNull(i); at++ {
				read.Path = append(slices.Clone(reads[i].Path), int(at-cells.Offsets()[i]))
				elements, inner = append(elements, at), append(inner, read)
			}
			offsets = append(offsets, int32(len(elements)))
		}
		cells = table.NewLists(offsets, t.mark(cells.Elems().Take(elements), inner), cells.Nulls())
	}
	return cells.WithStyles(styles)
}

// bindings is the variables that let has named, the innermost first.
type bindings struct {
	name  string
	value *syntax.Node
	outer *bindings
}

func (s *bindings) with(let *syntax.Node) *bindings {
	return &bindings{variableName(let.Args[0]), let.Args[1], s}
}

func (t *tracer) writes(n *syntax.Node, variables *bindings, tests []Read) (writes []Write) {
	if s := t.seen[n]; s == nil || (!s.acted && !t.anyRow) {
		return nil
	}
	inner := n.Args
	switch {
	case n.Calls("setProp"):
		w := Write{Syntax: n, Tests: tests, marks: t.marks}
		w.Column, _ = knownText(n.Args[0], t.binder.info)
		if t.gather(n.Args[1], variables, &w, map[*syntax.Node]bool{}); !t.anyRow {
			w.cell = t.seen[n].results[0]
			w.Value = w.cell.Value(0)
		}
		return []Write{w}
	case n.Calls("if"):
		var test Write
		t.gather(n.Args[0], variables, &test, map[*syntax.Node]bool{})
		inner, tests = n.Args[1:], slices.Concat(tests, test.Reads)
	case n.Calls("let"):
		inner, variables = n.Args[2:], variables.with(n)
	case !n.Calls("do"):
		return nil
	}
	for _, statement := range inner {
		writes = append(writes, t.writes(statement, variables, tests)...)
	}
	return writes
}

// gather adds what an expression has read and looked up to a write.
func (t *tracer) gather(n *syntax.Node, variables *bindings, into *Write, done map[*syntax.Node]bool) {
	s := t.seen[n]
	if s == nil || done[n] || (len(s.results) == 0 && !t.anyRow && !s.isTable) {
		return
	}
	if done[n], into.Reads = true, append(into.Reads, s.reads...); t.anyRow && s.leaf != nil {
		into.Reads = append(into.Reads, *s.leaf)
	}
	switch {
	case n.Kind == syntax.Name && s.leaf == nil:
		for v := variables; v != nil; v = v.outer {
			if v.name == n.Name {
				t.gather(v.value, v.outer, into, done)
				break
			}
		}
	case n.Calls("let"):
		t.gather(n.Args[2], variables.with(n), into, done)
	case n.Calls("find"), n.Calls("findAll"), n.Calls("findAsOf"):
		var keys Write
		for _, arg := range n.Args[1:] {
			t.gather(arg, variables, &keys, map[*syntax.Node]bool{})
		}
		into.Lookups = slices.Concat(into.Lookups, keys.Lookups, t.lookups(n, keys.Reads))
	default:
		for _, arg := range n.Args {
			t.gather(arg, variables, into, done)
		}
	}
}

func (t *tracer) lookups(n *syntax.Node, keyReads []Read) (lookups []Lookup) {
	s := t.seen[n]
	for turn, found := range s.results {
		for i := range found.Len() {
			lookup := Lookup{Table: s.rowsOf.handle, KeyReads: keyReads, AsOf: n.Calls("findAsOf")}
			for arg := 1; arg < len(n.Args); arg += 2 {
				name, _ := knownText(n.Args[arg], t.binder.info)
				results := t.seen[n.Args[arg+1]].results
				keys := results[min(turn, len(results)-1)] // a constant is evaluated only once
				lookup.Columns, lookup.Keys = append(lookup.Columns, name), append(lookup.Keys, keys.Value(i&mask(keys)))
			}
			if rows := found.Value(i); rows.Type().IsList() {
				for _, row := range rows.List().Ints() {
					lookup.Rows = append(lookup.Rows, int(row))
				}
			} else if !rows.IsNull() {
				lookup.Rows = []int{int(rows.Int())}
			}
			lookups = append(lookups, lookup)
		}
	}
	return lookups
}
