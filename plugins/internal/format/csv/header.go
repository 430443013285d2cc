package csv

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/cells"
)

// headerBytes is the size of the chunks in which the first lines are read.
const headerBytes = 32 << 10

// readHeader finds the names of the columns, and where the rows start and end.
func (f *file) readHeader(ctx context.Context, ch *chunk) error {
	if f.Layout.FooterLines() > 0 {
		if err := f.findFooter(ctx); err != nil {
			return err
		}
	}
	hasFooter := f.footer > 0
	start, err := f.detect(ctx)
	if err != nil {
		return err
	}
	header := f.sample.header
	f.body = start
	var rows [][]string
	for i := range max(header.End()-header.Titles, 1) {
		offset, fields, err := f.takeRow(ch)
		switch {
		case errors.Is(err, io.EOF) && hasFooter && header.Rows > 0:
			return f.footerTooLong(start)
		case errors.Is(err, io.EOF) && i > 0:
			return input.Faultf(f.header, "the file ends within the header; lower headerRows")
		case errors.Is(err, io.EOF):
			return sdk.Failf("badInput", "%s is empty, so it is not a table; one with no rows still has its header", f.Name)
		case err != nil:
			return err
		case i == 0:
			f.header = offset
		}
		rows = append(rows, fields)
	}
	if header.Rows == 0 {
		f.body, f.named = f.header, 1
		f.setNames(make([]string, f.widthWithoutHeader(len(rows[0]))))
		f.unnamed = nil
	} else {
		f.setNames(layout.Names(rows[:header.Rows]))
	}
	f.repeats = newRepeats(f.Layout.Repeats(header, plainRows(f.sample.rows)), rows, f.width)
	return nil
}

// widthWithoutHeader is that of the first row, unless it may be one of the short ones.
func (f *file) widthWithoutHeader(width int) int {
	for _, row := range f.sample.body() {
		if f.pads() {
			width = max(width, len(row.Cells))
		}
	}
	return width
}

func (f *file) setNames(names []string) {
	f.named = max(f.named, layout.Row{Cells: names}.Extent())
	// The header alone may end in a delimiter.
	for _, row := range f.sample.body() {
		if fields := len(row.Cells); f.sample.header.Rows > 0 && fields >= max(f.named, 1) && fields < len(names) && !f.pads() && !row.broken {
			names = names[:fields]
		}
	}
	for at, name := range names {
		if name == "" {
			f.unnamed = append(f.unnamed, at)
		}
	}
	f.columns, f.width = cells.Names(names), len(names)
}

// takeRow returns the first row of the body that is not empty, and has the body start after it.
func (f *file) takeRow(ch *chunk) (offset int64, fields []string, err error) {
	text, err := f.openAt(f.body)
	if err != nil {
		return 0, nil, err
	}
	defer text.Close()
	first, end, err := firstRow(newCutter(text, f.body, f.Delimiter, headerBytes), ch)
	if err != nil {
		return 0, nil, err
	}
	written := ch.text[ch.bounds[first]+1 : ch.bounds[end]]
	if at := input.FirstInvalid(written); at >= 0 {
		return 0, nil, input.NotUTF8(ch.offsetOf(first)+int64(at), written[at])
	}
	f.body = ch.offsetOf(end)
	if bytes.HasPrefix(ch.text[ch.bounds[end]:], []byte("\r\n")) {
		f.body++
	}
	for k := first; k < end; k++ {
		field := string(ch.field(k))
		if strings.HasPrefix(field, `"`) {
			field = strings.ReplaceAll(field[1:len(field)-1], `""`, `"`)
		} else if isBlank(ch.field(k)) {
			field = ""
		}
		fields = append(fields, field)
	}
	return ch.offsetOf(first), fields, nil
}

// firstRow returns the fields of the first row that is not empty.
func firstRow(cut *cutter, ch *chunk) (first, end int32, err error) {
	for {
		if err := cut.next(ch); err != nil {
			return 0, 0, err
		}
		if fault := ch.findFields(); fault != nil {
			return 0, 0, fault
		}
		first = 0
		for _, end := range ch.rows {
			if end-first > input.MaxColumns {
				return 0, 0, input.ManyColumns(ch.offsetOf(first))
			}
			for k := first; k < end; k++ {
				if !isBlank(ch.field(k)) && (end-first == 1 || string(ch.field(k)) != `""`) {
					return first, end, nil
				}
			}
			first = end
		}
	}
}

// checkUnnamed refuses a header that was only guessed, if the columns that it leaves without a name speak against it.
func (f *file) checkUnnamed() error {
	var unnamed []cell.Unnamed
	for _, at := range f.unnamed {
		if f.kinds[at]&^cell.Empty != 0 {
			unnamed = append(unnamed, cell.Unnamed{HoldsText: f.kinds[at]&cell.Text != 0, Trails: at >= f.named})
		}
	}
	if f.Layout.SkipRows != nil || f.Layout.HeaderRows > 0 || !cell.BeliesHeader(unnamed) {
		return nil
	}
	return input.Faultf(f.header, "this line leaves %d columns without a name, so it may not be the header; "+
		"set skipRows to the number of lines above the header, even if that is 0, headerRows if it takes several, or header = false", len(unnamed))
}
