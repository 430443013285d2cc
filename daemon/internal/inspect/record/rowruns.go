package record

import (
	"fmt"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/ops/union"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// mostRowRuns is how many of a node's rows have their runs recorded. Each takes a file for every plugin.
const mostRowRuns = 100

// rowRuns are the runs that a node has made for its rows.
type rowRuns struct {
	nodes   [mostRowRuns][]*Node
	outputs [mostRowRuns]string
	// isStack means that the node gives just the rows of those outputs, one after another.
	isStack bool
}

// called records the run for one row as further nodes of this one, whose triggers are wired to the caller's rows.
func (r *recorder) called(caller *workflow.Node, row int, p *plan.Plan) func(*engine.Report) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	runs := r.rowRuns[caller.ID]
	if runs == nil {
		runs = &rowRuns{isStack: p.Output != "" && !caller.PerRow.Spread && len(caller.Operations) == 1}
		r.rowRuns[caller.ID] = runs
	}
	if row >= mostRowRuns {
		runs.isStack = false
		return func(*engine.Report) error { return nil }
	}
	nodes := r.nodesOf(p)
	return func(report *engine.Report) error {
		err := r.settle(nodes, report)
		for i, n := range p.Nodes {
			if trigger := nodes[i]; p.Step(n.Native).Spec.ReadsTrigger {
				trigger.Wires, trigger.RowWires = []Wire{{caller.Entry, sdk.Out, workflow.FirstHandle}}, []int{0}
				trigger.Operations[0].Role = sdk.Transform
			}
		}
		runs.nodes[row], runs.outputs[row] = nodes, p.Output
		return err
	}
}

// withRowRuns puts the nodes of those runs before each caller. Where it can, it makes that a union of their outputs,
// so that a cell is followed through them.
func (r *recorder) withRowRuns(nodes []*Node) (all []*Node) {
	for _, node := range nodes {
		if runs := r.rowRuns[node.ID]; runs != nil {
			var outputs []Wire
			for row, inner := range runs.nodes {
				if inner != nil {
					all, outputs = append(all, r.withRowRuns(inner)...), append(outputs, Wire{runs.outputs[row], sdk.Out, fmt.Sprint("the run for row ", row+1)})
				}
			}
			if spec := union.Type().Spec; runs.isStack && node.Status == string(engine.Succeeded) {
				node.Wires, node.RowWires = outputs, nil
				node.Operations[0] = &Operation{Type: spec.Type, Role: spec.Role, Line: node.Operations[0].Line, Settings: []byte("{}")}
			}
		}
		all = append(all, node)
	}
	return all
}
