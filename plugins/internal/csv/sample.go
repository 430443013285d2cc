package csv

import (
	"bytes"
	"strings"

	"github.com/weft/weft/plugins/internal/cell"
)

const (
	sampleRows = 100
	maxTitles  = 30
)

// sampledRow is the outline of one of a file's first rows that hold a value.
type sampledRow struct {
	start          int
	fields, values int
	words          int // values that are no number or date
	first          string
	broken         bool // its quotes make no sense under this delimiter
	afterBlank     bool
	spaced         bool // a space follows a delimiter, as in prose
}

// sample is the start of a file, as one delimiter would split it.
type sample struct {
	delimiter byte
	rows      []sampledRow
	titles    int // rows above the header

	width           int // the commonest number of fields over 1
	fitting, misfit int // rows that have it, and rows below the titles that do not
}

// newSample is lenient, since a wrong delimiter makes nonsense of quotes. The text ends with a row only if it is whole.
func newSample(text []byte, whole bool, delimiter byte, findTitles bool) *sample {
	s := &sample{delimiter: delimiter}
	for at, blank := 0, false; at < len(text) && len(s.rows) < sampleRows; {
		row := sampledRow{start: at, afterBlank: blank}
		var ended bool
		if at, ended = row.scan(text, delimiter); !ended && !whole && len(s.rows) > 0 {
			break
		}
		if blank = row.values == 0; !blank {
			s.rows = append(s.rows, row)
		}
	}
	if findTitles {
		s.titles = s.countTitles()
	}
	counts := map[int]int{}
	for _, row := range s.rows {
		if row.fields > 1 && !row.broken {
			if counts[row.fields]++; counts[row.fields] > s.fitting {
				s.width, s.fitting = row.fields, counts[row.fields]
			}
		}
	}
	for _, row := range s.rows[s.titles:] {
		if row.fields != s.width || row.broken {
			s.misfit++
		}
	}
	return s
}

// scan returns where the next row starts, and whether this one had a line end.
func (r *sampledRow) scan(text []byte, delimiter byte) (next int, ended bool) {
	for at := r.start; ; at++ {
		start, closed := at, at
		if at < len(text) && text[at] == '"' {
			for at < len(text) && text[at] == '"' {
				length := bytes.IndexByte(text[at+1:], '"')
				if length < 0 {
					r.broken, r.fields, r.values = true, r.fields+1, r.values+1
					return len(text), false
				}
				at += length + 2
			}
			closed = at
		}
		for ; at < len(text) && text[at] != delimiter && text[at] != '\n' && text[at] != '\r'; at++ {
			// Either a quoted field goes on, or another delimiter opens one.
			r.broken = r.broken || closed > start || (text[at] == '"' && at > start && strings.IndexByte(usualDelimiters, text[at-1]) >= 0)
		}
		r.spaced = r.spaced || (r.fields > 0 && at > start && text[start] == ' ')
		if r.fields++; at-start > 100 {
			r.values, r.words = r.values+1, r.words+1
		} else if value := bytes.Trim(text[start:at], "\" \t"); len(value) > 0 {
			if r.values++; r.words == 0 && cell.Classify(string(value))&cell.Text != 0 {
				r.words++
			}
			if r.fields == 1 {
				r.first = string(value)
			}
		}
		switch {
		case at == len(text):
			return at, false
		case bytes.HasPrefix(text[at:], []byte("\r\n")):
			return at + 2, true
		case text[at] != delimiter:
			return at + 1, true
		}
	}
}

// countTitles counts the rows of one value above a header of two or more.
func (s *sample) countTitles() (titles int) {
	for titles < len(s.rows) && s.rows[titles].values < 2 {
		titles++
	}
	if titles == 0 || titles == len(s.rows) || titles > maxTitles {
		return 0
	}
	last, header, below := s.rows[titles-1], s.rows[titles], s.rows[titles+1:]
	alike := 0
	for _, row := range below {
		if row.fields > 1 {
			alike++
		}
	}
	switch padded := last.fields > 1; {
	case header.broken:
		return 0
	case !header.afterBlank && header.fields == 2 && header.words == 0 && (padded || s.delimiter == ','),
		!header.afterBlank && !padded && header.spaced && s.delimiter == ',':
		// It is a row of data, such as 1,5 in a column of amounts, or Doe, Jane in one of names.
		return 0
	case last.fields == 2 && last.first == "" && (header.first == "0" || header.first == "1"):
		// A first column with no name holds row numbers.
		return titles - 1
	case padded, 2*alike >= len(below) && (alike > 0 || header.afterBlank):
		return titles
	}
	// A stray delimiter in a file of one column makes no header.
	return 0
}

// splitsHeader reports whether the delimiter is at all likely.
func (s *sample) splitsHeader() bool {
	return len(s.rows) > 0 && s.rows[s.titles].fields > 1 && !s.rows[s.titles].broken
}

// explains reports whether another delimiter's last title and header are both ordinary rows under this one.
func (s *sample) explains(other *sample) bool {
	found := 0
	for _, row := range s.rows {
		if other.titles > 0 && row.fields == s.width && row.values > 1 && !row.broken &&
			(row.start == other.rows[other.titles-1].start || row.start == other.rows[other.titles].start) {
			found++
		}
	}
	return found == 2
}

// rank is greater for the likelier delimiter.
func (s *sample) rank() []int {
	flawless := 0
	if s.titles == 0 && s.misfit == 0 {
		flawless = 1
	}
	return []int{flawless, s.fitting, -s.misfit, s.width}
}
