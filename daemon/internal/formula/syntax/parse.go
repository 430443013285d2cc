package syntax

import (
	"fmt"
	"math"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// binary gives each binary operator its precedence, and the function that it stands for.
var binary = map[string]struct {
	precedence int
	name       string
}{
	"||": {1, "or"}, "or": {1, "or"},
	"&&": {2, "and"}, "and": {2, "and"},
	"==": {3, "equal"}, "!=": {3, "!="},
	"<": {4, "<"}, "<=": {4, "<="}, ">": {4, ">"}, ">=": {4, ">="},
	"+": {5, "+"}, "-": {5, "-"},
	"*": {6, "*"}, "/": {6, "/"}, "%": {6, "%"},
}

var keywords = map[string]table.Value{"true": table.BoolValue(true), "false": table.BoolValue(false), "null": {}}

// Statements parses a formula. It carries on after a mistake, and returns the statements that have none.
func Statements(source string) ([]*Node, []Error) {
	p := newParser(source)
	var statements []*Node
	for p.token.kind != end {
		if p.token.is(";") {
			p.advance()
		} else if !p.attempt(func() { statements = append(statements, p.expression(1)) }) {
			p.skipStatement()
		}
	}
	return statements, p.errors
}

// Expression parses a formula that is one expression. It returns either that or an error.
func Expression(source string) (*Node, []Error) {
	p := newParser(source)
	var expression *Node
	if p.errors != nil || !p.attempt(func() {
		if expression = p.expression(1); p.token.kind != end {
			p.unexpected("an operator or the end", `read a column with any name as prop("name")`)
		}
	}) {
		return nil, p.errors
	}
	return expression, nil
}

type parser struct {
	scanner     scanner
	token, last token
	open        int // brackets opened, and not yet closed, in this statement
	depth       int
	errors      []Error
}

func newParser(source string) *parser {
	p := &parser{scanner: scanner{source: source, line: 1}}
	if len(source) > MaxSource {
		p.errors = []Error{{Span{0, 1}, "the formula is longer than 1 MB", "keep data in a table, and look it up with find"}}
	} else {
		p.token = p.scanner.next()
	}
	return p
}

func (p *parser) advance() {
	switch {
	case p.token.is("("), p.token.is("["):
		p.open++
	case p.token.is(")"), p.token.is("]"):
		p.open--
	}
	p.last, p.token = p.token, p.scanner.next()
}

// attempt reports whether parse got through without a mistake, which unwinds it as a panic.
func (p *parser) attempt(parse func()) (ok bool) {
	p.open, p.depth = 0, 0
	defer func() {
		switch mistake := recover().(type) {
		case nil:
		case Error:
			p.errors = append(p.errors, mistake)
		default:
			panic(mistake)
		}
	}()
	parse()
	return true
}

// skipStatement moves to where the next statement seems to start.
func (p *parser) skipStatement() {
	for p.token.kind != end {
		p.advance()
		if p.open <= 0 && (p.token.is(";") || p.token.startsLine && p.token.kind == word) {
			return
		}
	}
}

func (p *parser) unexpected(wanted, hint string) {
	switch p.token.kind {
	case mistake:
		panic(Error{p.token.Span, p.token.text, p.token.hint})
	case end:
		panic(Error{Span{p.last.Start, max(p.last.End, 1)}, "the formula ends where " + wanted + " should come", hint})
	}
	panic(Error{p.token.Span, fmt.Sprintf("expected %s, but found %.40s", wanted, p.scanner.source[p.token.Start:p.token.End]), hint})
}

func checkDepth(depth int, at Span) {
	if depth > MaxDepth {
		panic(Error{at, fmt.Sprintf("the formula is nested more than %d deep", MaxDepth),
			"each operator or method of a chain is a level too; split it into several statements"})
	}
}

// branch completes a node that ends with the last token read.
func (p *parser) branch(n Node, start, line int) *Node {
	n.Span, n.Line = Span{start, p.last.End}, line
	for _, arg := range n.Args {
		n.height = max(n.height, arg.height+1)
	}
	checkDepth(n.height, n.Mark)
	return &n
}

func (p *parser) expression(precedence int) *Node {
	first := p.token
	left := p.unary()
	for p.token.kind == sign || p.token.kind == word {
		operator, mark := binary[strings.ToLower(p.token.text)], p.token.Span
		if operator.precedence < precedence {
			break
		}
		p.advance()
		args := []*Node{left, p.expression(operator.precedence + 1)}
		left = p.branch(Node{Kind: Call, Name: operator.name, Mark: mark, Args: args}, first.Start, first.line)
	}
	return left
}

func (p *parser) unary() *Node {
	checkDepth(p.depth, p.last.Span)
	p.depth++
	defer func() { p.depth-- }()
	first := p.token
	if !first.is("-") && !first.is("!") {
		return p.methods()
	}
	p.advance()
	n := Node{Kind: Call, Name: "not", Mark: first.Span, Args: []*Node{p.unary()}}
	if first.is("-") {
		n.Name = Negate
		// The least int has no positive twin.
		if p.scanner.source[first.End:p.last.End] == "9223372036854775808" {
			n = Node{Kind: Literal, Value: table.IntValue(math.MinInt64), Mark: first.Span}
		}
	}
	return p.branch(n, first.Start, first.line)
}

func (p *parser) methods() *Node {
	const hint = `call a function, as in x.lower(), or read a field with x.prop("name")`
	first := p.token
	n := p.operand()
	for p.token.is(".") {
		if p.advance(); p.token.kind != word {
			p.unexpected("a function's name", hint)
		}
		name, kind := p.token, Call
		if p.advance(); !p.token.is("(") {
			panic(Error{name.Span, fmt.Sprintf("expected ( after .%.40s", name.text), hint})
		}
		if Fold(name.text) == "prop" {
			kind = Field
		}
		args := append([]*Node{n}, p.items(")")...)
		n = p.branch(Node{Kind: kind, Name: name.text, Mark: name.Span, Args: args}, first.Start, first.line)
	}
	return n
}

func (p *parser) operand() *Node {
	first := p.token
	n := Node{Mark: first.Span}
	switch {
	case first.kind == literal:
		p.advance()
		n.Value = first.value
	case first.kind == word:
		p.advance()
		value, isKeyword := keywords[strings.ToLower(first.text)]
		switch {
		case isKeyword:
			n.Value = value
		case p.token.is("("):
			n.Kind, n.Name, n.Args = Call, first.text, p.items(")")
		default:
			n.Kind, n.Name = Name, first.text
		}
	case first.is("["):
		n.Kind, n.Args = List, p.items("]")
	case first.is("("):
		p.advance()
		inner := p.expression(1)
		p.close(first, ")", ")")
		return inner
	default:
		p.unexpected("a value", "")
	}
	return p.branch(n, first.Start, first.line)
}

// items reads an opening bracket, expressions with commas between them, and the closing bracket.
func (p *parser) items(closing string) []*Node {
	opening := p.token
	var items []*Node
	for p.advance(); !p.token.is(closing) && p.token.kind != end; p.advance() {
		items = append(items, p.item(closing == ")"))
		if !p.token.is(",") {
			break
		}
	}
	p.close(opening, closing, "a comma or "+closing)
	return items
}

// item reads an expression, or where it may be, name = expression.
func (p *parser) item(mayBeNamed bool) *Node {
	first := p.token
	n := p.expression(1)
	isName := n.Start == first.Start && (n.Kind == Name || (n.Kind == Literal && n.Value.Type() == table.Text))
	if !mayBeNamed || !isName || p.scanner.source[p.token.Start:p.token.End] != "=" {
		return n
	}
	named := Node{Kind: Named, Name: n.Name + n.Value.Text(), Mark: p.token.Span}
	p.advance()
	named.Args = []*Node{p.expression(1)}
	return p.branch(named, first.Start, first.line)
}

// MisplacedName returns the mistake of a name for an argument that takes none.
func MisplacedName(n *Node) Error { return Error{n.Mark, `unexpected "="`, foreignSigns['=']} }

func (p *parser) close(opening token, closing, wanted string) {
	switch {
	case p.token.kind == end:
		panic(Error{opening.Span, "this " + opening.text + " is never closed", "add a " + closing})
	case !p.token.is(closing):
		hint := ""
		if p.token.startsLine {
			hint = fmt.Sprintf("the %s on line %d of the formula is still open", opening.text, opening.line)
		} else if p.token.kind == word && p.last.kind == word {
			hint = `read a column with a space in its name as prop("two words")`
		}
		p.unexpected(wanted, hint)
	}
	p.advance()
}
