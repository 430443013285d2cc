package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/sdk"
)

type renameBody struct {
	Name string `json:"name" doc:"The new one."`
}

type copyBody struct {
	Text string `json:"text"`
}

type folderInput struct {
	Name    string `path:"name"`
	Path    string `query:"path" doc:"From the workflow's folder."`
	Holding string `query:"holding" doc:"A part of the names to list. At most 1,000 are given."`
}

type scriptInput struct {
	Name string `path:"name"`
	Path string `query:"path" required:"true" doc:"From the workflow's folder."`
}

type saveScriptInput struct {
	Name string `path:"name"`
	Path string `query:"path" required:"true" doc:"From the workflow's folder."`
	Body service.File
}

type uploadInput struct {
	Name    string `path:"name"`
	Path    string `query:"path" required:"true" doc:"From the workflow's folder."`
	Replace bool   `query:"replace" doc:"Without it, a file that is there gets 409."`
	Length  int64  `header:"Content-Length"`

	content io.Reader
}

// Resolve takes the body unread, so that it goes straight to the disk.
func (in *uploadInput) Resolve(ctx huma.Context) []error {
	if in.Length > service.MostUploadBytes {
		return []error{huma.NewError(http.StatusRequestEntityTooLarge, "an upload may be at most "+sdk.ByteSize(service.MostUploadBytes).String())}
	}
	in.content = ctx.BodyReader()
	_ = ctx.SetReadDeadline(time.Now().Add(service.QuestionTime)) // without it, the server's shorter one holds
	return nil
}

// addFolder adds the routes that change which files the workflows folder has.
func (a *api) addFolder() {
	at := func(method, path, id, summary string) huma.Operation {
		return huma.Operation{OperationID: id, Method: method, Path: "/workflows/{name}" + path, Summary: summary}
	}
	route(a, at(http.MethodPost, "/rename", "renameWorkflow", "Rename a workflow, with its history and state"),
		func(ctx context.Context, in *about[renameBody]) (renameBody, error) {
			return in.Body, a.as(ctx).Rename(ctx, in.Name, in.Body.Name)
		})
	route(a, at(http.MethodPost, "/file", "copyWorkflow", "Save a text as a new workflow, which starts paused"),
		func(ctx context.Context, in *about[copyBody]) (service.File, error) {
			return a.as(ctx).Copy(ctx, in.Name, in.Body.Text)
		})
	route(a, at(http.MethodDelete, "/file", "deleteWorkflow", "Delete a workflow's file, and keep its history"),
		func(ctx context.Context, in *byName) (struct{}, error) {
			return struct{}{}, a.as(ctx).Delete(ctx, in.Name)
		})
	route(a, at(http.MethodGet, "/folder", "listFolder", "The files beside a workflow"),
		func(ctx context.Context, in *folderInput) ([]service.FolderEntry, error) {
			return a.as(ctx).Folder(in.Name, in.Path, in.Holding)
		})
	route(a, at(http.MethodPut, "/folder", "uploadFile", "Put the body in a file beside a workflow"),
		func(ctx context.Context, in *uploadInput) (struct{}, error) {
			return struct{}{}, a.as(ctx).Upload(ctx, in.Name, in.Path, in.content, in.Replace)
		})
	route(a, at(http.MethodGet, "/script", "getScript", "A script's file as it is on disk"),
		func(ctx context.Context, in *scriptInput) (service.File, error) {
			return a.as(ctx).Script(in.Name, in.Path)
		})
	route(a, at(http.MethodPut, "/script", "saveScript", "Save a script's file, unless it has changed"),
		func(ctx context.Context, in *saveScriptInput) (service.File, error) {
			return a.as(ctx).SaveScript(ctx, in.Name, in.Path, in.Body)
		})
}
