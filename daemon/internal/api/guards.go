package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"golang.org/x/time/rate"
)

// Requests a second from one address. Twice as many may come at once.
const apiRate, hookRate = 100, 50

const mostAddresses = 10_000

// refuseForeign keeps a web page from reaching the daemon through a visitor's browser, by its own name or by ours.
func refuseForeign(hosts []string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if host := hostname(r.Host); !isOwnAddress(host, r) && !slices.Contains(hosts, host) {
			refuse(w, http.StatusForbidden, fmt.Sprintf("this daemon does not answer to the name %q; if it should, add that to the config's hosts", host))
			return
		}
		for _, text := range r.Header.Values("Origin") {
			if origin, err := url.Parse(text); err != nil || origin.Host == "" || !strings.EqualFold(origin.Host, r.Host) {
				refuse(w, http.StatusForbidden, "a page from another origin may not use this daemon")
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func hostname(address string) string { return strings.ToLower((&url.URL{Host: address}).Hostname()) }

func isOwnAddress(host string, r *http.Request) bool {
	ip := net.ParseIP(host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return host == "localhost" || ip.IsLoopback() || (local != nil && local.IP.Equal(ip))
}

// hasBearer takes the same time however near a guess is, in its length too.
func hasBearer(r *http.Request, secret string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

func limitRate(perSecond int, next http.Handler) http.Handler {
	var mu sync.Mutex
	limiters := map[string]*rate.Limiter{}
	allow := func(address string) bool {
		mu.Lock()
		defer mu.Unlock()
		if limiters[address] == nil {
			if len(limiters) == mostAddresses {
				clear(limiters)
			}
			limiters[address] = rate.NewLimiter(rate.Limit(perSecond), 2*perSecond)
		}
		return limiters[address].Allow()
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, _ := r.Context().Value(visitorKey{}).(visitor) // behind a proxy, a whole team has one address
		if !allow(hostname(r.RemoteAddr) + " " + who.Name) {
			refuse(w, http.StatusTooManyRequests, fmt.Sprintf("one address may send %d requests a second", perSecond))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refuse answers in the form that the described routes do.
func refuse(w http.ResponseWriter, status int, message string) {
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	answer(w, status, "application/problem+json", huma.NewError(status, message))
}

func answer(w http.ResponseWriter, status int, contentType string, body any) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone cannot be told
}
