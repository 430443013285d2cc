package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/authoring/conformance"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/internal/testenv/standin"
)

// script writes an executable shell script.
func (d *daemon) script(name, text string) {
	write(d.t, d.path(name), "#!/bin/sh\n"+text)
	if err := os.Chmod(d.path(name), 0o755); err != nil {
		d.t.Fatal(err)
	}
}

func (d *daemon) shell(folder, commands string) string {
	d.t.Helper()
	shell := exec.Command("sh", "-ec", commands)
	shell.Dir = d.path(folder)
	output, err := shell.CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s: %v\n%s", commands, err, output)
	}
	return string(output)
}

func TestAMisbehavingPluginCommitsNothingAndLeavesNoProcess(t *testing.T) {
	for fault, message := range map[string]string{
		"unruly quit": "ended before it was done (exit status 0)", "unruly panic": "panic: it all went wrong",
		"unruly freeze": "stopped answering", "unruly hang": "timeout of 1s", "unruly change": "were announced",
		"unruly flood": "printed more than 16MiB", "garbled noise": "malformed batch", "garbled columns": "cannot hold the text",
		"garbled text": "not UTF-8", "garbled unended": "without ending port",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			d := newDaemon(t)
			typ, how, _ := strings.Cut(fault, " ")
			d.script("plugins/weft-plugin-bad", fmt.Sprintf("sleep 600 >/dev/null 2>&1 &\necho $$ $! >>%s\necho first words >&2\nexec weft-plugin-%s", d.path("pids"), fault))
			settings := map[string]string{"unruly": fmt.Sprintf(", then = %q", how)}[typ] + map[string]string{"hang": `, timeout = "1s"`}[how]
			write(t, d.path("flow.toml"), fmt.Sprintf("nodes.a = { type = %q%s }\nnodes.b = { type = 'write-file', from = 'a', path = 'out.csv' }", typ, settings))
			write(t, d.path("out.csv"), "old")
			output := d.weft(1, "run", "flow.toml", "--plugins", "plugins")
			if d.holds(output, message); how != "hang" && how != "change" && how != "flood" {
				d.holds(output, "first words")
			}
			if read(t, d.path("out.csv")) != "old" {
				t.Error("the target changed")
			}
			for _, pid := range strings.Fields(read(t, d.path("pids"))) {
				d.await("process "+pid+" to end", func() bool { arguments, _ := os.ReadFile("/proc/" + pid + "/cmdline"); return len(arguments) == 0 })
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	for _, fault := range []string{"version", "chatty", "spec", "none"} {
		d.script("weft-plugins/weft-plugin-"+fault, "exec weft-plugin-garbled "+fault)
	}
	d.holds(d.weft(0, "plugins", "list"), "speaks version 2 of the plugin protocol", `printed "hello" in place of`, `cannot be named "from"`, "\ngarbled ")
	d.script("weft-plugins/weft-plugin-twin", "exec weft-plugin-garbled none")
	d.holds(d.weft(2, "plugins", "describe", "garbled"), "also claimed by weft-plugin-twin", "also claimed by weft-plugin-none")
	d.shell("weft-plugins", "chmod o+w weft-plugin-twin")
	d.holds(d.weft(0, "plugins", "describe", "garbled"), "anyone may write to it", "It is a source")
	d.shell("weft-plugins", "chmod o+w .")
	d.holds(d.weft(2, "plugins", "describe", "garbled"), "anyone may replace it")
}

func TestAnInstalledPluginIsStartedOnlyToRunAndARunningDaemonFindsIt(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("new", "schedule.cron = '@every 1s'\nnodes.a.type = 'unruly'")
	d.start()
	content := "#!/bin/sh\necho >>" + d.path("starts") + "\nexec weft-plugin-unruly"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, content) }))
	defer server.Close()
	url, checksum := server.URL+"/v1/unruly?signature=1", fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	d.holds(d.weft(2, "plugins", "install", url), "a URL needs it")
	d.holds(d.weft(1, "plugins", "install", url, "--sha256", strings.Repeat("0", 64)), "its SHA-256 is "+checksum)
	if left, _ := os.ReadDir(d.path("weft-plugins")); len(left) > 0 {
		t.Fatal(left)
	}
	d.holds(d.weft(0, "plugins", "install", url, "--sha256", checksum, "--plugins", "aside"), "weft-plugin-unruly", "unruly (source)")
	d.weft(0, "check", "examples/new.toml", "--plugins", "aside")
	d.holds(d.weft(0, "schema", "--plugins", "aside"), `"const": "unruly"`)
	if starts := len(read(t, d.path("starts"))); starts != 1 {
		t.Errorf("it was started %d times", starts)
	}

	d.weft(0, "plugins", "install", "aside/weft-plugin-unruly")
	d.await("a run of it", func() bool { return count(d.runs("new"), store.Succeeded) > 0 })
	write(t, d.path("other"), content)
	d.holds(d.weft(1, "plugins", "install", "other"), "also claimed by weft-plugin-unruly")
}

func TestEveryBundledPluginConforms(t *testing.T) {
	anything := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, `[{"n": 1}]`)
	}))
	t.Cleanup(anything.Close)
	model := standin.NewModel(t, func(string, string) (string, string) { return "yes", "stop" })
	// Those whose examples name a server are given one of the test's.
	settings := map[string][]string{
		"http": {
			fmt.Sprintf("url = %q", anything.URL), fmt.Sprintf("url = %q\nper = 'row'", anything.URL), fmt.Sprintf("url = %q\nper = 'batch'", anything.URL),
		},
		"salesforce": {fmt.Sprintf("url = %q\nclientId = 'a'\nclientSecret = 'hush'\nquery = 'SELECT Id FROM Contact'", standin.NewSalesforce(t).URL)},
		"ai-prompt":  {fmt.Sprintf("url = %q\napiKey = 'hush'\nmodel = 'm'\nper = 'row'\nprompt = '{{ row.name }}'", model)},
		"message": {
			fmt.Sprintf("webhook = %q", anything.URL),
			fmt.Sprintf("email = { server = %q, security = 'none', from = 'a@example.com', to = ['b@example.com'] }\nattach = [{ name = 'a.csv' }]", standin.NewSMTP(t).Address),
		},
	}
	for _, plugin := range bundled {
		typ := plugin.define().Spec.Type
		if settings[typ] == nil {
			settings[typ] = []string{plugin.define().Spec.Example.Settings}
		}
		for _, text := range settings[typ] {
			t.Run(typ, func(t *testing.T) {
				t.Parallel()
				d := newDaemon(t)
				write(t, d.path("settings.toml"), text)
				d.holds(d.weft(0, "plugins", "test", typ, "--settings", "settings.toml"), "abort leaves nothing")
			})
		}
	}
}

func TestConformanceFindsEachFlaw(t *testing.T) {
	for flaw, check := range map[string]string{
		"unasked": "example", "brittle": "bad settings", "needsRows": "no rows", "lossy": "every type and null",
		"small": "a cell of 20 MB", "deaf": "cancellation", "litters": "abort leaves nothing",
	} {
		t.Run(flaw, func(t *testing.T) {
			t.Parallel()
			d := newDaemon(t)
			d.script("weft-plugin-flawed", "exec weft-plugin-unruly")
			write(t, d.path("settings.toml"), fmt.Sprintf("flaw = %q", flaw))
			var results []conformance.Result
			if err := json.Unmarshal([]byte(d.weft(1, "plugins", "test", "weft-plugin-flawed", "--type", "flawed", "--settings", "settings.toml", "--json")), &results); err != nil {
				t.Fatal(err)
			}
			for _, result := range results {
				if (result.Verdict == conformance.Failed) != (result.Check == check) && (flaw != "deaf" || result.Check != "abort leaves nothing") {
					t.Errorf("%+v", result)
				}
			}
		})
	}
}

func TestTheGoExample(t *testing.T) {
	t.Parallel()
	d, folder := newDaemon(t), "examples/plugins/go"
	d.shell(folder, `go mod edit -replace "github.com/weft/weft=$WEFT_CHECKOUT"; cp "$WEFT_CHECKOUT/go.sum" .; go mod tidy
		go test .; go build; weft plugins test ./weft-plugin-bank; weft run example.toml --plugins .`)
	d.holds(read(t, d.path(folder+"/out/unbooked.md")), "| --- |\n| P1 | GB82WEST12345698765432 | Ines \\| Co | GB |\n")
	imported := d.shell(folder, "go list -deps -test .")
	for _, unwanted := range []string{"weft/daemon", "weft/plugins", "goja", "sqlite", "pgx", "river", "cobra", "excelize", "minio", "parquet"} {
		if strings.Contains(strings.ReplaceAll(imported, "driver", ""), unwanted) {
			t.Errorf("the SDK pulls in %s", unwanted)
		}
	}
}

func TestTheNodeExample(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("npm"); err != nil && os.Getenv("WEFT_TEST_NO_SKIP") == "" {
		t.Skip("there is no Node here")
	}
	d, folder := newDaemon(t), "examples/plugins/node"
	if read(t, d.path(folder+"/plugin.proto")) != read(t, repository+"/sdk/proto/plugin.proto") {
		t.Error("its copy of plugin.proto is out of date")
	}
	d.shell(folder, "npm ci --omit=dev --no-audit --no-fund; weft plugins test ./weft-plugin-node; weft run example.toml --plugins .")
	files, _ := filepath.Glob(d.path(folder + "/inbox/*"))
	var want string
	for _, file := range files {
		want += fmt.Sprintf("%x\n", sha256.Sum256([]byte(filepath.Base(file))))
	}
	if got := read(t, d.path(folder+"/out/hashes.txt")); got != want || got == "" {
		t.Error(got)
	}
}
