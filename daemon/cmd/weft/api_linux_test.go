package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/weft/weft/daemon/internal/store"
)

// call takes headers as pairs of a name and a value.
func (d *daemon) call(method, path, body string, headers ...string) (int, string) {
	d.t.Helper()
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.url+path, strings.NewReader(body))
	if err != nil {
		d.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := d.client.Do(request)
	if err != nil {
		d.t.Fatal(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		d.t.Fatal(err)
	}
	return response.StatusCode, string(reply)
}

func (d *daemon) expect(status int, holds, method, path, body string, headers ...string) string {
	d.t.Helper()
	got, reply := d.call(method, path, body, headers...)
	if got != status || !strings.Contains(reply, holds) {
		d.t.Fatalf("%s %s: %d %s\nwant %d with %s", method, path, got, reply, status, holds)
	}
	return reply
}

func (d *daemon) bearer() []string {
	return []string{"Authorization", "Bearer " + strings.TrimSpace(read(d.t, d.path("weft-data/token")))}
}

func idOf(reply string) string {
	return regexp.MustCompile(`"id":\s*"(\w+)"`).FindStringSubmatch(reply)[1]
}

func TestOnlyTheTokenOpensTheAPI(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.start("--hosts", "weft.example.com")
	if stat, err := os.Stat(d.path("weft-data/token")); err != nil || stat.Mode() != 0o600 {
		t.Error(stat, err)
	}
	var described struct{ Paths map[string]map[string]any }
	if err := json.Unmarshal([]byte(d.expect(200, "", "GET", "/api/v1/openapi.json", "", d.bearer()...)), &described); err != nil || len(described.Paths) < 10 {
		t.Fatal(described, err)
	}
	for _, path := range []string{"/api/v1/openapi.json", "/api/v1/nothing", "/api/v1", "/metrics"} {
		described.Paths[path] = map[string]any{"get": nil}
	}
	for path, methods := range described.Paths {
		for method := range methods {
			d.expect(401, "", strings.ToUpper(method), path, "")
			d.expect(401, "", strings.ToUpper(method), path, "", "Authorization", "Bearer ")
		}
	}
	d.expect(200, "ok", "GET", "/healthz", "")
	d.expect(200, "ok", "GET", "/healthz", "", "Host", "WEFT.example.com:443", "Origin", "https://weft.example.com:443")
	for _, foreign := range [][]string{{"Host", "other.example.com"}, {"Host", "192.0.2.1"}, {"Origin", "http://localhost:1"}, {"Origin", "null"}} {
		d.expect(403, "", "GET", "/api/v1/runs", "", append(d.bearer(), foreign...)...)
	}
	d.expect(413, "", "POST", "/api/v1/workflows/price-trades/runs", strings.Repeat(" ", 4<<20+1), d.bearer()...)
	d.await("the rate limit", func() bool {
		for range 1000 {
			if status, _ := d.call("GET", "/hooks/any", ""); status == http.StatusTooManyRequests {
				return true
			}
		}
		return false
	})
}

func TestARunOverTheAPIKeepsToItsFolderAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	write(t, d.path("secrets/KEY"), "hunter2\n")
	write(t, d.path("examples/in/a.csv"), "n\n1\n")
	d.workflow("copy", `params = { file = "a.csv", key = "${secrets.KEY}", most = 5 }
nodes.read = { type = "load-file", path = "in/${params.file}" }
nodes.tell = { type = "script", from = "read", code = "function run(ctx) { console.log('key', ctx.params.key); ctx.raise('info', ctx.params.key); if (!ctx.params.most) throw ctx.params.key }" }`)
	d.workflow("broken", "params.n = 1\nnodes.a.type = 'none'")
	d.start("--secrets", "secrets", "--log", "json")
	token, runs := d.bearer(), "/api/v1/workflows/copy/runs"
	for _, body := range []string{"", `{"params": {"n": 2}}`} {
		d.expect(409, `workflow \"broken\" is invalid`, "POST", "/api/v1/workflows/broken/runs", body, token...)
	}
	d.expect(422, "out of its folder", "POST", runs, `{"params": {"file": "../../weft-data/token"}}`, token...)
	d.expect(422, "is of type int", "POST", runs, `{"params": {"most": "x"}}`, token...)
	d.expect(404, `did you mean \"copy\"`, "POST", "/api/v1/workflows/cpy/runs", "", token...)
	d.expect(404, "", "GET", "/api/v1/runs/none/events", "", token...)

	all, err := http.NewRequestWithContext(t.Context(), http.MethodGet, d.url+"/api/v1/events", nil)
	if err != nil {
		t.Fatal(err)
	}
	all.Header.Set(token[0], token[1])
	stream, err := d.client.Do(all)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	streamed := readUntil(t, stream.Body, "following")

	good := idOf(d.expect(202, `"queued"`, "POST", runs, "", token...))
	bad := idOf(d.expect(202, "", "POST", runs, `{"params": {"most": 0}, "scheduledAt": "2026-03-01T06:00:00Z"}`, token...))
	shown := d.expect(200, `"status":"succeeded"`, "GET", "/api/v1/runs/"+good+"/events", "", token...) +
		d.expect(200, `"status":"failed"`, "GET", "/api/v1/runs/"+bad+"/events", "", token...) +
		d.expect(200, `"key":"[secret]"`, "GET", "/api/v1/runs/"+bad, "", token...) +
		d.expect(200, "key [secret]", "GET", "/api/v1/runs/"+bad+"/log", "", token...) +
		d.expect(200, good, "GET", "/api/v1/runs?workflow=copy&limit=1&before="+bad, "", token...) +
		d.expect(200, "${secrets.KEY}", "GET", "/api/v1/workflows/copy", "", token...) +
		d.expect(200, `weft_runs_total{status="succeeded",workflow="copy"} 1`, "GET", "/metrics", "", token...) +
		d.expect(202, "2026-03-01T06:00:00Z", "POST", "/api/v1/runs/"+bad+"/retry", "", token...) +
		d.expect(409, "", "POST", "/api/v1/runs/"+bad+"/cancel", "", token...) +
		streamed + readUntil(t, stream.Body, `"status":"failed"`)
	if err := d.stop(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(shown+d.log()+read(t, d.path("weft-data/weft.db")), "hunter2") {
		t.Error("the secret is shown or stored\n", shown, d.log())
	}
	for line := range strings.Lines(d.log()) {
		if !json.Valid([]byte(line)) {
			t.Error("not JSON:", line)
		}
	}
}

func readUntil(t *testing.T, stream io.Reader, wanted string) (got string) {
	for piece := make([]byte, 4096); !strings.Contains(got, wanted); {
		n, err := stream.Read(piece)
		got += string(piece[:n])
		if err != nil {
			t.Fatal(err, got)
		}
	}
	return got
}

func TestAnAnsweredWebhookSurvivesAKillAndRunsOnce(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	write(t, d.path("secrets/HOOK"), "open sesame")
	d.workflow("orders", `triggers.webhook.secret = "${secrets.HOOK}"
nodes.posted.type = "trigger"
nodes.save = { type = "write-file", from = "posted", path = "orders.csv" }`)
	d.start("--secrets", "secrets")
	const hook, body = "/hooks/orders", `[{"id": 9007199254740993, "total": 1.50}]`
	secret := []string{"Authorization", "Bearer open sesame"}
	mac := hmac.New(sha256.New, []byte("open sesame"))
	mac.Write([]byte(body))
	signed := []string{"X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)), "Idempotency-Key", "one"}

	d.expect(401, "", "POST", hook, body)
	d.expect(401, "", "POST", hook, body, d.bearer()...)
	d.expect(401, "", "POST", hook, body+" ", signed...)
	d.expect(401, "", "POST", "/hooks/price-trades", body, "Authorization", "Bearer ")
	d.expect(400, "row 2 is not", "POST", hook, `[{}, 1]`, secret...)
	d.expect(413, "", "POST", hook, strings.Repeat(" ", 4<<20+1), secret...)
	id := idOf(d.expect(202, `"repeated":false`, "POST", hook, body, signed...))
	_ = d.stop(syscall.SIGKILL)

	d.start("--secrets", "secrets")
	d.expect(202, `"id":"`+id+`","repeated":true`, "POST", hook, body, signed...)
	d.expect(422, "another body", "POST", hook, "{}", append(secret, "Idempotency-Key", "one")...)
	d.await("the run", func() bool { return count(d.runs("orders"), store.Succeeded) == 1 })
	if got := read(t, d.path("examples/orders.csv")); got != "id,total\n9007199254740993,1.50\n" || len(d.runs("orders")) != 1 {
		t.Error(got, d.runs("orders"))
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(http.NotFoundHandler()) // for its certificate, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	d := newDaemon(t)
	write(t, filepath.Join(d.folder, "cert.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	write(t, filepath.Join(d.folder, "key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	d.client = lender.Client()
	d.start("--tls-cert", "cert.pem", "--tls-key", "key.pem")
	if !strings.HasPrefix(d.url, "https:") {
		t.Fatal(d.url)
	}
	d.expect(200, "price-trades", "GET", "/api/v1/status", "", d.bearer()...)
}

func TestQuestionsOverTheAPI(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	write(t, d.path("secrets/KEY"), "hunter2")
	d.workflow("sum", `audit = true
params = { n = 1, key = "${secrets.KEY}" }
nodes.a = { type = "static-data", rows = [{ id = 1 }, { id = 2 }] }
nodes.out = { type = "write-file", from = "a", path = "sum.csv", merge = 'setProp("n", id * param("n")) filterRows(n < 4)' }`)
	d.start("--secrets", "secrets")
	ask := func(status int, holds, question, body string) {
		t.Helper()
		d.expect(status, holds, "POST", "/api/v1/workflows/sum/"+question, body, d.bearer()...)
	}
	ask(200, `"cells":["1","3"]`, "preview", `{"node": "out", "params": {"n": 3}}`)
	ask(200, "dropped by filterRows", "lost", `{"node": "out", "where": "id == 2", "params": {"n": 3}}`)
	ask(200, `"feeds":[{"node":"a","column":"id"}]`, "lineage", `{}`)
	ask(422, "there is no node", "preview", `{"node": "x"}`)
	if _, err := os.Stat(d.path("examples/sum.csv")); err == nil || len(d.runs("sum")) > 0 {
		t.Fatal("a question had an effect")
	}
	d.weft(0, "trigger", "sum", "--wait")
	d.weft(0, "trigger", "sum", "--wait", "--param", "n=2")
	runs := d.runs("sum")
	ask(200, `"value":2`, "why", fmt.Sprintf(`{"run": %q, "node": "out", "row": 1, "column": "n"}`, runs[1].ID))
	ask(200, `"added":0,"removed":1,"changed":1`, "diff", fmt.Sprintf(`{"from": %q, "to": %q, "node": "out", "key": ["id"]}`, runs[0].ID, runs[1].ID))
	ask(404, "no recording", "why", `{"run": "none", "node": "out", "row": 1, "column": "n"}`)
	d.holds(d.weft(0, "preview", "examples/sum.toml", "out", "--run", runs[0].ID), "2 of 2 rows")
	if manifest := read(t, d.path("weft-data/audit/"+runs[0].ID+"/manifest.json")); strings.Contains(manifest, "hunter2") {
		t.Error(manifest)
	}
}
