package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const (
	trialLimit  = time.Minute
	subjectID   = "subject"
	codeCrashed = "pluginCrashed"
)

// trial is one run of the example, with something changed.
type trial struct {
	settings     map[string]any // in place of the example's
	input        input
	extra        table.Record // further columns
	refusePermit bool
	cancel       bool
}

type outcome struct {
	invalid     string // the findings, if the workflow did not load
	failure     *engine.ErrorReport
	killed      bool // its process died or had to be killed, whatever the node's failure says
	askedPermit bool
	out         *table.Batch
	changed     []string // in its folder
}

func (o outcome) crashed() bool {
	return o.killed || strings.Contains(o.invalid, "could not be checked") || (o.failure != nil && o.failure.Code == codeCrashed)
}

func (o outcome) message() string {
	if o.failure != nil {
		return o.failure.Message
	}
	return o.invalid
}

func (o outcome) leftNothing() error {
	if o.failure != nil && len(o.changed) > 0 {
		return fmt.Errorf("it left %s behind", strings.Join(o.changed, ", "))
	}
	return nil
}

// try runs a trial in a new folder. An error means that no outcome can be told.
func (s *suite) try(ctx context.Context, t trial) (o outcome, _ error) {
	folder, err := newFolder(s.typ.Spec.Example.Files)
	defer os.RemoveAll(folder)
	if err != nil {
		return o, err
	}
	before := snapshot(folder)
	limited, stop := context.WithTimeout(ctx, trialLimit)
	defer stop()
	subject := &subject{underWay: make(chan struct{})}
	if t.cancel {
		subject.then = func() { time.AfterFunc(settleTime, stop) }
	}
	text, types, err := s.workflow(t, subject, &o)
	if err != nil {
		return o, err
	}
	w, findings := workflow.Load(filepath.Join(folder, "example.toml"), text, workflow.NewOptions(types))
	if w == nil {
		o.invalid = strings.ReplaceAll(findings.String(), folder+string(filepath.Separator), "")
		return o, nil
	}
	var askedPermit atomic.Bool
	report := engine.Run(limited, plan.New(w, plan.Options{}), engine.Options{Permit: func(context.Context, string, sdk.Effect) error {
		if askedPermit.Store(true); t.refusePermit || t.cancel {
			return errors.New("the permit is refused")
		}
		return nil
	}})
	if errors.Is(limited.Err(), context.DeadlineExceeded) {
		return o, fmt.Errorf("it had not ended after %s", trialLimit)
	}
	o.failure = report.Nodes[slices.IndexFunc(report.Nodes, func(n engine.NodeReport) bool { return n.ID == subjectID })].Error
	o.killed, o.askedPermit, o.changed = subject.killed, askedPermit.Load(), differences(before, snapshot(folder))
	return o, ctx.Err()
}

// workflow puts the subject between a node for each of its wires and one that keeps its rows.
func (s *suite) workflow(t trial, subject *subject, o *outcome) ([]byte, []sdk.NodeType, error) {
	spec, node := s.typ.Spec, maps.Clone(s.settings)
	maps.Copy(node, t.settings)
	node["type"] = spec.Type
	all := map[string]any{subjectID: node, "kept": map[string]any{"type": "conformance keep", "from": subjectID}}
	batches := map[string]*table.Batch{}
	var from []string
	for i, wire := range wires(spec) {
		batch, err := t.build(wire.rows)
		if err != nil {
			return nil, nil, err
		}
		id := fmt.Sprint("wire", i)
		if batches[id], all[id] = batch, map[string]any{"type": "conformance feed"}; len(spec.Inputs) != 1 {
			id += " as " + wire.handle
		}
		from = append(from, id)
	}
	if len(from) > 0 {
		node["from"] = from
	}
	if len(from) > 1 && spec.Role != sdk.Combiner && !spec.FirstWireIsRows {
		node["merge"] = `appendRows(inputs().prop("input"))`
	}
	text, err := toml.Marshal(map[string]any{"nodes": all})
	o.out = table.NewBatch(nil, nil, 0)
	return text, append([]sdk.NodeType{
		subject.wrap(s.typ),
		define(sdk.Spec{Type: "conformance feed", Role: sdk.Source}, func(ctx context.Context, op sdk.Op) error {
			return t.feed(ctx, op, batches[op.Info().Node], subject.underWay)
		}),
		define(sdk.Spec{Type: "conformance keep", Role: sdk.Sink}, func(ctx context.Context, op sdk.Op) error {
			rows, err := op.Rows(ctx)
			if err != nil {
				return err
			}
			batch, err := table.ReadAll(rows)
			if err == nil {
				o.out = batch
			}
			return err
		}),
	}, ops.Types()...), err
}

type wire struct{ handle, rows string }

func wires(spec sdk.Spec) (all []wire) {
	switch {
	case spec.Role == sdk.Source:
		return nil
	case len(spec.Inputs) > 1:
		for _, handle := range spec.Inputs {
			rows, given := spec.Example.Tables[handle]
			if !given {
				rows = spec.Example.Rows
			}
			all = append(all, wire{handle, rows})
		}
		return all
	}
	all = append(all, wire{"input", spec.Example.Rows})
	for _, handle := range slices.Sorted(maps.Keys(spec.Example.Tables)) {
		all = append(all, wire{handle, spec.Example.Tables[handle]})
	}
	return all
}

type nodeFunc func(context.Context, sdk.Op) error

func (f nodeFunc) Run(ctx context.Context, op sdk.Op) error { return f(ctx, op) }

func define(spec sdk.Spec, run nodeFunc) sdk.NodeType {
	return sdk.NodeType{Spec: spec, New: func([]byte) (sdk.Node, error) { return run, nil }}
}

// subject watches the node on trial.
type subject struct {
	underWay chan struct{} // closed once it has asked for a table or announced one, or has ended
	then     func()
	once     sync.Once
	killed   bool
}

func (s *subject) wrap(typ sdk.NodeType) sdk.NodeType {
	return sdk.NodeType{Spec: typ.Spec, New: func(settings []byte) (sdk.Node, error) {
		node, err := typ.New(settings)
		return watchedNode{node, s}, err
	}}
}

func (s *subject) stir() {
	s.once.Do(func() {
		if close(s.underWay); s.then != nil {
			s.then()
		}
	})
}

type watchedNode struct {
	sdk.Node
	subject *subject
}

func (n watchedNode) Check(info sdk.Info) []sdk.Problem {
	if checker, ok := n.Node.(sdk.Checker); ok {
		return checker.Check(info)
	}
	return nil
}

func (n watchedNode) Needs(info sdk.Info) sdk.Needs { return n.Node.(sdk.Needer).Needs(info) }

func (n watchedNode) Run(ctx context.Context, op sdk.Op) error {
	defer n.subject.stir()
	err := n.Node.Run(ctx, watchedOp{op, n.subject})
	if failure, ok := errors.AsType[*sdk.Failure](err); ok && failure.Code == codeCrashed {
		n.subject.killed = true
	}
	return err
}

type watchedOp struct {
	sdk.Op
	subject *subject
}

func (o watchedOp) Rows(ctx context.Context, expressions ...string) (table.Reader, error) {
	o.subject.stir()
	return o.Op.Rows(ctx, expressions...)
}

func (o watchedOp) Table(ctx context.Context, handle string) (table.Reader, error) {
	o.subject.stir()
	return o.Op.Table(ctx, handle)
}

func (o watchedOp) Output(port string, schema table.Schema) (table.Writer, error) {
	o.subject.stir()
	return o.Op.Output(port, schema)
}

func (o watchedOp) Permit(ctx context.Context, effect sdk.Effect) error {
	o.subject.stir()
	return o.Op.Permit(ctx, effect)
}
