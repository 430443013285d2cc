// Package passthrough is the node type "operation", which has no work of its own.
package passthrough

import (
	"context"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[node](sdk.Spec{
		Type: "operation", RowsOptional: true, KeepsRows: true, Describes: true,
		Help: "Runs only its merge slot and its operations.",
	})
}

type node struct{}

func (*node) GivesRows(info sdk.Info) bool { return info.HasRows }

func (*node) Needs(info sdk.Info) sdk.Needs { return sdk.Needs{Rows: info.Wanted} }

func (*node) Trace(step *lineage.Step, _ string) *lineage.Stage { return step.RowSet() }

func (*node) Run(ctx context.Context, op sdk.Op) error { return Run(ctx, op) }

// Run hands on the row set as it is.
func Run(ctx context.Context, op sdk.Op) error {
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	out, err := op.Output(sdk.Out, rows.Schema())
	if err != nil {
		return err
	}
	return table.Each(rows, out.Write)
}
