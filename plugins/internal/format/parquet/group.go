package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/weft/weft/internal/crowd"
	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const (
	// aheadBytes is how much of a row group is decoded before its turn. The rest of a larger one waits for that.
	aheadBytes   = 8 * table.BatchBytes
	mostStepRows = 1 << 12
)

// groupReader is a worker that decodes one row group at a time.
type groupReader struct {
	*reading
	columns []*columnReader // those that are read
	sieve   sieve

	index, rows int64 // of the group
	firstRow    int64 // in the file
	done        int64
	omitted     int64
	group       *file.RowGroupReader
	hasTurn     bool // no other worker is decoding for now

	ready    []*table.Batch
	builders [][]*table.Builder // for each batch that may be ready
}

// columnReader reads by pages for as long as its cursor has any, and otherwise by values.
type columnReader struct {
	*field
	at     int // in the schema
	cursor pageCursor
	values *table.Builder // the step at hand, if it is read by values
}

func (c *columnReader) isPaged() bool { return c.cursor.pages != nil }

func (r *reading) newWorker() inorder.Worker {
	g := &groupReader{reading: r}
	fields, _ := r.file.newFields() // they were made once before
	for at, column := range fields {
		if r.schema[at].Unread == table.Null {
			g.columns = append(g.columns, &columnReader{field: column, at: at, cursor: pageCursor{leaf: column.leaves[0], optional: column.present > 0}})
		}
	}
	g.sieve = newSieve(r.Filters, r.schema, g.columns)
	return g
}

func (g *groupReader) Take() (err error) {
	if g.nextGroup == g.file.reader.NumRowGroups() {
		return io.EOF
	}
	defer g.file.explain(&err)
	g.index, g.group, g.firstRow = int64(g.nextGroup), g.file.reader.RowGroup(g.nextGroup), g.nextRow
	g.rows, g.done, g.omitted, g.hasTurn = g.group.NumRows(), 0, 0, false
	if g.file.excludes(g.nextGroup, g.Filters) {
		g.done, g.omitted = g.rows, g.rows
	}
	g.nextGroup, g.nextRow = g.nextGroup+1, g.nextRow+g.rows
	return nil
}

func (g *groupReader) Work() (err error) {
	defer g.file.explain(&err)
	if g.omitted == 0 {
		err = g.start()
	}
	for size := 0; err == nil && g.done < g.rows && size < crowd.Share(aheadBytes) && g.ctx.Err() == nil; {
		if err = g.decodeBatch(); err == nil {
			size += g.ready[len(g.ready)-1].Size()
		}
	}
	return err
}

func (g *groupReader) Hand() error {
	g.hasTurn = true
	for {
		for _, batch := range g.ready {
			err := g.ctx.Err()
			if err == nil && batch.Len() > 0 {
				err = g.emit(batch)
			}
			if err != nil {
				return err
			}
		}
		clear(g.ready)
		if g.ready = g.ready[:0]; g.done >= g.rows {
			break
		}
		if err := g.decodeBatch(); err != nil {
			return err
		}
	}
	if g.omitted > 0 {
		g.Omit(g.omitted)
	}
	return nil
}

func (g *groupReader) start() error {
	for _, c := range g.columns {
		for _, l := range c.leaves {
			stored, err := g.group.MetaData().ColumnChunk(l.index)
			if err != nil {
				return err
			}
			if err := checkPages(g.file.blob, stored); err != nil {
				return sdk.Failf("badInput", "%s is damaged: in row group %d, column %q, %v; get a whole copy", g.file.name, g.index+1, l.path, err)
			}
		}
		if g.byValues || !c.isPlain() {
			if err := g.readByValues(c); err != nil {
				return err
			}
			continue
		}
		pages, err := g.paged.RowGroup(int(g.index)).GetColumnPageReader(c.leaves[0].index)
		if err != nil {
			return err
		}
		c.cursor.start(pages)
	}
	return nil
}

// readByValues has the library read the rest of a column's chunks.
func (g *groupReader) readByValues(c *columnReader) error {
	c.cursor.close()
	for _, l := range c.leaves {
		chunk, err := g.group.Column(l.index)
		if err != nil {
			return err
		}
		l.start(chunk, max(16, min(1024, 100_000/g.leaves)))
	}
	if c.values == nil {
		c.values = table.NewBuilder(c.typ, 0)
	}
	for row := range g.done {
		if _, err := c.read(); err != nil {
			return g.failure(c, row, err)
		}
	}
	return nil
}

func (g *groupReader) failure(c *columnReader, row int64, err error) error {
	return sdk.Failf("badInput", "%s, row %d, column %q: %v", g.file.name, g.firstRow+row+1, c.name, err)
}

// decodeBatch adds one to those that are ready. It is empty if no row passes the filters.
func (g *groupReader) decodeBatch() (err error) {
	defer g.file.explain(&err)
	builders, rows := g.nextBuilders(), 0
	for size := 0; size < crowd.Share(table.BatchBytes) && g.done < g.rows && g.ctx.Err() == nil; {
		n, err := g.step()
		if err != nil {
			return err
		}
		chosen, kept := g.sieve.choose(n), n
		if chosen != nil {
			kept = len(chosen)
		}
		g.done, g.omitted, rows = g.done+int64(n), g.omitted+int64(n-kept), rows+kept
		if kept > 0 {
			size = rows + g.appendStep(builders, chosen)
		}
	}
	if g.done == g.rows {
		if err := g.finish(); err != nil {
			return err
		}
	}
	columns := slices.Repeat([]*table.Column{table.NewNulls(table.Null, rows)}, len(g.schema))
	for i, c := range g.columns {
		columns[c.at] = builders[i].Finish()
	}
	g.ready = append(g.ready, table.NewBatch(g.schema, columns, rows))
	return nil
}

func (g *groupReader) nextBuilders() []*table.Builder {
	if g.Lend && len(g.ready) < len(g.builders) {
		for _, b := range g.builders[len(g.ready)] {
			b.Reset()
		}
		return g.builders[len(g.ready)]
	}
	builders := make([]*table.Builder, len(g.columns))
	for i, c := range g.columns {
		builders[i] = table.NewBuilder(c.typ, 0)
	}
	if g.Lend {
		g.builders = append(g.builders, builders)
	}
	return builders
}

// appendStep returns the size that the builders have come to.
func (g *groupReader) appendStep(builders []*table.Builder, chosen []int32) (size int) {
	for i, c := range g.columns {
		switch {
		case c.isPaged():
			c.cursor.appendTo(builders[i], chosen)
		case chosen == nil:
			builders[i].AppendColumn(c.values.Finish())
		default:
			builders[i].AppendRows(c.values.Finish(), chosen)
		}
		size += builders[i].Size()
	}
	return size
}

// step has each column take the same few rows, and says how many.
func (g *groupReader) step() (n int, _ error) {
	if err := g.turnPages(); err != nil {
		return 0, err
	}
	n = int(min(g.rows-g.done, mostStepRows))
	for _, c := range g.columns {
		if c.isPaged() {
			n = min(n, c.cursor.offer(table.BatchBytes/len(g.columns)))
		}
	}
	n, err := g.stepByValues(slices.DeleteFunc(slices.Clone(g.columns), (*columnReader).isPaged), n, table.BatchBytes)
	for _, c := range g.columns {
		if err != nil || !c.isPaged() || c.cursor.step(n) {
			continue
		}
		if err = g.readByValues(c); err == nil {
			_, err = g.stepByValues([]*columnReader{c}, n, math.MaxInt)
		}
	}
	return n, err
}

func (g *groupReader) turnPages() error {
	var due []*columnReader
	for _, c := range g.columns {
		if c.isPaged() && c.cursor.left == 0 {
			due = append(due, c)
		}
	}
	outcomes := make([]error, len(due))
	turn := func(i int) {
		if !due[i].cursor.turn() {
			outcomes[i] = g.readByValues(due[i])
		}
	}
	if g.hasTurn {
		inorder.Each(len(due), turn)
	} else {
		for i := range due {
			turn(i)
		}
	}
	return cmp.Or(outcomes...)
}

// stepByValues reads up to so many rows, or fewer that take so many bytes.
func (g *groupReader) stepByValues(columns []*columnReader, most, bytes int) (rows int, _ error) {
	if len(columns) == 0 {
		return most, nil
	}
	for _, c := range columns {
		c.values.Reset()
	}
	for size := 0; size < bytes && rows < most; rows++ {
		for _, c := range columns {
			value, err := c.read()
			own := sizeOf(value)
			if err == nil && own > input.MaxCellBytes+8 {
				err = errLongCell
			}
			if err != nil {
				return 0, g.failure(c, g.done+int64(rows), err)
			}
			c.values.Append(value)
			size += own
		}
	}
	return rows, nil
}

// finish makes sure that the columns end with the rows.
func (g *groupReader) finish() error {
	for _, c := range g.columns {
		if c.isPaged() && c.cursor.hasEnded() {
			c.cursor.close()
			continue
		} else if c.isPaged() {
			if err := g.readByValues(c); err != nil {
				return err
			}
		}
		for _, l := range c.leaves {
			if err := l.fill(); err == nil {
				return fmt.Errorf("%q has more values than there are rows", l.path)
			} else if !errors.Is(err, io.ErrUnexpectedEOF) {
				return err
			}
		}
	}
	return nil
}

var errLongCell = fmt.Errorf("the cell is over the limit of %d MB", input.MaxCellBytes/1_000_000)

func sizeOf(v table.Value) int {
	if v.Type().IsList() {
		return 8 + v.List().Size()
	}
	return 8 + len(v.Text())
}
