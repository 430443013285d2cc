package tomledit

import (
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type span struct{ start, end int }

// spot is a value, and where the text has it.
type spot struct {
	key      string
	kind     Kind
	text     string
	children []*spot
	byKey    map[string]*spot

	// One that is written whole follows an equals sign, or is in a list that does. Others come of headers and dotted keys.
	whole      bool
	at         span   // of the whole value
	start      int    // of its key, if it is whole and has one
	mentions   []span // each spelling of its key
	statements []statement
}

// statement is a header, or a key and its value outside any brackets. A spot has those at and under it.
type statement struct {
	span
	header bool
	depth  int // how many keys the header has, or the header above
}

func (s *spot) value() Value {
	v := Value{Kind: s.kind, Text: s.text}
	for _, child := range s.children {
		v.Members = append(v.Members, Member{child.key, child.value()})
	}
	return v
}

func (s *spot) add(key string) *spot {
	child := &spot{key: key, byKey: map[string]*spot{}}
	s.children, s.byKey[key] = append(s.children, child), child
	return child
}

// scanner is given valid TOML, so it only has to find where things end.
type scanner struct {
	text string
	at   int
}

var (
	blank   = regexp.MustCompile(`^(?:\s+|#[^\n]*)*`)
	spaces  = regexp.MustCompile(`^[ \t]*`)
	keyPart = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'[^']*'|[\w-]+)`)
	quoted  = regexp.MustCompile(`^(?s:"""(?:[^\\]|\\.)*?"{3,5}|'''.*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*')`)
	bare    = regexp.MustCompile(`^[^\s,\]}#]+(?: \d[^\s,\]}#]*)?`) // a timestamp may have a space
)

func scan(text string) (*spot, error) {
	if err := toml.Unmarshal([]byte(text), new(map[string]any)); err != nil {
		return nil, err
	}
	s, root := &scanner{text: text}, &spot{byKey: map[string]*spot{}}
	section, depth := []*spot{root}, 0
	for s.skip(blank); s.at < len(text); s.skip(blank) {
		made := statement{span: span{start: s.at}, header: text[s.at] == '['}
		var path []*spot
		if made.header {
			section, depth = s.header(root)
			path = section
		} else {
			path = s.pair(section)
		}
		made.end, made.depth = s.at, depth
		for _, holder := range path {
			holder.statements = append(holder.statements, made)
		}
	}
	return root, nil
}

func (s *scanner) skip(pattern *regexp.Regexp) string {
	found := pattern.FindString(s.text[s.at:])
	s.at += len(found)
	return found
}

func unquote(written string) string {
	switch {
	case !strings.ContainsAny(written, `"'`):
		return written
	case written[1] != written[0] && !strings.Contains(written, `\`):
		return written[1 : len(written)-1]
	}
	var decoded struct{ Text string }
	if toml.Unmarshal([]byte("Text = "+written), &decoded) != nil {
		return written
	}
	return decoded.Text
}

// key extends a path by the spots that a dotted key leads through, making those that are new.
func (s *scanner) key(path []*spot) (_ []*spot, keys int) {
	for path = path[:len(path):len(path)]; ; s.at++ {
		parent := path[len(path)-1]
		if parent.kind == List {
			parent = parent.children[len(parent.children)-1]
			path = append(path, parent)
		}
		s.skip(spaces)
		start := s.at
		key := unquote(s.skip(keyPart))
		child := parent.byKey[key]
		if child == nil {
			child = parent.add(key)
		}
		child.mentions, path, keys = append(child.mentions, span{start, s.at}), append(path, child), keys+1
		if s.skip(spaces); s.text[s.at] != '.' {
			return path, keys
		}
	}
}

func (s *scanner) header(root *spot) (path []*spot, keys int) {
	brackets := 1
	if strings.HasPrefix(s.text[s.at:], "[[") {
		brackets = 2
	}
	s.at += brackets
	path, keys = s.key([]*spot{root})
	if s.at += brackets; brackets == 2 {
		list := path[len(path)-1]
		list.kind, path = List, append(path, list.add(""))
	}
	return path, keys
}

func (s *scanner) pair(section []*spot) []*spot {
	start := s.at
	path, _ := s.key(section)
	s.at++ // the equals sign
	s.skip(spaces)
	s.value(path[len(path)-1], start)
	return path
}

func (s *scanner) value(into *spot, start int) {
	into.whole, into.start, into.at.start = true, start, s.at
	switch s.text[s.at] {
	case '"', '\'':
		into.kind, into.text = Text, unquote(s.skip(quoted))
	case '[':
		into.kind = List
		s.members(']', func() { s.value(into.add(""), s.at) })
	case '{':
		s.members('}', func() { s.pair([]*spot{into}) })
	default:
		into.kind, into.text = Literal, s.skip(bare)
	}
	into.at.end = s.at
}

func (s *scanner) members(closing byte, member func()) {
	for s.at++; ; member() {
		if s.skip(blank); s.text[s.at] == ',' {
			s.at++
			s.skip(blank)
		}
		if s.text[s.at] == closing {
			s.at++
			return
		}
	}
}
