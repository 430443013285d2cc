package join

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// output makes output rows from pairs of input rows.
type output struct {
	schema  table.Schema
	columns []column
	port    table.Writer
	// pairsOrigins gives a row the numbers of both its sides: the left's as its origin's row, and the right's as its table.
	pairsOrigins bool
	// ordered is set while the inputs end with their rows' positions, from which the output then gets its own.
	ordered table.Schema
}

func (j *join) newOutput(op sdk.Op, left, right *side) (*output, error) {
	columns, err := j.layOut(left.source.Schema(), right.source.Schema())
	if err != nil {
		return nil, err
	}
	o := &output{schema: table.Schema{}, columns: columns, pairsOrigins: j.replayed}
	for _, c := range columns {
		if c.Left >= 0 && c.Right >= 0 {
			typed := func(s *side, at int) table.Schema {
				return table.Schema{{Name: c.Name, Type: s.source.Schema()[at].TrueType()}}
			}
			stacking.New(typed(left, c.Left), typed(right, c.Right)).WarnOfText(op.Log())
		}
	}
	o.leaveUnread(op.Info().Wanted, left, right)
	announced := o.schema
	if op.Info().Describing && len(j.OutputFields) == 0 && (len(left.schema) == 0 || (len(right.schema) == 0 && !j.filters())) {
		announced = nil
	}
	o.port, err = op.Output(sdk.Out, announced)
	return o, err
}

// selection is some rows of a batch, where -1 is no row.
type selection struct {
	batch *table.Batch
	rows  []int32
}

// picker returns a function that gives a column's selected cells, without copying where they are one run.
func (s selection) picker() func(column int) *table.Column {
	first := int(s.rows[0])
	for i, row := range s.rows {
		if row < 0 || int(row) != first+i {
			return func(column int) *table.Column { return s.batch.Column(column).Take(s.rows) }
		}
	}
	return func(column int) *table.Column { return s.batch.Column(column).Slice(first, first+len(s.rows)) }
}

// rows may be called from several goroutines.
func (o *output) rows(left, right selection) (*table.Batch, error) {
	pickLeft, pickRight := left.picker(), right.picker()
	columns := make([]*table.Column, len(o.columns))
	for i := range o.columns {
		switch c := &o.columns[i]; {
		case c.Left < 0 && c.Right < 0, o.schema[i].Type == table.Null && o.schema[i].Unread != table.Null:
			columns[i] = table.NewNulls(table.Null, len(left.rows))
		case c.Left < 0:
			columns[i] = pickRight(c.Right)
		case c.Right < 0, c.leftServes(left, right):
			columns[i] = pickLeft(c.Left)
		default:
			var err error
			if columns[i], err = c.overlay(left, right, o.schema[i].Type); err != nil {
				return nil, sdk.Failf(codeColumns, "both sides have the column %q, and %v", o.schema[i].Name, err)
			}
		}
	}
	schema := o.schema
	if o.ordered != nil {
		schema, columns = o.ordered, append(columns, stablePositions(left, right))
	}
	return o.withSidecars(table.NewBatch(schema, columns, len(left.rows)), left, right), nil
}

// leftServes reports whether the right's cells are sure to be the left's over again.
func (c *column) leftServes(left, right selection) bool {
	l, r := left.batch.Column(c.Left), right.batch.Column(c.Right)
	spelledOneWay := l.Type() == table.Text || l.Type() == table.Int || l.Type() == table.Date || l.Type() == table.Timestamp
	return c.isKey && l.Type() == r.Type() && spelledOneWay && l.Styles() == nil && r.Styles() == nil && !slices.Contains(left.rows, -1)
}

// overlay gives the right's cell where there is a right row, and else the left's.
func (c *column) overlay(left, right selection, typ table.Type) (*table.Column, error) {
	l, r := left.batch.Column(c.Left), right.batch.Column(c.Right)
	var ownRows []int32
	choices := make([]int32, len(left.rows))
	for i, leftRow := range left.rows {
		rightRow := right.rows[i]
		if choices[i] = int32(i); rightRow < 0 {
			choices[i], ownRows = int32(len(choices)+len(ownRows)), append(ownRows, leftRow)
		}
	}
	fromRight, err := r.Take(right.rows).Widen(typ)
	if err != nil || len(ownRows) == 0 {
		return fromRight, err
	}
	fromLeft, err := l.Take(ownRows).Widen(typ)
	if err != nil {
		return nil, err
	}
	return table.ConcatColumns(typ, fromRight, fromLeft).Take(choices), nil
}

// withSidecars gives each row the exceptions of both its sides, and the origin of its left one if it has that.
func (o *output) withSidecars(batch *table.Batch, left, right selection) *table.Batch {
	var exceptions [][]table.Exception
	var origins []table.Origin
	for _, s := range []selection{left, right} {
		if s.batch.Exceptions() == nil && s.batch.Origins() == nil {
			continue
		}
		taken := s.batch.WithColumns(nil, nil).Take(s.rows)
		if exceptions == nil {
			exceptions = taken.Exceptions()
		} else {
			for i, list := range taken.Exceptions() {
				exceptions[i] = slices.Concat(exceptions[i], list)
			}
		}
		if origins == nil {
			origins = taken.Origins()
		} else {
			for i, origin := range taken.Origins() {
				origins[i] = cmp.Or(origins[i], origin)
			}
		}
	}
	for i := 0; o.pairsOrigins && i < len(origins); i++ {
		origins[i] = table.Origin{Row: left.number(i), Table: uint32(right.number(i))}
	}
	return batch.WithExceptions(exceptions).WithOrigins(origins)
}

// number returns the row of a selected row's origin, or 0.
func (s selection) number(i int) uint64 {
	if s.rows[i] < 0 || s.batch.Origins() == nil {
		return 0
	}
	return s.batch.Origins()[s.rows[i]].Row
}
