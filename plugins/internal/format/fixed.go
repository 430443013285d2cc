package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

type width struct {
	Name  string `help:"The column's name. Without one, these characters are left out."`
	Width int    `help:"How many characters it takes." required:"true" min:"1"`
}

// fixedWidths is text in which each column takes the same characters of every line.
type fixedWidths struct{}

func (fixedWidths) isText() bool { return true }

func (fixedWidths) readsWith(r *Reading) ([]string, *sdk.Problem) {
	applying := []string{"widths", "skipRows", "skipFooter"}
	var columns table.Schema
	for i, w := range r.Widths {
		if w.Name != "" && columns.Find(w.Name) >= 0 {
			return applying, &sdk.Problem{Place: sdk.At("widths", strconv.Itoa(i)), Message: fmt.Sprintf("two columns are named %q", w.Name)}
		} else if w.Name != "" {
			columns = append(columns, table.Field{Name: w.Name})
		}
	}
	if len(columns) == 0 {
		return applying, &sdk.Problem{Place: sdk.At("format"), Message: "the format fixed needs widths", Hint: `such as widths = [{ name = "id", width = 4 }]`}
	}
	return applying, nil
}

func (fixedWidths) Read(ctx context.Context, l *Load) error {
	return l.readTranscribed(ctx, func(text input.Source, fresh func() *transcript) (columns table.Schema, _ error) {
		for _, w := range l.Widths {
			if w.Name != "" {
				columns = append(columns, table.Field{Name: w.Name})
			}
		}
		return columns, l.cutLines(ctx, text, fresh().add)
	})
}

type numberedLine struct {
	number int64
	text   string
}

func (r *Reading) cutLines(ctx context.Context, text input.Source, add func(line int64, cells []string) error) error {
	opened, err := text.Open()
	if err != nil {
		return err
	}
	defer opened.Close()
	checked, err := input.Begin(opened)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(checked)
	lines.Buffer(make([]byte, 64<<10), input.MaxCellBytes)
	lines.Split(scanLines)
	var held []numberedLine // those that may be the footer
	var cells []string
	number, isEmpty := int64(0), true
	for lines.Scan() {
		line := strings.TrimSuffix(lines.Text(), "\x1a")
		if number++; strings.TrimSpace(line) == "" {
			continue
		}
		if isEmpty = false; r.SkipRows != nil && number <= int64(*r.SkipRows) {
			continue
		}
		for held = append(held, numberedLine{number, line}); len(held) > 0 && held[0].number <= number-int64(r.FooterLines()); held = held[1:] {
			if cells, err = r.cut(held[0].text, cells[:0]); err != nil {
				return text.FailAt(held[0].number, err.Error())
			}
			if err := errors.Join(add(held[0].number, cells), ctx.Err()); err != nil {
				return err
			}
		}
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return text.FailAt(number+1, fmt.Sprintf("the line is over the limit of %d MB", input.MaxCellBytes/1_000_000))
	case lines.Err() == nil && isEmpty:
		return sdk.Failf("badInput", "%s is empty, so it is not a table", text.Name)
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

// cut lets a line end early, since editors drop the spaces at its end.
func (r *Reading) cut(line string, cells []string) ([]string, error) {
	if at := input.FirstInvalid([]byte(line)); at >= 0 {
		return nil, input.NotUTF8(0, line[at])
	}
	if strings.Contains(line, "\t") {
		return nil, errors.New("the line has a tab, whose width is anyone's guess; for a file with tabs between its fields, set format = \"tsv\"")
	}
	total := 0
	for _, w := range r.Widths {
		end := 0
		for n := 0; n < w.Width && end < len(line); n++ {
			_, size := utf8.DecodeRuneInString(line[end:])
			end += size
		}
		if w.Name != "" {
			cells = append(cells, strings.Trim(line[:end], " "))
		}
		line, total = line[end:], total+w.Width
	}
	if rest := strings.TrimSpace(line); rest != "" {
		return nil, fmt.Errorf("the line goes on with %.20q after the %d characters of widths; correct them, or add an entry without a name to leave the rest out", rest, total)
	}
	return cells, nil
}
