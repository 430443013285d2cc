//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// calmEvery is how many faults come between two undisturbed runs, which show that the site has recovered.
const calmEvery = 5

// outcome is what became of one fault.
type outcome struct {
	fault
	run
	landed  bool // between the run's start and its end
	wasHeld bool
	breach  error
}

func (s *site) endure(ctx context.Context, faults []fault) (outcomes []outcome, _ error) {
	for some := range slices.Chunk(faults, calmEvery) {
		if err := s.runCalmly(ctx); err != nil {
			return outcomes, err
		}
		for _, f := range some {
			o, err := s.try(ctx, f)
			if err != nil {
				return outcomes, fmt.Errorf("fault %d (%s): %w", f.number, f.kind, err)
			}
			outcomes = append(outcomes, o)
			if o.breach != nil {
				fmt.Printf("BREACH: fault %d (%s): %v\n", f.number, f.kind, o.breach)
			}
		}
	}
	if err := s.runCalmly(ctx); err != nil {
		return outcomes, err
	}
	return outcomes, s.runner.stop(ctx)
}

func (s *site) runCalmly(ctx context.Context) error {
	if err := s.publish("csv"); err != nil {
		return err
	}
	if err := s.runner.start(ctx, "csv"); err != nil {
		return err
	}
	r, err := s.awaitRun(ctx, run.hasEnded)
	if err != nil {
		return err
	} else if r.status != "succeeded" {
		return fmt.Errorf("a run with no fault has %s: %s", r.status, r.message)
	}
	s.usual = time.Duration(r.ended-r.started) * time.Millisecond
	return s.audit(ctx, r)
}

func (s *site) try(ctx context.Context, f fault) (o outcome, _ error) {
	o.fault = f
	if err := s.publish(f.format); err != nil {
		return o, err
	}
	spoilInput := s.spoiler(f)
	if err := s.startUntilMoment(ctx, f); err != nil {
		return o, err
	}
	at, err := s.inflict(ctx, f, spoilInput)
	if err != nil {
		return o, err
	}
	// Look before a second attempt can mend anything.
	_, atOnce := s.inspect()
	if f.kind == killDaemon {
		atOnce = errors.Join(atOnce, s.awaitNone(ctx, s.strayProcesses))
		if err := s.runner.prepare(ctx); err != nil {
			return o, err
		}
	}
	if o.run, err = s.awaitRun(ctx, run.hasEnded); err != nil {
		return o, err
	}
	o.landed = !at.IsZero() && at.UnixMilli() < o.ended
	o.breach = errors.Join(atOnce, s.audit(ctx, o.run), o.explained())
	o.wasHeld, err = s.release(ctx)
	return o, err
}

// explained requires that a failed run names what was done to it.
func (o outcome) explained() error {
	says := func(code, words string) bool { return o.code == code && strings.Contains(o.message, words) }
	switch {
	case o.status == "succeeded",
		o.kind == killCommand && o.status == killed,
		o.kind == killSessions && (says("connection", "127.0.0.1") || says("io", "127.0.0.1")),
		o.kind == killWorker && says("workerCrashed", ""),
		(o.kind == killDaemon || o.kind == crashDatabase) && says("outcomeUnknown", ""),
		o.kind == killPlugin && says("pluginCrashed", ""),
		o.kind == crashDatabase && (says("connection", "") || says("sql", "")),
		o.kind == fillDisk && (says("io", "no space left on device") || says("badState", "no space left on device")),
		o.hitsInput() && says("io", "changed while it was being read"):
		return nil
	}
	return fmt.Errorf("the run has %s with the code %q, which does not tell the cause: %s", o.status, o.code, o.message)
}
