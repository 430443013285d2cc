package jinja

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/sdk/table"
)

type filter func(*renderer, value, arguments) value

var filters = map[string]filter{
	"default": defaultFilter, "d": defaultFilter, "round": roundFilter, "int": numberFilter(true), "float": numberFilter(false),
	"join": joinFilter, "sort": sortFilter, "dictsort": dictsortFilter, "groupby": groupbyFilter, "unique": uniqueFilter,
	"sum": sumFilter, "min": extremeFilter(-1), "max": extremeFilter(1), "batch": batchFilter, "tojson": jsonFilter,
	"select": selectFilter(true, false), "reject": selectFilter(false, false),
	"selectattr": selectFilter(true, true), "rejectattr": selectFilter(false, true),
	"length": simple(length), "count": simple(length), "urlencode": simple(urlencode),
	"capitalize": onText(changing(capitalize)), "lower": onText(changing(strings.ToLower)), "upper": onText(changing(strings.ToUpper)),
	"title": onText(changing(title)), "trim": onText(stripping(strings.TrimFunc)), "replace": onText(replace), "center": centerFilter,
	"indent": onText(indent), "truncate": onText(truncate), "wordwrap": onText(wordwrap), "wordcount": simple(wordcount),
	"striptags": onText(striptags), "filesizeformat": onText(filesizeformat),
	"e": escapeFilter, "escape": escapeFilter,
	"forceescape": func(r *renderer, v value, a arguments) value { return escapeFilter(r, table.TextValue(textOf(v)), a) },
	"safe":        simple(func(v value) value { return markup(textOf(v)) }),
	"string":      simple(func(v value) value { return like(v, textOf(v)) }),
	"list":        simple(func(v value) value { return &list{items: slices.Clone(itemsOf(v))} }),
	"first":       simple(func(v value) value { return memberOf(&list{items: itemsOf(v)}, integer(0)) }),
	"last":        simple(func(v value) value { return memberOf(&list{items: itemsOf(v)}, integer(-1)) }),
	"reverse":     simple(func(v value) value { return slice(v, null, null, integer(-1)) }),
	"abs": simple(func(v value) value {
		if !isNull(v) && asNumber(v).Float() < 0 {
			return calculate("-", integer(0), v)
		}
		return v
	}),
	"attr":  func(_ *renderer, v value, a arguments) value { return memberOf(v, need(a.bind("name")[0])) },
	"items": itemsFilter,
	"format": func(r *renderer, v value, a arguments) value {
		arguments{names: a.names, named: a.named}.bind()
		return r.printf(v, a.positional)
	},
}

// mapFilter looks filters up, so it cannot be in their initializer.
func init() { filters["map"] = mapFilter }

func simple(apply func(value) value) filter {
	return func(_ *renderer, v value, a arguments) value {
		a.bind()
		return apply(v)
	}
}

func escapeFilter(r *renderer, v value, a arguments) value {
	a.bind()
	return markup(r.escaped(v))
}

func length(v value) value {
	if text, ok := asText(v); ok {
		return integer(utf8.RuneCountInString(text))
	}
	return integer(len(itemsOf(v)))
}

func itemsFilter(r *renderer, v value, a arguments) value {
	m, ok := v.(mapping)
	if !ok {
		fail("%s is not a mapping", describe(v))
	}
	return r.mappingMethod(m, "items", a)
}

func urlencode(v value) value {
	if is[*list](v) {
		fail("urlencode takes a text or a mapping, but not a list")
	}
	m, ok := v.(mapping)
	if !ok {
		return table.TextValue(strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(textOf(v))))
	}
	return table.TextValue(join(texts(m.keys()), "&", func(key value) string {
		return url.QueryEscape(textOf(key)) + "=" + url.QueryEscape(textOf(memberOf(m, key)))
	}))
}

func defaultFilter(_ *renderer, v value, a arguments) value {
	given := a.bind("default_value", "boolean")
	if is[undefined](v) || isNull(v) || (truth(or(given[1], null)) && !truth(v)) {
		return or(given[0], null)
	}
	return v
}

func jsonFilter(r *renderer, v value, a arguments) value {
	text := appendJSON(nil, v, 0)
	if indent := a.bind("indent")[0]; indent != nil {
		const widest = 16
		var indented bytes.Buffer
		if err := json.Indent(&indented, text, "", strings.Repeat(" ", min(max(asInt(indent), 0), widest))); err != nil {
			fail("tojson: %v", err)
		}
		text = indented.Bytes()
	}
	if !r.escape || r.program.escaper != nil {
		return table.TextValue(string(text))
	}
	// As in Jinja, it is then safe within a script element, or an attribute in single quotes.
	return markup(strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(string(text)))
}
