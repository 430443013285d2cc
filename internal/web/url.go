package web

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/weft/weft/sdk"
)

// ParseURL does not quote the address in its error, since it may hold a key.
func ParseURL(address string) (*url.URL, error) {
	parsed, err := ParseReference(address)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return nil, sdk.Failf(Code, "this is not a URL; write one like https://example.com/path")
	}
	return parsed, nil
}

var (
	strayInPath  = regexp.MustCompile(`[^\w.~!$&'()*+,;=:@/%\[\]-]`)
	strayInQuery = regexp.MustCompile(`[^!-~]|["<>]`)
)

// ParseReference reads a URL that may be relative, and escapes what a browser would. Go sends a query just as it is
// written, and escapes a path that has one stray character anew, which turns a value's %2F into a slash.
func ParseReference(reference string) (*url.URL, error) {
	parsed, err := url.Parse(reference)
	if err != nil {
		return nil, err
	}
	parsed.RawPath = strayInPath.ReplaceAllStringFunc(parsed.RawPath, Escape)
	parsed.RawQuery = strayInQuery.ReplaceAllStringFunc(parsed.RawQuery, Escape)
	return parsed, nil
}

// Escape makes a text one value, in a path or a query.
func Escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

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
