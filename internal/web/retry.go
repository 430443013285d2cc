package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/internal/excerpt"
)

const (
	firstDelay, longestDelay = 500 * time.Millisecond, 30 * time.Second
	longestAskedDelay        = 10 * time.Minute
	excerptBytes             = 300
)

// permanentError is a failure that another attempt would only repeat.
type permanentError struct{ error }

// unsent is a failure before the request was made.
type unsent struct{ error }

// refusal is an answer whose status is not a success.
type refusal struct {
	status        int
	excerpt       string
	asked         *time.Duration // by Retry-After, or a rate limit's headers
	authorization string         // that it was given
}

func newRefusal(answer *http.Response, body []byte, authorization string) *refusal {
	text := string(body[:min(len(body), 64<<10)])
	// The run hides the secrets that it knows, but not a token that was made from them.
	if _, credential, _ := strings.Cut(authorization, " "); credential != "" {
		text = strings.ReplaceAll(text, credential, "[secret]")
	}
	return &refusal{status: answer.StatusCode, excerpt: Excerpt(text), asked: askedDelay(answer, text), authorization: authorization}
}

// askedDelay returns how long an answer asks its client to wait, or nil.
func askedDelay(answer *http.Response, body string) *time.Duration {
	header := answer.Header
	until := func(at time.Time) *time.Duration {
		now, err := http.ParseTime(header.Get("Date")) // the server's clock may differ from ours
		if err != nil {
			now = time.Now()
		}
		return new(max(at.Sub(now), 0))
	}
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil {
		return new(time.Duration(seconds) * time.Second)
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return until(at)
	}
	if answer.StatusCode != http.StatusForbidden && answer.StatusCode != http.StatusTooManyRequests {
		return nil
	}
	reset, err := strconv.ParseUint(header.Get("X-RateLimit-Reset"), 10, 63)
	usedUp := err == nil && header.Get("X-RateLimit-Remaining") == "0"
	// GitHub's reset is in seconds since 1970. Others give milliseconds, or the seconds that are left.
	switch {
	case usedUp && reset >= 1e12:
		return until(time.UnixMilli(int64(reset)))
	case usedUp && reset >= 1e9:
		return until(time.Unix(int64(reset), 0))
	case usedUp:
		return new(time.Duration(reset) * time.Second)
	case strings.Contains(body, "secondary rate limit"): // GitHub's rule where it sends neither header
		return new(time.Minute)
	}
	return nil
}

// Excerpt returns the start of an answer, on one line. It cuts between words, since half a secret would not be hidden.
func Excerpt(text string) string {
	text = strings.Join(strings.Fields(text[:min(len(text), 64<<10)]), " ")
	if len(text) > excerptBytes {
		text = excerpt.Cut(text, strings.LastIndexAny(text[:excerptBytes], ` ",<>`)+1)
	}
	return strings.ToValidUTF8(text, "")
}

func (r *refusal) Error() string {
	message := fmt.Sprintf("%d %s", r.status, http.StatusText(r.status))
	if r.asked != nil && *r.asked > longestAskedDelay {
		message += fmt.Sprintf(", and it asks for a wait of %s", r.asked.Round(time.Second))
	}
	return strings.TrimSuffix(message+": "+r.excerpt, ": ")
}

func retryDelay(err error, once bool, attempt int) (_ time.Duration, again bool) {
	delay := min(firstDelay<<min(attempt-1, 10), longestDelay)
	delay += rand.N(delay / 4)
	refused, answered := errors.AsType[*refusal](err)
	if !answered {
		onNetwork, _ := errors.AsType[*net.OpError](err)
		neverLeft := errors.As(err, new(unsent)) || (onNetwork != nil && onNetwork.Op == "dial")
		return delay, !errors.As(err, new(permanentError)) && !errors.As(err, new(*tls.CertificateVerificationError)) && (neverLeft || !once)
	}
	turnedAway := refused.status == http.StatusTooManyRequests ||
		(refused.asked != nil && (refused.status == http.StatusServiceUnavailable || refused.status == http.StatusForbidden))
	if refused.asked != nil {
		delay = *refused.asked
	}
	return delay, delay <= longestAskedDelay && (turnedAway || (!once && isPassing(refused.status)))
}

func isPassing(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || (status >= 500 && status != http.StatusNotImplemented)
}

// pause holds back all of a client's requests, since a server that asks one to wait means them all.
type pause struct {
	mu    sync.Mutex
	until time.Time
}

func (p *pause) extend(length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(length); until.After(p.until) {
		p.until = until
	}
}

func (p *pause) wait(ctx context.Context) error {
	for {
		p.mu.Lock()
		left := time.Until(p.until)
		p.mu.Unlock()
		if left <= 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(left):
		}
	}
}
