package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

const oneRow = `nodes.a = { type = "static-data", rows = [{ n = 1 }] }`

func asJSON(fields map[string]any) string {
	text, _ := json.Marshal(fields)
	return string(text)
}

func field(reply, name string) string {
	return regexp.MustCompile(`"` + name + `":\s*"(\w+)"`).FindStringSubmatch(reply)[1]
}

func TestASaveStaysInTheFolderAndOverwritesNothingUnseen(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	write(t, d.path("elsewhere.toml"), oneRow)
	if err := os.Symlink("../elsewhere.toml", d.path("examples/linked.toml")); err != nil {
		t.Fatal(err)
	}
	d.start()
	save := func(status int, says, name, text, version string) string {
		return d.expect(status, says, "PUT", "/api/v1/workflows/"+name+"/file", asJSON(map[string]any{"text": text, "version": version}), d.bearer()...)
	}
	for _, name := range []string{"..%2Felsewhere", "..%5Celsewhere", "env%2Fa", "a%2F%2Fb", ".hidden", "price-trades.test", "a%00"} {
		save(422, "cannot name a workflow", name, "", "")
		d.expect(422, "cannot name a workflow", "GET", "/api/v1/workflows/"+name+"/file", "", d.bearer()...)
	}
	save(422, "symbolic link", "linked", "", field(d.expect(200, "", "GET", "/api/v1/workflows/linked/file", "", d.bearer()...), "version"))
	if read(t, d.path("elsewhere.toml")) != oneRow {
		t.Error("a file outside the folder was written")
	}

	version := field(save(200, "", "new", oneRow, ""), "version")
	d.expect(200, `"runnable":true`, "GET", "/api/v1/workflows/new", "", d.bearer()...)
	save(409, "already", "new", "", "")
	d.workflow("new", oneRow+" # theirs")
	save(409, "has changed on disk", "new", oneRow+" # mine", version)
	d.awaitFile("new.toml", oneRow+" # theirs")
}

func TestANewWorkflowInheritsNoCursorFromADeletedOne(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.removeSchedules()
	d.start()
	const file = "/api/v1/workflows/counts/file"
	created := asJSON(map[string]any{"version": "", "text": `nodes.count = { type = "script", code = "function run(ctx) { return [{ n: ctx.state.n = (ctx.state.n ?? 0) + 1 }] }" }
nodes.save = { type = "write-file", from = "count", path = "count.csv" }`})
	for range 2 {
		d.expect(200, "", "PUT", file, created, d.bearer()...)
		d.weft(0, "trigger", "counts", "--wait")
		d.holds(read(t, d.path("examples/count.csv")), "n\n1\n")
		d.expect(200, "", "DELETE", file, "", d.bearer()...)
	}
	d.holds(d.weft(0, "runs"), "counts (until ")
}

func TestAReadOnlyDaemonTakesNoText(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.start("--read-only")
	const workflow = "/api/v1/workflows/price-trades"
	d.expect(403, "read-only", "PUT", workflow+"/file", `{"text": "", "version": ""}`, d.bearer()...)
	d.expect(403, "read-only", "POST", workflow+"/draft", `{"text": "", "edits": [{"op": "delete", "path": ["a"]}]}`, d.bearer()...)
	d.expect(403, "read-only", "POST", workflow+"/rows", asJSON(map[string]any{"text": oneRow, "node": "a"}), d.bearer()...)
	d.expect(403, "read-only", "POST", workflow+"/columns", asJSON(map[string]any{"text": oneRow}), d.bearer()...)
	d.expect(403, "read-only", "POST", workflow+"/rename", `{"name": "other"}`, d.bearer()...)
	d.expect(403, "read-only", "POST", workflow+"-2/file", `{"text": ""}`, d.bearer()...)
	d.expect(403, "read-only", "DELETE", workflow+"/file", "", d.bearer()...)
	d.expect(403, "read-only", "GET", workflow+"/folder", "", d.bearer()...)
	d.expect(403, "read-only", "PUT", workflow+"/folder?path=a.csv", "x", d.bearer()...)
	d.expect(403, "read-only", "GET", workflow+"/script?path=a.js", "", d.bearer()...)
	d.expect(200, `"remarks":[]`, "POST", workflow+"/draft", `{"text": "nodes.a = { type = 'script', file = 'absent.js' }"}`, d.bearer()...)
	d.expect(200, `"rowCount":5`, "POST", workflow+"/rows", `{"node": "report"}`, d.bearer()...)
}

func TestASnapshotKeepsItsRowsUntilItMakesRoom(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.removeSchedules()
	d.start()
	rows := func(status int, holds string, fields map[string]any) string {
		fields["node"] = "a"
		return d.expect(status, holds, "POST", "/api/v1/workflows/unsaved/rows", asJSON(fields), d.bearer()...)
	}
	var snapshots []string
	keep := func(n int) {
		write(t, d.path("examples/n.csv"), fmt.Sprintf("n\n9\n%d\n", n))
		draft := "nodes.a = { type = 'load-file', path = 'n.csv' }\nnodes.unfinished = { type = 'join' }"
		snapshots = append(snapshots, field(rows(200, `"rowCount":2`, map[string]any{"text": draft, "keep": true}), "snapshot"))
	}
	expectKept := func(n int) {
		t.Helper()
		rows(200, fmt.Sprintf(`"rows":[{"number":2,"cells":["%d"]}]`, n), map[string]any{"snapshot": snapshots[n], "offset": 1})
	}
	for n := range 16 {
		keep(n)
	}
	expectKept(0)
	keep(16)
	rows(410, "no longer kept", map[string]any{"snapshot": snapshots[1]})

	d.expect(204, "", "DELETE", "/api/v1/workflows/unsaved/snapshots/"+snapshots[16], "", d.bearer()...)
	rows(410, "no longer kept", map[string]any{"snapshot": snapshots[16]})
	keep(17)
	expectKept(2)
	d.await("a worker for each snapshot, and no other", func() bool { return len(d.workers()) == 16 })
	d.kill(d.workers()...)
	rows(410, "no longer kept", map[string]any{"snapshot": snapshots[2]})
}

func TestALinkSignsInAndShowsNoToken(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.start()
	token := strings.TrimPrefix(d.bearer()[1], "Bearer ")
	link, code, _ := strings.Cut(strings.TrimSpace(d.weft(0, "link")), "#signin=")
	if reply := d.expect(200, "editor", "POST", "/api/v1/signin", asJSON(map[string]any{"code": code})); strings.Contains(reply, token) {
		t.Error(reply)
	}
	d.expect(401, "", "POST", "/api/v1/signin", asJSON(map[string]any{"code": code}))
	d.expect(401, "", "GET", "/api/v1/status", "", "Authorization", "Bearer "+code)
	page := d.expect(200, "/assets/canvas.js", "GET", "/", "") + d.expect(200, "", "GET", "/assets/canvas.js", "")
	if !strings.Contains(d.log(), "url="+strings.TrimSuffix(link, "/")+" ") || strings.Contains(code+page+d.log(), token) {
		t.Error(link, d.log())
	}
}

func TestFilesBesideAWorkflowStayInItsFolder(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	write(t, d.path("outside.js"), "private")
	if err := os.Symlink("..", d.path("examples/up")); err != nil {
		t.Fatal(err)
	}
	d.start()
	const workflow = "/api/v1/workflows/price-trades"
	for path, says := range map[string]string{"../outside.js": "not in the workflow's folder", "up/outside.js": "symbolic link", ".hidden/a.js": "hidden"} {
		d.expect(422, says, "GET", workflow+"/script?path="+path, "", d.bearer()...)
		d.expect(422, says, "PUT", workflow+"/script?path="+path, `{"text": "", "version": ""}`, d.bearer()...)
		d.expect(422, says, "PUT", workflow+"/folder?replace=true&path="+path, "x", d.bearer()...)
		d.expect(422, says, "GET", workflow+"/folder?path="+path, "", d.bearer()...)
	}
	d.expect(422, "taken for a workflow", "PUT", workflow+"/folder?path=new.toml", oneRow, d.bearer()...)
	d.expect(200, "", "PUT", workflow+"/folder?path=in/a.csv", "n\n1\n", d.bearer()...)
	d.expect(409, "already", "PUT", workflow+"/folder?path=in/a.csv", "other", d.bearer()...)
	d.expect(422, "no .js or .ts", "GET", workflow+"/script?path=in/a.csv", "", d.bearer()...)
	d.expect(200, `[{"name":"a.csv","bytes":4}]`, "GET", workflow+"/folder?path=in", "", d.bearer()...)
}

func TestARetryHasTheDefaultsOfItsRun(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	text := func(params string) string {
		return params + "\n" + oneRow + `
nodes.b = { type = "write-file", from = "a", path = "retried.csv", merge = 'setProp("v", param("v")) setProp("l", join(param("l"), "+")) setProp("t", param("t"))' }`
	}
	d.workflow("retried", text(`params = { v = 1.10, l = ["a", "b"], t = "x", gone = 1 }`))
	d.start()
	id := field(d.expect(202, "", "POST", "/api/v1/workflows/retried/runs", "", d.bearer()...), "id")
	d.awaitFile("retried.csv", "n,v,l,t\n1,1.10,a+b,x\n")
	d.expect(200, `"status":"succeeded"`, "GET", "/api/v1/runs/"+id+"/events", "", d.bearer()...)
	version := field(d.expect(200, "", "GET", "/api/v1/workflows/retried/file", "", d.bearer()...), "version")
	d.expect(200, "", "PUT", "/api/v1/workflows/retried/file", asJSON(map[string]any{"text": text(`params = { v = 2.5, l = ["c"], t = 7 }`), "version": version}), d.bearer()...)
	d.expect(202, "", "POST", "/api/v1/runs/"+id+"/retry", "", d.bearer()...)
	d.awaitFile("retried.csv", "n,v,l,t\n1,1.10,a+b,7\n")
}
