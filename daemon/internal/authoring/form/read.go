package form

import (
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk/table"
)

// Read returns the form of a formula. There is none unless the form would write the same statement, and lose no comment.
func Read(formula string) (f Form, fits bool) {
	statements, mistakes := syntax.Statements(formula)
	if len(statements) != 1 || len(mistakes) > 0 {
		return f, false
	}
	n := statements[0]
	args := n.Args
	if len(args) > 0 && args[0].Calls("by") {
		f.Keys, args = readAll(args[0].Args, readKey), args[1:]
	}
	switch {
	case n.Calls("summarize"):
		f.Kind, f.Totals = Summarize, readAll(args, readTotal)
	case n.Calls("pivot") && len(args) == 2:
		f.Kind, f.Across, f.Totals = Pivot, readKey(args[0]), readAll(args[1:], readTotal)
	case n.Calls("sortBy"):
		f.Kind, f.Keys = Sort, readAll(args, readKey)
	case n.Calls("filterRows") && len(args) == 1:
		f.Kind, f.Any = Filter, args[0].Calls("or")
		f.Tests = readTests(args[0], map[bool]string{true: "or", false: "and"}[f.Any], formula)
	default:
		return f, false
	}
	// The readers take what they can, and this holds them to it.
	written := f.String()
	again, _ := syntax.Expression(written)
	return f, again != nil && isSame(n, again) && strings.Count(formula, "//") == strings.Count(written, "//")
}

func isSame(a, b *syntax.Node) bool {
	if name, isColumn := columnOf(a); isColumn {
		other, isColumn := columnOf(b)
		return isColumn && name == other
	}
	return a.Kind == b.Kind && (a.Name == b.Name || a.Calls(b.Name)) && a.Value.Type() == b.Value.Type() &&
		string(a.Value.AppendJSON(nil)) == string(b.Value.AppendJSON(nil)) && slices.EqualFunc(a.Args, b.Args, isSame)
}

func readAll[T any](nodes []*syntax.Node, read func(*syntax.Node) T) (items []T) {
	for _, n := range nodes {
		items = append(items, read(n))
	}
	return items
}

func isText(n *syntax.Node) bool { return n.Kind == syntax.Literal && n.Value.Type() == table.Text }

func columnOf(n *syntax.Node) (name string, isColumn bool) {
	if n.Calls("prop") && len(n.Args) == 1 && isText(n.Args[0]) {
		return n.Args[0].Value.Text(), true
	} else if n.Kind == syntax.Name {
		return n.Name, true
	}
	return "", false
}

// firstColumn returns the column that is a call's first argument, or "".
func firstColumn(n *syntax.Node) (name string) {
	if len(n.Args) > 0 {
		name, _ = columnOf(n.Args[0])
	}
	return name
}

func readKey(n *syntax.Node) (k Key) {
	if n.Kind == syntax.Named {
		k.Name, n = n.Name, n.Args[0]
	}
	if n.Calls("desc") && len(n.Args) == 1 {
		k.Descending, n = true, n.Args[0]
	}
	k.Column, _ = columnOf(n)
	for period, pattern := range periods {
		if n.Calls("formatDate") && len(n.Args) == 2 && isText(n.Args[1]) && n.Args[1].Value.Text() == pattern {
			k.Column, k.Period = firstColumn(n), period
		}
	}
	if k.Name == k.Period {
		k.Name = ""
	}
	return k
}

var aggregates = []string{"count", "countDistinct", "sum", "avg", "median", "stddev", "min", "max", "first", "last", "list"}

func readTotal(n *syntax.Node) Total {
	t := Total{Aggregate: "rows"}
	if n.Kind == syntax.Named {
		t.Name, n = n.Name, n.Args[0]
	}
	if at := slices.IndexFunc(aggregates, n.Calls); at >= 0 && len(n.Args) > 0 {
		t.Aggregate, t.Column = aggregates[at], firstColumn(n)
	}
	return t
}

func readTests(n *syntax.Node, joiner, formula string) []Test {
	switch {
	case n.Kind == syntax.Literal:
		return nil
	case n.Calls(joiner) && len(n.Args) == 2:
		return append(readTests(n.Args[0], joiner, formula), readTest(n.Args[1], formula))
	}
	return []Test{readTest(n, formula)}
}

var comparisons = []string{"!=", "<", "<=", ">", ">=", "contains", "startsWith", "endsWith", "empty"}

func readTest(n *syntax.Node, formula string) Test {
	if n.Calls("not") && len(n.Args) == 1 {
		return Test{Column: firstColumn(n.Args[0]), Comparison: "notEmpty"}
	}
	t := Test{Column: firstColumn(n), Comparison: "=="}
	if at := slices.IndexFunc(comparisons, n.Calls); at >= 0 {
		t.Comparison = comparisons[at]
	}
	if len(n.Args) != 2 {
		return t
	}
	value := n.Args[1]
	switch name, isColumn := columnOf(value); {
	case isColumn:
		t.Value, t.ValueIs = name, "column"
	case isText(value):
		t.Value, t.ValueIs = value.Value.Text(), "text"
	case value.Calls("param") && len(value.Args) == 1 && isText(value.Args[0]):
		t.Value, t.ValueIs = value.Args[0].Value.Text(), "parameter"
	default:
		t.Value, t.ValueIs = formula[value.Start:value.End], "literal"
	}
	return t
}
