package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/store"
)

// Subject is the run that a question is about: a past one, or else one that is made now with every effect off.
type Subject struct {
	Run      string `json:"run,omitempty" doc:"The id of an audited run. Without it, the fields of a request for a run apply."`
	Snapshot string `json:"snapshot,omitempty" doc:"A run that an earlier question kept."`
	Text     string `json:"text,omitempty" doc:"A draft, to run in place of the workflow's file."`
	RunRequest
}

// RowsRequest picks some rows of a node.
type RowsRequest struct {
	Subject
	Node   string `json:"node" minLength:"1" doc:"NODE or NODE.PORT."`
	Offset int    `json:"offset,omitempty" minimum:"0"`
	Limit  int    `json:"limit,omitempty" minimum:"1" maximum:"1000" default:"100"`
	Keep   bool   `json:"keep,omitempty" doc:"Keep the run as a snapshot. Sixteen are kept, each until it is deleted or ten minutes after its last use."`
}

type previewBody struct {
	RowsRequest
	Side string `json:"side,omitempty" enum:"left,right" doc:"Shows that input of a join, even of one that failed."`
}

type pageBody struct {
	RowsRequest
	explain.View
	Whole bool `json:"whole,omitempty" doc:"Cut no text. Otherwise a cell has its first 4,096 bytes."`
}

type onwardBody struct {
	Subject
	Node string `json:"node" minLength:"1"`
	Row  int    `json:"row" minimum:"1"`
}

type keptPreview struct {
	explain.Preview
	Snapshot string `json:"snapshot,omitempty"`
}

type keptPage struct {
	explain.Page
	Snapshot string `json:"snapshot,omitempty"`
}

type whyBody struct {
	Subject
	Node   string `json:"node" minLength:"1"`
	Column string `json:"column"`
	Row    int    `json:"row,omitempty" doc:"From 1."`
	Where  string `json:"where,omitempty" doc:"A test that picks the row instead."`
	More   string `json:"more,omitempty" doc:"That of a story in an earlier answer."`
}

type lostBody struct {
	Subject
	Node  string `json:"node" minLength:"1"`
	Where string `json:"where" minLength:"1" doc:"A test that picks the sources' rows."`
}

type changesBody struct {
	RunRequest
	Draft string   `json:"draft,omitempty" doc:"A text to compare with the saved one, on one reading of the sources."`
	Runs  []string `json:"runs,omitempty" minItems:"2" maxItems:"2" nullable:"false" doc:"The earlier first."`
	Node  string   `json:"node,omitempty" doc:"In place of every output."`
	Key   []string `json:"key,omitempty" nullable:"false"`
	Row   int      `json:"row,omitempty" minimum:"1"`
	Limit int      `json:"limit,omitempty" minimum:"1" maximum:"1000" default:"100"`
}

type diffBody struct {
	From  string   `json:"from" minLength:"1" doc:"The id of the earlier run."`
	To    string   `json:"to" minLength:"1"`
	Node  string   `json:"node" minLength:"1"`
	Key   []string `json:"key,omitempty" nullable:"false" doc:"By default the sink's, or else the rows' origins."`
	Row   int      `json:"row,omitempty" minimum:"1" doc:"List only this row of the later table."`
	Limit int      `json:"limit,omitempty" minimum:"1" maximum:"1000" default:"100"`
}

type bySnapshot struct {
	Name string `path:"name"`
	ID   string `path:"id"`
}

func (a *api) addQuestions() {
	post := func(name, summary string) huma.Operation {
		return huma.Operation{OperationID: name, Method: http.MethodPost, Path: "/workflows/{name}/" + name, Summary: summary}
	}
	route(a, post("preview", "A node's rows, and a profile of its columns"), func(ctx context.Context, in *about[previewBody]) (out keptPreview, err error) {
		out.Preview, out.Snapshot, err = askAndKeep(ctx, a, in.Name, in.Body.Subject, in.Body.Keep, in.Body.question())
		return out, err
	})
	route(a, post("rows", "A node's rows, searched, filtered and sorted"), func(ctx context.Context, in *about[pageBody]) (out keptPage, err error) {
		out.Page, out.Snapshot, err = askAndKeep(ctx, a, in.Name, in.Body.Subject, in.Body.Keep, question.Page{
			Node: in.Body.Node, View: in.Body.View, Offset: in.Body.Offset, Limit: in.Body.Limit, Whole: in.Body.Whole,
		})
		return out, err
	})
	route(a, post("why", "A cell's story"), func(ctx context.Context, in *about[whyBody]) (*explain.Story, error) {
		return ask(ctx, a, in.Name, in.Body.Subject, question.Why{Node: in.Body.Node, Column: in.Body.Column, Row: in.Body.Row, Where: in.Body.Where, More: in.Body.More})
	})
	route(a, post("lost", "Where rows of the sources went"), func(ctx context.Context, in *about[lostBody]) (explain.Fates, error) {
		return ask(ctx, a, in.Name, in.Body.Subject, question.Lost{Node: in.Body.Node, Where: in.Body.Where})
	})
	route(a, post("onward", "Where a row of a node went"), func(ctx context.Context, in *about[onwardBody]) ([]explain.Destination, error) {
		return ask(ctx, a, in.Name, in.Body.Subject, question.Onward{Node: in.Body.Node, Row: in.Body.Row})
	})
	route(a, post("lineage", "The columns that feed each output column"), func(ctx context.Context, in *about[Subject]) ([]explain.Lineage, error) {
		outputs, err := ask(ctx, a, in.Name, in.Body, question.Lineage{})
		return outputs.Lineage, err
	})
	route(a, post("diff", "How a node's rows differ between two audited runs"), func(ctx context.Context, in *about[diffBody]) (explain.Diff, error) {
		diff, _, err := service.Ask(ctx, a.as(ctx), service.Subject{Workflow: in.Name, Runs: []string{in.Body.From, in.Body.To}},
			question.Diff{Node: in.Body.Node, Key: in.Body.Key, Limit: in.Body.Limit, Row: in.Body.Row})
		return diff, err
	})
	route(a, post("changes", "How every output differs between two audited runs, or would with a draft"), func(ctx context.Context, in *about[changesBody]) (explain.Changes, error) {
		b := in.Body
		subject := service.Subject{Workflow: in.Name, Draft: b.Draft, AgainstSaved: true}
		if (b.Draft == "") == (len(b.Runs) == 0) {
			return explain.Changes{}, store.Refuse(store.ErrInvalid, "give either a draft or two runs")
		} else if b.Draft == "" {
			subject = service.Subject{Workflow: in.Name, Runs: b.Runs}
		}
		var err error
		if subject.Input, err = b.input(); err != nil {
			return explain.Changes{}, err
		}
		changes, _, err := service.Ask(ctx, a.as(ctx), subject, question.Changes{Node: b.Node, Key: b.Key, Limit: b.Limit, Row: b.Row})
		return changes, err
	})
	huma.Register(a, huma.Operation{
		OperationID: "deleteSnapshot", Method: http.MethodDelete, Path: prefix + "/workflows/{name}/snapshots/{id}", Summary: "Free a snapshot, if it is still kept",
	}, func(ctx context.Context, in *bySnapshot) (*struct{}, error) {
		a.as(ctx).DropSnapshot(in.Name, in.ID)
		return nil, nil
	})
}

func (b previewBody) question() question.Preview {
	return question.Preview{Node: b.Node, Side: b.Side, Offset: b.Offset, Limit: b.Limit}
}

func ask[A any](ctx context.Context, a *api, name string, subject Subject, q question.Question[A]) (A, error) {
	answer, _, err := askAndKeep(ctx, a, name, subject, false, q)
	return answer, err
}

func askAndKeep[A any](ctx context.Context, a *api, name string, subject Subject, keep bool, q question.Question[A]) (none A, snapshot string, err error) {
	about := service.Subject{Workflow: name, Snapshot: subject.Snapshot, Draft: subject.Text, Keep: keep}
	if subject.Run != "" {
		about.Runs = []string{subject.Run}
	}
	if about.Input, err = subject.input(); err != nil {
		return none, "", err
	}
	return service.Ask(ctx, a.as(ctx), about, q)
}
