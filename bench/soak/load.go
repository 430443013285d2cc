//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/bench/internal/rig"
)

const (
	loadWorkflows = 1000
	loadWorkers   = 4
	countEnded    = `SELECT count(*) FROM runs WHERE ended_at IS NOT NULL`
)

// serveLoaded starts a daemon with many workflows, none of which is due.
func (s *site) serveLoaded(ctx context.Context, workers int, nodes func(i int) string) (*daemon, error) {
	if err := s.putAll(loadWorkflows, func(i int) (string, string) { return farOff(), nodes(i) }); err != nil {
		return nil, err
	}
	d, err := s.serve(ctx, workers)
	if err != nil {
		return nil, err
	}
	return d, s.awaitCount(ctx, "the workflows to load", time.Minute, `SELECT count(*) FROM workflows WHERE due_at IS NOT NULL`, loadWorkflows)
}

// idle measures what a daemon takes while nothing is due.
func idle(ctx context.Context, s *site) error {
	d, err := s.serveLoaded(ctx, loadWorkers, s.writer)
	if err != nil {
		return err
	}
	if err := rig.Sleep(ctx, 3*time.Second); err != nil {
		return err
	}
	pid, length := d.Process.Pid, cmp.Or(*duration, time.Minute)
	began, before, memory := time.Now(), rig.ProcessorTime(pid), 0.0
	for time.Since(began) < length && rig.Sleep(ctx, time.Second) == nil {
		memory = max(memory, rig.ResidentMiB(pid))
	}
	share := 100 * float64(rig.ProcessorTime(pid)-before) / float64(time.Since(began))
	fmt.Printf("idle on %s with %d workflows, over %s: at most %.0f MiB, and %.2f%% of a core\n", *store, loadWorkflows, length, memory, share)
	s.require(memory < 100 && share < 1, "an idle daemon must stay under 100 MiB and 1%% of a core")
	return d.Stop(ctx)
}

// startDelay measures how late runs start: first with as many due each second as there are workers, then in a crowd.
func startDelay(ctx context.Context, s *site) error {
	const crowd = 100
	d, err := s.serveLoaded(ctx, loadWorkers, s.writer)
	if err != nil {
		return err
	}
	staggered := min(int(cmp.Or(*duration, time.Minute).Seconds())*loadWorkers, loadWorkflows-crowd)
	first := time.Now().Add(6 * time.Second).Truncate(time.Second)
	crowdAt := first.Add(time.Duration(staggered/loadWorkers+1) * time.Second)
	if err := s.putAll(staggered+crowd, func(i int) (string, string) {
		if i >= staggered {
			return yearlyAt(crowdAt), s.writer(i)
		}
		return yearlyAt(first.Add(time.Duration(i/loadWorkers) * time.Second)), s.writer(i)
	}); err != nil {
		return err
	}
	if err := rig.Sleep(ctx, time.Until(crowdAt)); err != nil {
		return err
	}
	if err := s.awaitCount(ctx, "every run to end", time.Minute, countEnded, staggered+crowd); err != nil {
		return err
	}
	runs, err := s.runs()
	if err != nil {
		return err
	}
	s.requireSuccess(runs)
	var alone, crowded delays
	for _, r := range runs {
		if delay := r.StartedAt.Sub(r.ScheduledAt); r.ScheduledAt.Equal(crowdAt) {
			crowded = append(crowded, delay)
		} else {
			alone = append(alone, delay)
		}
	}
	fmt.Printf("start on %s with %d workflows and %d workers:\n  %d due each second: %s\n  all due in one second: %s\n",
		*store, loadWorkflows, loadWorkers, loadWorkers, alone, crowded)
	s.require(alone.percentile(99) < 250*time.Millisecond, "a due run must start within 250 ms at the 99th percentile")
	return d.Stop(ctx)
}

type delays []time.Duration

// percentile is the least delay that this share of them do not exceed.
func (d delays) percentile(share int) time.Duration {
	if len(d) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(d))[(len(d)*share+99)/100-1]
}

func (d delays) String() string {
	return fmt.Sprintf("%d runs, median %s, 99th percentile %s, longest %s", len(d), d.percentile(50), d.percentile(99), d.percentile(100))
}

// flat runs every workflow five times, and looks at the daemon at rest after each round.
func flat(ctx context.Context, s *site) error {
	const rounds, spareMiB, spareDescriptors = 5, 10, 6 // the pool of connections may still be filling
	d, err := s.serveLoaded(ctx, loadWorkers, func(i int) string {
		if i%10 == 0 {
			return s.writer(i)
		}
		return trivial
	})
	if err != nil {
		return err
	}
	fmt.Printf("flat on %s:\n", *store)
	var firstMemory float64
	var firstDescriptors int
	for round, pid := 1, d.Process.Pid; round <= rounds; round++ {
		if err := s.triggerAll(ctx, d); err != nil {
			return err
		}
		if err := s.awaitCount(ctx, "every run to end", 5*time.Minute, countEnded, round*loadWorkflows); err != nil {
			return err
		}
		// An idle worker ends within seconds. One that does not is counted below.
		_ = rig.Await(ctx, "the idle workers to end", 30*time.Second, func() (bool, error) { return len(rig.Children(pid)) == 0, nil })
		memory, open, plugins := rig.ResidentMiB(pid), rig.Descriptors(pid), len(rig.Children(pid))
		fmt.Printf("  after %d runs: %.0f MiB, %d descriptors, %d threads, %d child processes\n", round*loadWorkflows, memory, open, rig.Threads(pid), plugins)
		if round == 1 {
			firstMemory, firstDescriptors = memory, open
		}
		s.require(memory <= firstMemory+spareMiB && open <= firstDescriptors+spareDescriptors && plugins == 0, "the daemon grows")
	}
	runs, err := s.runs()
	if err != nil {
		return err
	}
	s.requireSuccess(runs)
	return d.Stop(ctx)
}

// triggerAll asks the API for a run of each workflow, within its limit on requests.
func (s *site) triggerAll(ctx context.Context, d *daemon) error {
	token, err := os.ReadFile(s.path("data", "token"))
	if err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
	defer client.CloseIdleConnections()
	pace := time.NewTicker(time.Second / 90)
	defer pace.Stop()
	for i, url := 0, d.Said("listening").URL; i < loadWorkflows; i++ {
		<-pace.C
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/api/v1/workflows/"+name(i)+"/runs", strings.NewReader("{}"))
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
		request.Header.Set("Content-Type", "application/json")
		reply, err := client.Do(request)
		if err != nil {
			return err
		}
		reply.Body.Close()
		if reply.StatusCode >= http.StatusMultipleChoices {
			return fmt.Errorf("a request for a run was answered %s", reply.Status)
		}
	}
	return nil
}
