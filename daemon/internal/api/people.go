package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/store"
)

type activityFilter struct {
	Workflow string `query:"workflow"`
	Actor    string `query:"actor"`
	Before   int64  `query:"before" doc:"The id of the last entry of the page before."`
	Limit    int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

func (a *api) addPeople() {
	route(a, huma.Operation{OperationID: "getMe", Method: http.MethodGet, Path: "/me", Summary: "Who is asking, and their roles"},
		func(ctx context.Context, _ *struct{}) (service.Actor, error) { return a.as(ctx).Actor(), nil })
	route(a, huma.Operation{OperationID: "listActivity", Method: http.MethodGet, Path: "/activity", Summary: "Who did what, the latest first"},
		func(ctx context.Context, in *activityFilter) ([]store.Activity, error) {
			return a.as(ctx).Activity(ctx, store.ActivityFilter{Workflow: in.Workflow, Actor: in.Actor, Before: in.Before, Limit: in.Limit})
		})
}
