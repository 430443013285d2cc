package jinja

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

type expression func(*renderer, *scope) value

func constant(v value) expression { return func(*renderer, *scope) value { return v } }

func (c *compiler) expressions(list []nodes.Expression) []expression {
	compiled := make([]expression, len(list))
	for i, node := range list {
		compiled[i] = c.expression(node)
	}
	return compiled
}

func evaluate(r *renderer, s *scope, list []expression) []value {
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = e(r, s)
	}
	return values
}

// optional gives null for a part that is left out.
func (c *compiler) optional(node nodes.Node) expression {
	if node == nil {
		return constant(null)
	}
	return c.expression(node)
}

// expression compiles a node whose value must be defined.
func (c *compiler) expression(node nodes.Node) expression {
	e := c.operand(node, false)
	return func(r *renderer, s *scope) value { return defined(e(r, s)) }
}

// operand compiles a node that may give [undefined]. Unless that is allowed for, what is sure to is a mistake.
func (c *compiler) operand(node nodes.Node, mayBeUndefined bool) expression {
	const longestChain = 5 * maxDepth
	defer func() { c.nesting-- }()
	if c.nesting++; c.nesting > longestChain {
		c.reject(c.tag, "", "an expression chains more than %d operations", longestChain)
		return nil
	}
	switch n := node.(type) {
	case *nodes.Name:
		return c.name(n.Name, mayBeUndefined)
	case *nodes.GetAttribute:
		var key nodes.Node = &nodes.String{Val: n.Attribute}
		if n.Attribute == "" {
			key = &nodes.Integer{Val: n.Index}
		}
		return c.member(n.Node, key, &tokens.Token{Pos: n.Location.Pos + 1, Line: n.Location.Line, Val: n.Attribute}, mayBeUndefined)
	case *nodes.GetItem:
		return c.member(n.Node, n.Arg, n.Location, mayBeUndefined)
	case *nodes.GetSlice:
		parts := []expression{c.expression(n.Node), c.optional(n.Start), c.optional(n.End), c.optional(n.Step)}
		return applying(n.Location, parts, func(_ *renderer, v []value) value { return slice(v[0], v[1], v[2], v[3]) })
	case *nodes.Call:
		return c.call(n)
	case *nodes.FilteredExpression:
		if first := n.Filters[0].Name; first == "default" || first == "d" {
			return c.filtered(c.operand(n.Expression, true), n.Filters)
		}
		return c.filtered(c.expression(n.Expression), n.Filters)
	case *nodes.TestExpression:
		return c.test(n)
	case *nodes.Negation:
		term := c.expression(n.Term)
		return func(r *renderer, s *scope) value { return table.BoolValue(!truth(term(r, s))) }
	case *nodes.UnaryExpression:
		return applying(n.Operator, []expression{c.expression(n.Term)}, func(_ *renderer, v []value) value { return calculate(n.Operator.Val, integer(0), v[0]) })
	case *nodes.BinaryExpression:
		return c.binary(n)
	}
	return c.literal(node)
}

func (c *compiler) literal(node nodes.Node) expression {
	newList := func(_ *renderer, items []value) value { return &list{items: items} }
	switch n := node.(type) {
	case *nodes.None:
		return constant(null)
	case *nodes.Bool:
		return constant(table.BoolValue(n.Val))
	case *nodes.String:
		return constant(table.TextValue(n.Val))
	case *nodes.Integer:
		// gonja would read 010 as 8.
		if n.Location != nil && strings.HasPrefix(n.Location.Val, "0") && n.Val != 0 && strings.Trim(n.Location.Val, "0123456789_") == "" {
			c.reject(n.Location, "put a code in quotes", "a number cannot start with 0")
		}
		return constant(integer(n.Val))
	case *nodes.Float:
		if exact, ok := table.ParseDec(strings.ReplaceAll(n.Location.Val, "_", "")); ok {
			return constant(table.DecimalValue(exact))
		}
		return constant(table.FloatValue(n.Val))
	case *nodes.List:
		return applying(n.Location, c.expressions(n.Val), newList)
	case *nodes.Tuple:
		return applying(n.Location, c.expressions(n.Val), newList)
	case *nodes.Dict:
		var parts []expression
		for _, pair := range n.Pairs {
			parts = append(parts, c.expression(pair.Key), c.expression(pair.Value))
		}
		return applying(n.Token, parts, func(_ *renderer, v []value) value {
			d := &dict{}
			for pair := range slices.Chunk(v, 2) {
				d.set(keyText(pair[0]), pair[1])
			}
			return d
		})
	}
	c.reject(c.tag, "", "a value is missing in this tag")
	return nil
}

// applying evaluates the parts, and then an operation that is blamed on that token if it fails.
func applying(at *tokens.Token, parts []expression, operation func(*renderer, []value) value) expression {
	return func(r *renderer, s *scope) value {
		values := evaluate(r, s, parts)
		r.at = at
		return r.made(operation(r, values))
	}
}

func (c *compiler) name(name *tokens.Token, mayBeUndefined bool) expression {
	if name.Val == "none" {
		return constant(null)
	}
	c.reads[name.Val], c.used = true, append(c.used, name)
	c.guarded[name.Val] = c.guarded[name.Val] || mayBeUndefined
	return func(r *renderer, s *scope) value {
		r.at = name
		if v, ok := s.get(name.Val); ok {
			return v
		}
		return undefined(fmt.Sprintf("%q is undefined", name.Val))
	}
}

func (c *compiler) member(of, key nodes.Node, at *tokens.Token, mayBeUndefined bool) expression {
	if name, ok := of.(*nodes.Name); ok {
		if text, ok := key.(*nodes.String); ok {
			c.members = append(c.members, member{name.Name.Val, text.Val, at, mayBeUndefined})
		}
	}
	holder, index := c.operand(of, mayBeUndefined), c.expression(key)
	return func(r *renderer, s *scope) value {
		from := holder(r, s)
		if _, isUndefined := from.(undefined); isUndefined {
			return from
		}
		key := index(r, s)
		r.at = at
		return memberOf(from, key)
	}
}

func (c *compiler) binary(n *nodes.BinaryExpression) expression {
	operator := n.Operator.Token
	if operator.Type == tokens.Or {
		// Gather the whole run of "or", "if" and "else" within one pair of brackets.
		var operands []nodes.Node
		var words []*tokens.Token
		var first nodes.Node
		for link := n; link != nil && link.Operator.Token.Type == tokens.Or && c.bracketDepths[link.Operator.Token] == c.bracketDepths[operator]; {
			operands, words, first = append(operands, link.Right), append(words, link.Operator.Token), link.Left
			link, _ = link.Left.(*nodes.BinaryExpression)
		}
		operands = append(operands, first)
		slices.Reverse(operands)
		slices.Reverse(words)
		return c.choice(operands, words)
	}
	if link, ok := n.Left.(*nodes.BinaryExpression); ok && compares(operator) && compares(link.Operator.Token) && c.bracketDepths[link.Operator.Token] == c.bracketDepths[operator] {
		c.reject(c.tag, "write a < b and b < c", "comparisons cannot be chained")
	}
	left, right := c.expression(n.Left), c.expression(n.Right)
	if operator.Type == tokens.And {
		return func(r *renderer, s *scope) value {
			if v := left(r, s); !truth(v) {
				return v
			}
			return right(r, s)
		}
	}
	return applying(operator, []expression{left, right}, func(r *renderer, v []value) value { return r.operate(operator.Val, v[0], v[1]) })
}

func compares(operator *tokens.Token) bool {
	return slices.Contains([]string{"==", "!=", "<", "<=", ">", ">="}, operator.Val)
}

// choice compiles operands that have "or", "if" or "else" between them.
func (c *compiler) choice(operands []nodes.Node, words []*tokens.Token) expression {
	// alternatives takes the operands up to the next "if" or "else", which it returns too.
	alternatives := func() (expression, *tokens.Token) {
		parts, ended := []expression{c.expression(operands[0])}, (*tokens.Token)(nil)
		for operands = operands[1:]; len(words) > 0 && ended == nil; words = words[1:] {
			if words[0].Val != "or" {
				ended = words[0]
			} else {
				parts, operands = append(parts, c.expression(operands[0])), operands[1:]
			}
		}
		return func(r *renderer, s *scope) (v value) {
			for _, part := range parts {
				if v = part(r, s); truth(v) {
					break
				}
			}
			return v
		}, ended
	}
	then, word := alternatives()
	if word == nil {
		return then
	}
	if word.Val == "else" {
		c.reject(word, "", "this else has no if")
		return nil
	}
	condition, word := alternatives()
	otherwise := constant(null)
	if word != nil && word.Val == "if" {
		c.reject(word, "", "the if before this one needs an else")
	} else if word != nil {
		otherwise = c.choice(operands, words)
	}
	return func(r *renderer, s *scope) value {
		if truth(condition(r, s)) {
			return then(r, s)
		}
		return otherwise(r, s)
	}
}

func (c *compiler) arguments(positional []nodes.Expression, named map[string]nodes.Expression) func(*renderer, *scope) arguments {
	names, parts := slices.Sorted(maps.Keys(named)), c.expressions(positional)
	for _, name := range names {
		parts = append(parts, c.expression(named[name]))
	}
	return func(r *renderer, s *scope) arguments {
		values := evaluate(r, s, parts)
		return arguments{values[:len(positional):len(positional)], names, values[len(positional):]}
	}
}

func (c *compiler) call(n *nodes.Call) expression {
	given := c.arguments(n.Args, n.Kwargs)
	target, method := n.Func, ""
	if attribute, ok := n.Func.(*nodes.GetAttribute); ok && attribute.Attribute != "" {
		target, method = attribute.Node, attribute.Attribute
	}
	callee := c.expression(target)
	return func(r *renderer, s *scope) value {
		v, a := callee(r, s), given(r, s)
		r.at = n.Location
		if method != "" {
			return r.made(r.callMethod(v, method, a))
		}
		f, ok := v.(function)
		if !ok {
			fail("%s cannot be called", describe(v))
		}
		return r.made(f(r, a))
	}
}

func (c *compiler) filtered(input expression, calls []*nodes.FilterCall) expression {
	steps := make([]func(*renderer, *scope, value) value, len(calls))
	for i, call := range calls {
		apply, given := filters[call.Name], c.arguments(call.Args, call.Kwargs)
		if apply == nil {
			c.reject(call.Token, didYouMean(call.Name, slices.Sorted(maps.Keys(filters))), "there is no filter %q", call.Name)
		}
		steps[i] = func(r *renderer, s *scope, v value) value {
			a := given(r, s)
			r.at = call.Token
			return r.made(apply(r, v, a))
		}
	}
	return func(r *renderer, s *scope) value {
		v := input(r, s)
		for i, step := range steps {
			if name := calls[i].Name; name != "default" && name != "d" {
				v = defined(v)
			}
			v = step(r, s, v)
		}
		return v
	}
}

func (c *compiler) test(n *nodes.TestExpression) expression {
	name := n.Test.Name
	if tests[name] == nil {
		c.reject(n.Test.Token, didYouMean(name, slices.Sorted(maps.Keys(tests))), "there is no test %q", name)
	}
	parts := append([]expression{c.operand(n.Expression, name == "defined" || name == "undefined")}, c.expressions(n.Test.Args)...)
	return applying(n.Test.Token, parts, func(_ *renderer, v []value) value { return table.BoolValue(passes(name, v[0], v[1:])) })
}

func didYouMean(name string, known []string) string {
	if nearest, ok := suggest.Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return ""
}
