// Package formula checks and runs the formula language of merge slots, formula nodes and join keys.
//
// A formula goes through three steps. The checker finds what is wrong whatever the columns are. The binder resolves
// columns and types, and turns each expression into a tree of nodes and each statement into a stage of a pipeline.
// Nodes are then evaluated over frames, a whole column at a time.
//
// Each function and statement is declared once, in the file named for its group.
package formula

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Env is the part of [sdk.Op] that an expression needs.
type Env interface {
	Info() sdk.Info
	Table(ctx context.Context, handle string) (table.Reader, error)
}

// Program is a checked list of statements. It may be run any number of times, also at once.
type Program struct {
	source     string
	statements []*syntax.Node
	replays    bool
}

// Check parses statements, and finds every mistake that does not depend on the columns.
// A problem's offset and length are bytes of source. The Program is nil if there is any.
func Check(source string, info sdk.Info) (*Program, []sdk.Problem) { return check(source, info, false) }

// CheckRecorded is [Check] for the statements of a run that has happened. Neither it nor its Program refuses anything
// for being a likely mistake.
func CheckRecorded(source string, info sdk.Info) (*Program, []sdk.Problem) {
	return check(source, info, true)
}

func check(source string, info sdk.Info, replays bool) (*Program, []sdk.Problem) {
	statements, mistakes := syntax.Statements(source)
	c := newChecker(info, mistakes)
	c.replays = replays
	c.program(statements)
	if c.failed {
		return nil, c.sorted()
	}
	return &Program{source, statements, replays}, c.sorted()
}

// AppendsRows reports whether the program has an appendRows.
func (p *Program) AppendsRows() bool { return slices.ContainsFunc(p.statements, appendsRows) }

// Run applies the statements to op's row set, and writes the result to [sdk.Out].
// The formula's own errors are an [*sdk.Failure] with the code "formula" or "assert".
func (p *Program) Run(ctx context.Context, op sdk.Op) error {
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	b := newBinder(ctx, op, rows.Schema())
	defer b.held.release()
	b.op, b.text, b.strict = op, p.source, !p.replays
	b.isOpen = b.info.Describing && b.info.HasRows && b.anyName
	b.guesses = b.isOpen
	wanted, _ := p.usage(b.info)
	err = b.catch(func() {
		rows = b.pipeline(rows, p.statements, wanted)
		op.ReleaseTables()
		b.loadTables()
	})
	if b.info.Describing {
		columns, err := b.describe(err)
		if err == nil {
			_, err = op.Output(sdk.Out, columns)
		}
		return err
	} else if err != nil {
		return err
	}
	out, err := op.Output(sdk.Out, rows.Schema())
	if err != nil {
		return err
	}
	return writeEvenly(rows, out)
}

// Expression is a checked expression.
type Expression struct{ root *syntax.Node }

// CheckExpression is [Check] for an expression that gives a value for each row, such as a join key.
func CheckExpression(source string, info sdk.Info) (*Expression, []sdk.Problem) {
	return checkExpression(source, info, theRow, "this expression sees one row at a time")
}

// CheckConstant is [Check] for an expression that reads only parameters, dates and named tables.
func CheckConstant(source string, info sdk.Info) (*Expression, []sdk.Problem) {
	return checkExpression(source, info, 0, "this expression reads only parameters, dates and named tables")
}

func checkExpression(source string, info sdk.Info, sees scope, why string) (*Expression, []sdk.Problem) {
	root, mistakes := syntax.Expression(source)
	c := newChecker(info, mistakes)
	if c.sees, c.why = sees, why; root != nil {
		c.expression(root)
	}
	if c.failed {
		return nil, c.sorted()
	}
	return &Expression{root}, c.sorted()
}

// Bound is an expression that is ready for the batches of one schema.
type Bound struct {
	binder *binder
	root   *node
}

// Bind finds column and type errors, and reads the tables that the expression names.
// Evaluation stops once ctx has ended. Close the result when done.
func (e *Expression) Bind(ctx context.Context, env Env, schema table.Schema) (*Bound, error) {
	bound := &Bound{binder: newBinder(ctx, env, schema)}
	b := bound.binder
	b.whole, b.guesses = site{Span: e.root.Mark}, b.info.Describing && b.anyName
	if err := b.catch(func() {
		bound.root = (&call{binder: b, site: b.whole}).printable(b.expression(e.root))
		b.loadTables()
	}); err != nil {
		bound.Close()
		if _, sure := b.describe(err); sure == nil {
			return &Bound{b, literal(table.Value{})}, nil
		}
		return nil, err
	}
	return bound, nil
}

// Close lets go of the tables that the expression has read.
func (b *Bound) Close() { b.binder.held.release() }

// Value evaluates an expression from [CheckConstant].
func (e *Expression) Value(ctx context.Context, env Env) (table.Value, error) {
	bound, err := e.Bind(ctx, env, nil)
	if err != nil {
		return table.Value{}, err
	}
	defer bound.Close()
	values, err := bound.Eval(table.NewBatch(nil, nil, 1), noRow)
	if err != nil {
		return table.Value{}, err
	}
	return values.Value(0), nil
}

// Type returns the type of the values.
func (b *Bound) Type() table.Type { return b.root.typ }

// Eval returns a value for each row of batch, whose first is row firstRow of its table, counted from 0.
// Several goroutines may call it at once.
func (b *Bound) Eval(batch *table.Batch, firstRow int64) (values *table.Column, err error) {
	err = b.binder.catch(func() {
		e := evaluator{ctx: b.binder.ctx, whole: b.binder.whole}
		var parts []*table.Column
		for done, size := 0, 0; done < batch.Len(); {
			var part *table.Column
			done += e.piece(batch.Slice(done, batch.Len()), firstRow+int64(done), func(f *frame) { part = f.fill(f.eval(b.root)) })
			if size += part.Size(); size > maxRowBytes {
				panic(e.whole.failure(noRow, "its values for one batch of rows take more than 512 MiB"))
			}
			parts = append(parts, part)
		}
		values = table.ConcatColumns(b.root.typ, parts...)
	})
	return values, err
}

// ProblemsIn says which setting the positions of a formula's problems belong to.
func ProblemsIn(problems []sdk.Problem, setting ...string) []sdk.Problem {
	for i := range problems {
		problems[i].Setting = setting
	}
	return problems
}

// FailureIn is [ProblemsIn] for a failure. It returns any other error as it is.
func FailureIn(err error, setting ...string) error {
	if failure, ok := errors.AsType[*sdk.Failure](err); ok {
		placed := *failure
		placed.Setting = setting
		return &placed
	}
	return err
}
