// Package redact finds secrets in a text, also where a message has escaped one or cut it short.
//
// Messages are worded and cut in plugins, drivers and servers, which do not know what is secret. So the secret is
// recognised here in what they leave of it.
package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

const mask = "[secret]"

// IsMasked reports whether a secret may have been taken out of a text.
func IsMasked(text string) bool { return strings.Contains(text, mask) }

// Secrets is a set of values to hide. Its zero value is empty.
type Secrets struct{ patterns []*pattern }

// Add notes a value, and the forms in which a request carries it.
func (s *Secrets) Add(value string) {
	s.add(value)
	s.add(strings.TrimSpace(value))
	if decoded, err := url.PathUnescape(value); err == nil {
		s.add(decoded)
	}
	credentials := []string{value, url.QueryEscape(value)} // OAuth2 escapes them first
	if address, err := url.Parse(value); err == nil && address.User != nil {
		password, _ := address.User.Password()
		credentials = append(credentials, address.User.Username()+":"+password)
	}
	for _, credential := range credentials {
		s.addBase64(credential)
	}
}

// AddAll notes the values of another set.
func (s *Secrets) AddAll(other Secrets) {
	for _, p := range other.patterns {
		if !slices.ContainsFunc(s.patterns, func(own *pattern) bool { return own.value == p.value }) {
			s.patterns = append(s.patterns, p)
		}
	}
}

func (s *Secrets) add(value string) {
	if value != "" && !slices.ContainsFunc(s.patterns, func(p *pattern) bool { return p.value == value }) {
		s.patterns = append(s.patterns, newPattern(value))
	}
}

// addBase64 notes the digits that only the value decides, for each place that it can have in a group of three bytes.
func (s *Secrets) addBase64(value string) {
	const fewestDigits = 8 // fewer would be found by chance
	for before := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, before), value...))
		if first, end := (8*before+5)/6, 8*(before+len(value))/6; end-first >= fewestDigits {
			s.add(encoded[first:end])
		}
	}
}

type span struct{ start, end int }

// Holds reports whether a whole secret is in the text.
func (s *Secrets) Holds(text string) bool {
	return slices.ContainsFunc(s.patterns, func(p *pattern) bool { return p.appendMatches(nil, text, false) != nil })
}

// Hide replaces each secret, and each part that a cut has left of one. It finds them all before it replaces any, since
// replacing one would leave the rest of another that overlaps it.
func (s *Secrets) Hide(text string) string {
	var found []span
	for _, p := range s.patterns {
		found = p.appendEndings(p.appendMatches(found, text, true), text)
	}
	if found == nil {
		return text
	}
	// A text may be redacted twice, and a secret be a part of the mask.
	for start := range occurrences(text, mask) {
		found = append(found, span{start, start + len(mask)})
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	var safe strings.Builder
	end := 0
	for _, at := range found {
		if at.start >= end {
			safe.WriteString(text[end:at.start])
			safe.WriteString(mask)
		}
		end = max(end, at.end)
	}
	safe.WriteString(text[end:])
	return safe.String()
}
