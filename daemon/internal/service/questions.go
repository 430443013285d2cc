package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/worker"
	"github.com/weft/weft/daemon/internal/workflow"
)

// QuestionTime is how long the daemon gives a question.
const QuestionTime = 5 * time.Minute

// mostQuestions bounds the workers that questions start. One about a snapshot uses the snapshot's.
const mostQuestions = 8

var errSlowQuestion = store.Refuse(store.ErrInvalid, "the daemon gives a question %.0f minutes, and this one took longer; "+
	"ask about an earlier node or fewer rows, or ask on the command line, which has no limit", QuestionTime.Minutes())

// Subject is what a question is about: a snapshot, or recorded runs, or else a run that is made now with every effect off.
type Subject struct {
	Workflow string
	Snapshot string
	Runs     []string
	Draft    string // a text to run in place of the workflow's
	// AgainstSaved puts a run of the workflow's own text before that of the draft, on the same reading of the sources.
	AgainstSaved bool
	Input
	// Keep makes a snapshot of the subject, for further questions.
	Keep bool
}

func (s Subject) check(q any) error {
	if err := question.Check(q); err != nil {
		return invalid(err)
	}
	if len(s.Runs) > 0 && (!s.isEmpty() || s.Draft != "") {
		return store.Refuse(store.ErrInvalid, "a past run has its own text, parameters, time and trigger, so a question about one takes none")
	}
	return nil
}

// Ask answers a question in a worker process. It also returns the snapshot that was named or made, if any.
func Ask[A any](ctx context.Context, s Service, about Subject, q question.Question[A]) (answer A, snapshot string, _ error) {
	if err := about.check(q); err != nil {
		return answer, "", err
	}
	err := withinQuestionTime(ctx, func(ctx context.Context) (err error) {
		if about.Snapshot != "" {
			snapshot = about.Snapshot
			return s.snapshots.ask(ctx, about.Workflow, snapshot, q, &answer)
		}
		snapshot, err = s.askAfresh(ctx, about, q.UpTo(), q, &answer)
		return err
	})
	return answer, snapshot, err
}

// Columns checks the columns of a draft, or else of the version in force, in a worker process.
func (s Service) Columns(ctx context.Context, name, draft string, in Input) (answer question.Described, _ error) {
	err := withinQuestionTime(ctx, func(ctx context.Context) error {
		_, err := s.askAfresh(ctx, Subject{Workflow: name, Draft: tomledit.Plain(draft), Input: in}, "", question.Columns{}, &answer)
		return err
	})
	return answer, err
}

func withinQuestionTime(ctx context.Context, ask func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, QuestionTime, errSlowQuestion)
	defer cancel()
	err := ask(ctx)
	if failure, ok := errors.AsType[*worker.Failure](err); ok {
		err = store.Refuse(store.ErrInvalid, "the question failed with %s: %s", failure.Code, failure.Message)
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (s Service) askAfresh(ctx context.Context, about Subject, upTo string, q, answer any) (snapshot string, _ error) {
	subjects, err := s.subjects(ctx, about, upTo)
	if err != nil {
		return "", err
	}
	select {
	case s.questions <- struct{}{}:
		defer func() { <-s.questions }()
	default:
		return "", fmt.Errorf("%w: the daemon takes %d at once; try again soon", ErrBusy, mostQuestions)
	}
	kept, err := s.workers.Ask(ctx, subjects, q, answer, about.Keep)
	if kept == nil {
		return "", err
	}
	if ctx.Err() != nil { // nobody would learn of the snapshot
		kept.Close()
		return "", ctx.Err()
	}
	return s.snapshots.keep(about.Workflow, kept), nil
}

func (s Service) subjects(ctx context.Context, about Subject, upTo string) (subjects []worker.Subject, err error) {
	for _, id := range about.Runs {
		recording := &question.Recording{ID: id, Workflow: about.Workflow, Folders: []string{s.config.Recordings}}
		if run, err := s.store.Run(ctx, id); err == nil && run.Workflow == about.Workflow {
			recording.Workflow = "" // it has the name from before any rename
		}
		subjects = append(subjects, worker.Subject{Recording: recording})
	}
	if subjects != nil {
		return subjects, nil
	}
	now := workflow.NewOptions(nil)
	live := &worker.Workflow{
		Name: about.Workflow, Root: s.config.Workflows, Env: s.config.Env,
		Path: s.path(about.Workflow), Only: upTo, RunID: now.RunID, ScheduledAt: about.ScheduledAt, StartedAt: now.StartedAt,
		Params: about.Params, Untrusted: !s.actor.Trusted, Rows: about.Rows,
	}
	if live.ScheduledAt.IsZero() {
		live.ScheduledAt = now.ScheduledAt
	}
	if live.Text, err = s.textOf(ctx, about); err != nil {
		return nil, err
	}
	live.Carried.Value, err = s.store.Carried(ctx, about.Workflow)
	if err != nil || !about.AgainstSaved {
		return []worker.Subject{{Live: live}}, err
	}
	saved := *live
	saved.Text, err = s.textOf(ctx, Subject{Workflow: about.Workflow})
	return []worker.Subject{{Live: &saved}, {Live: live}}, err
}

func (s Service) textOf(ctx context.Context, about Subject) (string, error) {
	if about.Draft != "" {
		return about.Draft, s.mayTry(about.Workflow, about.Draft)
	}
	w, err := s.runnable(ctx, about.Workflow)
	return w.Source, err
}

// DropSnapshot frees a snapshot, if it is still kept.
func (s Service) DropSnapshot(name, id string) {
	s.snapshots.drop(func(kept *snapshot) bool { return kept.id == id && kept.workflow == name })
}
