// Package formula is the node type "formula", which is also every node's merge slot.
package formula

import (
	"context"
	"errors"

	language "github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[node](sdk.Spec{
		Type: "formula", ReadsTables: true, RowsOptional: true, Describes: true,
		Help:    "Runs formula statements on the row set.",
		Example: sdk.Example{Settings: `formula = 'filterRows(id > 1)'`},
	})
}

type node struct {
	Formula string `required:"true" code:"formula" help:"The statements to run."`
}

func (f *node) Check(info sdk.Info) []sdk.Problem {
	_, problems := language.Check(f.Formula, info)
	return language.ProblemsIn(problems, "formula")
}

func (f *node) GivesRows(info sdk.Info) bool {
	program, _ := language.Check(f.Formula, info)
	return info.HasRows || program.AppendsRows()
}

func (f *node) Needs(info sdk.Info) sdk.Needs {
	program, _ := language.CheckRecorded(f.Formula, info)
	if program == nil {
		return sdk.Needs{} // it will not run
	}
	return program.Needs(info)
}

func (f *node) Run(ctx context.Context, op sdk.Op) error {
	check := language.Check
	if lineage.IsReplay(ctx) {
		check = language.CheckRecorded
	}
	program, problems := check(f.Formula, op.Info())
	if program == nil {
		return errors.New(problems[0].Message)
	}
	return language.FailureIn(program.Run(ctx, op), "formula")
}
