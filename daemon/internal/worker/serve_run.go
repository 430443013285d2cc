package worker

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/sdk"
)

func (j *job) run(ctx context.Context) Result {
	text, err := json.Marshal(j.outcome(ctx))
	if err != nil {
		text, _ = json.Marshal(store.Outcome{Status: store.Failed, Code: "internal", Message: "this is a fault in weft; please report it: " + err.Error()})
	}
	return Result{JSON: text}
}

func (j *job) outcome(ctx context.Context) store.Outcome {
	w, findings := j.load(j.Run)
	if w == nil {
		return store.Outcome{Status: store.Failed, Code: "invalid", Message: store.Shorten(findings.String())}
	}
	carried := j.Run.Carried.Value
	// Where the daemon cannot be told something it is gone, and this process is about to be.
	report, err := record.RunAsAsked(ctx, w, j.Recordings, engine.Options{
		Memory: j.Memory, Progress: carried.Progress, Shapes: carried.Shapes,
		Log:   logline.NewLogger(func(line logline.Line) { _ = tell(j, "Log", store.ShortenLine(line)) }),
		Watch: func(begun []engine.Progress) { _ = tell(j, "Watch", AsJSON[[]engine.Progress]{begun}) },
		Permit: func(ctx context.Context, node string, effect sdk.Effect) error {
			return request(ctx, j, "Permit", PermitRequest{node, effect})
		},
		Spread: func(ctx context.Context, spread workflow.Spread) ([]workflow.SpreadRun, error) {
			var reply SpreadReply
			if err := requestInto(ctx, j, "Spread", spread, &reply, &reply.Verdict); err != nil {
				return nil, err
			}
			return reply.Runs, nil
		},
		Handover: func(ctx context.Context, handover carry.Handover) error {
			return request(ctx, j, "HandOver", AsJSON[carry.Handover]{handover})
		},
	})
	if err != nil {
		return store.Outcome{Status: store.Failed, Code: "io", Message: err.Error()}
	}
	outcome := store.Outcome{Status: string(report.Status), Progress: report.Progress, Shapes: report.Shapes, Params: map[string]string{}}
	for _, param := range w.Params {
		outcome.Params[param.Name] = w.Redact(workflow.ParamSpelling(param.Value))
	}
	for _, node := range report.Nodes {
		if node.Error != nil {
			node.Error.Message = store.Shorten(node.Error.Message)
		}
	}
	if at := report.Nodes.AtFault(); at >= 0 {
		node := report.Nodes[at]
		outcome.Code, outcome.Message = node.Error.Code, fmt.Sprintf("node %q: %s", node.ID, node.Error.Message)
	}
	outcome.Nodes, _ = json.Marshal(report.Nodes) // texts and numbers always encode
	return outcome
}
