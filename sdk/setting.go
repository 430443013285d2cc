package sdk

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/sdk/table"
)

// Kind is the shape of a setting's value.
type Kind string

// The kinds of setting.
const (
	KindText     Kind = "text"
	KindBool     Kind = "bool"
	KindInt      Kind = "int"
	KindNumber   Kind = "number"
	KindDuration Kind = "duration" // a text such as "90s"
	KindSize     Kind = "size"     // a text such as "512MiB"
	KindValue    Kind = "value"    // any cell
	KindRecord   Kind = "record"   // named cells, in order
	KindList     Kind = "list"     // of Elem
	KindMap      Kind = "map"      // from any names to Elem
	KindObject   Kind = "object"   // of Fields
)

// Setting describes one setting. [Define] explains its parts.
type Setting struct {
	Name     string    `json:"name,omitempty"`
	Kind     Kind      `json:"kind"`
	Help     string    `json:"help,omitempty"`
	Required bool      `json:"required,omitempty"`
	Default  string    `json:"default,omitempty"`
	Enum     []string  `json:"enum,omitempty"`
	Min      *int64    `json:"min,omitempty"`
	Code     string    `json:"code,omitempty"`
	OrText   bool      `json:"orText,omitempty"` // a map or object that may be given as a text instead
	Elem     *Setting  `json:"elem,omitempty"`
	Fields   []Setting `json:"fields,omitempty"`
}

var kindsByType = map[reflect.Type]Kind{
	reflect.TypeFor[time.Duration](): KindDuration,
	reflect.TypeFor[ByteSize]():      KindSize,
	reflect.TypeFor[table.Value]():   KindValue,
	reflect.TypeFor[table.Record]():  KindRecord,
}

func settingName(field reflect.StructField) string {
	if name := field.Tag.Get("name"); name != "" {
		return name
	}
	return strings.ToLower(field.Name[:1]) + field.Name[1:]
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

func describeFields(t reflect.Type) []Setting {
	var settings []Setting
	for _, field := range settingFields(t) {
		s := describe(field.Type, field.Tag)
		s.Name, s.Help = settingName(field), field.Tag.Get("help")
		s.Required, s.Default = field.Tag.Get("required") == "true", field.Tag.Get("default")
		settings = append(settings, s)
	}
	return settings
}

// describe applies a field's enum, min and code tags to the texts and numbers inside its lists and maps too.
func describe(t reflect.Type, tag reflect.StructTag) Setting {
	if kind, ok := kindsByType[t]; ok {
		return Setting{Kind: kind}
	}
	s := Setting{Code: tag.Get("code"), OrText: reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), tag)
	case reflect.String:
		if s.Kind = KindText; tag.Get("enum") != "" {
			s.Enum = strings.Split(tag.Get("enum"), ",")
		}
	case reflect.Bool:
		s.Kind = KindBool
	case reflect.Int, reflect.Int64, reflect.Float64:
		if s.Kind = KindInt; t.Kind() == reflect.Float64 {
			s.Kind = KindNumber
		}
		if least, err := strconv.ParseInt(tag.Get("min"), 10, 64); err == nil {
			s.Min = &least
		}
	case reflect.Slice:
		s.Kind, s.Elem = KindList, new(describe(t.Elem(), tag))
	case reflect.Map:
		s.Kind, s.Elem = KindMap, new(describe(t.Elem(), tag))
	case reflect.Struct:
		s.Kind, s.Fields = KindObject, describeFields(t)
	default:
		panic(fmt.Sprintf("sdk: a setting cannot be a %s", t))
	}
	return s
}

// ByteSize is a number of bytes, written as a text such as "512MiB".
type ByteSize int64

var (
	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([kKMGT]i?B|B)$`)
	sizeUnits   = map[string]float64{
		"B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "KIB": 1 << 10, "MIB": 1 << 20, "GIB": 1 << 30, "TIB": 1 << 40,
	}
)

// UnmarshalText reads a number and its unit: B, kB, MB, GB, TB, KiB, MiB, GiB or TiB.
func (s *ByteSize) UnmarshalText(text []byte) error {
	if parts := sizePattern.FindStringSubmatch(string(text)); parts != nil {
		number, _ := strconv.ParseFloat(parts[1], 64)
		if bytes := number * sizeUnits[strings.ToUpper(parts[2])]; bytes >= 1 && bytes < math.MaxInt64 {
			*s = ByteSize(bytes)
			return nil
		}
	}
	return fmt.Errorf(`%q is not a size; write one like "512MiB"`, text)
}

// String returns the size in the largest binary unit that divides it.
func (s ByteSize) String() string {
	units := []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for s != 0 && s%1024 == 0 && len(units) > 1 {
		s, units = s/1024, units[1:]
	}
	return strconv.FormatInt(int64(s), 10) + units[0]
}
