package table

import (
	"errors"
	"fmt"
)

// Widen returns the type of a column that holds values of both types: int → decimal → float, date → datetime or
// timestamp, null takes the other type, lists widen their elements, and any other pair is text. See also [Clash].
func Widen(a, b Type) Type {
	switch {
	case a == b || b == Null:
		return a
	case a == Null:
		return b
	case a.IsNumber() && b.IsNumber(), min(a, b) == Date && max(a, b).IsTime():
		return max(a, b)
	case a.IsList() && b.IsList():
		return ListOf(Widen(a.Elem(), b.Elem()))
	}
	return Text
}

// Clash returns an error if one type holds datetimes and the other timestamps. They can be neither compared nor stacked,
// since that takes a zone.
func Clash(a, b Type) error {
	for a.IsList() && b.IsList() {
		a, b = a.Elem(), b.Elem()
	}
	if min(a, b) == Timestamp && max(a, b) == Datetime {
		return errClash
	}
	return nil
}

var errClash = errors.New("a datetime has no zone, so it cannot be compared or stacked with a timestamp; " +
	"give it one with timezone on its source, toTimestamp(x, zone) or parseDate(text, pattern, zone), or use inZone(timestamp, zone)")

// Widen returns the cells, with their styles, as a type that [Widen] gave for this column's type.
// It fails if a number would lose digits as a float.
func (c *Column) Widen(to Type) (*Column, error) {
	var wide *Column
	switch {
	case c.typ == to:
		return c, nil
	case Widen(c.typ, to) != to:
		return nil, fmt.Errorf("a %s does not widen to %s", c.typ, to)
	case c.typ == Null:
		wide = NewNulls(to, c.n)
	case to == Text:
		wide = c.texts(Value.AppendWritten)
	case to == Decimal:
		wide = NewDecimals(c.ints, make([]uint8, c.n), c.nulls)
	case to.IsTime():
		micros := make([]int64, c.n)
		for i, days := range c.ints {
			micros[i] = days * microsPerDay
		}
		wide = NewInts(to, micros, c.nulls)
	case to == Float:
		floats := make([]float64, c.n)
		for i := range floats {
			if v := c.Value(i); !v.IsNull() {
				if floats[i] = v.Float(); FloatValue(floats[i]).String() != v.String() {
					return nil, fmt.Errorf("%s would lose digits as a float; convert the other values to decimals, or all to text", v)
				}
			}
		}
		wide = NewFloats(floats, c.nulls)
	default:
		// A slice shares its elements with the cells around it, which must not be converted or complained of.
		own := NewBuilder(c.typ, c.n)
		own.AppendColumn(c)
		lists := own.Finish()
		elems, err := lists.elems.Widen(to.Elem())
		if err != nil {
			return nil, err
		}
		wide = NewLists(lists.offsets, elems, lists.nulls)
	}
	wide.styles = c.styles
	return wide, nil
}

// ColumnOf returns a column of the values, widened to one type.
func ColumnOf(values ...Value) (*Column, error) {
	typ := Null
	for _, v := range values {
		if err := Clash(typ, v.typ); err != nil {
			return nil, err
		}
		typ = Widen(typ, v.typ)
	}
	b := NewBuilder(typ, len(values))
	for _, v := range values {
		if v.typ == typ || v.typ == Null {
			b.Append(v)
			continue
		}
		wide, err := Repeat(v, 1).Widen(typ)
		if err != nil {
			return nil, err
		}
		b.AppendColumn(wide)
	}
	return b.Finish(), nil
}

func (c *Column) texts(write func(Value, []byte) []byte) *Column {
	offsets := make([]int32, c.n+1)
	var data []byte
	for i := range c.n {
		data = write(c.Value(i), data)
		offsets[i+1] = offset(len(data))
	}
	return NewTexts(Text, offsets, data, c.nulls)
}
