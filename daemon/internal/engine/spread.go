package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// spread has a run of its own made for each row. Asking again finds the same runs, so that much is repeatable.
func (r *rowRuns) spread(ctx context.Context, op sdk.Op, rows *table.Batch, invocations []workflow.Invocation) error {
	outer := r.node.parent
	request, err := outer.workflow.SpreadOf(r.node.Node, invocations)
	if err != nil {
		return err
	}
	if err := r.op.Permit(ctx, sdk.Repeatable); err != nil {
		return err
	}
	runs, err := outer.options.Spread(ctx, request)
	if err == nil && slices.ContainsFunc(runs, func(run workflow.SpreadRun) bool { return run.Acted }) {
		err = r.op.Permit(ctx, sdk.Unrepeatable)
	}
	if err != nil {
		return err
	}
	isBad := func(run workflow.SpreadRun) bool { return run.Status != string(Succeeded) }
	row := slices.IndexFunc(runs, isBad)
	if row < 0 {
		return r.writeReceipt(op, rows, runs)
	}
	first := runs[row]
	message := fmt.Sprintf("row %d: run %s of %s %s: %s", row+1, first.ID, r.node.PerRow.File, first.Status, first.Message)
	if others := len(runs) - len(slices.DeleteFunc(slices.Clone(runs), isBad)) - 1; others > 0 {
		message += fmt.Sprintf("\n%d more of its %d runs did not succeed", others, len(runs))
	}
	return &failure{code: cmp.Or(first.Code, codeFailed), message: message}
}

func (r *rowRuns) writeReceipt(op sdk.Op, rows *table.Batch, runs []workflow.SpreadRun) error {
	kept, schema := r.node.PerRow.Receipt(rows.Schema())
	var columns []*table.Column
	for _, at := range kept {
		columns = append(columns, rows.Column(at))
	}
	ids, statuses := table.NewBuilder(table.Text, len(runs)), table.NewBuilder(table.Text, len(runs))
	for _, run := range runs {
		ids.Append(table.TextValue(run.ID))
		statuses.Append(table.TextValue(run.Status))
	}
	return sdk.WriteBatch(op, sdk.Out, rows.WithColumns(schema, append(columns, ids.Finish(), statuses.Finish())))
}
