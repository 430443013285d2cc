package salesforce

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv/standin"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func ask(t *testing.T, query string, records ...string) *table.Batch {
	t.Helper()
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{
		Settings: fmt.Sprintf(`{"url": %q, "query": %q, "clientId": "app", "clientSecret": "hush"}`, standin.NewSalesforce(t, records...).URL, query),
	})
	if err != nil {
		t.Fatal(query, err)
	}
	return result.Out()
}

func TestTheColumnsAreTheSameWithAndWithoutRecords(t *testing.T) {
	// In a record, @ stands for its attributes.
	for _, c := range []struct{ query, record, columns, row string }{
		{
			"select amount, closedate, iswon, margin__c from opportunity", `{@, "Amount": 1.5E7, "CloseDate": "2026-03-01", "IsWon": true, "Margin__c": 5}`,
			"Amount:decimal, CloseDate:date, IsWon:bool, Margin__c:decimal", `15000000, "2026-03-01", true, 5`,
		},
		{
			"SELECT a.Name, c.Id, Contact.Email, c.Account.NumberOfEmployees FROM Contact c, c.Account a", `{@, "Account": null, "Id": "1", "Email": null}`,
			"Account.Name:text, Account.NumberOfEmployees:int, Id:text, Email:text", `null, null, "1", null`,
		},
		{
			"SELECT o.Account.Name, COUNT(Id), SUM(Amount) total, MAX(CloseDate), CALENDAR_YEAR(CloseDate) FROM Opportunity AS o GROUP BY Account.Name, CALENDAR_YEAR(CloseDate)",
			`{@, "Name": "Alder", "expr0": 2, "total": 3.50, "expr1": "2026-03-01", "expr2": 2026}`,
			"Name:text, expr0:int, total:decimal, expr1:date, expr2:int", `"Alder", 2, 3.50, "2026-03-01", 2026`,
		},
		{
			"SELECT FORMAT(CloseDate), Amount, FORMAT(convertCurrency(Amount)) shown, toLabel(StageName) FROM Opportunity",
			`{@, "CloseDate": "3/1/2026", "Amount": 1.50, "shown": "$1.50", "StageName": "Won"}`,
			"CloseDate:text, Amount:decimal, shown:text, StageName:text", `"3/1/2026", 1.50, "$1.50", "Won"`,
		},
		{
			"SELECT MailingAddress, (SELECT FORMAT(d.CloseDate) FROM c.Deals d WHERE StageName = ') FROM') FROM Contact c",
			`{@, "MailingAddress": {"city": "Oslo"}, "Deals": {"totalSize": 1, "done": true, "records": [{@, "CloseDate": "3/1/2026"}]}}`,
			"MailingAddress:json, Deals:json", `{"city":"Oslo"}, [{"CloseDate":"3/1/2026"}]`,
		},
		{
			"SELECT TYPEOF What WHEN Account THEN Name, NumberOfEmployees WHEN Opportunity THEN CloseDate ELSE Name END, Id FROM Task",
			`{@, "What": {@, "CloseDate": "2026-03-01"}, "Id": "1"}`,
			"What.Name:text, What.NumberOfEmployees:int, What.CloseDate:date, Id:text", `null, null, "2026-03-01", "1"`,
		},
		{"SELECT g.Owner.Name FROM Group g", `{@, "Owner": null}`, "Owner.Name:text", "null"},
		{"SELECT what.type FROM Task", `{@, "What": {@, "Type": "Account"}}`, "What.Type:text", `"Account"`},
		{"SELECT Id, FIELDS(CUSTOM) FROM Opportunity LIMIT 5", `{@, "Id": "1", "Margin__c": null}`, "Id:text, Margin__c:decimal", `"1", null`},
	} {
		full := sdktest.Format(ask(t, c.query, strings.ReplaceAll(c.record, "@", `"attributes": {"type": "Any"}`)))
		if empty := sdktest.Format(ask(t, c.query)); full != sdktest.Format(sdktest.Table(c.columns, c.row)) || empty != sdktest.Format(sdktest.Table(c.columns)) {
			t.Errorf("%s\n%s\n%s", c.query, full, empty)
		}
	}
}

func TestAnEmptyDecimalHasItsPlaces(t *testing.T) {
	if schema := ask(t, "SELECT Amount FROM Opportunity").Schema(); schema[0].Scale != 2 {
		t.Error(schema)
	}
}

func TestCountAloneGivesOneRow(t *testing.T) {
	if got := sdktest.Format(ask(t, "SELECT count( ) FROM Contact")); got != sdktest.Format(sdktest.Table("count:int", "0")) {
		t.Error(got)
	}
}

func FuzzEachItemHasAFieldOrASubquery(f *testing.F) {
	f.Add("SELECT FORMAT(MIN(c.a)) b, (SELECT d FROM e), TYPEOF f WHEN g THEN h ELSE i END FROM Contact c, c.Account a GROUP BY ')'")
	f.Fuzz(func(t *testing.T, query string) {
		selected := parseSelection(query)
		selected.isCountOnly()
		for _, item := range selected.items {
			if (len(item.path) == 0) == (item.subquery == nil) {
				t.Fatalf("%+v", item)
			}
		}
	})
}
