// Package workflow turns a TOML file into a checked graph of nodes, and reports every mistake with its position.
package workflow

import (
	"time"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/redact"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// The control ports that every node has.
const (
	ErrorPort  = "error"
	NotifyPort = "notify"
)

// Workflow is a valid workflow, with its settings expanded for one run.
type Workflow struct {
	Outline
	Name    string
	Path    string        // of its file, as it was given
	Audit   bool          // its runs are recorded
	Timeout time.Duration // of the whole run; 0 for none
	Params  table.Record
	Run     sdk.Run
	Nodes   []*Node // each after the nodes that feed it
	// UnsetSecrets are those for which [Secrets.Pretend] gave a stand-in.
	UnsetSecrets []string
	Output       string // the node whose rows a caller gets, or ""
	Env          string
	// Stateless, if set, says why no operation may keep anything for the next run.
	Stateless string

	secrets redact.Secrets
}

// Node is one node of the graph.
type Node struct {
	ID    string
	Title string
	Spec  sdk.Spec // of its native operation
	Wires []Wire   // in edge order
	// RowWires are the positions of the wires whose rows, stacked, are the row set of the first operation.
	RowWires   []int
	Operations []*Operation // the merge slot, the native operation, then the list
	Native     *Operation   // the one of those that its type gives
	When       *Expression  // nil if it always runs
	Notify     string       // "failure", "success", "always" or "never"
	Attempts   int
	RetryDelay time.Duration
	Timeout    time.Duration // 0 for none
	Info       sdk.Info      // as it is before the first operation
	// Rivals are the nodes that write the same file under other conditions. Only one of them all may do so in a run.
	Rivals []string
	// ReadsLastSuccess means that its rows may depend on the time of the last successful run.
	ReadsLastSuccess bool
	// Replaced are the files that it writes whole, each in one spelling.
	Replaced []string
	// CommitGroup is the same, and not empty, for the nodes of a workflow that has commit = "together".
	CommitGroup string
	Called
}

// DataPorts returns the names of the node's data ports.
func (n *Node) DataPorts() []string { return append([]string{sdk.Out}, n.Spec.Ports...) }

// DataWires returns the positions of the wires that come from data ports.
func (n *Node) DataWires() []int {
	var positions []int
	for i, wire := range n.Wires {
		if !wire.IsControl() {
			positions = append(positions, i)
		}
	}
	return positions
}

// LeavesSkippedOut reports whether the node still runs when only some of its data wires are skipped.
func (n *Node) LeavesSkippedOut() bool { return len(n.Spec.Inputs) == 1 }

// Wire is a wire into a node.
type Wire struct {
	From   string // a node's id
	Port   string
	Handle string
	Alias  bool // it is only a second handle for the first wire

	at span
}

// IsControl reports whether the wire comes from a control port.
func (w Wire) IsControl() bool { return w.Port == ErrorPort || w.Port == NotifyPort }

// Operation is one step of a node.
type Operation struct {
	Spec sdk.Spec
	Info sdk.Info
	// Settings are what New makes it from, as JSON. They may hold secrets.
	Settings []byte
	// New makes a fresh node for each attempt.
	New func() (sdk.Node, error)
	// StateKey names its state between runs, so its form is part of the store's format. The merge slot has none.
	StateKey string
	// Digest changes when the settings are edited, but not with what they expand to.
	Digest string
	// Timeout is that of an entry in the operations list, or 0.
	Timeout time.Duration
	// Targets are the files and tables that it reads and writes, where it can tell.
	Targets []sdk.Target
	// Expressions are the formula expressions among its settings, by their text.
	Expressions map[string]*Expression

	source   *source
	settings *item
	ownKeys  []string // of the node, among the settings
}

// Locate returns the part of the file that a place in the operation's settings stands for.
func (o *Operation) Locate(place sdk.Place) Location {
	at := o.settings
	if at == nil {
		return Location{} // it is in no file
	}
	for i, step := range place.Setting {
		next := at.child(step)
		if next == nil {
			break
		}
		if at = next; i == len(place.Setting)-1 {
			return o.source.locate(o.source.within(at, place))
		}
	}
	return o.source.locate(at.at)
}

// Expression is a checked formula expression in a setting.
type Expression struct {
	*formula.Expression
	source *source
	text   *item
}

// Locate returns the part of the file that a place in the expression stands for.
func (e *Expression) Locate(place sdk.Place) Location {
	return e.source.locate(e.source.within(e.text, place))
}

// RowGiver is a node that can tell whether its output may have rows. Any other is taken to give some.
type RowGiver interface {
	GivesRows(info sdk.Info) bool
}
