package workflow

import (
	"errors"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	textItem  = unstable.String
	listItem  = unstable.Array
	tableItem = unstable.Table
)

// item is a TOML value with its position. Unlike a decoded one, it keeps the order of keys and a number's digits.
type item struct {
	kind     unstable.Kind
	at       span   // of a list or of a table under a header, that of its key
	text     string // a text's content, or any other single value as it is written
	original string // if it was expanded
	expanded bool   // the text is no longer what the file says
	pattern  string // if it was expanded with untrusted values, the text with a plain word for each
	items    []*item
	entries  []entry
	byKey    map[string]*item
}

type entry struct {
	key   string
	at    span
	value *item
}

// child returns a table's value by its key or a list's by its position, or nil.
func (t *item) child(step string) *item {
	if position, err := strconv.Atoi(step); err == nil && position >= 0 && position < len(t.items) {
		return t.items[position]
	}
	return t.byKey[step]
}

func (t *item) set(key string, at span, value *item) *item {
	if t.byKey == nil {
		t.byKey = map[string]*item{}
	}
	t.byKey[key], t.entries = value, append(t.entries, entry{key, at, value})
	return value
}

// parse reads the file, and returns nil if it is not TOML.
func (l *loader) parse() *item {
	data := []byte(l.source.text)
	// The decoder enforces what the parser does not, such as that no key is given twice.
	if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
		at := 0
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := decodeErr.Position()
			for range line - 1 {
				at += strings.IndexByte(l.source.text[at:], '\n') + 1
			}
			at += max(column-1, 0)
		}
		l.reject(span{at, at + 1}, "", "this is not valid TOML: %s", strings.TrimPrefix(err.Error(), "toml: "))
		return nil
	}
	root := &item{kind: tableItem}
	var parser unstable.Parser
	parser.Reset(data)
	for section := root; parser.NextExpression(); {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			section.assign(expression)
			continue
		}
		parent, key, at := root.descend(expression)
		if section = parent.byKey[key]; section == nil {
			section = parent.set(key, at, &item{kind: tableItem})
		}
		section.at = at
		if expression.Kind == unstable.ArrayTable {
			section.kind, section.items = listItem, append(section.items, &item{kind: tableItem, at: at})
			section = section.items[len(section.items)-1]
		}
	}
	return root
}

// descend follows all but the last part of a dotted key, making tables on the way.
func (t *item) descend(expression *unstable.Node) (parent *item, key string, at span) {
	for parts := expression.Key(); parts.Next(); {
		key, at = string(parts.Node().Data), spanOf(parts.Node())
		if parts.IsLast() {
			break
		}
		next := t.byKey[key]
		if next == nil {
			next = t.set(key, at, &item{kind: tableItem, at: at})
		}
		if t = next; t.kind == listItem {
			t = t.items[len(t.items)-1]
		}
	}
	return t, key, at
}

func (t *item) assign(keyValue *unstable.Node) {
	parent, key, at := t.descend(keyValue)
	parent.set(key, at, newItem(keyValue.Value(), at))
}

func newItem(node *unstable.Node, keyAt span) *item {
	value := &item{kind: node.Kind, at: spanOf(node), text: string(node.Data)}
	if node.Raw.Length == 0 {
		value.at = keyAt
	}
	if node.Kind == unstable.InlineTable {
		value.kind = tableItem
	}
	for children := node.Children(); children.Next(); {
		if value.kind == tableItem {
			value.assign(children.Node())
		} else {
			value.items = append(value.items, newItem(children.Node(), keyAt))
		}
	}
	return value
}

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}
