// Package jsonrows reads and writes tables as JSON: a list of records, or one record on each line.
//
// The reader is its own, because it must keep the order of keys and the digits of numbers, and stream.
package jsonrows

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/weft/weft/plugins/internal/input"
)

// errShort says that the buffer ends within the piece being scanned.
var errShort = errors.New("more input is needed")

// token is the sort of a member's value.
type token uint8

const (
	null token = iota
	boolean
	number
	notFinite // NaN or Infinity, which JSON lacks but Python writes
	text
	nested // a list or record, whose syntax is not checked yet
)

// member is a key and its value. Its texts are valid until the next record is scanned.
type member struct {
	key     string
	token   token
	content string // a text's characters, or any other value as it is written
	offset  int64
}

// scanner reads a piece at a time. A piece that the buffer cuts short is scanned again once there is more.
type scanner struct {
	source   io.Reader
	readSize int
	buffer   []byte
	offset   int64 // of buffer
	at       int
	ended    bool
	stop     int // if not 0, where the next chunk starts in buffer
	counted  int // how much of buffer the lines have been counted in
	lines    int64

	members   []member
	unescaped []byte
}

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (s *scanner) fault(format string, args ...any) error {
	return input.Faultf(s.offset+int64(s.at), format, args...)
}

func (s *scanner) unexpected(expected string) error {
	if !s.ended && !utf8.FullRune(s.buffer[s.at:]) {
		return errShort
	}
	found, _ := utf8.DecodeRune(s.buffer[s.at:])
	return s.fault("expected %s, but found %q", expected, found)
}

// refill drops what has been scanned, and reads more.
func (s *scanner) refill() (err error) {
	const maxGrowth = 32 << 20
	s.countLines()
	s.counted = 0
	s.buffer, s.offset, s.at = append(s.buffer[:0], s.buffer[s.at:]...), s.offset+int64(s.at), 0
	s.buffer, s.ended, err = input.Fill(s.buffer, s.source, max(s.readSize, min(len(s.buffer), maxGrowth)))
	return err
}

// countLines returns how many line breaks have been passed.
func (s *scanner) countLines() int64 {
	s.lines, s.counted = s.lines+int64(bytes.Count(s.buffer[s.counted:s.at], []byte("\n"))), s.at
	return s.lines
}

// peek skips white space, and returns the next byte of the buffer.
func (s *scanner) peek() (byte, error) {
	for ; s.at < len(s.buffer); s.at++ {
		if c := s.buffer[s.at]; c > ' ' || (c != ' ' && c != '\n' && c != '\t' && c != '\r') {
			return c, nil
		}
	}
	return 0, errShort
}

// between is peek for where no record is open. It returns io.EOF at the end of the text.
func (s *scanner) between() (byte, error) {
	for {
		if c, err := s.peek(); err == nil {
			return c, nil
		}
		if s.ended {
			return 0, io.EOF
		}
		if err := s.refill(); err != nil {
			return 0, err
		}
	}
}

// record fills s.members from the record that starts here, within that many lists.
func (s *scanner) record(depth int) error {
	for {
		start := s.at
		err := s.scanRecord(depth + 1)
		if !errors.Is(err, errShort) {
			return err
		}
		s.at = start
		switch {
		case s.stop > 0:
			return s.fault("the record that starts here is not closed")
		case s.ended:
			return s.fault("the file ends within the record that starts here")
		case len(s.buffer)-start > input.MaxRowBytes:
			return input.LongRow(s.offset + int64(start))
		}
		if err := s.refill(); err != nil {
			return err
		}
	}
}

func (s *scanner) scanRecord(depth int) error {
	if s.buffer[s.at] != '{' {
		return s.unexpected(`a record such as {"id": 1}`)
	}
	start := s.at
	s.members, s.unescaped = s.members[:0], s.unescaped[:0]
	s.at++
	c, err := s.peek()
	for more := c != '}'; more && err == nil; {
		if err := s.scanMember(depth); err != nil {
			return err
		}
		if c, err = s.peek(); err == nil && c != ',' && c != '}' {
			return s.unexpected("a comma or }")
		}
		if more = c == ','; more {
			s.at++
		}
	}
	if err != nil {
		return err
	}
	s.at++
	if at := input.FirstInvalid(s.buffer[start:s.at]); at >= 0 {
		return input.NotUTF8(s.offset+int64(start+at), s.buffer[start+at])
	}
	return nil
}

func (s *scanner) expect(c byte, expected string) error {
	found, err := s.peek()
	if err == nil && found != c {
		return s.unexpected(expected)
	}
	return err
}

func (s *scanner) scanMember(depth int) (err error) {
	var m member
	if err := s.expect('"', "a key in double quotes"); err != nil {
		return err
	}
	if m.key, err = s.scanText(); err != nil {
		return err
	}
	if err := s.expect(':', "a colon"); err != nil {
		return err
	}
	s.at++
	if _, err := s.peek(); err != nil {
		return err
	}
	start := s.at
	err = s.scanValue(&m, depth)
	switch {
	case s.at-start > input.MaxCellBytes:
		return input.LongCell(m.offset)
	case len(s.members) == input.MaxColumns:
		return input.ManyColumns(m.offset)
	}
	s.members = append(s.members, m)
	return err
}

// scanValue starts at its first byte.
func (s *scanner) scanValue(m *member, depth int) (err error) {
	m.offset = s.offset + int64(s.at)
	switch s.buffer[s.at] {
	case '"':
		m.token = text
		m.content, err = s.scanText()
	case '{', '[':
		m.token = nested
		m.content, err = s.skipNested(depth)
	default:
		m.token, m.content, err = s.scanWord()
	}
	return err
}

// scanText starts at an opening quote.
func (s *scanner) scanText() (string, error) {
	start, begun := s.at+1, len(s.unescaped)
	for s.at++; ; start = s.at {
		buffer, at := s.buffer, s.at
		for at < len(buffer) && buffer[at] != '"' && buffer[at] != '\\' && buffer[at] >= ' ' {
			at++
		}
		s.at = at
		switch {
		case at == len(buffer):
			return "", errShort
		case buffer[at] < ' ':
			return "", s.fault(`a text holds a line break or control character; close its quote, or write it as \n or \u%04x`, buffer[at])
		case buffer[at] == '"' && len(s.unescaped) == begun:
			s.at++
			return view(buffer[start:at]), nil
		}
		s.unescaped = append(s.unescaped, buffer[start:at]...)
		if buffer[at] == '"' {
			s.at++
			return view(s.unescaped[begun:]), nil
		}
		if err := s.scanEscape(); err != nil {
			return "", err
		}
	}
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (s *scanner) scanEscape() error {
	const unit = len(`\u0000`)
	rest := s.buffer[s.at:]
	if len(rest) < 2 || (len(rest) < 2*unit && !s.ended) {
		return errShort
	}
	if c := escapes[rest[1]]; c != 0 {
		s.unescaped, s.at = append(s.unescaped, c), s.at+2
		return nil
	}
	r := codeUnit(rest)
	if r < 0 {
		return s.fault(`a backslash starts no valid escape; write a backslash as \\`)
	}
	// Half a surrogate pair is no character, and becomes U+FFFD.
	if pair := utf16.DecodeRune(r, codeUnit(rest[unit:])); pair != utf8.RuneError {
		r, s.at = pair, s.at+unit
	}
	s.unescaped, s.at = utf8.AppendRune(s.unescaped, r), s.at+unit
	return nil
}

// codeUnit reads \uXXXX, or returns -1.
func codeUnit(escape []byte) rune {
	var unit [2]byte
	if len(escape) < 6 || escape[0] != '\\' || escape[1] != 'u' {
		return -1
	}
	if _, err := hex.Decode(unit[:], escape[2:6]); err != nil {
		return -1
	}
	return rune(unit[0])<<8 | rune(unit[1])
}

// scanWord reads a number, true, false or null.
func (s *scanner) scanWord() (token, string, error) {
	buffer, start, end := s.buffer, s.at, s.at
	for end < len(buffer) && (buffer[end]-'0' <= 9 || buffer[end]|0x20-'a' < 26 || buffer[end] == '.' || buffer[end] == '-' || buffer[end] == '+') {
		end++
	}
	word := view(buffer[start:end])
	sort := number
	switch {
	case end == len(buffer):
		s.at = end
		return null, "", errShort
	case word == "":
		return null, "", s.unexpected("a value")
	case isNumber(word):
	case word == "null":
		sort = null
	case word == "true", word == "false":
		sort = boolean
	case isNotFinite(word):
		sort = notFinite
	default:
		return null, "", s.fault("%.40s is not a JSON value; put a text in double quotes", word)
	}
	s.at = end
	return sort, word, nil
}

func isNotFinite(word string) bool { return word == "NaN" || word == "Infinity" || word == "-Infinity" }

func notFiniteFault(word string, offset int64) error {
	return input.Faultf(offset, "%s is not a JSON value; to read it as null, set nulls = [%[1]q]", word)
}

// textOrNotFinite passes over texts, so that it finds only the words outside them.
var textOrNotFinite = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`) })

// withNulls returns a nested value with null for each NaN or Infinity, which must be among nulls.
func (m *member) withNulls(nulls []string) (_ string, err error) {
	content := textOrNotFinite().ReplaceAllStringFunc(m.content, func(found string) string {
		if !isNotFinite(found) {
			return found
		}
		if err == nil && !slices.Contains(nulls, found) {
			err = notFiniteFault(found, m.offset)
		}
		return "null"
	})
	return content, err
}

func isNumber(word string) bool {
	at := 0
	skip := func(a, b byte) bool {
		found := at < len(word) && (word[at] == a || word[at] == b)
		if found {
			at++
		}
		return found
	}
	digits := func() bool {
		start := at
		for at < len(word) && word[at]-'0' <= 9 {
			at++
		}
		return at > start
	}
	skip('-', '-')
	if (!skip('0', '0') && !digits()) || (skip('.', '.') && !digits()) {
		return false
	}
	if skip('e', 'E') {
		skip('+', '-')
		return digits() && at == len(word)
	}
	return at == len(word)
}

// skipNested finds the end of a list or record by counting brackets.
func (s *scanner) skipNested(depth int) (string, error) {
	for start, open := s.at, 0; s.at < len(s.buffer); {
		switch s.buffer[s.at] {
		case '"':
			if _, err := s.scanText(); err != nil {
				return "", err
			}
			continue
		case '[', '{':
			if open++; depth+open > input.MaxDepth {
				return "", s.fault("JSON is nested deeper than the limit of %d", input.MaxDepth)
			}
		case ']', '}':
			open--
		}
		s.at++
		if open == 0 {
			return view(s.buffer[start:s.at]), nil
		}
	}
	return "", errShort
}

// nestedFault says where a nested value that was refused goes wrong.
func nestedFault(m *member) error {
	var ignored json.RawMessage
	err := json.Unmarshal([]byte(m.content), &ignored)
	offset := m.offset
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset += syntax.Offset - 1
	}
	return input.Faultf(offset, "the value of %q is not JSON: %v", m.key, err)
}
