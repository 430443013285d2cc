package script

import (
	"github.com/dop251/goja"
)

// bytesPerElement lists the constructors that take their whole size at once.
var bytesPerElement = map[string]float64{
	"ArrayBuffer": 1, "Int8Array": 1, "Uint8Array": 1, "Uint8ClampedArray": 1, "Int16Array": 2, "Uint16Array": 2,
	"Int32Array": 4, "Uint32Array": 4, "Float32Array": 4, "Float64Array": 8, "BigInt64Array": 8, "BigUint64Array": 8,
}

// refuseGiantAllocations checks the size that a built-in is asked for before it runs. The watch on memory sees an
// allocation only once it is made, and one that the system refuses ends the process.
func (s *session) refuseGiantAllocations(memory *memoryWatch) {
	reserve := func(bytes float64) {
		if bytes > float64(memory.limit) {
			s.abort(memory.exceeded())
		}
	}
	guardMethod := func(class, name string, size func(goja.FunctionCall) float64) {
		prototype := s.vm.Get(class).ToObject(s.vm).Get("prototype").ToObject(s.vm)
		original := prototype.Get(name).Export().(func(goja.FunctionCall) goja.Value)
		s.hide(prototype, name, func(call goja.FunctionCall) goja.Value {
			reserve(size(call))
			return original(call)
		})
	}
	guardMethod("String", "repeat", func(call goja.FunctionCall) float64 {
		return float64(len(call.This.String())) * call.Argument(0).ToFloat()
	})
	for _, name := range []string{"padStart", "padEnd"} {
		guardMethod("String", name, func(call goja.FunctionCall) float64 { return call.Argument(0).ToFloat() })
	}
	const bytesPerValue = 16
	for _, name := range []string{"fill", "toSorted", "toReversed", "toSpliced", "with"} {
		guardMethod("Array", name, func(call goja.FunctionCall) float64 { return bytesPerValue * lengthOf(call.This.ToObject(s.vm)) })
	}
	for name, width := range bytesPerElement {
		original := s.vm.Get(name).ToObject(s.vm)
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
