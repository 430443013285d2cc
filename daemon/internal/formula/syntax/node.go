// Package syntax turns the text of a formula into a tree. It knows no function by name, beside prop.
package syntax

import (
	"strings"

	"github.com/weft/weft/sdk/table"
)

// The limits of a formula's text. A tree is never higher than MaxDepth, so it is safe to walk by recursion.
const (
	MaxDepth  = 200
	MaxSource = 1 << 20
)

// Kind says what a [Node] is.
type Kind uint8

// The kinds of node.
const (
	Literal Kind = iota // Value
	Name                // a bare Name
	List                // [Args…]
	Call                // Name(Args…), Args[0].Name(Args[1:]…), or the operator Name
	Field               // Args[0].prop(Args[1:]…)
	Named               // Name = Args[0], as an argument
)

// Negate is the Name of the unary minus. Other operators go by their sign, but for !, &&, || and ==,
// which are calls of not, and, or and equal.
const Negate = "-a"

// Span is the bytes of the source from Start up to End.
type Span struct{ Start, End int }

// Node is an expression or a statement.
type Node struct {
	Span        // all of it
	Mark   Span // what a message about it points at: an operator's sign, or a call's name
	Line   int  // where it starts, from 1
	Kind   Kind
	Name   string
	Value  table.Value
	Args   []*Node
	height int
}

// Calls reports whether n is a call of the function with that name.
func (n *Node) Calls(name string) bool { return n.Kind == Call && Fold(n.Name) == Fold(name) }

// Fold returns a function's name without what does not count in it: letter case and underscores.
func Fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// Error is a mistake in the syntax. Its span holds at least one byte.
type Error struct {
	Span
	Message string
	Hint    string
}
