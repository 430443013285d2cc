package service

import (
	"errors"
	"log/slog"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// ErrMistakes refuses a workflow whose mistakes [Local.Show] has been given.
var ErrMistakes = errors.New("the workflow has mistakes")

// Local acts on a workflow's file in this process, and keeps what its runs remember beside it. Its actor is whoever
// may read that file.
type Local struct {
	Path      string
	Options   workflow.Options
	Memory    sdk.ByteSize
	Fresh     bool // neither read nor change what earlier runs remember
	Backfills bool // the fresh run is one of a series
	Log       *slog.Logger
	Show      func(workflow.Findings)
	// Watch may change a run's options to follow it, until stop is called.
	Watch func(*workflow.Workflow, *engine.Options) (stop func())
}

func (l Local) read() ([]byte, error) {
	text, err := workflow.Read(l.Path)
	if err != nil {
		return nil, store.Refuse(store.ErrInvalid, "cannot read the workflow: %v", err)
	}
	return text, nil
}

func (l Local) load(text []byte) (*workflow.Workflow, error) {
	w, findings := workflow.Load(l.Path, text, l.Options)
	l.Show(findings)
	if w == nil {
		return nil, ErrMistakes
	}
	return w, nil
}
