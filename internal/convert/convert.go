// Package convert turns a value into another type when a user asks for that, as toNumber or a Schema's type does.
// It never guesses: a conversion that would have to, or that would change a number other than to a float, is an error.
package convert

import (
	"encoding/base64"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk/table"
)

// To returns v as a value of type typ. Null stays null. Spaces around a text count only if it stays a text.
func To(v table.Value, typ table.Type) (table.Value, error) {
	if v.IsNull() || v.Type() == typ {
		return v, nil
	}
	var converted table.Value
	var why string
	switch {
	case typ == table.Text:
		return table.TextValue(v.String()), nil
	case typ.IsList():
		return toList(v, typ, To)
	case typ == table.JSON:
		converted, why = toJSON(v)
	case typ == table.Bool:
		converted, why = toBool(Unwrap(v))
	case typ.IsNumber():
		converted, why = toNumber(Unwrap(v), typ)
	case typ.IsTime():
		converted, why = toTime(Unwrap(v), typ)
	case typ == table.Bytes:
		converted, why = toBytes(Unwrap(v))
	default:
		why = "only null is"
	}
	if why != "" {
		return table.Value{}, refusal(v, typ, why)
	}
	return converted, nil
}

func refusal(v table.Value, typ table.Type, why string) error {
	return fmt.Errorf("cannot convert %s to %s: %s", Show(v), typ, why)
}

// Show words a value for a message: a text in quotes, and a long value cut short.
func Show(v table.Value) string {
	const longest = 80 // characters
	text := v.Text()
	if v.Type() != table.Text && v.Type() != table.JSON {
		text = v.String()
		if v.IsNull() || v.Type() == table.Decimal {
			text = string(v.AppendJSON(nil))
		}
	}
	text = excerpt.CutCharacters(text, longest)
	if v.Type() == table.Text {
		return strconv.Quote(text)
	}
	return text
}

// The functions below return a value, or else why there is none.

func toBool(v table.Value) (table.Value, string) {
	switch strings.ToLower(strings.TrimSpace(v.String())) {
	case "true", "t", "yes", "y", "1":
		return table.BoolValue(true), ""
	case "false", "f", "no", "n", "0":
		return table.BoolValue(false), ""
	}
	return table.Value{}, "it is none of true, false, yes, no, t, f, y, n, 1 and 0"
}

var numberPattern = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func toNumber(v table.Value, typ table.Type) (table.Value, string) {
	const notNumber = "it is not a number such as -1234.5"
	var d table.Dec
	switch v.Type() {
	case table.Bool, table.Int:
		d = table.NewDec(v.Int(), 0)
	case table.Decimal:
		d = v.Decimal()
	case table.Text, table.Float, table.JSON:
		text := strings.TrimSpace(v.String())
		var ok bool
		if d, ok = table.ParseDec(text); ok {
			break
		}
		if !numberPattern.MatchString(text) {
			return table.Value{}, notNumber
		}
		if f, _ := strconv.ParseFloat(text, 64); typ == table.Float && !math.IsInf(f, 0) {
			return table.FloatValue(f), ""
		}
		return table.Value{}, "it overflows, with more than 38 digits"
	default:
		return table.Value{}, notNumber
	}
	switch typ {
	case table.Decimal:
		return table.DecimalValue(d), ""
	case table.Float:
		return table.FloatValue(d.Float()), ""
	default: // an int
	}
	d = d.Normalize()
	n, fits := d.Coefficient()
	switch {
	case d.Scale() > 0:
		return table.Value{}, "it is not a whole number"
	case !fits:
		return table.Value{}, "it overflows 64 bits"
	}
	return table.IntValue(n), ""
}

var pastMicroseconds = regexp.MustCompile(`(:\d\d\.\d{6})\d+`)

func toTime(v table.Value, typ table.Type) (table.Value, string) {
	if v.Type() == table.Text {
		text := strings.TrimSpace(v.Text())
		if v = Moment(text); v.IsNull() {
			v = Moment(pastMicroseconds.ReplaceAllString(text, "$1"))
		}
	}
	switch {
	case !v.Type().IsTime():
		return table.Value{}, "it is not a real date such as 2026-03-01, or a time such as 2026-03-01T09:30:00Z"
	case typ == table.Date:
		return table.DateValue(v.Time()), ""
	case typ == table.Datetime && v.Type() == table.Timestamp:
		return table.Value{}, "it has a zone; inZone gives the time that it was in a place"
	}
	return Time(typ, v.Time().UnixMicro()), ""
}

// Time returns the datetime or the timestamp with that many microseconds. For [table.Null] it returns null.
func Time(typ table.Type, micros int64) table.Value {
	switch typ {
	case table.Datetime:
		return table.DatetimeValue(time.UnixMicro(micros).UTC())
	case table.Timestamp:
		return table.TimestampValue(time.UnixMicro(micros))
	default:
		return table.Value{}
	}
}

// Date returns the date that many days after 1970-01-01.
func Date(days int64) table.Value {
	const secondsPerDay = 24 * 60 * 60
	return table.DateValue(time.Unix(days*secondsPerDay, 0).UTC())
}

// Same is [table.Matches] for cells that are no keys, so that null is the same as null, and empty text as empty text.
func Same(a, b table.Value) bool {
	if a.IsNull() || b.IsNull() {
		return a.IsNull() == b.IsNull()
	}
	return table.Matches(a, b) || a.String() == b.String()
}

// Moment reads ISO 8601 text as a date, a datetime or a timestamp, whichever it is. Anything else gives null.
func Moment(text string) table.Value {
	if days, ok := table.ParseDate(text); ok {
		return Date(days)
	}
	micros, typ := table.ParseTime(text)
	return Time(typ, micros)
}

func toBytes(v table.Value) (table.Value, string) {
	data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(v.Text()))
	if v.Type() != table.Text || err != nil {
		return table.Value{}, "it is not base64 text"
	}
	return table.BytesValue(data), ""
}

func toJSON(v table.Value) (table.Value, string) {
	text := []byte(v.Text())
	if v.Type() != table.Text {
		text = v.AppendJSON(nil)
	}
	parsed, err := table.JSONValue(text)
	if err != nil {
		return table.Value{}, "it is not valid JSON (" + err.Error() + ")"
	}
	return parsed, ""
}

func toList(v table.Value, typ table.Type, each func(table.Value, table.Type) (table.Value, error)) (table.Value, error) {
	elems := v.List()
	if !v.Type().IsList() {
		array, err := To(v, table.JSON)
		if err != nil || !strings.HasPrefix(array.Text(), "[") {
			return table.Value{}, refusal(v, typ, "it is not a list such as [1, 2]")
		}
		elems = Elements(array.Text())
	}
	converted := table.NewBuilder(typ.Elem(), elems.Len())
	for i := range elems.Len() {
		elem, err := each(elems.Value(i), typ.Elem())
		if err != nil {
			return table.Value{}, err
		}
		converted.Append(elem)
		converted.SetStyle(elems.Style(i))
	}
	return table.ListValue(converted.Finish()), nil
}
