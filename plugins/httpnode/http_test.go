package httpnode

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// api answers one request at a time, and notes each.
type api struct {
	*httptest.Server
	requests []string
}

func serve(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, nth int)) *api {
	a := &api{}
	var mu sync.Mutex
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		a.requests = append(a.requests, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body)))
		handle(w, r, len(a.requests))
	}))
	t.Cleanup(a.Close)
	return a
}

// run takes settings without their braces, in which URL stands for the server's.
func (a *api) run(t *testing.T, settings string, rows *table.Batch) (string, sdktest.Result) {
	t.Helper()
	c := sdktest.Case{Settings: "{" + strings.ReplaceAll(settings, "URL", a.URL) + "}", Rows: rows, BatchRows: 2}
	if problems, err := sdktest.Check(Type(), c); err != nil || len(problems) > 0 {
		return fmt.Sprint(problems, err), sdktest.Result{}
	}
	result, err := sdktest.Run(t.Context(), Type(), c)
	if err != nil {
		return err.Error(), result
	}
	return strings.ReplaceAll(strings.TrimSpace(sdktest.Format(result.Out())), "\n", "|"), result
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

// fivePaged has five records, two on a page, by every scheme at once.
func fivePaged(w http.ResponseWriter, r *http.Request, _ int) {
	from, _ := strconv.Atoi(r.FormValue("offset"))
	if number, err := strconv.Atoi(r.FormValue("page")); err == nil {
		from = 2 * (number - 1)
	}
	var records []string
	for n := from; n < min(from+2, 5); n++ {
		records = append(records, fmt.Sprintf(`{"n": %d}`, n))
	}
	next := ""
	if from+2 < 5 {
		next = fmt.Sprintf(`"next_cursor": %d, "@odata.next": "?offset=%[1]d",`, from+2)
		w.Header().Set("Link", fmt.Sprintf(`</first>; title="a, <b>; rel=next", <?offset=%d>; rel="prefetch next"`, from+2))
	}
	fmt.Fprintf(w, `{%s "total": 5, "wrong": 6, "data": {"items": [%s]}}`, next, strings.Join(records, ","))
}

func TestATableIsWholeOrFails(t *testing.T) {
	const whole = "n:int|0|1|2|3|4"
	for page, want := range map[string]string{
		`{"by": "link"}`: whole, `{"by": "offset"}`: whole, `{"by": "number", "total": "total"}`: whole,
		`{"by": "cursor", "next": "next_cursor", "param": "offset"}`: whole, `{"by": "cursor", "next": "@odata.next"}`: whole,
		`{"by": "cursor", "next": "nextcursor", "param": "offset"}`: `did you mean "next_cursor"`,
		`{"by": "cursor", "next": "other", "total": "total"}`:       "the pages have 2 records, but the server counts 5",
		`{"by": "offset", "param": "skip"}`:                         "page 2: it has the records of an earlier page",
		`{"by": "link", "total": "wrong"}`:                          "the server counts 6",
		`{"by": "link", "maxPages": 2}`:                             "more pages than page.maxPages",
		``:                                                          "so the table would be short",
	} {
		if page != "" {
			page = `, "page": ` + page
		}
		got, result := serve(t, fivePaged).run(t, `"url": "URL/", "records": "data.items"`+page, nil)
		expect(t, got, want)
		if result.Permitted || (want != whole && result.Out().Len() > 0) {
			t.Errorf("%s: %+v", page, result)
		}
	}
}

func TestABadPageFailsTheNode(t *testing.T) {
	for want, second := range map[string]func(http.ResponseWriter){
		"502 Bad Gateway: down (after 2 attempts)": func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "0")
			http.Error(w, "down", http.StatusBadGateway)
		},
		"asks for a wait of 1h": func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		},
		"broke off":           func(w http.ResponseWriter) { w.Header().Set("Content-Length", "99"); fmt.Fprint(w, "{}") },
		"not JSON":            func(w http.ResponseWriter) { fmt.Fprint(w, "<html>Log in</html>") },
		`has no "data.items"`: func(w http.ResponseWriter) { fmt.Fprint(w, `{"error": "quota"}`) },
		"has errors":          func(w http.ResponseWriter) { fmt.Fprint(w, `{"data": null, "errors": [{"message": "slow"}]}`) },
		"the answer is empty": func(http.ResponseWriter) {},
		"not ready":           func(w http.ResponseWriter) { w.WriteHeader(http.StatusAccepted); fmt.Fprint(w, `{"data": null}`) },
		`"error": "quota"`:    func(w http.ResponseWriter) { fmt.Fprint(w, `{"data": null, "error": "quota"}`) },
		`{"key": "expired"}`:  func(w http.ResponseWriter) { fmt.Fprint(w, `{"data": {"items": []}, "errors": {"key": "expired"}}`) },
		"credentials are not sent": func(w http.ResponseWriter) {
			w.Header().Set("Link", "<http://other.invalid/>; rel=next")
			fmt.Fprint(w, `{"data": {"items": []}}`)
		},
	} {
		a := serve(t, func(w http.ResponseWriter, r *http.Request, nth int) {
			if nth == 1 {
				fivePaged(w, r, nth)
			} else {
				second(w)
			}
		})
		got, _ := a.run(t, `"url": "URL/?key=hush", "records": "data.items", "page": {"by": "link"}, "attempts": 2`, nil)
		expect(t, got, want)
		if !strings.HasPrefix(got, "page 2: ") || strings.Contains(got, "hush") {
			t.Error(got)
		}
	}
}

func TestASignOfMoreRecordsFailsTheNode(t *testing.T) {
	const byCursor, whole = `, "page": {"by": "cursor", "next": "paging.after", "param": "after"}`, "n:int|1"
	for _, c := range []struct{ beside, header, page, want string }{
		{`"has_more": true`, "", "", "has has_more = true, so the table would be short"},
		{`"has_more": true`, "", `, "page": {"by": "link"}`, "has_more"},
		{`"has_more": true, "paging": {"after": null}`, "", byCursor, "has_more"},
		{`"info": {"pageInfo": {"hasNextPage": true}}`, "", "", "info.pageInfo.hasNextPage"},
		{`"isLast": false`, "", "", "isLast"},
		{`"links": {"next": "/2"}`, "", "", "links.next"},
		{`"@odata.nextLink": "/2"`, "", "", "@odata.nextLink"},
		{`"next": "/2"`, "", "", `next = "/2"`},
		{`"has_more": "true"`, "", "", "has_more"},
		{`"has_more": 1`, "", "", "has_more"},
		{`"links": [{"rel": "self"}, {"rel": "next", "href": "/2"}]`, "", "", "links.1"},
		{`"offset": "itr1/rec2"`, "", "", "has offset"},
		{`"LastEvaluatedKey": {"id": 1}`, "", "", "LastEvaluatedKey"},
		{`"cursor": 17`, "", byCursor, `the answer has no "paging.after"`},
		{`"offset": "0", "last_page": 1, "links": [{"rel": "self"}]`, "", "", whole},
		{`"total_count": 2`, "", "", "total_count = 2"},
		{`"total": 2, "limit": 1`, "", "", "total = 2"},
		{`"total_pages": 2`, "", "", "total_pages"},
		{`"meta": {"marker": "x"}`, "", byCursor, `the answer has no "paging.after"`},
		{`"ok": true`, "X-Total-Count: 2", "", "its headers count 2"},
		{`"ok": true`, "X-Next-Page: 2", "", "X-Next-Page"},
		{`"ok": true`, "Link: </2>; rel=next", "", "links to a next page"},
		{`"ok": true`, "Link: </2>; rel=next", byCursor, "links to a next page"},
		{`"ok": true`, "Content-Range: 0-0/9", "", "its headers count 9"},
		{`"ok": true`, "Content-Range: 0-0/*", "", "206 Partial Content"},
		{`"ok": true`, "Content-Range: 0-0/1", "", whole},
		{`"has_more": true`, "", `, "page": {"by": "none"}`, whole},
		{`"has_more": false, "next": "/2"`, "", "", whole},
		{`"total": 250, "next_run": "today", "total_count": 1, "next": null`, "", "", whole},
		{`"kind": "list", "nextSyncToken": "x"`, "", byCursor, whole},
	} {
		a := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int) {
			if name, value, given := strings.Cut(c.header, ": "); given {
				w.Header().Set(name, value)
				if name == "Content-Range" {
					w.WriteHeader(http.StatusPartialContent)
				}
			}
			fmt.Fprintf(w, `{"data": [{"n": 1}], %s}`, c.beside)
		})
		got, _ := a.run(t, `"url": "URL", "records": "data"`+c.page, nil)
		expect(t, got, c.want)
	}
}

func TestARowGetsAWholeAnswer(t *testing.T) {
	long := strings.Repeat("accepted  ", 99) + "all"
	for _, c := range []struct {
		status               int
		body, settings, want string
	}{
		{http.StatusPartialContent, "[1]", "", "206 Partial Content"},
		{http.StatusPartialContent, "[1]", `, "headers": {"range": "0-0"}`, "1, [1]"},
		{http.StatusAccepted, "{}", "", "not ready"},
		{http.StatusAccepted, long, `, "method": "POST"`, long},
	} {
		a := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int) { w.WriteHeader(c.status); fmt.Fprint(w, c.body) })
		got, _ := a.run(t, `"url": "URL", "per": "row"`+c.settings, sdktest.Table("n:int", "1"))
		expect(t, got, c.want)
	}
}

func TestWhatIsNoError(t *testing.T) {
	for _, c := range []struct {
		status               int
		body, settings, want string
	}{
		{http.StatusNoContent, "", `"records": "data"`, ""},
		{http.StatusOK, `{"data": null, "error": null, "errors": []}`, `"records": "data"`, ""},
		{http.StatusOK, `{"data": [{"n": 1}], "error": "none"}`, `"records": "data"`, "n:int|1"},
		{http.StatusOK, `{"errors": [{"n": 1}]}`, `"records": "errors"`, "n:int|1"},
		{http.StatusAccepted, "", `"body": "{}"`, ""},
	} {
		a := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int) { w.WriteHeader(c.status); fmt.Fprint(w, c.body) })
		if got, _ := a.run(t, `"url": "URL", `+c.settings, nil); got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestRetryAfterAndTheRateLimitHoldRequestsBack(t *testing.T) {
	var times []time.Time
	a := serve(t, func(w http.ResponseWriter, r *http.Request, nth int) {
		times = append(times, time.Now())
		if nth == 1 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		} else {
			fivePaged(w, r, nth)
		}
	})
	got, _ := a.run(t, `"url": "URL/", "records": "data.items", "page": {"by": "link"}, "ratePerSecond": 10`, nil)
	// Both are least times, which a slow machine cannot break.
	expect(t, got, "|4")
	if times[1].Sub(times[0]) < time.Second || times[3].Sub(times[0]) < 1200*time.Millisecond {
		t.Error(times)
	}
}

func TestCredentialsAreRenewedAndStayWithTheirHost(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		fmt.Fprintf(w, `{"seen": "%s"}`, r.Header.Get("Authorization")+r.Header.Get("X-Key")+r.Referer())
	})
	tokens := 0
	a := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		switch user, password, _ := r.BasicAuth(); {
		case r.URL.Path == "/token" && user == "id" && password == "hush":
			tokens++
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"access_token": "token%d", "token_type": "bearer", "expires_in": 3600}`, tokens)
		case r.Host == "shop.example":
			fmt.Fprint(w, `{"host": "shop"}`)
		case r.URL.Path == "/away":
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusMovedPermanently)
		case r.Header.Get("Authorization") == "Bearer token2" || password == "right":
			fmt.Fprint(w, `{"ok": 1.50}`)
		default:
			http.Error(w, "not "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		}
	})
	for settings, want := range map[string]string{
		`"url": "URL/", "auth": {"tokenUrl": "URL/token", "clientId": "id", "clientSecret": "hush"}`: "ok:decimal|1.50",
		`"url": "URL/", "auth": {"tokenUrl": "URL/token", "clientId": "id", "clientSecret": "no"}`:   "the login was answered with 401",
		`"url": "URL/moved", "auth": {"username": "me", "password": "right"}`:                        "1.50",
		`"url": "URL/", "auth": {"username": "me", "password": "wrong"}`:                             "401 Unauthorized: not Basic [secret]",
		`"url": "URL/away?key=1", "auth": {"bearer": "b"}, "headers": {"X-Key": "k"}`:                `seen:text|""`,
		`"url": "URL/", "headers": {"Host": "shop.example"}`:                                         `host:text|"shop"`,
		`"url": "URL/away", "body": "{}"`:                                                            "not sent to another host",
		`"url": "URL/moved", "body": "{}"`:                                                           "without its body",
		`"url": "URL/", "headers": {"X-Key": "a\nb"}`:                                                "such as a line break",
	} {
		got, _ := a.run(t, settings, nil)
		expect(t, got, want)
	}
}

func TestARowsValuesStayValuesInItsURL(t *testing.T) {
	a := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		if r.FormValue("q") == "gone" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, `{"echo": {"q": %q}, "big": 9007199254740993}`, r.FormValue("q"))
	})
	const settings = `"url": "URL/users/{id}?q={id}", "per": "row", "notFound": "null", "columns": [{"name": "q", "path": "echo.q"}, {"name": "big", "type": "int"}]`
	got, _ := a.run(t, settings+`, "concurrency": 3`, sdktest.Table("id:text", `"../a b?x=1&y"`, `"gone"`, `"é"`))
	expect(t, got, `id:text, q:text, big:int|"../a b?x=1&y", "../a b?x=1&y", 9007199254740993|"gone", null, null|"é", "é", 9007199254740993`)
	expect(t, a.requests, "GET /users/..%2Fa%20b%3Fx%3D1%26y?q=")
	a.run(t, strings.Replace(settings, "users", "städte|a b", 1), sdktest.Table("id:text", `"../admin"`))
	expect(t, a.requests, "GET /st%C3%A4dte%7Ca%20b/..%2Fadmin?q=")
	got, _ = a.run(t, strings.Replace(settings, `"int"`, `"float"`, 1), sdktest.Table("id:text", `"a"`))
	expect(t, got, `column "big": "9007199254740993" would lose digits as a float`)
	for _, id := range []string{`".."`, `""`, "null"} {
		got, _ = a.run(t, settings, sdktest.Table("id:text", `"a"`, `"b"`, id))
		expect(t, got, `row 3: column "id" is `+id)
	}
	got, _ = a.run(t, strings.Replace(settings, "echo.q", "echo.qq", 1), sdktest.Table("id:text", `"a"`))
	expect(t, got, `row 1: the answer has no "echo.qq"`)
}

func TestBatchesNeedAPermitAndAreNotSentTwice(t *testing.T) {
	rows := sdktest.Table("n:decimal", "1.0", "2", "3", "4", "5")
	const settings = `"url": "URL/in", "per": "batch", "batchRows": 3, "wrap": "rows"`
	a := serve(t, func(http.ResponseWriter, *http.Request, int) {})
	got, _ := a.run(t, settings, rows)
	expect(t, got, "rows:int, target:text|5, ")
	expect(t, a.requests, `[POST /in {"rows":[{"n":1.0},{"n":2},{"n":3}]} POST /in {"rows":[{"n":4},{"n":5}]}]`)

	_, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: `{"per": "batch", "url": "` + a.URL + `"}`, Rows: rows, Refuse: io.EOF})
	if err == nil || len(a.requests) != 2 {
		t.Error(err, a.requests)
	}

	a = serve(t, func(w http.ResponseWriter, _ *http.Request, nth int) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader([]int{429, 200, 500}[nth-1])
	})
	got, _ = a.run(t, settings, rows)
	expect(t, got, "500 Internal Server Error; the server had accepted the 3 before them")
	if len(a.requests) != 3 {
		t.Error(a.requests)
	}
}

func TestAPostThatWasAcceptedIsNotSentAgain(t *testing.T) {
	for _, status := range []int{http.StatusTooManyRequests, http.StatusNotFound} {
		a := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
			w.Header().Set("Retry-After", "0")
			if r.Method == http.MethodPost {
				http.Redirect(w, r, "/orders/1", http.StatusSeeOther)
			} else {
				w.WriteHeader(status)
			}
		})
		got, _ := a.run(t, `"url": "URL/orders", "per": "row", "method": "POST", "notFound": "null"`, sdktest.Table("n:int", "1"))
		expect(t, got, fmt.Sprint("the server accepted it, but the page that it then named failed: ", status))
		expect(t, a.requests, `[POST /orders {"n":1} GET /orders/1]`)
	}
}

func FuzzNextLink(f *testing.F) {
	f.Add(`<a>; rel="next", <b>; title="\"x"`)
	f.Fuzz(func(t *testing.T, header string) {
		if link := nextLink(http.Header{"Link": {header}}); link != "" && !strings.Contains(header, "<"+link+">") {
			t.Fatal(link)
		}
	})
}
