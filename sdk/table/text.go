package table

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"strconv"
)

// String returns the value's canonical text, which is empty for null.
func (v Value) String() string {
	if v.typ == Text {
		return v.text
	}
	return string(v.AppendCanonical(nil))
}

// AppendCanonical writes the text on which the key rule is stated: numbers have no exponent or trailing zeros,
// timestamps are ISO 8601 in UTC, bytes are base64 and lists are compact JSON. A json value that is a single text or
// number reads as that text or number. Null writes nothing.
func (v Value) AppendCanonical(dst []byte) []byte {
	switch v.typ {
	case Null:
		return dst
	case Bool:
		return strconv.AppendBool(dst, v.Bool())
	case Int:
		return strconv.AppendInt(dst, v.low, 10)
	case Decimal:
		return v.Decimal().Normalize().Append(dst)
	case Float:
		return appendFloat(dst, v.Float())
	case Text:
		return append(dst, v.text...)
	case Date:
		return appendDate(dst, v.low)
	case Timestamp:
		return appendTimestamp(dst, v.low)
	case Datetime:
		return appendDatetime(dst, v.low)
	case Bytes:
		return base64.StdEncoding.AppendEncode(dst, []byte(v.text))
	case JSON:
		return appendCanonicalJSON(dst, v.text)
	}
	return v.appendJSON(dst, true)
}

// AppendWritten writes the text that weft puts in a file. It is the canonical text, except that a decimal keeps its
// scale, and a float that no decimal could hold has an exponent, so that each reads back as it was.
func (v Value) AppendWritten(dst []byte) []byte {
	if v.typ == Decimal {
		return v.Decimal().Append(dst)
	}
	written := v.AppendCanonical(dst)
	if v.typ == Float && len(written)-len(dst) > MaxDigits {
		return strconv.AppendFloat(dst, v.Float(), 'e', -1, 64)
	}
	return written
}

// AppendJSON writes the value as JSON. Decimals keep their scale; what JSON has no type for is canonical text.
func (v Value) AppendJSON(dst []byte) []byte { return v.appendJSON(dst, false) }

func (v Value) appendJSON(dst []byte, canonical bool) []byte {
	switch {
	case v.typ == Null:
		return append(dst, "null"...)
	case v.typ == Decimal && !canonical:
		return v.Decimal().Append(dst)
	case v.typ == Text:
		return appendJSONString(dst, v.text)
	case v.typ == JSON:
		return append(dst, v.text...)
	case v.typ.IsList():
		dst = append(dst, '[')
		for i := range v.list.n {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = v.list.Value(i).appendJSON(dst, canonical)
		}
		return append(dst, ']')
	case v.typ.IsTime(), v.typ == Bytes, v.typ == Float && !isFinite(v.Float()):
		return append(v.AppendCanonical(append(dst, '"')), '"')
	}
	return v.AppendCanonical(dst)
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func appendFloat(dst []byte, f float64) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case f == 0:
		return append(dst, '0')
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}

func appendCanonicalJSON(dst []byte, compact string) []byte {
	var text string
	if compact != "" && compact[0] == '"' && json.Unmarshal([]byte(compact), &text) == nil {
		return append(dst, text...)
	}
	if number, ok := ParseDec(compact); ok {
		return number.Normalize().Append(dst)
	}
	return append(dst, compact...)
}

func appendJSONString(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, start = append(dst, text[start:i]...), i+1
		switch c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		case '\t':
			dst = append(dst, `\t`...)
		default:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(append(dst, text[start:]...), '"')
}
