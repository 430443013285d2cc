package database

import (
	"cmp"
	"slices"
	"strings"
)

// span marks bytes of a query.
type span struct{ start, end int }

// mistake is a place at which a query cannot be read on.
type mistake struct {
	span
	message string
}

// lexed is one statement.
type lexed struct {
	span          // without its semicolon
	tokens []span // without comments
	names  []span // each :name, with its colon
}

// lex finds the statements of a text, and leaves out empty ones.
func (x *syntax) lex(text string) (statements []lexed, _ *mistake) {
	var current lexed
	var body routineBody
	for at := 0; at < len(text); {
		rest := text[at:]
		n, closed := x.blank(rest)
		if n == 0 && rest[0] == ';' && body.depth <= 0 {
			n, current.end = 1, at
			if current.tokens != nil {
				statements = append(statements, current)
			}
			current, body = lexed{span: span{start: at + 1}}, routineBody{}
		} else if n == 0 {
			n, closed = x.token(rest)
			switch {
			case rest[0] == 0:
				return nil, &mistake{span{at, at + 1}, "a query cannot hold the character U+0000"}
			case x.isPlaceholder(rest):
				return nil, &mistake{span{at, at + 1}, "a parameter is written as :name"}
			// A colon straight after a word or a bracket belongs to a slice, as in a[1:n].
			case rest[0] == ':' && len(rest) > 1 && startsWord(rest[1]) && (at == 0 || (!inWord(text[at-1]) && text[at-1] != ']')):
				n = 1 + wordLength(rest[1:])
				if rest[:n] == ":run" && len(rest) > n+1 && rest[n] == '.' && startsWord(rest[n+1]) {
					n += 1 + wordLength(rest[n+1:])
				}
				current.names = append(current.names, span{at, at + n})
			}
			current.tokens = append(current.tokens, span{at, at + n})
			if closed {
				body.see(strings.ToLower(rest[:n]))
			}
		}
		if !closed {
			return nil, &mistake{span{at, at + 1}, "a quote or comment opens here and is never closed"}
		}
		at += n
	}
	current.end = len(text)
	if current.tokens != nil {
		statements = append(statements, current)
	}
	return statements, nil
}

// routineBody follows the BEGIN and END of a trigger or a routine, within which a semicolon ends no statement.
type routineBody struct {
	first, last string
	isRoutine   bool
	depth       int
}

func (b *routineBody) see(word string) {
	b.first = cmp.Or(b.first, word)
	switch {
	case !b.isRoutine:
		b.isRoutine = b.first == "create" && slices.Contains([]string{"trigger", "procedure", "function", "event"}, word)
	case b.last == ".":
	case b.last == "end" && slices.Contains([]string{"if", "loop", "while", "repeat"}, word):
		b.depth++ // that END closed no BEGIN
	case word == "begin", word == "case" && b.last != "end":
		b.depth++
	case word == "end":
		b.depth--
	}
	b.last = word
}

// blank measures the space or comment that text starts with, if any.
func (x *syntax) blank(text string) (n int, closed bool) {
	switch {
	case strings.IndexByte(" \t\r\n\f\v", text[0]) >= 0:
		return 1, true
	case x.hashComments && text[0] == '#', strings.HasPrefix(text, "--") && (!x.spacedDashComments || len(text) == 2 || text[2] <= ' '):
		if n = strings.IndexAny(text, x.lineEnds); n < 0 {
			n = len(text)
		}
		return n, true
	case strings.HasPrefix(text, "/*"):
		depth := 1
		for n = 2; n < len(text) && depth > 0; n++ {
			if strings.HasPrefix(text[n:], "*/") {
				depth, n = depth-1, n+1
			} else if x.nestedComments && strings.HasPrefix(text[n:], "/*") {
				depth, n = depth+1, n+1
			}
		}
		return n, depth == 0
	}
	return 0, true
}

// token measures the string, quoted name, word or sign that text starts with.
func (x *syntax) token(text string) (n int, closed bool) {
	switch c := text[0]; {
	case c == '\'' || c == '"':
		return quoted(text, x.backslashes)
	case c == '`' && x.backticks:
		return quoted(text, false)
	case c == '[' && x.brackets:
		n = strings.IndexByte(text, ']')
		return max(n+1, 1), n >= 0
	case x.dollarQuotes && (strings.HasPrefix(text, "E'") || strings.HasPrefix(text, "e'")):
		n, closed = quoted(text[1:], true)
		return n + 1, closed
	case x.dollarQuotes && c == '$':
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
func (x *syntax) isPlaceholder(text string) bool {
	if x.dollarQuotes {
		return len(text) > 1 && text[0] == '$' && isDigit(text[1])
	}
	return strings.IndexByte(x.placeholders, text[0]) >= 0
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
