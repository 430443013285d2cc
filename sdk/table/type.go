// Package table holds weft's data: typed columns, batches of them, and the rules that every node shares
// (canonical text, widening, column names and the key rule).
//
// Columns and batches never change once built, so they may be shared freely. A slice that a constructor
// was given, or that an accessor returns, must not be written to.
package table

import (
	"fmt"
	"strings"
)

// Type is the type of a column. Any cell of any type may be null.
type Type uint16

// The types other than lists, which [ListOf] makes.
const (
	Null      Type = iota // a column with no values
	Bool                  // true or false
	Int                   // 64 bits
	Decimal               // exact to 38 digits; each value has its own scale
	Float                 // 64 bits
	Text                  // UTF-8
	Date                  // days since 1970-01-01
	Timestamp             // microseconds since 1970-01-01T00:00:00Z
	Bytes                 // any bytes
	JSON                  // compact JSON text
	Datetime              // a time without a zone: microseconds since 1970-01-01 00:00:00 on the same clock
)

// The high byte of a Type counts the lists around the type in its low byte.
const listStep Type = 1 << 8

// MaxListDepth is how deeply lists may nest.
const MaxListDepth = 32

var typeNames = [...]string{"null", "bool", "int", "decimal", "float", "text", "date", "timestamp", "bytes", "json", "datetime"}

// ListOf returns the type of a list of elem. The caller keeps within [MaxListDepth].
func ListOf(elem Type) Type { return elem + listStep }

// IsList reports whether t is a list of any type.
func (t Type) IsList() bool { return t >= listStep }

// Elem returns the type of a list's elements.
func (t Type) Elem() Type { return t - listStep }

// Depth counts the lists that t nests: 0 for a single value.
func (t Type) Depth() int { return int(t / listStep) }

// IsNumber reports whether t is int, decimal or float.
func (t Type) IsNumber() bool { return t == Int || t == Decimal || t == Float }

// IsTime reports whether t is date, datetime or timestamp.
func (t Type) IsTime() bool { return t == Date || t == Datetime || t == Timestamp }

// String returns the name that users write, such as "int" or "list<text>".
func (t Type) String() string {
	if t.IsList() {
		return "list<" + t.Elem().String() + ">"
	}
	return typeNames[t]
}

// ParseType is the inverse of [Type.String].
func ParseType(name string) (Type, error) {
	inner, lists := name, Type(0)
	for strings.HasPrefix(inner, "list<") && strings.HasSuffix(inner, ">") && lists.Depth() < MaxListDepth {
		inner, lists = inner[len("list<"):len(inner)-1], lists+listStep
	}
	for t, known := range typeNames {
		if known == inner {
			return Type(t) + lists, nil
		}
	}
	return Null, fmt.Errorf("unknown type %q; the types are %s and list<TYPE>", name, strings.Join(typeNames[1:], ", "))
}

func (t Type) holdsInts() bool  { return t == Int || t.IsTime() }
func (t Type) holdsBytes() bool { return t == Text || t == Bytes || t == JSON }
