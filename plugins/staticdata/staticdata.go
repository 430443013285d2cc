// Package staticdata is the static-data node: a small table that is written in the workflow itself.
package staticdata

import (
	"context"
	"log/slog"
	"strings"

	"github.com/weft/weft/plugins/internal/cell"
	"github.com/weft/weft/plugins/internal/csv"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "static-data", Role: sdk.Source, Help: "Gives a table that is written in the workflow.",
		Example: sdk.Example{Settings: `rows = [{ name = "Ines", age = 41 }]`},
	})
}

type settings struct {
	Rows *[]table.Record `help:"The rows, each a table of values. Columns are ordered by first appearance."`
	CSV  *string         `name:"csv" help:"The table as CSV, typed as load-file would type it."`
}

func (s *settings) Check(sdk.Info) []sdk.Problem {
	switch {
	case s.Rows != nil && s.CSV != nil:
		return []sdk.Problem{{Place: sdk.At("csv"), Message: "rows and csv are both given", Hint: "keep one of them"}}
	case s.Rows == nil && s.CSV == nil:
		return []sdk.Problem{{Message: "static-data needs rows or csv", Hint: `such as rows = [{ code = "A" }]`}}
	case s.CSV != nil:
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
	var rows sdk.Collector
	defer rows.Close()
	for _, row := range *s.Rows {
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
	file := csv.File{Source: input.Text("csv", *s.CSV), Dialect: csv.Dialect{Delimiter: ','}}
	// There is no delimiter setting here, so a header without commas may choose another.
	header, _, _ := strings.Cut(strings.TrimSpace(*s.CSV), "\n")
	if at := strings.IndexAny(header, ";\t|"); at >= 0 && !strings.ContainsAny(header, `,"`) {
		file.Delimiter = header[at]
	}
	return csv.Survey(ctx, []csv.File{file}, cell.Rules{}, log)
}
