// Package setting describes the settings of a node type, as sdk.Define finds them in its struct.
package setting

import (
	"fmt"
	"reflect"
	"strings"
)

// Kind is the shape of a setting's value.
type Kind string

// The kinds of setting.
const (
	Text     Kind = "text"
	Bool     Kind = "bool"
	Int      Kind = "int"
	Number   Kind = "number"
	Duration Kind = "duration" // a text such as "90s"
	Size     Kind = "size"     // a text such as "512MiB"
	Value    Kind = "value"    // any cell
	Record   Kind = "record"   // named cells, in order
	List     Kind = "list"     // of Elem
	Map      Kind = "map"      // from any names to Elem
	Object   Kind = "object"   // of Fields
)

// Setting describes one setting. sdk.Define explains its parts.
type Setting struct {
	Name     string    `json:"name,omitempty"`
	Kind     Kind      `json:"kind"`
	Help     string    `json:"help,omitempty"`
	Required bool      `json:"required,omitempty"`
	Default  string    `json:"default,omitempty"`
	Enum     []string  `json:"enum,omitempty"`
	Min      *int64    `json:"min,omitempty"`
	Code     string    `json:"code,omitempty"`
	Names    Names     `json:"names,omitempty"`
	OrText   bool      `json:"orText,omitempty"`   // a map or object that may be given as a text instead
	Detected bool      `json:"detected,omitempty"` // a bool that is neither true nor false unless it is given
	Elem     *Setting  `json:"elem,omitempty"`
	Fields   []Setting `json:"fields,omitempty"`
}

// Names says what a setting's texts, or a map's keys, stand for, so that an editor can keep them up to date.
type Names string

// What a setting can name.
const (
	Table       Names = "table"       // a wire's handle
	TableColumn Names = "tableColumn" // COLUMN or HANDLE.COLUMN; by default the setting "name" beside it
	Node        Names = "node"        // the id of a node that is wired in
	Script      Names = "script"      // a file of code that may read any table
)

// NameOf returns the name of the setting that a field holds.
func NameOf(field reflect.StructField) string {
	if name := field.Tag.Get("name"); name != "" {
		return name
	}
	return strings.ToLower(field.Name[:1]) + field.Name[1:]
}

// Given names the settings, of the struct that settings points to, that do not have their defaults.
func Given(settings any) (names []string) {
	values := reflect.ValueOf(settings).Elem()
	for _, field := range reflect.VisibleFields(values.Type()) {
		if !field.IsExported() || field.Anonymous {
			continue
		}
		value := values.FieldByIndex(field.Index)
		if fallback, has := field.Tag.Lookup("default"); (has && fmt.Sprint(value) != fallback) || (!has && !value.IsZero()) {
			names = append(names, NameOf(field))
		}
	}
	return names
}
