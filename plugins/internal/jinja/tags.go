package jinja

import (
	"errors"
	"slices"

	structures "github.com/nikolalohinski/gonja/v2/builtins/control_structures"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/parser"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

var tagNames = []string{"if", "for", "break", "continue", "set", "with", "filter", "macro", "call", "do", "raw", "autoescape"}

// Get gives gonja's parser the tags that a template may use.
func (c *compiler) Get(name string) (parser.ControlStructureParser, bool) {
	parse, _ := structures.All.Get(name)
	switch name {
	case "include", "import", "from", "extends":
		parse = func(*parser.Parser, *parser.Parser) (nodes.ControlStructure, error) {
			return nil, errors.New("a template reads no files, so it has no include, import or extends; define a macro in it instead")
		}
	// gonja keeps what it parses of these four to itself.
	case "set":
		parse = parseSet
	case "with":
		parse = parseWith
	case "filter":
		parse = parseFilter
	case "raw":
		parse = parseRaw
	default:
		if !slices.Contains(tagNames, name) {
			return nil, false
		}
	}
	return func(p, arguments *parser.Parser) (nodes.ControlStructure, error) {
		outer := c.tag
		c.tag = arguments.Current()
		if arguments.End() {
			c.tag = p.Current()
		}
		if c.nesting++; c.nesting > maxDepth {
			return nil, errors.New("tags nest more than 200 deep")
		}
		structure, err := parse(p, arguments)
		c.nesting--
		if err == nil {
			c.tag = outer
		}
		return structure, err
	}, true
}

// ownTag is a set, with, filter or raw tag.
type ownTag struct {
	nodes.ControlStructure // only its block is ever asked for a position or a name
	targets, values        []nodes.Expression
	filters                []*nodes.FilterCall
	body                   *nodes.Wrapper
}

func (t *ownTag) parseAssignment(arguments *parser.Parser, valueOptional bool) error {
	target, err := arguments.ParseVariableOrLiteral()
	t.targets = append(t.targets, target)
	if err != nil || (valueOptional && arguments.End()) {
		return err
	}
	if arguments.Match(tokens.Assign) == nil {
		return arguments.Error("expected =", arguments.Current())
	}
	assigned, err := arguments.ParseExpression()
	t.values = append(t.values, assigned)
	return err
}

// finish reads the body up to its end tag, if it has one.
func (t *ownTag) finish(p, arguments *parser.Parser, end string) (_ nodes.ControlStructure, err error) {
	if !arguments.End() {
		return nil, arguments.Error("expected the end of the tag", arguments.Current())
	}
	if end != "" {
		t.body, _, err = p.WrapUntil(end)
	}
	return t, err
}

func parseSet(p, arguments *parser.Parser) (nodes.ControlStructure, error) {
	t := &ownTag{}
	if err := t.parseAssignment(arguments, true); err != nil {
		return nil, err
	}
	if t.values == nil {
		return t.finish(p, arguments, "endset")
	}
	return t.finish(p, arguments, "")
}

func parseWith(p, arguments *parser.Parser) (nodes.ControlStructure, error) {
	t := &ownTag{}
	for more := !arguments.End(); more; more = arguments.Match(tokens.Comma) != nil {
		if err := t.parseAssignment(arguments, false); err != nil {
			return nil, err
		}
	}
	return t.finish(p, arguments, "endwith")
}

func parseFilter(p, arguments *parser.Parser) (nodes.ControlStructure, error) {
	t := &ownTag{}
	for more := true; more; more = arguments.Match(tokens.Pipe) != nil {
		call, err := arguments.ParseFilter()
		if err != nil {
			return nil, err
		}
		t.filters = append(t.filters, call)
	}
	return t.finish(p, arguments, "endfilter")
}

func parseRaw(p, arguments *parser.Parser) (nodes.ControlStructure, error) {
	return new(ownTag).finish(p, arguments, "endraw")
}
