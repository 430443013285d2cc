package csv

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

// Options say how to write.
type Options struct {
	Delimiter byte
	// SpreadsheetSafe puts an apostrophe before a text that a spreadsheet would run as a formula.
	SpreadsheetSafe bool

	NoHeader, BOM, CRLF, DecimalComma bool
	Encoding                          encoding.Encoding // nil for UTF-8
	Dates                             *DateFormat       // nil for ISO 8601
}

func (o Options) lineEnd() string {
	if o.CRLF {
		return "\r\n"
	}
	return "\n"
}

// Write writes a header and the rows, and returns how many rows there were. A table with no columns gives no text.
func Write(ctx context.Context, out io.Writer, rows table.Reader, options Options, log *slog.Logger) (int64, error) {
	if err := options.Dates.check(rows.Schema()); err != nil {
		return 0, err
	}
	if options.Encoding != nil {
		out = &encoder{out: out, encoder: options.Encoding.NewEncoder()}
	}
	header, guarded := printHeader(rows.Schema(), options)
	if options.BOM {
		header = append([]byte(input.BOM), header...)
	}
	if _, err := out.Write(header); err != nil {
		return 0, err
	}
	w := &writer{out: out, lineEnd: options.lineEnd(), oneColumn: len(rows.Schema()) == 1}
	var printers []*printer
	count, err := inorder.Print(ctx, w, rows, func() func(*table.Batch) []byte {
		if len(rows.Schema()) == 0 {
			return func(*table.Batch) []byte { return nil }
		}
		p := &printer{Options: options, wary: w.oneColumn}
		printers = append(printers, p)
		return p.print
	})
	if err != nil {
		return 0, err
	}
	for _, p := range printers {
		guarded += p.guarded
	}
	if guarded > 0 {
		log.Info(fmt.Sprintf("spreadsheetSafe put ' before %d %s that a spreadsheet would run as a formula", guarded, plural(guarded, "cell")))
	}
	if w.heldBlank {
		// Readers drop the blank lines that end a file. Only the missing line end tells this null from empty text.
		null := `""`
		if typ := rows.Schema()[0].Type; typ != table.Text && typ != table.Null {
			null += w.lineEnd
		}
		_, err = io.WriteString(out, null)
	}
	return count, err
}

func plural(count int64, noun string) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

func printHeader(schema table.Schema, options Options) (line []byte, guarded int64) {
	if len(schema) == 0 || options.NoHeader {
		return nil, 0
	}
	names := make(table.Record, len(schema))
	for i, field := range schema {
		names[i].Value = table.TextValue(field.Name)
	}
	p := &printer{Options: options, wary: true}
	line = p.print(names.Batch())
	// Unquoted, these would be taken for signs of how the file was saved.
	if first := schema[0].Name; line[0] != '"' &&
		(strings.HasPrefix(first, input.BOM) || strings.HasPrefix(strings.ToLower(first), "sep=") || strings.TrimSpace(first) == "") {
		end := len(first) + int(p.columns[0].needs[0]/needsGuard&1)
		line = fmt.Appendf(nil, `"%s"%s`, line[:end], line[end:])
	}
	return line, p.guarded
}

// writer holds back a blank last line, which is the null of a table with one column.
type writer struct {
	out                  io.Writer
	lineEnd              string
	oneColumn, heldBlank bool
}

// Write takes whole lines.
func (w *writer) Write(lines []byte) (int, error) {
	if w.heldBlank {
		if _, err := io.WriteString(w.out, w.lineEnd); err != nil {
			return 0, err
		}
	}
	now, last := lines, len(lines)-len(w.lineEnd)
	if w.heldBlank = w.oneColumn && (last == 0 || lines[last-1] == '\n'); w.heldBlank {
		now = lines[:last]
	}
	_, err := w.out.Write(now)
	return len(lines), err
}
