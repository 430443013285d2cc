package workflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

var kindNames = map[unstable.Kind]string{
	textItem: "a text", listItem: "a list", tableItem: "a table", unstable.Bool: "true or false",
	unstable.Integer: "a whole number", unstable.Float: "a number", unstable.LocalDate: "a date",
	unstable.LocalTime: "a time", unstable.LocalDateTime: "a timestamp", unstable.DateTime: "a timestamp",
}

// is reports whether a value is there and of the kind wanted. One of another kind is a mistake.
func (l *loader) is(value *item, kind unstable.Kind, name string) bool {
	if value == nil {
		return false
	}
	if value.kind != kind {
		hint := ""
		if kind == textItem && value.text != "" {
			hint = "put it in quotes: " + strconv.Quote(value.text)
		}
		l.reject(value.at, hint, "%s must be %s, not %s", name, kindNames[kind], kindNames[value.kind])
	}
	return value.kind == kind
}

// The readers below give the fallback for a value that is absent or, once reported, wrong.

func (l *loader) text(value *item, name, fallback string) string {
	if !l.is(value, textItem, name) {
		return fallback
	}
	return value.text
}

// choice falls back to the first of the choices.
func (l *loader) choice(value *item, name string, choices ...string) string {
	text := l.text(value, name, choices[0])
	if !slices.Contains(choices, text) {
		l.reject(value.at, suggest.Hint(text, "the choices", choices), "%s cannot be %q", name, text)
		return choices[0]
	}
	return text
}

func (l *loader) integer(value *item, name string, least, fallback int64) int64 {
	if !l.is(value, unstable.Integer, name) {
		return fallback
	}
	n, _ := strconv.ParseInt(value.text, 0, 64) // TOML's spellings are among Go's
	if n < least {
		l.reject(value.at, "", "%s must be at least %d", name, least)
		return fallback
	}
	return n
}

func (l *loader) duration(value *item, name string, least, fallback time.Duration) time.Duration {
	if value == nil {
		return fallback
	}
	l.expand(value)
	duration, err := time.ParseDuration(value.text)
	switch {
	case err != nil || value.kind != textItem:
		l.reject(value.at, `write it like "90s", "5m" or "1h30m"`, "%s must be a length of time with its unit", name)
	case duration < least:
		l.reject(value.at, "", "%s must be at least %s", name, least)
	default:
		return duration
	}
	return fallback
}

// cell returns any value as a cell. A float is a decimal where one can hold it, and a table is json.
func (l *loader) cell(value *item) table.Value {
	digits := strings.ReplaceAll(value.text, "_", "")
	switch value.kind {
	case unstable.Bool:
		return table.BoolValue(value.text == "true")
	case unstable.Integer:
		n, _ := strconv.ParseInt(digits, 0, 64)
		return table.IntValue(n)
	case unstable.Float:
		if exact, ok := table.ParseDec(digits); ok {
			return table.DecimalValue(exact)
		}
		if !strings.ContainsAny(digits, "eEn") {
			l.reject(value.at, "put it in quotes to keep it as text", "a decimal holds at most %d digits", table.MaxDigits)
		}
		f, _ := strconv.ParseFloat(strings.Replace(strings.TrimPrefix(digits, "+"), "-nan", "nan", 1), 64)
		return table.FloatValue(f)
	case unstable.LocalDate:
		day, _ := time.Parse(time.DateOnly, value.text)
		return table.DateValue(day)
	case unstable.LocalDateTime, unstable.DateTime:
		micros, typ := table.ParseTime(value.text)
		if typ == table.Null {
			l.reject(value.at, "", "a time is exact to the microsecond, and has no leap second")
		}
		return convert.Time(typ, micros)
	case listItem:
		return l.listCell(value)
	case tableItem:
		object, _ := table.JSONValue(l.appendJSON(nil, value)) // valid, as it was built here
		return object
	default:
		l.expand(value)
		return table.TextValue(value.text)
	}
}

func (l *loader) listCell(list *item) table.Value {
	values := make([]table.Value, len(list.items))
	for i, value := range list.items {
		values[i] = l.cell(value)
	}
	elems, err := table.ColumnOf(values...)
	if err == nil && elems.Type().Depth() >= table.MaxListDepth {
		err = fmt.Errorf("lists nest at most %d deep", table.MaxListDepth)
	}
	if err != nil {
		l.reject(list.at, "", "%v", err)
		return table.Value{}
	}
	return table.ListValue(elems)
}

// appendJSON writes a value as plain JSON, in which the elements of a list keep their own types.
func (l *loader) appendJSON(dst []byte, value *item) []byte {
	switch value.kind {
	case tableItem:
		return appendObject(dst, value.entries, func(dst []byte, e entry) []byte { return l.appendJSON(dst, e.value) })
	case listItem:
		return appendArray(dst, value.items, l.appendJSON)
	default:
		return l.cell(value).AppendJSON(dst)
	}
}

func appendObject(dst []byte, entries []entry, appendValue func([]byte, entry) []byte) []byte {
	dst = append(dst, '{')
	for i, e := range entries {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendValue(append(table.TextValue(e.key).AppendJSON(dst), ':'), e)
	}
	return append(dst, '}')
}

func appendArray(dst []byte, items []*item, appendValue func([]byte, *item) []byte) []byte {
	dst = append(dst, '[')
	for i, value := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendValue(dst, value)
	}
	return append(dst, ']')
}
