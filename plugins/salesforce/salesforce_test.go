package salesforce

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/testenv/standin"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

const query = "SELECT name, Birthdate, account.Name, Account.CreatedDate, (SELECT Amount FROM Deals) FROM Contact"

var contacts = []string{
	`{"attributes": {"type": "Contact"}, "Name": "2026-01-01", "Birthdate": null, "Account": null, "Deals": null}`,
	`{"attributes": {"type": "Contact"}, "Name": "Ines", "Birthdate": "1985-03-01",
		"Account": {"attributes": {"type": "Account"}, "Name": "Alder", "CreatedDate": "2026-03-01T09:30:00.000+0000"},
		"Deals": {"totalSize": 1, "done": true, "records": [{"attributes": {"type": "Deal"}, "Amount": 1.50}]}}`,
	`{"attributes": {"type": "Contact"}, "Name": "Jon", "Birthdate": null, "Account": null, "Deals": null}`,
}

func run(t *testing.T, org *standin.Salesforce, more string) string {
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Info: sdk.Info{Dir: t.TempDir()}, Settings: fmt.Sprintf(`{"url": %q, "query": %q, "clientId": "app", %s}`, org.URL, query, more)})
	if err != nil {
		return err.Error()
	}
	return sdktest.Format(result.Out())
}

func TestEachLoginGivesEveryPageThoughTheSessionEnds(t *testing.T) {
	want := sdktest.Format(sdktest.Table("Name:text, Birthdate:date, Account.Name:text, Account.CreatedDate:timestamp, Deals:json",
		`"2026-01-01", null, null, null, null`, `"Ines", "1985-03-01", "Alder", "2026-03-01T09:30:00Z", [{"Amount":1.50}]`, `"Jon", null, null, null, null`))
	for _, login := range []string{``, `, "refreshToken": "r"`, `, "username": "me", "password": "p"`} {
		org := standin.NewSalesforce(t, contacts...)
		org.ExpireAtPage = 2
		if got := run(t, org, `"clientSecret": "hush"`+login); got != want {
			t.Error(got)
		}
	}
}

func TestNoRecordsKeepTheirColumnsAndTooFewFail(t *testing.T) {
	short := standin.NewSalesforce(t, contacts...)
	short.ExtraTotal = 1
	for want, got := range map[string]string{
		"Name:text, Birthdate:date, Account.Name:text": run(t, standin.NewSalesforce(t), `"clientSecret": "hush"`),
		"after 3 of 4 records":                         run(t, short, `"clientSecret": "hush"`),
		"invalid client credentials":                   run(t, short, `"clientSecret": "wrong"`),
	} {
		if !strings.Contains(got, want) {
			t.Error(got)
		}
	}
}

func info(name string) sdk.Info {
	ids, _ := table.ColumnOf(table.IntValue(1), table.IntValue(2))
	return sdk.Info{
		Params: table.Record{{Name: "name", Value: table.TextValue(name)}, {Name: "ids", Value: table.ListValue(ids)}},
		Run:    sdk.Run{LastSuccessAt: time.Unix(0, 0)},
	}
}

func TestParametersBecomeLiterals(t *testing.T) {
	got, problem := bind(`a = :name AND b IN :ids AND c>:run.lastSuccessAt AND d = LAST_N_DAYS:30 AND e = 'it\'s :name'`, info(`x\' OR a != '`))
	if want := `a = 'x\\\' OR a != \'' AND b IN (1, 2) AND c>1970-01-01T00:00:00Z AND d = LAST_N_DAYS:30 AND e = 'it\'s :name'`; got != want || problem != nil {
		t.Error(got, problem)
	}
	if _, problem = bind("a = :nme", info("")); problem == nil || problem.Offset != 4 {
		t.Error(problem)
	}
}

func FuzzAValueStaysOneLiteral(f *testing.F) {
	f.Add(`SELECT a, (SELECT b FROM c) FROM d \'`)
	f.Fuzz(func(t *testing.T, text string) {
		if bound, _ := bind(":name", info(strings.ToValidUTF8(text, ""))); textOrName.FindString(bound) != bound {
			t.Fatal(bound)
		}
	})
}
