package store

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
)

func TestCatchUpOverlapAndPauseLeaveEveryTimeVisible(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		for _, catchUp := range []string{"all", "latest", "none"} {
			f.adopt(catchUp, everySecond(catchUp, "queue"))
		}
		f.adopt("skip", everySecond("all", "skip"))
		f.adopt("paused", everySecond("latest", "queue"))
		must(f.SetPaused(f.t.Context(), "paused", true))
		f.fire(3, 4)
		f.expect("all", "1s:queued 2s:queued 3s:queued 4s:queued")
		f.expect("latest", "1s:missed 3s:queued 4s:queued")
		f.expect("none", "1s:missed 4s:queued")
		f.expect("skip", "1s:queued 2s:queued 3s:queued 4s:skipped")
		f.expect("paused", "1s:missed 3s:skipped 4s:skipped")
		if missed := must(f.Runs(f.t.Context(), Filter{Workflow: "none", Status: Missed})); !strings.HasSuffix(missed[0].Message, "up to 2026-03-01T00:00:03Z") {
			f.t.Error(missed)
		}

		first := f.start("all")
		if again := must(f.Start(f.t.Context(), first.Run.ID, 1, "other")); again != nil || !first.Run.ScheduledAt.Equal(second(1)) {
			f.t.Fatal(first, again)
		}
		must(f.Finish(f.t.Context(), first, Outcome{Status: Failed}, nil))
		f.finish("all", Succeeded)
		f.expect("all", "1s:failed 2s:succeeded 3s:queued 4s:queued")
	})
}

func TestDaemonsThatRaceMakeOneRunForEachTime(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		const workflows, times = 5, 20
		for i := range workflows {
			f.adopt(fmt.Sprint(i), everySecond("none", "queue"))
		}
		var daemons sync.WaitGroup
		for range 4 {
			daemons.Go(func() {
				for now := range times {
					f.fire(0, now+1)
				}
			})
		}
		daemons.Wait()
		f.fire(0, times)
		distinct := map[string]bool{}
		runs := must(f.Runs(f.t.Context(), Filter{Status: Queued}))
		for _, run := range runs {
			distinct[run.Workflow+run.ScheduledAt.String()] = true
		}
		var jobs int
		must(f.get(f.t.Context(), `SELECT count(*) FROM river_job`, nil, &jobs))
		if len(runs) != workflows*times || len(distinct) != len(runs) || jobs != workflows {
			f.t.Errorf("%d runs of %d times, and %d jobs", len(runs), len(distinct), jobs)
		}
	})
}

func TestOnlyOtherTimesOrALongAbsenceForgetWhatWasMissed(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx, hourly := f.t.Context(), workflow.Outline{Schedule: &workflow.Schedule{Cron: "@hourly", Timezone: "UTC"}}
		expectNext := func(outline workflow.Outline, now, want int) {
			f.t.Helper()
			if next := must(f.Adopt(ctx, "w", fmt.Append(nil, now), outline, second(now))); !next.Equal(second(want)) {
				f.t.Errorf("at %d the next is %s", now, next)
			}
		}
		expectNext(everySecond("all", "queue"), 0, 1)
		expectNext(everySecond("none", "skip"), 10, 1)
		f.ok(f.Remove(ctx, "w", second(10)))
		f.fire(0, 20)
		f.expect("w", "")
		expectNext(everySecond("all", "queue"), 20, 1)
		f.ok(f.Remove(ctx, "w", second(20)))
		expectNext(everySecond("all", "queue"), 200, 201)
		expectNext(hourly, 300, 3600)
		if stays := must(f.Reject(ctx, "w", "broken \x00 \xff", second(301))); !stays || !must(f.Workflow(ctx, "w")).Has([]byte("300")) {
			f.t.Error("the last good version is gone")
		}
	})
}

func TestAFullLineSkipsTimesAndSaysThatItIsBehind(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		f.adopt("w", everySecond("all", "queue"))
		summary := func() Summary { return must(f.Summaries(ctx))[0] }
		must(f.Backfill(ctx, "w", Input{Since: second(-3)}, []time.Time{second(-2), second(-1)}))
		f.fire(0, 1)
		if s := summary(); s.Behind || s.Waiting != 3 {
			f.t.Errorf("%+v", s)
		}
		f.fire(0, 2)
		if !summary().Behind {
			f.t.Error("two scheduled runs wait, and it is not behind")
		}
		f.fire(0, MostWaiting+3)
		skipped := must(f.Runs(ctx, Filter{Status: Skipped}))
		if s := summary(); !s.Behind || s.Waiting != MostWaiting+2 || len(skipped) != 3 || !strings.Contains(skipped[0].Message, "1000 runs") {
			f.t.Fatalf("%+v, with %d skipped", s, len(skipped))
		}
		_, err := f.Retry(ctx, skipped[0].ID, false)
		f.refused(err, ErrBacklog)

		for range 3 {
			f.finish("w", Succeeded)
		}
		f.fire(0, MostWaiting+4)
		if last := summary().LastRun; last.Status != Queued {
			f.t.Errorf("%+v", last)
		}
	})
}
