package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk"
)

// Lineage says which columns of the sources feed each column of a node.
type Lineage struct {
	Node    string          `json:"node"`
	Problem string          `json:"problem,omitempty" doc:"Why its columns are not known."`
	Columns []ColumnLineage `json:"columns"`
	Sources []string        `json:"sources,omitempty" doc:"The sources that its wires lead back to, even those that only filter or match."`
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

// outputs returns each sink, and each other node that no data wire leaves.
func (r *Run) outputs() []*record.Node {
	read := map[string]bool{}
	for _, node := range r.recording.Nodes {
		for _, wire := range node.Wires {
			_, isControl := r.nodes[wire.From].Controls[wire.Port]
			read[wire.From] = read[wire.From] || !isControl
		}
	}
	return slices.DeleteFunc(slices.Clone(r.recording.Nodes), func(node *record.Node) bool { return read[node.ID] && !isSink(node) })
}

// Lineage returns that of each output.
func (r *Run) Lineage() []Lineage {
	all, known := []Lineage{}, map[lineage.Column][]Feed{}
	for _, node := range r.outputs() {
		output := Lineage{Node: node.ID, Columns: []ColumnLineage{}, Sources: r.sourcesOf(node)}
		if err := r.trace(&output, known); err != nil {
			output.Problem = err.Error()
		}
		all = append(all, output)
	}
	return all
}

// behind returns a node and those whose rows lead to it.
func (r *Run) behind(node *record.Node) map[string]bool {
	behind := map[string]bool{node.ID: true}
	for _, n := range slices.Backward(r.recording.Nodes) {
		for _, wire := range n.Wires {
			if _, isControl := r.nodes[wire.From].Controls[wire.Port]; behind[n.ID] && !isControl {
				behind[wire.From] = true
			}
		}
	}
	return behind
}

func (r *Run) sourcesOf(node *record.Node) (sources []string) {
	for id := range r.behind(node) {
		n := r.nodes[id]
		if len(n.Wires) == 0 || slices.ContainsFunc(n.Operations, func(op *record.Operation) bool { return op.Role == sdk.Source || len(op.Citations) > 0 }) {
			sources = append(sources, id)
		}
	}
	slices.Sort(sources)
	return sources
}

// sentAt returns the operation, of any role, that sent its rows for a receipt or was refused an effect on them; or -1.
func sentAt(node *record.Node) int {
	return slices.IndexFunc(node.Operations, func(op *record.Operation) bool {
		out := op.Tables[sdk.Out].Columns
		isReceipt := len(out) == 2 && out[0].Name == "rows" && out[1].Name == "target"
		return op.HasEffect && len(node.Wires) > 0 && (node.Code == record.EffectsOff || (isReceipt && node.Code == ""))
	})
}

// Failed reports whether any node of the run did, other than by being refused the sending of its rows.
func (r *Run) Failed() bool {
	for _, node := range r.recording.Nodes {
		if node.Status == string(engine.Failed) && sentAt(node) < 0 {
			return true
		}
	}
	return false
}

func (r *Run) trace(into *Lineage, known map[lineage.Column][]Feed) (err error) {
	defer catch(&err)
	var s *lineage.Stage
	if node := r.nodes[into.Node]; sentAt(node) >= 0 {
		s = r.stage(rowSet(node, sentAt(node)))
	} else {
		s = r.stage(r.target(node.ID))
	}
	for i, field := range s.Schema() {
		into.Columns = append(into.Columns, ColumnLineage{field.Name, field.Type.String(), feedsOf(lineage.Column{Stage: s, Index: i}, known)})
	}
	return nil
}

func feedsOf(c lineage.Column, known map[lineage.Column][]Feed) []Feed {
	if known[c] != nil {
		return known[c]
	}
	own, feeds := Feed{Node: c.Stage.Node, Column: c.Stage.Schema()[c.Index].Name, Hidden: !c.Stage.IsSource}, map[Feed]bool{}
	if len(c.Stage.Citations) > 0 {
		own.Source = c.Stage.OriginOf(0).Source
	}
	for _, input := range c.Inputs() {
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
