// Package web makes the HTTP requests of bundled plugins: with credentials, retries and a rate limit, and with errors
// that show no credential.
package web

import (
	"bytes"
	"cmp"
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

// Client may be used by several goroutines.
type Client struct {
	Credentials Credentials // may be nil
	SecretPath  bool        // messages name only the host
	Encoding    string      // of every answer, whatever charset it names

	settings  Settings
	log       *slog.Logger
	limiter   *rate.Limiter
	transport *http.Transport
	pause     pause
}

// NewClient makes one for an operation.
func (s Settings) NewClient(log *slog.Logger) *Client {
	limit := rate.Inf
	if s.RatePerSecond > 0 {
		limit = rate.Limit(s.RatePerSecond)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return &Client{settings: s, log: log, limiter: rate.NewLimiter(limit, 1), transport: transport}
}

// Request is one request, however often it has to be made.
type Request struct {
	Method string
	URL    *url.URL
	Body   []byte // JSON, unless the headers say otherwise
	// Into, if set, gives an empty writer for each attempt, which takes an answer of any size in place of its Body.
	Into func() io.Writer
	Once bool // it is made again only if the server cannot have acted on it
}

// Response has a status from 200 to 299.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	URL    *url.URL // after any redirects
	// Garbled is set if the body belies its charset. That matters only to a caller that keeps its text.
	Garbled error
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
		response, accepted, err := c.try(ctx, request)
		switch {
		case err == nil || ctx.Err() != nil:
			return response, errors.Join(err, ctx.Err())
		case accepted && request.Once:
			// The status is not the request's own, so it is left out: a 404 here is no "not found".
			return nil, c.failure(request, errors.New("the server accepted it, but the page that it then named failed: "+withoutURL(err).Error()), attempt)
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

func withoutURL(err error) error {
	if wrapped, ok := err.(*url.Error); ok { //nolint:errorlint // only an outer one repeats the URL
		return wrapped.Err
	}
	return err
}

func (c *Client) failure(request Request, err error, attempts int) error {
	where, why := request.URL.Scheme+"://"+request.URL.Host, withoutURL(err).Error()
	if c.SecretPath {
		why = hideParts(why, request.URL)
	} else {
		where += request.URL.EscapedPath()
	}
	failure := sdk.Failf(Code, "%s %s: %s", request.Method, where, why)
	if attempts > 1 {
		failure.Message += fmt.Sprintf(" (after %d attempts)", attempts)
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		failure.Fields = table.Record{{Name: "status", Value: table.IntValue(int64(refused.status))}}
	}
	return failure
}

// hideParts removes a path and query that a server has quoted. The run hides such a secret only where it is whole.
func hideParts(text string, address *url.URL) string {
	for _, part := range []string{address.RawQuery, strings.TrimRight(address.EscapedPath(), "/"), strings.TrimRight(address.Path, "/")} {
		if part != "" {
			text = strings.ReplaceAll(text, part, "[secret]")
		}
	}
	return text
}

// try makes the request once. It is accepted if the server has answered See Other, whatever became of that.
func (c *Client) try(ctx context.Context, request Request) (_ *Response, accepted bool, _ error) {
	sent, err := c.prepare(ctx, request)
	if err != nil {
		return nil, false, err
	}
	client := http.Client{Transport: c.transport, Timeout: c.settings.RequestTimeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		accepted = accepted || next.Response.StatusCode == http.StatusSeeOther
		return vetRedirect(next, earlier)
	}}
	answer, err := client.Do(sent)
	if err != nil {
		return nil, accepted, err
	}
	defer answer.Body.Close()
	if request.Into != nil && answer.StatusCode == http.StatusOK {
		if _, err := io.Copy(request.Into(), answer.Body); err != nil {
			return nil, accepted, fmt.Errorf("the answer broke off: %w", err)
		}
		return &Response{Status: answer.StatusCode, Header: answer.Header, URL: answer.Request.URL}, accepted, nil
	}
	body, err := io.ReadAll(io.LimitReader(answer.Body, mostResponseBytes+1))
	text, garbled := c.decode(answer.Header, body)
	switch {
	case answer.StatusCode < 200 || answer.StatusCode > 299:
		return nil, accepted, newRefusal(answer, text, sent.Header.Get("Authorization"))
	case err != nil:
		return nil, accepted, fmt.Errorf("the answer broke off: %w", err)
	case len(body) > mostResponseBytes:
		return nil, accepted, permanentError{errors.New("the answer is larger than 256 MiB; ask for smaller pages")}
	}
	return &Response{answer.StatusCode, answer.Header, text, answer.Request.URL, garbled}, accepted, nil
}

func (c *Client) prepare(ctx context.Context, request Request) (*http.Request, error) {
	sent, err := http.NewRequestWithContext(ctx, request.Method, request.URL.String(), bytes.NewReader(request.Body))
	if err != nil {
		return nil, permanentError{errors.New("the request is malformed")}
	}
	sent.Header = ownHeaders()
	if request.Body != nil {
		sent.Header.Set("Content-Type", "application/json")
	}
	for name, value := range c.settings.Headers {
		sent.Header.Set(name, value)
	}
	sent.Host = cmp.Or(sent.Header.Get("Host"), sent.Host) // Go ignores that header
	if c.Credentials != nil {
		authorization, err := c.Credentials.Authorization(ctx)
		if err != nil {
			return nil, err
		}
		sent.Header.Set("Authorization", authorization)
	}
	return sent, nil
}

func ownHeaders() http.Header {
	return http.Header{"User-Agent": {"weft"}, "Accept": {"application/json"}}
}

// vetRedirect goes further than Go does, which hands any header of ours on, and turns a POST into a GET that succeeds.
func vetRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	switch {
	case len(earlier) > mostRedirects:
		return permanentError{errors.New("it is redirected too often")}
	case next.Method != earlier[len(earlier)-1].Method && next.Response.StatusCode != http.StatusSeeOther:
		return permanentError{fmt.Errorf("it is redirected to %s, where it would arrive without its body; use that address", next.URL.Host+next.URL.Path)}
	case SameOrigin(first.URL, next.URL) && SameOrigin(first.URL, earlier[len(earlier)-1].URL):
		return nil
	case next.Method != http.MethodGet:
		return permanentError{fmt.Errorf("it is redirected to %s, and its body is not sent to another host; use that address if you trust it", next.URL.Host)}
	}
	next.Header = ownHeaders()
	return nil
}
