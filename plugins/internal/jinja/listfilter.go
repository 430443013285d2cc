package jinja

import (
	"slices"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// attributeOf reads a name, a position or a dotted path such as "address.city". With none, it gives the item.
func attributeOf(item, attribute value) value {
	if attribute == nil {
		return item
	}
	found := memberOf(item, attribute)
	if path, _ := asText(attribute); is[undefined](found) {
		if first, rest, dotted := strings.Cut(path, "."); dotted {
			if inner := memberOf(item, table.TextValue(first)); !is[undefined](inner) {
				return attributeOf(inner, table.TextValue(rest))
			}
		}
	}
	return found
}

func (r *renderer) attributes(items []value, attribute value) []value {
	values := make([]value, len(items))
	for i, item := range items {
		r.spend(0)
		values[i] = defined(attributeOf(item, attribute))
	}
	return values
}

// sortKeys returns what items are told apart by. As in Jinja, letter case counts only if that is asked for.
func (r *renderer) sortKeys(items []value, attribute, caseSensitive value) []value {
	keys := r.attributes(items, attribute)
	for i, key := range keys {
		if text, ok := asText(key); ok && !truth(or(caseSensitive, null)) {
			keys[i] = r.made(table.TextValue(strings.ToLower(text)))
		}
	}
	return keys
}

// sorted is stable, and puts nulls last in either direction.
func (r *renderer) sorted(items, keys []value, reverse value) []value {
	positions, sign := make([]int, len(items)), 1
	for i := range positions {
		positions[i] = i
	}
	if truth(or(reverse, null)) {
		sign = -1
	}
	slices.SortStableFunc(positions, func(i, j int) int {
		r.spend(0)
		switch a, b := keys[i], keys[j]; {
		case isNull(a) && isNull(b):
			return 0
		case isNull(a):
			return 1
		case isNull(b):
			return -1
		default:
			return sign * compare(a, b)
		}
	})
	sorted := make([]value, len(items))
	for i, at := range positions {
		sorted[i] = items[at]
	}
	return sorted
}

func sortFilter(r *renderer, v value, a arguments) value {
	given, items := a.bind("reverse", "case_sensitive", "attribute"), itemsOf(v)
	attributes := []value{given[2]}
	if names, ok := asText(given[2]); ok {
		attributes = texts(strings.Split(names, ","))
	}
	for _, attribute := range slices.Backward(attributes) {
		items = r.sorted(items, r.sortKeys(items, attribute, given[1]), given[0])
	}
	return &list{items: items}
}

func dictsortFilter(r *renderer, v value, a arguments) value {
	given, pairs := a.bind("case_sensitive", "by", "reverse"), itemsOf(itemsFilter(r, v, arguments{}))
	by := slices.Index([]string{"key", "value"}, textOf(or(given[1], markup("key"))))
	if by < 0 {
		fail(`dictsort sorts by "key" or "value"`)
	}
	return &list{items: r.sorted(pairs, r.sortKeys(pairs, integer(by), given[0]), given[2])}
}

func groupbyFilter(r *renderer, v value, a arguments) value {
	given, items := a.bind("attribute", "case_sensitive"), itemsOf(v)
	items = r.sorted(items, r.sortKeys(items, need(given[0]), given[1]), nil)
	keys, groups := r.sortKeys(items, given[0], given[1]), &list{}
	var members *list
	for i, item := range items {
		if i == 0 || !equal(keys[i], keys[i-1]) {
			members = &list{}
			pair := []value{attributeOf(item, given[0]), members}
			groups.items = append(groups.items, &list{items: pair, group: arguments{names: []string{"grouper", "list"}, named: pair}.namedDict()})
		}
		members.items = append(members.items, item)
	}
	return groups
}

func uniqueFilter(r *renderer, v value, a arguments) value {
	given, items := a.bind("case_sensitive", "attribute"), itemsOf(v)
	seen, unique := map[string]bool{}, &list{}
	for i, key := range r.sortKeys(items, given[1], given[0]) {
		text := scalar(key).String()
		if scalar(key).IsNull() {
			text = "\x00" + textOf(key)
		}
		r.spend(len(text))
		if !seen[text] {
			seen[text], unique.items = true, append(unique.items, items[i])
		}
	}
	return unique
}

func joinFilter(r *renderer, v value, a arguments) value {
	given := a.bind("d", "attribute")
	return r.concatenate(r.attributes(itemsOf(v), given[1]), or(given[0], null))
}

func sumFilter(r *renderer, v value, a arguments) value {
	given := a.bind("attribute", "start")
	total := or(given[1], integer(0))
	for _, item := range r.attributes(itemsOf(v), given[0]) {
		r.spend(0)
		if !isNull(item) {
			total = calculate("+", total, item)
		}
	}
	return total
}

// extremeFilter is min or max, which give the whole item, and pass over nulls.
func extremeFilter(sign int) filter {
	return func(r *renderer, v value, a arguments) value {
		given, items := a.bind("case_sensitive", "attribute"), itemsOf(v)
		best, bestKey := null, null
		for i, key := range r.sortKeys(items, given[1], given[0]) {
			if !isNull(key) && (isNull(bestKey) || compare(key, bestKey) == sign) {
				best, bestKey = items[i], key
			}
		}
		return best
	}
}

func batchFilter(r *renderer, v value, a arguments) value {
	given, batches := a.bind("linecount", "fill_with"), &list{}
	size := asInt(need(given[0]))
	limitList(size)
	if size < 1 {
		fail("a batch needs at least 1 item")
	}
	for items := range slices.Chunk(itemsOf(v), size) {
		for given[1] != nil && len(items) < size {
			items = append(items, given[1])
		}
		batches.items = append(batches.items, r.made(&list{items: items}))
	}
	return batches
}

func selectFilter(keep, byAttribute bool) filter {
	return func(r *renderer, v value, a arguments) value {
		arguments{names: a.names, named: a.named}.bind()
		var attribute value
		rest, kept := a.positional, &list{}
		if byAttribute && len(rest) == 0 {
			fail("this filter needs the name of a column")
		} else if byAttribute {
			attribute, rest = rest[0], rest[1:]
		}
		for _, item := range itemsOf(v) {
			r.spend(0)
			subject := attributeOf(item, attribute)
			if passed := (len(rest) == 0 && truth(subject)) || (len(rest) > 0 && passes(textOf(rest[0]), subject, rest[1:])); passed == keep {
				kept.items = append(kept.items, item)
			}
		}
		return kept
	}
}

func mapFilter(r *renderer, v value, a arguments) value {
	var apply filter
	if len(a.positional) == 0 {
		given := a.bind("attribute", "default")
		apply = func(_ *renderer, item value, _ arguments) value {
			if item = attributeOf(item, need(given[0])); is[undefined](item) || isNull(item) {
				return or(given[1], item)
			}
			return item
		}
	} else if apply = filters[textOf(a.positional[0])]; apply == nil {
		fail(`there is no filter %s; to take a column, write map(attribute="name")`, describe(a.positional[0]))
	} else {
		a.positional = a.positional[1:]
	}
	mapped := &list{}
	for _, item := range itemsOf(v) {
		r.spend(0)
		mapped.items = append(mapped.items, r.made(defined(apply(r, item, a))))
	}
	return mapped
}
