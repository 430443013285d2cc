package table

import (
	"bytes"
	"encoding/json"
	"math"
	"time"
)

// Value is one cell. The zero Value is null. Each getter is meant for the type that it names.
type Value struct {
	typ       Type
	scale     uint8
	low, high int64
	text      string
	list      *Column
}

// BoolValue returns a bool.
func BoolValue(b bool) Value {
	if b {
		return Value{typ: Bool, low: 1}
	}
	return Value{typ: Bool}
}

// IntValue returns an int.
func IntValue(n int64) Value { return Value{typ: Int, low: n} }

// DecimalValue returns a decimal.
func DecimalValue(d Dec) Value { return Value{typ: Decimal, low: d.low, high: d.high, scale: d.scale} }

// FloatValue returns a float.
func FloatValue(f float64) Value { return Value{typ: Float, low: int64(math.Float64bits(f))} }

// TextValue returns a text, which must be UTF-8.
func TextValue(text string) Value { return Value{typ: Text, text: text} }

// BytesValue returns a copy of data.
func BytesValue(data []byte) Value { return Value{typ: Bytes, text: string(data)} }

// DateValue returns the date that t shows in its own zone.
func DateValue(t time.Time) Value {
	year, month, day := t.Date()
	return Value{typ: Date, low: time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay}
}

// TimestampValue returns the instant t, cut to the microsecond.
func TimestampValue(t time.Time) Value { return Value{typ: Timestamp, low: t.UnixMicro()} }

// DatetimeValue returns the date and time that t shows in its own zone, cut to the microsecond.
func DatetimeValue(t time.Time) Value {
	_, offset := t.Zone()
	return Value{typ: Datetime, low: t.UnixMicro() + int64(offset)*1_000_000}
}

// JSONValue checks and compacts a JSON text. JSON's null gives a null value.
func JSONValue(text []byte) (Value, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil || compact.String() == "null" {
		return Value{}, err
	}
	return Value{typ: JSON, text: compact.String()}, nil
}

// ListValue returns the list whose elements are the cells of elems.
func ListValue(elems *Column) Value { return Value{typ: ListOf(elems.typ), list: elems} }

// Type returns the value's type, which is [Null] for every null.
func (v Value) Type() Type { return v.typ }

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.typ == Null }

// Bool returns a bool.
func (v Value) Bool() bool { return v.low != 0 }

// Int returns an int, a date's days, or the microseconds of a timestamp or datetime.
func (v Value) Int() int64 { return v.low }

// Decimal returns a decimal or an int.
func (v Value) Decimal() Dec {
	if v.typ == Int {
		return NewDec(v.low, 0)
	}
	return Dec{low: v.low, high: v.high, scale: v.scale}
}

// Float returns the float nearest to any number.
func (v Value) Float() float64 {
	if v.typ == Float {
		return math.Float64frombits(uint64(v.low))
	}
	return v.Decimal().Float()
}

// Text returns the content of a text, bytes or json value. For any other, see [Value.String].
func (v Value) Text() string { return v.text }

// Time returns a timestamp in UTC. A datetime, or a date's midnight, is given as if its clock were UTC.
func (v Value) Time() time.Time {
	if v.typ == Date {
		return time.Unix(v.low*secondsPerDay, 0).UTC()
	}
	return time.UnixMicro(v.low).UTC()
}

// List returns a list's elements.
func (v Value) List() *Column { return v.list }

// Named is a value with a name.
type Named struct {
	Name  string
	Value Value
}

// Record is a short, ordered set of named values, such as a run's parameters.
type Record []Named

// Get returns the value with exactly that name.
func (r Record) Get(name string) (Value, bool) {
	for _, field := range r {
		if field.Name == name {
			return field.Value, true
		}
	}
	return Value{}, false
}

// Names returns the names in order.
func (r Record) Names() []string {
	names := make([]string, len(r))
	for i, field := range r {
		names[i] = field.Name
	}
	return names
}

// Batch returns r as a table of one row.
func (r Record) Batch() *Batch {
	schema, columns := make(Schema, len(r)), make([]*Column, len(r))
	for i, field := range r {
		schema[i], columns[i] = Field{Name: field.Name, Type: field.Value.typ}, Repeat(field.Value, 1)
	}
	return NewBatch(schema, columns, 1)
}
