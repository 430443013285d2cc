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

	_, err = s.HandledUntil(t.Context(), "w", time.Unix(0, 0))
	must(t, err)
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
	handled, err := s.HandledUntil(t.Context(), "w", time.Now())
	must(t, err)
	got := fmt.Sprint(started, startedAgain, " ", before, dispatched, handled.Unix())
	for _, run := range runs {
		got += " " + run.ID + ":" + run.Status
	}
	if want := "true false [first][first second] 3 third:skipped second:queued first:succeeded"; got != want {
		t.Fatalf("got %s, want %s", got, want)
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
