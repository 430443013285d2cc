// Package schema sees through the bundled plugin "schema", whose settings say where each column is from.
package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/lineage"
)

type shape struct {
	step   *lineage.Step
	out    *lineage.Stage
	probes map[string]lineage.Keys // by handle: the keys of the row set

	Properties []struct{ Name, Source string }
	Match      map[string]json.RawMessage
}

// Trace completes the plugin's stage.
func Trace(step *lineage.Step, out *lineage.Stage) {
	sh := &shape{step: step, out: out, probes: map[string]lineage.Keys{}}
	lineage.Must(0, json.Unmarshal(step.Settings, sh))
	out.Tell, out.Feeds = sh.tell, func(index int) []lineage.Column {
		if _, from := sh.source(index); from.Index >= 0 {
			return []lineage.Column{from}
		}
		return nil
	}
}

// source returns a property's column, and its table's handle unless that is the row set.
func (sh *shape) source(index int) (handle string, _ lineage.Column) {
	source := cmp.Or(sh.Properties[index].Source, sh.Properties[index].Name)
	name, from := source, sh.out.Links[0].From
	for _, known := range sh.step.Place.Handles() {
		if rest, ok := strings.CutPrefix(source, known+"."); ok && len(known) > len(handle) {
			handle, name = known, rest
		}
	}
	if sh.Match[handle] == nil {
		handle = ""
	} else {
		from = sh.step.Named(handle)
	}
	return handle, lineage.Column{Stage: from, Index: from.Schema().Find(name)}
}

func (sh *shape) tell(t *lineage.Teller, c lineage.Cell) *lineage.Story {
	handle, from := sh.source(c.Column)
	rowSet, what := sh.out.Links[0], sh.out.What
	row := rowSet.Row(c.Row)
	var lookup *lineage.Story
	if handle != "" {
		row, lookup = sh.find(handle, row)
	}
	var story *lineage.Story
	switch source := (lineage.Cell{Stage: from.Stage, Row: row, Column: from.Index, Path: c.Path}); {
	case (row < 0 || from.Index < 0) && c.Value().IsNull():
		story = t.Story(c, lineage.KindEmpty, what+" found no value")
	case row < 0 || from.Index < 0:
		story = t.Story(c, lineage.KindStep, what+" gave it its default")
	case source.Value().IsNull() != c.Value().IsNull() || source.Value().String() != c.Value().String():
		typ := sh.out.Schema()[c.Column].Type
		did := fmt.Sprint("converted it to ", typ)
		if source.Value().IsNull() {
			did = "gave it its default"
		} else if c.Value().IsNull() {
			did = fmt.Sprint("could not convert it to ", typ)
		}
		source.Path = nil
		story = t.Story(c, lineage.KindStep, what+" "+did).Add(lineage.RoleInput, t.Tell(source))
	default:
		story = t.Story(c, lineage.KindStep, fmt.Sprintf("%s took it from %s", what, strings.TrimPrefix(handle+"."+source.Name(), "."))).
			Add(lineage.RoleValue, t.Tell(source))
	}
	if lookup != nil {
		story.Add(lineage.RoleKey, lookup.Add(lineage.RoleRow, lineage.TellRow(rowSet.From, rowSet.Row(c.Row))))
	}
	return story
}

// find returns the partner, in a named table, of a row of the row set.
func (sh *shape) find(handle string, row int) (int, *lineage.Story) {
	from, node := sh.step.Named(handle), sh.step.NodeOf(handle)
	var expressions map[string]string
	if json.Unmarshal(sh.Match[handle], &expressions) != nil {
		if row >= from.Len() {
			return -1, &lineage.Story{Kind: lineage.KindEmpty, Text: fmt.Sprintf("%s has only %d rows to pair by position", node, from.Len())}
		}
		return row, &lineage.Story{Kind: lineage.KindLookup, Text: fmt.Sprintf("row %d of %s is its partner by position", row+1, node)}
	}
	keys := lineage.KeysIn(node, from.Table, slices.Sorted(maps.Keys(expressions)))
	if sh.probes[handle].Rows == nil {
		var texts []string
		for _, name := range keys.Names {
			texts = append(texts, "("+expressions[name]+"\n)") // so that it is not taken for a column's name
		}
		sh.probes[handle] = lineage.Keys{Rows: sh.step.Evaluate(sh.out.Links[0].From.Table, texts...)}
	}
	wanted := sh.probes[handle].At(row)
	found := keys.First(wanted)
	if found < 0 {
		return found, keys.Lookup(wanted, nil)
	}
	return found, keys.Lookup(wanted, []int{found})
}
