package runner

import (
	"context"
	"errors"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// Vet refuses a request whose parameters could only make its run fail.
func (r *Runner) Vet(ctx context.Context, request store.Request) (err error) {
	if len(request.Params) > 0 {
		_, err = r.Load(ctx, request, "", "")
	}
	return err
}

// Preview runs a workflow with every effect off and no entry in the history. It reads the state, and keeps none.
func (r *Runner) Preview(ctx context.Context, w *workflow.Workflow) (_ *explain.Run, done func(), _ error) {
	over, err := r.Store.Carried(ctx, w.Name)
	if err != nil {
		return nil, nil, err
	}
	run, err := explain.Live(ctx, w, engine.Options{Memory: r.config.Memory, Progress: over.Progress, Shapes: over.Shapes})
	return run, run.Close, err
}

// Types returns every node type, those of plugins too.
func (r *Runner) Types() []sdk.NodeType { return r.types() }

// AuditFolder returns where the recordings of audited runs are kept.
func (r *Runner) AuditFolder() string { return r.config.Audit }

// Load returns the workflow as a request's run would have it, up to a node if one is given, and refuses one with
// mistakes. A draft, if there is one, stands for the workflow's file.
func (r *Runner) Load(ctx context.Context, request store.Request, only, draft string) (*workflow.Workflow, error) {
	if draft != "" {
		if err := r.mayEdit(request.Workflow); err != nil {
			return nil, err
		}
	}
	source := draft
	stored, err := r.Store.Workflow(ctx, request.Workflow)
	switch {
	case draft != "" && errors.Is(err, store.ErrNotFound):
	case err != nil:
		return nil, err
	case draft == "":
		if err := stored.CheckRunnable(); err != nil {
			return nil, err
		}
		if source, err = r.Store.WorkflowSource(ctx, stored); err != nil {
			return nil, err
		}
	}
	options := r.loadOptions()
	options.Only = only
	options.Params, options.Untrusted, options.TriggerRows, options.LastSuccessAt = request.Params, request.Untrusted, request.Rows, stored.LastSuccessAt
	if !request.ScheduledAt.IsZero() {
		options.ScheduledAt = request.ScheduledAt
	}
	w, findings := workflow.Load(workflow.Path(r.config.Workflows, request.Workflow), []byte(source), options)
	if w == nil {
		return nil, store.Refuse(store.ErrInvalid, "%s", findings)
	}
	return w, nil
}
