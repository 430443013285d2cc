package jinja

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// value is a table.Value that is neither a list nor json, or a markup, *list, mapping, function or undefined.
type value any

type (
	// markup is text that needs no escaping.
	markup string
	// undefined stands for what is not there, and says what that is. Only default and is defined accept it.
	undefined string
	function  func(*renderer, arguments) value
	mapping   interface {
		keys() []string
		get(key string) (value, bool)
	}
	list struct {
		items    []value
		readOnly bool  // it is data, which the renderings of all rows share
		group    *dict // the names of its two items, if groupby made it
	}
)

var null value = table.Value{}

func integer(n int) value { return table.IntValue(int64(n)) }

func defined(v value) value {
	if why, ok := v.(undefined); ok {
		fail("%s", why)
	}
	return v
}

// scalar returns v if it is a single value, and null otherwise.
func scalar(v value) table.Value {
	if text, ok := v.(markup); ok {
		return table.TextValue(string(text))
	}
	cell, _ := v.(table.Value)
	return cell
}

func isNull(v value) bool {
	cell, ok := v.(table.Value)
	return ok && cell.IsNull()
}

func asText(v value) (string, bool) { return scalar(v).Text(), scalar(v).Type() == table.Text }

func asInt(v value) int {
	if scalar(v).Type() != table.Int {
		fail("expected a whole number, but got %s", describe(v))
	}
	return int(scalar(v).Int())
}

type row struct {
	batch *table.Batch
	index int
}

func (r *row) keys() []string { return r.batch.Schema().Names() }

func (r *row) get(name string) (value, bool) {
	at := r.batch.Schema().Find(name)
	if at < 0 {
		return nil, false
	}
	return fromCell(r.batch.Column(at).Value(r.index)), true
}

// dict is a mapping that keeps its keys in order.
type dict struct {
	names    []string
	values   map[string]value
	readOnly bool
}

func (d *dict) keys() []string { return d.names }

func (d *dict) get(key string) (value, bool) {
	v, ok := d.values[key]
	return v, ok
}

func (d *dict) set(key string, v value) {
	if d.values == nil {
		d.values = map[string]value{}
	}
	if d.values[key] == nil {
		d.names = append(d.names, key)
	}
	d.values[key] = v
}

func writable(v value) *dict {
	d, ok := v.(*dict)
	if !ok || d.readOnly {
		fail("only a namespace() or a mapping that the template made can be changed")
	}
	return d
}

// keyText spells a key as the key rule does.
func keyText(key value) string {
	if scalar(key).IsNull() && !isNull(key) {
		fail("%s cannot be a key", describe(key))
	}
	return scalar(key).String()
}

func fromRecord(record table.Record) *dict {
	d := &dict{readOnly: true}
	for _, field := range record {
		d.set(field.Name, fromCell(field.Value))
	}
	return d
}

func fromCell(cell table.Value) value {
	switch {
	case cell.Type() == table.JSON:
		decoder := json.NewDecoder(strings.NewReader(cell.Text()))
		decoder.UseNumber()
		return fromJSON(decoder)
	case cell.Type().IsList():
		items := make([]value, cell.List().Len())
		for i := range items {
			items[i] = fromCell(cell.List().Value(i))
		}
		return &list{items: items, readOnly: true}
	}
	return cell
}

func fromJSON(decoder *json.Decoder) value {
	next := func() json.Token {
		token, err := decoder.Token()
		if err != nil {
			fail("a json cell is unreadable: %v", err)
		}
		return token
	}
	switch token := next().(type) {
	case bool:
		return table.BoolValue(token)
	case string:
		return table.TextValue(token)
	case json.Number:
		number := parseNumber(token.String())
		if number.IsNull() || (number.Type() == table.Float && !cell.SurvivesAsFloat(token.String())) {
			return table.TextValue(token.String()) // no number holds its digits
		}
		return number
	case json.Delim:
		defer next()
		if token == '[' {
			l := &list{readOnly: true}
			for decoder.More() {
				l.items = append(l.items, fromJSON(decoder))
			}
			return l
		}
		d := &dict{readOnly: true}
		for decoder.More() {
			d.set(next().(string), fromJSON(decoder))
		}
		return d
	}
	return null
}

func truth(v value) bool {
	switch v := v.(type) {
	case *list:
		return len(v.items) > 0
	case mapping:
		return len(v.keys()) > 0
	case function:
		return true
	}
	switch cell := scalar(defined(v)); {
	case cell.Type() == table.Bool:
		return cell.Bool()
	case cell.Type().IsNumber():
		return cell.Float() != 0
	case cell.Type() == table.Text, cell.Type() == table.Bytes:
		return cell.Text() != ""
	default:
		return !cell.IsNull()
	}
}

// itemsOf returns what a loop over v goes through. The result must not be written to.
func itemsOf(v value) []value {
	switch v := v.(type) {
	case *list:
		return v.items
	case mapping:
		return texts(v.keys())
	}
	text, ok := asText(v)
	if !ok && !isNull(v) {
		fail("%s is not a list", describe(v))
	}
	limitList(len(text))
	return texts(strings.Split(text, ""))
}

func texts(all []string) []value {
	items := make([]value, len(all))
	for i, text := range all {
		items[i] = table.TextValue(text)
	}
	return items
}

func memberOf(from, key value) value {
	if m, ok := from.(mapping); ok {
		name := keyText(key)
		if v, ok := m.get(name); ok {
			return v
		}
		if _, isRow := m.(*row); isRow {
			return undefined(fmt.Sprintf("the row has no column %q; %s", name, suggest.Hint(name, "the columns", m.keys())))
		}
		return undefined(fmt.Sprintf("%q is undefined; %s", name, suggest.Hint(name, "the names there", m.keys())))
	}
	l, isList := from.(*list)
	if _, isText := asText(from); (isList || isText) && scalar(key).Type() == table.Int {
		items, at := itemsOf(from), asInt(key)
		if at < -len(items) || at >= len(items) {
			return undefined(fmt.Sprintf("there is no item %d among %d", at, len(items)))
		}
		return items[(at+len(items))%len(items)]
	}
	if isList && l.group != nil {
		return memberOf(l.group, key)
	}
	return undefined(fmt.Sprintf("%s has no %s", describe(from), describe(key)))
}

// slice is Python's v[start:end:step].
func slice(v, start, end, step value) value {
	items, by := itemsOf(v), 1
	if !isNull(step) {
		if by = asInt(step); by == 0 {
			fail("a slice's step cannot be 0")
		}
	}
	n := len(items)
	low, high, by := 0, n, max(min(by, n+1), -n-1)
	if by < 0 {
		low, high = -1, n-1
	}
	position := func(given value, isLow bool) int {
		switch {
		case isNull(given) && isLow:
			return low
		case isNull(given):
			return high
		case asInt(given) < 0:
			return max(asInt(given)+n, low)
		}
		return min(asInt(given), high)
	}
	var taken []value
	for i, stop := position(start, by > 0), position(end, by < 0); (by > 0 && i < stop) || (by < 0 && i > stop); i += by {
		taken = append(taken, items[i])
	}
	if _, isText := asText(v); isText || isNull(v) {
		return table.TextValue(join(taken, "", textOf))
	}
	return &list{items: slices.Clip(taken)}
}

// describe words a value for a message.
func describe(v value) string {
	switch v := v.(type) {
	case *list:
		return "a list"
	case *row:
		return "a row"
	case mapping:
		return "a mapping"
	case function:
		return "a function"
	case undefined:
		fail("%s", v)
	}
	return convert.Show(scalar(v))
}
