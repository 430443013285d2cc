package runner

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/explain"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// Vet returns why a request's parameters could only make its run fail, if they would.
func (r *Runner) Vet(ctx context.Context, request store.Request) (mistakes string, err error) {
	if len(request.Params) > 0 {
		_, mistakes, err = r.load(ctx, request, "", "")
	}
	return mistakes, err
}

// Preview makes a request's run up to a node, with every effect off, no state, and no entry in the history.
// A draft, if there is one, stands for the workflow's file.
func (r *Runner) Preview(ctx context.Context, request store.Request, node, draft string) (_ *explain.Run, done func(), _ error) {
	if draft != "" {
		if err := r.mayEdit(request.Workflow); err != nil {
			return nil, nil, err
		}
	}
	id, _, _ := strings.Cut(node, ".")
	w, mistakes, err := r.load(ctx, request, id, draft)
	if w == nil {
		return nil, nil, cmp.Or(err, errors.New(mistakes))
	}
	return explain.Live(ctx, w, node, engine.Options{Memory: r.config.Memory})
}

// Types returns every node type, those of plugins too.
func (r *Runner) Types() []sdk.NodeType { return r.types() }

// AuditFolder returns where the recordings of audited runs are kept.
func (r *Runner) AuditFolder() string { return r.config.Audit }

// load returns the workflow as a request's run would have it, or else its mistakes.
func (r *Runner) load(ctx context.Context, request store.Request, only, source string) (_ *workflow.Workflow, mistakes string, _ error) {
	stored, err := r.Store.Workflow(ctx, request.Workflow)
	switch {
	case source != "" && errors.Is(err, store.ErrNotFound):
	case err != nil, source == "" && !stored.Runnable:
		return nil, stored.Problem, err
	case source == "":
		if source, err = r.Store.WorkflowSource(ctx, stored); err != nil {
			return nil, "", err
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
		return nil, findings.String(), nil
	}
	return w, "", nil
}
