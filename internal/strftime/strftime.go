// Package strftime writes and reads dates in the patterns of C's strftime, such as "%d/%m/%Y". Names are English.
package strftime

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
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
	pattern string
	parts   []part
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
		switch rest = after[1:]; {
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
	return l, nil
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
	for _, p := range l.parts {
		switch p.directive {
		case 0:
			dst = append(dst, p.text...)
		case 'b':
			dst = append(dst, t.Month().String()[:3]...)
		case 'B':
			dst = append(dst, t.Month().String()...)
		case 'a':
			dst = append(dst, t.Weekday().String()[:3]...)
		case 'A':
			dst = append(dst, t.Weekday().String()...)
		case 'p':
			dst = t.AppendFormat(dst, "PM")
		case 'Z':
			dst = t.AppendFormat(dst, "MST")
		case 'z':
			if p.flag == ':' {
				dst = t.AppendFormat(dst, "-07:00")
			} else {
				dst = t.AppendFormat(dst, "-0700")
			}
		case 's':
			dst = strconv.AppendInt(dst, t.Unix(), 10)
		default:
			dst = p.appendNumber(dst, number(p.directive, t))
		}
	}
	return dst
}

func (p part) appendNumber(dst []byte, n int) []byte {
	pad := byte('0')
	if p.directive == 'e' || p.directive == 'k' || p.directive == 'l' {
		pad = ' '
	}
	for digits, limit := 1, 10; digits < width(p.directive) && p.flag != '-' && n >= 0; digits, limit = digits+1, limit*10 {
		if n < limit {
			dst = append(dst, pad)
		}
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

func width(directive byte) int {
	switch directive {
	case 'f':
		return 6
	case 'Y', 'G':
		return 4
	case 'j':
		return 3
	case 'u', 'w':
		return 1
	}
	return 2
}

func number(directive byte, t time.Time) int {
	switch directive {
	case 'Y':
		return t.Year()
	case 'y':
		return t.Year() % 100
	case 'm':
		return int(t.Month())
	case 'd', 'e':
		return t.Day()
	case 'j':
		return t.YearDay()
	case 'H', 'k':
		return t.Hour()
	case 'I', 'l':
		return (t.Hour()+11)%12 + 1
	case 'M':
		return t.Minute()
	case 'S':
		return t.Second()
	case 'f':
		return t.Nanosecond() / 1000
	case 'u':
		return (int(t.Weekday())+6)%7 + 1
	case 'w':
		return int(t.Weekday())
	case 'U':
		return (t.YearDay() + 6 - int(t.Weekday())) / 7
	case 'W':
		return (t.YearDay() + 7 - number('u', t)) / 7
	}
	year, week := t.ISOWeek()
	if directive == 'G' {
		return year
	}
	return week
}
