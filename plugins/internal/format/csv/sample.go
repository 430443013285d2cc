package csv

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/layout"
)

// sampledRow is one of a file's first rows that hold a value.
type sampledRow struct {
	layout.Row
	start  int
	broken bool // its quotes make no sense under this delimiter
	quoted int  // fields
}

// sample is the start of a file, as one delimiter would split it.
type sample struct {
	syntax
	rows   []sampledRow
	header layout.Header
	doubt  *layout.Doubt

	width           int // the commonest number of fields over 1
	fitting, misfit int // rows that have it, and rows below the titles that do not
	comments        int // among the titles
}

// scanRows is lenient, since a wrong delimiter makes nonsense of quotes. The text ends with a row only if it is whole.
func scanRows(text []byte, whole bool, how syntax, line int) (rows []sampledRow) {
	if whole {
		text = bytes.TrimRight(text, string(rune(endOfFile)))
	}
	for at, blank, counted := 0, false, 0; at < len(text) && counted < layout.SampleRows; {
		row := sampledRow{start: at, Row: layout.Row{Line: line, Ragged: true, AfterBlank: blank}}
		var ended bool
		if at, ended = row.scan(text, how); !ended && !whole && len(rows) > 0 {
			break
		}
		line += int(input.CountLineEnds(text[row.start:at]))
		if blank = row.Values() == 0; blank {
			continue
		}
		// The comments that start a file may be many.
		if rows = append(rows, row); counted > 0 || !row.IsComment() || len(rows) > maxComments {
			counted++
		}
	}
	return rows
}

const maxComments = 1000

func newSample(rows []sampledRow, how syntax, settings layout.Options, nulls []string) *sample {
	s := &sample{syntax: how, rows: rows}
	s.header, s.doubt = settings.FindHeader(plainRows(rows), nulls)
	for s.comments < s.header.Titles && rows[s.comments].IsComment() {
		s.comments++
	}
	counts := map[int]int{}
	for _, row := range s.rows[s.comments:] {
		if fields := len(row.Cells); fields > 1 && !row.broken {
			if counts[fields]++; counts[fields] > s.fitting {
				s.width, s.fitting = fields, counts[fields]
			}
		}
	}
	for _, row := range s.rows[s.header.Titles:] {
		if len(row.Cells) != s.width || row.broken {
			s.misfit++
		}
	}
	return s
}

func plainRows(rows []sampledRow) []layout.Row {
	plain := make([]layout.Row, len(rows))
	for i, row := range rows {
		plain[i] = row.Row
	}
	return plain
}

// scan returns where the next row starts, and whether this one had a line end.
func (r *sampledRow) scan(text []byte, how syntax) (next int, ended bool) {
	isComment := how.comment != "" && bytes.HasPrefix(text[r.start:], []byte(how.comment))
	spaced, tight := 0, 0
	for at := r.start; ; at++ {
		start := at
		for at < len(text) && text[at] == ' ' && how.delimiter != ' ' {
			at++
		}
		opened, closed := at, at
		if at < len(text) && text[at] == how.quote && how.quote != 0 && !isComment {
			closed = how.afterQuotes(text, at)
			r.broken, r.quoted, at = r.broken || closed < 0, r.quoted+1, max(closed, at)
		}
		for ; at < len(text) && (text[at] != how.delimiter || isComment) && text[at] != '\n' && text[at] != '\r'; at++ {
			// Either a quoted field goes on, or another delimiter opens one.
			r.broken = r.broken || (closed > opened && text[at] != ' ') ||
				(how.quote != 0 && text[at] == how.quote && at > start && strings.IndexByte(usualDelimiters, text[at-1]) >= 0)
		}
		if len(r.Cells) > 0 && at > opened && opened > start {
			spaced++
		} else if len(r.Cells) > 0 && at > opened {
			tight++
		}
		r.Spaced = spaced > 0 && tight == 0
		if !isComment && len(r.Cells) <= input.MaxColumns {
			r.Cells = append(r.Cells, cellText(text[opened:at], how.quote))
		}
		switch {
		case at == len(text):
			return at, false
		case bytes.HasPrefix(text[at:], []byte("\r\n")):
			return at + 2, true
		case text[at] != how.delimiter:
			return at + 1, true
		}
	}
}

// afterQuotes returns the position after the quoted text that opens at a position, or -1 if it is not closed.
func (s syntax) afterQuotes(text []byte, at int) int {
	for at++; at < len(text); at++ {
		switch {
		case text[at] == '\\' && s.backslash, text[at] == s.quote && at+1 < len(text) && text[at+1] == s.quote:
			at++
		case text[at] == s.quote:
			return at + 1
		}
	}
	return -1
}

// cellText returns a field as the layout's rules take it.
func cellText(field []byte, quote byte) string {
	const blanks = " \t\x1a"
	field = bytes.Trim(bytes.TrimPrefix(field, []byte(input.BOM)), blanks)
	if last := len(field) - 1; last > 0 && field[0] == quote && field[last] == quote {
		field = bytes.Trim(bytes.ReplaceAll(field[1:last], []byte{quote, quote}, []byte{quote}), blanks)
	}
	return string(field)
}

// body returns the rows below the header.
func (s *sample) body() []sampledRow { return s.rows[min(s.header.End(), len(s.rows)):] }

// isSpaced reports whether a space follows each delimiter of the first row, or of all the others. One space in the
// first row alone may be part of a name.
func (s *sample) isSpaced() bool {
	body, spaced := s.body(), 0
	for _, row := range body {
		if row.Spaced {
			spaced++
		}
	}
	if len(s.rows) > 0 && s.rows[s.header.Titles].Spaced {
		return s.width > 2 || spaced > 0 || len(body) == 0
	}
	return spaced > 1 && spaced == len(body) && !slices.ContainsFunc(body, func(r sampledRow) bool { return r.Values() < 3 })
}

// usesQuotes reports whether the header or most rows have fields that are properly quoted.
func (s *sample) usesQuotes() bool {
	count := 0
	for i, row := range s.rows[s.header.Titles:] {
		if row.quoted > 0 && !row.broken && len(row.Cells) == s.width {
			count++
			if i < s.header.Rows {
				return true
			}
		}
	}
	return count > 1 && 2*count >= len(s.body())
}

// splitsHeader reports whether the delimiter is at all likely.
func (s *sample) splitsHeader() bool {
	return len(s.rows) > 0 && len(s.rows[s.header.Titles].Cells) > 1 && !s.rows[s.header.Titles].broken
}

// explains reports whether another delimiter's last title and header are both ordinary rows under this one.
func (s *sample) explains(other *sample) bool {
	found := 0
	for _, row := range s.rows {
		if other.header.Titles > 0 && len(row.Cells) == s.width && row.Values() > 1 && !row.broken &&
			(row.start == other.rows[other.header.Titles-1].start || row.start == other.rows[other.header.Titles].start) {
			found++
		}
	}
	return found == 2
}

// rank is greater for the likelier delimiter.
func (s *sample) rank() []int {
	flawless := 0
	if s.header.Titles == s.comments && s.misfit == 0 {
		flawless = 1
	}
	return []int{flawless, s.fitting, -s.misfit, s.width}
}
