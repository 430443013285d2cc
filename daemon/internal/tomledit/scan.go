package tomledit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// entry is a header, or a key and its value. The text is known to be valid, so scanning only has to find where things end.
type entry struct {
	path       []string // from the top; a table in a list has its position as a step
	depth      int      // how many steps the enclosing header or inline table accounts for
	header     bool
	inline     bool // it is a member of an inline table
	start, end int  // from its key to the end of its value
	value      int  // where that starts
}

type scanner struct {
	text    string
	at      int
	entries []entry
}

var (
	blank   = regexp.MustCompile(`^(?:[\s\x{FEFF}]+|#[^\n]*)*`)
	keyPart = regexp.MustCompile(`^[ \t]*("(?:[^"\\]|\\.)*"|'[^']*'|[\w-]+)[ \t]*`)
	quoted  = regexp.MustCompile(`^(?s:"""(?:[^\\]|\\.)*?"{3,5}|'''.*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*')`)
	bare    = regexp.MustCompile(`^[^\s,\]}#]+(?: \d[^\s,\]}#]*)?`) // a timestamp may have a space
)

func scan(text string) []entry {
	s, lengths := &scanner{text: text}, map[string]int{}
	var table []string
	for s.skip(blank); s.at < len(text); s.skip(blank) {
		if text[s.at] != '[' {
			s.pair(table, false)
			continue
		}
		start, brackets := s.at, 1
		if strings.HasPrefix(text[s.at:], "[[") {
			brackets = 2
		}
		s.at, table = s.at+brackets, nil
		key := s.key()
		for i, step := range key {
			table = append(table, step)
			name := strings.Join(table, "\x00")
			if brackets == 2 && i == len(key)-1 {
				lengths[name]++
			}
			if lengths[name] > 0 {
				table = append(table, strconv.Itoa(lengths[name]-1))
			}
		}
		s.at += brackets
		s.entries = append(s.entries, entry{path: table, depth: len(table), header: true, start: start, end: s.at})
	}
	return s.entries
}

func (s *scanner) skip(pattern *regexp.Regexp) string {
	found := pattern.FindString(s.text[s.at:])
	s.at += len(found)
	return found
}

func (s *scanner) key() (steps []string) {
	for ; ; s.at++ {
		step := strings.TrimSpace(s.skip(keyPart))
		var decoded struct{ Key string }
		if strings.ContainsAny(step, `"'`) && toml.Unmarshal([]byte("Key = "+step), &decoded) == nil {
			step = decoded.Key
		}
		if steps = append(steps, step); s.text[s.at] != '.' {
			return steps
		}
	}
}

func (s *scanner) pair(table []string, inline bool) {
	e := entry{start: s.at, depth: len(table), inline: inline}
	e.path = slices.Concat(table, s.key())
	s.at++ // the equals sign
	s.skip(blank)
	position := len(s.entries)
	e.value, s.entries = s.at, append(s.entries, entry{})
	s.value(e.path)
	e.end = s.at
	s.entries[position] = e
}

func (s *scanner) value(path []string) {
	closing, nests := map[byte]byte{'[': ']', '{': '}'}[s.text[s.at]]
	if !nests {
		if s.skip(quoted) == "" {
			s.skip(bare)
		}
		return
	}
	s.at++
	for count := 0; ; count++ {
		if s.skip(blank); s.text[s.at] == ',' {
			s.at++
			s.skip(blank)
		}
		switch s.text[s.at] {
		case closing:
			s.at++
			return
		default:
			if closing == '}' {
				s.pair(path, true)
				continue
			}
			position := len(s.entries)
			s.entries = append(s.entries, entry{path: append(slices.Clip(path), strconv.Itoa(count)), depth: len(path), inline: true, start: s.at, value: s.at})
			s.value(s.entries[position].path)
			s.entries[position].end = s.at
		}
	}
}
