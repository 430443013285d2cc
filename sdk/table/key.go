package table

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weft/weft/internal/nfc"
)

// Matches applies the key rule to two values. They match when their canonical texts are equal, in either Unicode form.
// A number or a time also matches the text that [Value.AppendWritten] gives, a datetime its spelling with a T, and a
// date its midnight. Null and empty text match nothing.
func Matches(a, b Value) bool {
	return matchCanonically(a, b) || spells(a, b) || spells(b, a)
}

func matchCanonically(a, b Value) bool {
	if a.typ == Null || b.typ == Null {
		return false
	}
	if as := keyType(a.typ); as != Text {
		b = asKey(b, as)
		if as == Decimal && b.typ != Null {
			return a.Decimal().Compare(b.Decimal()) == 0
		}
		return b.typ != Null && a.low == b.low
	}
	text := a.String()
	return text != "" && nfc.Equal(text, b.String())
}

// keyType returns the type in which keys of type t are hashed. The rare ones go by their canonical text.
func keyType(t Type) Type {
	if t == Decimal || t.holdsInts() {
		return t
	}
	return Text
}

// asKey returns the one int, decimal or time that v matches by its canonical text, or null if there is none.
func asKey(v Value, as Type) Value {
	switch {
	case v.typ == as || v.typ == Null:
		return v
	case v.typ == Int && as == Decimal:
		return DecimalValue(v.Decimal())
	case v.typ == Decimal && as == Int:
		whole := v.Decimal().Normalize()
		if n, ok := whole.Coefficient(); ok && whole.scale == 0 {
			return IntValue(n)
		}
		return Value{}
	case v.typ == Date && as.IsTime() && max(v.low, -v.low) < math.MaxInt64/microsPerDay:
		return Value{typ: as, low: v.low * microsPerDay}
	case v.typ.IsTime() && as == Date && v.low%microsPerDay == 0:
		return Value{typ: Date, low: v.low / microsPerDay}
	}
	text, key := v.String(), Value{typ: as}
	var ok bool
	switch as {
	case Date:
		key.low, ok = ParseDate(text)
	case Timestamp, Datetime:
		key.low, ok = ParseTimestamp(text)
	default:
		var number Dec
		number, ok = ParseDec(text)
		key = asKey(DecimalValue(number), as)
	}
	var buffer [48]byte
	if !ok || string(key.AppendCanonical(buffer[:0])) != text {
		return Value{}
	}
	return key
}

// keyColumn converts c to a key type. Cells that nothing of that type matches become null.
func keyColumn(c *Column, as Type) *Column {
	switch {
	case as == Text:
		return composed(c)
	case c.typ == as:
		return c
	}
	b := NewBuilder(as, c.n)
	for i := range c.n {
		b.Append(asKey(c.Value(i), as))
	}
	return b.Finish()
}

// composed returns the canonical texts in the composed Unicode form.
func composed(c *Column) *Column {
	if c.typ != Text {
		c = c.texts(Value.AppendCanonical)
	}
	if nfc.Holds(c.data[c.offsets[0]:c.offsets[c.n]]) {
		return c
	}
	return c.texts(func(v Value, dst []byte) []byte { return nfc.Append(dst, v.text) })
}

// encodeKeys returns one column, of ints or of bytes, whose cells are identical exactly where the keys match.
// A key that matches nothing is null or empty.
func encodeKeys(types []Type, parts []*Column) *Column {
	if len(parts) == 1 && types[0] != Decimal {
		return keyColumn(parts[0], types[0])
	}
	n, size := parts[0].n, 0
	converted := make([]*Column, len(parts))
	for p, part := range parts {
		converted[p] = keyColumn(part, types[p])
		size += converted[p].Size()
	}
	if !slices.ContainsFunc(converted, func(part *Column) bool { return !part.typ.holdsInts() || part.nulls != nil }) {
		return encodeInts(converted)
	}
	offsets, data := make([]int32, n+1), make([]byte, 0, size)
	for i := range n {
		for _, part := range converted {
			if part.IsNull(i) || (part.typ == Text && part.offsets[i] == part.offsets[i+1]) {
				data = data[:offsets[i]]
				break
			}
			switch part.typ {
			case Text:
				// The length keeps one part from running into the next.
				text := part.Text(i)
				data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
			case Decimal:
				d := part.Decimal(i).Normalize()
				data = append(binary.AppendVarint(binary.AppendVarint(data, d.low), d.high), d.scale)
			default:
				data = binary.LittleEndian.AppendUint64(data, uint64(part.ints[i]))
			}
		}
		offsets[i+1] = offset(len(data))
	}
	return NewTexts(Bytes, offsets, data, nil)
}

// encodeInts is encodeKeys for parts that hold ints and no null.
func encodeInts(parts []*Column) *Column {
	n, width := parts[0].n, 8*len(parts)
	offsets, data := make([]int32, n+1), make([]byte, offset(n*width))
	for i := range offsets {
		offsets[i] = int32(i * width)
	}
	for p, part := range parts {
		for i, value := range part.ints {
			binary.LittleEndian.PutUint64(data[i*width+8*p:], uint64(value))
		}
	}
	return NewTexts(Bytes, offsets, data, nil)
}
