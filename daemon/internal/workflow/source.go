package workflow

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/sdk"
)

// source is a workflow file's text.
type source struct{ path, text string }

// span is a range of bytes in a source.
type span struct{ start, end int }

// Location is a part of a workflow file.
type Location struct {
	File         string
	Line, Column int // from 1; the column counts characters

	before, marked, after string // the line, cut at the part's ends
	at                    span
}

// String returns file:line:column.
func (l Location) String() string { return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column) }

// Excerpt returns the line, and under it carets that mark the part.
func (l Location) Excerpt() string {
	const context = 70
	clean := func(text string) []rune { return []rune(logline.Printable(strings.ReplaceAll(text, "\t", " "))) }
	before, marked, after := clean(l.before), clean(l.marked), clean(l.after)
	if len(before) > context {
		before = append([]rune("…"), before[len(before)-context:]...)
	}
	if len(marked) > context {
		marked, after = marked[:context], []rune("…")
	} else if len(after) > context {
		after = append(after[:context], '…')
	}
	return fmt.Sprintf("%5d | %s%s%s\n      | %s%s", l.Line, string(before), string(marked), string(after),
		strings.Repeat(" ", len(before)), strings.Repeat("^", max(1, len(marked))))
}

// LocateIn finds a place in a text that is in no workflow file, such as a formula on the command line.
func LocateIn(name, text string, place sdk.Place) Location {
	return (&source{name, text}).locate(span{place.Offset, place.Offset + place.Length})
}

func (s *source) locate(at span) Location {
	start := min(at.start, len(s.text))
	lineStart := strings.LastIndexByte(s.text[:start], '\n') + 1
	rest, _, _ := strings.Cut(s.text[start:], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	length := min(max(at.end-start, 0), len(rest))
	return Location{
		File: s.path, Line: strings.Count(s.text[:start], "\n") + 1, Column: utf8.RuneCountInString(s.text[lineStart:start]) + 1,
		before: s.text[lineStart:start], marked: rest[:length], after: rest[length:], at: at,
	}
}

// within returns the bytes of the file that spell part of a text, or else the whole item.
func (s *source) within(text *item, place sdk.Place) span {
	if text.kind != textItem || text.expanded || place.Length <= 0 || place.Offset < 0 {
		return text.at
	}
	return span{s.spelling(text, place.Offset), s.spelling(text, place.Offset+place.Length)}
}

// spelling finds where a byte of a text is written, allowing for its quotes and escapes.
func (s *source) spelling(text *item, offset int) int {
	raw := s.text[text.at.start:text.at.end]
	at, end := 1, len(raw)-1
	if len(raw) >= 6 && raw[1] == raw[0] && raw[2] == raw[0] {
		// A line break straight after three quotes is not part of the text.
		at, end = len(raw)-len(strings.TrimPrefix(strings.TrimPrefix(raw[3:], "\r"), "\n")), len(raw)-3
	}
	for decoded := 0; at < end; {
		written, meant := 1, 1
		if raw[0] == '"' && raw[at] == '\\' {
			written, meant = escapeSizes(raw[at:end])
		}
		if decoded += meant; decoded > offset {
			break
		}
		at += written
	}
	return text.at.start + at
}

// escapeSizes returns the bytes that a valid TOML escape takes, and those that it stands for.
func escapeSizes(escape string) (written, meant int) {
	digits := map[byte]int{'x': 2, 'u': 4, 'U': 8}[escape[1]]
	switch {
	case digits > 0:
		code, _ := strconv.ParseInt(escape[2:2+digits], 16, 32)
		return 2 + digits, utf8.RuneLen(rune(code))
	case strings.ContainsRune(" \t\r\n", rune(escape[1])):
		return len(escape) - len(strings.TrimLeft(escape[1:], " \t\r\n")), 0
	}
	return 2, 1
}
