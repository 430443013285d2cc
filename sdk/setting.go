package sdk

import (
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/sdk/table"
)

var kindsByType = map[reflect.Type]setting.Kind{
	reflect.TypeFor[time.Duration](): setting.Duration,
	reflect.TypeFor[ByteSize]():      setting.Size,
	reflect.TypeFor[table.Value]():   setting.Value,
	reflect.TypeFor[table.Record]():  setting.Record,
}

func settingFields(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && !field.Anonymous {
			fields = append(fields, field)
		}
	}
	return fields
}

func describeFields(t reflect.Type) []setting.Setting {
	var settings []setting.Setting
	for _, field := range settingFields(t) {
		s := describe(field.Type, field.Tag)
		s.Name, s.Help = setting.NameOf(field), field.Tag.Get("help")
		s.Names = setting.Names(field.Tag.Get("names"))
		s.Required, s.Default = field.Tag.Get("required") == "true", field.Tag.Get("default")
		settings = append(settings, s)
	}
	return settings
}

// describe applies a field's enum, min and code tags to the texts and numbers inside its lists and maps too.
func describe(t reflect.Type, tag reflect.StructTag) setting.Setting {
	if kind, ok := kindsByType[t]; ok {
		return setting.Setting{Kind: kind}
	}
	s := setting.Setting{Code: tag.Get("code"), OrText: reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())}
	switch t.Kind() {
	case reflect.Pointer:
		s = describe(t.Elem(), tag)
		s.Detected = s.Kind == setting.Bool && tag.Get("default") == ""
	case reflect.String:
		if s.Kind = setting.Text; tag.Get("enum") != "" {
			s.Enum = strings.Split(tag.Get("enum"), ",")
		}
	case reflect.Bool:
		s.Kind = setting.Bool
	case reflect.Int, reflect.Int64, reflect.Float64:
		if s.Kind = setting.Int; t.Kind() == reflect.Float64 {
			s.Kind = setting.Number
		}
		if least, err := strconv.ParseInt(tag.Get("min"), 10, 64); err == nil {
			s.Min = &least
		}
	case reflect.Slice:
		s.Kind, s.Elem = setting.List, new(describe(t.Elem(), tag))
	case reflect.Map:
		s.Kind, s.Elem = setting.Map, new(describe(t.Elem(), tag))
	case reflect.Struct:
		s.Kind, s.Fields = setting.Object, describeFields(t)
	default:
		panic(fmt.Sprintf("sdk: a setting cannot be a %s", t))
	}
	return s
}
