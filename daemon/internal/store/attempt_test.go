package store

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/workflow"
)

func TestAWorkerThatWasSilentCanDoNothingMore(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		f.adopt("w", workflow.Outline{})
		f.trigger("w")
		frozen := f.start("w")
		f.ok(f.Permit(ctx, frozen, "save", true))
		if taken := must(f.Recover(ctx, func(string) bool { return false })); len(taken) != 0 {
			f.t.Fatal("a run was taken while its lease held")
		}
		f.lapse()
		next := f.start("w")
		f.refused(f.Permit(ctx, frozen, "save", true), ErrLeaseLost)
		_, err := f.Report(ctx, frozen, nil, nil)
		f.refused(err, ErrLeaseLost)
		_, err = f.Finish(ctx, frozen, Outcome{Status: Succeeded}, nil)
		f.refused(err, ErrLeaseLost)
		if run := must(f.Finish(ctx, next, Outcome{Status: Succeeded}, nil)); run.Attempts != 2 {
			f.t.Error(run)
		}
	})
}

func TestWhatIsNotStartedAgain(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		f.adopt("w", workflow.Outline{Retry: workflow.Retry{Attempts: 5}})
		f.trigger("w")
		f.ok(f.Permit(ctx, f.start("w"), "mail", false))
		unknown := f.lapse()[0]
		if unknown.Code != "outcomeUnknown" || !strings.Contains(unknown.Message, `"mail"`) {
			f.t.Error(unknown)
		}
		_, err := f.Retry(ctx, unknown.ID, false)
		f.refused(err, ErrConflict)

		must(f.Retry(ctx, unknown.ID, true))
		acted := f.start("w")
		f.ok(f.Permit(ctx, acted, "mail", false))
		if run := must(f.Finish(ctx, acted, Outcome{Status: Failed}, nil)); run.Status != Failed {
			f.t.Error(run)
		}

		f.trigger("w")
		for range mostInterruptions {
			f.start("w")
			f.lapse()
		}
		f.expect("w", "hand:failed retry:failed hand:failed")
	})
}

func TestAJobIsReplacedOnlyIfAWorkerTookItAway(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		f.adopt("w", workflow.Outline{})
		id := f.trigger("w").ID
		_, first := f.dispatched("w")
		f.lapse()
		_, kept := f.dispatched("w")
		f.ok(f.exec(f.t.Context(), `UPDATE river_job SET state = 'running'`))
		f.lapse()
		if _, replaced := f.dispatched("w"); kept != first || replaced == first || must(f.Start(f.t.Context(), id, first, "late")) != nil {
			f.t.Error(first, kept, replaced)
		}
		f.finish("w", Succeeded)
	})
}

func TestNoJobOutlivesItsAttemptThoughRiverNeverHearsOfTheEnd(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		f.adopt("w", workflow.Outline{Retry: workflow.Retry{Attempts: 2}})
		f.trigger("w")
		last := f.trigger("w")
		f.finish("w", Failed)
		f.finish("w", Succeeded)
		must(f.Cancel(f.t.Context(), last.ID))
		if jobs := must(list(f.t.Context(), f.session, `SELECT id FROM river_job`, nil, only[int64])); len(jobs) > 0 {
			f.t.Error(jobs)
		}
	})
}

func TestAnInterruptedRunGoesAheadOfThoseThatWait(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		for _, name := range []string{"interrupted", "waiting"} {
			f.adopt(name, workflow.Outline{})
			f.trigger(name)
		}
		f.start("interrupted")
		f.lapse()
		order := must(list(f.t.Context(), f.session,
			`SELECT workflow FROM runs JOIN river_job ON river_job.id = job ORDER BY priority, river_job.id`, nil, only[string]))
		if strings.Join(order, " ") != "interrupted waiting" {
			f.t.Error(order)
		}
	})
}

func TestRetriesWaitAndOnlyTheLastFailureAlerts(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		f.adopt("w", workflow.Outline{Retry: workflow.Retry{Attempts: 2, DelayMs: time.Hour.Milliseconds()}, Alert: "page"})
		f.adopt("page", workflow.Outline{Alert: "w"})
		failing := f.trigger("w")
		f.trigger("w")
		f.start("w")
		f.lapse() // an interruption uses up no retry
		f.finish("w", Failed)
		if id, _ := f.dispatched("w"); id != "" {
			f.t.Fatal("a run was dispatched during the delay")
		}
		f.expect("page", "")
		f.lapse()
		f.finish("w", Failed)
		alert := f.start("page")
		if !strings.Contains(string(alert.Input.Rows), failing.ID) || alert.Run.Cause != failing.ID {
			f.t.Errorf("%+v", alert)
		}
		must(f.Finish(f.t.Context(), alert, Outcome{Status: Failed}, nil))
		f.expect("w", "hand:failed hand:queued alert:skipped")
	})
}

func TestFollowersStartOnTheirStatusWithTheLeadersTime(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		f.adopt("leader", everySecond("all", "queue"))
		for _, on := range []string{"success", "failure", "always"} {
			f.adopt(on, workflow.Outline{Triggers: workflow.Triggers{After: []workflow.Leader{{Workflow: "leader", On: on}}}})
		}
		f.fire(0, 3)
		f.finish("leader", Succeeded)
		must(f.SetPaused(f.t.Context(), "always", true))
		f.finish("leader", Failed)
		id, _ := f.dispatched("leader")
		must(f.Cancel(f.t.Context(), id))
		f.expect("success", "after:queued")
		f.expect("always", "after:queued after:skipped")
		if run := f.start("failure").Run; !run.ScheduledAt.Equal(second(2)) {
			f.t.Error(run)
		}
	})
}

func TestACancelledRunIsPermittedNothing(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		f.adopt("w", workflow.Outline{Retry: workflow.Retry{Attempts: 3}})
		first, second := f.trigger("w"), f.trigger("w")
		f.trigger("w")
		attempt := f.start("w")
		must(f.Cancel(ctx, second.ID))
		must(f.Cancel(ctx, first.ID))
		f.refused(f.Permit(ctx, attempt, "save", true), ErrCancelled)
		must(f.Finish(ctx, attempt, Outcome{Status: Failed}, nil))
		_, err := f.Cancel(ctx, first.ID)
		f.refused(err, ErrConflict)
		f.finish("w", Succeeded)
		f.expect("w", "hand:cancelled hand:cancelled hand:succeeded")
	})
}

func TestStateMovesOnlyWithASuccessThatIsNoBackfill(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		step := func(wantState string, wantSince time.Time, status, state string) {
			f.t.Helper()
			attempt := f.start("w")
			if string(attempt.State["node"]) != wantState || !attempt.LastSuccessAt.Equal(wantSince) {
				f.t.Fatalf("it has %s since %s", attempt.State, attempt.LastSuccessAt)
			}
			must(f.Finish(ctx, attempt, Outcome{Status: status, Progress: carry.Progress{State: map[string]json.RawMessage{"node": []byte(state)}}}, nil))
		}
		f.adopt("w", everySecond("all", "queue"))
		f.fire(0, 3)
		step("", time.Time{}, Succeeded, "9007199254740993")
		step("9007199254740993", second(1), Failed, "2")
		f.refused(f.ResetState(ctx, "w"), ErrConflict)
		step("9007199254740993", second(1), Succeeded, "3")
		must(f.Backfill(ctx, "w", Input{Since: second(-3)}, []time.Time{second(-2), second(-1)}))
		step("", second(-3), Succeeded, "4")
		step("", second(-2), Succeeded, "5")
		f.trigger("w")
		step("3", second(3), Succeeded, "6")
		f.ok(f.ResetState(ctx, "w"))
		f.trigger("w")
		step("", time.Time{}, Succeeded, "7")
	})
}
