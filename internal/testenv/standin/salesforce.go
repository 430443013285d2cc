// Package standin has the servers that tests use in place of those on the internet. Salesforce and the model follow
// their makers' published API references; the mail server is a real one.
package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Salesforce answers every query with its records, two on a page. The only condition that it applies is
// SystemModstamp >= TIME, to the records that have that field, which it gives only if it is selected.
// Its client's secret is "hush".
type Salesforce struct {
	URL string

	mu           sync.Mutex
	sessions     int
	queries      []string
	records      []string
	selected     []string // by the latest query
	refreshToken string   // the latest, once one has rotated
	// These may be set before the first request.
	ExpireAtPage int  // ends the first session there, counting from 1
	ExtraTotal   int  // is added to totalSize
	RotateTokens bool // a refresh token works once, and its second use revokes its successor too
}

// NewSalesforce takes the records as JSON objects.
func NewSalesforce(t testing.TB, records ...string) *Salesforce {
	s, routes := &Salesforce{records: records}, http.NewServeMux()
	routes.HandleFunc("POST /services/oauth2/token", s.login)
	routes.HandleFunc("GET /services/data/{version}/sobjects/{object}/describe", describeObject)
	page := func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(strings.TrimPrefix(r.PathValue("locator"), "01g-"))
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer session", s.sessions) || (s.sessions == 1 && from/2+1 == s.ExpireAtPage) {
			http.Error(w, `[{"message": "Session expired or invalid", "errorCode": "INVALID_SESSION_ID"}]`, http.StatusUnauthorized)
			return
		}
		if from == 0 {
			s.queries = append(s.queries, r.FormValue("q"))
			s.selected = changedSince(r.FormValue("q"), s.records)
			if selectList, _, _ := strings.Cut(r.FormValue("q"), " FROM "); !strings.Contains(selectList, "SystemModstamp") {
				for i, record := range s.selected {
					s.selected[i] = modstampField.ReplaceAllString(record, "")
				}
			}
		}
		records := s.selected
		to, next := min(from+2, len(records)), ""
		if to < len(records) {
			next = fmt.Sprintf(`"nextRecordsUrl": "/services/data/%s/query/01g-%d",`, r.PathValue("version"), to)
		}
		fmt.Fprintf(w, `{"totalSize": %d, "done": %t, %s "records": [%s]}`, len(records)+s.ExtraTotal, next == "", next, strings.Join(records[from:to], ","))
	}
	routes.HandleFunc("GET /services/data/{version}/query", page)
	routes.HandleFunc("GET /services/data/{version}/query/{locator}", page)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		w.Header().Set("Content-Type", "application/json;charset=UTF-8")
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

var (
	modstampCondition = regexp.MustCompile(`SystemModstamp >= (\S+)`)
	modstampField     = regexp.MustCompile(`,\s*"SystemModstamp": "[^"]*"`)
)

func changedSince(query string, records []string) []string {
	var since time.Time
	if condition := modstampCondition.FindStringSubmatch(query); condition != nil {
		since, _ = time.Parse(time.RFC3339, condition[1]) // anything else selects them all
	}
	return slices.DeleteFunc(slices.Clone(records), func(record string) bool {
		var fields struct{ SystemModstamp *time.Time }
		return json.Unmarshal([]byte(record), &fields) == nil && fields.SystemModstamp != nil && fields.SystemModstamp.Before(since)
	})
}

// SetRecords replaces them all.
func (s *Salesforce) SetRecords(records ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records = records
}

func (s *Salesforce) login(w http.ResponseWriter, r *http.Request) {
	proof, known := map[string]string{"client_credentials": "client_id", "password": "password", "refresh_token": "refresh_token"}[r.FormValue("grant_type")]
	if !known || r.FormValue(proof) == "" || r.FormValue("client_secret") != "hush" {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "invalid_client", "error_description": "invalid client credentials"}`)
		return
	}
	rotated := ""
	if s.RotateTokens && proof == "refresh_token" {
		if s.refreshToken != "" && r.FormValue(proof) != s.refreshToken {
			s.refreshToken = "revoked"
			w.WriteHeader(http.StatusBadRequest)
			// Salesforce does not quote the token. This does, so that a test can see whether the client hides it.
			fmt.Fprintf(w, `{"error": "invalid_grant", "error_description": "expired access/refresh token %s"}`, r.FormValue(proof))
			return
		}
		s.refreshToken = fmt.Sprint("rotated", s.sessions)
		rotated = fmt.Sprintf(`"refresh_token": %q,`, s.refreshToken)
	}
	s.sessions++
	fmt.Fprintf(w, `{%s "access_token": "session%d", "instance_url": %q, "token_type": "Bearer", "issued_at": "1772000000000"}`, rotated, s.sessions, s.URL)
}

// Queries returns those that it has answered.
func (s *Salesforce) Queries() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queries
}
