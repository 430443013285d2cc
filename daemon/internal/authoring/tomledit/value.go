package tomledit

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Kind says what a [Value] is.
type Kind uint8

// A Literal is a number, a bool, a date or a time.
const (
	Table Kind = iota
	List
	Text
	Literal
)

// Value is a TOML value that keeps the order of its keys and the digits of its numbers. Its methods leave it unchanged.
type Value struct {
	Kind    Kind
	Text    string // a text's content, or a literal as it is written
	Members []Member
}

// Member is an entry of a table, or of a list, where it has no key.
type Member struct {
	Key   string
	Value Value
}

// TextValue returns a text.
func TextValue(text string) Value { return Value{Kind: Text, Text: text} }

// index finds a table's member by its key, or a list's by its position.
func (v Value) index(step string) int {
	if position, err := strconv.Atoi(step); v.Kind == List && err == nil && position >= 0 && position < len(v.Members) {
		return position
	}
	return slices.IndexFunc(v.Members, func(m Member) bool { return v.Kind == Table && m.Key == step })
}

// Get returns the value at a path.
func (v Value) Get(path ...string) (_ Value, found bool) {
	for _, step := range path {
		at := v.index(step)
		if at < 0 {
			return Value{}, false
		}
		v = v.Members[at].Value
	}
	return v, true
}

// With returns a copy that has a value at a path. A step that leads nowhere makes a table.
func (v Value) With(path []string, value Value) Value {
	if len(path) == 0 {
		return value
	}
	at := v.index(path[0])
	if at < 0 && v.Kind != Table {
		v = Value{}
	}
	v.Members = slices.Clone(v.Members)
	if at < 0 {
		at, v.Members = len(v.Members), append(v.Members, Member{Key: path[0]})
	}
	v.Members[at].Value = v.Members[at].Value.With(path[1:], value)
	return v
}

// Without returns a copy that has nothing at a path.
func (v Value) Without(path ...string) Value {
	if len(path) == 0 || v.index(path[0]) < 0 {
		return v
	}
	at := v.index(path[0])
	v.Members = slices.Clone(v.Members)
	if len(path) == 1 {
		v.Members = slices.Delete(v.Members, at, at+1)
	} else {
		v.Members[at].Value = v.Members[at].Value.Without(path[1:]...)
	}
	return v
}

// means reports whether two values differ at most in the order of their keys.
func (v Value) means(other Value) bool {
	if v.Kind != other.Kind || v.Text != other.Text || len(v.Members) != len(other.Members) {
		return false
	}
	for i, member := range v.Members {
		if other.Members[i].Key != member.Key {
			i = other.index(member.Key)
		}
		if i < 0 || !member.Value.means(other.Members[i].Value) {
			return false
		}
	}
	return true
}

func (v Value) equal(other Value) bool {
	return v.Kind == other.Kind && v.Text == other.Text &&
		slices.EqualFunc(v.Members, other.Members, func(a, b Member) bool { return a.Key == b.Key && a.Value.equal(b.Value) })
}

// MarshalJSON writes a literal as {"toml": "2.50"} and a table as {"entries": [[key, value], …]}, since readers of JSON
// round numbers and reorder keys.
func (v Value) MarshalJSON() ([]byte, error) { return json.Marshal(v.plain()) }

func (v Value) plain() any {
	members := make([]any, len(v.Members))
	for i, member := range v.Members {
		members[i] = member.Value.plain()
		if v.Kind == Table {
			members[i] = []any{member.Key, members[i]}
		}
	}
	return [...]any{Table: map[string]any{"entries": members}, List: members, Text: v.Text, Literal: map[string]any{"toml": v.Text}}[v.Kind]
}

// UnmarshalJSON reads what MarshalJSON writes.
func (v *Value) UnmarshalJSON(text []byte) (err error) {
	var plain any
	if err = json.Unmarshal(text, &plain); err == nil {
		*v, err = fromPlain(plain)
	}
	return err
}

var errForm = errors.New(`a value must be a text, a list, {"toml": "2.50"} or {"entries": [[key, value], …]}`)

func fromPlain(plain any) (v Value, err error) {
	members, isList := plain.([]any)
	object, _ := plain.(map[string]any)
	entries, isTable := object["entries"].([]any)
	if text, ok := plain.(string); ok {
		return TextValue(text), nil
	} else if literal, ok := object["toml"].(string); ok {
		if read, err := Parse("v = " + literal); err != nil || !read.equal(Value{}.With([]string{"v"}, Value{Kind: Literal, Text: literal})) {
			return v, fmt.Errorf("%.40q is not a number, a bool or a date that TOML can hold", literal)
		}
		return Value{Kind: Literal, Text: literal}, nil
	}
	switch {
	case isList:
		v.Kind = List
	case isTable:
		members = entries
	default:
		return v, errForm
	}
	v.Members = make([]Member, len(members))
	for i, member := range members {
		if pair, _ := member.([]any); isTable {
			named := false
			if len(pair) == 2 {
				v.Members[i].Key, named = pair[0].(string)
			}
			if !named {
				return v, errForm
			}
			member = pair[1]
		}
		if v.Members[i].Value, err = fromPlain(member); err != nil {
			return v, err
		}
	}
	return v, nil
}
