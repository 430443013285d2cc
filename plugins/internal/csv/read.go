package csv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/plugins/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Every column of a batch has a fixed cost, so a wide table gets larger batches.
const (
	columnBytes   = 8 << 10
	maxBatchBytes = 3 * table.BatchBytes
)

// File is a source, and how it is written.
type File struct {
	input.Source
	Dialect
}

// file is what has been learnt of a File.
type file struct {
	File
	columns table.Schema // names only
	width   int          // fields in the header
	named   int          // fields up to the header's last name
	body    int64        // the offset after the header
	targets []int        // each column's position in the table

	kinds                   []cell.Kinds
	rows, blankTail, hollow int64
	checksum                uint64
	emitted                 int64
}

// Table is the rows of one or more files, whose columns are matched by name and typed together.
type Table struct {
	files      []*file
	schema     table.Schema
	nulls      []string
	batchBytes int      // if not 0, in place of the usual size
	chunks     []*chunk // one for each worker, kept from pass to pass
}

// Survey reads the files to their ends, to check their rows and find the types of their columns.
func Survey(ctx context.Context, files []File, rules cell.Rules, log *slog.Logger) (*Table, error) {
	t := &Table{nulls: rules.Nulls}
	return t, t.survey(ctx, files, rules, log)
}

// Schema returns the columns.
func (t *Table) Schema() table.Schema { return t.schema }

// Rows returns about how many rows there are.
func (t *Table) Rows() (rows int64) {
	for _, f := range t.files {
		rows += f.rows
	}
	return rows
}

// Read reads the files again, and emits their rows in order, each batch with the position of its file.
// It fails, perhaps after some batches, if a file is not what it was during the survey.
func (t *Table) Read(ctx context.Context, emit func(file int, batch *table.Batch) error) error {
	for i, f := range t.files {
		f.emitted = 0
		checksum, err := t.run(ctx, f, func(p pass) inorder.Worker {
			return &builder{pass: p, schema: t.schema, emit: func(batch *table.Batch) error { return emit(i, batch) }}
		})
		if err != nil {
			return err
		}
		if checksum != f.checksum {
			return f.Changed()
		}
	}
	return nil
}

func (t *Table) survey(ctx context.Context, files []File, rules cell.Rules, log *slog.Logger) error {
	for _, given := range files {
		f := &file{File: given}
		if err := f.readHeader(t.chunk(0)); err != nil {
			return f.Locate(err)
		}
		f.width = len(f.columns)
		if err := t.classify(ctx, f, nil); err != nil {
			return err
		}
		if f.hollow > 0 {
			log.Info(fmt.Sprintf("%s: skipped the rows that hold only delimiters", f.Name), "rows", f.hollow)
		}
		// Delimiters that trail every line do not make columns.
		for len(f.columns) > max(f.named, 1) && f.kinds[len(f.columns)-1]&^cell.Empty == 0 {
			f.columns = f.columns[:len(f.columns)-1]
		}
		if t.schema, f.targets = cell.Combine(t.schema, f.columns); len(t.schema) > input.MaxColumns {
			return f.Locate(input.ManyColumns(0))
		}
		t.files = append(t.files, f)
	}
	given, err := rules.GivenTypes(t.schema)
	if err != nil {
		return err
	}
	if err := t.checkFloats(ctx, given); err != nil {
		return err
	}
	kinds := t.kinds()
	for at := range t.schema {
		t.schema[at].Type = cmp.Or(given[at], kinds[at].Type())
	}
	return t.checkReadings(kinds, given)
}

func (t *Table) kinds() []cell.Kinds {
	kinds := make([]cell.Kinds, len(t.schema))
	for _, f := range t.files {
		for at, target := range f.targets {
			kinds[target] |= f.kinds[at]
		}
	}
	return kinds
}

// checkFloats takes another pass, in the rare case that a column of floats has numbers that may not survive as such.
func (t *Table) checkFloats(ctx context.Context, given []table.Type) error {
	kinds := t.kinds()
	for _, f := range t.files {
		doubtful := make([]bool, f.width)
		for at, target := range f.targets {
			doubtful[at] = given[target] == table.Null && kinds[target].Type() == table.Float && f.kinds[at]&cell.Long != 0
		}
		if before := f.checksum; slices.Contains(doubtful, true) {
			if err := t.classify(ctx, f, doubtful); err != nil {
				return err
			}
			if f.checksum != before {
				return f.Changed()
			}
		}
	}
	return nil
}

// checkReadings refuses to guess what 12.500 means in a file from a country that writes decimal commas.
func (t *Table) checkReadings(kinds []cell.Kinds, given []table.Type) error {
	for _, f := range t.files {
		for at, target := range f.targets {
			unsure := given[target] == table.Null && kinds[target]&^(cell.Int|cell.Empty|cell.Long) == cell.Grouped
			if unsure && f.Delimiter == ';' && f.kinds[at]&cell.Grouped != 0 {
				return sdk.Failf("badInput", `%s: the points in column %q could mark decimals or thousands, as in 12.500; `+
					`set types = { %[2]q = "decimal" } for decimals, or else "text"`, f.Name, t.schema[target].Name)
			}
		}
	}
	return nil
}

func (t *Table) classify(ctx context.Context, f *file, checkFloats []bool) (err error) {
	f.kinds, f.rows, f.blankTail, f.hollow = make([]cell.Kinds, f.width), 0, 0, 0
	f.checksum, err = t.run(ctx, f, func(p pass) inorder.Worker {
		return &surveyor{pass: p, kinds: make([]cell.Kinds, f.width), checkFloats: checkFloats}
	})
	return err
}

// pass is what the workers of either pass have.
type pass struct {
	*chunk
	file   *file
	cutter *cutter
	nulls  []string
}

func (p pass) Take() error { return p.cutter.next(p.chunk) }

// run takes one pass over the rows of a file, and returns a checksum of their bytes.
func (t *Table) run(ctx context.Context, f *file, newWorker func(pass) inorder.Worker) (uint64, error) {
	if f.width == 0 {
		return 0, nil
	}
	text, err := f.Open()
	if err != nil {
		return 0, err
	}
	defer text.Close()
	// The header's line end is missing if the file ends there.
	if _, err := io.CopyN(io.Discard, text, f.body); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	batchBytes := cmp.Or(t.batchBytes, min(max(table.BatchBytes, f.width*columnBytes), maxBatchBytes))
	if len(t.schema) > 2*f.width {
		// The columns that only other files have take room too.
		batchBytes = batchBytes*2*f.width/len(t.schema) + 1
	}
	cut, workers := newCutter(text, f.body, f.Delimiter, batchBytes), 0
	err = inorder.Run(ctx, func() inorder.Worker {
		workers++
		return newWorker(pass{chunk: t.chunk(workers - 1), file: f, cutter: cut, nulls: t.nulls})
	})
	return cut.checksum.Sum64(), f.Locate(err)
}

func (t *Table) chunk(worker int) *chunk {
	if worker == len(t.chunks) {
		t.chunks = append(t.chunks, &chunk{})
	}
	return t.chunks[worker]
}
