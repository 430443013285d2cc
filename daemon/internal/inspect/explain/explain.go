// Package explain answers questions about a recorded run: what a node's rows are, why a cell has its value, where a row
// went, and how two runs differ.
//
// It sees the run as a graph of stages, one for each plugin, built-in operation and formula statement. A plugin's table is
// read from the recording. The others are made again by the real nodes, on rows that carry their numbers.
package explain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// mostBytes bounds the recorded tables that one question may hold in memory.
const mostBytes sdk.ByteSize = 2 << 30

// Run answers questions for one goroutine, and keeps the tables that it has made for them.
type Run struct {
	ctx       context.Context
	recording *record.Recording
	info      sdk.Info
	nodes     map[string]*record.Node
	stages    map[place]*stage
	bytes     int64
	done      func()
}

// place is a port of one of a node's operations.
type place struct {
	node      string
	operation int
	port      string
}

// Mistake is a question that makes no sense of the run, such as one about a column that is not there.
type Mistake struct{ error }

// Unwrap returns the cause.
func (m Mistake) Unwrap() error { return m.error }

func mistakef(format string, args ...any) Mistake { return Mistake{fmt.Errorf(format, args...)} }

// unanswerable ends the making of a stage, from however deep.
type unanswerable struct{ error }

func must[T any](value T, err error) T {
	if err != nil {
		panic(unanswerable{err})
	}
	return value
}

// catch is deferred by each question.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case unanswerable:
		*err = cause.error
	case Mistake:
		*err = cause
	default:
		*err = fmt.Errorf("the question cannot be answered: %v", cause)
	}
}

// Close frees the run's tables, and a preview's recording.
func (r *Run) Close() { r.done() }

// New stops answering once ctx has ended. What does not fit in memory goes to disk, until [Run.Close].
func New(ctx context.Context, recording *record.Recording, _ sdk.ByteSize) (*Run, error) {
	zone, err := time.LoadLocation(recording.Zone)
	if err != nil {
		return nil, err
	}
	r := &Run{ctx: ctx, done: func() {}, recording: recording, nodes: map[string]*record.Node{}, stages: map[place]*stage{}}
	r.info.Run = sdk.Run{
		ID: recording.ID, Workflow: recording.Workflow,
		ScheduledAt: recording.ScheduledAt.In(zone), StartedAt: recording.StartedAt, LastSuccessAt: recording.LastSuccessAt,
	}
	for _, node := range recording.Nodes {
		r.nodes[node.ID] = node
	}
	r.info.Params, err = tagged.ParseRecord(recording.Params)
	return r, err
}

// Live runs a workflow with every effect off.
func Live(ctx context.Context, w *workflow.Workflow, options engine.Options) (*Run, error) {
	recording, _, err := record.Preview(ctx, w, options)
	if err != nil {
		return nil, err
	}
	r, err := New(ctx, recording, options.Memory)
	if err != nil {
		return nil, errors.Join(err, recording.Remove())
	}
	r.done = func() { _ = recording.Remove() } // its files are temporary
	return r, nil
}

// target returns the table of NODE or NODE.PORT. That of a sink is the rows that it was to write, and SINK.HANDLE is
// one of its named tables, such as a sheet.
func (r *Run) target(name string) *stage {
	id, port, named := strings.Cut(name, ".")
	node := r.nodes[id]
	if node == nil {
		var ids []string
		for _, other := range r.recording.Nodes {
			ids = append(ids, other.ID)
		}
		panic(mistakef("there is no node %q; %s", id, suggest.Hint(id, "the nodes", ids)))
	}
	wire := namedTable(node, port)
	switch {
	case node.Status == string(engine.Skipped):
		panic(unanswerable{fmt.Errorf("node %q was skipped, so it has no rows", id)})
	case wire >= 0:
		return r.wire(node, wire)
	case named:
		return r.port(node, port)
	case isSink(node):
		return r.rowSet(node, len(node.Operations)-1)
	}
	return r.port(node, sdk.Out)
}

func isSink(node *record.Node) bool { return node.Operations[len(node.Operations)-1].Role == sdk.Sink }

// namedTable returns the position of a sink's wire, or -1. A port outranks a handle of the same name.
func namedTable(node *record.Node, handle string) int {
	if !isSink(node) || slices.Contains([]string{sdk.Out, workflow.ErrorPort, workflow.NotifyPort}, handle) {
		return -1
	}
	return slices.IndexFunc(node.Wires, func(w record.Wire) bool { return w.Handle == handle })
}

func (r *Run) port(node *record.Node, port string) *stage {
	if control, wired := node.Controls[port]; wired {
		at := place{node.ID, -1, port}
		if r.stages[at] == nil {
			r.stages[at] = &stage{Batch: r.read(control), node: node.ID, what: "the " + port + " port", isSource: true}
		}
		return r.stages[at]
	}
	switch node.Status {
	case string(engine.Failed):
		panic(unanswerable{fmt.Errorf("node %q failed, so it has no rows: %s", node.ID, node.Failure)})
	case string(engine.Skipped):
		return &stage{Batch: table.Concat(nil), node: node.ID, what: "a skipped node", isSource: true}
	}
	if port == sdk.Out {
		s := r.operation(node, len(node.Operations)-1, port)
		if int64(s.Len()) != node.RowsOut {
			cause := ""
			if r.recording.Redacted {
				cause = " with [secret] in place of each secret"
			}
			panic(unanswerable{fmt.Errorf("node %q gave %d rows in the run, but gives %d when it is made again%s", node.ID, node.RowsOut, s.Len(), cause)})
		}
		return s
	}
	known := append(slices.Collect(maps.Keys(node.Controls)), sdk.Out)
	for i, op := range node.Operations {
		ports := slices.Collect(maps.Keys(op.Tables))
		if op.Type == "exceptions" {
			ports = []string{"rejected"}
		}
		if known = append(known, ports...); slices.Contains(ports, port) {
			return r.operation(node, i, port)
		}
	}
	if isSink(node) {
		for _, wire := range node.Wires {
			known = append(known, wire.Handle)
		}
	}
	slices.Sort(known)
	panic(mistakef("node %q has no rows on a port %q; %s", node.ID, port, suggest.Hint(port, "the ports", slices.Compact(known))))
}

// unwritten says why a sink that has rows to show did not write them, or would not.
func (r *Run) unwritten(name string) string {
	id, port, named := strings.Cut(name, ".")
	if node := r.nodes[id]; node != nil && node.Status == string(engine.Failed) && (!named || namedTable(node, port) >= 0) {
		return fmt.Sprintf("node %q failed, so it writes none of its rows: %s", id, node.Failure)
	}
	return ""
}

func (r *Run) read(t record.Table) *table.Batch {
	held := r.bytes + r.recording.Bytes(t)
	if held > int64(mostBytes) {
		panic(unanswerable{fmt.Errorf("the tables behind this node take more than %s, which is too much to hold in memory", mostBytes)})
	}
	rows := must(r.recording.Read(t))
	r.bytes = held
	return rows
}

func (r *Run) wire(node *record.Node, position int) *stage {
	return r.port(r.nodes[node.Wires[position].From], node.Wires[position].Port)
}

// rowSet returns the rows that an operation starts with.
func (r *Run) rowSet(node *record.Node, operation int) *stage {
	switch {
	case operation > 0:
		return r.operation(node, operation-1, sdk.Out)
	case len(node.RowWires) == 1:
		return r.wire(node, node.RowWires[0])
	}
	var parts []link
	for _, position := range node.RowWires {
		parts = append(parts, link{from: r.wire(node, position), name: node.Wires[position].Handle})
	}
	return stack(&stage{node: node.ID, what: "its control wires"}, parts)
}

func (r *Run) operation(node *record.Node, operation int, port string) *stage {
	at := place{node.ID, operation, port}
	if r.stages[at] == nil {
		r.stages[at] = r.newStep(node, operation).build(port)
	}
	return r.stages[at]
}
