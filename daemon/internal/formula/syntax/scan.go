package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weft/weft/sdk/table"
)

type tokenKind uint8

const (
	end tokenKind = iota
	word
	literal
	sign
	mistake // text holds the message
)

type token struct {
	Span
	kind       tokenKind
	text, hint string
	value      table.Value
	line       int
	startsLine bool
}

func (t token) is(text string) bool { return t.kind == sign && t.text == text }

var signs = []string{"<=", ">=", "==", "!=", "&&", "||", "<", ">", "+", "-", "*", "/", "%", "!", "(", ")", "[", "]", ",", ".", ";"}

// foreignSigns are what people write out of habit from other languages.
var foreignSigns = map[rune]string{
	'=': "compare with ==, and write a column with setProp(name, value)",
	'&': "use && for and, or concat(a, b) to join texts",
	'|': "use || for or",
	'^': "use pow(x, y)",
	'?': "use if(test, a, b)",
	'#': "a comment starts with //",
	'$': `nothing is expanded in a formula; read a parameter with param("name")`,
	'`': `read a column with any name as prop("name")`,
	'“': `put text in straight quotes: "…"`,
	'‘': `put text in straight quotes: '…'`,
}

type scanner struct {
	source   string
	at, line int
}

func (s *scanner) next() token {
	from := s.line
	s.skipSpace()
	start, line := s.at, s.line
	t := s.scan()
	t.Span, t.line, t.startsLine = Span{start, s.at}, line, line > from
	s.line += strings.Count(s.source[start:s.at], "\n")
	return t
}

func (s *scanner) skipSpace() {
	for {
		s.skip(func(r rune) bool {
			if r == '\n' {
				s.line++
			}
			return unicode.IsSpace(r)
		})
		if !strings.HasPrefix(s.source[s.at:], "//") {
			return
		}
		s.skip(func(r rune) bool { return r != '\n' })
	}
}

func (s *scanner) skip(wanted func(rune) bool) {
	for s.at < len(s.source) {
		r, size := utf8.DecodeRuneInString(s.source[s.at:])
		if !wanted(r) {
			return
		}
		s.at += size
	}
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func inWord(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.M, unicode.Nd) }

func (s *scanner) digitAt(at int) bool { return at < len(s.source) && isDigit(rune(s.source[at])) }

func (s *scanner) scan() token {
	rest := s.source[s.at:]
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return token{kind: end}
	case isDigit(r), r == '.' && s.digitAt(s.at+1):
		return s.number()
	case r == '"' || r == '\'':
		return s.text()
	case inWord(r):
		start := s.at
		s.skip(inWord)
		return token{kind: word, text: s.source[start:s.at]}
	}
	for _, text := range signs {
		if strings.HasPrefix(rest, text) {
			s.at += len(text)
			return token{kind: sign, text: text}
		}
	}
	s.at += size
	return token{kind: mistake, text: fmt.Sprintf("unexpected %q", rest[:size]), hint: foreignSigns[r]}
}

func (s *scanner) number() token {
	start := s.at
	s.skip(isDigit)
	if s.digitAt(s.at+1) && s.source[s.at] == '.' {
		s.at++
		s.skip(isDigit)
	}
	digitsEnd := s.at
	for _, exponent := range []string{"e", "E", "e+", "E+", "e-", "E-"} {
		if strings.HasPrefix(s.source[digitsEnd:], exponent) && s.digitAt(digitsEnd+len(exponent)) {
			s.at += len(exponent)
			s.skip(isDigit)
		}
	}
	text := s.source[start:s.at]
	if s.skip(inWord); s.at > start+len(text) {
		return token{kind: mistake, text: "this is neither a number nor a name", hint: `read a column with any name as prop("name")`}
	}
	if s.at > digitsEnd {
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return token{kind: literal, value: table.FloatValue(f)}
		}
		return token{kind: mistake, text: "overflow: this number is too large for a float"}
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return token{kind: literal, value: table.IntValue(n)}
	}
	if d, ok := table.ParseDec(text); ok {
		return token{kind: literal, value: table.DecimalValue(d)}
	}
	return token{kind: mistake, text: "overflow: a number has at most 38 digits", hint: "write it as a float, such as 1e40, or as text"}
}

var escapes = map[byte]byte{'n': '\n', 'r': '\r', 't': '\t', '\\': '\\', '"': '"', '\'': '\''}

func (s *scanner) text() token {
	start, quote := s.at, s.source[s.at]
	var text []byte
	for s.at++; s.at < len(s.source); {
		rest := s.source[s.at:]
		if rest[0] == quote {
			s.at++
			if !utf8.Valid(text) {
				return token{kind: mistake, text: "this text is not valid Unicode", hint: `an escape from \uD800 to \uDFFF is one half of a pair`}
			}
			return token{kind: literal, value: table.TextValue(string(text))}
		}
		var size int
		text, size = appendUnescaped(text, rest)
		s.at += size
	}
	s.at = start + 1
	s.skip(func(r rune) bool { return r != '\n' })
	return token{kind: mistake, text: "this text is never closed", hint: fmt.Sprintf("end it with %c", quote)}
}

// appendUnescaped adds the byte or escape that starts rest, and returns how long that is.
func appendUnescaped(text []byte, rest string) ([]byte, int) {
	const unitSize = len(`\uXXXX`)
	if rest[0] == '\\' && len(rest) > 1 && escapes[rest[1]] != 0 {
		return append(text, escapes[rest[1]]), 2
	}
	unit, ok := codeUnit(rest)
	if !ok {
		return append(text, rest[0]), 1
	}
	if !utf16.IsSurrogate(unit) {
		return utf8.AppendRune(text, unit), unitSize
	}
	second, _ := codeUnit(rest[unitSize:])
	if r := utf16.DecodeRune(unit, second); r != unicode.ReplacementChar {
		return utf8.AppendRune(text, r), 2 * unitSize
	}
	return append(text, 0xff), unitSize // never valid, so the whole text is refused
}

func codeUnit(text string) (rune, bool) {
	if len(text) < len(`\uXXXX`) || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(unit), err == nil
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// Quote returns the literal of a text.
func Quote(text string) string { return `"` + escaper.Replace(text) + `"` }
