package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// evalNode is the node that weft eval runs. Exactly one of its three forms of the formula is set.
type evalNode struct {
	source           string
	out              io.Writer
	constant, perRow *formula.Expression
	statements       *formula.Program
}

// compile prints what is wrong with the formula, and reports whether it can run.
func (n *evalNode) compile(info sdk.Info) bool {
	var problems []sdk.Problem
	if formula.HasStatement(n.source) {
		n.statements, problems = formula.Check(n.source, info)
	} else if n.constant, problems = formula.CheckConstant(n.source, info); n.constant == nil && info.HasRows {
		n.perRow, problems = formula.CheckExpression(n.source, info)
	}
	for _, problem := range problems {
		fmt.Fprintln(os.Stderr, workflow.Finding{Location: n.locate(problem.Place), Message: problem.Message, Hint: problem.Hint, Warning: problem.Warning})
	}
	return n.constant != nil || n.perRow != nil || n.statements != nil
}

func (n *evalNode) locate(place sdk.Place) workflow.Location {
	return workflow.LocateIn("formula", n.source, place)
}

func (n *evalNode) Run(ctx context.Context, op sdk.Op) error {
	out := bufio.NewWriter(n.out)
	err := n.print(ctx, op, out)
	if failure, ok := errors.AsType[*sdk.Failure](err); ok && failure.Length > 0 {
		return sdk.Failf(failure.Code, "%s", workflow.Finding{Location: n.locate(failure.Place), Message: failure.Message})
	}
	return errors.Join(err, out.Flush())
}

func (n *evalNode) print(ctx context.Context, op sdk.Op, out io.Writer) error {
	if n.statements != nil {
		return n.statements.Run(ctx, rowPrinter{op, out})
	}
	if n.constant != nil {
		value, err := n.constant.Value(ctx, op)
		if err != nil {
			return err
		}
		return printValues(out, table.Repeat(value, 1))
	}
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	bound, err := n.perRow.Bind(ctx, op, rows.Schema())
	if err != nil {
		return err
	}
	defer bound.Close()
	var before int64
	return table.Each(rows, func(batch *table.Batch) error {
		values, err := bound.Eval(batch, before)
		before += int64(batch.Len())
		if err != nil {
			return err
		}
		return printValues(out, values)
	})
}

func printValues(out io.Writer, values *table.Column) (err error) {
	for i := 0; i < values.Len() && err == nil; i++ {
		_, err = out.Write(append(values.Value(i).AppendJSON(nil), '\n'))
	}
	return err
}

// rowPrinter is an operation whose output is printed as JSON lines.
type rowPrinter struct {
	sdk.Op
	out io.Writer
}

func (p rowPrinter) Output(string, table.Schema) (table.Writer, error) { return p, nil }

func (p rowPrinter) Write(batch *table.Batch) error {
	var lines []byte
	for row := range batch.Len() {
		lines = append(lines, '{')
		for i, field := range batch.Schema() {
			if i > 0 {
				lines = append(lines, ',')
			}
			lines = batch.Column(i).Value(row).AppendJSON(append(table.TextValue(field.Name).AppendJSON(lines), ':'))
		}
		lines = append(lines, "}\n"...)
	}
	_, err := p.out.Write(lines)
	return err
}
