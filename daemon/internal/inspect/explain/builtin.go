package explain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func (s *step) union() *stage {
	var settings struct{ ColumnRenames map[string]map[string]string }
	s.decode(&settings)
	hasData := slices.ContainsFunc(s.info.Wires, func(wire sdk.Wire) bool { return !wire.Control })
	var parts []link
	var schemas []table.Schema
	tables := map[string]*table.Batch{}
	for _, wire := range s.info.Wires {
		if wire.Skipped || (wire.Control && hasData) {
			continue
		}
		from := s.named(wire.Handle)
		renamed := slices.Clone(from.Schema())
		for old, name := range settings.ColumnRenames[wire.Node] {
			if at := from.Schema().Find(old); at >= 0 {
				renamed[at].Name = name
			}
		}
		parts, schemas = append(parts, link{from: from, name: wire.Node}), append(schemas, renamed)
		tables[wire.Handle] = record.Number(from.Batch, uint32(len(parts)), 0)
	}
	return s.newStage(fmt.Sprintf("union %q", s.node.ID), s.Line).stacks(must(s.replay(s.Type, s.Settings, nil, tables)).Out(), parts, schemas)
}

func (s *step) exceptions(port string) *stage {
	in, out := s.rowSet(), s.newStage(fmt.Sprintf("exceptions node %q", s.node.ID), s.Line)
	rows := must(s.replay(s.Type, s.Settings, record.Number(in.Batch, 1, 0), nil)).Ports[port]
	l := link{from: in, rows: rowsFrom(rows, 1), columns: columnsFrom(rows.Schema(), in.Schema())}
	out.Batch, out.links = rows.WithOrigins(nil), []link{l}
	out.tell = func(t *teller, c cell) *Story {
		if port != sdk.Out && (c.column == c.Schema().Find("_level") || c.column == c.Schema().Find("_message")) {
			return t.story(c, kindStep, out.what+" made it from the row's exceptions").add(roleRow, tellRow(in, l.row(c.row)))
		}
		return t.follow(c, l)
	}
	out.dropped = func(_ link, row int) string {
		if port != sdk.Out {
			return "it has no warning or error, so it left by the port out"
		}
		return "it went to the port rejected, with " + strings.Join(exceptionsOf(in.Batch, row), "; ")
	}
	return out
}

type joinKey struct{ Left, Right string }

func (k *joinKey) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		err := json.Unmarshal(text, &k.Left)
		k.Right = k.Left
		return err
	}
	return json.Unmarshal(text, (*struct{ Left, Right string })(k))
}

var sideNames = [2]string{"left", "right"}

func (s *step) join() *stage {
	var settings struct{ Keys []joinKey }
	s.decode(&settings)
	columns := must(ops.JoinColumns(s.Settings, s.named("left").Schema(), s.named("right").Schema()))
	out := s.newStage(fmt.Sprintf("join %q", s.node.ID), s.Line)
	out.links, out.keys = make([]link, 2), &[2]keys{}
	for side, name := range sideNames {
		l := link{from: s.named(name), name: s.info.Wires[slices.Index(s.info.Handles(), name)].Node}
		// A joined row has one origin, so each side takes a turn at being numbered.
		tables := s.tablesFor(string(s.Settings))
		tables[sideNames[1-side]], tables[name] = s.named(sideNames[1-side]).Batch, record.Number(l.from.Batch, 1, 0)
		rows := must(s.replay(s.Type, s.Settings, nil, tables)).Out()
		l.rows = rowsFrom(rows, 1)
		for _, c := range columns {
			l.columns = append(l.columns, [2]int{c.Left, c.Right}[side])
		}
		k := keys{table: l.name}
		for _, key := range settings.Keys {
			text := [2]string{key.Left, key.Right}[side]
			k.names, k.parts = append(k.names, text), append(k.parts, must(evaluate(s.run.ctx, s, text, l.from.Batch)))
		}
		out.Batch, out.links[side], out.keys[side] = rows.WithOrigins(nil), l, k
	}
	out.tell = tellJoined
	out.dropped = func(from link, row int) string {
		var reasons []string
		for side, l := range out.links {
			if l.from == from.from {
				reasons = append(reasons, out.keys[1-side].miss(out.keys[side].at(row)))
			}
		}
		return strings.Join(reasons, "; ")
	}
	return out
}

func tellJoined(t *teller, c cell) *Story {
	has := func(side int) bool { return c.links[side].columns[c.column] >= 0 && c.links[side].row(c.row) >= 0 }
	// The right's cell wins where both sides have one. The side that drove the match is then the other.
	side := 1
	if !has(1) && (has(0) || c.links[0].columns[c.column] >= 0) {
		side = 0
	}
	own, other := c.links[side], c.links[1-side]
	var story *Story
	switch {
	case own.row(c.row) < 0:
		story = t.story(c, kindEmpty, c.what+" found that "+c.keys[side].miss(c.keys[1-side].at(other.row(c.row))))
	case !has(side):
		return t.story(c, kindEmpty, own.name+" has no columns")
	case other.row(c.row) < 0:
		return t.story(c, kindJoin, fmt.Sprintf("%s kept row %d of %s, though %s", c.what, own.row(c.row)+1, own.name,
			c.keys[1-side].miss(c.keys[side].at(own.row(c.row))))).add(roleValue, t.tell(c.through(own)))
	default:
		story = t.story(c, kindJoin, fmt.Sprintf("%s took it from row %d of %s, whose %s matched row %d of %s", c.what, own.row(c.row)+1, own.name,
			c.keys[side].describe(c.keys[side].at(own.row(c.row))), other.row(c.row)+1, other.name)).add(roleValue, t.tell(c.through(own)))
		if has(1-side) && c.through(other).value().String() != c.value().String() {
			story.Old = show(c.through(other).value())
			story.add(roleBefore, t.tell(c.through(other)))
		}
		if side == 0 {
			return story
		}
	}
	for _, name := range c.keys[1-side].names {
		if at := other.from.Schema().Find(name); at >= 0 {
			story.add(roleKey, t.tell(cell{stage: other.from, row: other.row(c.row), column: at}))
		} else {
			return story.add(roleRow, tellRow(other.from, other.row(c.row)))
		}
	}
	return story
}

// tablesFor returns the named tables that a formula's text could read, if it reads any.
func (s *step) tablesFor(text string) map[string]*table.Batch {
	tables := map[string]*table.Batch{}
	for _, wire := range s.info.Wires {
		// A wire from a failed node cannot have been read, or this node would have failed too.
		if strings.Contains(strings.ToLower(strings.ReplaceAll(text, "_", "")), "inputs") && (wire.Control || s.run.nodes[wire.Node].Failure == "") {
			tables[wire.Handle] = s.named(wire.Handle).Batch
		}
	}
	return tables
}
