package store

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/weft/weft/daemon/internal/workflow"
)

// The notifier spells River's topic and payload, which an upgrade of River could change.
func TestRiverHearsOfEachJobWithoutLooking(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		delivered, workers := make(chan string, 1), river.NewWorkers()
		river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[Job]) error {
			delivered <- job.Args.RunID
			return nil
		}))
		queue := must(river.NewClient(f.Queue(), &river.Config{
			Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}},
			FetchPollInterval: time.Hour, Logger: slog.New(slog.DiscardHandler),
		}))
		f.ok(queue.Start(f.t.Context()))
		for _, name := range []string{"may be found by the look at the start", "cannot be"} {
			f.adopt(name, workflow.Outline{})
			run := f.trigger(name)
			select {
			case id := <-delivered:
				if id != run.ID {
					f.t.Error(id)
				}
			case <-time.After(time.Minute):
				f.t.Fatal("the job was never delivered")
			}
		}
		f.ok(queue.Stop(f.t.Context()))
	})
}
