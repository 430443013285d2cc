package tomledit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type span struct{ start, end int }

// located is a value, and where the text has it.
type located struct {
	key      string
	kind     Kind
	text     string
	children []*located
	byKey    map[string]*located

	// A value is whole if it follows an equals sign, or is in a list that does. Headers and dotted keys make the other values.
	whole      bool
	at         span   // of the whole value
	start      int    // of its key, if it is whole and has one
	mentions   []span // each spelling of its key
	statements []statement
	hasComment bool
}

// statement is a header, or a key and its value outside any brackets. A located value has those at and under it.
type statement struct {
	span
	lines  span // its own, and those of the comments directly above it
	header bool
	depth  int // how many keys the header has, or the header above
}

func (s *located) value() Value {
	v := Value{Kind: s.kind, Text: s.text, traced: true}
	for i, child := range s.children {
		v.Members = append(v.Members, Member{child.key, child.value(), i + 1, child.hasComment})
	}
	return v
}

func (s *located) add(key string) *located {
	child := &located{key: key, byKey: map[string]*located{}}
	s.children, s.byKey[key] = append(s.children, child), child
	return child
}

// scanner follows go-toml's parser through a text. The parser gives no place for brackets, so the scanner keeps its own.
type scanner struct {
	text string
	at   int // the end of what has been visited
}

// filler is what lies between keys, values and brackets.
var filler = regexp.MustCompile(`^(?:[\s,=]+|#[^\n]*)*`)

func scan(text string) (*located, error) {
	// The parser alone would pass a key that is given twice.
	if err := toml.Unmarshal([]byte(text), new(map[string]any)); err != nil {
		return nil, err
	}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	s, root := &scanner{text: text}, &located{byKey: map[string]*located{}}
	section, depth := []*located{root}, 0
	for parser.NextExpression() {
		node := parser.Expression()
		floor := lineEnd(text, s.at)
		if s.at == 0 {
			floor = 0
		}
		made := statement{span: span{start: s.skipFiller()}, header: node.Kind != unstable.KeyValue}
		var path []*located
		if made.header {
			section, depth = s.header(root, node)
			path = section
		} else {
			path = s.pair(section, node)
		}
		made.end, made.depth = s.at, depth
		made.lines = span{floor + attachedAt(text[floor:lineStart(text, made.start)]), lineEnd(text, made.end)}
		if own := path[len(path)-1]; strings.Contains(text[made.lines.start:made.start]+text[made.end:made.lines.end], "#") {
			own.hasComment = true
		}
		for _, holder := range path {
			holder.statements = append(holder.statements, made)
		}
	}
	return root, parser.Error()
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func lineEnd(text string, at int) int {
	if end := strings.IndexByte(text[at:], '\n'); end >= 0 {
		return at + end + 1
	}
	return len(text)
}

var upToEmptyLine = regexp.MustCompile(`(?ms)\A.*^[ \t\r]*\n`)

// attachedAt takes the lines above an item, and returns where those start that no empty line parts from it.
func attachedAt(above string) int { return len(upToEmptyLine.FindString(above)) }

func (s *scanner) skipFiller() (next int) {
	s.at += len(filler.FindString(s.text[s.at:]))
	return s.at
}

// visit moves past a key, or a value that has no members.
func (s *scanner) visit(node *unstable.Node) span {
	s.at = int(node.Raw.Offset + node.Raw.Length)
	return span{int(node.Raw.Offset), s.at}
}

// key extends a path by the located values that a dotted key leads through, making those that are new.
func (s *scanner) key(path []*located, node *unstable.Node) (_ []*located, keys int) {
	path = slices.Clip(path)
	for parts := node.Key(); parts.Next(); keys++ {
		parent := path[len(path)-1]
		if parent.kind == List {
			parent = parent.children[len(parent.children)-1]
			path = append(path, parent)
		}
		key := string(parts.Node().Data)
		child := parent.byKey[key]
		if child == nil {
			child = parent.add(key)
		}
		child.mentions = append(child.mentions, s.visit(parts.Node()))
		path = append(path, child)
	}
	return path, keys
}

func (s *scanner) header(root *located, node *unstable.Node) (path []*located, keys int) {
	path, keys = s.key([]*located{root}, node)
	s.at = s.skipFiller() + len("]")
	if node.Kind == unstable.ArrayTable {
		s.at += len("]")
		list := path[len(path)-1]
		list.kind, path = List, append(path, list.add(""))
	}
	return path, keys
}

func (s *scanner) pair(section []*located, node *unstable.Node) []*located {
	path, _ := s.key(section, node)
	s.value(path[len(path)-1], node.Value(), int(node.Raw.Offset))
	return path
}

func (s *scanner) value(into *located, node *unstable.Node, start int) {
	into.whole, into.start, into.at.start = true, start, s.skipFiller()
	switch node.Kind {
	case unstable.Array:
		into.kind = List
		s.members(into, node, func(member *unstable.Node) { s.value(into.add(""), member, s.skipFiller()) })
	case unstable.InlineTable:
		s.members(into, node, func(member *unstable.Node) { s.pair([]*located{into}, member) })
	case unstable.String:
		into.kind, into.text = Text, string(node.Data)
		s.visit(node)
	default:
		into.kind, into.text = Literal, string(node.Data)
		s.visit(node)
	}
	into.at.end = s.at
}

// members goes from an opening bracket to past the closing one.
func (s *scanner) members(into *located, node *unstable.Node, each func(*unstable.Node)) {
	skipGap := func() {
		start := s.at
		into.hasComment = strings.Contains(s.text[start:s.skipFiller()], "#") || into.hasComment
	}
	s.at++
	for children := node.Children(); children.Next(); {
		skipGap()
		each(children.Node())
	}
	skipGap()
	s.at++
}
