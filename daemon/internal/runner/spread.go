package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
)

// spreadInterval is how often a caller looks whether its next run has ended, which may happen on any daemon.
const spreadInterval = 100 * time.Millisecond

// spread queues a run for each row, and waits for them all. It gives up its place first, since they may need that.
func (a *attempt) spread(ctx context.Context, request workflow.Spread) (runs []workflow.SpreadRun, _ error) {
	log := a.log.With("node", request.Node)
	var ids []string
	if err := insist(ctx, log, "queue the runs for its rows", func(ctx context.Context) (err error) {
		ids, err = a.runner.Store.Spread(ctx, a.Attempt, request)
		return err
	}); err != nil {
		return nil, err
	}
	a.yield()
	log.Info(fmt.Sprintf("waiting for %d runs of %s", len(ids), request.Workflow))
	for len(runs) < len(ids) && ctx.Err() == nil {
		var run store.Run
		if err := insist(ctx, log, "follow the runs for its rows", func(ctx context.Context) (err error) {
			run, err = a.runner.Store.Run(ctx, ids[len(runs)])
			return err
		}); err != nil {
			return nil, err
		}
		if run.HasEnded() {
			runs = append(runs, workflow.SpreadRun{ID: run.ID, Status: run.Status, Code: run.Code, Message: run.Message, Acted: len(run.Acted) > 0})
		} else {
			nap(ctx, spreadInterval)
		}
	}
	return runs, context.Cause(ctx)
}
