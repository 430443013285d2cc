package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/store"
)

type byID struct {
	ID string `path:"id"`
}

type runFilter struct {
	Workflow string `query:"workflow"`
	Status   string `query:"status" enum:"queued,running,succeeded,failed,cancelled,skipped,missed"`
	Before   string `query:"before" doc:"The id of the last run of the page before."`
	Limit    int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

type retryInput struct {
	ID    string `path:"id"`
	Force bool   `query:"force" doc:"Repeat even an effect that cannot safely be repeated."`
}

func (a *api) addRuns() {
	route(a, huma.Operation{OperationID: "listRuns", Method: http.MethodGet, Path: "/runs", Summary: "The history, the latest first"},
		func(ctx context.Context, in *runFilter) ([]store.Run, error) {
			return a.as(ctx).Runs(ctx, store.Filter{Workflow: in.Workflow, Status: in.Status, Before: in.Before, Limit: in.Limit})
		})
	route(a, huma.Operation{OperationID: "getRun", Method: http.MethodGet, Path: "/runs/{id}", Summary: "One run, with the text that it ran"},
		func(ctx context.Context, in *byID) (service.RunWithSource, error) { return a.as(ctx).Run(ctx, in.ID) })
	route(a, huma.Operation{OperationID: "getRunLog", Method: http.MethodGet, Path: "/runs/{id}/log", Summary: "A run's log so far"},
		func(ctx context.Context, in *byID) ([]store.LogLine, error) {
			_, lines, err := a.as(ctx).Log(ctx, in.ID)
			return lines, err
		})
	route(a, huma.Operation{OperationID: "cancelRun", Method: http.MethodPost, Path: "/runs/{id}/cancel", Summary: "Stop a run", DefaultStatus: http.StatusAccepted},
		func(ctx context.Context, in *byID) (store.Run, error) { return a.as(ctx).Cancel(ctx, in.ID) })
	route(a, huma.Operation{
		OperationID: "retryRun", Method: http.MethodPost, Path: "/runs/{id}/retry", DefaultStatus: http.StatusAccepted,
		Summary: "Queue a run with the time and input of one that has ended",
	}, func(ctx context.Context, in *retryInput) (store.Run, error) {
		return a.as(ctx).Retry(ctx, in.ID, in.Force)
	})
}
