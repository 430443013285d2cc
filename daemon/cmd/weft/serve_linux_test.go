package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/worker"
)

// daemon is weft serve, in a copy of the repository's examples and with its example config.
type daemon struct {
	t      *testing.T
	folder string
	cmd    *exec.Cmd
	url    string
	client *http.Client
	env    []string // beside this process's own
}

func newDaemon(t *testing.T) *daemon {
	d := &daemon{t: t, folder: t.TempDir(), client: http.DefaultClient}
	write(t, filepath.Join(d.folder, "config.toml"), read(t, repository+"/config.example.toml"))
	if err := os.CopyFS(filepath.Join(d.folder, "examples"), os.DirFS(repository+"/examples")); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d *daemon) path(name string) string { return filepath.Join(d.folder, name) }

func (d *daemon) workflow(name, text string) { write(d.t, d.path("examples/"+name+".toml"), text) }

// start returns once the daemon has read its workflows.
func (d *daemon) start(flags ...string) {
	log, err := os.OpenFile(filepath.Join(d.folder, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		d.t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command("weft", append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Env = append(cmd.Environ(), d.env...)
	earlier := len(d.log())
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = d.folder, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		d.t.Fatal(err)
	}
	d.cmd = cmd
	d.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	d.await("the start", func() bool { return strings.Contains(d.log()[earlier:], "serving") })
	d.url = regexp.MustCompile(`https?://[\d.:]+`).FindString(d.log()[earlier:])
}

func (d *daemon) signal(signal os.Signal) {
	if err := d.cmd.Process.Signal(signal); err != nil {
		d.t.Fatal(err)
	}
}

func (d *daemon) stop(signal os.Signal) error {
	d.signal(signal)
	return d.cmd.Wait()
}

// weft runs a command beside the daemon, and returns all that it printed.
func (d *daemon) weft(status int, args ...string) string {
	d.t.Helper()
	command := exec.Command("weft", args...)
	command.Dir = d.folder
	output, err := command.CombinedOutput()
	if exitStatus(err) != status {
		d.t.Fatalf("weft %v: %v\n%s", args, err, output)
	}
	return string(output)
}

func (d *daemon) awaitFile(name, content string) {
	d.t.Helper()
	d.await(name+" to hold "+content, func() bool { got, _ := os.ReadFile(d.path("examples/" + name)); return string(got) == content })
}

// await has a deadline only so that a fault is reported rather than waited on.
func (d *daemon) await(what string, done func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Fatalf("gave up waiting for %s\n%s", what, d.log())
		}
	}
}

func (d *daemon) log() string { return read(d.t, filepath.Join(d.folder, "log")) }

// runs returns a workflow's runs, the earliest first.
func (d *daemon) runs(workflow string) []store.Run {
	var runs []store.Run
	if err := json.Unmarshal([]byte(d.weft(0, "runs", "--json", "--workflow", workflow)), &runs); err != nil {
		d.t.Fatal(err)
	}
	slices.Reverse(runs)
	return runs
}

func count(runs []store.Run, status string) int {
	return len(slices.DeleteFunc(slices.Clone(runs), func(run store.Run) bool { return run.Status != status }))
}

func children(process string) (found []string) {
	lists, _ := filepath.Glob(process + "/task/*/children")
	for _, list := range lists {
		ids, _ := os.ReadFile(list)
		for _, id := range strings.Fields(string(ids)) {
			found = append(found, "/proc/"+id)
		}
	}
	return found
}

func (d *daemon) process() string { return fmt.Sprint("/proc/", d.cmd.Process.Pid) }

// workers returns the /proc folders of the daemon's worker processes.
func (d *daemon) workers() []string {
	return slices.DeleteFunc(children(d.process()), func(child string) bool { return !isWorker(child) })
}

func isWorker(process string) bool {
	arguments, _ := os.ReadFile(process + "/cmdline")
	return strings.Contains(string(arguments), worker.Argument)
}

// plugins returns the /proc folders of the workers' children that serve a type.
func (d *daemon) plugins(typ string) (found []string) {
	for _, process := range d.workers() {
		found = append(found, slices.DeleteFunc(children(process), func(child string) bool { return !isPlugin(child, typ) })...)
	}
	return found
}

func isPlugin(process, typ string) bool {
	arguments, _ := os.ReadFile(process + "/cmdline")
	return strings.Contains(string(arguments), pluginArgument+"\x00"+typ)
}

func TestServeRunsTheExampleAgainAndAgain(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	example := filepath.Join(d.folder, "examples/price-trades.toml")
	write(t, example, strings.Replace(read(t, example), `"@every 10s"`, `"@every 1s"`+"\ncatchUp = 'all'", 1))
	write(t, filepath.Join(d.folder, "examples/broken.toml"), "nodes.a.type = 'nonsense'")
	d.start()
	d.await("three runs", func() bool { return count(d.runs("price-trades"), store.Succeeded) >= 3 })

	second := exec.Command("weft", "serve", "--listen", "127.0.0.1:0")
	second.Dir = d.folder
	if output, err := second.CombinedOutput(); exitStatus(err) != 1 || !strings.Contains(string(output), "another weft is serving") {
		t.Errorf("a second daemon: %v\n%s", err, output)
	}
	if err := d.stop(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	time.Sleep(2 * time.Second)
	restarted := time.Now()
	d.start()
	d.await("a run after the restart", func() bool {
		return slices.ContainsFunc(d.runs("price-trades"), func(run store.Run) bool { return run.Status == store.Succeeded && run.ScheduledAt.After(restarted) })
	})
	runs := d.runs("price-trades")
	for i := 1; i < len(runs); i++ {
		if runs[i].ScheduledAt.Sub(runs[i-1].ScheduledAt) != time.Second || runs[i].Status == store.Failed {
			t.Errorf("%+v follows %+v", runs[i], runs[i-1])
		}
	}
	if log := d.log(); !strings.Contains(log, "MULTI-SOURCE DRAIN") || !strings.Contains(log, `no node type "nonsense"`) {
		t.Error(log)
	}
	if !strings.HasPrefix(read(t, filepath.Join(d.folder, "examples/out/priced-trades.csv")), "trade,") {
		t.Error("the result was not written")
	}
}

func TestNoWorkerOrPluginOutlivesTheDaemon(t *testing.T) {
	// SIGTERM gives the run time to finish. After SIGKILL it starts again.
	for signal, attempts := range map[syscall.Signal]int{syscall.SIGTERM: 1, syscall.SIGKILL: 2} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			d := newDaemon(t)
			write(t, filepath.Join(d.folder, "examples/slow.toml"), `schedule = { cron = "@every 1s", overlap = "skip" }
nodes.work = { type = "script", code = "function run() { for (const end = Date.now() + 5000; Date.now() < end; ); return [{ n: 1 }] }" }
nodes.save = { type = "write-file", from = "work", path = "slow.csv" }`)
			d.start()
			var plugins []string
			d.await("both plugins, and a time skipped meanwhile", func() bool {
				plugins = append(d.plugins("script"), d.plugins("write-file")...)
				return len(plugins) >= 2 && count(d.runs("slow"), store.Skipped) > 0
			})
			plugins = append(plugins, d.workers()...)
			if err := d.stop(signal); (err == nil) != (signal == syscall.SIGTERM) {
				t.Errorf("the daemon ended with %v", err)
			}
			d.await("the plugins to end", func() bool {
				return !slices.ContainsFunc(plugins, func(process string) bool { return isPlugin(process, "") || isWorker(process) })
			})
			written, _ := filepath.Glob(filepath.Join(d.folder, "examples/*slow.csv*"))
			if (len(written) == 1) != (attempts == 1) {
				t.Errorf("it left %v", written)
			}
			d.start()
			d.await("the first run to succeed", func() bool { return d.runs("slow")[0].Status == store.Succeeded })
			if first := d.runs("slow")[0]; first.Attempts != attempts {
				t.Errorf("%+v", first)
			}
		})
	}
}

func TestAnEffectIsNotRepeatedAfterACrashAndMissedTimesAreShown(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.script("weft-plugins/weft-plugin-unruly", "exec weft-plugin-unruly")
	write(t, filepath.Join(d.folder, "examples/send.toml"), `schedule = { cron = "@every 1s", overlap = "skip", catchUp = "none" }
nodes.mail = { type = "unruly", then = "act" }`)
	d.start()
	d.await("the effect to begin", func() bool { return strings.Contains(d.log(), "half sent") })
	_ = d.stop(syscall.SIGKILL)
	time.Sleep(3 * time.Second)
	d.start()
	d.await("the missed times", func() bool { return count(d.runs("send"), store.Missed) == 1 })
	if first := d.runs("send")[0]; first.Code != "outcomeUnknown" || !strings.Contains(first.Message, `"mail"`) || first.Attempts != 1 {
		t.Errorf("%+v", first)
	}
}

func TestEditsTakeEffectAndABrokenOneLeavesTheLastGoodVersion(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	path, out := filepath.Join(d.folder, "examples/live.toml"), filepath.Join(d.folder, "examples/live.csv")
	version := func(cron string, n int) string {
		return fmt.Sprintf("schedule.cron = %q\nnodes.a = { type = 'static-data', rows = [{ n = %d }] }\nnodes.b = { type = 'write-file', from = 'a', path = 'live.csv' }", cron, n)
	}
	awaitOutput := func(want string) {
		t.Helper()
		_ = os.Remove(out)
		d.awaitFile("live.csv", want)
	}
	d.start()
	write(t, path, version("@yearly", 1))
	d.await("the new file", func() bool { return strings.Contains(d.log(), "scheduled workflow=live") })
	write(t, path, version("@every 1s", 2))
	awaitOutput("n\n2\n")

	write(t, path, version("@every 1s", 3)+"\noops")
	d.await("the mistake", func() bool { return strings.Contains(d.log(), "its last good version stays") })
	awaitOutput("n\n2\n")
	if err := d.stop(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	d.start()
	awaitOutput("n\n2\n")

	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	d.await("the removal", func() bool { return strings.Contains(d.log(), "removed workflow=live") })
	before := len(d.runs("live"))
	time.Sleep(2 * time.Second)
	if after := len(d.runs("live")); after != before {
		t.Errorf("%d runs were made after the file was removed", after-before)
	}
}
