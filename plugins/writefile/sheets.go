package writefile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/plugins/internal/format/xlsx"
	"github.com/weft/weft/sdk"
)

// checkWires refuses a node that would never have rows, or would ignore those of its merge.
func (s *settings) checkWires(info sdk.Info, choice format.Choice) *sdk.Problem {
	for i, handle := range s.Sheets {
		if !slices.Contains(info.Handles(), handle) {
			return &sdk.Problem{
				Place: sdk.At("sheets", strconv.Itoa(i)), Message: fmt.Sprintf("node %q has no table %q", info.Node, handle),
				Hint: suggest.Hint(handle, "its tables", info.Handles()),
			}
		}
	}
	data := slices.DeleteFunc(slices.Clone(info.Wires), func(w sdk.Wire) bool { return w.Control })
	switch {
	case len(s.Sheets) > 0 && info.HasRows && info.RowsHandle == "" && len(data) > 0:
		return &sdk.Problem{Place: sdk.At("sheets"), Message: "sheets writes the wires as they are, so the merge would be ignored", Hint: "move it to a node before this one"}
	case len(s.Sheets) > 0 || info.HasRows:
		return nil
	case len(data) < 2:
		return &sdk.Problem{Message: fmt.Sprintf("node %q has no wire, so it would never have any rows", info.Node), Hint: `give it one with from = "NODE"`}
	}
	hint := fmt.Sprintf(`build its rows with merge = 'appendRows(inputs().prop(%q))', or stack the wires in a union node first`, data[0].Handle)
	if choice.Format != nil && choice.Name == "xlsx" {
		hint += fmt.Sprintf("; for a sheet each, set sheets = [%q, %q]", data[0].Handle, data[1].Handle)
	}
	return &sdk.Problem{Message: fmt.Sprintf("node %q has several wires, so it starts with no rows and would never have any", info.Node), Hint: hint}
}

// Needs leaves the wires unopened unless they are sheets, so that a merge slot reads only the columns that it wants.
func (s *settings) Needs(sdk.Info) sdk.Needs {
	needs := sdk.Needs{Tables: map[string]sdk.Wanted{}}
	for _, handle := range s.Sheets {
		needs.Tables[handle] = sdk.Wanted{}
	}
	return needs
}

// open returns the tables to write: those that sheets names, or else the row set.
func (s *settings) open(ctx context.Context, op sdk.Op) ([]xlsx.Sheet, error) {
	if len(s.Sheets) == 0 {
		op.ReleaseTables()
		rows, err := op.Rows(ctx)
		return []xlsx.Sheet{{Name: cmp.Or(s.Sheet, "Sheet1"), Rows: rows}}, err
	}
	defer op.ReleaseTables()
	sheets := make([]xlsx.Sheet, len(s.Sheets))
	for i, handle := range s.Sheets {
		rows, err := op.Table(ctx, handle)
		if err != nil {
			return nil, err
		}
		sheets[i] = xlsx.Sheet{Name: handle, Rows: rows}
	}
	return sheets, nil
}
