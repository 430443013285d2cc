package script

import (
	"reflect"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
)

// walk visits each node of a syntax tree, parents first.
func walk(tree any, visit func(node any)) { walkValue(reflect.ValueOf(tree), visit) }

func walkValue(tree reflect.Value, visit func(any)) {
	if !tree.IsValid() || tree.IsZero() || !tree.CanInterface() {
		return
	}
	if tree.Kind() == reflect.Pointer {
		visit(tree.Interface())
	}
	eachChild(tree, func(child reflect.Value) { walkValue(child, visit) })
}

// eachChild goes by reflection, since goja has no walker.
func eachChild(tree reflect.Value, visit func(reflect.Value)) {
	switch tree.Kind() {
	case reflect.Pointer, reflect.Interface:
		visit(tree.Elem())
	case reflect.Slice:
		for i := range tree.Len() {
			visit(tree.Index(i))
		}
	case reflect.Struct:
		for i := range tree.NumField() {
			if tree.Type().Field(i).Name != "DeclarationList" { // it repeats declarations that are also in the body
				visit(tree.Field(i))
			}
		}
	}
}

// callOf makes a call of one of weft's hidden globals, which errors place at its first argument.
func callOf(name ast.Identifier, arguments ...ast.Expression) ast.Expression {
	name.Idx = arguments[0].Idx0()
	return &ast.CallExpression{Callee: &name, LeftParenthesis: name.Idx, ArgumentList: arguments, RightParenthesis: name.Idx}
}

// site is what the script does at one place in its bundle. A value cannot tell how it is about to be used, but the
// top of the call stack names the place.
type site struct {
	read       *read
	conversion *conversion
}

func (s *session) topFrame() goja.StackFrame {
	if frames := s.vm.CaptureCallStack(1, s.frames[:0]); len(frames) > 0 {
		return frames[0]
	}
	return goja.StackFrame{}
}

// siteOf gives the zero site for a built-in function.
func (s *session) siteOf(frame goja.StackFrame) site {
	found, known := s.sites[frame]
	if !known && frame.SrcName() == bundleName {
		at := frame.Position()
		found = site{s.program.reads.at[at], s.program.conversions[at]}
		s.sites[frame] = found
	}
	return found
}
