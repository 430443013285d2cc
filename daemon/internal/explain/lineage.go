package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/sdk"
)

// Lineage says which columns of the sources feed each column of a node.
type Lineage struct {
	Node    string          `json:"node"`
	Problem string          `json:"problem,omitempty" doc:"Why its columns are not known."`
	Columns []ColumnLineage `json:"columns"`
}

// ColumnLineage is one column's. One that is a constant has no feeds.
type ColumnLineage struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Feeds []Feed `json:"feeds"`
}

// Feed is a source's column.
type Feed struct {
	Node   string `json:"node"`
	Source string `json:"source,omitempty" doc:"Its file, query or request."`
	Column string `json:"column"`
	Hidden bool   `json:"hidden,omitempty" doc:"The node is a plugin that made the column, and does not say from which."`
}

// Lineage returns that of each sink, and of each other node that no data wire leaves.
func (r *Run) Lineage() []Lineage {
	read := map[string]bool{}
	for _, node := range r.recording.Nodes {
		for _, wire := range node.Wires {
			_, isControl := r.nodes[wire.From].Controls[wire.Port]
			read[wire.From] = read[wire.From] || !isControl
		}
	}
	all, known := []Lineage{}, map[column][]Feed{}
	for _, node := range r.recording.Nodes {
		if read[node.ID] && node.Operations[len(node.Operations)-1].Role != sdk.Sink {
			continue
		}
		lineage := Lineage{Node: node.ID, Columns: []ColumnLineage{}}
		if err := r.trace(&lineage, known); err != nil {
			lineage.Problem = err.Error()
		}
		all = append(all, lineage)
	}
	return all
}

// Failed reports whether any node of the run did.
func (r *Run) Failed() bool {
	for _, node := range r.recording.Nodes {
		if node.Status == string(engine.Failed) {
			return true
		}
	}
	return false
}

func (r *Run) trace(lineage *Lineage, known map[column][]Feed) (err error) {
	defer catch(&err)
	s := r.target(lineage.Node)
	for i, field := range s.Schema() {
		lineage.Columns = append(lineage.Columns, ColumnLineage{field.Name, field.Type.String(), feedsOf(column{s, i}, known)})
	}
	return nil
}

func feedsOf(c column, known map[column][]Feed) []Feed {
	if known[c] != nil {
		return known[c]
	}
	own, feeds := Feed{Node: c.node, Column: c.Schema()[c.index].Name, Hidden: !c.isSource}, map[Feed]bool{}
	if len(c.citations) > 0 {
		own.Source = c.originOf(0).Source
	}
	for _, input := range c.inputs() {
		if input == c {
			feeds[own] = true
			continue
		}
		for _, feed := range feedsOf(input, known) {
			feeds[feed] = true
		}
	}
	known[c] = append([]Feed{}, slices.SortedFunc(maps.Keys(feeds), func(a, b Feed) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Column, b.Column))
	})...)
	return known[c]
}

// inputs has the column itself where the trail ends in it.
func (c column) inputs() (inputs []column) {
	switch {
	case c.isSource:
		return []column{c}
	case c.feeds != nil:
		return c.feeds(c.index)
	}
	for _, l := range c.links {
		if l.columns[c.index] >= 0 {
			inputs = append(inputs, column{l.from, l.columns[c.index]})
		}
	}
	return inputs
}
