package script

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dop251/goja"

	"github.com/weft/weft/sdk/table"
)

// sureDigits is how many digits of a number are never noise.
const sureDigits = 15

// givenNumbers are the numbers of over 15 digits that the script was given, which leave it as they came.
type givenNumbers struct {
	permanent map[float64]bool
	// Those of rows that stream are kept for two generations, as a column's history is.
	recent, older map[float64]bool
}

func (g *givenNumbers) has(number float64) bool {
	return g.recent[number] || g.older[number] || g.permanent[number]
}

func (g *givenNumbers) add(number float64, streams bool) {
	const generation = 1 << 14
	if !streams {
		g.permanent[number] = true
		return
	}
	if len(g.recent) == generation {
		g.older, g.recent = g.recent, g.older
		clear(g.recent)
	}
	g.recent[number] = true
}

// give converts a cell for the script, and notes its long numbers.
func (s *session) give(cell table.Value, streams bool) goja.Value {
	value := s.toJS(cell)
	switch typ := cell.Type(); {
	case typ == table.Decimal && isShort(cell.Decimal()):
	case typ == table.Decimal, typ == table.Float, typ.IsList(), typ == table.JSON && hasLongNumber(cell.Text()):
		s.noteGiven(value, streams)
	}
	return value
}

func (s *session) noteGiven(value goja.Value, streams bool) {
	if object, ok := value.(*goja.Object); ok {
		for _, key := range object.Keys() {
			s.noteGiven(object.Get(key), streams)
		}
	} else if goja.IsNumber(value) && !isSafeInteger(value.ToFloat()) && !goja.IsNaN(value) {
		s.given.add(value.ToFloat(), streams)
	}
}

// withoutNoise rounds a computed fraction to 15 digits, but never within its whole part or its cents.
func (s *session) withoutNoise(number float64) (float64, error) {
	size := math.Abs(number)
	if isSafeInteger(number) || math.IsNaN(number) || math.IsInf(number, 0) || s.given.has(number) {
		return number, nil
	}
	var buffer [32]byte
	digits := buffer[:0]
	switch {
	case size < centsLimit:
		digits = strconv.AppendFloat(digits, number, 'e', sureDigits-1, 64)
	case s.longDecimals.approximated:
		return 0, fmt.Errorf("%s, which is too long to be exact after arithmetic on a long decimal; %s", table.FloatValue(number), moneyHint)
	case number == math.Trunc(number):
		return number, nil
	default:
		digits = strconv.AppendFloat(digits, number, 'f', 2, 64)
	}
	return strconv.ParseFloat(string(digits), 64)
}

// jsonWithoutNoise is JSON.stringify for a value that may hold computed fractions.
func (s *session) jsonWithoutNoise(value goja.Value) (_ string, err error) {
	text, thrown := s.stringify(nil, value, s.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		if !goja.IsNumber(call.Argument(1)) || err != nil {
			return call.Argument(1)
		}
		var rounded float64
		rounded, err = s.withoutNoise(call.Argument(1).ToFloat())
		return s.vm.ToValue(rounded)
	}))
	if thrown != nil {
		panic(thrown)
	}
	return text.String(), err
}
