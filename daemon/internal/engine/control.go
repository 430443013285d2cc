package engine

import (
	"context"
	"fmt"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk/table"
)

// fireControlPorts ends the error and notify ports, each with one row or none. The node's report must be filled in.
func (n *node) fireControlPorts(ctx context.Context, result outcome) {
	text := func(name, value string) table.Named {
		return table.Named{Name: name, Value: table.TextValue(n.parent.workflow.Redact(value))}
	}
	n.report.Controls = map[string]*table.Batch{}
	var failed ErrorReport
	if n.report.Error != nil {
		failed = *n.report.Error
	}
	row := table.Record{text("node", n.ID), text("code", failed.Code), text("message", failed.Message), text("cause", failed.Cause)}
	if result.failure != nil {
		for _, field := range result.failure.fields {
			if field.Value.Type() == table.Text {
				field = text(field.Name, field.Value.Text())
			}
			if _, taken := row.Get(field.Name); !taken {
				row = append(row, field)
			}
		}
	}
	n.fire(ctx, workflow.ErrorPort, row, result.failure != nil)

	status, message := n.report.Status, fmt.Sprintf("node %q %s", n.ID, n.report.Status)
	if status == Failed {
		message = failed.Message
	} else if v := raisedVerdict(n.ID, result.tallies); v.stops(false) {
		status, message = Failed, v.reason
	}
	fires := n.Notify == "always" || (n.Notify == "failure" && status == Failed) || (n.Notify == "success" && status == Succeeded)
	n.fire(ctx, workflow.NotifyPort, table.Record{
		text("node", n.ID), text("status", string(status)), {Name: "rowsOut", Value: table.IntValue(n.report.RowsOut)}, text("message", message),
	}, fires)
}

func (n *node) fire(ctx context.Context, port string, row table.Record, fires bool) {
	s, batch := n.ports[port], row.Batch()
	s.announce(batch.Schema())
	if n.report.Controls[port] = batch.Slice(0, 0); fires {
		n.report.Controls[port] = batch
		// One row is within the window, so this neither waits nor spills, and cannot fail.
		_ = s.write(context.WithoutCancel(ctx), batch, nil)
	}
	s.end(clean)
}
