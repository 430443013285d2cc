package jinja

import (
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/exec"

	"github.com/weft/weft/sdk/table"
)

// textFilters are gonja's. Like its methods of text, they are only ever given texts, ints and bools.
var textFilters = []string{
	"capitalize", "center", "filesizeformat", "indent", "lower", "replace", "striptags", "title", "trim", "truncate",
	"upper", "wordcount", "wordwrap",
}

func textFilter(name string) filter {
	apply, _ := builtins.Filters.Get(name)
	return func(r *renderer, v value, a arguments) value {
		if isNull(v) && name != "center" && name != "wordcount" {
			return null
		}
		result := apply(nil, exec.AsValue(textOf(v)), r.plainArguments(v, name, a))
		if result.IsError() {
			fail("%s: %s", name, result.Error())
		}
		return fromPlain(v, result)
	}
}

func (r *renderer) textMethod(self value, name string, a arguments) value {
	method, ok := builtins.Methods.Str.Get(name)
	if !ok || name == "encode" || name == "format_map" {
		fail("%s has no method %q", describe(self), name)
	}
	result, err := method(textOf(self), exec.AsValue(textOf(self)), r.plainArguments(self, name, a))
	if err != nil {
		fail("%s: %v", name, err)
	}
	return fromPlain(self, exec.AsValue(result))
}

// plainArguments converts the arguments of a call on a text, and refuses those that would make too large a result.
func (r *renderer) plainArguments(self value, name string, a arguments) *exec.VarArgs {
	text, places := textOf(self), 1 // how often an argument may be repeated in the result
	switch name {
	case "replace":
		places = strings.Count(text, textOf(need(a.bind("old", "new", "count")[0])))
	case "indent":
		places = strings.Count(text, "\n") + 1
	case "expandtabs":
		places = strings.Count(text, "\t")
	case "split", "rsplit", "splitlines":
		limitList(len(text))
	}
	var plain func(v value, depth int) any
	plain = func(v value, depth int) any {
		if l, ok := v.(*list); ok && depth == 0 {
			items := make([]any, len(l.items))
			for i, item := range l.items {
				items[i] = plain(item, 1)
			}
			return items
		}
		switch cell := scalar(v); {
		case isNull(v) && name != "replace":
			return nil
		case cell.Type() == table.Bool:
			return cell.Bool()
		case cell.Type() == table.Int:
			if name != "replace" {
				limitText(places * min(asInt(v), maxTextBytes+1))
			}
			return asInt(v)
		}
		given := textOf(v)
		if is[markup](self) {
			given = r.printed(v)
		}
		limitText(places * len(given))
		return given
	}
	converted := exec.NewVarArgs()
	for _, v := range a.positional {
		converted.Args = append(converted.Args, exec.AsValue(plain(v, 0)))
	}
	for i, v := range a.named {
		converted.KwArgs[a.names[i]] = exec.AsValue(plain(v, 0))
	}
	return converted
}

func fromPlain(input value, result *exec.Value) value {
	switch {
	case result.IsBool():
		return table.BoolValue(result.Bool())
	case result.IsInteger():
		return integer(result.Integer())
	case result.IsList():
		items := make([]value, result.Len())
		for i := range items {
			items[i] = fromPlain(input, result.Index(i))
		}
		return &list{items: slices.Clip(items)}
	}
	return like(input, result.String())
}
