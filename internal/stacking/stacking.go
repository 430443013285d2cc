// Package stacking gives tables one set of columns, as a union does.
package stacking

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"

	"github.com/weft/weft/sdk/table"
)

// Plan fits several tables to one schema, so that their rows can follow each other. Columns are matched by name,
// ordered by first appearance and widened; a table that lacks one gives nulls.
type Plan struct {
	schema  table.Schema
	sources [][]int // for each table and column of schema, the table's column, or -1
	asText  []string
	err     error
}

// New combines the schemas of the tables, in order.
func New(schemas ...table.Schema) *Plan {
	s := &Plan{schema: table.Schema{}}
	targets := make([][]int, len(schemas))
	for t, schema := range schemas {
		targets[t] = s.schema.Match(schema)
		for i, at := range targets[t] {
			if at < 0 {
				targets[t][i], s.schema = len(s.schema), append(s.schema, schema[i])
				continue
			}
			if err := table.Clash(s.schema[at].TrueType(), schema[i].TrueType()); err != nil && s.err == nil {
				s.err = fmt.Errorf("column %q: %w", s.schema[at].Name, err)
			}
			s.schema[at] = Field(s.schema[at], schema[i])
		}
	}
	becameText := make([]bool, len(s.schema))
	for t, schema := range schemas {
		sources := slices.Repeat([]int{-1}, len(s.schema))
		for i, at := range targets[t] {
			sources[at] = i
			own, wide := schema[i].TrueType(), s.schema[at].TrueType()
			becameText[at] = becameText[at] || (own != wide && Innermost(own) != table.Null && Innermost(wide) == table.Text)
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

// Field returns the column, with a's name, that holds the cells of both.
func Field(a, b table.Field) table.Field {
	wide := table.Field{Name: a.Name, Type: table.Widen(a.Type, b.Type)}
	isProse := func(f table.Field) bool { return Innermost(f.Type) == table.Text && f.StrayWord == "" }
	switch {
	case a.Unread != table.Null || b.Unread != table.Null:
		// Cells that were read all the same are still widened, since that may fail.
		if wide.Unread = table.Widen(a.TrueType(), b.TrueType()); wide.Type != table.Null {
			wide.Type = wide.Unread
		}
	case a.Traits == b.Traits && a.Type == b.Type, Innermost(b.Type) == table.Null:
		wide.Traits = a.Traits
	case Innermost(a.Type) == table.Null:
		wide.Traits = b.Traits
	case Innermost(wide.Type) == table.Decimal:
		wide.Scale = max(a.Scale, b.Scale)
	case !isProse(a) && !isProse(b):
		wide.StrayWord = cmp.Or(a.StrayWord, b.StrayWord)
	}
	return wide
}

// Err says why the tables cannot be stacked, if they cannot. [Plan.Fit] then fails too.
func (s *Plan) Err() error { return s.err }

// Innermost returns the type of the cells that are left once every list is opened.
func Innermost(t table.Type) table.Type {
	for t.IsList() {
		t = t.Elem()
	}
	return t
}

// Schema returns the combined columns.
func (s *Plan) Schema() table.Schema { return s.schema }

// AsText names the columns in which values of another type become text. Users should be told of them.
func (s *Plan) AsText() []string { return s.asText }

// WarnOfText tells of the columns in [Plan.AsText].
func (s *Plan) WarnOfText(log *slog.Logger) {
	for _, name := range s.asText {
		log.Warn(fmt.Sprintf("column %q has values of different types, so all of them became text", name))
	}
}

// Fit returns a batch of table t, counted as in [New], in the combined schema.
func (s *Plan) Fit(t int, b *table.Batch) (*table.Batch, error) {
	if s.err != nil {
		return nil, s.err
	}
	columns := make([]*table.Column, len(s.schema))
	for at, field := range s.schema {
		var err error
		if columns[at], err = b.Column(s.sources[t][at]).Widen(field.Type); err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
	}
	return b.WithColumns(s.schema, columns), nil
}
