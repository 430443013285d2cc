package runner

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/store"
)

const (
	// tick is the longest that any loop sleeps: a timer stands still while the machine does, and only the store knows
	// what other processes have changed.
	tick         = time.Second
	beatInterval = 5 * time.Second
	// reconnectGrace lets the other daemons renew their leases once the store is back, before any counts as lapsed.
	reconnectGrace = 5 * time.Second
	pruneInterval  = time.Minute
)

// followSchedules has the store make each scheduled time's entry, on time.
func (r *Runner) followSchedules(ctx context.Context) {
	trouble := complaint{log: r.log, task: "record scheduled runs"}
	for ctx.Err() == nil {
		due, err := r.Store.NextDue(ctx)
		wait := tick
		if err == nil && !due.IsZero() {
			wait = min(time.Until(due), tick)
		}
		if wait <= 0 {
			var fired bool
			if fired, err = r.Store.Fire(ctx, r.upSince, time.Now()); err != nil {
				wait = tick
			} else if !fired {
				wait = 50 * time.Millisecond // another daemon is at it
			}
		}
		trouble.tell(ctx, err)
		select {
		case <-ctx.Done():
		case <-r.rescheduled:
		case <-time.After(wait):
		}
	}
}

func (r *Runner) watchDeadlines(ctx context.Context) {
	trouble := complaint{log: r.log, task: "check the deadlines"}
	for ; ctx.Err() == nil; nap(ctx, tick) {
		missed, err := r.Store.CheckDeadlines(ctx, time.Now())
		for _, late := range missed {
			r.log.Error("is late: "+late.Message, "workflow", late.Workflow)
		}
		trouble.tell(ctx, err)
	}
}

// keepWatch shows that this daemon is alive, and takes up the runs of any that is not. It returns once ctx has ended,
// or the store has become one that this weft must not touch.
func (r *Runner) keepWatch(ctx context.Context) error {
	trouble := complaint{log: r.log, task: "reach the store"}
	var lastBeat, lastContact, inContactSince time.Time
	for ; ctx.Err() == nil; nap(ctx, tick) {
		if time.Since(lastContact) > 3*tick {
			inContactSince = time.Now()
		}
		asking, cancel := context.WithTimeout(ctx, 10*time.Second)
		var err error
		if time.Since(lastBeat) >= beatInterval {
			lastBeat, err = time.Now(), r.Store.Beat(asking, r.name, r.upSince)
		}
		if errors.As(err, new(store.NewerFormatError)) {
			cancel()
			return err
		} else if err == nil {
			err = r.recoverRuns(asking, r.sharesStore() && time.Since(inContactSince) < reconnectGrace)
		}
		cancel()
		r.unreachable.Store(err != nil && ctx.Err() == nil)
		if err == nil {
			lastContact = time.Now()
		}
		trouble.tell(ctx, err)
	}
	return nil
}

func (r *Runner) recoverRuns(ctx context.Context, spareAll bool) error {
	interrupted, err := r.Store.Recover(ctx, func(id string) bool {
		for attempt := range r.attempts.Range {
			if attempt.(*store.Attempt).Run.ID == id {
				return true
			}
		}
		return spareAll
	})
	for _, run := range interrupted {
		r.announce(ctx, run)
	}
	return err
}

func (r *Runner) prune(ctx context.Context) {
	trouble := complaint{log: r.log, task: "prune the history"}
	for ; ctx.Err() == nil; nap(ctx, min(pruneInterval, r.config.HistoryAge)) {
		before, size := time.Now().Add(-r.config.HistoryAge), int64(r.config.HistorySize)
		_, err := r.Store.Prune(ctx, before, size)
		trouble.tell(ctx, errors.Join(err, record.Prune(r.config.Recordings, before, size)))
	}
}

// complaint logs when a task that is tried again and again starts to fail, and when it stops.
type complaint struct {
	log     *slog.Logger
	task    string
	failing bool
}

func (c *complaint) tell(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil:
	case err != nil && !c.failing:
		c.log.Error("cannot " + c.task + ", and will try again: " + err.Error())
	case err == nil && c.failing:
		c.log.Info("can " + c.task + " again")
	}
	c.failing = err != nil
}

func nap(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
