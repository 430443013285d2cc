package jinja

import (
	"slices"

	structures "github.com/nikolalohinski/gonja/v2/builtins/control_structures"

	"github.com/weft/weft/sdk/table"
)

func (c *compiler) loop(n *structures.ForControlStructure) statement {
	if n.Recursive {
		c.reject(c.tag, "use a macro that calls itself", "a loop cannot be recursive")
	}
	c.bound[n.Key], c.bound["loop"] = true, true
	if n.Value != "" {
		c.bound[n.Value] = true
	}
	source, condition, otherwise := c.expression(n.ObjectEvaluator), c.optional(n.IfCondition), literalText("")
	c.loops++
	body := c.statements(n.BodyWrapper.Nodes)
	c.loops--
	if n.EmptyWrapper != nil {
		otherwise = c.statements(n.EmptyWrapper.Nodes)
	}
	turn := func(outer *scope, item value) *scope {
		if n.Value == "" {
			return &scope{outer, []string{"loop", n.Key}, []value{null, item}}
		}
		pair, ok := item.(*list)
		if !ok || len(pair.items) != 2 {
			fail("%s is no pair to give %s and %s; loop over a row's items() for its names and values", describe(item), n.Key, n.Value)
		}
		return &scope{outer, []string{"loop", n.Key, n.Value}, []value{null, pair.items[0], pair.items[1]}}
	}
	return func(r *renderer, s *scope) flow {
		state := &loop{items: itemsOf(source(r, s))}
		if n.IfCondition != nil {
			state.items = slices.DeleteFunc(slices.Clone(state.items), func(item value) bool {
				r.spend(0)
				return !truth(condition(r, turn(s, item)))
			})
		}
		if len(state.items) == 0 {
			return otherwise(r, &scope{parent: s})
		}
		for i, item := range state.items {
			r.spend(0)
			inner := turn(s, item)
			state.index, inner.values[0] = i, state
			if body(r, inner) == endLoop {
				break
			}
		}
		return onward
	}
}

// loop is what a loop's body sees as "loop".
type loop struct {
	items []value
	index int
	last  value // that changed() was given
}

func (*loop) keys() []string {
	return []string{"index", "index0", "revindex", "revindex0", "first", "last", "length", "previtem", "nextitem", "cycle", "changed"}
}

func (l *loop) get(name string) (value, bool) {
	switch n := len(l.items); {
	case name == "index":
		return integer(l.index + 1), true
	case name == "index0":
		return integer(l.index), true
	case name == "revindex":
		return integer(n - l.index), true
	case name == "revindex0":
		return integer(n - l.index - 1), true
	case name == "first":
		return table.BoolValue(l.index == 0), true
	case name == "last":
		return table.BoolValue(l.index == n-1), true
	case name == "length":
		return integer(n), true
	case name == "previtem" && l.index > 0:
		return l.items[l.index-1], true
	case name == "nextitem" && l.index < n-1:
		return l.items[l.index+1], true
	case name == "cycle":
		return function(func(_ *renderer, a arguments) value {
			if len(a.positional) == 0 {
				fail("loop.cycle needs values to cycle through")
			}
			return a.positional[l.index%len(a.positional)]
		}), true
	case name == "changed":
		return function(func(_ *renderer, a arguments) value {
			before := l.last
			l.last = &list{items: a.positional}
			return table.BoolValue(before == nil || !equal(before, l.last))
		}), true
	}
	return nil, false
}
