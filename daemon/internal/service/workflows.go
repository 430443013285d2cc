package service

import (
	"context"

	"github.com/weft/weft/daemon/internal/store"
)

// WorkflowWithSource is a workflow and its text.
type WorkflowWithSource struct {
	store.Workflow
	Source string `json:"source" doc:"The text of the version in force."`
}

// Status returns the daemons that are up, the queue and every workflow.
func (s Service) Status(ctx context.Context) (store.Status, error) { return s.store.Status(ctx) }

// IsServed reports whether any daemon is up.
func (s Service) IsServed(ctx context.Context) (bool, error) {
	daemons, err := s.store.Workers(ctx)
	return len(daemons) > 0, err
}

// Workflows returns every workflow, with its latest run.
func (s Service) Workflows(ctx context.Context) ([]store.Summary, error) {
	return s.store.Summaries(ctx)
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
	return s.store.SetPaused(ctx, name, paused)
}

// Accepted is the result of taking new shapes.
type Accepted struct {
	Nodes []string `json:"nodes" doc:"The sources whose new shapes were taken."`
}

// Accept takes the new shapes that a workflow's sources failed over.
func (s Service) Accept(ctx context.Context, name string) (Accepted, error) {
	nodes, err := s.store.Accept(ctx, name)
	return Accepted{append([]string{}, nodes...)}, err
}

// Release ends a workflow's hold. With skip, the rows that were handed over count as done.
func (s Service) Release(ctx context.Context, name string, skip bool) (store.Workflow, error) {
	if err := s.store.Release(ctx, name, skip); err != nil {
		return store.Workflow{}, err
	}
	return s.store.Workflow(ctx, name)
}

// Reset forgets a workflow's state, shapes and last success.
func (s Service) Reset(ctx context.Context, name string) (store.Workflow, error) {
	if err := s.store.ResetState(ctx, name); err != nil {
		return store.Workflow{}, err
	}
	return s.store.Workflow(ctx, name)
}
