package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestStateAdvancesOnlyWithTheRun(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	if err := os.Remove(d.path("examples/price-trades.toml")); err != nil {
		t.Fatal(err)
	}
	d.workflow("cursor", `
params.to = "cursor.csv"
nodes.posted.type = "trigger"
nodes.save = { type = "write-file", from = "next", path = "${params.to}" }
[nodes.next]
type = "script"
from = "posted"
code = """
function run(ctx) {
  ctx.state.id = (ctx.state.id ?? 9007199254740992n) + BigInt(ctx.rows[0]?.step ?? 1)
  if (ctx.rows[0]?.pad) ctx.state.pad = "x".repeat(ctx.rows[0].pad)
  return [{ id: ctx.state.id, first: ctx.run.lastSuccessAt === "1970-01-01T00:00:00Z" }]
}
"""`)
	write(t, d.path("step.json"), `{"step": 2}`)
	write(t, d.path("pad.json"), `{"pad": 70000}`)
	expect := func(want string, flags ...string) {
		t.Helper()
		d.weft(0, append([]string{"trigger", "cursor", "--wait"}, flags...)...)
		if got := read(t, d.path("examples/cursor.csv")); got != "id,first\n"+want+"\n" {
			t.Fatalf("got %q, want %s", got, want)
		}
	}
	d.start()
	expect("9007199254740993,true")
	expect("9007199254740995,false", "--trigger", "step.json")

	// A file cannot be a folder, so the sink fails.
	d.weft(1, "trigger", "cursor", "--wait", "--param", "to=cursor.csv/under.csv")
	if log := d.weft(1, "trigger", "cursor", "--wait", "--trigger", "pad.json"); !strings.Contains(log, "may be at most 64") {
		t.Error(log)
	}
	if err := d.stop(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	d.start()
	expect("9007199254740996,false")

	d.weft(0, "reset", "cursor")
	expect("9007199254740993,true")
}

func TestRowsThatASinkHasTakenHoldTheWorkflow(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("told", `
nodes.failure.type = "trigger"
nodes.save = { type = "write-file", from = "failure", path = "told.csv" }`)
	d.workflow("copy", `
alert = "told"
params = { to = "seen.csv", wait = false }
nodes.new = { type = "sql-query", url = "sqlite:from.db", query = "SELECT * FROM t WHERE id > :cursor", cursor = { column = "id", start = 0 } }
nodes.copy = { type = "sql-write", from = "new", url = "sqlite:to.db", table = "t", create = true }
nodes.seen = { type = "write-file", from = "new", path = "${params.to}" }
nodes.wait = { type = "script", from = "copy", when = 'param("wait")', code = "function run() { console.log('waiting'); for (;;); }" }`)
	write(t, d.path("fill.toml"), `
params.id = 0
nodes.row = { type = "static-data", csv = "id\n${params.id}" }
nodes.save = { type = "sql-write", from = "row", url = "sqlite:examples/from.db", table = "t", create = true }`)
	write(t, d.path("read.toml"), `
nodes.ids = { type = "sql-query", url = "sqlite:examples/to.db", query = "SELECT group_concat(id, ' ') AS ids FROM t" }
nodes.save = { type = "write-file", from = "ids", path = "ids.csv" }`)
	copied := func(want string) {
		t.Helper()
		d.weft(0, "run", "read.toml")
		if read(t, d.path("ids.csv")) != "ids\n"+want+"\n" {
			t.Fatalf("got %q, want %s", read(t, d.path("ids.csv")), want)
		}
	}
	told := func(part string) {
		t.Helper()
		d.await("an alert with "+part, func() bool {
			text, _ := os.ReadFile(d.path("examples/told.csv"))
			return strings.Contains(string(text), part)
		})
	}
	const nowhere = "to=from.db/under.csv"
	d.weft(0, "run", "fill.toml", "--param", "id=1")
	d.start()
	d.weft(1, "trigger", "copy", "--wait", "--param", nowhere)
	told("the workflow is held")
	d.holds(d.weft(1, "trigger", "copy", "--wait"), "weft release copy --skip")
	d.holds(d.weft(0, "status"), "held")
	copied("1")
	d.expect(200, `"name":"copy"`, "POST", "/api/v1/workflows/copy/release", `{"rows": "skip"}`, d.bearer()...)
	d.expect(409, "not held", "POST", "/api/v1/workflows/copy/release", `{"rows": "skip"}`, d.bearer()...)
	d.weft(0, "trigger", "copy", "--wait")
	copied("1")

	// A crash holds it too, and a forced retry asks for the rows again.
	d.weft(0, "run", "fill.toml", "--param", "id=2")
	d.weft(0, "trigger", "copy", "--param", "wait=true")
	d.await("the append", func() bool { return strings.Contains(d.log(), "waiting") })
	_ = d.stop(syscall.SIGKILL)
	d.start()
	told("outcomeUnknown")
	d.weft(1, "trigger", "copy", "--wait")
	copied("1 2")
	d.weft(0, "release", "examples/copy.toml", "--skip")

	d.weft(0, "run", "fill.toml", "--param", "id=3")
	d.weft(1, "trigger", "copy", "--wait", "--param", nowhere)
	runs := d.runs("copy")
	d.weft(1, "retry", runs[len(runs)-1].ID, "--force", "--wait")
	copied("1 2 3 3")
}

func TestTheDaemonRemembersShapes(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("load", `nodes.t = { type = "load-file", path = "t.csv" }`)
	runOn := func(status int, csv string) string {
		write(t, d.path("examples/t.csv"), csv)
		return d.weft(status, "trigger", "load", "--wait")
	}
	d.start()
	runOn(0, "a\n1\n")
	d.holds(runOn(1, "b\n1\n"), "weft accept load")
	d.expect(200, `"hasNewShape":true`, "GET", "/api/v1/workflows/load", "", d.bearer()...)
	d.expect(200, `"nodes":["t"]`, "POST", "/api/v1/workflows/load/accept", "", d.bearer()...)
	runOn(0, "b\n1\n")
	runOn(1, "c\n1\n")
	d.holds(d.weft(0, "accept", "load"), `accepted the new shape of "t"`)
	runOn(0, "c\n1\n")
	d.weft(0, "reset", "load")
	runOn(0, "d\n1\n")
}
