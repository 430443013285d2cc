package question

import (
	"context"
	"encoding/gob"
	"fmt"
	"maps"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func init() { gob.Register(Columns{}) }

// Columns asks what is known of a workflow's columns before any row moves. Alone among the questions it is about a
// text and not a run, so it needs no secret and contacts no server.
type Columns struct{}

// Described answers [Columns].
type Described struct {
	Nodes     map[string]NodeColumns `json:"nodes" doc:"By id. A node with a mistake in its settings is left out, with all that it feeds."`
	Remarks   []workflow.Remark      `json:"remarks" doc:"The unknown columns and wrong types."`
	Unchecked []workflow.Remark      `json:"unchecked" doc:"The places from which on nothing could be checked."`
}

// NodeColumns are those that one node gives.
type NodeColumns struct {
	Ports map[string][]KnownColumn `json:"ports" doc:"A port whose columns are unknown is missing."`
	Steps [][]KnownColumn          `json:"steps" doc:"What its merge slot, its own work and its operations each give, or null."`
}

// KnownColumn is a column that a node will give.
type KnownColumn struct {
	Name string `json:"name"`
	Type string `json:"type" doc:"Empty if it is unknown."`
}

// Describe checks as much of a text as its other mistakes allow.
func (Columns) Describe(ctx context.Context, path, text string, options workflow.Options, shapes carry.Shapes) Described {
	options.Secrets.Pretend = true
	answer := Described{Nodes: map[string]NodeColumns{}, Remarks: []workflow.Remark{}, Unchecked: []workflow.Remark{}}
	w, place := workflow.LoadSound(path, text, options)
	if w == nil {
		return answer
	}
	described := plan.Describe(ctx, w, shapes)
	for _, n := range w.Nodes {
		node := NodeColumns{Ports: map[string][]KnownColumn{}}
		for _, op := range n.Operations {
			node.Ports[sdk.Out] = nil
			for port, schema := range described.Ports[op] {
				node.Ports[port] = columnsOf(schema, w)
			}
			node.Steps = append(node.Steps, node.Ports[sdk.Out])
		}
		maps.DeleteFunc(node.Ports, func(_ string, columns []KnownColumn) bool { return columns == nil })
		answer.Nodes[n.ID] = node
	}
	var gaps workflow.Findings
	if len(w.UnsetSecrets) > 0 {
		gaps = append(gaps, workflow.Finding{Warning: true, Message: fmt.Sprintf(
			"could not check the settings that use a secret which is not set here: %s", suggest.List(w.UnsetSecrets))})
	}
	for _, gap := range described.Gaps {
		gaps = append(gaps, workflow.Finding{Location: gap.At, Message: gap.String(), Warning: true})
	}
	answer.Remarks, answer.Unchecked = place(described.Mistakes), place(gaps)
	return answer
}

func columnsOf(schema table.Schema, w *workflow.Workflow) (columns []KnownColumn) {
	for _, field := range schema {
		column := KnownColumn{Name: w.Redact(field.Name)}
		if field.Type != table.Null {
			column.Type = field.Type.String()
		}
		columns = append(columns, column)
	}
	return columns
}
