package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
)

const mostKeyBytes = 255

type byName struct {
	Name string `path:"name" doc:"The workflow's path in the workflows folder, without .toml, and with %2F for each slash."`
}

// RunRequest says what a run is given.
type RunRequest struct {
	Params      map[string]json.RawMessage `json:"params,omitempty" doc:"Values in place of the defaults."`
	ScheduledAt time.Time                  `json:"scheduledAt,omitzero" doc:"The time that the run sees as its own. The default is now."`
	Rows        json.RawMessage            `json:"rows,omitempty" doc:"An object or a list of objects, for the trigger node."`
}

type triggerInput struct {
	Name string `path:"name"`
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"A repeat with the same key and body gives the first request's run."`
	Body *RunRequest
}

type releaseInput struct {
	Name string `path:"name"`
	Body struct {
		Rows string `json:"rows" enum:"skip,resend" doc:"Whether to go on after the rows that were handed over, or to give them again."`
	}
}

func (a *api) addWorkflows() {
	route(a, huma.Operation{OperationID: "getStatus", Method: http.MethodGet, Path: "/status", Summary: "The daemons, the queue and every workflow"},
		func(ctx context.Context, _ *struct{}) (store.Status, error) { return a.as(ctx).Status(ctx) })
	route(a, huma.Operation{OperationID: "listWorkflows", Method: http.MethodGet, Path: "/workflows", Summary: "Every workflow, with its latest run"},
		func(ctx context.Context, _ *struct{}) ([]store.Summary, error) { return a.as(ctx).Workflows(ctx) })
	route(a, huma.Operation{OperationID: "getWorkflow", Method: http.MethodGet, Path: "/workflows/{name}", Summary: "One workflow, with its text"},
		func(ctx context.Context, in *byName) (service.WorkflowWithSource, error) {
			return a.as(ctx).Workflow(ctx, in.Name)
		})
	route(a, huma.Operation{OperationID: "pauseWorkflow", Method: http.MethodPost, Path: "/workflows/{name}/pause", Summary: "Stop a workflow from starting by itself"},
		func(ctx context.Context, in *byName) (store.Workflow, error) {
			return a.as(ctx).SetPaused(ctx, in.Name, true)
		})
	route(a, huma.Operation{OperationID: "resumeWorkflow", Method: http.MethodPost, Path: "/workflows/{name}/resume", Summary: "End a workflow's pause"},
		func(ctx context.Context, in *byName) (store.Workflow, error) {
			return a.as(ctx).SetPaused(ctx, in.Name, false)
		})
	route(a, huma.Operation{OperationID: "acceptShapes", Method: http.MethodPost, Path: "/workflows/{name}/accept", Summary: "Take the new shapes that its sources failed over"},
		func(ctx context.Context, in *byName) (service.Accepted, error) { return a.as(ctx).Accept(ctx, in.Name) })
	route(a, huma.Operation{OperationID: "releaseWorkflow", Method: http.MethodPost, Path: "/workflows/{name}/release", Summary: "End a workflow's hold"},
		func(ctx context.Context, in *releaseInput) (store.Workflow, error) {
			return a.as(ctx).Release(ctx, in.Name, in.Body.Rows == "skip")
		})
	route(a, huma.Operation{
		OperationID: "triggerWorkflow", Method: http.MethodPost, Path: "/workflows/{name}/runs", Summary: "Queue a run",
		DefaultStatus: http.StatusAccepted, MaxBodyBytes: workflow.MaxTriggerBytes,
	}, a.trigger)
}

func (r RunRequest) input() (in service.Input, err error) {
	in = service.Input{ScheduledAt: r.ScheduledAt, Params: map[string]string{}}
	if in.Rows, err = workflow.TriggerRows(r.Rows); err != nil {
		return in, huma.Error422UnprocessableEntity(err.Error())
	}
	for name, value := range r.Params {
		if text, given := workflow.ParamText(value); given {
			in.Params[name] = text
		}
	}
	return in, nil
}

func (a *api) trigger(ctx context.Context, in *triggerInput) (store.Run, error) {
	input, err := cmp.Or(in.Body, &RunRequest{}).input()
	if err != nil {
		return store.Run{}, err
	}
	return a.as(ctx).Trigger(ctx, in.Name, input, in.Key)
}
