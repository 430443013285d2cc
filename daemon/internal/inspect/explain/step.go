package explain

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// step is one operation of the run, and its [lineage.Inputs].
type step struct {
	*lineage.Step
	run      *Run
	node     *record.Node
	position int
	recorded *record.Operation
}

func (r *Run) newStep(node *record.Node, position int) *step {
	op, info := node.Operations[position], r.scope.Info
	info.Node, info.HasRows = node.ID, true
	if node.File != "" {
		info.Params = lineage.Must(tagged.ParseRecord(node.Params))
	}
	for _, wire := range node.Wires {
		control := wire.Port == workflow.ErrorPort || wire.Port == workflow.NotifyPort
		info.Wires = append(info.Wires, sdk.Wire{
			Handle: wire.Handle, Node: strings.TrimPrefix(wire.From, node.Prefix), Control: control, Skipped: !control && r.nodes[wire.From].Status == string(engine.Skipped),
		})
	}
	s := &step{run: r, node: node, position: position, recorded: op}
	s.Step = &lineage.Step{Scope: r.scope, Inputs: s, Place: info, Settings: op.Settings, Position: position, File: r.fileOf(node), Line: op.Line, Lines: op.Lines}
	return s
}

// fileOf returns the file in which a node is written, which may be one that the workflow calls.
func (r *Run) fileOf(node *record.Node) string {
	return cmp.Or(node.File, r.recording.Workflow+".toml")
}

func (s *step) RowSet() *lineage.Stage { return s.run.stage(rowSet(s.node, s.position)) }

func (s *step) Named(handle string) *lineage.Stage {
	return s.run.stage(place{s.node, arriving, handle})
}

func (s *step) NamedRows(handle string) *lineage.Table {
	return s.run.table(place{s.node, arriving, handle})
}

func (s *step) Hold(rows table.Reader) *lineage.Table { return s.run.hold(rows) }

func (s *step) nodeType() sdk.NodeType {
	typ, isKnown := ops.Find(s.recorded.Type)
	if !isKnown {
		panic(cannotAnswer("node %q is a %s, which this weft cannot make again", s.node.ID, s.recorded.Type))
	}
	return typ
}

func (s *step) builtIn() sdk.Node { return lineage.Must(s.nodeType().New(s.Settings)) }

func (s *step) Replay(settings []byte, rows table.Reader, given map[string]table.Reader) map[string]*lineage.Table {
	lone := plan.Lone{StandIn: plan.StandIn{Type: s.nodeType(), Settings: settings}, Info: s.Place, Rows: rows, Tables: map[string]table.Reader{}}
	for handle := range lineage.Must(lone.Type.New(settings)).(sdk.Needer).Needs(s.Place).Tables {
		if lone.Tables[handle] = given[handle]; given[handle] == nil {
			lone.Tables[handle] = s.NamedRows(handle).Reader()
		}
	}
	var mu sync.Mutex
	ports := map[string]*lineage.Table{}
	lone.Keep = func(port string, rows table.Reader) error {
		kept, err := s.Keep(rows)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			ports[port], s.run.cleanups = kept, append(s.run.cleanups, kept.Close)
		}
		return err
	}
	for _, node := range engine.Run(s.Ctx, plan.Alone(lone), engine.Options{}).Nodes {
		if lineage.Must(0, s.Ctx.Err()); node.Error != nil {
			lineage.Must(0, errors.New(node.Error.Message))
		}
	}
	return ports
}
