package loadfile

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weft/weft/sdk/sdktest"
)

func TestFilesOnTheWeb(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/a[1].csv":
			fmt.Fprint(w, "v\n1\n")
		case "/export":
			w.Header().Set("Content-Disposition", `attachment; filename="rows.jsonl"`)
			fmt.Fprint(w, `{"v": 1}`)
		case "/latest":
			http.Redirect(w, r, "/export", http.StatusFound)
		case "/private.csv":
			if r.Header.Get("Authorization") != "Bearer hush" {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, "v\n1\n")
		case "/login.csv":
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, "<!DOCTYPE html>\n<html>\n<p>Sign in</p>\n</html>\n")
		case "/part.csv":
			w.WriteHeader(http.StatusPartialContent)
			fmt.Fprint(w, "v\n1\n")
		case "/cut.csv":
			w.Header().Set("Content-Length", "99")
			fmt.Fprint(w, "v\n1\n")
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	const one = "v:int\n1"
	for settings, want := range map[string]string{
		`/a[1].csv?key=hush"`: one, `/export"`: one, `/latest"`: one, `/private.csv", "http": {"bearer": "hush"}`: one,
		`/private.csv?key=hush"`: "401", `/gone.csv?key=hush"`: "404", `/part.csv"`: "not a whole file", `/cut.csv"`: "unexpected EOF",
		`/login.csv"`: "is a web page",
	} {
		result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: `{"path": "` + server.URL + settings + "}"})
		got := sdktest.Format(result.Out())
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hush") {
			t.Errorf("%s gave %s", settings, got)
		}
	}
}
