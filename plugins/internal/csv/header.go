package csv

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"

	"github.com/weft/weft/plugins/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
)

// headerBytes is the size of the chunks in which the first lines are read.
const headerBytes = 32 << 10

// readHeader finds the names of the columns, and where the rows start and end.
func (f *file) readHeader(ctx context.Context, ch *chunk, log *slog.Logger) error {
	if f.SkipFooter > 0 {
		if err := f.findFooter(ctx); err != nil {
			return err
		}
	}
	start, err := f.detect(ctx, log)
	if err != nil {
		return err
	}
	text, err := f.openAt(start)
	if err != nil {
		return err
	}
	defer text.Close()
	first, end, err := firstRow(newCutter(text, start, f.Delimiter, headerBytes), ch)
	switch {
	case errors.Is(err, io.EOF) && f.footer > 0 && !f.NoHeader:
		return f.footerTooLong()
	case errors.Is(err, io.EOF):
		return sdk.Failf("badInput", "%s is empty, so it is not a table; one with no rows still has its header", f.Name)
	case err != nil:
		return err
	}
	fields := make([]string, end-first)
	if f.NoHeader {
		f.body, f.named = ch.offsetOf(first), 1
	} else if err := f.readNames(ch, first, fields); err != nil {
		return err
	}
	f.columns, f.width = cell.Names(fields), len(fields)
	return nil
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
			if !ch.onlyDelimiters(first, end) && (end-first > 1 || len(bytes.Trim(ch.field(first), " \t")) > 0) {
				return first, end, nil
			}
			first = end
		}
	}
}

func (f *file) readNames(ch *chunk, first int32, names []string) error {
	end := first + int32(len(names))
	written := ch.text[ch.bounds[first]+1 : ch.bounds[end]]
	if at := input.FirstInvalid(written); at >= 0 {
		return input.NotUTF8(ch.offsetOf(first)+int64(at), written[at])
	}
	f.header = ch.offsetOf(first)
	if f.body = ch.offsetOf(end); bytes.HasPrefix(ch.text[ch.bounds[end]:], []byte("\r\n")) {
		f.body++
	}
	for i := range names {
		name := string(ch.field(first + int32(i)))
		if strings.HasPrefix(name, `"`) {
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
		if names[i] = name; name != "" {
			f.named = i + 1
		} else {
			f.unnamed = append(f.unnamed, i)
		}
	}
	return nil
}

// checkUnnamed refuses a header that was only guessed, if the columns that it leaves without a name speak against it.
func (f *file) checkUnnamed() error {
	var unnamed []cell.Unnamed
	for _, at := range f.unnamed {
		if f.kinds[at]&^cell.Empty != 0 {
			unnamed = append(unnamed, cell.Unnamed{HoldsText: f.kinds[at]&cell.Text != 0, Trails: at >= f.named})
		}
	}
	if f.SkipRows != nil || !cell.BeliesHeader(unnamed) {
		return nil
	}
	return input.Faultf(f.header, "this line leaves %d columns without a name, so it may not be the header; "+
		"set skipRows to the number of lines above the header, even if that is 0, or header = false", len(unnamed))
}
