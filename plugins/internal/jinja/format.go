package jinja

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"github.com/weft/weft/sdk/table"
)

// Python's two ways to format, without its floats, so that a decimal keeps its digits and rounds as round does.
var (
	percentField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%(-?)(\+?)(0?)(\d{0,6})(?:\.(\d{1,6}))?(.?)`) })
	braceField   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}`) })
	braceParts   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\{(\w*)(?::(?:(.)?([<>^]))?(\+?)(0?)(\d{0,6})(,?)(?:\.(\d{1,6}))?(.?))?\}$`)
	})
)

// layout is one field of a format. Each part is as it was written, or empty.
type layout struct{ fill, align, sign, zero, width, comma, places, kind string }

func (l layout) apply(v value) string {
	text, isNumber := textOf(v), scalar(v).Type().IsNumber() && l.kind != "s"
	places, _ := strconv.Atoi(cmp.Or(l.places, "6"))
	switch {
	case l.kind != "" && !strings.ContainsAny(l.kind, "sdif%"):
		fail("a format knows s, d, f and %%, but not %q", l.kind)
	case isNull(v):
		l.zero = ""
	case l.kind == "d", l.kind == "i":
		text = toPlaces(toExact(v), 0, apd.RoundDown).Text('f')
	case l.kind == "%":
		text = toPlaces(toExact(calculate("*", v, integer(100))), places, apd.RoundHalfUp).Text('f') + "%"
	case l.kind == "f":
		text = toPlaces(toExact(v), places, apd.RoundHalfUp).Text('f')
	case isNumber && l.places != "":
		fail("a format does not round to significant digits; write .%sf for places", l.places)
	case l.places != "":
		text = string([]rune(text)[:min(places, utf8.RuneCountInString(text))])
	}
	sign := ""
	if isNumber {
		digits, negative := strings.CutPrefix(text, "-")
		text, sign = digits, l.sign
		if negative {
			sign = "-"
		}
		for at := strings.IndexAny(text+".", ".%") - 3; at > 0 && l.comma != ""; at -= 3 {
			text = text[:at] + "," + text[at:]
		}
	}
	width, _ := strconv.Atoi(l.width)
	missing, fill := max(width-len(sign)-utf8.RuneCountInString(text), 0), cmp.Or(l.fill, " ")
	switch {
	case l.zero != "" && isNumber && l.align != "<":
		return sign + strings.Repeat("0", missing) + text
	case l.align == "^":
		return strings.Repeat(fill, missing/2) + sign + text + strings.Repeat(fill, missing-missing/2)
	case l.align == ">", l.align == "" && isNumber:
		return strings.Repeat(fill, missing) + sign + text
	}
	return sign + text + strings.Repeat(fill, missing)
}

// fill replaces the fields of a format. What goes into markup is escaped.
func (r *renderer) fill(format value, fields *regexp.Regexp, replace func(field string) value) value {
	size := 0
	return like(format, fields.ReplaceAllStringFunc(textOf(format), func(field string) string {
		filled := replace(field)
		text := textOf(filled)
		if is[markup](format) {
			text = r.printed(filled)
		}
		size += len(text)
		limitText(size)
		return text
	}))
}

// printf is "%5.2f" | format(x), and "%5.2f" % x.
func (r *renderer) printf(format value, values []value) value {
	filled := r.fill(format, percentField(), func(field string) value {
		if field == "%%" {
			return markup("%")
		}
		part := percentField().FindStringSubmatch(field)
		if len(values) == 0 || part[6] == "" {
			fail("the format has no value for %s; write %%%% for a percent sign", field)
		}
		l, v := layout{align: ">", sign: part[2], zero: part[3], width: part[4], places: part[5], kind: part[6]}, values[0]
		values = values[1:]
		if part[1] != "" {
			l.align = "<"
		}
		return like(v, l.apply(v))
	})
	if len(values) > 0 {
		fail("the format has no field for %s", describe(values[0]))
	}
	return filled
}

// formatMethod is "{:,.2f}".format(x).
func (r *renderer) formatMethod(format value, a arguments) value {
	next := 0
	return r.fill(format, braceField(), func(field string) value {
		if field == "{{" || field == "}}" {
			return markup(field[:1])
		}
		part := braceParts().FindStringSubmatch(field)
		if part == nil {
			fail("%s is no field of a format; write one like {} or {:>10,.2f}", field)
		}
		var v value
		if at, err := strconv.Atoi(part[1]); err == nil {
			v = memberOf(&list{items: a.positional}, integer(at))
		} else if part[1] == "" {
			v, next = memberOf(&list{items: a.positional}, integer(next)), next+1
		} else {
			v = memberOf(a.namedDict(), table.TextValue(part[1]))
		}
		l := layout{part[2], part[3], part[4], part[5], part[6], part[7], part[8], part[9]}
		if (l.kind == "d" || l.kind == "i") && !isNull(v) && !leaves(v, integer(1), 0) {
			fail("%s is no whole number for %s; round it, or write .0f", describe(v), field)
		}
		return like(v, l.apply(v))
	})
}
