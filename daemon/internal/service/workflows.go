package service

import (
	"context"
	"strings"

	"github.com/weft/weft/daemon/internal/store"
)

// WorkflowWithSource is a workflow and its text.
type WorkflowWithSource struct {
	store.Workflow
	Source string `json:"source" doc:"The text of the version in force."`
}

// Status returns the daemons that are up, the queue and every workflow.
func (s Service) Status(ctx context.Context) (store.Status, error) {
	status, err := s.store.Status(ctx)
	status.Workflows = s.shownWorkflows(status.Workflows)
	return status, err
}

// IsServed reports whether any daemon is up.
func (s Service) IsServed(ctx context.Context) (bool, error) {
	daemons, err := s.store.Workers(ctx)
	return len(daemons) > 0, err
}

// Workflows returns every workflow, with its latest run.
func (s Service) Workflows(ctx context.Context) ([]store.Summary, error) {
	all, err := s.store.Summaries(ctx)
	return s.shownWorkflows(all), err
}

// Workflow returns one.
func (s Service) Workflow(ctx context.Context, name string) (w WorkflowWithSource, err error) {
	if w.Workflow, err = s.store.Workflow(ctx, name); err == nil {
		w.Source, err = s.store.WorkflowSource(ctx, w.Workflow)
	}
	return w, err
}

// SetPaused pauses or resumes a workflow.
func (s Service) SetPaused(ctx context.Context, name string, paused bool) (store.Workflow, error) {
	w, err := s.store.SetPaused(ctx, name, paused)
	return w, s.record(ctx, err, store.Activity{Action: map[bool]string{true: "pause", false: "resume"}[paused], Workflow: name})
}

// Accepted is the result of taking new shapes.
type Accepted struct {
	Nodes []string `json:"nodes" doc:"The sources whose new shapes were taken."`
}

// Accept takes the new shapes that a workflow's sources failed over.
func (s Service) Accept(ctx context.Context, name string) (Accepted, error) {
	nodes, err := s.store.Accept(ctx, name)
	return Accepted{append([]string{}, nodes...)}, s.record(ctx, err, store.Activity{Action: "accept", Workflow: name, Detail: strings.Join(nodes, ", ")})
}

// Release ends a workflow's hold. With skip, the rows that were handed over count as done.
func (s Service) Release(ctx context.Context, name string, skip bool) (store.Workflow, error) {
	entry := store.Activity{Action: "release", Workflow: name, Detail: map[bool]string{true: "skip", false: "resend"}[skip]}
	if err := s.record(ctx, s.store.Release(ctx, name, skip), entry); err != nil {
		return store.Workflow{}, err
	}
	return s.store.Workflow(ctx, name)
}

// Reset forgets a workflow's state, shapes and last success.
func (s Service) Reset(ctx context.Context, name string) (store.Workflow, error) {
	if err := s.record(ctx, s.store.ResetState(ctx, name), store.Activity{Action: "reset", Workflow: name}); err != nil {
		return store.Workflow{}, err
	}
	return s.store.Workflow(ctx, name)
}
