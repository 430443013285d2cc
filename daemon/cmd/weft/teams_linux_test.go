package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/internal/testenv/pgtest"
)

const spreading = `nodes.customers = { type = "static-data", rows = [{ customer = "a", since = 2026-03-01 }, { customer = "b", since = 2026-03-02 }] }
nodes.each = { type = "workflow", from = "customers", file = "../lib/export.toml", per = "row", spread = true }
nodes.save = { type = "write-file", from = "each", merge = 'select("customer", "status")', path = "runs.csv" }`

func exporting(code string) string {
	return `params.customer = "none"
nodes.given.type = "trigger"
nodes.count = { type = "script", from = "given", code = "function run(ctx) { ` + code + `; ctx.state.n = (ctx.state.n ?? 0) + 1; return [{ n: ctx.state.n }] }" }
nodes.save = { type = "write-file", from = "count", path = "${params.customer}.csv" }
nodes.next = { type = "write-file", from = "given", merge = 'setProp("since", addDays(since, 1)) select("since")', path = "${params.customer}-next.csv" }`
}

func TestSpreadRunsNeedNoSecondWorker(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("sales/all", spreading)
	d.workflow("lib/export", exporting(""))
	d.start("--workers", "1", "--drain", "0s")
	d.weft(0, "trigger", "sales/all", "--wait")
	d.awaitFile("sales/runs.csv", "customer,status\na,succeeded\nb,succeeded\n")
	d.awaitFile("lib/b-next.csv", "since\n2026-03-03\n")

	replaceStep := func(code string) {
		before := strings.Count(d.log(), "no schedule workflow=lib/export")
		d.workflow("lib/export", exporting(code))
		d.await("the step's new version", func() bool { return strings.Count(d.log(), "no schedule workflow=lib/export") > before })
	}
	replaceStep("if (ctx.params.customer == 'b') throw new Error('no such customer')")
	d.holds(d.weft(1, "trigger", "sales/all", "--wait"), "row 2: run ", "of ../lib/export.toml failed", `node "count"`, "no such customer")
	d.awaitFile("lib/a.csv", "n\n2\n")
	d.awaitFile("lib/b.csv", "n\n1\n")

	// A caller that is interrupted takes up the runs that it has made, and cancelling it ends them.
	replaceStep("for (;;);")
	id := strings.TrimSpace(d.weft(0, "trigger", "sales/all"))
	d.await("a run to go", func() bool { return count(d.runs("lib/export"), store.Running) == 1 })
	if err := d.stop(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	d.start("--workers", "2")
	d.await("the caller to wait again", func() bool { return strings.Count(d.weft(0, "logs", id), "waiting for 2 runs") == 2 })
	d.weft(0, "cancel", id)
	d.await("its runs to be cancelled", func() bool { return count(d.runs("lib/export"), store.Cancelled) == 2 })
	if runs := d.runs("lib/export"); len(runs) != 6 || runs[5].Cause != id || runs[5].StartedBy != store.ByCall {
		t.Errorf("%+v", runs)
	}
}

func TestSpreadRunsAndTokensReachEveryDaemonOfAStore(t *testing.T) {
	t.Parallel()
	first, second, database := newDaemon(t), newDaemon(t), pgtest.ForTest(t).URL
	var arrived atomic.Int32
	both := make(chan struct{})
	meeting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if arrived.Add(1) == 2 {
			close(both)
		}
		select {
		case <-both:
		case <-r.Context().Done():
		}
		_, _ = io.WriteString(w, "[]")
	}))
	defer meeting.Close()
	for _, d := range []*daemon{first, second} {
		write(t, d.path("config.toml"), "workflows = 'examples/ours'\nworkers = 1\nstore = '"+database+"'")
		d.workflow("ours/sales/all", spreading)
		d.workflow("ours/lib/export", "timeout = '1m'\nparams.customer = 'none'\nnodes.meet = { type = 'http', url = '"+meeting.URL+"' }")
		d.start()
	}
	first.weft(0, "trigger", "sales/all", "--wait")
	if runs := first.runs("lib/export"); len(runs) != 2 || runs[0].Worker == runs[1].Worker {
		t.Errorf("%+v", runs)
	}
	token := first.tokenFor("ines", "viewer")
	second.expect(200, `"ines"`, "GET", "/api/v1/me", "", token...)
	first.weft(0, "tokens", "revoke", "ines")
	second.expect(401, "", "GET", "/api/v1/me", "", token...)
	first.holds(first.weft(1, "serve", "--listen", "127.0.0.1:0", "--env", "prod"), "give each environment a store of its own")
}

func TestSubfoldersEnvironmentsDeadlinesAndTraces(t *testing.T) {
	t.Parallel()
	var traces atomic.Pointer[string]
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body := string(must(io.ReadAll(r.Body))); strings.Contains(body, "finance/load") {
			traces.Store(&body)
		}
	}))
	defer collector.Close()
	d := newDaemon(t)
	d.env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL}
	write(t, d.path("config.toml"), "workflows = 'examples/ours'\nenv = 'prod'\nalert = 'page'")
	d.workflow("ours/env/prod", `to = "prod"`)
	d.workflow("ours/page", `nodes.given.type = "trigger"
nodes.save = { type = "write-file", from = "given", merge = 'select("workflow", "status", "code")', path = "paged.csv" }`)
	d.workflow("ours/finance/load", `schedule.deadline = "1s"
triggers.file = { path = "inbox/*.csv", settle = "0s" }
params.to = "dev"
nodes.given.type = "trigger"
nodes.cleaned = { type = "workflow", from = "given", file = "../lib/clean.toml" }
nodes.save = { type = "write-file", from = "cleaned", path = "${params.to}.csv" }`)
	d.workflow("ours/finance/close", "triggers.after = 'load'\nnodes.a = { type = 'static-data', rows = [{ n = 1 }] }")
	d.workflow("ours/finance/inbox/dropped", "nodes.a = { type = 'static-data', rows = [{ n = 1 }] }")
	step := "output = 'names'\nnodes.given.type = 'trigger'\nnodes.names = { type = 'formula', from = 'given', formula = 'select(\"name\")' }"
	d.workflow("ours/lib/clean", step)
	d.start()
	d.awaitFile("ours/paged.csv", "workflow,status,code\nfinance/load,late,deadline\n")
	status := d.weft(0, "status")
	if d.holds(strings.Join(strings.Fields(status), " "), "finance/load late", "lib/clean step"); strings.Contains(status, "dropped") || strings.Contains(status, "prod") {
		t.Error(status)
	}

	write(t, d.path("examples/ours/finance/inbox/a.csv"), "n\n1\n")
	d.awaitFile("ours/finance/prod.csv", "name\na.csv\n")
	d.await("the run after it", func() bool {
		return slices.ContainsFunc(d.runs("finance/close"), func(run store.Run) bool { return run.Status == store.Succeeded && run.Env == "prod" })
	})
	d.await("its trace", func() bool { return traces.Load() != nil })
	d.holds(*traces.Load(), "cleaned/names", "weft.node.rows_out", "prod")

	d.workflow("ours/lib/clean", step+"\noops")
	d.await("its caller to be checked again", func() bool { return strings.Contains(d.log(), "last good version stays workflow=finance/load") })
}
