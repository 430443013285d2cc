package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
)

type timesInput struct {
	Cron     string `query:"cron" required:"true" maxLength:"1000"`
	Timezone string `query:"timezone" default:"UTC"`
	From     string `query:"from" doc:"With to, a range as for a backfill. Without them, the next five times are given."`
	To       string `query:"to"`
}

type backfillBody struct {
	From   string                     `json:"from" doc:"A date or a time, in the schedule's zone unless it has its own."`
	To     string                     `json:"to" doc:"A date counts to its end."`
	Params map[string]json.RawMessage `json:"params,omitempty" doc:"Values in place of the defaults."`
}

func (a *api) addTimes() {
	route(a, huma.Operation{OperationID: "listTimes", Method: http.MethodGet, Path: "/times", Summary: "The times of a schedule"},
		func(_ context.Context, in *timesInput) ([]time.Time, error) {
			return service.Times(workflow.Schedule{Cron: in.Cron, Timezone: in.Timezone}, in.From, in.To)
		})
	route(a, huma.Operation{
		OperationID: "backfillWorkflow", Method: http.MethodPost, Path: "/workflows/{name}/backfill", DefaultStatus: http.StatusAccepted,
		Summary: "Queue a run for each scheduled time in a range",
	}, func(ctx context.Context, in *about[backfillBody]) ([]store.Run, error) {
		input, err := RunRequest{Params: in.Body.Params}.input()
		if err != nil {
			return nil, err
		}
		return a.as(ctx).BackfillRange(ctx, in.Name, in.Body.From, in.Body.To, input.Params)
	})
}
