package message

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/testenv/standin"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func byEmail(server *standin.SMTP, inEmail, more string) string {
	return fmt.Sprintf(`{"email": {"server": %q, "from": "weft@example.com", %s}%s}`, server.Address, inEmail, more)
}

const toOps = `"security": "none", "to": ["ops@example.com"]`

func TestAnEmailKeepsDataAsTextAndCarriesItsTables(t *testing.T) {
	server := standin.NewSMTP(t)
	rows := sdktest.Table("note:text", `"=<b>\r\nBcc: spy@example.com"`)
	_, err := sdktest.Run(t.Context(), Type(), sdktest.Case{
		Rows: rows, Tables: map[string]*table.Batch{"sums": sdktest.Table("n:int", "7")},
		Settings: byEmail(server, toOps+`, "bcc": ["audit@example.com"], "username": "me", "password": "hush"`, `, "subject": "{{ rows[0].note }}",
			"text": "é {{ inputs.sums[0].n }}", "html": "<p>{{ rows[0].note[:4] }}</p>", "attach": [{"name": "a.csv"}, {"name": "b.xlsx", "table": "sums"}]`),
	})
	if err != nil || len(server.Mails()) != 1 {
		t.Fatal(err)
	}
	mail := server.Mails()[0]
	got := fmt.Sprintln(mail.To, mail.Header["Bcc"], mail.Header["Subject"], mail.Parts["text/plain"], mail.Parts["text/html"], mail.Parts["a.csv"][:9])
	if got != "[ops@example.com audit@example.com] [] [=<b> Bcc: spy@example.com] é 7 <p>=&lt;b&gt;</p> note\n\"'=<\n" {
		t.Errorf("%q", got)
	}
	book, err := excelize.OpenReader(strings.NewReader(mail.Parts["b.xlsx"]))
	if err != nil {
		t.Fatal(err)
	}
	if cells, err := book.GetRows("Sheet1"); fmt.Sprint(cells) != "[[n] [7]]" {
		t.Error(cells, err)
	}
}

func TestEachRecipientGetsOnlyTheirOwnRows(t *testing.T) {
	const everyBill = "id,due\n2,5\n1,6\n2,7\n"
	for attach, want := range map[string]string{
		`"name": "{{ row.id }}.csv"`:                                          "1.csv id,to\n1,a@example.com\n|2.csv id,to\n2,b@example.com\n|",
		`"name": "b.csv", "table": "bills", "keys": ["id"]`:                   "b.csv id,due\n1,6\n|b.csv id,due\n2,5\n2,7\n|",
		`"name": "{{ row.id ~ '.csv' }}", "table": "bills", "allRows": true`:  "1.csv " + everyBill + "|2.csv " + everyBill + "|",
		`"name": "../{{ row.id }}\r\n.csv", "table": "bills", "keys": ["id"]`: ".._1_.csv id,due",
		`"name": "b.csv", "table": "bills"`:                                   "those of the others too",
		`"name": "b.csv", "table": "bills", "keys": ["due"]`:                  `the row set has no column "due"`,
		`"name": "{{ row.id }}"`:                                              `message 1 has "1"`,
		`"name": "{{ rwo.id }}.csv"`:                                          `"rwo" is undefined`,
	} {
		server := standin.NewSMTP(t)
		given := sdktest.Case{
			Rows:     sdktest.Table("id:int, to:text", `1, "a@example.com"`, `2, "b@example.com"`),
			Tables:   map[string]*table.Batch{"bills": sdktest.Table("id:int, due:int", "2, 5", "1, 6", "2, 7")},
			Settings: byEmail(server, `"security": "none", "toColumn": "to"`, `, "per": "row", "attach": [{`+attach+`}]`),
		}
		problems, err := sdktest.Check(Type(), given)
		if err == nil && len(problems) == 0 {
			_, err = sdktest.Run(t.Context(), Type(), given)
		}
		got := fmt.Sprint(problems, err)
		for _, mail := range server.Mails() {
			for name, content := range mail.Parts {
				if name != "text/plain" {
					got += name + " " + content + "|"
				}
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q", attach, got)
		}
	}
}

func TestRowsThatCannotBeThereAreRefused(t *testing.T) {
	for text, want := range map[string]int{"{{ rows | length }}": 1, "{% set rows = [1] %}{{ rows }}": 0} {
		problems, err := sdktest.Check(Type(), sdktest.Case{Settings: `{"webhook": "http://localhost/", "sendEmpty": true, "text": "` + text + `"}`})
		if err != nil || len(problems) != want || (want > 0 && problems[0].Warning) {
			t.Error(text, problems, err)
		}
	}
}

func TestTLSChecksTheServersName(t *testing.T) {
	for _, security := range []string{"tls", "starttls"} {
		server := standin.NewSecureSMTP(t, security)
		settings := byEmail(server, `"security": "`+security+`", "to": ["ops@example.com"], "username": "me", "password": "hush"`, `, "sendEmpty": true, "text": "é"`)
		result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: strings.Replace(settings, "127.0.0.1", "localhost", 1)})
		if !strings.Contains(fmt.Sprint(err), "certificate") || result.Permitted {
			t.Error(security, err)
		}
		_, err = sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: settings})
		if mails := server.Mails(); err != nil || len(mails) != 1 || mails[0].Parts["text/plain"] != "é" {
			t.Error(security, err, mails)
		}
	}
}

func TestAnEmailRefusesAWebhooksSettings(t *testing.T) {
	for more, want := range map[string]int{``: 0, `, "ratePerSecond": 1`: 1, `, "headers": {"X-Tag": "a"}`: 1} {
		settings := byEmail(&standin.SMTP{Address: "127.0.0.1:25"}, toOps, `, "sendEmpty": true`+more)
		if problems, err := sdktest.Check(Type(), sdktest.Case{Settings: settings}); err != nil || len(problems) != want || (want > 0 && problems[0].Warning) {
			t.Error(more, problems, err)
		}
	}
}

func TestWhenNothingIsSent(t *testing.T) {
	server, none := standin.NewSMTP(t), sdktest.Table("to:text")
	rows := sdktest.Table("to:text", `"a@example.com"`, `"b@example.com, c@example.com"`)
	for _, c := range []struct {
		sdktest.Case
		want      string
		permitted bool
	}{
		{Case: sdktest.Case{Rows: none, Settings: byEmail(server, toOps, "")}, want: "<nil>"},
		{Case: sdktest.Case{Tables: map[string]*table.Batch{"a": none, "b": none}, Settings: byEmail(server, toOps, "")}, want: "<nil>"},
		{Case: sdktest.Case{Rows: rows, Refuse: io.EOF, Settings: byEmail(server, toOps, "")}, want: "EOF"},
		{Case: sdktest.Case{Rows: rows, Settings: byEmail(server, `"to": ["ops@example.com"]`, "")}, want: "STARTTLS"},
		{Case: sdktest.Case{Rows: rows, Settings: byEmail(server, toOps+`, "username": "me", "password": "wrong"`, "")}, want: "535"},
		{Case: sdktest.Case{Rows: rows, Settings: byEmail(server, toOps, `, "per": "row", "maxMessages": 1`)}, want: "none was sent"},
		{Case: sdktest.Case{Rows: rows, Settings: byEmail(server, toOps+`, "toColumn": "to"`, `, "per": "row"`)}, want: "message 2"},
		{Case: sdktest.Case{Rows: rows, Settings: byEmail(server, toOps+`, "cc": ["nobody@example.com"]`, "")}, want: "no such user", permitted: true},
	} {
		result, err := sdktest.Run(t.Context(), Type(), c.Case)
		if !strings.Contains(fmt.Sprint(err), c.want) || len(server.Mails()) > 0 || result.Permitted != c.permitted {
			t.Fatal(c.Settings, err, result.Permitted)
		}
	}
	if _, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Rows: none, Settings: byEmail(server, toOps, `, "sendEmpty": true`)}); err != nil || len(server.Mails()) != 1 {
		t.Error(err)
	}
}

func TestAWebhookEscapesValuesAndHidesItsAddress(t *testing.T) {
	var texts []string
	slack := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var posted struct{ Text string }
		if json.NewDecoder(r.Body).Decode(&posted) != nil || posted.Text == "" {
			http.Error(w, "no_text", http.StatusBadRequest)
			return
		}
		texts = append(texts, posted.Text)
		fmt.Fprint(w, "ok")
	}))
	defer slack.Close()
	send := func(more string, cells ...string) error {
		_, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Rows: sdktest.Table("message:text", cells...), Settings: `{"webhook": "` + slack.URL + `/services/hush"` + more + `}`})
		return err
	}
	const tricky, escaped = `"<!channel> & \"it's\""`, `&lt;!channel&gt; &amp; "it's"`
	if err := send("", tricky); err != nil || !strings.HasSuffix(texts[0], "message: "+escaped+"\n") {
		t.Error(err, texts)
	}
	err := send(`, "per": "row", "text": "{% if row.message %}<!here> {{ row.message }}{% endif %}"`, tricky, "null")
	if texts[1] != "<!here> "+escaped || !strings.HasSuffix(fmt.Sprint(err), "no_text; the 1 before it were sent") || strings.Contains(err.Error(), "hush") {
		t.Error(err, texts)
	}
	long := `"` + strings.Repeat("&", 9000) + `"`
	if err := send(`, "per": "row", "text": "{{ row.message }}"`, tricky, long); len(texts) != 2 || !strings.Contains(fmt.Sprint(err), "message 2 has 45000 characters") {
		t.Error(err, len(texts))
	}
	if err := send("", slices.Repeat([]string{long}, 20)...); err != nil || !strings.HasSuffix(texts[2], "&amp;…\n\nand 13 more rows\n") {
		t.Error(err, len(texts))
	}
}

func TestAServerThatQuotesAWebhooksPathDoesNotShowIt(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"Cannot POST [secret]?[secret]": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "Cannot POST "+r.RequestURI, http.StatusNotFound)
		},
		"[secret]/, where it would arrive": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path+"/", http.StatusMovedPermanently)
		},
	} {
		server := httptest.NewServer(answer)
		defer server.Close()
		_, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: `{"sendEmpty": true, "webhook": "` + server.URL + `/services/hush?key=hush"}`})
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "hush") {
			t.Error(got)
		}
	}
}
