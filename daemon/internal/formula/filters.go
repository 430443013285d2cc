package formula

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// filters returns the tests of the first statements, for as long as those only compare columns with constants or each
// other. Any other test might fail on a row that a source would leave out, or count it.
func (p *Program) filters(info sdk.Info) (filters []sdk.Filter) {
	for _, n := range p.statements {
		if !n.Calls("filterRows") {
			break
		}
		own, areSimple := p.comparisons(n.Args[0], info)
		if !areSimple {
			break
		}
		filters = append(filters, own...)
	}
	return filters
}

// mirrored gives the comparison that holds once the operands have changed places.
var mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

func (p *Program) comparisons(n *syntax.Node, info sdk.Info) (filters []sdk.Filter, areSimple bool) {
	if n.Calls("and") {
		for _, part := range n.Args {
			own, areSimple := p.comparisons(part, info)
			if !areSimple {
				return nil, false
			}
			filters = append(filters, own...)
		}
		return filters, true
	}
	if n.Calls("between") {
		bound := func(comparison string, arg int) *syntax.Node {
			return &syntax.Node{Kind: syntax.Call, Name: comparison, Args: []*syntax.Node{n.Args[0], n.Args[arg]}}
		}
		return p.comparisons(&syntax.Node{Kind: syntax.Call, Name: "and", Args: []*syntax.Node{bound(">=", 1), bound("<=", 2)}}, info)
	}
	comparison := n.Name
	switch {
	case n.Calls("equal"):
		comparison = "=="
	case n.Calls("includes"):
		column, isColumn := ColumnOf(n.Args[1], info)
		list := ConstantOf(n.Args[0], info)
		isSimple := isColumn && list.List() != nil && !slices.Contains(list.List().Nulls(), true)
		return []sdk.Filter{{Column: column, Comparison: "in", Value: list}}, isSimple
	}
	for side := 0; side < 2 && n.Kind == syntax.Call && mirrored[comparison] != ""; side++ {
		column, isColumn := ColumnOf(n.Args[side], info)
		if other, isPair := ColumnOf(n.Args[1-side], info); isColumn && isPair && other != "" {
			return []sdk.Filter{{Column: column, Comparison: comparison, Other: other}}, true
		}
		if value := ConstantOf(n.Args[1-side], info); isColumn && !value.IsNull() {
			return []sdk.Filter{{Column: column, Comparison: comparison, Value: value}}, true
		}
		comparison = mirrored[comparison]
	}
	return nil, false
}

// ConstantOf returns null for an expression that is no constant.
func ConstantOf(n *syntax.Node, info sdk.Info) table.Value {
	info.Wires = nil
	c := newChecker(info, nil)
	if c.expression(n); c.failed {
		return table.Value{}
	}
	value, _ := (&Expression{n}).Value(context.Background(), NoTables(info))
	return value
}

// NoTables is where an expression is evaluated before any node has run.
type NoTables sdk.Info

// Info returns the parameters and the run.
func (n NoTables) Info() sdk.Info { return sdk.Info(n) }

// Table always fails.
func (NoTables) Table(context.Context, string) (table.Reader, error) {
	return nil, errors.New("there are no named tables here")
}
