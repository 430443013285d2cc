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
