// Package writefile is the write-file node: it stages its rows as CSV, TSV, JSON or JSONL, and replaces its target
// in one step once the run allows.
package writefile

import (
	"context"
	"io"
	"os"

	"github.com/weft/weft/plugins/internal/csv"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/plugins/internal/jsonrows"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "write-file", Role: sdk.Sink,
		Help:    "Writes the rows to a CSV, TSV, JSON or JSONL file, which it replaces in one step.",
		Example: sdk.Example{Settings: `path = "out/people.csv"`},
	})
}

type settings struct {
	Path string `help:"The file, from the workflow's folder. Missing folders are made." required:"true"`
	format.Settings
	SpreadsheetSafe bool `help:"In CSV and TSV, put ' before a text that a spreadsheet would run as a formula." default:"true"`
}

func (s *settings) Check(sdk.Info) []sdk.Problem {
	if _, problem := s.choose(); problem != nil {
		return []sdk.Problem{*problem}
	}
	return nil
}

func (s *settings) choose() (format.Choice, *sdk.Problem) {
	if s.Path == "" || os.IsPathSeparator(s.Path[len(s.Path)-1]) {
		return format.Choice{}, &sdk.Problem{Place: sdk.At("path"), Message: "path names no file", Hint: `give one such as "out/report.csv"`}
	}
	return s.Choose(s.Path)
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	choice, problem := s.choose()
	if problem != nil {
		return format.Failure(problem)
	}
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	return sdk.ReplaceFile(ctx, op, s.Path, func(out io.Writer) (int64, error) { return s.write(ctx, op, out, rows, choice) })
}

func (s *settings) write(ctx context.Context, op sdk.Op, out io.Writer, rows table.Reader, choice format.Choice) (int64, error) {
	switch choice.Format {
	case format.JSON:
		return jsonrows.WriteList(ctx, out, rows)
	case format.JSONL:
		return jsonrows.WriteLines(ctx, out, rows)
	}
	return csv.Write(ctx, out, rows, csv.Options{Delimiter: choice.Dialect.Delimiter, SpreadsheetSafe: s.SpreadsheetSafe}, op.Log())
}
