package service

import (
	"context"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/question"
)

// AskHere is [Ask] in this process, with no limit on its time. The subject's runs are looked for in the daemon's
// folder of recordings, and then beside the file.
func AskHere[A any](ctx context.Context, l Local, about Subject, daemonRecordings string, q question.Question[A]) (none A, _ error) {
	if err := about.check(q); err != nil {
		return none, err
	}
	var runs []*explain.Run
	for _, id := range about.Runs {
		run, err := question.Recording{ID: id, Workflow: about.Workflow, InAnyFolder: true, Folders: []string{daemonRecordings, l.recordings()}}.Open(ctx, l.Memory)
		if err != nil {
			return none, err
		}
		defer run.Close()
		runs = append(runs, run)
	}
	if runs == nil {
		text, err := l.read()
		if err != nil {
			return none, err
		}
		run, err := l.live(ctx, q.UpTo(), Version{Text: text}, nil)
		if err != nil {
			return none, err
		}
		defer run.Close()
		runs = append(runs, run)
	}
	return q.Answer(runs)
}

// live runs the workflow up to a node, with every effect off.
func (l Local) live(ctx context.Context, upTo string, version Version, readings *record.Readings) (*explain.Run, error) {
	kept := carry.FileOf(l.Path, l.Options.Env, l.Options.Params)
	if !l.Fresh {
		if err := kept.Read(); err != nil {
			return nil, err
		}
	}
	l.Options.Only, l.Options.LastSuccessAt = upTo, kept.LastSuccessAt
	l.Options.CodeOf = version.CodeOf
	w, err := l.load(version.Text)
	if err != nil {
		return nil, err
	}
	w.TakeCodeFrom(version.Code)
	return explain.Live(ctx, w, readings, engine.Options{Log: l.Log, Memory: l.Memory, Progress: kept.Progress, Shapes: kept.Shapes, Name: l.Path})
}
