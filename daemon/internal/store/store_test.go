package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachTimeMakesOneRunAndRunsGoInOrder(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "odd name?#%")
	must(t, os.Mkdir(folder, 0o700))
	s, err := Open(t.Context(), folder)
	must(t, err)
	defer s.Close()
	var dispatched []string
	dispatch := func(_ context.Context, _ *sql.Tx, id string) error { dispatched = append(dispatched, id); return nil }
	run := func(id string, second int64) Run {
		return Run{ID: id, Workflow: "w", ScheduledAt: time.Unix(second, 0)}
	}

	must(t, s.Adopt(t.Context(), "w", "text", "daily", time.Unix(0, 0)))
	if s.Schedule(t.Context(), run("lost", 1), false, func(context.Context, *sql.Tx, string) error { return errors.New("no queue") }) == nil {
		t.Fatal("a run was recorded without its job")
	}
	must(t, s.Schedule(t.Context(), run("first", 1), false, dispatch))
	must(t, s.Schedule(t.Context(), run("double", 1), false, dispatch))
	must(t, s.Schedule(t.Context(), run("second", 2), false, dispatch))
	must(t, s.Schedule(t.Context(), run("third", 3), true, dispatch))
	first, started, err := s.Start(t.Context(), "first", time.Now())
	must(t, err)
	_, startedAgain, err := s.Start(t.Context(), "first", time.Now())
	must(t, err)
	before := fmt.Sprint(dispatched)
	first.Status = Succeeded
	must(t, s.Finish(t.Context(), first, dispatch))

	runs, err := s.Runs(t.Context())
	must(t, err)
	handled, err := s.HandledUntil(t.Context(), "w")
	must(t, err)
	got := fmt.Sprint(started, startedAgain, " ", before, dispatched, handled.Unix())
	for _, run := range runs {
		got += " " + run.ID + ":" + run.Status
	}
	if want := "true false [first][first second] 3 third:skipped second:queued first:succeeded"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestOnlyAnotherScheduleForgetsWhatWasMissed(t *testing.T) {
	s, err := Open(t.Context(), t.TempDir())
	must(t, err)
	defer s.Close()
	for i, c := range []struct {
		schedule string
		handled  int64
	}{{"daily", 0}, {"daily", 0}, {"hourly", 2}} {
		must(t, s.Adopt(t.Context(), "w", fmt.Sprint("text ", i), c.schedule, time.Unix(int64(i), 0)))
		handled, err := s.HandledUntil(t.Context(), "w")
		must(t, err)
		sources, err := s.Sources(t.Context())
		if must(t, err); handled.Unix() != c.handled || sources["w"] != fmt.Sprint("text ", i) {
			t.Errorf("after edit %d: %d, %v", i, handled.Unix(), sources)
		}
	}
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	folder := t.TempDir()
	s, err := Open(t.Context(), folder)
	must(t, err)
	_, err = s.db.Exec(`PRAGMA user_version = 999`)
	must(t, errors.Join(err, s.Close()))
	before, _ := os.ReadFile(filepath.Join(folder, fileName))
	_, err = Open(t.Context(), folder)
	after, _ := os.ReadFile(filepath.Join(folder, fileName))
	if err == nil || !strings.Contains(err.Error(), "format 999") || !bytes.Equal(before, after) {
		t.Fatal(err)
	}
}
