package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/internal/testenv/pgtest"
)

var releaseToRecord = flag.String("release", "", "record the stores and the audit folder of this folder of testdata/releases")

// Each folder of testdata/releases has what a user of that release would have: a config, workflows, a plugin's source,
// both kinds of store, and audits; from the second on, also what weft run keeps. None of it ever changes.
func TestEveryReleaseStillOpensAndRuns(t *testing.T) {
	t.Parallel()
	folders, _ := filepath.Glob("testdata/releases/*")
	if len(folders) == 0 {
		t.Fatal("there is no release")
	}
	for _, folder := range folders {
		plugins := t.TempDir()
		if output, err := exec.Command("go", "build", "-o", plugins+"/weft-plugin-old", "./"+folder+"/plugin").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		if hasLedger(folder) {
			t.Run(filepath.Base(folder)+"/local", func(t *testing.T) {
				t.Parallel()
				if filepath.Base(folder) == *releaseToRecord {
					userOf(t, folder, plugins, "local").recordLocal(folder)
				}
				userOf(t, folder, plugins, "local").carryOnLocally()
			})
		}
		for _, kind := range []string{"sqlite", "postgres"} {
			t.Run(filepath.Base(folder)+"/"+kind, func(t *testing.T) {
				t.Parallel()
				if filepath.Base(folder) == *releaseToRecord {
					userOf(t, folder, plugins, kind).record(folder)
				}
				user := userOf(t, folder, plugins, kind)
				user.restore()
				user.carryOn()
			})
		}
	}
}

type user struct {
	*daemon
	release  string
	postgres string // its URL, if that is the store
}

func userOf(t *testing.T, folder, plugins, kind string) user {
	u := user{daemon: &daemon{t: t, folder: t.TempDir()}, release: filepath.Base(folder)}
	u.check(os.CopyFS(u.folder, os.DirFS(folder)))
	u.check(os.Symlink(plugins, u.path("plugins")))
	if kind == "postgres" {
		u.postgres = pgtest.ForTest(t).URL
		write(t, u.path("config.toml"), "store = '"+u.postgres+"'\n"+read(t, u.path("config.toml")))
	}
	return u
}

func (u user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// record leaves a run that succeeded, one that failed, one that waits, a pause, a hold and a token.
func (u user) record(into string) {
	u.shell(".", "rm -rf data audit")
	u.start()
	u.weft(0, "trigger", "nightly", "--wait")
	u.weft(1, "trigger", "nightly", "--wait", "--param", "stop=true")
	u.weft(0, "pause", "monthly")
	u.holdLedger("trigger", "ledger", "--wait")
	u.weft(0, "tokens", "add", "dashboard", "--role", "operator:finance")
	u.check(u.stop(syscall.SIGTERM))
	u.weft(0, "trigger", "nightly")
	into = must(filepath.Abs(into))
	if u.postgres != "" {
		dump := u.shell(".", "pg_dump --inserts --no-owner '"+u.postgres+"'")
		write(u.t, into+"/postgres.sql", regexp.MustCompile(`(?m)^(--.*|\\.*)?\n`).ReplaceAllString(dump, ""))
	} else {
		u.shell(".", "mkdir "+into+"/data; cp data/weft.db "+into+"/data; cp -R audit "+into)
	}
}

func (u user) restore() {
	if u.postgres != "" {
		database, err := pgx.Connect(u.t.Context(), u.postgres)
		u.check(err)
		defer database.Close(u.t.Context())
		_, err = database.Exec(u.t.Context(), read(u.t, u.path("postgres.sql")))
		u.check(err)
	}
}

func (u user) carryOn() {
	const scheduled = "schedule.cron = '@yearly'\nnodes.a = { type = 'static-data', rows = [{ n = 1 }] }"
	write(u.t, u.path("workflows/drafts/old.toml"), scheduled)
	u.start()
	write(u.t, u.path("workflows/drafts/new.toml"), scheduled)
	u.await("the run that waited", func() bool {
		return count(u.runs("nightly"), store.Queued)+count(u.runs("nightly"), store.Running) == 0
	})
	runs := u.runs("nightly")
	if len(runs) != 3 || count(runs, store.Succeeded) != 2 || runs[1].Params["stop"] != "true" {
		u.t.Fatalf("%+v", runs)
	}
	u.holds(read(u.t, u.path("workflows/report.txt")), "3 6 8 3\n4 8 16.2 4\n")
	u.holds(u.weft(0, "logs", runs[1].ID), "stopped on purpose")
	u.holds(u.weft(0, "runs", runs[0].ID, "--source"), "Sell tickets")
	u.await("the new file", func() bool { return strings.Contains(u.weft(0, "status"), "drafts/new") })
	drafts := "drafts/old active"
	if u.release == "1" { // which served no subfolder
		drafts = "drafts/old paused"
	}
	u.holds(strings.Join(strings.Fields(u.weft(0, "status")), " "), "monthly paused", drafts, "drafts/new active")
	u.holds(u.weft(0, "tokens", "add", "ines", "--role", "viewer"), "weft_")
	u.holds(u.weft(0, "preview", "workflows/monthly.toml", "summary", "--at", "2026-03-01T06:00:00Z"), "3.50 hours, 1 rejected on 2026-03-01")
	if hasLedger(u.folder) {
		u.holds(strings.Join(strings.Fields(u.weft(0, "tokens", "list")), " "), "dashboard token operator:finance")
		u.holds(u.weft(0, "activity", "--workflow", "monthly"), "pause")
		u.releaseLedger("ledger", "trigger", "ledger", "--wait")
	}
	if u.postgres == "" {
		u.holds(u.weft(0, "why", "workflows/nightly.toml", "report", "--run", runs[0].ID, "--row", "2", "--column", "text"), "line 3 of prices.csv")
	}
}

func hasLedger(folder string) bool {
	_, err := os.Stat(folder + "/workflows/ledger.toml")
	return err == nil
}

func (u user) runLedger(status int, entries, gate string, command []string) string {
	u.shell("workflows", "touch ledger.db")
	u.weft(0, "run", "workflows/fill.toml", "--fresh", "--param", "last="+entries)
	write(u.t, u.path("workflows/gate.csv"), gate)
	return u.weft(status, command...)
}

// holdLedger leaves a cursor with the rows that it remembers, shapes, and a hold on entries 3 and 4.
func (u user) holdLedger(command ...string) {
	u.runLedger(0, "2", "shut\nfalse\n", command)
	u.runLedger(1, "4", "shut\ntrue\n", command)
}

// releaseLedger starts with an empty table of copies, which then shows the rows that weft takes for new.
func (u user) releaseLedger(name string, command ...string) {
	u.holds(u.runLedger(1, "5", "shut\nfalse\n", command), "is held")
	u.weft(0, "release", name, "--skip")
	u.holds(u.runLedger(1, "5", "open\ntrue\n", command), `lost the column "shut"`)
	if copied := read(u.t, u.path("workflows/copied.csv")); copied != "id\n5\n" {
		u.t.Fatalf("it has copied\n%s", copied)
	}
}

// recordLocal keeps the two hidden folders under names that git does not ignore.
func (u user) recordLocal(into string) {
	u.holdLedger("run", "workflows/ledger.toml")
	into = must(filepath.Abs(into)) + "/local"
	u.shell("workflows", "rm .weft-state/.gitignore; mkdir "+into+"; cp -R .weft-state "+into+"/state; cp -R .weft-audit "+into+"/audit")
}

func (u user) carryOnLocally() {
	u.shell(".", "mv local/state workflows/.weft-state; mv local/audit workflows/.weft-audit")
	var recorded string
	for _, run := range must(filepath.Glob(u.path("workflows/.weft-audit/[a-z0-9]*"))) {
		recorded += u.weft(0, "preview", "workflows/ledger.toml", "entries", "--run", filepath.Base(run))
	}
	u.holds(recorded, "2026-03-01 09:31:00", "2026-03-01 09:34:00")
	u.releaseLedger("workflows/ledger.toml", "run", "workflows/ledger.toml")
}
