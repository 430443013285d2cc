// Package staticdata is the static-data node: a small table that is written in the workflow itself.
package staticdata

import (
	"context"
	"log/slog"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/format/csv"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "static-data", Role: sdk.Source, KnowsDatetime: true, Describes: true, Help: "Gives a table that is written in the workflow.",
		Example: sdk.Example{Settings: `rows = [{ name = "Ines", age = 41 }]`},
	})
}

type settings struct {
	Rows      *[]table.Record `help:"The rows, each a table of values. Columns are ordered by first appearance."`
	Columns   []column        `help:"The columns of rows, in order, for those that are empty or whose texts are to be read as another type."`
	CSV       *string         `name:"csv" help:"The table as CSV, typed as load-file would type it."`
	Delimiter string          `help:"The character between the fields of csv. By default it is detected."`
	cell.Notation
}

func (s *settings) Check(sdk.Info) []sdk.Problem {
	switch _, problems := s.Rules(); {
	case problems != nil:
		return problems
	case s.Rows != nil && (s.Delimiter != "" || s.Notation != cell.Notation{}):
		return []sdk.Problem{{Place: sdk.At("rows"), Message: "delimiter, decimalMark, thousandsMark and dateFormat apply only to csv", Hint: "remove them"}}
	case s.Rows != nil && s.CSV != nil:
		return []sdk.Problem{{Place: sdk.At("csv"), Message: "rows and csv are both given", Hint: "keep one of them"}}
	case s.Rows == nil && s.CSV == nil:
		return []sdk.Problem{{Message: "static-data needs rows or csv", Hint: `such as rows = [{ code = "A" }]`}}
	case s.Rows != nil:
		if _, _, problem := s.declared(); problem != nil {
			return []sdk.Problem{*problem}
		}
	case s.Columns != nil:
		return []sdk.Problem{{Place: sdk.At("columns"), Message: "columns applies only to rows", Hint: "csv names its own in its first line"}}
	default:
		if _, err := s.survey(context.Background(), slog.New(slog.DiscardHandler)); err != nil {
			return []sdk.Problem{{Place: sdk.At("csv"), Message: err.Error()}}
		}
	}
	return nil
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	if s.CSV != nil {
		return s.emitCSV(ctx, op)
	}
	if s.Rows == nil {
		return sdk.Failf("badInput", "static-data needs rows or csv")
	}
	schema, records, problem := s.declared()
	if problem != nil {
		return sdk.Failf("badInput", "%s", problem.Message)
	}
	var rows sdk.Collector
	defer rows.Close()
	if schema != nil {
		rows.Declare(schema)
	}
	for _, row := range records {
		if err := rows.Add(row); err != nil {
			return err
		}
	}
	return rows.Emit(ctx, op, sdk.Out)
}

func (s *settings) emitCSV(ctx context.Context, op sdk.Op) error {
	rows, err := s.survey(ctx, op.Log())
	if err != nil {
		return err
	}
	out, err := op.Output(sdk.Out, rows.Schema())
	if err != nil {
		return err
	}
	return rows.Read(ctx, func(_ int, batch *table.Batch) error { return out.Write(batch) })
}

func (s *settings) survey(ctx context.Context, log *slog.Logger) (*csv.Table, error) {
	rules, _ := s.Rules()
	file := csv.File{Source: input.Text("csv", *s.CSV)}
	if s.Delimiter != "" {
		var err error
		if file.Delimiter, err = csv.ParseDelimiter(s.Delimiter); err != nil {
			return nil, err
		}
	}
	return csv.Survey(ctx, []csv.File{file}, rules, log)
}
