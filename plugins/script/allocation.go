package script

import (
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
)

// bytesPerElement lists the constructors that take their whole size at once.
var bytesPerElement = map[string]float64{
	"ArrayBuffer": 1, "Int8Array": 1, "Uint8Array": 1, "Uint8ClampedArray": 1, "Int16Array": 2, "Uint16Array": 2,
	"Int32Array": 4, "Uint32Array": 4, "Float32Array": 4, "Float64Array": 8, "BigInt64Array": 8, "BigUint64Array": 8,
}

const bytesPerValue = 16

const lengthName unistring.String = "__weftLength"

// guardArrayLengths has the n of each Array(n) checked. Such an array is empty, and grows or takes minutes only when
// it is used, in any of many ways. A wrapper around Array itself would slow every map and filter.
func guardArrayLengths(tree *ast.Program) {
	guard := func(callee ast.Expression, arguments []ast.Expression) {
		if name, ok := callee.(*ast.Identifier); ok && name.Name == "Array" && len(arguments) == 1 {
			if _, spreads := arguments[0].(*ast.SpreadElement); !spreads {
				arguments[0] = callOf(ast.Identifier{Name: lengthName}, arguments[0])
			}
		}
	}
	walk(tree.Body, func(node any) {
		switch node := node.(type) {
		case *ast.CallExpression:
			guard(node.Callee, node.ArgumentList)
		case *ast.NewExpression:
			guard(node.Callee, node.ArgumentList)
		}
	})
}

// refuseGiantAllocations checks the size that a built-in is asked for before it runs. The watch on memory sees an
// allocation only once it is made, and one that the system refuses ends the process.
func (s *session) refuseGiantAllocations(memory *memoryWatch) {
	reserve := func(bytes float64) {
		if bytes > float64(memory.limit) {
			s.abort(memory.exceeded())
		}
	}
	guard := func(holder *goja.Object, size func(goja.FunctionCall) float64, names ...string) {
		for _, name := range names {
			s.vet(holder, name, func(call goja.FunctionCall) { reserve(size(call)) })
		}
	}
	listAt := func(i int) func(goja.FunctionCall) float64 {
		return func(call goja.FunctionCall) float64 { return bytesPerValue * listLength(call.Argument(i)) }
	}
	s.hide(s.vm.GlobalObject(), lengthName.String(), func(call goja.FunctionCall) goja.Value {
		if goja.IsNumber(call.Argument(0)) {
			reserve(bytesPerValue * call.Argument(0).ToFloat())
		}
		return call.Argument(0)
	})
	text, array := s.prototypeOf("String"), s.prototypeOf("Array")
	guard(text, func(call goja.FunctionCall) float64 { return textLength(call.This) * call.Argument(0).ToFloat() }, "repeat")
	guard(text, func(call goja.FunctionCall) float64 { return call.Argument(0).ToFloat() }, "padStart", "padEnd")
	guard(array, func(call goja.FunctionCall) float64 { return bytesPerValue * listLength(call.This) },
		"fill", "toSorted", "toReversed", "toSpliced", "with")
	guard(array, func(call goja.FunctionCall) float64 { return listLength(call.This) * textLength(call.Argument(0)) }, "join")
	guard(array, func(call goja.FunctionCall) float64 { return bytesPerValue * total(call, arrayLength) }, "concat")
	guard(text, func(call goja.FunctionCall) float64 { return total(call, textLength) }, "concat")
	guard(text, splitSize, "split")
	guard(text, replacedSize, "replaceAll")
	guard(s.global("Array"), listAt(0), "from")
	guard(s.global("Uint8Array").Prototype(), listAt(0), "from")
	guard(s.prototypeOf("Function"), listAt(1), "apply")
	guard(s.global("Reflect"), listAt(1), "construct")
	guard(s.global("Reflect"), listAt(2), "apply")
	for name, width := range bytesPerElement {
		original := s.global(name)
		construct, _ := goja.AssertConstructor(original)
		guarded := s.vm.NewProxy(original, &goja.ProxyTrapConfig{Construct: func(_ *goja.Object, arguments []goja.Value, class *goja.Object) *goja.Object {
			if len(arguments) > 0 {
				reserve(width * lengthOf(arguments[0]))
			}
			made, err := construct(class, arguments...)
			if err != nil {
				panic(err)
			}
			return made
		}})
		// goja's own instanceof refuses a proxy. Nothing has made the constructor read-only yet.
		_ = original.DefineDataPropertySymbol(goja.SymHasInstance, s.vm.ToValue(s.hasInstance), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		s.hide(s.vm.GlobalObject(), name, guarded)
		s.hide(original.Get("prototype").ToObject(s.vm), "constructor", s.vm.Get(name))
	}
}

func (s *session) hasInstance(call goja.FunctionCall) goja.Value {
	prototype := call.This.ToObject(s.vm).Get("prototype")
	for object, _ := call.Argument(0).(*goja.Object); object != nil; {
		if object = object.Prototype(); object != nil && object.SameAs(prototype) {
			return s.vm.ToValue(true)
		}
	}
	return s.vm.ToValue(false)
}

// lengthOf reads a number, or an object's length.
func lengthOf(value goja.Value) float64 {
	if object, ok := value.(*goja.Object); ok {
		if value = object.Get("length"); value == nil {
			return 0
		}
	}
	return value.ToFloat()
}

func listLength(value goja.Value) float64 {
	if _, ok := value.(*goja.Object); ok {
		return lengthOf(value)
	}
	return textLength(value)
}

// textLength counts any other value as one character, since to convert it could run the script's code.
func textLength(value goja.Value) float64 {
	if text, ok := value.(goja.String); ok {
		return float64(text.Length())
	}
	return 1
}

func arrayLength(value goja.Value) float64 {
	if isArray(value) {
		return lengthOf(value)
	}
	return 1
}

func total(call goja.FunctionCall, length func(goja.Value) float64) float64 {
	sum := length(call.This)
	for _, argument := range call.Arguments {
		sum += length(argument)
	}
	return sum
}

// occurrences counts the first argument in the text that a method is called on. A short text is not worth the search.
func occurrences(call goja.FunctionCall) float64 {
	const short = 1 << 10
	if !goja.IsString(call.Argument(0)) || textLength(call.This) < short {
		return 0
	}
	return float64(strings.Count(call.This.String(), call.Argument(0).String()))
}

func splitSize(call goja.FunctionCall) float64 {
	if !goja.IsUndefined(call.Argument(1)) { // a limit
		return 0
	}
	return bytesPerValue * occurrences(call)
}

func replacedSize(call goja.FunctionCall) float64 {
	return occurrences(call) * textLength(call.Argument(1))
}
