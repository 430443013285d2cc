// Package exceptions is the node type "exceptions", which deals with the rows that have a warning or an error.
package exceptions

import (
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const rejectedPort = "rejected"

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[exceptions](sdk.Spec{
		Type: "exceptions", Ports: []string{rejectedPort}, Describes: true,
		Help: "Reads a wire that carries exceptions, and sets their rows aside or clears them.",
	})
}

type exceptions struct {
	Action string `default:"split" enum:"split,clear" help:"split sends rows with a warning or error to the port rejected; clear passes every row and clears their exceptions."`
}

func (e *exceptions) NeedsRows() bool { return e.Action == "split" }

func (*exceptions) Needs(info sdk.Info) sdk.Needs { return sdk.Needs{Rows: info.Wanted} }

func (e *exceptions) Run(ctx context.Context, op sdk.Op) error {
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	out, err := op.Output(sdk.Out, rows.Schema())
	if err != nil {
		return err
	}
	// Rows that were rejected before already have the two columns, which then take the new reasons.
	schema := slices.Clone(rows.Schema())
	var added [2]int
	for i, name := range []string{"_level", "_message"} {
		if added[i] = schema.Find(name); added[i] < 0 {
			added[i], schema = len(schema), append(schema, table.Field{Name: name})
		}
		schema[added[i]].Type, schema[added[i]].Unread = table.Text, table.Null
	}
	if op.Info().Describing && len(rows.Schema()) == 0 {
		schema = nil
	}
	rejected, err := op.Output(rejectedPort, schema)
	if err != nil {
		return err
	}
	return table.Each(rows, func(batch *table.Batch) error {
		if e.Action == "clear" || batch.Exceptions() == nil {
			return out.Write(batch.WithExceptions(nil))
		}
		kept, aside, levels, messages := split(batch)
		if err := out.Write(kept); err != nil {
			return err
		}
		columns := append(slices.Clone(aside.Columns()), nil, nil)[:len(schema)]
		columns[added[0]], columns[added[1]] = levels, messages
		return rejected.Write(aside.WithColumns(schema, columns).WithExceptions(nil))
	})
}

// split parts the rows with a warning or error from the rest, and gives each its worst level and its messages.
func split(batch *table.Batch) (kept, aside *table.Batch, levels, messages *table.Column) {
	var keptRows, asideRows []int32
	var reasons []string
	worstLevels, allMessages := table.NewBuilder(table.Text, 0), table.NewBuilder(table.Text, 0)
	for row, list := range batch.Exceptions() {
		worst := table.Info
		reasons = reasons[:0]
		for _, exception := range list {
			if exception.Level.Blocks() {
				worst, reasons = max(worst, exception.Level), append(reasons, exception.Message)
			}
		}
		if !worst.Blocks() {
			keptRows = append(keptRows, int32(row))
			continue
		}
		asideRows = append(asideRows, int32(row))
		worstLevels.Append(table.TextValue(worst.String()))
		allMessages.Append(table.TextValue(strings.Join(reasons, "; ")))
	}
	return batch.Take(keptRows), batch.Take(asideRows), worstLevels.Finish(), allMessages.Finish()
}
