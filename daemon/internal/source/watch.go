package source

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/internal/cite"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/zone"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// watch stands between a source and its port out.
type watch struct {
	sdk.Op
	*guarded
	memory    *Memory
	clock     zone.Clock
	remembers bool
	earlier   carry.Shape
	places    cite.Places

	isAnnounced bool
	columns     []*column
	gone, added []string
	schema      table.Schema
	out         table.Writer // nil while it is open whether the table has rows
	rows        int64
	omitted     atomic.Int64
	// badTime is reported at the end, since a plugin's citations may arrive after their rows.
	badTime error
	badRow  int64
}

func (w *watch) Info() sdk.Info {
	info := w.Op.Info()
	info.Timezone, info.RepeatedTime, info.NewerThan = w.Timezone, w.RepeatedTime, w.Expect.NewerThan
	for _, known := range w.earlier.Columns {
		if !known.Blank {
			info.Shape = append(info.Shape, table.Field{Name: known.Name, Type: typeOf(known), Traits: known.Traits})
		}
	}
	return info
}

func (w *watch) Cite(c sdk.Citation) {
	w.places.Add(c)
	w.Op.Cite(c)
}

func (w *watch) Omit(rows int64) {
	w.omitted.Add(rows)
	w.Op.Omit(rows)
}

func (w *watch) Output(port string, schema table.Schema) (table.Writer, error) {
	if port != sdk.Out {
		return w.Op.Output(port, schema)
	}
	if w.isAnnounced {
		return nil, fmt.Errorf("the columns of port %s were announced twice", port)
	}
	if w.isAnnounced = true; w.clock.Zone != nil {
		schema = zone.Schema(schema)
	}
	names := make(table.Schema, len(w.earlier.Columns))
	for at, known := range w.earlier.Columns {
		names[at].Name = known.Name
	}
	isThere := make([]bool, len(names))
	for i, at := range names.Match(schema) {
		var known carry.Column
		if at >= 0 {
			known, isThere[at] = w.earlier.Columns[at], true
		} else {
			w.added = append(w.added, schema[i].Name)
		}
		w.columns = append(w.columns, newColumn(schema[i], known))
	}
	for at, known := range w.earlier.Columns {
		if !isThere[at] && !known.Optional {
			w.gone = append(w.gone, known.Name)
		}
	}
	// Records state their columns only by having them, so with none, none has gone.
	if len(names) > 0 && !slices.ContainsFunc(schema, func(f table.Field) bool { return !f.Optional }) {
		return w, nil
	}
	return w, w.open()
}

func (w *watch) open() (err error) {
	if len(w.gone) > 0 {
		return nil // the rows are still wanted, for the shape to offer
	}
	if len(w.earlier.Columns) > 0 && len(w.added) > 0 {
		w.Log().Info("new since the last successful run: " + theColumns(w.added))
	}
	w.schema = make(table.Schema, len(w.columns))
	for i, c := range w.columns {
		if w.schema[i] = c.settled; c.isUnread {
			w.schema[i] = c.settled.AsUnread()
		}
	}
	w.out, err = w.Op.Output(sdk.Out, w.schema)
	return err
}

func (w *watch) Write(batch *table.Batch) error {
	if batch.Len() == 0 || w.badTime != nil {
		return nil //nolint:nilerr // finish reports it, once the source has named the line
	}
	if w.out == nil {
		if err := w.open(); err != nil {
			return err
		}
	}
	if len(batch.Columns()) != len(w.columns) {
		return fmt.Errorf("a batch has %d columns, but %d were announced", len(batch.Columns()), len(w.columns))
	}
	columns := slices.Clone(batch.Columns())
	for i, c := range w.columns {
		if w.clock.Zone != nil {
			var row int
			var err error
			if columns[i], row, err = w.clock.Column(columns[i]); err != nil {
				w.badTime, w.badRow = fmt.Errorf("column %q: %w", c.given.Name, err), w.rows+int64(row)
				return nil
			}
		}
		columns[i] = c.fit(columns[i], w.rows)
	}
	if w.rows += int64(batch.Len()); w.out == nil || slices.ContainsFunc(w.columns, (*column).hasChanged) {
		return nil
	}
	return w.out.Write(batch.WithColumns(w.schema, columns))
}

// finish is called once the source has succeeded.
func (w *watch) finish() error {
	if w.badTime != nil {
		return sdk.Failf("badInput", "%s: %v", w.places.Of(w.badRow), w.badTime)
	}
	if omitted := w.omitted.Load(); omitted > 0 {
		w.rows += omitted
		for _, c := range w.columns {
			c.hasValues = c.hasValues || c.given.Type != table.Null
		}
	}
	if w.out == nil && w.rows == 0 && !slices.ContainsFunc(w.columns, func(c *column) bool { return !c.given.Optional }) {
		if err := w.keepColumns(); err != nil {
			return err
		}
	}
	today := &carry.Shape{Settings: w.memory.Settings, Rows: w.rows}
	for i := 0; w.remembers && i < len(w.columns); i++ {
		today.Columns = append(today.Columns, w.columns[i].remembered(w.rows))
	}
	if w.rows < w.Expect.MinRows {
		message := fmt.Sprintf("it has %d rows, and expect.minRows is %d", w.rows, w.Expect.MinRows)
		return &sdk.Failure{Place: sdk.At("expect", "minRows"), Code: Code, Message: message}
	}
	changes := w.changes()
	if len(changes) == 0 {
		w.memory.Next = today
		return nil
	}
	w.memory.Offered = today
	return sdk.Failf(Code, "the table is not as it was in the last successful run: %s. Correct the source; or, if it is right as it is, use \"weft accept %s\"",
		strings.Join(changes, "; "), w.memory.Workflow)
}

// keepColumns gives a table with no rows, and no header of its own, the columns that it had.
func (w *watch) keepColumns() error {
	stated := w.columns
	w.columns, w.gone = nil, nil
	for _, known := range w.earlier.Columns {
		field := table.Field{Name: known.Name}
		if at := slices.IndexFunc(stated, func(c *column) bool { return c.known.Name == known.Name }); at >= 0 {
			field = stated[at].given
		}
		w.columns = append(w.columns, newColumn(field, known))
	}
	w.columns = append(w.columns, slices.DeleteFunc(stated, func(c *column) bool { return c.known.Name != "" })...)
	if len(w.columns) == 0 {
		return nil
	}
	return w.open()
}

func (w *watch) changes() (changes []string) {
	const mostShown = 5
	if len(w.gone) > 0 {
		change := "it has lost " + theColumns(w.gone)
		if len(w.added) > 0 {
			change += ", and gained " + suggest.List(w.added)
		}
		changes = append(changes, change)
	}
	for _, c := range w.columns {
		if c.hasChanged() && len(changes) < mostShown {
			changes = append(changes, fmt.Sprintf("column %q was of type %s, but has the %s %s (%s)",
				c.given.Name, c.known.Type, c.witness.value.Type(), convert.Show(c.witness.value), w.places.Of(c.witness.row)))
		}
	}
	if percent, ok := w.Expect.shrinkPercent(); ok && float64(w.earlier.Rows-w.rows)*100 > percent*float64(w.earlier.Rows) {
		changes = append(changes, fmt.Sprintf("it has %d rows after %d, and expect.maxShrink is %s", w.rows, w.earlier.Rows, w.Expect.MaxShrink))
	}
	return changes
}

func theColumns(names []string) string {
	if len(names) == 1 {
		return "the column " + suggest.List(names)
	}
	return "the columns " + suggest.List(names)
}
