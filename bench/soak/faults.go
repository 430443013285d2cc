//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/weft/weft/bench/internal/rig"
)

const (
	faultWorkflows = 50
	faultWorkers   = 4
	period         = 2 * time.Second
	outage         = 3 * time.Second
)

// hit is a fault as it happened to a daemon.
type hit struct {
	kind string
	at   time.Time
}

// faults kills and freezes daemons that have more than enough to do, lets them catch up, and audits the result.
func faults(ctx context.Context, s *site) error {
	length, daemons := cmp.Or(*duration, 90*time.Second), make([]*daemon, 3)
	if s.postgres == nil {
		daemons = daemons[:1]
	}
	fmt.Printf("faults on %s: %d daemons, %d workflows due every %s, for %s, seed %d\n", *store, len(daemons), faultWorkflows, period, length, *seed)
	err := s.putAll(faultWorkflows, func(i int) (string, string) { return "@every " + period.String(), s.writer(i) })
	for i := 0; i < len(daemons) && err == nil; i++ {
		daemons[i], err = s.serve(ctx, faultWorkers)
	}
	if err != nil {
		return err
	}
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	seen := make(chan readings, 1)
	go func() { seen <- s.readTargets(reading, faultWorkflows) }()

	began := time.Now()
	if err := s.inflictAll(ctx, daemons, length); err != nil {
		return err
	}
	ended := time.Now()
	if err := s.drain(ctx, ended); err != nil {
		return err
	}
	fmt.Printf("the backlog was gone %s after the last fault\n", time.Since(ended).Round(time.Second))
	for _, d := range daemons {
		if err := d.Stop(ctx); err != nil {
			return err
		}
	}
	stopReading()
	return s.audit(began, ended, <-seen)
}

// inflictAll leaves in daemons those that are then serving.
func (s *site) inflictAll(ctx context.Context, daemons []*daemon, length time.Duration) error {
	began, failures := time.Now(), make([]error, len(daemons)+1)
	var all sync.WaitGroup
	for i, faults := range plan(*seed, len(daemons), length) {
		all.Go(func() {
			for _, f := range faults {
				if failures[i] = rig.Sleep(ctx, time.Until(began.Add(f.at))); failures[i] == nil {
					daemons[i], failures[i] = s.inflict(ctx, daemons[i], f)
				}
				if failures[i] != nil {
					return
				}
			}
		})
	}
	if s.postgres != nil && rig.Sleep(ctx, length/2) == nil {
		s.postgres.Crash()
		failures[len(daemons)] = errors.Join(rig.Sleep(ctx, outage), s.postgres.Start())
	}
	all.Wait()
	return errors.Join(append(failures, rig.Sleep(ctx, time.Until(began.Add(length))))...)
}

func (s *site) inflict(ctx context.Context, d *daemon, f fault) (*daemon, error) {
	if d.HasEnded() {
		return d, rig.ErrEnded
	}
	d.hits = append(d.hits, hit{f.kind, time.Now()})
	if f.kind != kill {
		return d, d.Freeze(ctx, f.length, f.withPlugins)
	}
	d.Kill()
	err := rig.Sleep(ctx, f.length)
	if err == nil {
		d, err = s.serve(ctx, faultWorkers)
	}
	// A daemon does not start without its store, and its supervisor tries again.
	for tries := 0; errors.Is(err, rig.ErrEnded) && s.postgres != nil && tries < 15 && rig.Sleep(ctx, time.Second) == nil; tries++ {
		d, err = s.serve(ctx, faultWorkers)
	}
	return d, err
}

// drain ends the schedules once they have passed a time, and waits for every run.
func (s *site) drain(ctx context.Context, until time.Time) error {
	dueBy := func(t time.Time) string {
		return fmt.Sprintf(`SELECT count(*) FROM workflows WHERE due_at <= %d`, t.UnixMilli())
	}
	if err := s.awaitCount(ctx, "the schedules to catch up", time.Minute, dueBy(until), 0); err != nil {
		return err
	}
	if err := s.putAll(faultWorkflows, func(i int) (string, string) { return farOff(), s.writer(i) }); err != nil {
		return err
	}
	if err := s.awaitCount(ctx, "the schedules to end", time.Minute, dueBy(until.Add(time.Hour)), 0); err != nil {
		return err
	}
	return s.awaitCount(ctx, "every run to end", 2*time.Minute+3**duration, countUnfinished, 0)
}
