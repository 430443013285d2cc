package script

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

const maxSafeInteger = 1<<53 - 1

// exactMethod is the method by which an object, such as one of weft/money's, gives itself as an exact decimal.
const exactMethod = "toDecimalText"

var (
	promiseType = reflect.TypeFor[*goja.Promise]()
	bytesType   = reflect.TypeFor[[]byte]()
)

func isArray(value goja.Value) bool {
	object, ok := value.(*goja.Object)
	return ok && object.ClassName() == "Array"
}

func (s *session) toJS(cell table.Value) goja.Value {
	switch cell.Type() {
	case table.Null:
		return goja.Null()
	case table.Bool:
		return s.vm.ToValue(cell.Bool())
	case table.Int:
		return s.intToJS(cell.Int())
	case table.Float:
		return s.vm.ToValue(cell.Float())
	case table.Decimal:
		if !fitsNumber(cell.Decimal()) {
			return s.longDecimalToJS(cell.Decimal().String())
		}
		return s.vm.ToValue(cell.Float())
	case table.JSON:
		return s.jsonToJS(cell.Text())
	case table.Text, table.Bytes, table.Date, table.Datetime, table.Timestamp:
		return s.vm.ToValue(cell.String())
	}
	items := make([]any, cell.List().Len())
	for i := range items {
		items[i] = s.toJS(cell.List().Value(i))
	}
	return s.vm.NewArray(items...)
}

// commonValues keeps the values that columns tend to repeat, since goja allocates twice to make one.
type commonValues struct {
	ints  [1 << 13]goja.Value
	texts [256]struct {
		text  [16]byte
		size  int
		value goja.Value
	}
}

func (s *session) intToJS(n int64) goja.Value {
	switch ints := &s.converted.ints; {
	case n > maxSafeInteger || n < -maxSafeInteger:
		return s.vm.ToValue(big.NewInt(n))
	case n < 0 || n >= int64(len(ints)):
		return s.vm.ToValue(n)
	case ints[n] == nil:
		ints[n] = s.vm.ToValue(n)
	}
	return s.converted.ints[n]
}

func (s *session) textToJS(text string) goja.Value {
	slot := &s.converted.texts[roughHash(text)]
	if len(text) > len(slot.text) {
		return s.vm.ToValue(text)
	}
	if slot.value == nil || string(slot.text[:slot.size]) != text {
		// The clone keeps a value that stays here from holding on to its batch.
		slot.size, slot.value = copy(slot.text[:], text), s.vm.ToValue(strings.Clone(text))
	}
	return slot.value
}

func isShort(d table.Dec) bool {
	small, ok := d.Coefficient()
	return ok && small < 1e15 && small > -1e15
}

// fitsNumber reports whether the float nearest to d prints as d.
func fitsNumber(d table.Dec) bool {
	return isShort(d) || table.FloatValue(d.Float()).String() == d.Normalize().String()
}

// fromJS converts a value of no known origin. Where its column was a date, timestamp, decimal or list on the way in,
// that is the hint, and a value spelt as such a cell would be is one.
func (s *session) fromJS(value goja.Value, hint table.Type) (table.Value, error) {
	switch object, isObject := value.(*goja.Object); {
	case value == nil, goja.IsNull(value), goja.IsUndefined(value):
		return table.Value{}, nil
	case isObject:
		return s.fromObject(object, hint)
	case goja.IsString(value):
		return fromText(value.String(), hint), nil
	case goja.IsNumber(value):
		number, err := s.withoutNoise(value.ToFloat())
		if err != nil {
			return table.Value{}, err
		}
		return fromNumber(number)
	}
	switch exported := value.Export().(type) {
	case bool:
		return table.BoolValue(exported), nil
	case *big.Int:
		if exported.IsInt64() {
			return table.IntValue(exported.Int64()), nil
		}
		if d, ok := table.DecFromBig(exported, 0); ok {
			return table.DecimalValue(d), nil
		}
		return table.Value{}, fmt.Errorf("a BigInt of more than %d digits", table.MaxDigits)
	}
	return table.Value{}, errors.New("a symbol")
}

func fromText(text string, hint table.Type) table.Value {
	typed := table.Value{}
	switch hint {
	case table.Date:
		if days, ok := table.ParseDate(text); ok {
			typed = convert.Date(days)
		}
	case table.Datetime, table.Timestamp:
		if micros, ok := table.ParseTimestamp(text); ok {
			typed = convert.Time(hint, micros)
		}
	case table.Decimal:
		if d, ok := table.ParseDec(text); ok && !fitsNumber(d) && d.String() == text {
			return table.DecimalValue(d)
		}
	default: // the text stays a text
	}
	if !typed.IsNull() && typed.String() == text {
		return typed
	}
	return table.TextValue(text)
}

func isSafeInteger(number float64) bool {
	return math.Abs(number) <= maxSafeInteger && number == math.Trunc(number)
}

func fromNumber(number float64) (table.Value, error) {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return table.Value{}, fmt.Errorf("%s, which usually comes of arithmetic on a missing value or a text, or of dividing by zero", table.FloatValue(number))
	}
	if isSafeInteger(number) {
		return table.IntValue(int64(number)), nil
	}
	var buffer [32]byte
	d, ok := table.ParseDec(string(strconv.AppendFloat(buffer[:0], number, 'e', -1, 64)))
	if !ok {
		return table.FloatValue(number), nil
	}
	if whole, fits := d.Coefficient(); fits && d.Scale() == 0 {
		return table.IntValue(whole), nil
	}
	return table.DecimalValue(d), nil
}

func (s *session) fromObject(object *goja.Object, hint table.Type) (table.Value, error) {
	if exact, ok := goja.AssertFunction(object.Get(exactMethod)); ok {
		text, err := exact(object)
		if err != nil {
			panic(err)
		}
		if d, ok := table.ParseDec(text.String()); ok {
			return table.DecimalValue(d), nil
		}
		if asLongDecimal(object) != nil { // a number of a json cell that no decimal holds
			return table.TextValue(text.String()), nil
		}
		return table.Value{}, fmt.Errorf("%s, which is no decimal of up to %d digits", text, table.MaxDigits)
	}
	switch {
	case object.ClassName() == "Date":
		instant, ok := object.Export().(time.Time)
		if !ok {
			return table.Value{}, errors.New("an invalid Date")
		}
		if year := instant.UTC().Year(); year < 0 || year > 9999 {
			return table.Value{}, fmt.Errorf("a Date in the year %d; the years are 0 to 9999, and a Date counts milliseconds", year)
		}
		return table.TimestampValue(instant), nil
	case object.ExportType() == bytesType:
		return table.BytesValue(object.Export().([]byte)), nil
	case object.ExportType() == promiseType:
		return table.Value{}, errors.New("a promise; await it")
	case hint.IsList() && isArray(object):
		if list, ok := s.fromArray(object, hint.Elem()); ok {
			return list, nil
		}
	}
	if err := notPlain(object); err != nil {
		return table.Value{}, err
	}
	return s.jsonFromJS(object)
}

// fromArray reports false unless the elements are of the type given, or are all numbers.
func (s *session) fromArray(array *goja.Object, elem table.Type) (table.Value, bool) {
	var values []table.Value
	for i := range array.Get("length").ToInteger() {
		value, err := s.fromJS(array.GetIdx(i), elem)
		typ := value.Type()
		if err != nil || (table.Widen(typ, elem) != elem && (!typ.IsNumber() || !elem.IsNumber())) || (elem == table.Text && typ != elem && typ != table.Null) {
			return table.Value{}, false
		}
		values = append(values, value)
	}
	elems, err := table.ColumnOf(values...)
	if err != nil {
		return table.Value{}, false
	}
	return table.ListValue(elems), true
}

// probe converts a value to look up in a column. Dates reach a script as text, so there text may be either kind.
func (s *session) probe(value goja.Value, column table.Type) table.Value {
	probe, err := s.fromJS(value, table.Null) // what no cell can hold matches nothing
	if err != nil && goja.IsNumber(value) {
		probe, _ = fromNumber(value.ToFloat())
	}
	if probe.Type() != table.Text {
		return probe
	}
	switch column {
	case table.Date:
		return fromText(probe.Text(), convert.Moment(probe.Text()).Type())
	case table.Datetime, table.Timestamp:
		return fromText(probe.Text(), table.Date)
	default:
		return fromText(probe.Text(), column)
	}
}
