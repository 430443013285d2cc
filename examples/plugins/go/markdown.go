package main

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var markdownType = sdk.Define[markdown](sdk.Spec{
	Type: "write-markdown", Role: sdk.Sink, Help: "Writes the rows as a Markdown table, and replaces the file in one step.",
	Example: sdk.Example{Settings: `path = "out/report.md"`},
})

type markdown struct {
	Path string `required:"true" help:"The file."`
}

func (m *markdown) Run(ctx context.Context, op sdk.Op) error {
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	return sdk.ReplaceFile(ctx, op, m.Path, func(out io.Writer) (int64, error) {
		writeLine(out, rows.Schema().Names())
		writeLine(out, slices.Repeat([]string{"---"}, len(rows.Schema())))
		return table.EachRecord(rows, func(record table.Record) error {
			cells := make([]string, len(record))
			for i, cell := range record {
				cells[i] = cell.Value.String()
			}
			writeLine(out, cells)
			return nil
		})
	})
}

var markup, lineBreak = regexp.MustCompile("[\\\\|*_`~<&\\[]"), regexp.MustCompile(`\r\n?|\n`)

// writeLine leaves a failed write to ReplaceFile, which then does not commit.
func writeLine(out io.Writer, cells []string) {
	for i, cell := range cells {
		cells[i] = lineBreak.ReplaceAllString(markup.ReplaceAllString(cell, `\$0`), "<br>")
	}
	fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
}
