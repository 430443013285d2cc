package sdk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/colname"
	"github.com/weft/weft/internal/crowd"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/internal/stray"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// cellBytes is about the least that a cell takes, null or not.
const cellBytes = 9

// Collector gathers the rows of a node that learns its columns late, and emits them under one schema. Columns are
// matched by name, ordered by first appearance, and widened. Names that differ only in letter case or surrounding
// spaces are one column, unless a row or batch has both. Each value is converted once, straight to its column's final
// type, so the result does not depend on where batches were cut.
//
// Past a few MiB the rows wait on disk. The zero Collector is ready for use by one goroutine; close it when done.
type Collector struct {
	columns   []collected
	positions map[string]int
	folded    map[string][]int
	added     int // rows from Add
	given     int // rows from Add, and schemas
	spool     Spool

	// The rows from Add that are not a batch yet.
	builders        []rowBuilder
	rows, textBytes int
	targets         []int // the column of each value in the latest row
}

type collected struct {
	name       string
	types      []table.Type // every type seen but null
	builders   []int        // positions in Collector.builders
	twins      []int        // the other columns whose names differ only in case or spaces
	apart      bool         // it has been seen beside a twin, so they stay columns of their own
	seenIn     int          // the latest row or schema that had it
	output     int          // its position in the output
	rows       int          // how many from Add have had it
	isDeclared bool         // and not as optional
	traits     table.Traits
	tally      stray.Tally
	last       int // the last value with this name in the latest row
}

// rowBuilder holds those cells of one column that have one type. It lags behind while they are null.
type rowBuilder struct {
	column int
	typ    table.Type
	*table.Builder
}

// Declare adds columns, and lets their types take part in widening, whether or not any row has them.
func (c *Collector) Declare(schema table.Schema) {
	c.given++
	for _, field := range schema {
		at := c.position(field.Name)
		c.see(at)
		column := &c.columns[at]
		column.saw(field.Type)
		column.isDeclared = column.isDeclared || !field.Optional
		if field.Traits != (table.Traits{}) {
			column.traits = field.Traits
		}
	}
}

// Write adds a batch of any schema, with its styles, exceptions and origins. It declares the batch's columns.
//
// To give a column values of several types, repeat its name, once for each type. A row takes the last of those
// cells that is not null.
func (c *Collector) Write(batch *table.Batch) error {
	if err := arrowio.Fits(batch, batch.Schema()); err != nil {
		return err
	}
	if err := c.flush(); err != nil {
		return err
	}
	c.Declare(batch.Schema())
	for i, field := range batch.Schema() {
		c.columns[c.positions[field.Name]].tally.AddColumn(batch.Column(i))
	}
	return c.keep(batch)
}

// Add adds one row, and keeps no reference to it. Where a name repeats, its last value counts.
// A column that was not declared is optional, unless each of several rows has it.
func (c *Collector) Add(row table.Record) error {
	c.given++
	c.added++
	for i, field := range row {
		if i == len(c.targets) {
			c.targets = append(c.targets, c.position(field.Name))
		} else if c.columns[c.targets[i]].name != field.Name {
			c.targets[i] = c.position(field.Name)
		}
		c.columns[c.targets[i]].last = i
		c.see(c.targets[i])
	}
	for i := range row {
		value := &row[i].Value
		column := &c.columns[c.targets[i]]
		if column.last != i {
			continue
		}
		if column.rows++; value.IsNull() {
			continue
		}
		column.tally.AddValue(*value)
		builder := c.builder(c.targets[i], value.Type())
		padWithNulls(builder, c.rows)
		builder.Append(*value)
		if c.textBytes += len(value.Text()); value.Type().IsList() {
			c.textBytes += value.List().Size()
		}
	}
	if c.rows++; c.textBytes+c.rows*max(len(c.builders), 1)*cellBytes >= crowd.Share(table.BatchBytes) {
		return c.flush()
	}
	return nil
}

// AddRows is [Collector.Add] for each row of a batch, and likewise keeps no reference to it. counts say how many of the
// rows had each column, null or not. No two of the columns may differ only in letter case or surrounding spaces.
func (c *Collector) AddRows(batch *table.Batch, counts []int) error {
	if err := cmp.Or(arrowio.Fits(batch, batch.Schema()), c.flush()); err != nil || batch.Len() == 0 {
		return err
	}
	c.given++
	c.added += batch.Len()
	for i, field := range batch.Schema() {
		at := c.position(field.Name)
		c.see(at)
		column := &c.columns[at]
		column.saw(field.Type)
		column.rows += counts[i]
		column.tally.AddColumn(batch.Column(i))
	}
	return c.spool.write(batch, true)
}

// Emit announces the columns on a port, and writes every row in order. Call it once, after the last row.
// It fails with the code "badInput" if a number would lose digits as a float, or only some times have a zone.
func (c *Collector) Emit(ctx context.Context, op Op, port string) error {
	if err := c.flush(); err != nil {
		return err
	}
	schema, asText, err := c.widen()
	if err != nil {
		return Failf("badInput", "%v", err)
	}
	if len(asText) > 0 {
		op.Log().Info("values of several types became text in " + suggest.List(asText))
	}
	c.leaveUnread(schema, op.Info())
	out, err := op.Output(port, schema)
	if err != nil {
		return err
	}
	var lender *arena.Arena
	if _, keepsNothing := out.(arena.Writer); keepsNothing {
		lender = new(arena.Arena)
	}
	return c.spool.drain(lender, func(batch *table.Batch) error {
		// A batch grows by the columns that it lacks. But each of those costs time in every batch, however short.
		const fewestRows = 256
		step := max(2*table.BatchBytes/(cellBytes*max(len(schema), 1)), fewestRows)
		for start := 0; start < batch.Len() && ctx.Err() == nil; start += step {
			fitted, err := c.fit(batch.Slice(start, min(start+step, batch.Len())), schema)
			if err != nil {
				return err
			}
			if err := out.Write(fitted); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

// Close frees the rows that are on disk.
func (c *Collector) Close() error {
	c.spool.Close()
	return nil
}

func (c *Collector) keep(batch *table.Batch) error {
	if batch.Len() == 0 {
		return nil
	}
	return c.spool.Write(batch)
}

func (c *Collector) position(name string) int {
	at, known := c.positions[name]
	if !known {
		if c.positions == nil {
			c.positions, c.folded = map[string]int{}, map[string][]int{}
		}
		name, at = strings.Clone(name), len(c.columns)
		folded := colname.Fold(name)
		c.positions[name], c.columns = at, append(c.columns, collected{name: name, twins: slices.Clip(c.folded[folded])})
		for _, twin := range c.folded[folded] {
			c.columns[twin].twins = append(c.columns[twin].twins, at)
		}
		c.folded[folded] = append(c.folded[folded], at)
	}
	return at
}

// see notes that the latest row or schema has a column.
func (c *Collector) see(at int) {
	column := &c.columns[at]
	column.seenIn = c.given
	if !column.apart && slices.ContainsFunc(column.twins, func(twin int) bool { return c.columns[twin].seenIn == c.given || c.columns[twin].apart }) {
		column.apart = true
		for _, twin := range column.twins {
			c.columns[twin].apart = true
		}
	}
}

func (c *collected) saw(typ table.Type) {
	if typ != table.Null && !slices.Contains(c.types, typ) {
		c.types = append(c.types, typ)
	}
}

func (c *Collector) builder(at int, typ table.Type) *table.Builder {
	column := &c.columns[at]
	for _, b := range column.builders {
		if c.builders[b].typ == typ {
			return c.builders[b].Builder
		}
	}
	column.saw(typ)
	column.builders = append(column.builders, len(c.builders))
	c.builders = append(c.builders, rowBuilder{at, typ, table.NewBuilder(typ, 0)})
	return c.builders[len(c.builders)-1].Builder
}

func padWithNulls(builder *table.Builder, n int) {
	for builder.Len() < n {
		builder.Append(table.Value{})
	}
}

// flush makes a batch of the rows from Add.
func (c *Collector) flush() error {
	schema, columns := make(table.Schema, len(c.builders)), make([]*table.Column, len(c.builders))
	for i, b := range c.builders {
		padWithNulls(b.Builder, c.rows)
		schema[i], columns[i] = table.Field{Name: c.columns[b.column].name, Type: b.typ}, b.Finish()
		c.columns[b.column].builders = nil
	}
	batch := table.NewBatch(schema, columns, c.rows)
	c.builders, c.rows, c.textBytes = nil, 0, 0
	return c.keep(batch)
}

// widen returns the final schema, and names the columns in which values of another type become text.
func (c *Collector) widen() (schema table.Schema, asText []string, _ error) {
	var merged []*collected
	for i := range c.columns {
		column := &c.columns[i]
		if len(column.twins) == 0 || column.apart || column.twins[0] > i {
			column.output, merged = len(merged), append(merged, column)
			continue
		}
		column.output = c.columns[column.twins[0]].output
		first := merged[column.output]
		for _, typ := range column.types {
			first.saw(typ)
		}
		first.rows, first.isDeclared = first.rows+column.rows, first.isDeclared || column.isDeclared
		first.tally.Add(column.tally)
	}
	schema = make(table.Schema, len(merged))
	for i, column := range merged {
		alone := make([]table.Schema, len(column.types))
		for t, typ := range column.types {
			alone[t] = table.Schema{{Name: column.name, Type: typ}}
			schema[i].Type = table.Widen(schema[i].Type, typ)
		}
		if schema[i].Name = column.name; len(alone) > 1 {
			stack := stacking.New(alone...)
			if asText = append(asText, stack.AsText()...); stack.Err() != nil {
				return nil, nil, stack.Err()
			}
		}
		schema[i].Traits = column.traits
		schema[i].Optional = !column.isDeclared && (c.added < 2 || column.rows < c.added)
		if schema[i].Type == table.Text {
			schema[i].StrayWord = cmp.Or(column.tally.Word(""), column.traits.StrayWord)
		}
	}
	return schema, asText, nil
}

// leaveUnread spares the columns that nobody wants, unless they are empty or have yet to be widened.
func (c *Collector) leaveUnread(schema table.Schema, info Info) {
	for _, column := range c.columns {
		field := &schema[column.output]
		if len(column.twins) == 0 && len(column.types) == 1 && column.tally != (stray.Tally{}) && !info.Wanted.Has(field.Name) && info.Skips(*field) {
			*field = field.AsUnread()
		}
	}
}

func (c *Collector) fit(batch *table.Batch, schema table.Schema) (*table.Batch, error) {
	columns := make([]*table.Column, len(schema))
	for i, field := range batch.Schema() {
		at := c.columns[c.positions[field.Name]].output
		if schema[at].Unread != table.Null {
			continue
		}
		wide, err := batch.Column(i).Widen(schema[at].Type)
		if err != nil {
			return nil, Failf("badInput", "column %q: %v", field.Name, err)
		}
		columns[at] = overlay(columns[at], wide)
	}
	return batch.WithColumns(schema, table.NewSparseBatch(schema, columns, batch.Len()).Columns()), nil
}

// overlay returns the cells of over, and where those are null, the cells of under, which may be nil.
// Of two nulls it takes the one with a style.
func overlay(under, over *table.Column) *table.Column {
	if under == nil {
		return over
	}
	rows := make([]int32, over.Len())
	for i := range rows {
		if rows[i] = int32(i); !over.IsNull(i) || (under.IsNull(i) && over.Style(i) != nil) {
			rows[i] += int32(len(rows))
		}
	}
	return table.ConcatColumns(over.Type(), under, over).Take(rows)
}
