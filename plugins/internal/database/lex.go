package database

import "strings"

// span marks bytes of a query.
type span struct{ start, end int }

// mistake is a place at which a query cannot be read on.
type mistake struct {
	span
	message string
}

// lex finds each :name of one statement, with its colon, and where the statement ends.
func (d dialect) lex(query string) (names []span, end int, _ *mistake) {
	semicolon, empty := -1, true
	for at := 0; at < len(query); {
		rest := query[at:]
		n, closed := d.blank(rest)
		if n == 0 && rest[0] == ';' {
			if n = 1; semicolon < 0 {
				semicolon = at
			}
		} else if n == 0 {
			if semicolon >= 0 {
				return nil, 0, &mistake{span{at, at + 1}, "a query is one statement, but a second starts here"}
			}
			n, closed = d.token(rest)
			switch empty = false; {
			case rest[0] == 0:
				return nil, 0, &mistake{span{at, at + 1}, "a query cannot hold the character U+0000"}
			case d.isPlaceholder(rest):
				return nil, 0, &mistake{span{at, at + 1}, "a parameter is written as :name"}
			// A colon straight after a word or a bracket belongs to a slice, as in a[1:n].
			case rest[0] == ':' && len(rest) > 1 && startsWord(rest[1]) && (at == 0 || (!inWord(query[at-1]) && query[at-1] != ']')):
				n = 1 + wordLength(rest[1:])
				if rest[:n] == ":run" && len(rest) > n+1 && rest[n] == '.' && startsWord(rest[n+1]) {
					n += 1 + wordLength(rest[n+1:])
				}
				names = append(names, span{at, at + n})
			}
		}
		if !closed {
			return nil, 0, &mistake{span{at, at + 1}, "a quote or comment opens here and is never closed"}
		}
		at += n
	}
	switch {
	case empty:
		return nil, 0, &mistake{message: "the query is empty"}
	case semicolon >= 0:
		return names, semicolon, nil
	}
	return names, len(query), nil
}

// blank measures the space or comment that text starts with, if any.
func (d dialect) blank(text string) (n int, closed bool) {
	switch {
	case strings.IndexByte(" \t\r\n\f\v", text[0]) >= 0:
		return 1, true
	case d == mysql && text[0] == '#', strings.HasPrefix(text, "--") && (d != mysql || len(text) == 2 || text[2] <= ' '):
		ends := "\n"
		if d == postgres {
			ends = "\r\n"
		}
		if n = strings.IndexAny(text, ends); n < 0 {
			n = len(text)
		}
		return n, true
	case strings.HasPrefix(text, "/*"):
		depth := 1
		for n = 2; n < len(text) && depth > 0; n++ {
			if strings.HasPrefix(text[n:], "*/") {
				depth, n = depth-1, n+1
			} else if d == postgres && strings.HasPrefix(text[n:], "/*") {
				depth, n = depth+1, n+1
			}
		}
		return n, depth == 0
	}
	return 0, true
}

// token measures the string, quoted name, word or sign that text starts with.
func (d dialect) token(text string) (n int, closed bool) {
	switch c := text[0]; {
	case c == '\'' || c == '"':
		return quoted(text, d == mysql)
	case c == '`' && d != postgres:
		return quoted(text, false)
	case c == '[' && d == sqlite:
		n = strings.IndexByte(text, ']')
		return max(n+1, 1), n >= 0
	case d == postgres && (strings.HasPrefix(text, "E'") || strings.HasPrefix(text, "e'")):
		n, closed = quoted(text[1:], true)
		return n + 1, closed
	case d == postgres && c == '$':
		for n = 1; n < len(text) && inWord(text[n]) && text[n] != '$'; n++ {
		}
		if n == len(text) || text[n] != '$' {
			return 1, true
		}
		tag := text[:n+1]
		body := strings.Index(text[len(tag):], tag)
		return 2*len(tag) + body, body >= 0
	case strings.HasPrefix(text, "::"):
		return 2, true
	}
	return max(wordLength(text), 1), true
}

func quoted(text string, backslashes bool) (n int, closed bool) {
	for n = 1; n < len(text); n++ {
		switch {
		case backslashes && text[n] == '\\', text[n] == text[0] && n+1 < len(text) && text[n+1] == text[0]:
			n++
		case text[n] == text[0]:
			return n + 1, true
		}
	}
	return len(text), false
}

// isPlaceholder reports whether text starts with one of the database's own, which would take the value of another.
func (d dialect) isPlaceholder(text string) bool {
	if d == postgres {
		return len(text) > 1 && text[0] == '$' && isDigit(text[1])
	}
	return text[0] == '?' || (d == sqlite && (text[0] == '$' || text[0] == '@'))
}

func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
func startsWord(c byte) bool { return c == '_' || c >= 0x80 || (c|0x20 >= 'a' && c|0x20 <= 'z') }
func inWord(c byte) bool     { return startsWord(c) || isDigit(c) || c == '$' }

func wordLength(text string) (n int) {
	for n < len(text) && inWord(text[n]) {
		n++
	}
	return n
}
