package httpnode

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk/sdktest"
)

func answering(t *testing.T, status int, body string, header ...string) *api {
	return serve(t, func(w http.ResponseWriter, _ *http.Request, _ int) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func TestPagingByTheLastID(t *testing.T) {
	const whole = `id:text|"c0"|"c1"|"c2"|"c3"|"c4"`
	for _, c := range []struct {
		query, page, want string
		requests          int
	}{
		{"flag=1", "", whole, 3},
		{"", "", whole, 4},
		{"flag=1", `, "param": "after"`, "the records of an earlier page", 2},
		{"flag=1", `, "id": "ids"`, `the last record: the answer has no "ids"`, 1},
		{"flag=1&inclusive=1", "", `has the record "c1" again`, 2},
	} {
		a := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
			from, err := strconv.Atoi(strings.TrimPrefix(r.FormValue("starting_after"), "c"))
			if err == nil && r.FormValue("inclusive") == "" {
				from++
			}
			var records []string
			for n := from; n < min(from+2, 5); n++ {
				records = append(records, fmt.Sprintf(`{"id": "c%d"}`, n))
			}
			flag := ""
			if r.FormValue("flag") != "" {
				flag = fmt.Sprintf(`"has_more": %t,`, from+2 < 5)
			}
			fmt.Fprintf(w, `{"object": "list", %s "data": [%s]}`, flag, strings.Join(records, ","))
		})
		got, _ := a.run(t, `"url": "URL/?`+c.query+`", "records": "data", "page": {"by": "id"`+c.page+`}`, nil)
		expect(t, got, c.want)
		if len(a.requests) != c.requests {
			t.Error(c, a.requests)
		}
	}
	for body, want := range map[string]string{`{"data": [], "has_more": true}`: "would be short", `{"data": [{"id": null}]}`: "which is no id"} {
		got, _ := answering(t, http.StatusOK, body).run(t, `"url": "URL", "records": "data", "page": {"by": "id"}`, nil)
		expect(t, got, want)
	}
}

func TestARowGetsAWholeList(t *testing.T) {
	const list = `, "columns": [{"name": "data", "type": "json"}]`
	for settings, want := range map[string]string{
		list:                              `has has_more = true, so column "data" would be short`,
		list + `, "page": {"by": "none"}`: "1, [7]",
		list + `, "page": {"by": "link"}`: "page is only for",
		`, "columns": [{"name": "first", "path": "data.0"}]`: `1, "7"`,
	} {
		got, _ := answering(t, http.StatusOK, `{"data": [7], "has_more": true}`).run(t, `"url": "URL", "per": "row"`+settings, sdktest.Table("n:int", "1"))
		expect(t, got, want)
	}
}

func TestErrorsInASuccessfulAnswerFailTheNode(t *testing.T) {
	const batch, row, once, taken = `"per": "batch"`, `"per": "row", "method": "POST"`, `"body": "{}"`, ""
	for _, c := range []struct {
		status               int
		body, settings, want string
	}{
		{207, `{"status": "COMPLETE", "numErrors": 1, "errors": [{"message": "bad email"}]}`, batch, `rows 1 to 1: the answer is 207 Multi-Status and has errors = [{"message":"bad email"}]`},
		{207, `<multistatus/>`, batch, "does not say that each row succeeded"},
		{207, `[{"status": 201}, {"status": 409}]`, batch, "1.status = 409"},
		{207, `[{"status": 201}, {"status": 200}]`, batch, taken},
		{200, `{"errors": ["no"]}`, batch, "the server had accepted the 0 before them"},
		{200, `{"ok": false}`, batch, "ok = false"},
		{200, `{"errors": true}`, batch, "errors = true"},
		{200, `{"numErrors": 2}`, batch, "numErrors = 2"},
		{200, `{"FailedRecordCount": 1}`, batch, "FailedRecordCount"},
		{200, `{"failed": [0]}`, batch, "failed = [0]"},
		{200, `{"errors": true, "items": [{"index": {"status": 400, "error": {"type": "mapper"}}}]}`, batch, "items.0.index.error"},
		{200, `[{"success": true, "errors": []}, {"success": false}]`, batch, "1.success = false"},
		{200, `{"data": [{"id": 1, "status": "error"}]}`, batch, "data.0.status"},
		{200, `{"errors": [], "error": {"code": 0, "message": ""}, "numErrors": 0, "failed": null, "ok": true}`, batch, taken},
		{200, `[{"id": 1, "error": "disk full"}]`, batch, taken},
		{200, `{"errors": ["no"]}`, batch + `, "reportedErrors": "ignore"`, taken},
		{200, `{"ok": false, "error": "no_channel"}`, row, `"no_channel", so the server may have taken only a part`},
		{200, `{"ok": false}`, row, "the server had accepted 0 rows"},
		{200, `{"ok": false, "error": "no"}`, row + `, "columns": [{"name": "ok"}]`, taken},
		{200, `{"id": 1, "status": "failed"}`, row, taken},
		{200, `{"ok": false}`, row + `, "effect": "none"`, taken},
		{200, `{"ok": false}`, once, "ok = false"},
		{200, `[{"ok": false}]`, once, taken},
	} {
		got, result := answering(t, c.status, c.body).run(t, `"url": "URL", `+c.settings, sdktest.Table("error:text", `"disk full"`))
		expect(t, got, c.want)
		if (result.Out() != nil && result.Out().Len() == 1) != (c.want == taken) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestA403ThatNamesAWaitIsTriedAgain(t *testing.T) {
	const date, epoch = "Tue, 14 Nov 2023 22:13:20 GMT", 1700000000
	for _, c := range []struct {
		header   []string
		want     string
		requests int
	}{
		{[]string{"Retry-After", "0"}, "after 2 attempts", 2},
		{[]string{"Date", date, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(epoch)}, "after 2 attempts", 2},
		{[]string{"Date", date, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(epoch + 3600)}, "a wait of 1h0m0s", 1},
		{[]string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "3600"}, "a wait of 1h0m0s", 1},
		{[]string{"X-RateLimit-Remaining", "7", "X-RateLimit-Reset", "0"}, "403 Forbidden", 1},
		{nil, "403 Forbidden", 1},
	} {
		for _, method := range []string{"GET", "POST"} {
			a := answering(t, http.StatusForbidden, "", c.header...)
			got, _ := a.run(t, `"url": "URL", "attempts": 2, "method": "`+method+`"`, nil)
			expect(t, got, c.want)
			if len(a.requests) != c.requests {
				t.Error(c, a.requests)
			}
		}
	}
}

func TestAnAnswerIsReadInItsCharset(t *testing.T) {
	for _, c := range []struct{ charset, body, settings, want string }{
		{"ISO-8859-1", "{\"a\": \"\xe9\"}", "", `"é"`},
		{`"shift_jis"`, "{\"a\": \"\x93\xfa\"}", "", `"日"`},
		{"utf-16le", "{\x00\"\x00a\x00\"\x00:\x00\"\x00\xe9\x00\"\x00}\x00", "", `"é"`},
		{"latin1", "\ufeff{\"a\": \"é\"}", "", `"é"`},
		{"utf8mb4", `{"a": "é"}`, "", `"é"`},
		{"utf-8", "{\"a\": \"\xe9\"}", "", "not JSON in UTF-8"},
		{"utf-8", "{\"a\": \"\xe9\"}", `, "encoding": "latin1"`, `"é"`},
		{"shift_jis", "{\"a\": \"\xff\"}", "", "bytes that are not shift_jis"},
		{"latin1", `{"a": "é"}`, "", `set encoding = "utf-8" or "latin1"`},
		{"latin1", `{"a": "é"}`, `, "encoding": "utf-8"`, `"é"`},
		{"latin1", `{}`, `, "encoding": "klingon"`, "there is no encoding"},
	} {
		for _, per := range []string{"table", "row"} {
			a := answering(t, http.StatusOK, c.body, "Content-Type", "application/json; charset="+c.charset)
			got, _ := a.run(t, `"url": "URL", "per": "`+per+`"`+c.settings, sdktest.Table("n:int", "1"))
			expect(t, got, c.want)
		}
	}
}

func FuzzAnEchoIsNoRejection(f *testing.F) {
	f.Add(`{"errors": [{"status": 400}], "items": [{"index": {"ok": false}}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		if sign := (&settings{Per: "batch"}).signOfRejection([]byte(body), &web.Response{Status: http.StatusOK, Body: []byte(body)}); sign != "" {
			t.Fatal(sign)
		}
	})
}

func TestCountedPagesThatMissOrRepeatRecordsFail(t *testing.T) {
	for _, c := range []struct {
		page  string
		pages []string
		want  string
	}{
		{`{"by": "offset"}`, []string{`"data": [{"id": 1}, {"id": 2}]`, `"data": [{"id": 2}, {"id": 3}]`}, "it has the record 2 again"},
		{`{"by": "offset"}`, []string{`"data": [{"n": 1}, {"n": 2}]`, `"data": [{"n": 2}]`, `"data": []`}, "n:int|1|2|2"},
		{`{"by": "number"}`, []string{`"data": [{"id": 3}], "totalElements": 3`, `"data": [], "totalElements": 3`}, "set page.start = 0"},
		{`{"by": "number", "start": 1}`, []string{`"data": [{"id": 3}], "totalElements": 3`, `"data": [], "totalElements": 3`}, "id:int|3"},
		{`{"by": "link"}`, []string{`"data": [{"id": 1}], "count": 5`}, "has count = 5"},
	} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request, nth int) { fmt.Fprint(w, "{"+c.pages[nth-1]+"}") })
		got, _ := server.run(t, `"url": "URL", "records": "data", "page": `+c.page, nil)
		expect(t, got, c.want)
	}
}
