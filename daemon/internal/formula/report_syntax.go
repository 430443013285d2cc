package formula

import (
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk"
)

// Report is the arguments of summarize, window or pivot.
type Report struct {
	Keys   []*syntax.Node // of by; each may be named
	Order  []*syntax.Node // of orderBy; each may be in desc
	Values []*syntax.Node // named, but for the one of pivot
	Others []*syntax.Node // the name and the list of pivot
}

// ReadReport takes a statement that has been checked.
func ReadReport(n *syntax.Node) (r Report) {
	rest := n.Args
	if len(rest) > 0 && rest[0].Calls("by") {
		r.Keys, rest = rest[0].Args, rest[1:]
	}
	if len(rest) > 0 && rest[0].Calls("orderBy") && n.Calls("window") {
		r.Order, rest = rest[0].Args, rest[1:]
	}
	if r.Values = rest; n.Calls("pivot") && len(rest) > 1 {
		r.Values, r.Others = rest[1:2], slices.Concat(rest[:1], rest[2:])
	}
	return r
}

// ValueOf returns an argument without its name, or a key without its desc.
func ValueOf(n *syntax.Node) *syntax.Node {
	if n.Kind == syntax.Named || descends(n) {
		return n.Args[0]
	}
	return n
}

// ColumnOf returns the column that an expression only reads, if it is such a one.
func ColumnOf(n *syntax.Node, info sdk.Info) (name string, isColumn bool) {
	if n.Calls("prop") && len(n.Args) == 1 {
		return knownText(n.Args[0], info)
	}
	return n.Name, n.Kind == syntax.Name
}

// nameOfKey returns that of the column which a key becomes, if it has one.
func nameOfKey(n *syntax.Node, info sdk.Info) (string, bool) {
	if n.Kind == syntax.Named {
		return n.Name, true
	}
	return ColumnOf(n, info)
}

// isAggregate tells, in a report's value, an aggregate from the list function of the same name.
func isAggregate(n *syntax.Node, isVariable func(name string) bool) bool {
	fn := aggregatesByName[syntax.Fold(n.Name)]
	if n.Kind != syntax.Call || fn == nil {
		return false
	}
	if expressionFunctions[syntax.Fold(n.Name)] == nil || len(n.Args) == 0 {
		return true
	}
	return fn.accepts(len(n.Args)) && !isNoColumnsList(n.Args[0], isVariable)
}

var (
	listSources = []string{"list", "rows", "findAll"}
	listChanges = []string{"map", "filter", "sort", "unique", "reverse", "slice", "flat", "running", "moving"}
)

// isNoColumnsList reports whether an expression is plainly a list, and one that is not a row's own.
func isNoColumnsList(n *syntax.Node, isVariable func(name string) bool) bool {
	for len(n.Args) > 0 && slices.ContainsFunc(listChanges, n.Calls) {
		n = n.Args[0]
	}
	return n.Kind == syntax.List || (n.Kind == syntax.Name && isVariable(n.Name)) || slices.ContainsFunc(listSources, n.Calls)
}

// Aggregates returns the uses of aggregates and window functions in a report's value, in order.
func Aggregates(value *syntax.Node) (uses []*syntax.Node) {
	var visit func(n *syntax.Node, variables []string)
	visit = func(n *syntax.Node, variables []string) {
		if isAggregate(n, func(name string) bool { return slices.Contains(variables, name) }) {
			uses = append(uses, n)
			return
		}
		for i, arg := range n.Args {
			if n.Calls("let") && i == 2 {
				variables = append(slices.Clip(variables), variableName(n.Args[0]))
			}
			visit(arg, variables)
		}
	}
	visit(value, []string{current})
	return uses
}
