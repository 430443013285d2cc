package runner

import (
	"cmp"
	"context"
	"errors"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/explain"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
)

// Vet returns why a request's parameters could only make its run fail, if they would.
func (r *Runner) Vet(ctx context.Context, request store.Request) (mistakes string, err error) {
	if len(request.Params) > 0 {
		_, mistakes, err = r.load(ctx, request)
	}
	return mistakes, err
}

// Preview makes a request's run up to a node, with every effect off, no state, and no entry in the history.
func (r *Runner) Preview(ctx context.Context, request store.Request, node string) (_ *explain.Run, done func(), _ error) {
	w, mistakes, err := r.load(ctx, request)
	if w == nil {
		return nil, nil, cmp.Or(err, errors.New(mistakes))
	}
	return explain.Live(ctx, w, node, engine.Options{Memory: r.config.Memory})
}

// AuditFolder returns where the recordings of audited runs are kept.
func (r *Runner) AuditFolder() string { return r.config.Audit }

// load returns the workflow as a request's run would have it, or else its mistakes.
func (r *Runner) load(ctx context.Context, request store.Request) (_ *workflow.Workflow, mistakes string, _ error) {
	stored, err := r.Store.Workflow(ctx, request.Workflow)
	if err != nil || !stored.Runnable {
		return nil, stored.Problem, err
	}
	source, err := r.Store.WorkflowSource(ctx, stored)
	if err != nil {
		return nil, "", err
	}
	options := r.loadOptions()
	options.Params, options.Untrusted, options.TriggerRows, options.LastSuccessAt = request.Params, request.Untrusted, request.Rows, stored.LastSuccessAt
	if !request.ScheduledAt.IsZero() {
		options.ScheduledAt = request.ScheduledAt
	}
	w, findings := workflow.Load(workflow.Path(r.config.Workflows, stored.Name), []byte(source), options)
	if w == nil {
		return nil, findings.String(), nil
	}
	return w, "", nil
}
