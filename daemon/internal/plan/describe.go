package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/source"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Description is what is known of a workflow's columns before any row moves.
type Description struct {
	// Ports has the data ports of each operation. One whose columns are unknown is missing.
	Ports    map[*workflow.Operation]map[string]table.Schema
	Mistakes workflow.Findings
	// Gaps say, for each node that others read, why its columns are unknown though those of its inputs are not.
	Gaps []Gap
}

// Gap is a place from which on columns could not be checked.
type Gap struct {
	Node   string
	At     workflow.Location
	Reason string
}

func (g Gap) String() string {
	return fmt.Sprintf("could not check the columns that come from node %q: %s", g.Node, g.Reason)
}

// Describe carries columns forward from headers, static rows and the shapes of the last successful run. Each operation
// that can is run on tables with no rows, so it finds just the mistakes that it would in a run.
func Describe(ctx context.Context, w *workflow.Workflow, shapes carry.Shapes) *Description {
	d := &describer{
		Description: &Description{Ports: map[*workflow.Operation]map[string]table.Schema{}},
		ctx:         ctx, workflow: w, shapes: shapes, ports: map[string]map[string]table.Schema{}, remembered: map[string]bool{},
	}
	for _, n := range w.Nodes {
		d.node(n)
	}
	d.Gaps = slices.DeleteFunc(d.Gaps, func(gap Gap) bool {
		return !slices.ContainsFunc(w.Nodes, func(n *workflow.Node) bool {
			return (n.PerRow != nil && strings.HasPrefix(gap.Node, n.ID+"/")) || (n.ID == gap.Node && n.Native != n.Operations[len(n.Operations)-1]) ||
				slices.ContainsFunc(n.Wires, func(wire workflow.Wire) bool { return wire.From == gap.Node && !wire.IsControl() })
		})
	})
	slices.SortStableFunc(d.Mistakes, func(a, b workflow.Finding) int { return cmp.Compare(a.Line, b.Line) })
	return d.Description
}

type describer struct {
	*Description
	ctx         context.Context
	workflow    *workflow.Workflow
	shapes      carry.Shapes
	ports       map[string]map[string]table.Schema // by node
	remembered  map[string]bool                    // the nodes whose columns follow from a remembered shape
	callersRows *table.Schema                      // set inside a call for each row
}

func (d *describer) node(n *workflow.Node) {
	tables := map[string]table.Schema{}
	for _, wire := range n.Wires {
		tables[wire.Handle], d.remembered[n.ID] = d.ports[wire.From][wire.Port], d.remembered[n.ID] || d.remembered[wire.From]
	}
	var rows table.Schema
	if len(n.RowWires) == 1 {
		rows = tables[n.Wires[n.RowWires[0]].Handle]
	}
	if n.When != nil {
		d.bind(n, n.When, newRehearsal(n.Info, nil, tables))
	}
	d.ports[n.ID] = map[string]table.Schema{}
	for _, op := range n.Operations {
		switch {
		case op == n.Native && n.PerRow != nil:
			d.Ports[op] = map[string]table.Schema{sdk.Out: d.perRow(n.PerRow, rows)}
		case op.Spec.ReadsTrigger && d.callersRows != nil:
			d.Ports[op] = map[string]table.Schema{sdk.Out: *d.callersRows}
		default:
			d.Ports[op] = d.operation(n, op, newRehearsal(op.Info, rows, tables))
		}
		maps.Copy(d.ports[n.ID], d.Ports[op])
		rows = d.Ports[op][sdk.Out]
	}
	d.ports[n.ID][sdk.Out] = rows
}

// perRow checks the called workflow with the defaults of its parameters, and returns the columns that the call gives.
func (d *describer) perRow(call *workflow.PerRow, rows table.Schema) table.Schema {
	inside := &describer{
		Description: d.Description, ctx: d.ctx, workflow: d.workflow, callersRows: &rows,
		ports: map[string]map[string]table.Schema{}, remembered: map[string]bool{},
	}
	for _, n := range call.Sample.Nodes {
		inside.node(n)
	}
	if !call.Spread {
		return inside.ports[call.Sample.Output][sdk.Out]
	} else if len(rows) == 0 {
		return nil
	}
	_, receipt := call.Receipt(rows)
	return receipt
}

func (d *describer) operation(n *workflow.Node, op *workflow.Operation, r *rehearsal) map[string]table.Schema {
	isSound := true
	for _, text := range slices.Sorted(maps.Keys(op.Expressions)) {
		r.expressions[text] = d.bind(n, op.Expressions[text], r)
		isSound = isSound && r.expressions[text] != nil
	}
	if !isSound {
		return nil
	}
	known := d.shapes.Known[n.ID]
	if op != n.Native || known == nil || known.Settings != op.Digest {
		known = nil
	}
	err := errors.New("its type tells them only by running")
	if op.Spec.Describes {
		err = r.run(source.WithMemory(d.ctx, &source.Memory{Settings: op.Digest, Known: known, Workflow: d.workflow.Path}), op)
	}
	failure, isFailure := errors.AsType[*sdk.Failure](err)
	switch {
	case err == nil:
		return r.ports
	case isFailure && op.Spec.Role != sdk.Source && d.ctx.Err() == nil:
		d.reject(n, op.Locate(failure.Place), failure)
	case known != nil && len(known.Columns) > 0:
		d.remembered[n.ID] = true
		return map[string]table.Schema{sdk.Out: source.Columns(known)}
	case op.Spec.Role != sdk.Sink:
		reason, _, _ := strings.Cut(err.Error(), "\n")
		d.Gaps = append(d.Gaps, Gap{n.ID, op.Locate(sdk.Place{}), d.workflow.Redact(reason)})
	}
	return nil
}

// bind returns the type of an expression's values, or nil if it has a mistake.
func (d *describer) bind(n *workflow.Node, expression *workflow.Expression, r *rehearsal) *table.Type {
	bound, err := expression.Bind(d.ctx, r, r.rows)
	if err == nil {
		defer bound.Close()
		return new(bound.Type())
	}
	if failure, ok := errors.AsType[*sdk.Failure](err); ok {
		d.reject(n, expression.Locate(failure.Place), failure)
	}
	return nil
}

func (d *describer) reject(n *workflow.Node, at workflow.Location, failure *sdk.Failure) {
	message, hint, _ := strings.Cut(d.workflow.Redact(failure.Message), "\n")
	if d.remembered[n.ID] {
		hint = strings.TrimSpace(hint + "\nthis goes by the columns of the last successful run; if a source has changed since, run the workflow")
	}
	d.Mistakes = append(d.Mistakes, workflow.Finding{Location: at, Message: message, Hint: hint})
}
