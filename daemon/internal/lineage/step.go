package lineage

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Tracer is a built-in node that can say how its cells derive from those of its inputs. Every one must.
type Tracer interface {
	Trace(step *Step, port string) *Stage
}

// Matcher is a node that pairs the rows of two tables by their keys.
type Matcher interface {
	// MatchedKeys returns nil if it has none.
	MatchedKeys(step *Step) *[2]Keys
}

type replayKey struct{}

// AsReplay marks a context as that of making a recorded run's rows again.
func AsReplay(ctx context.Context) context.Context { return context.WithValue(ctx, replayKey{}, true) }

// IsReplay reports whether a node's run has already happened, perhaps under the rules of an earlier weft. The node
// must then refuse nothing for being a likely mistake.
func IsReplay(ctx context.Context) bool { return ctx.Value(replayKey{}) != nil }

// Step is one operation of a recorded run. It is also what that operation's formulas see.
type Step struct {
	*Scope
	Inputs
	Place    sdk.Info
	Settings []byte
	File     string
	Position int // among the node's operations
	Line     int
	Lines    []int // of each line of its formula
}

// Inputs gives a step its tables. Those of a stage take longer to make than the rows alone.
type Inputs interface {
	RowSet() *Stage
	Named(handle string) *Stage
	NamedRows(handle string) *Table
	// Replay runs the operation's type and returns its ports. A table that is not given is the operation's own.
	Replay(settings []byte, rows table.Reader, tables map[string]table.Reader) map[string]*Table
	// Hold is [Scope.Keep] for as long as the run is open.
	Hold(rows table.Reader) *Table
}

// Info returns the operation's place in the run.
func (s *Step) Info() sdk.Info { return s.Place }

// Table opens a named table.
func (s *Step) Table(_ context.Context, handle string) (table.Reader, error) {
	return s.NamedRows(handle).Reader(), nil
}

// NodeOf returns the node that a named table comes from.
func (s *Step) NodeOf(handle string) string {
	return s.Place.Wires[slices.Index(s.Place.Handles(), handle)].Node
}

// NewStage starts a stage of the operation, at a line of the workflow's file.
func (s *Step) NewStage(what string, line int, rows *Table) *Stage {
	return &Stage{Table: rows, Node: s.Place.Node, What: what, Operation: s.Position, At: fmt.Sprintf("%s:%d", s.File, line)}
}

// Evaluate returns a table with a column for each of the texts, as [Evaluate] takes them.
func (s *Step) Evaluate(rows *Table, texts ...string) *Table {
	values, done, err := Evaluate(s.Ctx, s, rows.Reader(), texts...)
	Must(0, err)
	defer done()
	return s.Hold(values)
}

// Malformed is an expression that no table would suit.
type Malformed struct{ error }

// Evaluate gives, for each text, the column of that name or else the values of that expression. Call done afterwards.
func Evaluate(ctx context.Context, env formula.Env, rows table.Reader, texts ...string) (_ table.Reader, done func(), err error) {
	schema, positions, bound := make(table.Schema, len(texts)), make([]int, len(texts)), make([]*formula.Bound, len(texts))
	done = func() {
		for _, b := range bound {
			if b != nil {
				b.Close()
			}
		}
	}
	for i, text := range texts {
		schema[i].Name, positions[i] = fmt.Sprint(i), rows.Schema().Find(text)
		if positions[i] >= 0 {
			schema[i].Type = rows.Schema()[positions[i]].Type
		} else if len(rows.Schema()) > 0 {
			if bound[i], err = bind(ctx, env, text, rows.Schema()); err != nil {
				done()
				return nil, nil, err
			}
			schema[i].Type = bound[i].Type()
		}
	}
	return Map(rows, schema, func(batch *table.Batch, first int) (_ *table.Batch, err error) {
		columns := make([]*table.Column, len(texts))
		for i := 0; i < len(columns) && err == nil; i++ {
			if columns[i] = batch.Column(positions[i]); bound[i] != nil {
				columns[i], err = bound[i].Eval(batch, int64(first))
			}
		}
		return table.NewBatch(schema, columns, batch.Len()), err
	}), done, nil
}

func bind(ctx context.Context, env formula.Env, text string, schema table.Schema) (*formula.Bound, error) {
	expression, problems := formula.CheckExpression(text, env.Info())
	if expression == nil {
		return nil, Malformed{fmt.Errorf("%s: %s", text, problems[0].Message)}
	}
	return expression.Bind(ctx, env, schema)
}
