// Package service is what a user can do: each action once, with its checks and its actor. Commands and routes only
// read a request, call it, and show the result.
//
// A [Service] acts on the daemon's store and folder, and a [Local] on a workflow's file, with no daemon. A refusal is
// of one of the kinds that [store.Refuse] makes, or of those here.
package service

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/worker"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// The kinds of refusal, beside the store's.
var (
	// ErrReadOnly refuses an edit, and any other use of a text that is not a saved workflow.
	ErrReadOnly  = errors.New("this daemon is read-only; to edit workflows here, set readOnly = false in its config")
	ErrNotKept   = worker.ErrNotKept
	ErrForbidden = errors.New("your role does not allow this")
	ErrUnknown   = errors.New("not signed in")
	ErrBusy      = errors.New("too many questions are being answered")
)

// Parts are what a service works with.
type Parts struct {
	Store  *store.Store
	Config config.Config
	Types  func() []sdk.NodeType
	Log    *slog.Logger
	// Only the daemon has these, so only its service saves files and answers questions.
	Workers *worker.Pool
	Rescan  func(context.Context)
}

// Service acts for one actor.
type Service struct {
	*shared
	actor Actor
}

type shared struct {
	store   *store.Store
	config  config.Config
	types   func() []sdk.NodeType
	log     *slog.Logger
	workers *worker.Pool
	rescan  func(context.Context)

	saving    sync.Mutex
	checks    checkCache
	snapshots snapshots
	questions chan struct{} // holds one for each that has a worker of its own
}

// New returns a service for an actor that may do nothing, until [Service.As] names one.
func New(p Parts) Service {
	return Service{shared: &shared{
		store: p.Store, config: p.Config, types: p.Types, log: p.Log, workers: p.Workers, rescan: p.Rescan,
		questions: make(chan struct{}, mostQuestions),
	}}
}

// As returns the same service, for an actor.
func (s Service) As(actor Actor) Service { return Service{s.shared, actor} }

// Close drops the snapshots.
func (s Service) Close() { s.snapshots.drop(func(*snapshot) bool { return true }).Wait() }

func (s Service) secrets() workflow.Secrets { return workflow.Secrets{Folder: s.config.Secrets} }

func (s Service) path(name string) string { return workflow.Path(s.config.Workflows, name) }

// loadOptions are those to check a text with, as if it were a workflow's file.
func (s Service) loadOptions(name string, types []sdk.NodeType) workflow.Options {
	options := workflow.NewOptions(types)
	options.Name, options.Root, options.Env, options.Secrets = name, s.config.Workflows, s.config.Env, s.secrets()
	return options
}

func invalid(err error) error { return store.Refuse(store.ErrInvalid, "%v", err) }
