package plan

import (
	"context"
	"strconv"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Lone is one operation outside any workflow, with its tables.
type Lone struct {
	StandIn
	Info   sdk.Info
	Rows   table.Reader            // nil for none
	Tables map[string]table.Reader // by handle; one that is missing has no columns
	// Keep is given each data port, all at once.
	Keep func(port string, rows table.Reader) error
}

// LoneNode is the id of the node that has a [Lone] operation.
const LoneNode = "operation"

// Alone plans a recorded run of one operation.
func Alone(lone Lone) *Plan {
	w, options := &workflow.Workflow{Run: lone.Info.Run}, Options{Recorded: true, StandIns: map[*workflow.Operation]StandIn{}}
	addOperation := func(n *workflow.Node, standIn StandIn) {
		op := &workflow.Operation{Spec: standIn.Type.Spec, Info: n.Info}
		n.Spec, n.Operations, options.StandIns[op] = op.Spec, append(n.Operations, op), standIn
	}
	addNode := func(n *workflow.Node, standIn StandIn) {
		addOperation(n, standIn)
		n.Attempts, w.Nodes = 1, append(w.Nodes, n)
	}
	own := &workflow.Node{ID: LoneNode, Info: lone.Info}
	for i, wire := range lone.Info.Wires {
		id := "wire " + strconv.Itoa(i+1)
		addNode(&workflow.Node{ID: id}, Using(sdk.Spec{Role: sdk.Source}, giver{lone.Tables[wire.Handle]}))
		own.Wires = append(own.Wires, workflow.Wire{From: id, Port: sdk.Out, Handle: wire.Handle})
	}
	if lone.Rows != nil {
		addOperation(own, Using(sdk.Spec{Role: sdk.Transform}, giver{lone.Rows}))
	}
	addNode(own, lone.StandIn)
	for _, port := range own.DataPorts() {
		reader := &workflow.Node{ID: "port " + port, Wires: []workflow.Wire{{From: LoneNode, Port: port}}, RowWires: []int{0}}
		reader.Info.Wires = []sdk.Wire{{Node: LoneNode}}
		addNode(reader, Using(sdk.Spec{Role: sdk.Sink}, keeper{port, lone.Keep}))
	}
	return New(w, options)
}

type giver struct{ rows table.Reader }

func (g giver) Run(_ context.Context, op sdk.Op) error {
	if g.rows == nil {
		return nil
	}
	out, err := op.Output(sdk.Out, g.rows.Schema())
	if err != nil {
		return err
	}
	return table.Each(g.rows, out.Write)
}

type keeper struct {
	port string
	keep func(port string, rows table.Reader) error
}

// NeedsRows lets it read rows that have exceptions.
func (keeper) NeedsRows() bool { return false }

func (k keeper) Run(ctx context.Context, op sdk.Op) error {
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	return k.keep(k.port, rows)
}
