package jinja

import (
	"slices"
	"strings"

	structures "github.com/nikolalohinski/gonja/v2/builtins/control_structures"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

// statement writes its part of the text, and says how the loop around it goes on.
type statement func(*renderer, *scope) flow

type flow uint8

const (
	onward flow = iota
	nextTurn
	endLoop
)

func (c *compiler) statements(list []nodes.Node) statement {
	var steps []statement
	var places []*tokens.Token
	for _, node := range list {
		if _, isComment := node.(*nodes.Comment); !isComment && node != nil {
			c.tag = node.Position()
			places = append(places, c.tag)
			steps = append(steps, c.statement(node))
		}
	}
	return func(r *renderer, s *scope) flow {
		for i, step := range steps {
			r.at = places[i]
			r.spend(0)
			if next := step(r, s); next != onward {
				return next
			}
		}
		return onward
	}
}

// detached compiles a body that no break can leave.
func (c *compiler) detached(body *nodes.Wrapper) statement {
	defer func(loops int) { c.loops = loops }(c.loops)
	c.loops = 0
	return c.statements(body.Nodes)
}

func (c *compiler) statement(node nodes.Node) statement {
	switch n := node.(type) {
	case *nodes.Data:
		const spaces = " \t\r\n"
		text := n.Data.Val
		if n.Trim.Left {
			text = strings.TrimLeft(text, spaces)
		}
		if n.Trim.Right {
			text = strings.TrimRight(text, spaces)
		}
		return literalText(text)
	case *nodes.Output:
		return printing(c.expression(n.Expression))
	}
	block := node.(*nodes.ControlStructureBlock)
	switch n := block.ControlStructure.(type) {
	case *structures.IfControlStructure:
		return c.branches(n)
	case *structures.ForControlStructure:
		return c.loop(n)
	case *structures.MacroControlStructure:
		return c.macro(n.Macro)
	case *structures.CallControlStructure:
		call, body := c.expression(n.Call), c.detached(n.Body)
		c.bound["caller"] = true
		return printing(func(r *renderer, s *scope) value {
			r.caller = function(func(r *renderer, _ arguments) value { return r.capture(body, &scope{parent: s}) })
			defer func() { r.caller = nil }()
			return call(r, s)
		})
	case *structures.DoControlStructure:
		effect := c.expression(n.Expression)
		return func(r *renderer, s *scope) flow { effect(r, s); return onward }
	case *structures.AutoescapeControlStructure:
		body := c.statements(n.Wrapper.Nodes)
		return func(r *renderer, s *scope) flow {
			defer func(outer bool) { r.escape = outer }(r.escape)
			r.escape = n.Autoescape
			return body(r, s)
		}
	case *ownTag:
		if block.Name == "raw" {
			return c.statements(n.body.Nodes)
		}
		return c.ownTag(block.Name, n)
	}
	if c.loops == 0 {
		c.reject(c.tag, "", "%s is outside any loop", block.Name)
	}
	next := map[string]flow{"break": endLoop, "continue": nextTurn}[block.Name]
	return func(*renderer, *scope) flow { return next }
}

func literalText(text string) statement {
	return func(r *renderer, _ *scope) flow { r.write(text); return onward }
}

func printing(e expression) statement {
	return func(r *renderer, s *scope) flow { r.write(r.printed(e(r, s))); return onward }
}

func (c *compiler) branches(n *structures.IfControlStructure) statement {
	conditions := c.expressions(n.Conditions)
	if len(n.Wrappers) > len(conditions)+1 || slices.ContainsFunc(n.Wrappers[:len(conditions)-1], func(w *nodes.Wrapper) bool { return w.EndTag == "else" }) {
		c.reject(c.tag, "", "else must be the last branch of an if")
	}
	bodies := make([]statement, len(n.Wrappers))
	for i, body := range n.Wrappers {
		bodies[i] = c.statements(body.Nodes)
	}
	return func(r *renderer, s *scope) flow {
		for i, body := range bodies {
			if i == len(conditions) || truth(conditions[i](r, s)) {
				return body(r, s)
			}
		}
		return onward
	}
}

func (c *compiler) macro(n *nodes.Macro) statement {
	c.bound[n.Name] = true
	if n.VarArgsName != "" || n.KwArgsName != "" {
		c.reject(c.tag, "pass a list or a mapping", "a macro takes no * or ** parameter")
	}
	names, defaults := make([]string, len(n.Kwargs)), make([]expression, len(n.Kwargs))
	for i, parameter := range n.Kwargs {
		names[i] = parameter.Key.Position().Val
		// gonja marks a parameter with no default by a None at the parameter's own name.
		c.bound[names[i]] = true
		if parameter.Value == nil || parameter.Value.Position() != parameter.Key.Position() {
			defaults[i] = c.expression(parameter.Value)
		}
	}
	body := c.detached(n.Wrapper)
	return func(_ *renderer, outer *scope) flow {
		outer.set(n.Name, function(func(r *renderer, a arguments) value {
			s := &scope{parent: outer}
			if r.caller != nil {
				s.set("caller", r.caller)
				r.caller = nil
			}
			r.depth++ // a default may call the macro too
			limitDepth(r.depth)
			for i, given := range a.bind(names...) {
				if given == nil && defaults[i] != nil {
					given = defaults[i](r, s)
				} else if given == nil {
					given = undefined("the macro " + n.Name + " was given no " + names[i])
				}
				s.set(names[i], given)
			}
			r.depth--
			return r.capture(body, s)
		}))
		return onward
	}
}

func (c *compiler) ownTag(name string, n *ownTag) statement {
	values := c.expressions(n.values)
	if name != "with" && n.body != nil {
		body := c.detached(n.body)
		values = []expression{func(r *renderer, s *scope) value { return r.capture(body, &scope{parent: s}) }}
	}
	if name == "filter" {
		return printing(c.filtered(values[0], n.filters))
	}
	setters := make([]func(*renderer, *scope, value), len(n.targets))
	for i, target := range n.targets {
		setters[i] = c.setter(target)
	}
	if name == "set" {
		return func(r *renderer, s *scope) flow { setters[0](r, s, values[0](r, s)); return onward }
	}
	body := c.statements(n.body.Nodes)
	return func(r *renderer, outer *scope) flow {
		s := &scope{parent: outer}
		for i, set := range setters {
			set(r, s, values[i](r, outer))
		}
		return body(r, s)
	}
}

func (c *compiler) setter(target nodes.Expression) func(*renderer, *scope, value) {
	switch n := target.(type) {
	case *nodes.Name:
		c.bound[n.Name.Val] = true
		return func(_ *renderer, s *scope, v value) { s.set(n.Name.Val, v) }
	case *nodes.GetAttribute:
		holder := c.expression(n.Node)
		return func(r *renderer, s *scope, v value) { writable(holder(r, s)).set(n.Attribute, v) }
	}
	c.reject(c.tag, "", "only a name, or a field of a namespace, can be set")
	return nil
}
