package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// runRemembering runs a workflow from where its last run with the same parameters ended, one at a time.
func runRemembering(ctx context.Context, file string, options workflow.Options, memory sdk.ByteSize) (*engine.Report, error) {
	text, err := readWorkflow(file)
	if err != nil {
		return nil, err
	}
	log, kept := newLog(time.TimeOnly), carry.FileOf(file, options.Params)
	unwritable := kept.Lock(ctx, func() { log.Info("waiting for another run of this workflow to end") })
	defer kept.Unlock()
	if ctx.Err() != nil {
		return nil, exit{status: exitFailed}
	}
	if err := kept.Read(); err != nil {
		return nil, exit{exitFailed, err}
	}
	if kept.Handover != nil {
		return nil, exit{exitFailed, errors.New(holdReason(kept, file, options))}
	}
	options.StartedAt = time.Now() // it may have waited
	options.ScheduledAt, options.LastSuccessAt = options.StartedAt.Truncate(time.Second), kept.LastSuccessAt
	w, err := loadText(file, text, options)
	if err != nil {
		return nil, err
	}
	prepareToRun()
	run := engine.Options{Memory: memory, Progress: kept.Progress, Shapes: kept.Shapes, Handover: handOverTo(kept)}
	if unwritable != nil {
		log.Info(fmt.Sprintf("this run will not be remembered: %v", unwritable))
		run.Unkept = fmt.Errorf("how far it has read cannot be kept, so the next run would repeat these rows (%w); "+
			"make the workflow's folder writable, or use --fresh", unwritable)
		run.Handover = func(context.Context, carry.Handover) error { return sdk.Failf("badState", "%v", run.Unkept) }
		return runWatched(ctx, w, run)
	}
	report, err := runWatched(ctx, w, run)
	if err != nil {
		return nil, err
	}
	succeeded := report.Status == engine.Succeeded
	if kept.Shapes = kept.Shapes.After(report.Shapes, succeeded); succeeded {
		kept.Progress, kept.Handover = report.Progress, nil
		kept.LastSuccessAt = carry.SuccessAt(kept.LastSuccessAt, w.Run.ScheduledAt, w.Run.StartedAt).UTC()
	} else if kept.Handover != nil {
		log.Error(holdReason(kept, file, options))
	}
	if err := kept.Write(); err != nil {
		return nil, exit{exitFailed, fmt.Errorf("the run %s, but that could not be remembered: %w", report.Status, err)}
	}
	return report, nil
}

func holdReason(kept *carry.File, file string, options workflow.Options) string {
	if len(options.Params) > 0 {
		return kept.Handover.Reason(file) + ", with the same --param"
	}
	return kept.Handover.Reason(file)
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
