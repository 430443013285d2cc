// Package writefile is the write-file node: it stages its rows as CSV, TSV, JSON or JSONL, and replaces its target
// in one step once the run allows.
package writefile

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/weft/weft/plugins/internal/csv"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/plugins/internal/jsonrows"
	"github.com/weft/weft/plugins/internal/stage"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "write-file", Role: sdk.Sink,
		Help: "Writes the rows to a CSV, TSV, JSON or JSONL file, which it replaces in one step.",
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
	staged, err := stage.Create(op.Info().Path(s.Path))
	if err != nil {
		return s.failure(err)
	}
	defer staged.Discard()
	// The buffer gathers small batches. Large ones pass it by.
	out := bufio.NewWriterSize(writerFunc(func(text []byte) (int, error) {
		n, err := staged.Write(text)
		return n, s.failure(err)
	}), 16<<10)
	count, err := s.write(ctx, op, out, rows, choice)
	if err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if err := staged.Sync(); err != nil {
		return s.failure(err)
	}
	if err := op.Permit(ctx, sdk.Repeatable); err != nil {
		return err
	}
	if err := staged.Commit(); err != nil {
		return s.failure(err)
	}
	if err := staged.SyncFolders(); err != nil {
		op.Log().Warn(s.Path+" is written, but a power cut could still undo that", "error", err)
	}
	return sdk.WriteReceipt(op, count, s.Path)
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

// failure words an error of the file system, without the staged file's name. It keeps nil.
func (s *settings) failure(err error) error {
	if err == nil {
		return nil
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	} else if onLink, ok := errors.AsType[*os.LinkError](err); ok {
		err = onLink.Err
	}
	failure := sdk.Failf("io", "cannot write %s: %v", s.Path, err)
	failure.Place = sdk.At("path")
	return failure
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(text []byte) (int, error) { return write(text) }
