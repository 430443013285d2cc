package table

import (
	"fmt"
	"slices"
)

// Widen returns the type of a column that holds values of both types: int → decimal → float, date → timestamp,
// null takes the other type, lists widen their elements, and any other pair is text.
func Widen(a, b Type) Type {
	switch {
	case a == b || b == Null:
		return a
	case a == Null:
		return b
	case a.IsNumber() && b.IsNumber(), min(a, b) == Date && max(a, b) == Timestamp:
		return max(a, b)
	case a.IsList() && b.IsList():
		return ListOf(Widen(a.Elem(), b.Elem()))
	}
	return Text
}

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
		wide = c.canonicalTexts()
	case to == Decimal:
		wide = NewDecimals(c.ints, make([]uint8, c.n), c.nulls)
	case to == Timestamp:
		micros := make([]int64, c.n)
		for i, days := range c.ints {
			micros[i] = days * microsPerDay
		}
		wide = NewInts(Timestamp, micros, c.nulls)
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

func (c *Column) canonicalTexts() *Column {
	offsets := make([]int32, c.n+1)
	var data []byte
	for i := range c.n {
		data = c.Value(i).AppendCanonical(data)
		offsets[i+1] = offset(len(data))
	}
	return NewTexts(Text, offsets, data, c.nulls)
}

// Stack fits several tables to one schema, so that their rows can follow each other. Columns are matched by name,
// ordered by first appearance and widened; a table that lacks one gives nulls.
type Stack struct {
	schema  Schema
	sources [][]int // for each table and column of schema, the table's column, or -1
	asText  []string
}

// NewStack combines the schemas of the tables, in order.
func NewStack(schemas ...Schema) *Stack {
	s := &Stack{schema: Schema{}}
	targets := make([][]int, len(schemas))
	for t, schema := range schemas {
		targets[t] = s.schema.Match(schema)
		for i, at := range targets[t] {
			if at < 0 {
				targets[t][i], s.schema = len(s.schema), append(s.schema, schema[i])
			} else {
				s.schema[at].Type = Widen(s.schema[at].Type, schema[i].Type)
			}
		}
	}
	becameText := make([]bool, len(s.schema))
	for t, schema := range schemas {
		sources := slices.Repeat([]int{-1}, len(s.schema))
		for i, at := range targets[t] {
			sources[at] = i
			own, wide := schema[i].Type, s.schema[at].Type
			becameText[at] = becameText[at] || (own != wide && own%listStep != Null && wide%listStep == Text)
		}
		s.sources = append(s.sources, sources)
	}
	for at, became := range becameText {
		if became {
			s.asText = append(s.asText, s.schema[at].Name)
		}
	}
	return s
}

// Schema returns the combined columns.
func (s *Stack) Schema() Schema { return s.schema }

// AsText names the columns in which values of another type become text. Users should be told of them.
func (s *Stack) AsText() []string { return s.asText }

// Fit returns a batch of table t, counted as in [NewStack], in the combined schema.
func (s *Stack) Fit(t int, b *Batch) (*Batch, error) {
	columns := make([]*Column, len(s.schema))
	for at, field := range s.schema {
		var err error
		if columns[at], err = b.Column(s.sources[t][at]).Widen(field.Type); err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
	}
	return b.WithColumns(s.schema, columns), nil
}
