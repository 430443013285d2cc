package xlsx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/cells"
	"github.com/weft/weft/sdk/table"
)

// Options say where the table is.
type Options struct {
	Sheet string // empty for the first
	Range Range
	// Layout counts in rows of the range. A first row in Range is the header's, and a last row is the table's.
	Layout     layout.Options
	FillMerged bool
	// Cite, if set, is told where each of the table's rows is, in order.
	Cite func(sheet string, row int)
}

// Read emits the table on a sheet, as batches for [sdk.Collector.Write], and returns its columns without their types.
func Read(ctx context.Context, file input.Blob, options Options, rules cell.Rules, log *slog.Logger, emit func(*table.Batch) error) (table.Schema, error) {
	var emitErr error
	r := &reader{Options: options, rules: rules, log: log, name: file.Name}
	amounts := newTypedAmounts(rules, func(batch *table.Batch) error {
		emitErr = emit(batch)
		return emitErr
	})
	defer amounts.held.Close()
	r.batches.emit = amounts.add
	err := r.read(ctx, file)
	if err == nil {
		err = amounts.finish(ctx, file.Name, r.columns, log)
	}
	if _, worded := errors.AsType[*sdk.Failure](err); err != nil && !worded {
		err = sdk.Failf("badInput", "%s is damaged: %v; open it in a spreadsheet and save it again", file.Name, err)
	}
	return r.columns, cmp.Or(ctx.Err(), emitErr, err)
}

// row is one that has a value.
type row struct {
	number  int
	entries []entry
}

type reader struct {
	Options
	rules       cell.Rules
	log         *slog.Logger
	name, sheet string
	notes       map[place]string

	held    []row // the sample, and then those that may be the footer
	started bool
	left    int // the sheet's column of the table's first
	latest  int // the number of the latest row that was used
	top     int // the row that skipRows counts from
	header  []string
	// unnamed has the columns with values and no name, and whether any value is text. It is nil unless the header is guessed.
	unnamed map[int]bool
	columns table.Schema
	types   []table.Type
	batches batcher

	repeats  []layout.Row
	repeated []int // the numbers of the rows that repeat the header
	totals   []Range
	firstRow int   // of data
	tail     []row // the latest, of which one may be the total
	sums     layout.Sums
}

func (r *reader) read(ctx context.Context, file input.Blob) error {
	book, err := open(ctx, file)
	if err != nil {
		return err
	}
	sheet, err := r.chooseSheet(book)
	if err != nil {
		return err
	}
	merged := merges{fill: r.FillMerged}
	if merged.waiting, err = book.readMerges(sheet.part); err != nil {
		return err
	}
	blocks := merged.waiting
	if r.notes, err = book.readNotes(sheet.part); err != nil {
		return err
	}
	if r.totals, err = book.readTotals(sheet.part); err != nil {
		return err
	}
	r.sheet, r.top = sheet.Name, max(r.Range.first.row, 1)
	if r.Layout.SkipRows != nil {
		r.Range.first.row = r.top + *r.Layout.SkipRows
	}
	err = book.eachRow(sheet.part, func(number int, entries []entry) (bool, error) {
		entries = slices.DeleteFunc(merged.apply(number, entries), func(e entry) bool { return !r.Range.holds(e.place) })
		if slices.ContainsFunc(entries, entry.isFilled) {
			r.held = append(r.held, row{number, entries})
		}
		if r.started || len(r.held) > layout.SampleRows+r.Layout.FooterLines() {
			return number != r.Range.last.row, r.release()
		}
		return number != r.Range.last.row, nil
	})
	if err != nil || (len(r.held) == 0 && !r.started) {
		return err
	}
	if err := r.release(); err != nil {
		return err
	}
	if err := r.finish(); err != nil {
		return err
	}
	if err := r.checkUnnamed(); err != nil {
		return err
	}
	r.logSurprises(blocks)
	return r.batches.flush(r.columns)
}

func (r *reader) logSurprises(blocks []*merge) {
	inBody := func(m *merge) bool {
		return m.first.row <= r.latest && m.first.row > r.Range.first.row && r.Range.holds(m.first)
	}
	if at := slices.IndexFunc(blocks, inBody); at >= 0 && !r.FillMerged {
		r.log.Info(fmt.Sprintf("%s: merged cells such as %s:%s have their value in the first only; set fillMerged = true to repeat it",
			r.name, blocks[at].first, blocks[at].last))
	}
	if len(r.repeated) > 0 {
		r.log.Info(fmt.Sprintf(`%s: skipped the rows that repeat the header, such as row %d; to keep them, set repeatedHeaders = "keep"`, r.name, r.repeated[0]))
	}
}

// checkUnnamed refuses a header that was only guessed, if the columns that it leaves without a name speak against it.
func (r *reader) checkUnnamed() error {
	var unnamed []cell.Unnamed
	for at, holdsText := range r.unnamed {
		named := func(name string) bool { return name != "" }
		unnamed = append(unnamed, cell.Unnamed{HoldsText: holdsText, Trails: !slices.ContainsFunc(r.header[at:], named)})
	}
	if !cell.BeliesHeader(unnamed) {
		return nil
	}
	first := place{row: r.Range.first.row, column: r.left}
	return r.failf(first, "this row leaves %d columns without a name, so it may not be the header; "+
		"set range to the header's first cell, even if that is %q, headerRows if it takes several, or header = false", len(unnamed), first.String())
}

// release uses the held rows that cannot be part of the footer.
func (r *reader) release() error {
	if len(r.held) == 0 {
		return nil
	}
	last := r.held[len(r.held)-1].number - r.Layout.FooterLines()
	count, _ := slices.BinarySearchFunc(r.held, last+1, func(r row, number int) int { return r.number - number })
	rows := r.held[:count]
	r.held = r.held[count:]
	if !r.started {
		var err error
		if rows, err = r.start(rows); err != nil {
			return err
		}
	}
	for _, row := range rows {
		if err := r.take(row); err != nil {
			return err
		}
	}
	return nil
}

// widen names that many columns. Those past the header's last are named by position, so earlier names stay.
func (r *reader) widen(width int) {
	r.header = append(r.header, make([]string, width-len(r.header))...)
	r.columns = cells.Names(r.header)
	r.types = r.rules.TypesOf(r.columns)
}

func (r *reader) add(row row) error {
	// In a table of one column, an empty row is a null.
	for ; len(r.columns) == 1 && r.latest+1 < row.number; r.latest++ {
		if _, repeated := slices.BinarySearch(r.repeated, r.latest+1); repeated {
			continue
		}
		if err := r.endRow(r.latest + 1); err != nil {
			return err
		}
	}
	r.latest = row.number
	for _, e := range slices.Backward(row.entries) {
		at := e.column - r.left
		switch outside := at < 0 || at >= len(r.columns); {
		case outside && !e.isFilled():
			continue
		case at < 0:
			return r.failf(e.place, "the value is left of the table; remove it, or set range")
		case outside:
			r.widen(at + 1)
		}
		value, err := convertCell(&r.rules, e.value, r.columns[at].Name, r.types[at])
		if e.flaw != 0 && (e.flaw != showsError || err != nil || (!value.IsNull() && r.types[at] != table.Text)) {
			return r.flawed(e)
		} else if err != nil {
			return r.failf(e.place, "%v", err)
		}
		if r.unnamed != nil && r.header[at] == "" && e.isFilled() {
			r.unnamed[at] = r.unnamed[at] || e.value.Type() == table.Text
		}
		if note, ok := r.notes[e.place]; ok {
			noted := *cmp.Or(e.style, &table.Style{})
			noted.Note, e.style = note, &noted
		}
		r.batches.set(at, value, e.style)
		r.sums.Add(at, e.text())
	}
	r.sums.EndRow()
	return r.endRow(row.number)
}

func (r *reader) endRow(number int) error {
	if r.Cite != nil {
		r.Cite(r.sheet, number)
	}
	return r.batches.endRow(r.columns)
}

func (r *reader) flawed(e entry) error {
	switch e.flaw {
	case showsError:
		return r.failf(e.place, "it shows the error %s; correct it, or set nulls = [%[1]q]", e.value.Text())
	case notComputed:
		return r.failf(e.place, "its formula has no saved result; open the workbook in a spreadsheet and save it again")
	}
	return r.failf(e.place, "%s", input.LongCell(0).Message)
}

func (r *reader) failf(at place, format string, args ...any) error {
	failure := sdk.Failf("badInput", "%s, sheet %q, cell %s: %s", r.name, r.sheet, at, fmt.Sprintf(format, args...))
	failure.Fields = table.Record{
		{Name: "file", Value: table.TextValue(r.name)}, {Name: "sheet", Value: table.TextValue(r.sheet)}, {Name: "cell", Value: table.TextValue(at.String())},
	}
	return failure
}
