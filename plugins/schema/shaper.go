package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// shaper turns batches of the row set into batches of the properties.
type shaper struct {
	op         sdk.Op
	lookups    []*lookup
	ownColumns int // the values of the keys' expressions follow these
	schema     table.Schema
	columns    []shapedColumn
	rows       int64
}

type shapedColumn struct {
	*rules
	lookup *lookup // nil for the row set
	at     int
}

func (s *shaper) add(from *settings, p *property, source table.Schema) error {
	info := s.op.Info()
	handle, name := from.split(p.source(), info)
	column, owner := shapedColumn{lookup: findLookup(s.lookups, handle)}, "the row set"
	if column.lookup != nil {
		source, owner = column.lookup.reader.Schema(), fmt.Sprintf("the table %q", handle)
	}
	var err error
	if column.at, err = source.Lookup(name); err != nil {
		message := fmt.Sprintf("%s has %v", owner, err)
		if prefix, _, dotted := strings.Cut(name, "."); dotted && name == p.source() {
			message += fmt.Sprintf("\nnor is there a table %q; %s", prefix, suggest.Hint(prefix, "its tables", info.Handles()))
		}
		return &sdk.Failure{Place: p.place(p.sourceSetting()), Code: codeColumns, Message: message}
	}
	sourceType := table.Null
	if column.at >= 0 {
		sourceType = source[column.at].Type
	}
	var problems []sdk.Problem
	if column.rules, problems = p.compile(sourceType); len(problems) > 0 {
		return &sdk.Failure{Place: problems[0].Place, Code: codeColumns, Message: problems[0].Message}
	}
	if p.Type == "" && column.typ == table.Text && sourceType != table.Text && sourceType != table.Null {
		s.op.Log().Info(fmt.Sprintf("the column %q becomes text, since its values are of type %s and its default is of type %s", p.Name, sourceType, p.Default.Type()))
	}
	field := table.Field{Name: p.Name, Type: column.typ}
	if p.Type == "" && column.at >= 0 {
		field.Scale, field.StrayWord = source[column.at].Scale, source[column.at].StrayWord
	}
	if p.Type == "" && sourceType == table.Null && info.Describing {
		field.Type = table.Null // its default alone does not say what it will be
	}
	s.schema, s.columns = append(s.schema, field), append(s.columns, column)
	return nil
}

func (s *shaper) apply(batch *table.Batch) (*table.Batch, error) {
	exceptions := &rowExceptions{lists: slices.Clone(batch.Exceptions()), rows: batch.Len()}
	for _, l := range s.lookups {
		if err := l.checkTypes(batch.Columns()[s.ownColumns:]); err != nil {
			return nil, err
		}
		l.find(batch.Columns()[s.ownColumns:], s.rows, exceptions)
	}
	columns := make([]*table.Column, len(s.columns))
	var breaches []breach
	for i, c := range s.columns {
		var cells *table.Column
		if c.lookup == nil {
			cells = batch.Column(c.at)
		} else {
			cells = c.lookup.whole.Column(c.at).Take(c.lookup.found)
		}
		var err error
		if columns[i], err = c.apply(cells, s.rows, &breaches); err != nil {
			return nil, &sdk.Failure{Place: c.place("default"), Code: codeBadInput, Message: fmt.Sprintf("%s: %v; give the property a type", c.Name, err)}
		}
	}
	// Raised row by row, they come in one order wherever the batches were cut.
	slices.SortStableFunc(breaches, func(a, b breach) int { return cmp.Compare(a.row, b.row) })
	for _, b := range breaches {
		exceptions.add(b.row, s.op.Raise(b.level, b.message))
	}
	s.rows += int64(batch.Len())
	return batch.WithColumns(s.schema, columns).WithExceptions(exceptions.lists), nil
}

// rowExceptions adds to a batch's exceptions without writing to the lists that it shares.
type rowExceptions struct {
	lists [][]table.Exception
	rows  int
}

func (r *rowExceptions) add(row int, exception table.Exception) {
	if r.lists == nil {
		r.lists = make([][]table.Exception, r.rows)
	}
	if !slices.Contains(r.lists[row], exception) {
		r.lists[row] = append(slices.Clip(r.lists[row]), exception)
	}
}
