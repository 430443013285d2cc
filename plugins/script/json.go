package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk/table"
)

// jsonToJS is JSON.parse, except that numbers arrive as cells do. The text is known to be valid.
func (s *session) jsonToJS(text string) goja.Value {
	if hasLongNumber(text) {
		tokens := json.NewDecoder(strings.NewReader(text))
		tokens.UseNumber()
		return s.parseExactly(tokens)
	}
	value, err := s.parse(nil, s.vm.ToValue(text))
	if err != nil {
		panic(err)
	}
	return value
}

// hasLongNumber is false only if every number in the text survives as a float.
func hasLongNumber(text string) bool {
	digits := 0
	for i := range len(text) {
		if c := text[i]; c >= '0' && c <= '9' {
			if digits++; digits > sureDigits {
				return true
			}
		} else if c != '.' {
			digits = 0
		}
	}
	return false
}

func (s *session) parseExactly(tokens *json.Decoder) goja.Value {
	token, _ := tokens.Token()
	if number, ok := token.(json.Number); ok {
		if strings.ContainsAny(string(number), "eE") {
			nearest, _ := number.Float64()
			return s.vm.ToValue(nearest)
		}
		if cell, err := tagged.ParseValue([]byte(number)); err == nil && cell.Type() != table.Float {
			return s.toJS(cell)
		}
		// No decimal holds it, but it may be a float that was written out in full.
		if nearest, err := number.Float64(); err == nil && table.FloatValue(nearest).String() == string(number) {
			return s.vm.ToValue(nearest)
		}
		return s.longDecimalToJS(string(number))
	}
	switch token {
	case json.Delim('['):
		var items []any
		for tokens.More() {
			items = append(items, s.parseExactly(tokens))
		}
		_, _ = tokens.Token()
		return s.vm.NewArray(items...)
	case json.Delim('{'):
		object := s.vm.NewObject()
		for tokens.More() {
			key, _ := tokens.Token()
			s.set(object, fmt.Sprint(key), s.parseExactly(tokens))
		}
		_, _ = tokens.Token()
		return object
	}
	return s.vm.ToValue(token)
}

// jsonFromJS is JSON.stringify, except that a BigInt stays a number, and what JSON cannot hold is an error.
func (s *session) jsonFromJS(object *goja.Object) (table.Value, error) {
	s.writesCell = true
	defer func() { s.writesCell = false }()
	text := s.toJSON(object)
	// These are what JSON.stringify makes of such values, so most texts need no second look.
	if strings.Contains(text, "null") || strings.Contains(text, "{}") {
		if err := s.findLost(object, len(text)); err != nil {
			return table.Value{}, fmt.Errorf("a list or object that holds %w", err)
		}
	}
	if hasLongNumber(text) {
		var err error
		if text, err = s.jsonWithoutNoise(object); err != nil {
			return table.Value{}, fmt.Errorf("a list or object that holds %w", err)
		}
	}
	return table.JSONValue([]byte(text))
}

// digitsToJSON lets JSON.stringify take a BigInt or a long decimal. The script gets a string, which JSON.parse cannot round.
func (s *session) digitsToJSON(text string) goja.Value {
	digits := s.vm.ToValue(text)
	if !s.writesCell {
		return digits
	}
	number, err := s.rawJSON(nil, digits)
	if err != nil {
		panic(err)
	}
	return number
}

// findLost looks for a value that JSON.stringify has made null or {} of. The depth is bounded, since a getter may give
// something else each time.
func (s *session) findLost(value goja.Value, depth int) (err error) {
	object, isObject := value.(*goja.Object)
	switch {
	case goja.IsNumber(value):
		if goja.IsNaN(value) || goja.IsInfinity(value) {
			_, err = fromNumber(value.ToFloat())
		}
	case !isObject:
	case depth == 0:
		err = errors.New("itself")
	case object.ClassName() == "Date":
		_, err = s.fromObject(object, table.Null)
	case object.Get("toJSON") != nil:
	case isArray(object):
		for i, length := int64(0), object.Get("length").ToInteger(); i < length && err == nil; i++ {
			err = s.findLost(object.GetIdx(i), depth-1)
		}
	default:
		keys := object.Keys()
		if _, isMethod := goja.AssertFunction(object); len(keys) == 0 && !isMethod {
			return notPlain(object)
		}
		for i := 0; i < len(keys) && err == nil; i++ {
			err = s.findLost(object.Get(keys[i]), depth-1)
		}
	}
	return err
}

// notPlain refuses an object whose content is not in its properties, such as a Map.
func notPlain(object *goja.Object) error {
	kind := object.ClassName()
	if tag := object.GetSymbol(goja.SymToStringTag); tag != nil {
		kind = tag.String()
	} else if kind == "Object" || kind == "Array" {
		return nil
	}
	return fmt.Errorf("a %s; give a plain value, list or object", strings.ToLower(kind))
}

func (s *session) toJSON(value goja.Value) string {
	text, err := s.stringify(nil, value)
	if err != nil {
		panic(err)
	}
	return text.String()
}
