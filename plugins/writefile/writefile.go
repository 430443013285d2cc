// Package writefile is the write-file node: it stages its rows in a file's format, and replaces its target in one step
// once the run allows.
package writefile

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/weft/weft/plugins/internal/csv"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/jsonrows"
	"github.com/weft/weft/plugins/internal/parquet"
	"github.com/weft/weft/plugins/internal/s3"
	"github.com/weft/weft/plugins/internal/xlsx"
	"github.com/weft/weft/sdk"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "write-file", Role: sdk.Sink,
		// Both are for sheets. Without that setting, Check asks for rows.
		ReadsTables: true, RowsOptional: true,
		Help:    "Writes the rows to a CSV, TSV, JSON, JSONL, xlsx or Parquet file, which it replaces in one step.",
		Example: sdk.Example{Settings: `path = "out/people.csv"`},
	})
}

type settings struct {
	Path string `help:"The file, from the workflow's folder or at s3://bucket/. Missing folders are made. Text is compressed if it ends in .gz or .zst." required:"true"`
	format.Settings
	SpreadsheetSafe bool         `help:"In CSV and TSV, put ' before a text that a spreadsheet would run as a formula." default:"true"`
	Sheet           string       `help:"The name of a workbook's only sheet. By default Sheet1."`
	Sheets          []string     `help:"The handles of wires to write to a workbook, each as a sheet of that name."`
	S3              *s3.Settings `name:"s3" help:"The server and the key for an s3:// path."`
}

func (s *settings) Check(info sdk.Info) []sdk.Problem {
	choice, problem := s.choose()
	var problems []sdk.Problem
	for _, found := range []*sdk.Problem{problem, s.checkWires(info, choice)} {
		if found != nil {
			problems = append(problems, *found)
		}
	}
	return problems
}

func (s *settings) choose() (format.Choice, *sdk.Problem) {
	if s.Path == "" || os.IsPathSeparator(s.Path[len(s.Path)-1]) {
		return format.Choice{}, &sdk.Problem{Place: sdk.At("path"), Message: "path names no file", Hint: `give one such as "out/report.csv"`}
	}
	choice, problem := s.Choose(s.Path)
	if choice.Format == format.XLS {
		return choice, &sdk.Problem{Place: sdk.At("path"), Message: "writing .xls files is not supported", Hint: "use .xlsx"}
	}
	return choice, cmp.Or(problem, s.checkSheets(choice), s.S3.Check(s.Path))
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	choice, problem := s.choose()
	if problem != nil {
		return format.Failure(problem)
	}
	sheets, err := s.open(ctx, op)
	if err != nil {
		return err
	}
	replace := sdk.ReplaceFile
	if s3.IsPath(s.Path) {
		replace = s.S3.Replace
	}
	return replace(ctx, op, s.Path, func(out io.Writer) (int64, error) {
		if choice.Compression == "" {
			return s.write(ctx, op, out, sheets, choice)
		}
		packed, err := pack(out, choice.Compression)
		if err != nil {
			return 0, err
		}
		rows, err := s.write(ctx, op, packed, sheets, choice)
		return rows, cmp.Or(err, packed.Close())
	})
}

func pack(out io.Writer, compression string) (io.WriteCloser, error) {
	if compression == input.Gzip {
		return gzip.NewWriter(out), nil
	}
	// Without a frame, a table with no rows would not be a zstd file.
	return zstd.NewWriter(out, zstd.WithZeroFrames(true))
}

func (s *settings) write(ctx context.Context, op sdk.Op, out io.Writer, sheets []xlsx.Sheet, choice format.Choice) (int64, error) {
	rows := sheets[0].Rows
	switch choice.Format {
	case format.XLSX:
		return xlsx.Write(ctx, out, sheets)
	case format.Parquet:
		return parquet.Write(ctx, out, rows)
	case format.JSON:
		return jsonrows.WriteList(ctx, out, rows)
	case format.JSONL:
		return jsonrows.WriteLines(ctx, out, rows)
	}
	options := csv.Options{Delimiter: cmp.Or(choice.Dialect.Delimiter, choice.Dialect.Usual), SpreadsheetSafe: s.SpreadsheetSafe}
	return csv.Write(ctx, out, rows, options, op.Log())
}
