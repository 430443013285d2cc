package csv

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/inorder"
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
	unnamed []int        // the blank fields in the header
	header  int64        // its offset
	body    int64        // the offset after the header
	footer  int64        // the offset after the rows, if they do not run to the end
	targets []int        // each column's position in the table

	nulls     []string
	sample    *sample
	notes     []string // what was detected, for the log
	repeats   repeats
	repeated  int64
	tail      []tailRow
	swallowed *input.Fault // the first quoted field that may be several rows

	words         []string // for each column, a cell that is no number or date in any spelling, if one was met
	columnSamples []columnSample
	readings      [][]cell.Reading
	spellings     []*cell.Spelling // nil for a plain column

	kinds                      []cell.Kinds
	rows, blankTail, emptyRows int64
	checksum                   uint64
	emitted                    int64
	line                       int64 // of the next chunk, while rows are cited
}

// Table is the rows of one or more files, whose columns are matched by name and typed together.
type Table struct {
	// Cite, if set, is told the line of a row of the next batch, wherever it may not follow from the row before.
	Cite func(file int, row, line int64)
	// Lend allows a batch's memory to be used again once it has been emitted.
	Lend bool

	files      []*file
	schema     table.Schema
	known      table.Schema // each column as the last run had it
	rules      cell.Rules
	batchBytes int      // if not 0, in place of the usual size
	chunks     []*chunk // one for each worker, kept from pass to pass
}

// Survey reads the files to their ends, to check their rows and find the types of their columns.
func Survey(ctx context.Context, files []File, rules cell.Rules, log *slog.Logger) (*Table, error) {
	t := &Table{rules: rules}
	return t, t.survey(ctx, files, log)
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
		var cite func(row, line int64)
		if t.Cite != nil {
			cite = func(row, line int64) { t.Cite(i, row, line) }
			var err error
			if f.line, err = f.LineAt(f.body); err != nil {
				return err
			}
		}
		checksum, err := t.run(ctx, f, func(p pass) inorder.Worker {
			return &builder{pass: p, schema: t.schema, lends: t.Lend, cite: cite, emit: func(batch *table.Batch) error { return emit(i, batch) }}
		})
		if err != nil {
			return f.Locate(err)
		}
		if checksum != f.checksum {
			return f.Changed()
		}
	}
	return nil
}

func (t *Table) survey(ctx context.Context, files []File, log *slog.Logger) error {
	var headers cell.Headers
	for _, given := range files {
		f, err := t.firstPass(ctx, given, log)
		if err != nil {
			return f.Locate(err)
		}
		if err := f.checkUnnamed(); err != nil {
			return f.Locate(err)
		}
		if f.emptyRows > 0 {
			log.Info(fmt.Sprintf("%s: skipped the rows that hold only delimiters", f.Name), "rows", f.emptyRows)
		}
		// Delimiters that trail every line do not make columns.
		for len(f.columns) > max(f.named, 1) && f.kinds[len(f.columns)-1]&^cell.Empty == 0 {
			f.columns = f.columns[:len(f.columns)-1]
		}
		if err := headers.Add(t.rules, f.Name, f.columns); err != nil {
			return err
		}
		if t.schema, f.targets = cell.Combine(t.schema, f.columns); len(t.schema) > input.MaxColumns {
			return f.Locate(input.ManyColumns(0))
		}
		t.files = append(t.files, f)
	}
	given, err := t.rules.GivenTypes(t.schema)
	if err != nil {
		return err
	}
	t.known = t.rules.Known(t.schema)
	settled := t.settle(given)
	if err := t.checkFloats(ctx, settled); err != nil {
		return err
	}
	kinds := t.kinds()
	if err := t.findSpellings(ctx, kinds, settled, log); err != nil {
		return err
	}
	for at, field := range t.schema {
		t.schema[at].Type = cmp.Or(settled[at], kinds[at].Type())
		if both := cell.Datetime | cell.Timestamp; settled[at] == table.Null && kinds[at]&both == both && kinds[at].Type().IsTime() && t.rules.Clock.Zone == nil {
			return sdk.Failf("badInput", `column %q has times with a zone and without; say whose clocks those are from with timezone, or set types = { %[1]q = "text" }`, field.Name)
		}
	}
	for _, f := range t.files {
		f.logSurprises(settled, log)
	}
	return t.findStrayWords(ctx, given)
}

// settle adds to the given types those of the last run, where today's cells would be read as others only by chance.
func (t *Table) settle(given []table.Type) []table.Type {
	settled := slices.Clone(given)
	for at, kinds := range t.kinds() {
		switch known := t.known[at].Type; {
		case given[at] != table.Null:
		case known == table.Text, kinds == cell.Empty, known == table.Decimal && kinds&^cell.Empty == cell.Code:
			settled[at] = known
		}
	}
	return settled
}

// logSurprises says why columns that look like numbers or dates are text.
func (f *file) logSurprises(given []table.Type, log *slog.Logger) {
	const shown = 8
	var reasons []string
	for at, target := range f.targets {
		word, hasValues := f.words[at], f.kinds[at]&^(cell.Text|cell.Empty|cell.Bool|cell.Code|cell.HugeCode) != 0
		if word != "" && given[target] == table.Null && (hasValues || cell.LooksLikeValue(word)) && len(reasons) < shown {
			reasons = append(reasons, fmt.Sprintf("%q (it has %s)", f.columns[at].Name, word))
		}
	}
	if reasons != nil {
		log.Info(fmt.Sprintf("%s: kept as text: %s", f.Name, strings.Join(reasons, ", ")))
	}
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
				return f.Locate(err)
			}
			if f.checksum != before {
				return f.Changed()
			}
		}
	}
	return nil
}

func (t *Table) classify(ctx context.Context, f *file, checkFloats []bool) (err error) {
	f.kinds, f.rows, f.blankTail, f.emptyRows = make([]cell.Kinds, f.width), 0, 0, 0
	f.repeated, f.tail, f.swallowed = 0, nil, nil
	f.words, f.columnSamples = make([]string, f.width), make([]columnSample, f.width)
	f.checksum, err = t.run(ctx, f, func(p pass) inorder.Worker {
		return &surveyor{pass: p, kinds: make([]cell.Kinds, f.width), words: make([]string, f.width), samples: make([]columnSample, f.width), checkFloats: checkFloats}
	})
	return err
}

// pass is what the workers of either pass have.
type pass struct {
	*chunk
	file   *file
	cutter *cutter
	rules  *cell.Rules
}

func (p pass) Take() error { return p.cutter.next(p.chunk) }

// run takes one pass over the rows of a file, and returns a checksum of their bytes.
func (t *Table) run(ctx context.Context, f *file, newWorker func(pass) inorder.Worker) (uint64, error) {
	if f.width == 0 {
		return 0, nil
	}
	text, err := f.openAt(f.body)
	if err != nil {
		return 0, err
	}
	defer text.Close()
	batchBytes := cmp.Or(t.batchBytes, min(max(table.BatchBytes, f.width*columnBytes), maxBatchBytes))
	if len(t.schema) > 2*f.width {
		// The columns that only other files have take room too.
		batchBytes = batchBytes*2*f.width/len(t.schema) + 1
	}
	cut, workers := newCutter(text, f.body, f.Delimiter, batchBytes), 0
	err = inorder.Run(ctx, func() inorder.Worker {
		workers++
		return newWorker(pass{chunk: t.chunk(workers - 1), file: f, cutter: cut, rules: &t.rules})
	})
	return cut.checksum.Sum64(), err
}

func (t *Table) chunk(worker int) *chunk {
	if worker == len(t.chunks) {
		t.chunks = append(t.chunks, &chunk{})
	}
	return t.chunks[worker]
}
