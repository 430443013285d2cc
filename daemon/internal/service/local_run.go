package service

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/tracing"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// A run by hand reads no config, so its recordings keep to the daemon's default limits.
const localRecordingAge, localRecordingBytes = 90 * 24 * time.Hour, 1 << 30

// recordings is the folder, beside the workflow's file, for those of its runs by hand.
func (l Local) recordings() string { return filepath.Join(filepath.Dir(l.Path), ".weft-audit") }

// Run runs the workflow once.
func (l Local) Run(ctx context.Context) (*engine.Report, error) {
	text, err := l.read()
	if err != nil {
		return nil, err
	}
	return l.RunText(ctx, text)
}

// RunText is [Local.Run] for a text that has been read already.
func (l Local) RunText(ctx context.Context, text []byte) (*engine.Report, error) {
	if !l.Fresh {
		return l.runRemembering(ctx, text)
	}
	w, err := l.load(text)
	if err != nil {
		return nil, err
	}
	var options engine.Options
	if l.Backfills {
		options.Handover = func(_ context.Context, handover carry.Handover) error { return handover.InBackfill() }
	}
	return l.run(ctx, w, options)
}

func (l Local) run(ctx context.Context, w *workflow.Workflow, options engine.Options) (*engine.Report, error) {
	options.Log, options.Name, options.Memory = l.Log, l.commandArguments(), l.Memory
	stopWatching := l.Watch(w, &options)
	defer stopWatching()
	report, err := record.RunAsAsked(ctx, w, l.recordings(), options)
	if err == nil {
		l.export(ctx, report)
	}
	if err == nil && w.Audit {
		options.Log.Info("recorded; ask about it with --run " + report.ID)
		if err := record.Prune(l.recordings(), time.Now().Add(-localRecordingAge), localRecordingBytes); err != nil {
			options.Log.Warn("cannot prune the old recordings: " + err.Error())
		}
	}
	return report, err
}

// runRemembering runs a workflow from where its last run with the same parameters ended, one at a time.
func (l Local) runRemembering(ctx context.Context, text []byte) (*engine.Report, error) {
	kept := carry.FileOf(l.Path, l.Options.Env, l.Options.Params)
	unwritable := kept.Lock(ctx, func() { l.Log.Info("waiting for another run of this workflow to end") })
	defer kept.Unlock()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err := kept.Read(); err != nil {
		return nil, err
	}
	if kept.Handover != nil {
		return nil, errors.New(l.holdReason(kept))
	}
	l.Options.StartedAt = time.Now() // it may have waited
	l.Options.ScheduledAt, l.Options.LastSuccessAt = l.Options.StartedAt.Truncate(time.Second), kept.LastSuccessAt
	w, err := l.load(text)
	if err != nil {
		return nil, err
	}
	run := engine.Options{Progress: kept.Progress, Shapes: kept.Shapes, Handover: handOverTo(kept)}
	if unwritable != nil {
		l.Log.Info(fmt.Sprintf("this run will not be remembered: %v", unwritable))
		run.Unkept = fmt.Errorf("how far it has read cannot be kept, so the next run would repeat these rows (%w); "+
			"make the workflow's folder writable, or use --fresh", unwritable)
		run.Handover = func(context.Context, carry.Handover) error { return sdk.Failf("badState", "%v", run.Unkept) }
		return l.run(ctx, w, run)
	}
	report, err := l.run(ctx, w, run)
	if err != nil {
		return nil, err
	}
	succeeded := report.Status == engine.Succeeded
	kept.Shapes = kept.Shapes.After(report.Shapes, succeeded)
	if succeeded {
		kept.Progress, kept.Handover = report.Progress, nil
		kept.LastSuccessAt = carry.SuccessAt(kept.LastSuccessAt, w.Run.ScheduledAt, w.Run.StartedAt).UTC()
	} else if kept.Handover != nil {
		l.Log.Error(l.holdReason(kept))
	}
	if err := kept.Write(); err != nil {
		return nil, fmt.Errorf("the run %s, but that could not be remembered: %w", report.Status, err)
	}
	return report, nil
}

func (l Local) holdReason(kept *carry.File) string {
	if len(l.Options.Params) > 0 {
		return kept.Handover.Reason(l.commandArguments()) + ", with the same --param"
	}
	return kept.Handover.Reason(l.commandArguments())
}

// commandArguments are what makes another command act on the same state.
func (l Local) commandArguments() string {
	if l.Options.Env != "" {
		return l.Path + " --env " + l.Options.Env
	}
	return l.Path
}

// export is no reason for a run to fail.
func (l Local) export(ctx context.Context, report *engine.Report) {
	collector, err := tracing.FromEnvironment()
	if ended := time.Now(); collector != nil {
		err = collector.Export(context.WithoutCancel(ctx), tracing.Run{
			ID: report.ID, Workflow: report.Workflow, Env: report.Env, Status: string(report.Status), StartedBy: store.ByHand,
			StartedAt: ended.Add(-time.Duration(report.Duration)), EndedAt: ended, Nodes: report.Nodes,
		})
	}
	if err != nil {
		l.Log.Warn("cannot export the run's trace: " + err.Error())
	}
}

func handOverTo(kept *carry.File) func(context.Context, carry.Handover) error {
	var mu sync.Mutex
	return func(_ context.Context, handover carry.Handover) error {
		mu.Lock()
		defer mu.Unlock()
		before := kept.Handover
		kept.Handover = before.With(handover)
		if err := kept.Write(); err != nil {
			kept.Handover = before
			return sdk.Failf("io", "cannot record which rows it is about to take: %v", err)
		}
		return nil
	}
}
