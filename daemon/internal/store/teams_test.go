package store

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/workflow"
)

// startAll begins every run of a workflow that has a job.
func (f fixture) startAll(name string) (attempts []*Attempt) {
	type dispatched struct {
		id  string
		job int64
	}
	for _, run := range must(list(f.t.Context(), f.session, `SELECT id, job FROM runs WHERE workflow = $1 AND status = 'queued' AND job IS NOT NULL ORDER BY seq`,
		[]any{name}, func(d *dispatched) []any { return []any{&d.id, &d.job} })) {
		attempts = append(attempts, must(f.Start(f.t.Context(), run.id, run.job, "worker")))
	}
	return attempts
}

func (f fixture) succeedWith(a *Attempt, state string) {
	progress := carry.Progress{State: map[string]json.RawMessage{"node": json.RawMessage(state)}}
	must(f.Finish(f.t.Context(), a, Outcome{Status: Succeeded, Progress: progress}, nil))
}

func TestTriggeredRunsGoTogetherAndScheduledOnesAlone(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		outline := everySecond("all", "queue")
		outline.Concurrency = 2
		f.adopt("w", outline)
		for range 3 {
			f.trigger("w")
		}
		f.fire(0, 1)
		f.trigger("w")
		first := f.startAll("w")
		f.expect("w", "hand:running hand:running hand:queued 1s:queued hand:queued")
		f.succeedWith(first[1], "1")
		f.succeedWith(f.startAll("w")[0], "1")
		f.startAll("w")
		f.expect("w", "hand:running hand:succeeded hand:succeeded 1s:queued hand:queued")
		f.succeedWith(first[0], "1")
		f.startAll("w")
		f.expect("w", "hand:succeeded hand:succeeded hand:succeeded 1s:running hand:queued")
	})
}

func spreadOver(concurrency int, customers ...string) workflow.Spread {
	request := workflow.Spread{Workflow: "step", Concurrency: concurrency}
	for _, customer := range customers {
		request.Runs = append(request.Runs, workflow.Invocation{Params: map[string]string{"customer": customer}, StateKey: customer})
	}
	return request
}

func TestSpreadRunsHaveTheirOwnStateAndEndWithTheirCaller(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		f.ok(f.Configure(ctx, Settings{Alert: "page"}))
		for _, name := range []string{"caller", "step", "page"} {
			f.adopt(name, workflow.Outline{})
		}
		f.trigger("caller")
		caller := f.start("caller")
		ids := must(f.Spread(ctx, caller, spreadOver(2, "a", "b", "c")))
		going := f.startAll("step")
		f.expect("step", "call:running call:running call:queued")
		f.succeedWith(going[0], "1")
		must(f.Finish(ctx, going[1], Outcome{Status: Failed}, nil))
		f.expect("page", "")

		// Another attempt finds the runs of the first, in any order, and repeats only the one that failed.
		again := must(f.Spread(ctx, caller, spreadOver(2, "c", "b", "a")))
		if again[0] != ids[2] || again[1] == ids[1] || again[2] != ids[0] {
			t.Error(ids, again)
		}
		must(f.Finish(ctx, caller, Outcome{Status: Failed}, nil))
		f.expect("step", "call:succeeded call:failed call:cancelled call:cancelled")
		f.expect("page", "alert:queued")

		f.trigger("caller")
		caller = f.start("caller")
		must(f.Spread(ctx, caller, spreadOver(2, "a", "b", "c")))
		if going = f.startAll("step"); string(going[0].State["node"]) != "1" || going[1].State != nil {
			t.Error(going[0].State, going[1].State)
		}
		f.ok(f.Permit(ctx, going[0], "mail", false))
		must(f.Cancel(ctx, caller.Run.ID))
		must(f.Finish(ctx, caller, Outcome{Status: Failed}, nil))
		f.refused(f.Permit(ctx, going[1], "mail", false), ErrCancelled)
		_, err := f.Retry(ctx, caller.Run.ID, false)
		f.refused(err, ErrConflict)

		f.ok(f.ResetState(ctx, "caller"))
		if left := must(list(ctx, f.session, `SELECT scope FROM states`, nil, only[string])); len(left) > 0 {
			t.Error(left)
		}
	})
}

func TestEachEnvironmentHasItsOwnState(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		f.adopt("w", workflow.Outline{})
		for _, step := range [][3]string{{"test", "", "1"}, {"prod", "", "2"}, {"test", "1", "3"}} {
			f.ok(f.Configure(ctx, Settings{Env: step[0]}))
			f.trigger("w")
			a := f.start("w")
			if a.Run.Env != step[0] || string(a.State["node"]) != step[1] {
				t.Error(step, a.Run.Env, a.State)
			}
			f.succeedWith(a, step[2])
		}
		must(f.Join(ctx, "first", time.Now()))
		f.refused(f.Configure(ctx, Settings{Env: "prod"}), ErrConflict)
	})
}

func TestAMissedDeadlineAlertsOnce(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		f.adopt("page", workflow.Outline{})
		f.adopt("w", workflow.Outline{
			Alert: "page", Schedule: &workflow.Schedule{Cron: "@every 10s", Timezone: "UTC", CatchUp: "all"}, Deadline: &workflow.Deadline{AfterMs: 5000, Timezone: "UTC"},
		})
		check := func(now, missed int, isLate bool) {
			t.Helper()
			f.fire(0, now)
			if got := must(f.CheckDeadlines(ctx, second(now))); len(got) != missed || must(f.Workflow(ctx, "w")).Late != isLate {
				t.Fatal(now, got)
			}
		}
		check(14, 0, false)
		check(15, 1, true)
		check(16, 0, true)
		if rows := string(f.start("page").Input.Rows); !strings.Contains(rows, `"status":"late","scheduledAt":"2026-03-01T00:00:10Z","code":"deadline"`) {
			t.Error(rows)
		}
		f.finish("w", Succeeded)
		check(20, 0, false)
		f.finish("w", Succeeded)
		check(25, 0, false)
		must(f.SetPaused(ctx, "w", true))
		check(35, 0, false)
	})
}

func TestACredentialEndsWhenItExpiresOrIsUsedOrRevoked(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		isGood := func(kind, secret string) bool {
			_, found, err := f.Credential(ctx, kind, Fingerprint(secret))
			f.ok(err)
			return found
		}
		token := must(f.Issue(ctx, Credential{Kind: Token, Name: "ci", Grants: access.All}))
		old := must(f.Issue(ctx, Credential{Kind: Token, Name: "old", ExpiresAt: time.Now().Add(-time.Minute)}))
		link := must(f.Issue(ctx, Credential{Kind: Link, ExpiresAt: time.Now().Add(time.Hour)}))
		_, err := f.Issue(ctx, Credential{Kind: Token, Name: "ci"})
		f.refused(err, ErrInvalid)
		if !isGood(Token, token) || isGood(Token, old) || isGood(Token, link) || must(f.get(ctx, `SELECT 1 FROM credentials WHERE hash = $1`, []any{token}, new(int))) {
			t.Error("a credential is good where it should not be, or is stored as it is")
		}
		_, once, _ := f.Redeem(ctx, Link, Fingerprint(link))
		_, twice, _ := f.Redeem(ctx, Link, Fingerprint(link))
		if f.ok(f.Revoke(ctx, "ci")); !once || twice || isGood(Token, token) {
			t.Error(once, twice)
		}
	})
}

func TestAFolderIsMatchedWholeAndAsText(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		for _, name := range []string{"f_é/a", "f_é/b/c", "fxé/a", "f_éx/a", "f_é"} {
			f.adopt(name, workflow.Outline{})
			f.trigger(name)
			f.ok(f.Record(f.t.Context(), Activity{Workflow: name}))
		}
		folders := []string{"f_é", "other"}
		if runs, entries := must(f.Runs(f.t.Context(), Filter{Folders: folders})), must(f.Activity(f.t.Context(), ActivityFilter{Folders: folders})); len(runs) != 2 || len(entries) != 2 {
			t.Error(runs, entries)
		}
	})
}
