package store

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/testenv/pgtest"
)

func TestAKeyOrAFileMakesOneRunHoweverOftenItComes(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		f.adopt("w", workflow.Outline{Declared: []workflow.Param{{Name: "n", Type: "int"}}})
		request := Request{Workflow: "w", StartedBy: ByWebhook, Key: "k", Input: Input{Rows: []byte(`{"a":1}`)}}
		var senders sync.WaitGroup
		for range 4 {
			senders.Go(func() {
				_, _, err := f.Trigger(ctx, request)
				if err = errors.Join(err, f.arrive("a.csv")); err != nil {
					f.t.Error(err)
				}
			})
		}
		senders.Wait()
		f.expect("w", "webhook:queued file:queued")
		request.Rows = []byte(`{"a":2}`)
		_, _, err := f.Trigger(ctx, request)
		f.refused(err, ErrInvalid)
		_, _, err = f.Trigger(ctx, Request{Workflow: "w", Input: Input{Params: map[string]string{"n": "x"}}})
		f.refused(err, ErrInvalid)
		_, _, err = f.Trigger(ctx, Request{Workflow: "\x00"})
		f.refused(err, ErrNotFound)

		f.finish("w", Succeeded)
		f.finish("w", Succeeded)
		must(f.Prune(ctx, time.Now().Add(time.Hour), 0))
		f.ok(f.arrive("a.csv"))
		f.expect("w", "")

		must(f.Backfill(ctx, "w", Input{Since: second(0)}, slices.Repeat([]time.Time{second(1)}, MostWaiting)))
		f.ok(f.arrive("b.csv")) // a backfill takes no room
		f.ok(f.exec(ctx, `UPDATE runs SET started_by = $1`, ByHand))
		f.refused(f.arrive("c.csv"), ErrBacklog)
	})
}

func (f fixture) bytesOnDisk() (size int64) {
	if f.at.URL != "" {
		must(f.get(f.t.Context(), `SELECT pg_total_relation_size('logs')`, nil, &size))
		return size
	}
	for _, file := range must(os.ReadDir(f.at.Folder)) {
		size += must(file.Info()).Size()
	}
	return size
}

func TestPruningGivesDiskBackAndSparesUnfinishedRuns(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		f.adopt("w", everySecond("all", "queue"))
		f.fire(0, 21)
		for range 20 {
			var noise strings.Builder // which Postgres cannot compress away
			for noise.Len() < 200_000 {
				noise.WriteString(workflow.NewRunID())
			}
			must(f.Finish(ctx, f.start("w"), Outcome{Status: Succeeded}, []LogLine{{Message: noise.String()}}))
		}
		before := f.bytesOnDisk()
		must(f.Prune(ctx, time.Time{}, 500_000))
		f.expect("w", "19s:succeeded 20s:succeeded 21s:queued")
		must(f.Prune(ctx, time.Now().Add(time.Hour), 500_000))
		f.fire(0, 21)
		f.expect("w", "21s:queued")
		if after := f.bytesOnDisk(); after > before/8 || f.start("w").Source != "text of w" {
			f.t.Errorf("%d bytes became %d", before, after)
		}
	})
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		f.ok(f.exec(ctx, `UPDATE weft_format SET version = 999`))
		f.refused(f.Beat(ctx, "old daemon", time.Now()), NewerFormatError{999})
		f.ok(f.Close())
		before, _ := os.ReadFile(filepath.Join(f.at.Folder, fileName))
		_, err := Open(ctx, f.at)
		f.refused(err, NewerFormatError{999})
		_, err = OpenExisting(ctx, f.at)
		f.refused(err, NewerFormatError{999})
		if after, _ := os.ReadFile(filepath.Join(f.at.Folder, fileName)); !bytes.Equal(before, after) {
			f.t.Error("the file was changed")
		}
	})
}

// It changes the list of migrations, so it must not be parallel.
func TestAMigrationIsWholeOrNotAtAllAndManyDaemonsMayStartAtOnce(t *testing.T) {
	for _, database := range []string{"SQLite", "Postgres"} {
		t.Run(database, func(t *testing.T) {
			released, daemons := migrations, 1
			defer func() { migrations = released }()
			f := fixture{t: t, at: Location{Folder: t.TempDir()}}
			if database == "Postgres" {
				f.at.URL, daemons = pgtest.ForTest(t).URL, 3
			}
			startAll := func() {
				var starting sync.WaitGroup
				for range daemons {
					starting.Go(func() { must(Open(t.Context(), f.at)).Close() })
				}
				starting.Wait()
			}
			startAll()
			f.Store = must(OpenExisting(t.Context(), f.at))
			defer f.Close()
			f.adopt("w", workflow.Outline{})
			f.trigger("w")

			const step = `ALTER TABLE runs ADD COLUMN later TEXT`
			migrations = append(slices.Clone(released), step+`; SELECT * FROM nowhere`)
			if _, err := Open(t.Context(), f.at); err == nil || must(f.format(t.Context())) != len(released) {
				t.Fatal("a broken step was taken", err)
			}
			migrations = append(slices.Clone(released), step)
			startAll()
			f.ok(f.exec(t.Context(), `UPDATE runs SET later = 'x'`))
			f.expect("w", "hand:queued")
		})
	}
}

func TestNoErrorShowsThePassword(t *testing.T) {
	for _, url := range []string{"postgres://u:hunter2@/db?host=" + t.TempDir(), "postgres://u:hunter2/x@host:port/db", "postgres://u@h/db?password=hunter2&sslmode=x"} {
		if _, err := Open(t.Context(), Location{URL: url}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}

func TestATimeThatTheHistoryCouldNotShowIsRefused(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		f.adopt("w", workflow.Outline{})
		for _, text := range []string{"9999-12-31T23:00:00-05:00", "0000-01-01T00:00:00+01:00"} {
			at := must(time.Parse(time.RFC3339, text))
			_, _, err := f.Trigger(f.t.Context(), Request{Workflow: "w", StartedBy: ByHand, ScheduledAt: at})
			f.refused(err, ErrInvalid)
			_, err = f.Backfill(f.t.Context(), "w", Input{Since: second(0)}, []time.Time{second(1), at})
			f.refused(err, ErrInvalid)
		}
		f.expect("w", "")
	})
}

func (f *fixture) arrive(path string) error {
	_, err := f.Arrive(context.Background(), Request{Workflow: "w", StartedBy: ByFile}, Arrival{Path: path, Version: path})
	return err
}
