package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/internal/testenv/pgtest"
)

const endless = `nodes.work = { type = "script", code = "function run() { console.log('under way'); for (;;); }" }`

func (d *daemon) holds(text string, parts ...string) {
	d.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.t.Fatalf("%q is not in\n%s", part, text)
		}
	}
}

func (d *daemon) triggerAndAwaitStart(name string) (id string) {
	id = idOf(d.weft(0, "trigger", name, "--json"))
	d.await("the run to be under way", func() bool { return strings.Contains(d.weft(0, "logs", id), "under way") })
	return id
}

func TestAFailedRunIsRetriedAlertsAndCanBeRunAgainOnceFixed(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	const text = `alert = "page"
retry = { attempts = 2, delay = "10ms" }
params.n = 1
nodes.read = { type = "load-file", path = "missing-${params.n}.csv" }`
	d.workflow("load", text)
	d.workflow("page", `nodes.why.type = "trigger"
nodes.save = { type = "write-file", from = "why", merge = 'select("workflow", "status", "code")', path = "page.csv" }`)
	d.workflow("report", `triggers.after = "load"
nodes.day = { type = "static-data", rows = [{ day = "${run.date}" }] }
nodes.save = { type = "write-file", from = "day", path = "report.csv" }`)
	d.start()
	d.holds(d.weft(2, "trigger", "load", "--param", "n=x"), "of type int")
	d.holds(d.weft(2, "trigger", "lod"), `did you mean "load"`)
	d.holds(d.weft(1, "trigger", "load", "--param", "n=7", "--at", "2026-03-02", "--wait"), "attempt 1 of 2 failed", "attempt=2", "run failed")
	failed := d.runs("load")[0].ID
	d.holds(d.weft(0, "runs", failed), "n = 7", "load-file", "missing-7.csv")
	d.awaitFile("page.csv", "workflow,status,code\nload,failed,fileNotFound\n")

	d.workflow("load", "params.n = 1\nnodes.read = { type = 'static-data', rows = [{ n = 1 }] }")
	d.await("the edit", func() bool { return strings.Count(d.log(), "no schedule workflow=load") == 2 })
	d.weft(0, "retry", failed, "--wait")
	d.awaitFile("report.csv", "day\n2026-03-02\n")
	if source := d.weft(0, "runs", failed, "--source"); source != text || len(d.runs("page")) != 1 {
		t.Error(source, d.runs("page"))
	}
	d.holds(d.weft(0, "status"), "up: ", "load ", "succeeded")
}

func TestCancelTimeoutAndDrain(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("endless", endless)
	d.workflow("bounded", "timeout = '100ms'\n"+endless)
	d.start("--drain", "0s")
	d.holds(d.weft(1, "trigger", "bounded", "--wait", "--json"), `"code": "timeout"`, "past its timeout of 100ms")

	id := d.triggerAndAwaitStart("endless")
	d.weft(0, "cancel", id)
	d.holds(d.weft(0, "logs", "-f", "--json", id), `"message":"it was cancelled while it ran"`)

	d.triggerAndAwaitStart("endless")
	if err := d.stop(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if runs := d.runs("endless"); runs[0].Status != store.Cancelled || runs[1].Status != store.Queued {
		t.Error(runs)
	}
}

func TestEachVersionOfAFileMakesOneRun(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("inbox", `triggers.file = { path = "inbox/*.csv", param = "file", settle = "0s" }
params.file = "sample.csv"
nodes.read = { type = "load-file", path = "${params.file}" }
nodes.save = { type = "write-file", from = "read", path = "latest.csv" }`)
	write(t, d.path("examples/inbox/.upload.csv"), "n\n0\n")
	write(t, d.path("examples/inbox/a [1].csv"), "n\n1\n")
	d.start()
	d.awaitFile("latest.csv", "n\n1\n")
	if err := d.stop(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	write(t, d.path("examples/inbox/B.CSV"), "n\n2\n")
	d.start()
	d.awaitFile("latest.csv", "n\n2\n")
	write(t, d.path("examples/inbox/a [1].csv"), "n\n33\n")
	d.awaitFile("latest.csv", "n\n33\n")
	if runs := d.runs("inbox"); len(runs) != 3 {
		t.Error(runs)
	}
}

func TestABackfillThroughTheDaemonIsInTheHistory(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("yearly", `schedule = { cron = "@yearly", timezone = "Asia/Tokyo" }
nodes.a = { type = "static-data", rows = [{ since = "${run.lastSuccessAt}" }] }
nodes.b = { type = "write-file", from = "a", path = "${run.date}.csv" }`)
	d.start()
	d.holds(d.weft(0, "backfill", "examples/yearly.toml", "--from", "2020-01-01", "--to", "2021-01-01", "--queue"), "queued 2 runs")
	d.awaitFile("2020-01-01.csv", "since\n2018-12-31T15:00:00Z\n")
	d.awaitFile("2021-01-01.csv", "since\n2019-12-31T15:00:00Z\n")
}

func TestAnotherDaemonTakesTheRunOfAFrozenOneWhichThenWritesNothing(t *testing.T) {
	t.Parallel()
	postgres := pgtest.ForTest(t)
	first, second := newDaemon(t), newDaemon(t)
	for _, d := range []*daemon{first, second} {
		write(t, d.path("config.toml"), "workflows = 'examples'\nstore = '"+postgres.URL+"'")
		// Only the first machine is slow. Each has its own folder, which shows who wrote.
		d.workflow("job", `nodes.work = { type = "script", file = "work.js" }
nodes.save = { type = "write-file", from = "work", path = "out.csv" }`)
	}
	write(t, first.path("examples/work.js"), "function run() { console.log('under way'); for (const end = Date.now() + 8000; Date.now() < end; ); return [{ n: 1 }] }")
	write(t, second.path("examples/work.js"), "function run() { return [{ n: 2 }] }")
	first.start()
	first.triggerAndAwaitStart("job")
	first.signal(syscall.SIGSTOP)
	second.start()
	postgres.Crash()
	second.await("the health check to fail", func() bool { status, _ := second.call("GET", "/healthz", ""); return status == 503 })
	if err := postgres.Start(); err != nil {
		t.Fatal(err)
	}
	second.await("the takeover", func() bool { return count(second.runs("job"), store.Succeeded) == 1 })
	first.signal(syscall.SIGCONT)
	first.await("the first to give up", func() bool { return strings.Contains(first.log(), "the run was taken from it") })
	_, err := os.Stat(first.path("examples/out.csv"))
	if runs := second.runs("job"); !os.IsNotExist(err) || len(runs) != 1 || runs[0].Attempts != 2 || read(t, second.path("examples/out.csv")) != "n\n2\n" {
		t.Error(err, runs)
	}
}
