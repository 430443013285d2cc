//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/weft/weft/bench/internal/rig"
)

const takeoverLimit = 30 * time.Second

// audit checks what the daemons left, once all have stopped.
func (s *site) audit(began, ended time.Time, seen readings) error {
	runs, err := s.runs()
	if err != nil {
		return err
	}
	fmt.Printf("runs: %d, %v\n", len(runs), s.requireSuccess(runs))
	for i, target := range seen.latest {
		own := slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return r.Workflow != name(i) })
		s.require(oncePerPeriod(own, began, ended), "%s has not exactly one run for each scheduled time", name(i))
		s.require(len(own) > 0 && own[0].ID == target.run, "the target of %s is from run %q, which is not its last", name(i), target.run)
	}
	fmt.Printf("targets: %d readings, %d not whole, %d older than the one before\n", seen.count, seen.torn, seen.wentBack)
	s.require(seen.torn == 0, "a target was half written")
	s.auditTakeovers(runs)

	jobs, err := s.count(`SELECT count(*) FROM river_job`)
	files, _ := filepath.Glob(s.path("targets", "*"))
	staged, plugins := len(files)-len(seen.latest), len(rig.WorkingIn(s.folder))
	fmt.Printf("left over: %d jobs, %d staged files, %d plugin processes\n", jobs, staged, plugins)
	s.require(jobs == 0 && staged == 0 && plugins == 0, "something was left over")
	return err
}

// oncePerPeriod reports whether runs, the latest first, cover a stretch of time with no gap and no double.
func oncePerPeriod(runs []run, from, to time.Time) bool {
	for i := 1; i < len(runs); i++ {
		if runs[i-1].ScheduledAt.Sub(runs[i].ScheduledAt) != period {
			return false
		}
	}
	return len(runs) > 0 && !runs[len(runs)-1].ScheduledAt.After(from.Add(period)) && runs[0].ScheduledAt.After(to.Add(-period))
}

// auditTakeovers reads the daemons' logs, as the history has only the start of a run's last attempt.
func (s *site) auditTakeovers(runs []run) {
	type attempt struct{ run, number string }
	type start struct {
		by *daemon
		at time.Time
	}
	starts, inflicted := map[attempt]start{}, map[string]int{}
	for _, d := range s.daemons {
		for _, h := range d.hits {
			inflicted[h.kind]++
		}
		for _, line := range d.Lines() {
			if line.Msg == "run started" {
				starts[attempt{line.Run, line.Attempt.String()}] = start{d, line.Time}
			}
		}
	}
	waits, takenOver := map[string][]time.Duration{}, 0
	for _, r := range runs {
		if r.Attempts > 1 {
			takenOver++
		}
		for n := 1; n < r.Attempts; n++ {
			lost, wasLogged := starts[attempt{r.ID, strconv.Itoa(n)}]
			next, nextWasLogged := starts[attempt{r.ID, strconv.Itoa(n + 1)}]
			if !wasLogged || !nextWasLogged {
				continue
			}
			if i := slices.IndexFunc(lost.by.hits, func(h hit) bool { return h.at.After(lost.at) && h.at.Before(next.at) }); i >= 0 {
				cause := lost.by.hits[i]
				waits[cause.kind] = append(waits[cause.kind], next.at.Sub(cause.at))
			}
		}
	}
	fmt.Printf("runs that were started again: %d\n", takenOver)
	for _, kind := range []string{kill, shortFreeze, longFreeze} {
		longest := slices.Max(append(waits[kind], 0)).Round(100 * time.Millisecond)
		fmt.Printf("  %s, %d times: %d attempts lost, and the next began within %s\n", kind, inflicted[kind], len(waits[kind]), longest)
		s.require(longest < takeoverLimit, "a run waited %s after a %s", longest, kind)
	}
	s.require(len(waits[kill]) > 0, "no kill interrupted a run, so nothing was shown; give it longer")
}
