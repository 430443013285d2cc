package fixed

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
)

type numberedLine struct {
	number int64
	text   string
}

// eachLine gives the lines that are neither blank nor skipped.
func (f File) eachLine(ctx context.Context, give func(number int64, line string) error) error {
	opened, err := f.Open()
	if err != nil {
		return err
	}
	defer opened.Close()
	checked, err := input.Begin(opened)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(filling{checked})
	lines.Buffer(make([]byte, 64<<10), input.MaxCellBytes)
	lines.Split(scanLines)
	var held []numberedLine // those that may be the footer
	number, isEmpty := int64(0), true
	for lines.Scan() {
		// A form feed starts a printed page, and DOS ends a file with 0x1A.
		line := strings.TrimPrefix(strings.TrimSuffix(lines.Text(), "\x1a"), "\f")
		number++
		if strings.TrimSpace(line) == "" {
			continue
		}
		isEmpty = false
		if f.SkipRows != nil && number <= int64(*f.SkipRows) {
			continue
		}
		held = append(held, numberedLine{number, line})
		for ; len(held) > 0 && held[0].number <= number-int64(f.SkipFooter); held = held[1:] {
			if err := give(held[0].number, held[0].text); err != nil || ctx.Err() != nil {
				return cmp.Or(lines.Err(), err, ctx.Err()) // a failed read cuts its line short
			}
		}
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return f.FailAt(number+1, fmt.Sprintf("the line is over the limit of %d MB", input.MaxCellBytes/1_000_000))
	case lines.Err() == nil && isEmpty:
		return sdk.Failf("badInput", "%s is empty, so it is not a table", f.Name)
	}
	return lines.Err()
}

// scanLines takes a lone \r as a line end too.
func scanLines(data []byte, ended bool) (advance int, line []byte, _ error) {
	switch at := bytes.IndexAny(data, "\r\n"); {
	case at < 0 || (at == len(data)-1 && !ended) || bytes.HasPrefix(data[at:], []byte("\r\n")) || data[at] == '\n':
		return bufio.ScanLines(data, ended)
	default:
		return at + 1, data[:at], nil
	}
}

// filling reads whole buffers, since a scanner searches a long line anew after each read.
type filling struct{ text io.Reader }

func (f filling) Read(buffer []byte) (int, error) {
	filled, ended, err := input.Fill(buffer[:0], f.text, len(buffer))
	if ended {
		err = io.EOF
	}
	return len(filled), err
}
