package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// target returns the place of NODE or NODE.PORT. That of a sink is the rows that it was to write, and SINK.HANDLE is
// one of its named tables, such as a sheet. A sink that has only those stands for its first.
func (r *Run) target(name string) place {
	id, port, named := strings.Cut(name, ".")
	node := r.nodes[id]
	if node == nil {
		var ids []string
		for _, other := range r.recording.Nodes {
			ids = append(ids, other.ID)
		}
		panic(mistakef("there is no node %q; %s", id, suggest.Hint(id, "the nodes", ids)))
	}
	switch {
	case node.Status == string(engine.Skipped):
		panic(cannotAnswer("node %q was skipped, so it has no rows", id))
	case isNamedTable(node, port):
		return place{node, arriving, port}
	case named:
		return r.port(node, port)
	case sheetsOf(node) != nil:
		return place{node, arriving, sheetsOf(node)[0]}
	case isSink(node):
		return rowSet(node, len(node.Operations)-1)
	}
	return r.port(node, sdk.Out)
}

func isSink(node *record.Node) bool { return node.Operations[len(node.Operations)-1].Role == sdk.Sink }

// sheetsOf returns the handles of a sink that has no row set, and so writes its wires as they are.
func sheetsOf(node *record.Node) (handles []string) {
	for _, wire := range node.Wires {
		if isSink(node) && len(node.Operations) == 1 && len(node.RowWires) == 0 && wire.Port != workflow.ErrorPort && wire.Port != workflow.NotifyPort {
			handles = append(handles, wire.Handle)
		}
	}
	return handles
}

// isNamedTable reports whether a sink has a wire on that handle. A port outranks a handle of the same name.
func isNamedTable(node *record.Node, handle string) bool {
	return isSink(node) && !slices.Contains([]string{sdk.Out, workflow.ErrorPort, workflow.NotifyPort}, handle) &&
		slices.ContainsFunc(node.Wires, func(w record.Wire) bool { return w.Handle == handle })
}

func (r *Run) port(node *record.Node, port string) place {
	switch _, isControl := node.Controls[port]; {
	case isControl:
		return place{node, controlPort, port}
	case node.Status == string(engine.Failed):
		panic(cannotAnswer("node %q failed, so it has no rows: %s", node.ID, node.Failure))
	case node.Status == string(engine.Skipped):
		return place{node, skippedPort, port}
	case port == sdk.Out:
		return place{node, len(node.Operations) - 1, port}
	}
	known := append(slices.Collect(maps.Keys(node.Controls)), sdk.Out)
	for i, op := range node.Operations {
		builtIn, _ := ops.Find(op.Type)
		ports := append(slices.Collect(maps.Keys(op.Tables)), builtIn.Spec.Ports...)
		if known = append(known, ports...); slices.Contains(ports, port) {
			return place{node, i, port}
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

// wire returns the wire of a place that is arriving.
func (p place) wire() record.Wire {
	return p.node.Wires[slices.IndexFunc(p.node.Wires, func(w record.Wire) bool { return w.Handle == p.port })]
}

// rowSet returns the place of the rows that an operation starts with.
func rowSet(node *record.Node, operation int) place {
	switch {
	case operation > 0:
		return place{node, operation - 1, sdk.Out}
	case len(node.RowWires) == 1:
		return place{node, arriving, node.Wires[node.RowWires[0]].Handle}
	}
	return place{node, controlRows, ""}
}

// unwritten says why a sink that has rows to show did not write them, or would not.
func (r *Run) unwritten(name string) string {
	id, port, named := strings.Cut(name, ".")
	if node := r.nodes[id]; node != nil && node.Status == string(engine.Failed) && (!named || isNamedTable(node, port)) {
		return fmt.Sprintf("node %q failed, so it writes none of its rows: %s", id, node.Failure)
	}
	return ""
}
