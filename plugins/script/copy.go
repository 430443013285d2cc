package script

import (
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"

	"github.com/weft/weft/sdk/table"
)

// A plain object takes about a hundred bytes for each key, and run() holds all of its rows at once. So there a copy of a
// row, { ...row }, shares the row's cells, and holds only its own changes. To the script it is a plain object.

const copyName, extendName unistring.String = "__weftCopy", "__weftExtend"

// needPlainObjects are the means by which a script could tell such a copy from a plain object.
var needPlainObjects = []unistring.String{
	"freeze", "seal", "preventExtensions", "defineProperty", "defineProperties", "getOwnPropertyDescriptor", "getOwnPropertyDescriptors",
	"__defineGetter__", "__defineSetter__", "__proto__", "Symbol", "Reflect", "Proxy",
}

// shareCopies turns { ...a, b } into __weftExtend(__weftCopy(a), { b }).
func shareCopies(tree *ast.Program) {
	hasRun, needsPlain, bundlers := false, false, map[any]bool{}
	walk(tree.Body, func(node any) {
		switch node := node.(type) {
		case *ast.Binding:
			if name, isPlain := node.Target.(*ast.Identifier); isPlain {
				hasRun, bundlers[node.Initializer] = hasRun || name.Name == "run", strings.HasPrefix(name.Name.String(), "__")
			}
		case *ast.FunctionLiteral:
			hasRun = hasRun || (node.Name != nil && node.Name.Name == "run")
		case *ast.DotExpression:
			needsPlain = needsPlain || (!bundlers[node] && slices.Contains(needPlainObjects, node.Identifier.Name))
		case *ast.Identifier:
			needsPlain = needsPlain || slices.Contains(needPlainObjects, node.Name)
		}
	})
	if hasRun && !needsPlain {
		replaceCopies(reflect.ValueOf(tree.Body))
	}
}

func replaceCopies(tree reflect.Value) {
	if !tree.IsValid() || tree.IsZero() || !tree.CanInterface() {
		return
	}
	eachChild(tree, replaceCopies)
	literal, isObject := tree.Interface().(*ast.ObjectLiteral)
	if !isObject || tree.Type() != reflect.TypeFor[ast.Expression]() || len(literal.Value) == 0 || slices.ContainsFunc(literal.Value, isNoValue) {
		return
	}
	first, isCopy := literal.Value[0].(*ast.SpreadElement)
	if !isCopy {
		return
	}
	call := callOf(ast.Identifier{Name: copyName}, first.Expression)
	if literal.Value = literal.Value[1:]; len(literal.Value) > 0 {
		call = callOf(ast.Identifier{Name: extendName}, call, literal)
	}
	tree.Set(reflect.ValueOf(call))
}

// isNoValue is true of a method, a getter, a setter and a prototype.
func isNoValue(property ast.Property) bool {
	keyed, isKeyed := property.(*ast.PropertyKeyed)
	if !isKeyed {
		return false
	}
	name, _ := keyed.Key.(*ast.StringLiteral)
	return keyed.Kind != ast.PropertyKindValue || (name != nil && name.Value == "__proto__")
}

func (s *session) offerCopies() {
	spread, _ := s.vm.RunString("a => ({ ...a })") // it is known to compile
	copyPlainly, _ := goja.AssertFunction(spread)
	s.hide(s.vm.GlobalObject(), copyName.String(), func(call goja.FunctionCall) goja.Value {
		if object, isObject := call.Argument(0).(*goja.Object); isObject && s.runAll != nil {
			if r := asRow(object); r != nil && !r.source.hasStyles() {
				return r.copy().object
			}
		}
		copied, err := copyPlainly(nil, call.Argument(0))
		if err != nil {
			panic(err)
		}
		return copied
	})
	s.hide(s.vm.GlobalObject(), extendName.String(), func(call goja.FunctionCall) goja.Value {
		target, more := call.Argument(0).(*goja.Object), call.Argument(1).(*goja.Object)
		copied := asRow(target)
		for _, key := range more.Keys() {
			if copied != nil {
				copied.Set(key, more.Get(key))
			} else {
				_ = target.DefineDataProperty(key, more.Get(key), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE) // it was just made
			}
		}
		return target
	})
}

// hasStyles matters because a copy has none.
func (source *rowSource) hasStyles() bool {
	return slices.ContainsFunc(source.batch.Columns(), func(c *table.Column) bool { return c.Styles() != nil })
}

func (r *row) copy() *row {
	// A cell that is an object is the same object in both.
	for at := 0; r.source.scalars < len(r.source.columns) && at < len(r.source.columns); at++ {
		if field := r.source.schema[at]; !isScalar(field.Type) {
			r.Get(field.Name)
		}
	}
	copied := r.source.newRow(r.index)
	copied.isCopy, copied.changes = true, append(copied.changes, r.changes...)
	return copied
}

// property is by the exact name in a copy, as in any plain object.
func (r *row) property(name string) *property {
	p := r.source.property(name)
	if !r.isCopy || p.name == name {
		return p
	}
	if r.source.lookalikes[name] == nil {
		name = strings.Clone(name)
		r.source.lookalikes[name] = &property{name: name, column: -1}
	}
	return r.source.lookalikes[name]
}
