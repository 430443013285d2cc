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

	traced  bool     // its members have their Was, so one that has none is new
	removed []Member // a key that is set again takes its old place back
}

// Member is an entry of a table, or of a list, where it has no key.
type Member struct {
	Key   string
	Value Value
	// Was is its position, from 1, in the text that it was read from, or 0. [Update] keeps a member's lines and comments
	// by this, whatever has become of its key, its value and its place. So a value must not pass from one text to another.
	Was int
	// HasComment means that the text has one above it, beside it, or between its brackets.
	HasComment bool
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
		return value.inPlaceOf(v)
	}
	at := v.index(path[0])
	if at < 0 && v.Kind != Table {
		v = Value{}
	}
	v.Members = slices.Clone(v.Members)
	if at < 0 {
		at = v.add(path[0])
	}
	v.Members[at].Value = v.Members[at].Value.With(path[1:], value)
	return v
}

func (v *Value) add(key string) (at int) {
	member, at := Member{Key: key}, len(v.Members)
	if i := slices.IndexFunc(v.removed, func(m Member) bool { return m.Key == key && m.Was > 0 }); i >= 0 {
		member.Was = v.removed[i].Was
		v.removed = slices.Delete(slices.Clone(v.removed), i, i+1)
		if next := slices.IndexFunc(v.Members, func(m Member) bool { return m.Was > member.Was }); next >= 0 {
			at = next
		}
	}
	v.Members = slices.Insert(v.Members, at, member)
	return at
}

// Without returns a copy that has nothing at a path.
func (v Value) Without(path ...string) Value {
	if len(path) == 0 || v.index(path[0]) < 0 {
		return v
	}
	at := v.index(path[0])
	v.Members = slices.Clone(v.Members)
	if len(path) == 1 {
		v.removed = append(slices.Clip(v.removed), v.Members[at])
		v.Members = slices.Delete(v.Members, at, at+1)
	} else {
		v.Members[at].Value = v.Members[at].Value.Without(path[1:]...)
	}
	return v
}

// Renamed returns a copy in which the last key of a path is another.
func (v Value) Renamed(path []string, key string) (Value, error) {
	return v.changeMembers(path, Table, func(table *Value, at int) error {
		if other := table.index(key); other >= 0 && other != at {
			return fmt.Errorf("there is a key %q already", key)
		}
		table.Members[at].Key = key
		return nil
	})
}

// Moved returns a copy in which the item at a path has another position in its list.
func (v Value) Moved(path []string, to int) (Value, error) {
	return v.changeMembers(path, List, func(list *Value, at int) error {
		if to >= len(list.Members) {
			return fmt.Errorf("the list has no position %d", to)
		}
		item := list.Members[at]
		list.Members = slices.Insert(slices.Delete(list.Members, at, at+1), to, item)
		return nil
	})
}

// Inserted returns a copy in which the list at a path has another item. It makes the list if there is none.
func (v Value) Inserted(path []string, at int, item Value) (Value, error) {
	list, found := v.Get(path...)
	if (found && list.Kind != List) || at > len(list.Members) {
		return v, fmt.Errorf("%s is no list with a position %d", dotted(path...), at)
	}
	list.Kind, list.Members = List, slices.Insert(slices.Clone(list.Members), at, Member{Value: item})
	return v.With(path, list), nil
}

func (v Value) changeMembers(path []string, kind Kind, change func(holder *Value, at int) error) (Value, error) {
	above := path[:max(0, len(path)-1)]
	holder, _ := v.Get(above...)
	if _, found := v.Get(path...); !found || len(path) == 0 || holder.Kind != kind {
		return v, fmt.Errorf("%s is no %s", dotted(path...), map[Kind]string{Table: "key", List: "item of a list"}[kind])
	}
	holder.Members = slices.Clone(holder.Members)
	err := change(&holder, holder.index(path[len(above)]))
	return v.With(above, holder), err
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
