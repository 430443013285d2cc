// Package web makes the HTTP requests of bundled plugins: with credentials, retries and a rate limit, and with errors
// that show no credential.
package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/time/rate"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Code is that of every failure of a request.
const Code = "http"

const (
	mostResponseBytes = 256 << 20
	mostRedirects     = 10
)

// Settings are those that every node which makes requests has.
type Settings struct {
	Headers        map[string]string `help:"Further headers of each request."`
	Attempts       int               `default:"4" min:"1" help:"How often a request is made while its failure may be a passing one."`
	RequestTimeout time.Duration     `default:"2m" help:"How long one request may take."`
	RatePerSecond  float64           `min:"0" help:"The most requests a second, such as 0.5. By default there is no limit."`
}

// Check returns the mistakes in the settings, and in the URL that the named setting holds.
func (s Settings) Check(setting, address string) (problems []sdk.Problem) {
	if _, err := ParseURL(address); err != nil {
		problems = append(problems, sdk.Problem{Place: sdk.At(setting), Message: err.Error()})
	}
	for name, value := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			problems = append(problems, sdk.Problem{Place: sdk.At("headers", name), Message: "this header has a character that HTTP does not allow, such as a line break"})
		}
	}
	return problems
}

// ParseURL does not quote the address in its error, since it may hold a key.
func ParseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return nil, sdk.Failf(Code, "this is not a URL; write one like https://example.com/path")
	}
	return parsed, nil
}

// Client may be used by several goroutines.
type Client struct {
	Credentials Credentials // may be nil
	SecretPath  bool        // messages name only the host

	settings Settings
	log      *slog.Logger
	limiter  *rate.Limiter
	http     *http.Client
	pause    pause
}

// NewClient makes one for an operation.
func (s Settings) NewClient(log *slog.Logger) *Client {
	limit := rate.Inf
	if s.RatePerSecond > 0 {
		limit = rate.Limit(s.RatePerSecond)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	c := &Client{settings: s, log: log, limiter: rate.NewLimiter(limit, 1)}
	c.http = &http.Client{Transport: transport, Timeout: s.RequestTimeout, CheckRedirect: c.vetRedirect}
	return c
}

// Request is one request, however often it has to be made.
type Request struct {
	Method string
	URL    *url.URL
	Body   []byte // JSON, unless the headers say otherwise
	Once   bool   // it is made again only if the server cannot have acted on it
}

// Response has a status from 200 to 299.
type Response struct {
	Header http.Header
	Body   []byte
	URL    *url.URL // after any redirects
}

// Status returns the status that a request failed with, or 0.
func Status(err error) int {
	if failure, ok := errors.AsType[*sdk.Failure](err); ok {
		status, _ := failure.Fields.Get("status")
		return int(status.Int())
	}
	return 0
}

// Do makes a request until it succeeds, or may not be made again.
func (c *Client) Do(ctx context.Context, request Request) (*Response, error) {
	renewed := false
	for attempt := 1; ; attempt++ {
		if err := errors.Join(c.pause.wait(ctx), c.limiter.Wait(ctx)); err != nil {
			return nil, err
		}
		response, err := c.try(ctx, request)
		if err == nil || ctx.Err() != nil {
			return response, errors.Join(err, ctx.Err())
		}
		refused, _ := errors.AsType[*refusal](err)
		if refused != nil && refused.status == http.StatusUnauthorized && !renewed && c.Credentials != nil && c.Credentials.Expire(refused.authorization) {
			renewed, attempt = true, attempt-1
			continue
		}
		delay, again := retryDelay(err, request.Once, attempt)
		if !again || attempt >= c.settings.Attempts {
			return nil, c.failure(request, err, attempt)
		}
		c.log.Warn(fmt.Sprintf("%v; trying again in %s", c.failure(request, err, 1), delay.Round(time.Millisecond)))
		c.pause.extend(delay)
	}
}

func (c *Client) failure(request Request, err error, attempts int) error {
	where := request.URL.Scheme + "://" + request.URL.Host
	if !c.SecretPath {
		where += request.URL.EscapedPath()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok && error(wrapped) == err { //nolint:errorlint // only an outer one repeats the URL
		err = wrapped.Err
	}
	failure := sdk.Failf(Code, "%s %s: %v", request.Method, where, err)
	if attempts > 1 {
		failure.Message += fmt.Sprintf(" (after %d attempts)", attempts)
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		failure.Fields = table.Record{{Name: "status", Value: table.IntValue(int64(refused.status))}}
	}
	return failure
}

func (c *Client) try(ctx context.Context, request Request) (*Response, error) {
	sent, err := http.NewRequestWithContext(ctx, request.Method, request.URL.String(), bytes.NewReader(request.Body))
	if err != nil {
		return nil, lasting{errors.New("the request is malformed")}
	}
	sent.Header.Set("User-Agent", "weft")
	if sent.Header.Set("Accept", "application/json"); request.Body != nil {
		sent.Header.Set("Content-Type", "application/json")
	}
	for name, value := range c.settings.Headers {
		sent.Header.Set(name, value)
	}
	if c.Credentials != nil {
		authorization, err := c.Credentials.Authorization(ctx)
		if err != nil {
			return nil, err
		}
		sent.Header.Set("Authorization", authorization)
	}
	answer, err := c.http.Do(sent)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(io.LimitReader(answer.Body, mostResponseBytes+1))
	switch {
	case answer.StatusCode < 200 || answer.StatusCode > 299:
		return nil, newRefusal(answer, body, sent.Header.Get("Authorization"))
	case err != nil:
		return nil, fmt.Errorf("the answer broke off: %w", err)
	case len(body) > mostResponseBytes:
		return nil, lasting{errors.New("the answer is larger than 256 MiB; ask for smaller pages")}
	}
	return &Response{answer.Header, bytes.TrimPrefix(body, []byte("\uFEFF")), answer.Request.URL}, nil
}

// SameOrigin reports whether credentials for one URL may go to another.
func SameOrigin(from, to *url.URL) bool {
	port := func(u *url.URL) string {
		if standard := map[string]string{"http": "80", "https": "443"}; u.Port() != standard[u.Scheme] {
			return u.Port()
		}
		return ""
	}
	return strings.EqualFold(from.Hostname(), to.Hostname()) && port(from) == port(to) && (to.Scheme == from.Scheme || to.Scheme == "https")
}

// vetRedirect goes further than Go does, which hands any header of ours on, and turns a POST into a GET that succeeds.
func (c *Client) vetRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	switch {
	case len(earlier) > mostRedirects:
		return lasting{errors.New("it is redirected too often")}
	case next.Method != earlier[len(earlier)-1].Method && next.Response.StatusCode != http.StatusSeeOther:
		return lasting{fmt.Errorf("it is redirected to %s, where it would arrive without its body; use that address", next.URL.Host+next.URL.Path)}
	case SameOrigin(first.URL, next.URL) && SameOrigin(first.URL, earlier[len(earlier)-1].URL):
		return nil
	case next.Method != http.MethodGet:
		return lasting{fmt.Errorf("it is redirected to %s, and its body is not sent to another host; use that address if you trust it", next.URL.Host)}
	}
	next.Header = http.Header{"User-Agent": {"weft"}, "Accept": {"application/json"}}
	return nil
}
