package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/access"
)

// tokenFor returns the header that sends a new token.
func (d *daemon) tokenFor(name, role string) []string {
	words := strings.Fields(d.weft(0, "tokens", "add", name, "--role", role))
	return []string{"Authorization", "Bearer " + words[len(words)-1]}
}

// open returns once the status is known, so it suits a stream too.
func (d *daemon) open(method, path, body string, header []string) *http.Response {
	request := must(http.NewRequestWithContext(d.t.Context(), method, d.url+path, strings.NewReader(body)))
	request.Header.Set(header[0], header[1])
	return must(d.client.Do(request))
}

const failing = `params.who = "private default"
nodes.rows = { type = "static-data", rows = [{ name = "a" }], operations = [{ type = "formula", formula = 'raise("error", concat("pri", "vate"))' }] }
nodes.save = { type = "write-file", from = "rows", path = "out.csv" }`

func TestEveryRouteWithEveryRole(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("finance/close", failing)
	d.workflow("hr/pay", failing)
	d.start()
	d.weft(1, "trigger", "hr/pay", "--wait")
	d.weft(1, "trigger", "finance/close", "--wait")
	run := d.runs("finance/close")[0].ID

	least := map[string]access.Role{}
	for role, routes := range map[access.Role]string{
		access.Viewer: `GET /me, GET /activity, GET /status, GET /catalog, GET /times, GET /events, GET /runs, GET /runs/{id}, GET /runs/{id}/events,
			GET /workflows, GET /workflows/{name}, GET /workflows/{name}/file, POST /workflows/{name}/draft`,
		access.Analyst: `GET /runs/{id}/log, POST /workflows/{name}/preview, POST /workflows/{name}/rows, POST /workflows/{name}/why,
			POST /workflows/{name}/changes, POST /workflows/{name}/columns, POST /workflows/{name}/onward,
			POST /workflows/{name}/lost, POST /workflows/{name}/lineage, POST /workflows/{name}/diff, DELETE /workflows/{name}/snapshots/{id}`,
		access.Operator: `POST /workflows/{name}/runs, POST /workflows/{name}/pause, POST /workflows/{name}/resume, POST /workflows/{name}/accept,
			POST /workflows/{name}/release, POST /workflows/{name}/backfill, POST /runs/{id}/cancel, POST /runs/{id}/retry`,
		access.Editor: `PUT /workflows/{name}/file, POST /workflows/{name}/file, DELETE /workflows/{name}/file, POST /workflows/{name}/rename,
			GET /workflows/{name}/folder, PUT /workflows/{name}/folder, GET /workflows/{name}/script, PUT /workflows/{name}/script`,
	} {
		for route := range strings.SplitSeq(routes, ",") {
			least[strings.TrimSpace(route)] = role
		}
	}
	var described struct{ Paths map[string]map[string]any }
	if err := json.Unmarshal([]byte(d.expect(200, "", "GET", "/api/v1/openapi.json", "", d.bearer()...)), &described); err != nil {
		t.Fatal(err)
	}
	var routes []string
	for path, methods := range described.Paths {
		for method := range methods {
			route := strings.ToUpper(method) + " " + strings.TrimPrefix(path, "/api/v1")
			if routes = append(routes, route); least[route] == "" {
				t.Errorf("this test does not know %s; say which role it takes", route)
			}
		}
	}
	if len(routes) != len(least) {
		t.Errorf("the daemon has %d routes, and this test knows %d", len(routes), len(least))
	}

	tokens := map[string][]string{}
	for _, role := range access.Roles {
		for _, folder := range []string{"", ":finance", ":hr"} {
			grant := string(role) + folder
			tokens[grant] = d.tokenFor(strings.ReplaceAll(grant, ":", "-"), grant)
			for _, route := range routes {
				method, path, _ := strings.Cut(strings.NewReplacer("{name}", "finance%2Fabsent", "{id}", run).Replace(route), " ")
				// The body suits no route, and there is no such workflow, so that an allowed request does little.
				response := d.open(method, "/api/v1"+path, `{"unknown": 1}`, tokens[grant])
				for response.Body.Close(); response.StatusCode == http.StatusTooManyRequests; response.Body.Close() {
					response = d.open(method, "/api/v1"+path, `{"unknown": 1}`, tokens[grant])
				}
				allowed := role.Includes(least[route]) && (folder != ":hr" || !strings.Contains(route, "{"))
				if status := response.StatusCode; (status != http.StatusForbidden) != allowed || status == http.StatusUnauthorized || status >= 500 {
					t.Errorf("%s gets %d for %s", grant, status, route)
				}
			}
		}
	}
	get := func(grant, path string) (reply string) {
		d.await("the rate limit to pass", func() bool {
			var status int
			status, reply = d.call("GET", path, "", tokens[grant]...)
			return status != http.StatusTooManyRequests
		})
		return reply
	}
	d.holds(get("viewer", "/metrics"), "weft_workers")
	d.holds(get("editor:hr", "/metrics"), "403")
	for _, path := range []string{"/api/v1/status", "/api/v1/workflows", "/api/v1/runs", "/api/v1/activity", "/api/v1/workflows/hr%2Fclos"} {
		if reply := get("analyst:hr", path); strings.Contains(reply, "finance") || !strings.Contains(reply, "hr/") {
			t.Errorf("%s gives %s", path, reply)
		}
	}
	for _, path := range []string{"/api/v1/status", "/api/v1/workflows", "/api/v1/runs", "/api/v1/runs/" + run, "/api/v1/runs/" + run + "/events"} {
		// A viewer may read a workflow's text, and that has the default.
		seen := func(grant string) string { return strings.ReplaceAll(get(grant, path), `who = \"private default`, "") }
		if d.holds(seen("analyst"), "private"); strings.Contains(seen("viewer"), "private") || !strings.Contains(seen("viewer"), "failedClosed") {
			t.Errorf("%s gives a viewer %s", path, seen("viewer"))
		}
	}
}

func TestOnlyAnEditorsUnsavedTextIsRunOrChecked(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("finance/close", oneRow)
	d.start()
	const at = "/api/v1/workflows/finance%2Fclose"
	operator, editor := d.tokenFor("olga", "operator"), d.tokenFor("ed", "editor:finance")
	draft := map[string]any{"text": "nodes.b = { type = 'static-data', rows = [{ n = 7 }] }", "node": "b"}
	d.expect(403, "editor", "POST", at+"/preview", asJSON(draft), operator...)
	d.expect(200, `"7"`, "POST", at+"/preview", asJSON(draft), editor...)
	d.expect(403, "", "POST", "/api/v1/workflows/finance%2F..%2Fother/preview", asJSON(draft), editor...)
	d.expect(403, "editor", "POST", at+"/columns", asJSON(map[string]any{"text": draft["text"]}), operator...)
	d.expect(403, "editor", "POST", at+"/changes", asJSON(map[string]any{"draft": draft["text"]}), operator...)
	d.expect(200, "", "POST", at+"/columns", asJSON(map[string]any{"text": oneRow}), operator...)
	unset := asJSON(map[string]any{"text": "params.a = '${secrets.NONE}'"})
	d.expect(200, `"remarks":[]`, "POST", at+"/draft", unset, operator...)
	d.expect(200, "is not set", "POST", at+"/draft", unset, editor...)

	d.expect(200, "", "PUT", "/api/v1/workflows/finance%2Feu%2Fnew/file", asJSON(map[string]any{"text": oneRow, "version": ""}), editor...)
	d.expect(202, "", "POST", "/api/v1/workflows/finance%2Feu%2Fnew/runs", "", operator...)
	d.expect(200, "", "POST", at+"/pause", "", operator...)
	d.weft(0, "accept", "finance/close")
	d.holds(strings.Join(strings.Fields(d.weft(0, "activity")), " "),
		"ed save finance/eu/new", "olga run finance/eu/new", "olga pause finance/close", "(command line) accept finance/close", "add-token - - ed, as editor:finance")
}

func TestARenameFollowsNamesInAFolderAndSparesAStepThatIsCalled(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("finance/load", oneRow)
	d.workflow("finance/close", "triggers.after = 'load'\nnodes.a = { type = 'workflow', file = 'step.toml' }")
	d.workflow("finance/step", oneRow)
	d.start()
	d.expect(409, "finance/close", "POST", "/api/v1/workflows/finance%2Fstep/rename", `{"name": "finance/other"}`, d.bearer()...)
	d.expect(200, "", "POST", "/api/v1/workflows/finance%2Fload/rename", `{"name": "finance/fetch"}`, d.bearer()...)
	d.expect(200, `"after":[{"workflow":"finance/fetch"`, "GET", "/api/v1/workflows/finance%2Fclose", "", d.bearer()...)
	d.holds(d.weft(0, "activity", "--workflow", "finance/fetch"), "rename", "from finance/load")
}

func TestASessionEndsOnTheServer(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.start()
	signIn := func(with map[string]any) []string {
		response := d.open("POST", "/api/v1/signin", asJSON(with), []string{"Origin", d.url})
		defer response.Body.Close()
		cookie := response.Cookies()[0]
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || strings.Contains(string(must(io.ReadAll(response.Body))), cookie.Value) {
			t.Error(cookie)
		}
		return []string{"Cookie", cookie.Name + "=" + cookie.Value}
	}
	_, code, _ := strings.Cut(strings.TrimSpace(d.weft(0, "link", "--role", "viewer")), "#signin=")
	linked := signIn(map[string]any{"code": code})
	d.expect(200, `"viewer"`, "GET", "/api/v1/me", "", linked...)
	d.expect(204, "", "POST", "/api/v1/signout", "", linked...)
	d.expect(401, "", "GET", "/api/v1/me", "", linked...)

	token := strings.TrimPrefix(d.tokenFor("ines", "operator")[1], "Bearer ")
	session := signIn(map[string]any{"token": token})
	d.expect(403, "another origin", "POST", "/api/v1/workflows/price-trades/pause", "", append(session, "Origin", "http://localhost:1")...)
	if listed := d.weft(0, "tokens", "list"); !strings.Contains(listed, "session") || strings.Contains(listed+read(t, d.path("weft-data/weft.db-wal")), token) {
		t.Error(listed)
	}
	stream := d.open("GET", "/api/v1/events", "", session)
	defer stream.Body.Close()
	d.weft(0, "tokens", "revoke", "ines")
	d.expect(401, "", "GET", "/api/v1/me", "", session...)
	d.weft(0, "trigger", "price-trades")
	for lines := bufio.NewScanner(stream.Body); lines.Scan(); { // it ends, or the test does not
	}
	d.holds(d.weft(0, "activity", "--actor", "ines"), "sign-in", "with a token, as operator")
	d.holds(d.weft(2, "tokens", "add", "x", "--role", "veiwer"), `did you mean "viewer"`)
	d.holds(d.weft(2, "tokens", "add", "x", "--role", "viewer", "--expires", "2001-01-01"), "still to come")
}
