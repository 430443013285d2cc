// Package plan turns a checked workflow into what will run. It carries the wanted columns and simple filters backward,
// and on request the columns forward. A run, a preview, a test and a replay are plans that differ, for one engine.
//
// Nothing that a plan leaves out may change a row, or hide a failure or an exception.
package plan

import (
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// Options say how a plan differs from that of a plain run.
type Options struct {
	// Recorded means that any cell may be asked about afterwards, so no rewrite applies.
	Recorded bool
	// Without turns rewrites off, so that tests can show that they change nothing.
	Without Rewrites
	// StandIns run in place of some operations.
	StandIns map[*workflow.Operation]StandIn
	// ForRow, if set, gives the stand-ins of a workflow that is run for a row.
	ForRow func(*workflow.Workflow) (map[*workflow.Operation]StandIn, error)
}

// Rewrites is a set of the ways in which a plan saves work.
type Rewrites uint8

// The rewrites.
const (
	UnreadColumns Rewrites = 1 << iota // the cells of columns that nothing wants are not made or kept
	SourceFilters                      // a source is told of the filter that its rows meet first
)

// StandIn is a node type with its settings.
type StandIn struct {
	Type     sdk.NodeType
	Settings []byte
}

// Using returns a stand-in that is one node, whatever the attempt.
func Using(spec sdk.Spec, node sdk.Node) StandIn {
	return StandIn{Type: sdk.NodeType{Spec: spec, New: func([]byte) (sdk.Node, error) { return node, nil }}}
}

// Plan is a workflow, and how each of its operations is to run.
type Plan struct {
	*workflow.Workflow
	steps   map[*workflow.Operation]*Step
	options Options
}

// Step is an operation as it will run.
type Step struct {
	*workflow.Operation
	Spec  sdk.Spec // of what will run
	Info  sdk.Info
	Needs sdk.Needs
	// Wanted is what is read of its data ports. Its Info has that only if it can make use of it.
	Wanted sdk.Wanted

	standIn *StandIn
}

// Node makes a fresh node for an attempt.
func (s *Step) Node() (sdk.Node, error) {
	if s.standIn != nil {
		return s.standIn.Type.New(s.standIn.Settings)
	}
	return s.New()
}

// New plans a run.
func New(w *workflow.Workflow, options Options) *Plan {
	p := &Plan{Workflow: w, steps: map[*workflow.Operation]*Step{}, options: options}
	for _, n := range w.Nodes {
		for _, op := range n.Operations {
			step := &Step{Operation: op, Spec: op.Spec, Info: op.Info}
			if standIn, isReplaced := options.StandIns[op]; isReplaced {
				step.Spec, step.standIn = standIn.Type.Spec, &standIn
			}
			step.Info.Traced, p.steps[op] = options.Recorded, step
		}
	}
	if !options.Recorded {
		p.carryWantsBack(options.Without)
	}
	return p
}

// Step returns how one of the workflow's operations will run.
func (p *Plan) Step(op *workflow.Operation) *Step { return p.steps[op] }

// ForRow plans the run of a workflow for one row of this one, in the same way.
func (p *Plan) ForRow(w *workflow.Workflow) (_ *Plan, err error) {
	options := p.options
	if options.ForRow != nil {
		options.StandIns, err = options.ForRow(w)
	}
	return New(w, options), err
}
