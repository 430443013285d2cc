// Package trigger is the trigger node: the rows that came with the run.
package trigger

import (
	"context"

	"github.com/weft/weft/plugins/internal/format/jsonrows"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "trigger", Role: sdk.Source, ReadsTrigger: true,
		Help: "Gives the rows that came with the run, such as a webhook's body.",
	})
}

type settings struct{}

func (*settings) Run(ctx context.Context, op sdk.Op) error {
	body := op.Info().Trigger
	if len(body) == 0 {
		return nil
	}
	var rows sdk.Collector
	defer rows.Close()
	records := jsonrows.File{Source: input.Text("the trigger's JSON", string(body))}
	if err := records.Read(ctx, nil, func(key string) jsonrows.Column { return jsonrows.Column{Name: key} }, rows.Add); err != nil {
		return err
	}
	return rows.Emit(ctx, op, sdk.Out)
}
