package explain

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// step is one operation of the run. It is also what that operation's formulas see.
type step struct {
	*record.Operation
	run      *Run
	node     *record.Node
	position int
	info     sdk.Info
}

func (r *Run) newStep(node *record.Node, position int) *step {
	s := &step{Operation: node.Operations[position], run: r, node: node, position: position, info: r.info}
	s.info.Node, s.info.HasRows = node.ID, true
	for _, wire := range node.Wires {
		control := wire.Port == workflow.ErrorPort || wire.Port == workflow.NotifyPort
		s.info.Wires = append(s.info.Wires, sdk.Wire{
			Handle: wire.Handle, Node: wire.From, Control: control, Skipped: !control && r.nodes[wire.From].Status == string(engine.Skipped),
		})
	}
	return s
}

func (s *step) Info() sdk.Info { return s.info }

func (s *step) Table(_ context.Context, handle string) (table.Reader, error) {
	whole := s.named(handle).Batch
	return table.NewReader(whole.Schema(), whole), nil
}

func (s *step) named(handle string) *stage {
	return s.run.wire(s.node, slices.Index(s.info.Handles(), handle))
}
func (s *step) rowSet() *stage { return s.run.rowSet(s.node, s.position) }

func (s *step) newStage(what string, line int) *stage {
	return &stage{node: s.node.ID, what: what, at: fmt.Sprintf("%s.toml:%d", s.run.recording.Workflow, line)}
}

func (s *step) decode(settings any) { must(0, json.Unmarshal(s.Settings, settings)) }

func (s *step) build(port string) *stage {
	switch {
	case s.Tables != nil:
		return s.plugin(port)
	case s.Type == "union":
		return s.union()
	case s.Type == "join":
		return s.join()
	case s.Type == "formula":
		return s.formula()
	case s.Type == "exceptions":
		return s.exceptions(port)
	}
	return s.rowSet()
}

// replay runs a built-in type.
func (s *step) replay(typeName string, settings []byte, rows *table.Batch, tables map[string]*table.Batch) (sdktest.Result, error) {
	typ, _ := ops.FindForReplay(typeName)
	return sdktest.Run(s.run.ctx, typ, sdktest.Case{Settings: string(settings), Rows: rows, Tables: tables, Info: s.info, BatchRows: 1 << 14})
}

// malformed is an expression that no table would suit.
type malformed struct{ error }

// evaluate returns a column by its name, or else the values of an expression.
func evaluate(ctx context.Context, env formula.Env, text string, rows *table.Batch) (*table.Column, error) {
	if at := rows.Schema().Find(text); at >= 0 || len(rows.Schema()) == 0 {
		return rows.Column(at), nil
	}
	expression, problems := formula.CheckExpression(text, env.Info())
	if expression == nil {
		return nil, malformed{fmt.Errorf("%s: %s", text, problems[0].Message)}
	}
	bound, err := expression.Bind(ctx, env, rows.Schema())
	if err != nil {
		return nil, err
	}
	defer bound.Close()
	return bound.Eval(rows, 0)
}
