package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
)

// Subject is the run that a question is about: a past one, or else one that is made now with every effect off.
type Subject struct {
	Run      string `json:"run,omitempty" doc:"The id of an audited run. Without it, the fields of a request for a run apply."`
	Snapshot string `json:"snapshot,omitempty" doc:"A run that an earlier question kept."`
	Text     string `json:"text,omitempty" doc:"A draft, to run in place of the workflow's file."`
	RunRequest
}

type rowsBody struct {
	Subject
	Node   string `json:"node" minLength:"1" doc:"NODE or NODE.PORT."`
	Offset int    `json:"offset,omitempty" minimum:"0"`
	Limit  int    `json:"limit,omitempty" minimum:"1" maximum:"1000" default:"100"`
	Keep   bool   `json:"keep,omitempty" doc:"Keep the run as a snapshot. The last two are kept, until ten minutes after their last use."`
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
}

type lostBody struct {
	Subject
	Node  string `json:"node" minLength:"1"`
	Where string `json:"where" minLength:"1" doc:"A test that picks the sources' rows."`
}

type diffBody struct {
	From  string   `json:"from" minLength:"1" doc:"The id of the earlier run."`
	To    string   `json:"to" minLength:"1"`
	Node  string   `json:"node" minLength:"1"`
	Key   []string `json:"key" minItems:"1" nullable:"false"`
	Limit int      `json:"limit,omitempty" minimum:"1" maximum:"1000" default:"100"`
}

func (a *api) addQuestions() {
	post := func(name, summary string) huma.Operation {
		return huma.Operation{OperationID: name, Method: http.MethodPost, Path: "/workflows/{name}/" + name, Summary: summary, Middlewares: huma.Middlewares{a.takeTurn}}
	}
	route(a, post("preview", "A node's rows, and a profile of its columns"), func(ctx context.Context, in *about[rowsBody]) (out keptPreview, err error) {
		out.Preview, out.Snapshot, err = askForRows(ctx, a, in, (*explain.Run).Preview)
		return out, err
	})
	route(a, post("rows", "A node's rows, without the profile"), func(ctx context.Context, in *about[rowsBody]) (out keptPage, err error) {
		out.Page, out.Snapshot, err = askForRows(ctx, a, in, (*explain.Run).Page)
		return out, err
	})
	route(a, post("why", "A cell's story"), func(ctx context.Context, in *about[whyBody]) (*explain.Story, error) {
		return ask(ctx, a, in.Name, in.Body.Node, in.Body.Subject, func(r *explain.Run) (*explain.Story, error) {
			return r.Why(explain.Question{Node: in.Body.Node, Column: in.Body.Column, Row: in.Body.Row, Where: in.Body.Where})
		})
	})
	route(a, post("lost", "Where rows of the sources went"), func(ctx context.Context, in *about[lostBody]) (explain.Fates, error) {
		return ask(ctx, a, in.Name, in.Body.Node, in.Body.Subject, func(r *explain.Run) (explain.Fates, error) { return r.Lost(in.Body.Node, in.Body.Where) })
	})
	route(a, post("lineage", "The columns that feed each output column"), func(ctx context.Context, in *about[Subject]) ([]explain.Lineage, error) {
		return ask(ctx, a, in.Name, "", in.Body, func(r *explain.Run) ([]explain.Lineage, error) { return r.Lineage(), nil })
	})
	route(a, post("diff", "How a node's rows differ between two audited runs"), func(ctx context.Context, in *about[diffBody]) (_ explain.Diff, err error) {
		var versions [2]explain.Version
		for i, id := range []string{in.Body.From, in.Body.To} {
			if versions[i], err = ask(ctx, a, in.Name, "", Subject{Run: id}, func(r *explain.Run) (explain.Version, error) { return r.Version(in.Body.Node) }); err != nil {
				return explain.Diff{}, err
			}
		}
		diff, err := explain.Compare(versions[0], versions[1], in.Body.Key, in.Body.Limit)
		return diff, unanswered(err)
	})
}

var errSlowQuestion = fmt.Errorf("the daemon gives a question %.0f minutes, and this one took longer; "+
	"ask about an earlier node or fewer rows, or ask on the command line, which has no limit", questionLimit.Minutes())

// takeTurn answers one question at a time, since each holds tables in memory.
func (a *api) takeTurn(ctx huma.Context, next func(huma.Context)) {
	select {
	case a.questions <- struct{}{}:
		defer func() { <-a.questions }()
		limited, cancel := context.WithTimeoutCause(ctx.Context(), questionLimit, errSlowQuestion)
		defer cancel()
		next(huma.WithContext(ctx, limited))
	case <-ctx.Context().Done():
	}
}

func ask[T any](ctx context.Context, a *api, name, node string, subject Subject, answer func(*explain.Run) (T, error)) (none T, _ error) {
	run, done, err := a.open(ctx, name, node, subject)
	if err != nil {
		return none, err
	}
	defer done()
	result, err := answer(run)
	return result, unanswered(err)
}

func askForRows[T any](ctx context.Context, a *api, in *about[rowsBody], answer func(*explain.Run, string, int, int) (T, error)) (none T, snapshot string, _ error) {
	run, done, err := a.open(ctx, in.Name, in.Body.Node, in.Body.Subject)
	if err != nil {
		return none, "", err
	}
	result, err := answer(run, in.Body.Node, in.Body.Offset, in.Body.Limit)
	if snapshot = in.Body.Snapshot; err == nil && in.Body.Keep && snapshot == "" {
		return result, a.snapshots.keep(in.Name, run, done), nil
	}
	done()
	return result, snapshot, unanswered(err)
}

func (a *api) open(ctx context.Context, name, node string, subject Subject) (_ *explain.Run, done func(), _ error) {
	if subject.Snapshot != "" {
		run, err := a.snapshots.resume(ctx, name, subject.Snapshot)
		return run, func() {}, err
	}
	if subject.Run == "" {
		request, err := subject.request(name)
		if err != nil {
			return nil, nil, err
		}
		w, err := a.daemon.Load(ctx, request, node, subject.Text)
		if err != nil {
			return nil, nil, err
		}
		run, done, err := a.daemon.Preview(ctx, w)
		return run, done, unanswered(err)
	}
	recording, err := record.Open(subject.Run, a.daemon.AuditFolder())
	if err != nil {
		return nil, nil, unanswered(err)
	}
	if recording.Workflow != name {
		return nil, nil, huma.Error422UnprocessableEntity("that run is of another workflow")
	}
	run, err := explain.New(ctx, recording, 0)
	return run, func() {}, unanswered(err)
}

// unanswered gives a status to an error of a recording, or of a question about it.
func unanswered(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, record.ErrNotRecorded):
		return huma.Error404NotFound(err.Error())
	}
	return huma.Error422UnprocessableEntity(err.Error())
}
