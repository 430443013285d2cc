package csv

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/weft/weft/plugins/internal/input"
)

// section is a file's text from some offset up to its footer.
type section struct {
	io.Reader
	io.Closer
}

func (f *file) openAt(offset int64) (section, error) {
	text, err := f.Open()
	if err != nil {
		return section{}, err
	}
	// The header's line end is missing if the file ends there.
	if _, err := io.CopyN(io.Discard, text, offset); err != nil && !errors.Is(err, io.EOF) {
		text.Close()
		return section{}, err
	}
	if f.footer > 0 {
		return section{io.LimitReader(text, f.footer-offset), text}, nil
	}
	return section{text, text}, nil
}

// eachLine visits lines as an editor shows them, until visit returns false. Quotes mean nothing here, since what
// stands above and below a table need not be CSV.
func (f *file) eachLine(ctx context.Context, visit func(start int64, blank bool) bool) error {
	text, err := f.Open()
	if err != nil {
		return err
	}
	defer text.Close()
	var buffer []byte
	var offset, start int64
	blank, afterReturn := true, false
	for ended := false; !ended; offset += int64(len(buffer)) {
		if buffer, ended, err = input.Fill(buffer[:0], text, sampleBytes); err != nil {
			return err
		}
		for at, c := range buffer {
			switch {
			case c == '\n' && afterReturn:
				start++
			case c == '\n' || c == '\r':
				if !visit(start, blank) {
					return nil
				}
				start, blank = offset+int64(at)+1, true
			case blank:
				blank = c == ' ' || c == endOfFile || bytes.IndexByte([]byte(usualDelimiters), c) >= 0
			}
			afterReturn = c == '\r'
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if start < offset {
		visit(start, blank)
	}
	return nil
}

// afterLines returns the offset of the line after the first count.
func (f *file) afterLines(ctx context.Context, count int) (offset int64, err error) {
	seen := 0
	err = f.eachLine(ctx, func(start int64, _ bool) bool {
		offset, seen = start, seen+1
		return seen <= count
	})
	if err == nil && seen <= count {
		return 0, input.Faultf(offset, "the file ends here, so skipRows = %d leaves nothing; lower it", count)
	}
	return offset, err
}

// findFooter finds the last SkipFooter lines, not counting the blank ones that end the file.
func (f *file) findFooter(ctx context.Context) error {
	var latest []int64
	empty := true
	err := f.eachLine(ctx, func(start int64, blank bool) bool {
		if latest = append(latest, start); len(latest) > f.Layout.FooterLines() {
			latest = latest[1:]
		}
		if !blank {
			f.footer, empty = latest[0], false
		}
		return true
	})
	if err == nil && f.footer == 0 && !empty {
		return f.footerTooLong(0)
	}
	return err
}

func (f *file) footerTooLong(header int64) error {
	return input.Faultf(header, "skipFooter = %d reaches the header; lower it", f.Layout.FooterLines())
}
