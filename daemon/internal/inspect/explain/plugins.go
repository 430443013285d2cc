package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// plugin makes the stage of a recorded table. All that is known of its rows is which of the row set each was made from.
func (s *step) plugin(port string) *stage {
	rows, out := s.run.read(s.Tables[port]), s.newStage(s.Type, s.Line)
	out.Batch = rows.WithOrigins(nil)
	hasWires := len(s.node.Wires) > 0 || s.position > 0
	if s.Role == sdk.Source || s.Role == sdk.Sink || !hasWires || len(s.Citations) > 0 {
		if out.isSource = true; port == sdk.Out {
			out.citations = slices.SortedStableFunc(slices.Values(s.Citations), func(a, b record.Citation) int { return cmp.Compare(a.Row, b.Row) })
		}
		return out
	}
	in := s.rowSet()
	l := link{from: in, rows: rowsFrom(rows, 1), columns: columnsFrom(rows.Schema(), in.Schema())}
	for i, row := range l.rows {
		if int(row) >= in.Len() || row < 0 {
			l.rows[i], out.hides = -1, true
		}
	}
	out.what, out.links = fmt.Sprintf("%s %q", s.Type, s.node.ID), []link{l}
	if s.Type == "schema" && s.Settings != nil {
		return s.shaped(out)
	}
	out.tell, out.feeds = tellPlugin, func(index int) []column { return pluginFeeds(out, index) }
	return out
}

func isUnchanged(c cell) bool {
	l := c.links[0]
	if l.row(c.row) < 0 || l.columns[c.column] < 0 {
		return false
	}
	c.path = nil
	before, now := c.through(l).value(), c.value()
	return before.IsNull() == now.IsNull() && before.String() == now.String()
}

func tellPlugin(t *teller, c cell) *Story {
	l := c.links[0]
	switch {
	case l.row(c.row) < 0:
		return t.story(c, kindHidden, c.what+" made this row, and does not say from which")
	case isUnchanged(c):
		return t.story(c, kindStep, c.what+" left it as it was").add(roleValue, t.tell(c.through(l)))
	}
	story := t.story(c, kindHidden, c.what+" set it, and does not say from which cells").add(roleRow, tellRow(l.from, l.row(c.row)))
	if c.path = nil; l.columns[c.column] >= 0 {
		story.Old = show(c.through(l).value())
		story.add(roleBefore, t.tell(c.through(l)))
	}
	return story
}

// pluginFeeds goes by what the plugin did in this run. A column that names the plugin's own stage is of hidden origin.
func pluginFeeds(s *stage, index int) (fed []column) {
	l, unchanged := s.links[0], 0
	for row := range s.Len() {
		if isUnchanged(cell{stage: s, row: row, column: index}) {
			unchanged++
		}
	}
	if unchanged > 0 {
		fed = append(fed, column{l.from, l.columns[index]})
	}
	if unchanged < s.Len() || s.Len() == 0 {
		fed = append(fed, column{s, index})
	}
	return fed
}

// shape sees through a schema node, whose settings say where each column is from.
type shape struct {
	*step
	Properties []struct{ Name, Source string }
	Match      map[string]json.RawMessage
}

func (s *step) shaped(out *stage) *stage {
	sh := &shape{step: s}
	s.decode(&struct{ Properties, Match any }{&sh.Properties, &sh.Match})
	out.tell, out.feeds = sh.tell, func(index int) []column {
		if _, from := sh.source(index); from.index >= 0 {
			return []column{from}
		}
		return nil
	}
	return out
}

// source returns a property's column, and its table's handle unless that is the row set.
func (sh *shape) source(index int) (handle string, _ column) {
	source := cmp.Or(sh.Properties[index].Source, sh.Properties[index].Name)
	name, from := source, sh.rowSet()
	for _, known := range sh.info.Handles() {
		if rest, ok := strings.CutPrefix(source, known+"."); ok && len(known) > len(handle) {
			handle, name = known, rest
		}
	}
	if sh.Match[handle] == nil {
		handle = ""
	} else {
		from = sh.named(handle)
	}
	return handle, column{from, from.Schema().Find(name)}
}

func (sh *shape) tell(t *teller, c cell) *Story {
	handle, from := sh.source(c.column)
	row := c.links[0].row(c.row)
	var lookup *Story
	if handle != "" {
		row, lookup = sh.find(handle, row)
	}
	var story *Story
	switch source := (cell{from.stage, row, from.index, c.path}); {
	case (row < 0 || from.index < 0) && c.value().IsNull():
		story = t.story(c, kindEmpty, c.what+" found no value")
	case row < 0 || from.index < 0:
		story = t.story(c, kindStep, c.what+" gave it its default")
	case source.value().IsNull() != c.value().IsNull() || source.value().String() != c.value().String():
		did := "converted it to " + c.Schema()[c.column].Type.String()
		if source.value().IsNull() {
			did = "gave it its default"
		} else if c.value().IsNull() {
			did = "could not convert it to " + c.Schema()[c.column].Type.String()
		}
		source.path = nil
		story = t.story(c, kindStep, c.what+" "+did).add(roleInput, t.tell(source))
	default:
		story = t.story(c, kindStep, fmt.Sprintf("%s took it from %s", c.what, strings.TrimPrefix(handle+"."+source.name(), "."))).add(roleValue, t.tell(source))
	}
	if lookup != nil {
		story.add(roleKey, lookup.add(roleRow, tellRow(c.links[0].from, c.links[0].row(c.row))))
	}
	return story
}

// find returns the partner, in a named table, of a row of the row set.
func (sh *shape) find(handle string, row int) (int, *Story) {
	from := sh.named(handle)
	var expressions map[string]string
	if json.Unmarshal(sh.Match[handle], &expressions) != nil {
		if row >= from.Len() {
			return -1, &Story{Kind: kindEmpty, Text: fmt.Sprintf("%s has only %d rows to pair by position", sh.nodeOf(handle), from.Len())}
		}
		return row, &Story{Kind: kindLookup, Text: fmt.Sprintf("row %d of %s is its partner by position", row+1, sh.nodeOf(handle))}
	}
	k := keys{table: sh.nodeOf(handle), names: slices.Sorted(maps.Keys(expressions))}
	var probe keys
	for _, name := range k.names {
		k.parts = append(k.parts, from.Column(from.Schema().Find(name)))
		// The brackets keep it from being taken for a column's name.
		probe.parts = append(probe.parts, must(evaluate(sh.run.ctx, sh.step, "("+expressions[name]+"\n)", sh.rowSet().Batch)).Slice(row, row+1))
	}
	found := int(table.NewIndex(k.parts...).First(probe.parts...)[0])
	if found < 0 {
		return found, k.lookup(probe.at(0), nil)
	}
	return found, k.lookup(probe.at(0), []int{found})
}
