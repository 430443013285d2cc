package jinja

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft/sdk/table"
)

// subject is what a filter or method of text works on. Widths and positions count characters, as in Python.
type subject struct {
	r        *renderer
	original value
	text     string
}

type textFunction func(subject, arguments) value

func (r *renderer) subject(v value) subject { return subject{r, v, textOf(v)} }

func (s subject) result(text string) value { return like(s.original, text) }

func (s subject) results(parts []string) value {
	l := &list{items: make([]value, len(parts))}
	for i, part := range parts {
		l.items[i] = s.result(part)
	}
	return l
}

// argument returns a text that is to be put into the subject or found in it. Beside markup, it is escaped.
func (s subject) argument(given value) string {
	if is[markup](s.original) {
		return s.r.printed(need(given))
	}
	return textOf(need(given))
}

func absent(given value) bool { return given == nil || isNull(given) }

func changing(change func(string) string) textFunction {
	return func(s subject, a arguments) value {
		a.bind()
		return s.result(change(s.text))
	}
}

func capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToTitle(first)) + strings.ToLower(text[size:])
}

// titled gives a capital to each character that follows no part of a word, and lowers the others.
func titled(text string, inWord func(rune) bool) string {
	within := false
	return strings.Map(func(r rune) rune {
		change := unicode.ToTitle
		if within {
			change = unicode.ToLower
		}
		within = inWord(r)
		return change(r)
	}, text)
}

// padded takes a function that says how much of what is missing goes before the text.
func (s subject) padded(width int, fill value, before func(missing, width int) int) value {
	filler := textOf(or(fill, markup(" ")))
	if utf8.RuneCountInString(filler) != 1 {
		fail("a text is padded with one character, but %q was given", filler)
	}
	missing := min(max(width, 0), maxTextBytes+1) - utf8.RuneCountInString(s.text)
	if missing <= 0 {
		return s.result(s.text)
	}
	filler, left := s.argument(or(fill, markup(" "))), before(missing, width)
	limitText(missing * len(filler))
	return s.result(strings.Repeat(filler, left) + s.text + strings.Repeat(filler, missing-left))
}

// centered puts an odd space where Python does.
func centered(missing, width int) int { return missing/2 + missing&width&1 }

func stripping(trim func(string, func(rune) bool) string) textFunction {
	return func(s subject, a arguments) value {
		given := a.bind("chars")[0]
		if absent(given) {
			return s.result(trim(s.text, unicode.IsSpace))
		}
		characters := textOf(given)
		return s.result(trim(s.text, func(r rune) bool { return strings.ContainsRune(characters, r) }))
	}
}

func replace(s subject, a arguments) value {
	given := a.bind("old", "new", "count")
	if s.r.escape && is[markup](given[1]) {
		s = s.r.subject(markup(s.r.escaped(s.original)))
	}
	old, substitute := s.argument(given[0]), s.argument(given[1])
	count := strings.Count(s.text, old)
	if !absent(given[2]) && asInt(given[2]) >= 0 {
		count = min(count, asInt(given[2]))
	}
	limitText(count * len(substitute))
	return s.result(strings.Replace(s.text, old, substitute, count))
}

// lines cuts a text at whatever Python takes for the end of a line.
func lines(text string, keepEnds bool) (all []string) {
	for text != "" {
		end := strings.IndexAny(text, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(all, text)
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			size++
		}
		if keepEnds {
			end, size = end+size, 0
		}
		all, text = append(all, text[:end]), text[end+size:]
		limitList(len(all))
	}
	return all
}

// offsetOf returns where a character starts, or the length of a text that has too few.
func offsetOf(text string, character int) int {
	for offset := range text {
		if character--; character < 0 {
			return offset
		}
	}
	return len(text)
}

func asking(test func(string) bool) textFunction {
	return func(s subject, a arguments) value {
		a.bind()
		return table.BoolValue(test(s.text))
	}
}
