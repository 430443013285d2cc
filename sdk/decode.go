package sdk

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk/table"
)

// decodeSetting fills target from JSON. weft has checked the settings against the spec, so errors here are terse.
func decodeSetting(raw json.RawMessage, target reflect.Value) error {
	var text string
	isText := len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &text) == nil
	var err error
	switch into := target.Addr().Interface().(type) {
	case *time.Duration:
		*into, err = time.ParseDuration(text)
		return err
	case *table.Value:
		*into, err = tagged.ParseValue(raw)
		return err
	case *table.Record:
		*into, err = tagged.ParseRecord(raw)
		return err
	case encoding.TextUnmarshaler:
		if isText {
			return into.UnmarshalText([]byte(text))
		}
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return decodeSetting(raw, target.Elem())
	case reflect.Slice:
		return decodeList(raw, target)
	case reflect.Map:
		return decodeMap(raw, target)
	case reflect.Struct:
		return decodeObject(raw, target)
	default:
		return json.Unmarshal(raw, target.Addr().Interface())
	}
}

func decodeList(raw json.RawMessage, target reflect.Value) error {
	var items []json.RawMessage
	if err := json.Unmarshal(raw, &items); err != nil {
		return err
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decodeSetting(item, target.Index(i)); err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return nil
}

func decodeMap(raw json.RawMessage, target reflect.Value) error {
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(raw, &entries); err != nil {
		return err
	}
	target.Set(reflect.MakeMap(target.Type()))
	for name, entry := range entries {
		value := reflect.New(target.Type().Elem()).Elem()
		if err := decodeSetting(entry, value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		target.SetMapIndex(reflect.ValueOf(name), value)
	}
	return nil
}

func decodeObject(raw json.RawMessage, target reflect.Value) error {
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(raw, &entries); err != nil {
		return err
	}
	for _, field := range settingFields(target.Type()) {
		name := setting.NameOf(field)
		entry, given := entries[name]
		delete(entries, name)
		if !given {
			if entry = defaultJSON(field); entry == nil {
				continue
			}
		}
		if err := decodeSetting(entry, target.FieldByIndex(field.Index)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	for name := range entries {
		return fmt.Errorf("unknown setting %q", name)
	}
	return nil
}

func defaultJSON(field reflect.StructField) json.RawMessage {
	text := field.Tag.Get("default")
	if text == "" {
		return nil
	}
	if kind := describe(field.Type, "").Kind; kind == setting.Text || kind == setting.Duration || kind == setting.Size {
		return table.TextValue(text).AppendJSON(nil)
	}
	return json.RawMessage(text)
}
