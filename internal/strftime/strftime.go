// Package strftime writes and reads dates in the patterns of C's strftime, such as "%d/%m/%Y". Names are English.
//
// timefmt writes them. It does not read them, since it takes texts that [Layout.Parse] must refuse for a column's
// spelling to be detected, such as 29/02/2026, or 1/2/26 as the year 26. TestParse has those cases.
package strftime

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/itchyny/timefmt-go"
)

const (
	longestPattern = 1000
	directives     = "YymdejHIklMSfpbBaAuwUWVGzZs"
	timeDirectives = "HIklMSfps"
)

var shorthands = map[byte]string{
	'F': "%Y-%m-%d", 'T': "%H:%M:%S", 'D': "%m/%d/%y", 'R': "%H:%M", 'r': "%I:%M:%S %p", 'h': "%b",
}

var characters = map[byte]string{'%': "%", 'n': "\n", 't': "\t"}

// Layout is a compiled pattern. Several goroutines may use one at once.
type Layout struct {
	pattern  string
	parts    []part
	expanded string // the parts as a pattern again
}

// part is a directive, or else literal text.
type part struct {
	directive byte
	flag      byte // '-' for no padding, or ':' in %:z
	text      string
}

// Compile checks a pattern.
func Compile(pattern string) (*Layout, error) {
	if len(pattern) > longestPattern {
		return nil, fmt.Errorf("a date pattern has at most %d bytes", longestPattern)
	}
	l := &Layout{pattern: pattern}
	for rest := pattern; rest != ""; {
		text, after, found := strings.Cut(rest, "%")
		if text != "" {
			l.parts = append(l.parts, part{text: text})
		}
		if !found {
			break
		}
		var flag byte
		if strings.HasPrefix(after, "-") || strings.HasPrefix(after, ":z") {
			flag, after = after[0], after[1:]
		}
		if after == "" {
			return nil, errors.New("the date pattern ends in %; write %% for a percent sign")
		}
		directive := after[0]
		rest = after[1:]
		switch {
		case shorthands[directive] != "":
			rest = shorthands[directive] + rest
		case characters[directive] != "":
			l.parts = append(l.parts, part{text: characters[directive]})
		case strings.IndexByte(directives, directive) >= 0:
			l.parts = append(l.parts, part{directive: directive, flag: flag})
		default:
			r, _ := utf8.DecodeRuneInString(after)
			return nil, fmt.Errorf("the date pattern %q has the unknown directive %%%c; the common ones are %%Y %%m %%d %%H %%M %%S", pattern, r)
		}
	}
	for _, p := range l.parts {
		l.expanded += p.String()
	}
	return l, nil
}

func (p part) String() string {
	switch {
	case p.directive == 0:
		return strings.ReplaceAll(p.text, "%", "%%")
	case p.flag == 0, p.flag == '-' && (p.directive == 'z' || p.directive == 'Z'):
		return "%" + string(p.directive)
	}
	return "%" + string(p.flag) + string(p.directive)
}

// HasTime reports whether the pattern holds a time of day, and not just a date.
func (l *Layout) HasTime() bool { return l.has(timeDirectives) }

// HasZone reports whether the pattern has an offset, a zone or seconds since 1970, and so stands for an instant.
func (l *Layout) HasZone() bool { return l.has("zZs") }

func (l *Layout) has(anyOf string) bool { return l.count(anyOf) > 0 }

func (l *Layout) count(anyOf string) (n int) {
	for _, p := range l.parts {
		if strings.IndexByte(anyOf, p.directive) >= 0 {
			n++
		}
	}
	return n
}

// Append writes t as it reads in its own zone.
func (l *Layout) Append(dst []byte, t time.Time) []byte {
	return timefmt.AppendFormat(dst, t, l.expanded)
}
