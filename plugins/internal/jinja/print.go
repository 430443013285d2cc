package jinja

import (
	"html"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// textOf is how a value prints: null as nothing, a decimal with all its digits, and lists and mappings as JSON.
func textOf(v value) string {
	switch v := defined(v).(type) {
	case markup:
		return string(v)
	case table.Value:
		if v.Type() == table.Decimal {
			return v.Decimal().String()
		}
		return v.String()
	}
	return string(appendJSON(nil, v, 0))
}

func appendJSON(dst []byte, v value, depth int) []byte {
	limitDepth(depth)
	limitText(len(dst))
	switch v := defined(v).(type) {
	case function:
		fail("a function cannot be printed; call it with ()")
	case *list:
		dst = append(dst, '[')
		for i, item := range v.items {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = appendJSON(dst, item, depth+1)
		}
		return append(dst, ']')
	case mapping:
		dst = append(dst, '{')
		for i, key := range v.keys() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = appendJSON(append(table.TextValue(key).AppendJSON(dst), ':'), memberOf(v, table.TextValue(key)), depth+1)
		}
		return append(dst, '}')
	}
	return scalar(v).AppendJSON(dst)
}

func (r *renderer) escaped(v value) string {
	if text, ok := v.(markup); ok {
		return string(text)
	}
	if r.program.escaper != nil {
		return r.program.escaper(textOf(v))
	}
	return html.EscapeString(textOf(v))
}

// printed is v as it goes into the text at this point of the template.
func (r *renderer) printed(v value) string {
	if r.escape {
		return r.escaped(v)
	}
	return textOf(v)
}

func join(items []value, separator string, text func(value) string) string {
	var joined strings.Builder
	for i, item := range items {
		if i > 0 {
			joined.WriteString(separator)
		}
		joined.WriteString(text(item))
		limitText(joined.Len())
	}
	return joined.String()
}

// concatenate joins values as text. Where some are markup, the others are escaped to match.
func (r *renderer) concatenate(items []value, separator value) value {
	_, anyMarkup := separator.(markup)
	for _, item := range items {
		_, isMarkup := item.(markup)
		anyMarkup = anyMarkup || isMarkup
	}
	if anyMarkup && r.escape {
		return markup(join(items, r.escaped(separator), r.escaped))
	}
	return table.TextValue(join(items, textOf(separator), textOf))
}
