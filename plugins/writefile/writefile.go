// Package writefile is the write-file node: it stages its rows in a file's format, and replaces its target in one step
// once the run allows.
package writefile

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return format.Offer(sdk.Define[settings](sdk.Spec{
		Type: "write-file", Role: sdk.Sink, Rehearses: true,
		// Both are for sheets. Without that setting, Check asks for rows.
		ReadsTables: true, RowsOptional: true,
		Help:    "Writes the rows to a CSV, TSV, JSON, JSONL, xlsx or Parquet file, which it replaces in one step, or to a file for each group.",
		Example: sdk.Example{Settings: `path = "out/people.csv"`},
	}))
}

type settings struct {
	Path string `help:"The file, from the workflow's folder or at s3:// or sftp://. Missing folders are made. Text is compressed if it ends in .gz or .zst." required:"true"`
	format.Writing
	SpreadsheetSafe bool     `help:"In CSV and TSV, put ' before a text that a spreadsheet would run as a formula." default:"true"`
	PartitionBy     []string `help:"Columns whose values each get a file, at the path with {column} filled in."`
	place.Settings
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

func (s *settings) Targets(info sdk.Info) []sdk.Target {
	target := s.Target(info, s.Path, sdk.Replaces)
	target.IsGlob = len(s.PartitionBy) > 0
	return []sdk.Target{target}
}

func (s *settings) choose() (format.Choice, *sdk.Problem) {
	if s.Path == "" || os.IsPathSeparator(s.Path[len(s.Path)-1]) {
		return format.Choice{}, &sdk.Problem{Place: sdk.At("path"), Message: "path names no file", Hint: `give one such as "out/report.csv"`}
	}
	if place.IsWeb(s.Path) {
		return format.Choice{}, &sdk.Problem{Place: sdk.At("path"), Message: "a file cannot be written to the web", Hint: "to send rows to an API, use an http node"}
	}
	choice, problem := s.Choose(s.Path)
	return choice, cmp.Or(problem, s.checkPartitions(), s.Settings.Check(s.Path))
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	choice, problem := s.choose()
	if problem != nil {
		return format.Failure(problem)
	}
	job := format.Job{Writing: &s.Writing, Choice: choice, SpreadsheetSafe: s.SpreadsheetSafe, Log: op.Log()}
	var err error
	if job.Tables, err = s.open(ctx, op); err != nil {
		return err
	}
	if op.Info().Rehearsing {
		_, err := s.stageAll(ctx, nowhere{}, job)
		return err
	}
	where, err := s.Open(ctx, op.Info().Dir, s.Path)
	if err != nil {
		return err
	}
	defer where.Close()
	staged := where.(place.Writable).Stage()
	defer staged.Discard()
	receipt, err := s.stageAll(ctx, staged, job)
	if err != nil {
		return err
	}
	if err := op.Permit(ctx, sdk.Repeatable); err != nil {
		return err
	}
	if err := staged.Commit(ctx); err != nil {
		return err
	}
	return sdk.WriteBatch(op, sdk.Out, receipt)
}

// stageAll returns the receipt.
func (s *settings) stageAll(ctx context.Context, staged place.Staging, job format.Job) (*table.Batch, error) {
	if len(s.PartitionBy) > 0 {
		return s.stageGroups(ctx, staged, job)
	}
	rows, err := stage(ctx, staged, s.Path, job)
	return table.Record{{Name: "rows", Value: table.IntValue(rows)}, {Name: "target", Value: table.TextValue(s.Path)}}.Batch(), err
}

// nowhere takes the files of a rehearsal.
type nowhere struct{ place.Staging }

func (nowhere) Add(_, _ string, write func(io.Writer) error) error { return write(io.Discard) }

func stage(ctx context.Context, staged place.Staging, path string, job format.Job) (rows int64, _ error) {
	err := staged.Add(path, job.ContentType(), func(out io.Writer) (err error) {
		rows, err = job.Write(ctx, out)
		return err
	})
	return rows, err
}
