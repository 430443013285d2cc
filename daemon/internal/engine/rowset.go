package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// openRowSet takes the operation's place in its input before anything runs. Its wires count as read from then on,
// whether or not the operation looks at them.
func (o *operation) openRowSet() {
	n := o.attempt.node
	switch {
	case o.definition.Spec.Role == sdk.Source:
		for _, position := range n.DataWires() {
			o.wires.markRead(position)
		}
	case len(o.earlier) > 0:
		o.rowSet = []*reader{{cursor: o.earlier[len(o.earlier)-1].out.open(), clocks: []*clock{o.clock}}}
	default:
		for _, position := range n.RowWires {
			o.rowSet = append(o.rowSet, o.wires.open(position))
		}
	}
}

func (o *operation) Rows(ctx context.Context, expressions ...string) (table.Reader, error) {
	if o.rowsOpened.Swap(true) {
		return nil, errors.New("the row set was opened twice")
	}
	parts := make([]table.Reader, len(o.rowSet))
	for i, r := range o.rowSet {
		var err error
		if parts[i], err = r.start(ctx); err != nil {
			return nil, err
		}
	}
	rows, err := stacked(parts)
	if err == nil {
		rows, err = onlyNeeded(rows, o.definition.Needs.Rows)
	}
	if err != nil {
		return nil, err
	}
	if o.needsRows() {
		o.sightings = sightings{Reader: rows, seen: idSet{}, counts: map[uint64]int64{}}
		rows = &o.sightings
	}
	if len(expressions) == 0 {
		return rows, nil
	}
	return o.withExpressions(ctx, rows, expressions)
}

// stacked joins the parts of a row set. Only control wires make several, so those are a few rows in all.
func stacked(parts []table.Reader) (table.Reader, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	schemas := make([]table.Schema, len(parts))
	for i, part := range parts {
		schemas[i] = part.Schema()
	}
	stack := stacking.New(schemas...)
	var batches []*table.Batch
	for i, part := range parts {
		if err := table.Each(part, func(batch *table.Batch) error {
			fitted, err := stack.Fit(i, batch)
			batches = append(batches, fitted)
			return err
		}); err != nil {
			return nil, err
		}
	}
	return table.NewReader(stack.Schema(), batches...), nil
}

// needsRows reports whether the operation handles exceptions, and must meet each on a row. It is false of nil.
func (o *operation) needsRows() bool {
	return o != nil && o == o.attempt.handler && o.implementation.(ExceptionHandler).NeedsRows()
}

// sightings counts, for each operation that raised them, the warnings and errors that are on the rows read.
type sightings struct {
	table.Reader
	seen   idSet
	counts map[uint64]int64
}

func (s *sightings) Next() (*table.Batch, error) {
	batch, err := s.Reader.Next()
	if err != nil {
		return nil, err
	}
	for _, list := range batch.Exceptions() {
		for _, exception := range list {
			if exception.Level.Blocks() && s.seen.add(exception.ID) {
				s.counts[exception.ID>>opShift]++
			}
		}
	}
	return batch, nil
}

// computed adds the values of expressions to a table, as its last columns.
type computed struct {
	rows    table.Reader
	schema  table.Schema
	sources []*workflow.Expression
	bound   []*formula.Bound
	count   int64
}

func (o *operation) withExpressions(ctx context.Context, rows table.Reader, texts []string) (table.Reader, error) {
	c := &computed{rows: rows, schema: slices.Clone(rows.Schema())}
	for _, text := range texts {
		source := o.definition.Expressions[text]
		if source == nil {
			return nil, fmt.Errorf(`the expression %q is not in a setting marked code:"expression"`, text)
		}
		var bound *formula.Bound
		if err := guarded(func() (err error) {
			bound, err = source.Bind(ctx, o, rows.Schema())
			return err
		}); err != nil {
			return nil, asFailure(err, source.Locate)
		}
		o.bound = append(o.bound, bound)
		c.sources, c.bound = append(c.sources, source), append(c.bound, bound)
		c.schema = append(c.schema, table.Field{Name: text, Type: bound.Type()})
	}
	return c, nil
}

func (c *computed) Schema() table.Schema { return c.schema }

func (c *computed) Next() (*table.Batch, error) {
	batch, err := c.rows.Next()
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(batch.Columns())
	for i, bound := range c.bound {
		if err := guarded(func() error {
			values, err := bound.Eval(batch, c.count)
			columns = append(columns, values)
			return err
		}); err != nil {
			return nil, asFailure(err, c.sources[i].Locate)
		}
	}
	c.count += int64(batch.Len())
	return batch.WithColumns(c.schema, columns), nil
}
