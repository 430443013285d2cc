package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"sync/atomic"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/weft/weft/internal/testenv/mysqltest"
	"github.com/weft/weft/internal/testenv/pgtest"
	"github.com/weft/weft/internal/testenv/s3test"
	"github.com/weft/weft/internal/testenv/standin"
)

// The run at the end shows that each node does have the effect that is looked for.
func TestAPreviewHasNoEffect(t *testing.T) {
	t.Parallel()
	d, postgres, mysql, smtp := newDaemon(t), pgtest.ForTest(t), mysqltest.MySQL.ForTest(t), standin.NewSMTP(t)
	var prompts, salesforceWrites atomic.Int32
	model := standin.NewModel(t, func(_, _ string) (_, _ string) { prompts.Add(1); return "yes", "stop" })
	salesforce := standin.NewSalesforce(t, `{"attributes": {"type": "Contact"}, "Id": "003A"}`)
	records := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { salesforceWrites.Add(1) }))
	defer records.Close()
	s3 := fmt.Sprintf(`{ endpoint = %q, accessKey = %q, secretKey = %q }`, s3test.ForTest(t), s3test.AccessKey, s3test.SecretKey)
	d.workflow("effects", fmt.Sprintf(`[nodes]
rows = { type = "salesforce", url = %q, clientId = "weft", clientSecret = "hush", query = "SELECT Id FROM Contact" }
salesforce = { type = "http", from = "rows", per = "row", method = "PATCH", url = "%s/services/data/v62.0/sobjects/Contact/003A" }
postgres = { type = "sql-write", from = "rows", url = %q, table = "written", create = true }
postgresExec = { type = "sql-exec", from = "rows", url = %[3]q, statements = "CREATE TABLE run (n int)" }
mysql = { type = "sql-write", from = "rows", url = %q, table = "written", create = true }
mysqlExec = { type = "sql-exec", from = "rows", url = %[4]q, statements = "CREATE TABLE run (n int)" }
s3 = { type = "write-file", from = "rows", path = "s3://data/t.csv", s3 = %s }
email = { type = "message", from = "rows", email = { server = %q, security = "none", from = "a@example.com", to = ["b@example.com"] } }
model = { type = "ai-prompt", from = "rows", url = %q, apiKey = "hush", model = "m", prompt = "Well?" }
`, salesforce.URL, records.URL, postgres.URL, mysql.URL, s3, smtp.Address, model))
	d.workflow("bucket", `nodes.t = { type = "load-file", path = "s3://data/*.csv", s3 = `+s3+` }`)
	effects := func() string {
		var tables [2]int
		for i, db := range []*sql.DB{must(sql.Open("pgx", postgres.URL)), must(sql.Open("mysql", mysql.DSN))} {
			if err := errors.Join(db.QueryRow("SELECT count(*) FROM information_schema.tables WHERE table_schema IN ('public', 'weft')").Scan(&tables[i]), db.Close()); err != nil {
				t.Fatal(err)
			}
		}
		hasObject := exec.Command("weft", "run", "--fresh", d.path("examples/bucket.toml")).Run() == nil
		return fmt.Sprint(tables, hasObject, len(smtp.Mails()), prompts.Load(), salesforceWrites.Load())
	}
	for _, node := range []string{"rows", "postgres", "postgresExec", "mysql", "mysqlExec", "s3", "email"} {
		d.holds(d.weft(0, "preview", "examples/effects.toml", node), "003A")
	}
	for _, node := range []string{"salesforce", "model"} {
		d.holds(d.weft(1, "preview", "examples/effects.toml", node), "only a real run may")
	}
	if got := effects(); got != "[0 0] false 0 0 0" {
		t.Errorf("the previews left %s", got)
	}
	d.weft(0, "run", "examples/effects.toml")
	if got := effects(); got != "[2 2] true 1 1 1" {
		t.Errorf("the run left %s", got)
	}
}
