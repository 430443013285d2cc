// Package formula checks and runs the formula language of merge slots, formula nodes and join keys.
package formula

import (
	"context"
	"errors"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Env is the part of [sdk.Op] that an expression needs.
type Env interface {
	Info() sdk.Info
	Table(ctx context.Context, handle string) (table.Reader, error)
}

// Program is a checked list of statements.
type Program struct{ statements []*syntax.Node }

// Expression is a checked expression.
type Expression struct{}

// Bound is an expression that is ready for the batches of one schema.
type Bound struct{}

var errNoEvaluator = errors.New("formulas cannot be evaluated yet")

func problems(errs []syntax.Error) (found []sdk.Problem) {
	for _, e := range errs {
		found = append(found, sdk.Problem{Place: sdk.Place{Offset: e.Start, Length: e.End - e.Start}, Message: e.Message, Hint: e.Hint})
	}
	return found
}

// Check parses statements.
func Check(source string, _ sdk.Info) (*Program, []sdk.Problem) {
	statements, errs := syntax.Statements(source)
	if errs != nil {
		return nil, problems(errs)
	}
	return &Program{statements}, nil
}

// CheckExpression parses an expression that is evaluated for each row.
func CheckExpression(source string, _ sdk.Info) (*Expression, []sdk.Problem) {
	if _, errs := syntax.Expression(source); errs != nil {
		return nil, problems(errs)
	}
	return &Expression{}, nil
}

// CheckConstant parses an expression that reads no row.
func CheckConstant(source string, info sdk.Info) (*Expression, []sdk.Problem) {
	return CheckExpression(source, info)
}

// AppendsRows reports whether the program has an appendRows.
func (p *Program) AppendsRows() bool {
	for _, s := range p.statements {
		if s.Calls("appendRows") {
			return true
		}
	}
	return false
}

// Run applies the statements to the row set.
func (p *Program) Run(context.Context, sdk.Op) error { return errNoEvaluator }

// Bind resolves columns and types.
func (e *Expression) Bind(context.Context, Env, table.Schema) (*Bound, error) {
	return nil, errNoEvaluator
}

// Value evaluates a constant.
func (e *Expression) Value(context.Context, Env) (table.Value, error) {
	return table.Value{}, errNoEvaluator
}

// Type returns the type of the values.
func (b *Bound) Type() table.Type { return table.Null }

// Eval gives one value for each row.
func (b *Bound) Eval(*table.Batch, int64) (*table.Column, error) { return nil, errNoEvaluator }
