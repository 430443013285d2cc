package script

import (
	"math"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// conversion is what an operator wants of a long decimal, where the other operand shows that it is no arithmetic.
type conversion struct {
	joinsText bool
	compares  bool
	bound     float64 // the size of the number that it is compared with
}

const digitsName unistring.String = "__weftDigits"

// findConversions also lets === compare a long decimal with its digits in quotes, which is the only way to write one.
func findConversions(tree *ast.Program) map[file.Position]*conversion {
	found := map[file.Position]*conversion{}
	// Operators that begin at one place, as in v + 1 + "x", cannot be told apart, so they must agree.
	note := func(node ast.Node, wanted conversion) {
		at := positionIn(tree.File, node.Idx0())
		if known := found[at]; known != nil && *known != wanted {
			wanted = conversion{}
		}
		found[at] = &wanted
	}
	walk(tree.Body, func(node any) {
		switch node := node.(type) {
		case *ast.AssignExpression:
			note(node, conversion{})
		case *ast.UnaryExpression:
			if _, isNumber := numberLiteral(node); !isNumber {
				note(node, conversion{})
			}
		case *ast.BinaryExpression:
			switch {
			case isLogical(node.Operator):
			case isEquality(node.Operator) && spellsLongNumber(node.Right):
				node.Left = callOf(ast.Identifier{Name: digitsName}, node.Left)
			case isEquality(node.Operator) && spellsLongNumber(node.Left):
				node.Right = callOf(ast.Identifier{Name: digitsName}, node.Right)
			default:
				note(node, conversionBy(node))
			}
		}
	})
	return found
}

func isEquality(operator token.Token) bool {
	return operator == token.STRICT_EQUAL || operator == token.STRICT_NOT_EQUAL || operator == token.EQUAL || operator == token.NOT_EQUAL
}

func spellsLongNumber(e ast.Expression) bool {
	text, ok := e.(*ast.StringLiteral)
	return ok && hasLongNumber(text.Value.String())
}

func conversionBy(node *ast.BinaryExpression) conversion {
	for _, operand := range []ast.Expression{node.Left, node.Right} {
		if number, ok := numberLiteral(operand); ok && node.Comparison {
			return conversion{compares: true, bound: math.Abs(number)}
		}
	}
	return conversion{joinsText: isText(node)}
}

func numberLiteral(e ast.Expression) (float64, bool) {
	switch e := e.(type) {
	case *ast.UnaryExpression:
		number, ok := numberLiteral(e.Operand)
		return -number, ok && e.Operator == token.MINUS
	case *ast.NumberLiteral:
		whole, isWhole := e.Value.(int64)
		fraction, isFraction := e.Value.(float64)
		return float64(whole) + fraction, isWhole || isFraction
	}
	return 0, false
}

func isText(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.StringLiteral:
		return true
	case *ast.TemplateLiteral:
		return e.Tag == nil
	case *ast.BinaryExpression:
		return e.Operator == token.PLUS && (isText(e.Right) || isText(e.Left))
	}
	return false
}
