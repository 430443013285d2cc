package jinja

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

func (r *renderer) operate(operator string, a, b value) value {
	text, aIsText := asText(a)
	_, bIsText := asText(b)
	items, aIsList := a.(*list)
	more, bIsList := b.(*list)
	switch {
	case tests[operator] != nil:
		return table.BoolValue(passes(operator, a, []value{b}))
	case operator == "~", operator == "+" && aIsText && bIsText:
		return r.concatenate([]value{a, b}, null)
	case operator == "+" && aIsList && bIsList:
		limitList(len(items.items) + len(more.items))
		return &list{items: slices.Concat(items.items, more.items)}
	case operator == "*" && aIsText:
		times := min(max(asInt(b), 0), maxTextBytes+1)
		limitText(len(text) * times)
		return like(a, strings.Repeat(text, times))
	case operator == "*" && aIsList:
		times := min(max(asInt(b), 0), maxListItems+1)
		limitList(len(items.items) * times)
		return &list{items: slices.Repeat(items.items, times)}
	case operator == "%" && aIsText && bIsList:
		return r.printf(a, more.items)
	case operator == "%" && aIsText:
		return r.printf(a, []value{b})
	}
	return calculate(operator, a, b)
}

// like returns text as markup if it was made from markup.
func like(original value, text string) value {
	if _, ok := original.(markup); ok {
		return markup(text)
	}
	return table.TextValue(text)
}

// order compares two single values, if they have an order. A text beside a date is read as one.
func order(a, b table.Value) (int, bool) {
	isTime := func(v table.Value) bool { return v.Type().IsTime() }
	if err := table.Clash(a.Type(), b.Type()); err != nil {
		fail("%v", err)
	}
	if isTime(a) && b.Type() == table.Text {
		b = convert.Moment(b.Text())
	} else if isTime(b) && a.Type() == table.Text {
		a = convert.Moment(a.Text())
	}
	switch {
	case isTime(a) && isTime(b):
		return a.Time().Compare(b.Time()), true
	case a.Type().IsNumber() && b.Type().IsNumber() && (a.Type() == table.Float || b.Type() == table.Float):
		return cmp.Compare(a.Float(), b.Float()), true
	case a.Type().IsNumber() && b.Type().IsNumber():
		return a.Decimal().Compare(b.Decimal()), true
	case a.Type() == b.Type() && !a.IsNull():
		return strings.Compare(a.String(), b.String()), true
	}
	return 0, false
}

func compare(a, b value) int {
	sign, ok := order(scalar(a), scalar(b))
	if !ok {
		fail("cannot compare %s with %s", describe(a), describe(b))
	}
	return sign
}

func equal(a, b value) bool {
	budget := maxListItems // lists that hold each other may be far larger than their memory
	var same func(a, b value, depth int) bool
	same = func(a, b value, depth int) bool {
		budget--
		limitList(maxListItems - budget)
		limitDepth(depth)
		switch a := defined(a).(type) {
		case *list:
			b, ok := b.(*list)
			return ok && slices.EqualFunc(a.items, b.items, func(a, b value) bool { return same(a, b, depth+1) })
		case mapping:
			b, ok := b.(mapping)
			return ok && len(a.keys()) == len(b.keys()) && !slices.ContainsFunc(a.keys(), func(key string) bool {
				theirs, ok := b.get(key)
				return !ok || !same(memberOf(a, table.TextValue(key)), theirs, depth+1)
			})
		}
		sign, ok := order(scalar(a), scalar(b))
		return (ok && sign == 0) || (isNull(a) && isNull(b))
	}
	return same(a, b, 0)
}

func contains(holder, item value) bool {
	if text, ok := asText(holder); ok {
		return !isNull(item) && strings.Contains(text, textOf(item))
	}
	switch holder := holder.(type) {
	case *inputs: // asking must not read the wire
		return slices.Contains(holder.keys(), keyText(item))
	case mapping:
		_, found := holder.get(keyText(item))
		return found
	}
	return slices.ContainsFunc(itemsOf(holder), func(other value) bool { return equal(item, other) })
}
