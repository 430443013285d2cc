package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/internal/suggest"
)

// RunWithSource is a run and its text.
type RunWithSource struct {
	store.Run
	Source string `json:"source" doc:"The workflow's text, as the run had it."`
}

// CheckFilter refuses a filter that no run could pass. It needs no store.
func CheckFilter(filter store.Filter) error {
	if filter.Status != "" && !slices.Contains(store.Statuses, filter.Status) {
		return store.Refuse(store.ErrInvalid, "there is no status %q; %s", filter.Status, suggest.Hint(filter.Status, "the statuses", store.Statuses))
	}
	return nil
}

// Runs returns the history, the latest first.
func (s Service) Runs(ctx context.Context, filter store.Filter) ([]store.Run, error) {
	if err := CheckFilter(filter); err != nil {
		return nil, err
	}
	filter.Folders = s.actor.Grants.Folders()
	runs, err := s.store.Runs(ctx, filter)
	for i, run := range runs {
		runs[i] = s.shown(run)
	}
	return runs, err
}

// FindRun takes a run's id, or a workflow's name for its latest run. So do the other actions that only read a run.
func (s Service) FindRun(ctx context.Context, idOrName string) (store.Run, error) {
	run, err := s.store.Run(ctx, idOrName)
	if !errors.Is(err, store.ErrNotFound) {
		return run, err
	}
	if latest, err := s.store.Runs(ctx, store.Filter{Workflow: idOrName, Limit: 1}); err != nil {
		return run, err
	} else if len(latest) > 0 {
		return latest[0], nil
	}
	return run, fmt.Errorf("%w, nor any run of a workflow of that name", err)
}

// Run returns one run, with the text that it ran.
func (s Service) Run(ctx context.Context, idOrName string) (run RunWithSource, err error) {
	if run.Run, err = s.FindRun(ctx, idOrName); err == nil {
		run.Source, err = s.store.Source(ctx, run.Run)
	}
	run.Run = s.shown(run.Run)
	return run, err
}

// Log returns a run, and its log so far.
func (s Service) Log(ctx context.Context, idOrName string) (run store.Run, lines []store.LogLine, err error) {
	if run, err = s.FindRun(ctx, idOrName); err == nil {
		lines, err = s.store.Log(ctx, run)
	}
	return run, lines, err
}

// FollowRun gives a run and its new log lines, until it ends.
func (s Service) FollowRun(ctx context.Context, idOrName string, emit func(store.Run, []store.LogLine) error) error {
	run, err := s.FindRun(ctx, idOrName)
	if err != nil {
		return err
	}
	return s.store.FollowRun(ctx, run.ID, func(run store.Run, lines []store.LogLine) error {
		if !s.actor.Grants.Allow(access.Analyst, run.Workflow) {
			lines = nil
		}
		return emit(s.shown(run), lines)
	})
}

// FollowRuns gives each run as it is made and as it changes, from when it has called ready.
func (s Service) FollowRuns(ctx context.Context, ready func(), emit func(store.Run) error) error {
	return s.store.FollowRuns(ctx, ready, func(run store.Run) error {
		if !s.actor.Grants.Allow(access.Viewer, run.Workflow) {
			return nil
		}
		return emit(s.shown(run))
	})
}

// Cancel ends a queued run, or asks a running one to stop.
func (s Service) Cancel(ctx context.Context, id string) (store.Run, error) {
	run, err := s.store.Cancel(ctx, id)
	return run, s.record(ctx, err, store.Activity{Action: "cancel", Workflow: run.Workflow, Run: id})
}

// Retry queues a run with the time and input of one that has ended.
func (s Service) Retry(ctx context.Context, id string, force bool) (store.Run, error) {
	run, err := s.store.Retry(ctx, id, force)
	detail := "of run " + id
	if force {
		detail += ", by force"
	}
	return run, s.record(ctx, err, store.Activity{Action: "retry", Workflow: run.Workflow, Run: run.ID, Detail: detail})
}
