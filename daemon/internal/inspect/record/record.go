package record

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const partialPrefix = ".partial-"

// EffectsOff is the code that a node fails with when a preview refuses its effect.
const EffectsOff = "effectsOff"

// RunAsAsked runs a workflow, and records it in the folder if it has audit = true. An error means that it has not run.
func RunAsAsked(ctx context.Context, w *workflow.Workflow, folder string, options engine.Options) (*engine.Report, error) {
	if !w.Audit {
		return engine.Run(ctx, plan.New(w, plan.Options{}), options), nil
	}
	partial, err := partialFolder(folder)
	if err != nil {
		return nil, fmt.Errorf("the run cannot be audited: %w", err)
	}
	defer os.RemoveAll(partial)
	p := plan.New(w, plan.Options{Recorded: true})
	r := newRecorder(p)
	r.folder, options.Tap, options.Called = partial, r.tap, r.called
	report := engine.Run(ctx, p, options)
	if err := r.keep(report, filepath.Join(folder, w.Run.ID)); err != nil {
		cmp.Or(options.Log, slog.Default()).Error("the run's recording is lost: " + err.Error())
	}
	return report, nil
}

func partialFolder(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, partialPrefix+"weft-")
}

// Preview records, in temporary files, a run in which sinks write nothing and no other effect is permitted.
// Some operations may be given stand-ins. Call [Recording.Remove] when done.
func Preview(ctx context.Context, w *workflow.Workflow, given Substitute, options engine.Options) (*Recording, *engine.Report, error) {
	standIns, err := given.withDrySinks(w)
	if err != nil {
		return nil, nil, err
	}
	options.Unfinished, options.Spread = true, nil
	options.Permit = func(ctx context.Context, _ string, _ sdk.Effect) error {
		if ctx.Value(dryPermit{}) != nil {
			return nil
		}
		return sdk.Failf(EffectsOff, "this node would have an effect, and only a real run may")
	}
	p := plan.New(w, plan.Options{Recorded: true, StandIns: standIns, ForRow: given.withDrySinks})
	r := newRecorder(p)
	r.nameless, options.Tap, options.Called = map[string]*scratch.File{}, r.tap, r.called
	report := engine.Run(ctx, p, options)
	if err := cmp.Or(r.finish(report), ctx.Err()); err != nil {
		return nil, nil, errors.Join(err, r.Remove())
	}
	return r.Recording, report, nil
}

// Substitute gives the stand-ins of a workflow, or of one that it runs for a row. It may be nil.
type Substitute func(*workflow.Workflow) (map[*workflow.Operation]plan.StandIn, error)

func (s Substitute) withDrySinks(w *workflow.Workflow) (standIns map[*workflow.Operation]plan.StandIn, err error) {
	standIns = map[*workflow.Operation]plan.StandIn{}
	if s != nil {
		if standIns, err = s(w); err != nil {
			return nil, err
		}
	}
	for _, n := range w.Nodes {
		if _, isGiven := standIns[n.Native]; !isGiven && n.Spec.Role == sdk.Sink {
			standIns[n.Native] = plan.Using(n.Spec, drySink{n.Native})
		}
	}
	return standIns, nil
}

type recorder struct {
	*Recording
	operations sync.Map            // the *Operation of each *plan.Step
	rowRuns    map[string]*rowRuns // by the calling node
	redact     redactor
	redacted   atomic.Bool
	files      atomic.Int32
	mu         sync.Mutex // guards nameless and rowRuns while the nodes run
}

func newRecorder(p *plan.Plan) *recorder {
	r, w := &recorder{rowRuns: map[string]*rowRuns{}}, p.Workflow
	r.redact = func(text string) string {
		safe := w.Redact(text)
		if safe != text {
			r.redacted.Store(true)
		}
		return safe
	}
	r.Recording = &Recording{
		Format: format, ID: w.Run.ID, Workflow: w.Name, ScheduledAt: w.Run.ScheduledAt, Zone: w.Run.ScheduledAt.Location().String(),
		StartedAt: w.Run.StartedAt, LastSuccessAt: w.Run.LastSuccessAt, Params: r.params(w.Params), Nodes: r.nodesOf(p),
	}
	return r
}

func (r *recorder) params(given table.Record) json.RawMessage {
	params := slices.Clone(given)
	for i, param := range params {
		params[i].Value = r.redact.column(table.Repeat(param.Value, 1)).Value(0)
	}
	return tagged.AppendRecord(nil, params)
}

func (r *recorder) nodesOf(p *plan.Plan) (nodes []*Node) {
	for _, n := range p.Nodes {
		node := &Node{ID: n.ID, RowWires: n.RowWires, File: n.File, Prefix: n.Prefix}
		if n.File != "" {
			node.Params = r.params(n.Info.Params)
		}
		for _, wire := range n.Wires {
			node.Wires = append(node.Wires, Wire{wire.From, wire.Port, wire.Handle})
		}
		for _, op := range n.Operations {
			kept := r.describe(p.Step(op))
			if op == n.Native && n.PerRow != nil {
				kept.Tables = map[string]Table{}
			}
			r.operations.Store(p.Step(op), kept)
			node.Operations = append(node.Operations, kept)
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func (r *recorder) describe(op *plan.Step) *Operation {
	kept := &Operation{Type: op.Spec.Type, Role: op.Spec.Role, RowsHandle: op.Info.RowsHandle, Line: op.Locate(sdk.Place{}).Line, Written: op.Written()}
	for _, target := range op.Targets {
		target.Namespace, target.Name, target.Server = r.redact(target.Namespace), r.redact(target.Name), ""
		kept.Targets = append(kept.Targets, target)
	}
	_, isBuiltIn := ops.Find(op.Spec.Type)
	if isBuiltIn || ops.SeenThrough[op.Spec.Type] != nil {
		var settings map[string]json.RawMessage
		_ = json.Unmarshal(op.Settings, &settings) // the loader wrote them
		if redacted := []byte(r.redact(string(op.Settings))); json.Valid(redacted) {
			kept.Settings = redacted
		}
		kept.Lines = formulaLines(op, settings[ops.MergeSlot.Setting])
	}
	if !isBuiltIn {
		kept.Tables = map[string]Table{}
	}
	return kept
}

func formulaLines(op *plan.Step, setting json.RawMessage) (lines []int) {
	var text string
	_ = json.Unmarshal(setting, &text) // any other type has none
	offset := 0
	for line := range strings.Lines(text) {
		lines = append(lines, op.Locate(sdk.Place{Setting: []string{ops.MergeSlot.Setting}, Offset: offset, Length: 1}).Line)
		offset += len(line)
	}
	return lines
}

// finish adds what only the end of the run tells.
func (r *recorder) finish(report *engine.Report) error {
	err := r.settle(r.Nodes, report)
	r.Nodes, r.Redacted = r.withRowRuns(r.Nodes), r.redacted.Load()
	return err
}

func (r *recorder) settle(nodes []*Node, report *engine.Report) error {
	positions := map[string]int{}
	for i, node := range nodes {
		ended := report.Nodes[i]
		positions[node.ID], node.Status, node.RowsOut, node.Controls = i, string(ended.Status), ended.RowsOut, map[string]Table{}
		if node.Exceptions = ended.Exceptions; ended.Error != nil {
			node.Failure, node.Code = ended.Error.Message, ended.Error.Code
		}
		for _, wire := range node.Wires {
			from := positions[wire.From]
			if err := r.keepControl(nodes[from], wire.Port, report.Nodes[from].Controls[wire.Port]); err != nil {
				return err
			}
		}
		// A preview stops at the node that is asked about, and so has none of the wires that leave it.
		if r.IsPreview() && node == r.Nodes[len(r.Nodes)-1] {
			for port, batch := range ended.Controls {
				if err := r.keepControl(node, port, batch); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *recorder) keepControl(node *Node, port string, batch *table.Batch) error {
	if _, done := node.Controls[port]; batch == nil || done {
		return nil
	}
	file, err := r.create(batch.Schema())
	if err != nil {
		return err
	}
	node.Controls[port] = file.Table
	return errors.Join(file.write(batch), file.finish())
}

// keep lets the recording appear whole, in place of an earlier attempt's.
func (r *recorder) keep(report *engine.Report, folder string) error {
	if err := r.finish(report); err != nil {
		return err
	}
	manifest, err := json.Marshal(r.Recording)
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(filepath.Join(r.folder, manifestFile), manifest, 0o600), os.RemoveAll(folder)); err != nil {
		return err
	}
	return os.Rename(r.folder, folder)
}
