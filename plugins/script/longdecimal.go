package script

import (
	"maps"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"weak"

	"github.com/dop251/goja"
)

// A number holds 15 digits for sure, which below this are the whole part and the cents.
const centsLimit = 1e13

const moneyHint = `import { money } from "weft/money", and write money(x).plus(1), .times, .dividedBy or .compare`

// longDecimal is a decimal that a number would change. As a string it would make + join texts, so it is an object
// that keeps its digits, and becomes a number only where that loses no cent.
type longDecimal struct {
	s      *session
	digits string
}

var longDecimalType = reflect.TypeFor[*longDecimal]()

// longDecimals gives equal digits one object while the script holds it, so that ===, Map and Set work.
type longDecimals struct {
	prototype    *goja.Object
	objects      map[string]weak.Pointer[goja.Object]
	sweepAt      int
	approximated bool // one has been turned into a number
}

func (s *session) longDecimalToJS(digits string) goja.Value {
	all := &s.longDecimals
	if known := all.objects[digits].Value(); known != nil {
		return known
	}
	if len(all.objects) >= all.sweepAt {
		maps.DeleteFunc(all.objects, func(_ string, object weak.Pointer[goja.Object]) bool { return object.Value() == nil })
		all.sweepAt = 2*len(all.objects) + 1024
	}
	object := s.vm.NewDynamicObject(&longDecimal{s, digits})
	_ = object.SetPrototype(all.prototype) // it cannot fail on an object that was just made
	all.objects[digits] = weak.Make(object)
	return object
}

// asLongDecimal returns nil for any other value.
func asLongDecimal(value goja.Value) *longDecimal {
	if object, ok := value.(*goja.Object); ok && object.ExportType() == longDecimalType {
		return object.Export().(*longDecimal)
	}
	return nil
}

func (s *session) installLongDecimals() {
	// A long id is read with the methods of a string.
	prototype := s.vm.CreateObject(s.prototypeOf("String"))
	s.longDecimals = longDecimals{prototype: prototype, objects: map[string]weak.Pointer[goja.Object]{}}
	method := func(do func(*longDecimal, goja.Value) goja.Value) goja.Value {
		return s.vm.ToValue(func(call goja.FunctionCall) goja.Value {
			d := asLongDecimal(call.This)
			if d == nil {
				s.throw("this method is only for a long decimal")
			}
			return do(d, call.Argument(0))
		})
	}
	text := method(func(d *longDecimal, _ goja.Value) goja.Value { return s.vm.ToValue(d.digits) })
	for name, value := range map[string]any{
		"toString": text, exactMethod: text, "toLocaleString": s.refuseLocale("toLocaleString", numberHint),
		"toJSON":  method(func(d *longDecimal, _ goja.Value) goja.Value { return s.digitsToJSON(d.digits) }),
		"valueOf": method(func(d *longDecimal, _ goja.Value) goja.Value { return d.toNumber() }),
		"toFixed": method((*longDecimal).toFixed),
	} {
		s.hide(prototype, name, value)
	}
	_ = prototype.SetSymbol(goja.SymToPrimitive, method((*longDecimal).toPrimitive))
	_ = prototype.SetSymbol(goja.SymToStringTag, "Decimal")
	s.hide(s.vm.GlobalObject(), digitsName.String(), func(call goja.FunctionCall) goja.Value {
		if d := asLongDecimal(call.Argument(0)); d != nil {
			return s.vm.ToValue(d.digits)
		}
		return call.Argument(0)
	})
}

func (d *longDecimal) nearest() float64 {
	nearest, _ := strconv.ParseFloat(d.digits, 64) // the digits are a number's
	return nearest
}

func (d *longDecimal) toPrimitive(hint goja.Value) goja.Value {
	s := d.s
	if hint.String() == "string" {
		return s.vm.ToValue(d.digits)
	}
	frame := s.topFrame()
	switch wanted := s.siteOf(frame).conversion; {
	case wanted != nil && wanted.joinsText, frame.FuncName() == "BigInt":
		return s.vm.ToValue(d.digits)
	case wanted != nil && wanted.compares && math.Abs(d.nearest()) != wanted.bound: // rounding keeps the order
		return s.vm.ToValue(d.nearest())
	}
	return d.toNumber()
}

func (d *longDecimal) toNumber() goja.Value {
	nearest := d.nearest()
	if math.Abs(nearest) >= centsLimit {
		d.s.throw("%s would lose whole digits or cents as a number; %s", d.digits, moneyHint)
	}
	d.s.longDecimals.approximated = true
	return d.s.vm.ToValue(nearest)
}

func (d *longDecimal) toFixed(places goja.Value) goja.Value {
	const mostPlaces = 100
	exact, ok := new(big.Rat).SetString(d.digits)
	if !ok || places.ToInteger() < 0 || places.ToInteger() > mostPlaces {
		d.s.throw("toFixed takes from 0 to %d places", mostPlaces)
	}
	return d.s.vm.ToValue(exact.FloatString(int(places.ToInteger())))
}

func (d *longDecimal) Get(name string) goja.Value {
	if name == "length" {
		return d.s.vm.ToValue(len(d.digits))
	}
	return nil
}

func (*longDecimal) Has(name string) bool        { return name == "length" }
func (*longDecimal) Keys() []string              { return nil }
func (*longDecimal) Set(string, goja.Value) bool { return false }
func (*longDecimal) Delete(string) bool          { return false }
