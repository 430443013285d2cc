package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weft/weft/internal/testenv/pgtest"
	"github.com/weft/weft/internal/testenv/standin"
)

func TestTheCustomersExample(t *testing.T) {
	t.Parallel()
	contact := func(id, email, name, account string, changed time.Time) string {
		return fmt.Sprintf(`{"attributes": {"type": "Contact"}, "Id": %q, "Email": %q, "Name": %q, "SystemModstamp": %q,
			"Account": {"attributes": {"type": "Account"}, "Name": %q}}`, id, email, name, changed.Format(time.RFC3339Nano), account)
	}
	longAgo := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	ines, lea := contact("003A", "Ines@Example.com", "Ines Duarte", "Alder", longAgo), contact("003B", "lea@example.com", "Léa Roux", "Birch", longAgo)
	d, postgres, smtp, salesforce := newDaemon(t), pgtest.ForTest(t), standin.NewSMTP(t), standin.NewSalesforce(t, ines, lea)
	for name, value := range map[string]string{"SF_CLIENT": "weft", "SF_SECRET": "hush", "SMTP_PASSWORD": "hush", "SHOP": postgres.URL, "WAREHOUSE": postgres.URL} {
		write(t, d.path("secrets/"+name), value)
	}
	conn := must(pgx.Connect(t.Context(), postgres.URL))
	defer conn.Close(t.Context())
	// Paused, so that its schedule cannot add a run.
	d.start("--workflows", "examples/customers", "--secrets", "secrets")
	d.weft(0, "pause", "sync-customers")

	// sync changes the database, has the daemon run the workflow, and checks the table and how many mails have come in all.
	sync := func(change string, status, mails int, want ...string) string {
		t.Helper()
		must(conn.Exec(t.Context(), change))
		output := d.weft(status, "trigger", "sync-customers", "--wait",
			"--param", "salesforce="+salesforce.URL, "--param", "smtpServer="+smtp.Address, "--param", "smtpSecurity=none")
		rows := must(conn.Query(t.Context(), "SELECT concat_ws('|', email, name, coalesce(company, 'NULL'), sources) FROM customers ORDER BY email"))
		if got := must(pgx.CollectRows(rows, pgx.RowTo[string])); !slices.Equal(got, want) || len(smtp.Mails()) != mails {
			t.Fatalf("after %s\nthere are %d mails, and the table holds\n%s\n%s", change, len(smtp.Mails()), strings.Join(got, "\n"), output)
		}
		return output
	}
	// The mail lists every row that the two sources gave.
	wasRead := func(rows ...string) {
		t.Helper()
		mail := smtp.Mails()[len(smtp.Mails())-1]
		if mail.Parts["changes.csv"] != "source,id,email,name,company,closed\n"+strings.Join(rows, "\n")+"\n" ||
			!slices.Equal(mail.To, []string{"sales@example.com"}) || !strings.HasSuffix(mail.Header.Get("Subject"), fmt.Sprint(": ", len(rows))) {
			t.Fatalf("%+v", mail)
		}
	}

	const both, jon = "ines@example.com|Ines Duarte|Alder|crm+shop", "jon@example.com|Jon Berg|NULL|shop"
	first := []string{both, jon, "lea@example.com|Léa Roux|Birch|crm", "max@example.com|Max Holm|NULL|shop"}
	sync(`CREATE TABLE buyers (id serial, email text, full_name text, closed_on date, updated_at timestamptz DEFAULT '2020-01-01');
		INSERT INTO buyers (email, full_name) VALUES (' ines@example.com', 'ines d'), ('jon@example.com', 'Jon Berg'), ('max@example.com', 'Max Holm')`,
		0, 1, first...)
	wasRead("crm,003A,ines@example.com,Ines Duarte,Alder,false", "crm,003B,lea@example.com,Léa Roux,Birch,false",
		"shop,1,ines@example.com,ines d,,false", "shop,2,jon@example.com,Jon Berg,,false", "shop,3,max@example.com,Max Holm,,false")

	sync(`SELECT 'nothing has changed'`, 0, 1, first...)

	// A refused row keeps the table as it was and the mail back, and the next run reads the same changes again.
	salesforce.SetRecords(ines, contact("003B", "roux@example.com", "Léa Roux", "Birch", time.Now()))
	d.holds(sync(`UPDATE buyers SET full_name = 'i. duarte', updated_at = now() WHERE id = 1;
		UPDATE buyers SET closed_on = '2026-01-01', updated_at = now() WHERE id = 3;
		ALTER TABLE customers ADD CONSTRAINT refusing CHECK (email <> 'roux@example.com')`, 1, 1, first...), `constraint "refusing"`)
	sync(`ALTER TABLE customers DROP CONSTRAINT refusing`, 0, 2, both, jon, "roux@example.com|Léa Roux|Birch|crm")
	wasRead("crm,003B,roux@example.com,Léa Roux,Birch,false", "shop,1,ines@example.com,i. duarte,,false", "shop,3,max@example.com,Max Holm,,true")
}
