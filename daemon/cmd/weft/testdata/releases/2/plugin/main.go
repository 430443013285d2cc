// A plugin as it was written for this release.
package main

import (
	"context"
	"fmt"
	"io"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func main() {
	sdk.Serve(
		sdk.Define[tickets](sdk.Spec{Type: "tickets", Role: sdk.Source, Help: "Gives the next numbers."}),
		sdk.Define[doubled](sdk.Spec{Type: "doubled", Help: "Adds twice a column."}),
		sdk.Define[lines](sdk.Spec{Type: "lines", Role: sdk.Sink, Help: "Writes one column."}),
	)
}

type tickets struct {
	Count int64 `default:"2" min:"1" help:"How many."`
}

func (t *tickets) Run(ctx context.Context, op sdk.Op) error {
	var rows sdk.Collector
	defer rows.Close()
	last, _ := op.Info().State.Get("last")
	for n := range t.Count {
		if err := rows.Add(table.Record{{Name: "ticket", Value: table.IntValue(last.Int() + n + 1)}}); err != nil {
			return err
		}
	}
	if err := op.SaveState(table.Record{{Name: "last", Value: table.IntValue(last.Int() + t.Count)}}); err != nil {
		return err
	}
	return rows.Emit(ctx, op, sdk.Out)
}

type doubled struct {
	Column string `required:"true" help:"The column."`
}

func (d *doubled) Run(ctx context.Context, op sdk.Op) error {
	return sdk.EachRow(ctx, op, table.Schema{{Name: "twice", Type: table.Int}}, func(row *sdk.Row) error {
		row.Set("twice", table.IntValue(2*row.GetAs(d.Column, table.Int).Int()))
		return nil
	})
}

type lines struct {
	Path string `required:"true" help:"The file."`
}

func (l *lines) Run(ctx context.Context, op sdk.Op) error {
	return sdk.ReplaceFile(ctx, op, l.Path, func(file io.Writer) (int64, error) {
		rows, err := op.Rows(ctx)
		if err != nil {
			return 0, err
		}
		return table.EachRecord(rows, func(record table.Record) error {
			text, _ := record.Get("text")
			_, err := fmt.Fprintln(file, text)
			return err
		})
	})
}
