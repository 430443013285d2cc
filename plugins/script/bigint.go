package script

import (
	"math"
	"math/big"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/weft/weft/sdk"
)

// One power or shift can take gigabytes and hours, and cannot be interrupted. goja even works out constant ones while
// it compiles. So both go through a check.
const (
	maxBigIntBits  = 1 << 24
	bigIntTooLarge = "this BigInt would have more than 16,777,216 bits, which is the limit"

	powerName unistring.String = "__weftPower"
	shiftName unistring.String = "__weftShift"
)

// growthGuard puts the checks into a syntax tree, in which esbuild has made each ** a call of its alias for Math.pow.
type growthGuard struct {
	alias     unistring.String
	constants map[ast.Expression]float64
	tooLarge  ast.Node
}

// guardGrowth returns a constant that is too large, if there is one.
func guardGrowth(tree *ast.Program) ast.Node {
	g := growthGuard{constants: map[ast.Expression]float64{}}
	walk(tree.Body, func(node any) {
		switch node := node.(type) {
		case *ast.Binding:
			if name, ok := node.Target.(*ast.Identifier); ok && strings.HasPrefix(name.Name.String(), "__pow") && isDotPow(node.Initializer) {
				g.alias, node.Initializer = name.Name, &ast.Identifier{Name: powerName, Idx: name.Idx}
			}
		case *ast.CallExpression:
			g.estimate(node)
		case *ast.BinaryExpression:
			g.estimate(node)
			node.Right = checkedCount(node.Operator, node.Right)
		case *ast.AssignExpression:
			node.Right = checkedCount(node.Operator, node.Right)
		}
	})
	return g.tooLarge
}

func isDotPow(e ast.Expression) bool {
	member, ok := e.(*ast.DotExpression)
	return ok && member.Identifier.Name == "pow"
}

func checkedCount(operator token.Token, count ast.Expression) ast.Expression {
	if _, isNumber := numberLiteral(count); isNumber || (operator != token.SHIFT_LEFT && operator != token.SHIFT_RIGHT) {
		return count
	}
	return callOf(ast.Identifier{Name: shiftName}, count, &ast.BooleanLiteral{Idx: count.Idx0(), Value: operator == token.SHIFT_LEFT})
}

// estimate returns roughly the value of a constant BigInt, and NaN for anything else.
func (g *growthGuard) estimate(e ast.Expression) float64 {
	if known, ok := g.constants[e]; ok {
		return known
	}
	value, bits := math.NaN(), 0.0
	switch e := e.(type) {
	case *ast.NumberLiteral:
		if whole, ok := e.Value.(*big.Int); ok {
			value, _ = whole.Float64()
		}
	case *ast.UnaryExpression:
		if e.Operator == token.MINUS {
			value = -g.estimate(e.Operand)
		}
	case *ast.CallExpression:
		if name, ok := e.Callee.(*ast.Identifier); ok && name.Name == g.alias && len(e.ArgumentList) == 2 {
			if base, exponent := g.estimate(e.ArgumentList[0]), g.estimate(e.ArgumentList[1]); !math.IsNaN(base + exponent) {
				value, bits = math.Pow(base, exponent), math.Log2(min(math.Abs(base), math.MaxFloat64))*exponent
			}
		}
	case *ast.BinaryExpression:
		switch left, right := g.estimate(e.Left), g.estimate(e.Right); e.Operator {
		case token.PLUS:
			value = left + right
		case token.MINUS:
			value = left - right
		case token.MULTIPLY:
			value = left * right
		case token.SHIFT_LEFT:
			value, bits = left*math.Exp2(right), right
		case token.SHIFT_RIGHT:
			value, bits = left*math.Exp2(-right), -right
		default:
		}
	}
	g.constants[e] = value
	if bits > maxBigIntBits && g.tooLarge == nil {
		g.tooLarge = e
	}
	return value
}

// The checks are called only for a BigInt, so that numbers stay fast.
var growthChecks = goja.MustCompile("weft", `(vetPower, vetShift) => [
	(base, exponent) => { if (typeof exponent === "bigint") vetPower(base, exponent); return base ** exponent },
	(count, left) => { if (typeof count === "bigint") vetShift(left ? count : -count); return count },
]`, true)

func (s *session) refuseGiantBigInts() error {
	vetBits := func(bits float64) {
		if bits > maxBigIntBits {
			s.abort(sdk.Failf(codeMemoryLimit, bigIntTooLarge))
		}
	}
	estimate := func(value goja.Value) float64 {
		whole, ok := value.Export().(*big.Int)
		if !ok {
			return 0
		}
		nearest, _ := whole.Float64()
		return nearest
	}
	vetPower := func(base, exponent goja.Value) {
		if whole, ok := base.Export().(*big.Int); ok {
			bits := math.Log2(math.Abs(estimate(base)))
			if math.IsInf(bits, 1) {
				bits = float64(whole.BitLen())
			}
			vetBits(bits * max(estimate(exponent), 0))
		}
	}
	for _, name := range []string{"asIntN", "asUintN"} {
		s.vet(s.global("BigInt"), name, func(call goja.FunctionCall) { vetBits(call.Argument(0).ToFloat()) })
	}
	factory, err := s.vm.RunProgram(growthChecks)
	if err != nil {
		return err
	}
	makeChecks, _ := goja.AssertFunction(factory)
	checks, err := makeChecks(nil, s.vm.ToValue(vetPower), s.vm.ToValue(func(count goja.Value) { vetBits(estimate(count)) }))
	if err != nil {
		return err
	}
	for i, name := range []unistring.String{powerName, shiftName} {
		s.hide(s.vm.GlobalObject(), name.String(), checks.(*goja.Object).GetIdx(int64(i)))
	}
	return nil
}
