package script

import (
	"reflect"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
)

// onlyUsesCells reports whether a function, given by its source, is sure to do nothing with its first parameter but
// read and write row.NAME, and return it. Nothing can then keep the row, so one object can stand for each in turn,
// which saves three allocations a row. inherited tells the names that every object has.
func onlyUsesCells(source string, inherited func(name string) bool) bool {
	program, err := parser.ParseFile(nil, "", "("+source+")", 0, parser.WithDisableSourceMaps)
	if err != nil || len(program.Body) != 1 {
		return false
	}
	statement, ok := program.Body[0].(*ast.ExpressionStatement)
	if !ok {
		return false
	}
	var parameters *ast.ParameterList
	var body ast.Node
	switch function := statement.Expression.(type) {
	case *ast.FunctionLiteral:
		parameters, body, ok = function.ParameterList, function.Body, !function.Async && !function.Generator
	case *ast.ArrowFunctionLiteral:
		parameters, body, ok = function.ParameterList, function.Body, !function.Async
	default:
		return false
	}
	if !ok || len(parameters.List) == 0 {
		return false
	}
	row, ok := parameters.List[0].Target.(*ast.Identifier)
	if !ok {
		return false
	}
	u := uses{row: row.Name.String(), inherited: inherited}
	return u.safe(reflect.ValueOf(body)) && u.safe(reflect.ValueOf(parameters.List[1:]))
}

// uses walks a syntax tree. Any mention of the row that it does not know to be harmless counts against it.
type uses struct {
	row       string
	inherited func(string) bool
	inClosure bool
}

func (u uses) isRow(node ast.Node) bool {
	name, ok := node.(*ast.Identifier)
	return ok && name.Name.String() == u.row
}

// isMethod reports whether calling callee would hand the row on as this.
func (u uses) isMethod(callee ast.Node) bool {
	switch callee := callee.(type) {
	case *ast.Optional:
		return u.isMethod(callee.Expression)
	case *ast.OptionalChain:
		return u.isMethod(callee.Expression)
	case *ast.DotExpression:
		return u.isRow(callee.Left)
	}
	return false
}

func (u uses) safe(tree reflect.Value) bool {
	if !tree.IsValid() || tree.IsZero() || !tree.CanInterface() {
		return true
	}
	switch node := tree.Interface().(type) {
	case ast.Identifier:
		return node.Name.String() != u.row && node.Name != "arguments" && node.Name != "eval"
	case ast.DotExpression:
		if u.isRow(node.Left) {
			return !u.inClosure && !u.inherited(node.Identifier.Name.String())
		}
	case ast.ReturnStatement:
		if u.isRow(node.Argument) {
			return !u.inClosure
		}
	case ast.CallExpression:
		if u.isMethod(node.Callee) {
			return false
		}
	case ast.TemplateLiteral:
		if u.isMethod(node.Tag) {
			return false
		}
	case ast.FunctionLiteral, ast.ArrowFunctionLiteral, ast.ClassLiteral:
		u.inClosure = true
	}
	safe := true
	eachChild(tree, func(child reflect.Value) { safe = safe && u.safe(child) })
	return safe
}
