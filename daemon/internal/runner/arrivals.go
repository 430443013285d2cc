package runner

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/place"
)

// watchArrivals gives each workflow with a file trigger a watcher of its own, so that a slow server holds up no other.
func (r *Runner) watchArrivals(ctx context.Context) {
	var watchers sync.WaitGroup
	defer watchers.Wait()
	var watching sync.Map
	for ; ctx.Err() == nil; nap(ctx, tick) {
		for _, w := range *r.watched.Load() {
			if _, isWatched := watching.LoadOrStore(w.Name, true); !isWatched {
				watchers.Go(func() {
					defer watching.Delete(w.Name)
					r.watchInbox(ctx, w.Name)
				})
			}
		}
	}
}

// watchInbox looks for files, as notifications would miss those that another machine writes.
func (r *Runner) watchInbox(ctx context.Context, name string) {
	box := &inbox{store: r.Store, log: r.log.With("workflow", name), workflow: name, gone: map[string]time.Time{}}
	trouble := complaint{log: box.log, task: "look for arriving files"}
	var last store.Workflow
	for next := (time.Time{}); ctx.Err() == nil; nap(ctx, tick) {
		watched := *r.watched.Load()
		at := slices.IndexFunc(watched, func(w store.Workflow) bool { return w.Name == name })
		if at < 0 {
			return
		}
		if w := watched[at]; !time.Now().Before(next) || !w.SameVersion(last) {
			trouble.tell(ctx, r.look(ctx, w, box))
			last, next = w, box.nextLook(w.Triggers.File)
		}
	}
}

func (r *Runner) look(ctx context.Context, w store.Workflow, box *inbox) error {
	trigger, redact := w.Triggers.File, func(text string) string { return text }
	// The store has no secret, so a server's settings are read from the workflow's text.
	if place.Scheme(trigger.Path) != "" {
		source, err := r.Store.WorkflowSource(ctx, w)
		if err != nil {
			return err
		}
		loaded, findings := workflow.LoadTriggers(workflow.Path(r.config.Workflows, w.Name), []byte(source), r.loadOptions(w.Name))
		if loaded == nil || loaded.Triggers.File == nil {
			return errors.New(findings.String())
		}
		trigger, redact = loaded.Triggers.File, loaded.Redact
	}
	where, err := trigger.Place.Open(ctx, filepath.Dir(workflow.Path(r.config.Workflows, w.Name)), trigger.Path)
	if err == nil {
		defer where.Close()
		err = box.look(ctx, where, trigger)
	}
	if err != nil {
		return errors.New(redact(err.Error()))
	}
	return nil
}
