package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/weft/weft/daemon/internal/store"
)

// hungry makes one row of about 1 GB.
func hungry() string {
	var formula strings.Builder
	for column := range 1000 {
		fmt.Fprintf(&formula, `setProp("c%d", padStart("", n, "x")) `, column)
	}
	return "nodes.a = { type = 'static-data', rows = [{ n = 1000000 }] }\nnodes.big = { type = 'formula', from = 'a', formula = '" + formula.String() + "' }" +
		"\nnodes.save = { type = 'write-file', from = 'big', path = 'big.csv' }"
}

// waiting returns a workflow that does not end until there is a file named go.
func (d *daemon) waiting() string {
	d.script("weft-plugins/weft-plugin-unruly", "cat; exec weft-plugin-unruly") // its input must not be the worker's
	return `nodes.a = { type = "unruly", then = "await" }`
}

func (d *daemon) signalAll(signal syscall.Signal, processes []string) {
	for _, process := range processes {
		if err := syscall.Kill(must(strconv.Atoi(filepath.Base(process))), signal); err != nil {
			d.t.Fatal(err)
		}
	}
}

// kill returns once the processes are gone.
func (d *daemon) kill(processes ...string) {
	d.signalAll(syscall.SIGKILL, processes)
	d.awaitGone(processes...)
}

func (d *daemon) awaitGone(processes ...string) {
	d.await("processes to end", func() bool {
		return !slices.ContainsFunc(processes, func(process string) bool { return isWorker(process) || isPlugin(process, "") })
	})
}

// removeSchedules leaves the daemon no worker but those that the test makes it start.
func (d *daemon) removeSchedules() {
	if err := os.Remove(d.path("examples/price-trades.toml")); err != nil {
		d.t.Fatal(err)
	}
}

func (d *daemon) peakMiB() int {
	return must(strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(read(d.t, d.process()+"/status"))[1])) >> 10
}

func (d *daemon) awaitEnd(name string) store.Run {
	d.await("the run to end", func() bool { return d.runs(name)[0].HasEnded() })
	return d.runs(name)[0]
}

func TestAHungryRunOrQuestionFailsAlone(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("hungry", "retry = { attempts = 3, delay = '10ms' }\n"+hungry())
	d.workflow("innocent", d.waiting())
	d.start("--memory", "64MiB", "--memory-limit", "256MiB", "--workers", "3")
	d.triggerAndAwaitStart("innocent")
	before := d.peakMiB()

	d.holds(d.weft(1, "trigger", "hungry", "--wait", "--json"), `"code": "outOfMemory"`, `"attempts": 1`, "more than 256MiB", "memoryLimit")
	d.expect(422, "outOfMemory", "POST", "/api/v1/workflows/hungry/preview", `{"node": "big"}`, d.bearer()...)
	d.expect(200, `"rowCount":1`, "POST", "/api/v1/workflows/hungry/preview", `{"node": "a"}`, d.bearer()...)

	write(t, d.path("examples/go"), "")
	if run := d.awaitEnd("innocent"); run.Status != store.Succeeded || run.Attempts != 1 {
		t.Errorf("%+v", run)
	}
	if after := d.peakMiB(); after > before+64 {
		t.Errorf("the daemon grew from %d to %d MiB", before, after)
	}
}

func TestAKilledRunFailsOnceAndAKilledIdleWorkerFailsNone(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.removeSchedules()
	d.workflow("slow", "retry = { attempts = 3, delay = '10ms' }\n"+endless)
	d.workflow("send", strings.Replace(d.waiting(), "await", "act", 1))
	d.workflow("quick", oneRow)
	d.start()

	d.triggerAndAwaitStart("slow")
	plugins := d.plugins("script")
	d.kill(d.workers()...)
	if run := d.awaitEnd("slow"); run.Code != "workerCrashed" || run.Attempts != 1 || !strings.Contains(run.Message, "signal: killed") || len(plugins) == 0 {
		t.Errorf("%+v, with the plugins %v", run, plugins)
	}
	d.awaitGone(plugins...)

	d.weft(0, "trigger", "send")
	d.await("the effect to begin", func() bool { return strings.Contains(d.log(), "half sent") })
	d.kill(d.workers()...)
	sent := d.awaitEnd("send")
	d.holds(sent.Message, `"a" had begun what cannot safely be repeated`)
	d.holds(d.weft(1, "retry", sent.ID), "force the retry")

	d.weft(0, "trigger", "quick", "--wait")
	d.kill(d.workers()...)
	d.holds(d.weft(0, "trigger", "quick", "--wait", "--json"), `"attempts": 1`)
	d.await("the idle worker to end", func() bool { return len(d.workers()) == 0 })
}

func TestAFrozenWorkerIsKilledOnceItsRunIsCancelled(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.removeSchedules()
	d.workflow("slow", d.waiting())
	d.start()
	id := d.triggerAndAwaitStart("slow")
	frozen := d.workers()
	d.signalAll(syscall.SIGSTOP, frozen)
	d.weft(0, "cancel", id)
	if run := d.awaitEnd("slow"); run.Status != store.Cancelled {
		t.Errorf("%+v", run)
	}
	d.awaitGone(frozen...)
}

func TestAnAnswerTooLargeForTheDaemonIsRefused(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	var formula strings.Builder
	for column := range 9 {
		fmt.Fprintf(&formula, `setProp("c%d", padStart("", n, "x")) `, column)
	}
	d.workflow("wide", "nodes.a = { type = 'static-data', rows = ["+strings.Repeat("{ n = 4000 }, ", 1000)+"] }\n"+
		"nodes.b = { type = 'formula', from = 'a', formula = '"+formula.String()+"' }")
	d.start()
	d.expect(422, "larger than 32MiB", "POST", "/api/v1/workflows/wide/rows", `{"node": "b", "limit": 1000}`, d.bearer()...)
	d.expect(200, `"rowCount":1000`, "POST", "/api/v1/workflows/wide/rows", `{"node": "b", "limit": 10}`, d.bearer()...)
}

func TestQuestionsDoNotWaitForEachOther(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.removeSchedules()
	d.workflow("slow", d.waiting())
	d.workflow("quick", oneRow)
	d.start()
	var slow sync.WaitGroup
	defer slow.Wait()
	defer write(t, d.path("examples/go"), "")
	askSlowly := func(count, total int) {
		for range count {
			slow.Go(func() {
				if status, reply := d.call("POST", "/api/v1/workflows/slow/rows", `{"node": "a"}`, d.bearer()...); status != http.StatusOK {
					t.Error(status, reply)
				}
			})
		}
		d.await("the slow questions to begin", func() bool {
			return len(slices.DeleteFunc(d.workers(), func(w string) bool { return len(children(w)) == 0 })) == total
		})
	}
	const quick = "/api/v1/workflows/quick/rows"
	askSlowly(7, 7)
	snapshot := field(d.expect(200, `"rowCount":1`, "POST", quick, `{"node": "a", "keep": true}`, d.bearer()...), "snapshot")
	askSlowly(1, 8)
	d.expect(429, "8 at once", "POST", quick, `{"node": "a"}`, d.bearer()...)
	d.expect(200, `"rowCount":1`, "POST", quick, asJSON(map[string]any{"node": "a", "snapshot": snapshot}), d.bearer()...)
	d.weft(0, "trigger", "quick", "--wait")
}

func TestCommandsAndRoutesAgree(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	write(t, d.path("secrets/KEY"), "hunter2")
	d.workflow("w", `audit = true
params = { key = "${secrets.KEY}", format = "csv", n = 1 }
nodes.a = { type = "static-data", rows = [{ id = 9007199254740993, note = "<b>" }, { id = 2 }] }
nodes.b = { type = "formula", from = "a", formula = 'setProp("n", param("n") * 1.50) filterRows(id > 2)' }
nodes.out = { type = "write-file", from = "b", path = "out.txt", format = "${params.format}" }`)
	d.start("--secrets", "secrets") // which the commands are not given
	const workflow = "/api/v1/workflows/w/"

	d.expect(422, "nonsense", "POST", workflow+"runs", `{"params": {"format": "nonsense"}}`, d.bearer()...)
	d.holds(d.weft(2, "trigger", "w", "--param", "format=nonsense"), "w.toml:5", "nonsense")
	if runs := d.runs("w"); len(runs) > 0 {
		t.Fatal(runs)
	}
	first, second := idOf(d.weft(0, "trigger", "w", "--wait", "--json")), idOf(d.weft(0, "trigger", "w", "--wait", "--json", "--param", "n=2"))
	d.expect(200, second, "GET", "/api/v1/runs/w", "", d.bearer()...)

	run, file := fmt.Sprintf(`{"run": %q`, first), " examples/w.toml --run "+first
	d.expect(422, "takes none", "POST", workflow+"preview", run+`, "node": "b", "params": {"n": 2}}`, d.bearer()...)
	d.holds(d.weft(2, strings.Fields("preview"+file+" b --param n=2")...), "takes none")
	d.expect(422, "not both", "POST", workflow+"why", run+`, "node": "b", "column": "n", "row": 1, "where": "id > 0"}`, d.bearer()...)
	d.expect(422, `is of the workflow \"w\"`, "POST", "/api/v1/workflows/price-trades/lineage", run+"}", d.bearer()...)

	for _, q := range []struct{ route, body, command string }{
		{"preview", run + `, "node": "b"}`, "preview" + file + " b"},
		{"why", run + `, "node": "b", "row": 1, "column": "n"}`, "why" + file + " b --row 1 --column n"},
		{"why", run + `, "node": "b", "row": 1, "column": "id"}`, "why" + file + " b --row 1 --column id"},
		{"lost", run + `, "node": "b", "where": "id==2"}`, "why" + file + " b --lost id==2"},
		{"lineage", run + "}", "lineage" + file},
		{"diff", fmt.Sprintf(`{"from": %q, "to": %q, "node": "b", "key": ["id"]}`, first, second), "diff " + first + " " + second + " b --key id"},
	} {
		routed, printed := d.expect(200, "", "POST", workflow+q.route, q.body, d.bearer()...), d.weft(0, strings.Fields(q.command+" --json")...)
		if !reflect.DeepEqual(exactJSON(t, routed), exactJSON(t, printed)) {
			t.Errorf("%s: the route gives\n%s\nand the command\n%s", q.route, routed, printed)
		}
	}
}

func exactJSON(t *testing.T, text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err, text)
	}
	return value
}

func TestAWorkflowThatFallsBehindSaysSo(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("slow", "schedule.cron = '@every 1s'\n"+d.waiting())
	d.start()
	says := func(state string) func() bool {
		return func() bool { return regexp.MustCompile(`slow +` + state).MatchString(d.weft(0, "status")) }
	}
	d.await("it to fall behind", says(`behind .* \d+ runs are waiting`))
	d.expect(200, `"behind":true`, "GET", "/api/v1/workflows", "", d.bearer()...)
	d.expect(200, `weft_workflow_behind{workflow="slow"} 1`, "GET", "/metrics", "", d.bearer()...)
	write(t, d.path("examples/go"), "")
	d.await("it to catch up", says("active"))
}
