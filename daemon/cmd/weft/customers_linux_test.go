package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weft/weft/internal/pgtest"
	"github.com/weft/weft/internal/standin"
)

func TestTheCustomersExample(t *testing.T) {
	t.Parallel()
	d, postgres, smtp := newDaemon(t), pgtest.ForTest(t), standin.NewSMTP(t)
	salesforce := standin.NewSalesforce(t,
		`{"attributes": {"type": "Contact"}, "Email": "Ines@Example.com", "Name": "Ines Duarte", "Account": {"attributes": {"type": "Account"}, "Name": "Alder"}}`,
		`{"attributes": {"type": "Contact"}, "Email": null, "Name": "Kim Sato", "Account": null}`,
		`{"attributes": {"type": "Contact"}, "Email": "lea@example.com", "Name": "Léa Roux", "Account": null}`)
	for name, value := range map[string]string{"SF_CLIENT": "weft", "SF_SECRET": "hush", "SMTP_PASSWORD": "hush", "SHOP": postgres.URL, "WAREHOUSE": postgres.URL} {
		write(t, d.path("secrets/"+name), value)
	}
	conn := must(pgx.Connect(t.Context(), postgres.URL))
	defer conn.Close(t.Context())

	// sync changes the database, runs the workflow, and checks the table and how many mails have come in all.
	sync := func(change string, status, mails int, want ...string) string {
		t.Helper()
		must(conn.Exec(t.Context(), change))
		output := d.weft(status, "run", "examples/customers/sync-customers.toml", "--secrets", "secrets", "--at", "2026-03-02",
			"--param", "salesforce="+salesforce.URL, "--param", "smtpServer="+smtp.Address, "--param", "smtpSecurity=none")
		rows := must(conn.Query(t.Context(), "SELECT concat_ws('|', email, name, coalesce(company, 'NULL'), source) FROM customers ORDER BY email"))
		if got := must(pgx.CollectRows(rows, pgx.RowTo[string])); !slices.Equal(got, want) || len(smtp.Mails()) != mails {
			t.Fatalf("after %s\nthere are %d mails, and the table holds\n%s\n%s", change, len(smtp.Mails()), strings.Join(got, "\n"), output)
		}
		return output
	}

	const ines, lea = "ines@example.com|Ines Duarte|Alder|crm", "lea@example.com|Léa Roux|NULL|crm"
	sync(`CREATE TABLE buyers (id serial, email text, full_name text, closed_on date);
		INSERT INTO buyers (email, full_name, closed_on)
		VALUES (' ines@example.com', 'ines d', NULL), ('jon@example.com', 'Jon Berg', NULL), ('gone@example.com', 'Gone', '2025-01-01')`,
		0, 1, ines, "jon@example.com|Jon Berg|NULL|shop", lea)
	mail := smtp.Mails()[0]
	const list = "email,name,company,source\nines@example.com,Ines Duarte,Alder,crm\nlea@example.com,Léa Roux,,crm\njon@example.com,Jon Berg,,shop\n"
	if !slices.Equal(mail.To, []string{"sales@example.com"}) || mail.Header.Get("Subject") != "3 customers synced on 2026-03-02" || mail.Parts["customers.csv"] != list {
		t.Errorf("%+v", mail)
	}
	d.holds(mail.Parts["text/plain"], "The warehouse is up to date.")

	updated := []string{ines, "jon@example.com|Jon Lind|NULL|shop", lea, "old@example.com|Old|NULL|import"}
	sync(`UPDATE buyers SET full_name = 'Jon Lind' WHERE id = 2;
		INSERT INTO customers (email, name, source) VALUES ('old@example.com', 'Old', 'import')`, 0, 2, updated...)

	// One refused row keeps the other changes out, and the mail back.
	d.holds(sync(`ALTER TABLE customers ADD CONSTRAINT named CHECK (name <> '?');
		UPDATE buyers SET full_name = 'Jon Holm' WHERE id = 2;
		INSERT INTO buyers (email, full_name) VALUES ('max@example.com', '?')`, 1, 2, updated...), `constraint "named"`)
}
