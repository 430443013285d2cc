package ops

import (
	"context"
	"errors"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

type formulaNode struct {
	Formula string `required:"true" code:"formula" help:"The statements to run."`

	replayed bool
}

func (f *formulaNode) check(info sdk.Info) (*formula.Program, []sdk.Problem) {
	if f.replayed {
		return formula.CheckRecorded(f.Formula, info)
	}
	return formula.Check(f.Formula, info)
}

func (f *formulaNode) Check(info sdk.Info) []sdk.Problem {
	_, problems := f.check(info)
	return problemsIn(problems, "formula")
}

func (f *formulaNode) GivesRows(info sdk.Info) bool {
	program, _ := f.check(info)
	return info.HasRows || program.AppendsRows()
}

func (f *formulaNode) Run(ctx context.Context, op sdk.Op) error {
	program, problems := f.check(op.Info())
	if program == nil {
		return errors.New(problems[0].Message)
	}
	return failureIn(program.Run(ctx, op), "formula")
}

// problemsIn and failureIn say which setting a formula's positions belong to.

func problemsIn(problems []sdk.Problem, setting ...string) []sdk.Problem {
	for i := range problems {
		problems[i].Setting = setting
	}
	return problems
}

func failureIn(err error, setting ...string) error {
	if failure, ok := errors.AsType[*sdk.Failure](err); ok {
		placed := *failure
		placed.Setting = setting
		return &placed
	}
	return err
}

// passThrough is the native operation of a node that has none.
type passThrough struct{}

func (*passThrough) GivesRows(info sdk.Info) bool { return info.HasRows }

func (*passThrough) Run(ctx context.Context, op sdk.Op) error {
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	out, err := op.Output(sdk.Out, rows.Schema())
	if err != nil {
		return err
	}
	return table.Each(rows, out.Write)
}
