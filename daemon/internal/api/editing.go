package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weft/weft/daemon/internal/authoring/edit"
	"github.com/weft/weft/daemon/internal/authoring/form"
	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/workflow"
)

type draftBody struct {
	Text  string      `json:"text"`
	Edits []edit.Edit `json:"edits,omitempty" maxItems:"5000"`
}

type draft struct {
	Text      string                 `json:"text"`
	Document  *tomledit.Value        `json:"document,omitempty" doc:"All that the text says, if it is TOML."`
	Wires     map[string][]draftWire `json:"wires" doc:"Those into each node, by its id, in edge order."`
	Forms     map[string]form.Form   `json:"forms" doc:"By id, for each node whose formula is one statement that a form can show."`
	Remarks   []workflow.Remark      `json:"remarks"`
	Leftovers []edit.Leftover        `json:"leftovers,omitempty" doc:"What may still name a handle that was renamed."`
}

type columnsBody struct {
	Text string `json:"text,omitempty" doc:"A draft, to check in place of the workflow's file."`
	RunRequest
}

type draftWire struct {
	From   string `json:"from"`
	Port   string `json:"port"`
	Handle string `json:"handle"`
}

// anyValue stands for a [tomledit.Value] in the description, as that has a form of its own.
type anyValue struct{}

func (anyValue) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Description: `A text, a list, {"toml": "2.50"} for a number, bool or date, or {"entries": [[key, value], …]} for a table.`}
}

func (a *api) addEditing() {
	a.OpenAPI().Components.Schemas.RegisterTypeAlias(reflect.TypeFor[tomledit.Value](), reflect.TypeFor[anyValue]())
	route(a, huma.Operation{OperationID: "getCatalog", Method: http.MethodGet, Path: "/catalog", Summary: "The node types and the formula functions"},
		func(ctx context.Context, _ *struct{}) (service.Catalog, error) { return a.as(ctx).Catalog(), nil })
	route(a, huma.Operation{OperationID: "getFile", Method: http.MethodGet, Path: "/workflows/{name}/file", Summary: "A workflow's file as it is on disk"},
		func(ctx context.Context, in *byName) (service.File, error) { return a.as(ctx).File(in.Name) })
	route(a, huma.Operation{OperationID: "saveFile", Method: http.MethodPut, Path: "/workflows/{name}/file", Summary: "Save a workflow's file, unless it has changed"},
		func(ctx context.Context, in *about[service.File]) (service.File, error) {
			return a.as(ctx).Save(ctx, in.Name, in.Body)
		})
	route(a, huma.Operation{OperationID: "editDraft", Method: http.MethodPost, Path: "/workflows/{name}/draft", Summary: "Edit and check a text, and save nothing"}, a.draft)
	route(a, huma.Operation{OperationID: "columns", Method: http.MethodPost, Path: "/workflows/{name}/columns", Summary: "Check the columns, and run nothing"},
		func(ctx context.Context, in *about[columnsBody]) (question.Described, error) {
			input, err := in.Body.input()
			if err != nil {
				return question.Described{}, err
			}
			return a.as(ctx).Columns(ctx, in.Name, in.Body.Text, input)
		})
}

func (a *api) draft(ctx context.Context, in *about[draftBody]) (d draft, err error) {
	edited, remarks, err := a.as(ctx).Draft(in.Name, in.Body.Text, in.Body.Edits)
	if err != nil {
		return d, err
	}
	d = draft{Text: edited.Text, Document: edited.Document, Remarks: remarks, Leftovers: edited.Leftovers, Forms: edited.Forms(), Wires: map[string][]draftWire{}}
	for id, node := range edited.Nodes {
		d.Wires[id] = []draftWire{}
		for _, w := range node.Wires {
			if !w.Alias {
				d.Wires[id] = append(d.Wires[id], draftWire{w.From, w.Port, w.Handle})
			}
		}
	}
	return d, nil
}
