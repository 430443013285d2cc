package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/testenv/pgtest"
)

// fixture is a store, with the test standing in for its daemons.
type fixture struct {
	*Store
	t  *testing.T
	at Location
}

func onEachDatabase(t *testing.T, test func(f fixture)) {
	t.Parallel()
	for _, database := range []string{"SQLite", "Postgres"} {
		t.Run(database, func(t *testing.T) {
			f := fixture{t: t, at: Location{Folder: filepath.Join(t.TempDir(), "odd name?#%")}}
			f.ok(os.Mkdir(f.at.Folder, 0o700))
			if database == "Postgres" {
				f.at.URL = pgtest.ForTest(t).URL
			}
			f.Store = must(Open(t.Context(), f.at))
			t.Cleanup(func() { f.Close() })
			test(f)
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) refused(err, kind error) {
	f.t.Helper()
	if !errors.Is(err, kind) {
		f.t.Fatalf("got %v, want %v", err, kind)
	}
}

// second counts from a midnight.
func second(n int) time.Time { return time.Date(2026, 3, 1, 0, 0, n, 0, time.UTC) }

func everySecond(catchUp, overlap string) workflow.Outline {
	return workflow.Outline{Schedule: &workflow.Schedule{Cron: "@every 1s", Timezone: "UTC", CatchUp: catchUp, Overlap: overlap}}
}

func (f fixture) adopt(name string, outline workflow.Outline) {
	must(f.Adopt(f.t.Context(), name, []byte("text of "+name), outline, second(0)))
}

func (f fixture) fire(upSince, now int) {
	for must(f.Fire(f.t.Context(), second(upSince), second(now))) {
	}
}

func (f fixture) trigger(name string) Run {
	f.t.Helper()
	run, _, err := f.Trigger(f.t.Context(), Request{Workflow: name, StartedBy: ByHand})
	f.ok(err)
	return run
}

// dispatched returns the run of a workflow that has a job, if one has.
func (f fixture) dispatched(name string) (id string, job int64) {
	must(f.get(f.t.Context(), `SELECT runs.id, job FROM runs JOIN river_job ON river_job.id = job WHERE workflow = $1`, []any{name}, &id, &job))
	return id, job
}

func (f fixture) start(name string) *Attempt {
	f.t.Helper()
	id, job := f.dispatched(name)
	attempt := must(f.Start(f.t.Context(), id, job, "worker"))
	if attempt == nil {
		f.t.Fatalf("no run of %s has a job", name)
	}
	return attempt
}

func (f fixture) finish(name, status string) {
	f.t.Helper()
	must(f.Finish(f.t.Context(), f.start(name), Outcome{Status: status}, nil))
}

// lapse lets every lease run out, and recovers.
func (f fixture) lapse() []Run {
	f.ok(f.exec(f.t.Context(), `UPDATE runs SET lease_until = 0 WHERE lease_until IS NOT NULL`))
	return must(f.Recover(f.t.Context(), func(string) bool { return false }))
}

// expect compares a workflow's history, the earliest first. A scheduled run is written SECOND:STATUS.
func (f fixture) expect(name, want string) {
	f.t.Helper()
	var got []string
	for _, run := range slices.Backward(must(f.Runs(f.t.Context(), Filter{Workflow: name}))) {
		label := run.StartedBy
		if label == BySchedule {
			label = run.ScheduledAt.Sub(second(0)).String()
		}
		got = append(got, label+":"+run.Status)
	}
	if strings.Join(got, " ") != want {
		f.t.Fatalf("%s has %s\nwant %s", name, strings.Join(got, " "), want)
	}
}
