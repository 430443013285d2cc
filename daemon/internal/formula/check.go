package formula

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const (
	current     = "current"
	maxProblems = 100
)

// checker finds the mistakes that do not depend on any table's columns.
type checker struct {
	info      sdk.Info
	problems  []sdk.Problem
	failed    bool
	replays   bool // the formula is that of a recorded run
	variables []string
	sees      scope
	why       string       // it sees no more than that
	report    *reportScope // nil outside the values of summarize, window and pivot
	hidden    []string     // the variables around the aggregate at hand
}

func newChecker(info sdk.Info, mistakes []syntax.Error) *checker {
	c := &checker{info: info}
	for _, mistake := range mistakes {
		c.reject(mistake.Span, mistake.Hint, "%s", mistake.Message)
	}
	return c
}

func (c *checker) reject(at syntax.Span, hint, format string, args ...any) {
	if len(c.problems) < maxProblems || !c.failed {
		c.problems = append(c.problems, sdk.Problem{Place: place(at), Message: fmt.Sprintf(format, args...), Hint: hint})
	}
	c.failed = true
}

// doubt rejects what could run, but would give a wrong table.
func (c *checker) doubt(at syntax.Span, hint, format string, args ...any) {
	if !c.replays {
		c.reject(at, hint, format, args...)
	}
}

func (c *checker) hasSaidEnough() bool { return c.failed && len(c.problems) >= maxProblems }

func (c *checker) sorted() []sdk.Problem {
	slices.SortStableFunc(c.problems, func(a, b sdk.Problem) int { return cmp.Compare(a.Offset, b.Offset) })
	return c.problems
}

func appendsRows(n *syntax.Node) bool { return n.Calls("appendRows") }

func (c *checker) program(statements []*syntax.Node) {
	c.sees = theRow | theRowCount
	hasRows := c.info.HasRows || c.failed // a statement that did not parse may have been an appendRows
	ownRows := c.info.RowsHandle          // the wire whose rows the row set still has
	for _, n := range statements {
		fn := c.statement(n)
		if fn != nil && replacesRows(n) {
			ownRows = ""
		}
		switch {
		case fn == nil:
			hasRows = true
		case appendsRows(n):
			hasRows = true
			c.appendedTable(n, ownRows)
		case !hasRows && !n.Calls("assert"):
			hasRows = true
			hint := "wire a table in with from; a merge runs before its node, so to change the rows that a node loads, use operations"
			if handles := c.info.Handles(); len(handles) > 0 {
				hint = fmt.Sprintf("a node with several wires starts with no rows; begin with appendRows(inputs().prop(%q)), or stack the wires in a Union first", handles[0])
			}
			c.reject(n.Mark, hint, "%s has no rows to work on", fn.name)
		}
	}
}

// replacesRows reports whether a statement leaves none of the rows as they were, like totals that the rows are to follow.
func replacesRows(n *syntax.Node) bool {
	keepsNone := func(none string) bool {
		return len(n.Args) == 1 && n.Args[0].Kind == syntax.Literal && n.Args[0].Value.String() == none
	}
	return n.Calls("groupBy") || n.Calls("summarize") || n.Calls("pivot") || (n.Calls("limit") && keepsNone("0")) || (n.Calls("filterRows") && keepsNone("false"))
}

func (c *checker) appendedTable(n *syntax.Node, ownRows string) {
	if len(n.Args) != 1 {
		return
	}
	if !namesTable(n.Args[0]) {
		c.reject(n.Args[0].Span, "to add only some rows, append the whole table and then use filterRows",
			`appendRows takes a named table, inputs().prop("handle"), and no list of rows or other value`)
	} else if handle, known := knownText(n.Args[0].Args[1], c.info); known && handle == ownRows && ownRows != "" {
		c.doubt(n.Span, "a node with one wire starts with that wire's rows, so remove this statement; to have them twice, wire them in twice and append each",
			"appendRows doubles the rows of %q", handle)
	}
}

// statement returns the statement that n calls, or nil.
func (c *checker) statement(n *syntax.Node) *function {
	const hint = "to write a value to a column, use setProp(name, value)"
	switch {
	case c.hasSaidEnough():
	case n.Kind != syntax.Call:
		c.reject(n.Mark, hint, "expected a statement, but found a value")
	case calledBy(n, statementFunctions) != nil:
		fn := calledBy(n, statementFunctions)
		c.arguments(n, fn)
		return fn
	case calledBy(n, expressionFunctions) != nil:
		c.reject(n.Mark, hint, "expected a statement, but %s only gives a value", n.Name)
	default:
		c.reject(n.Mark, suggest.Hint(n.Name, "the statements", namesIn(statementFunctions)), "unknown statement %.60q", n.Name)
	}
	return nil
}

// namesTable reports whether n is inputs().prop(handle).
func namesTable(n *syntax.Node) bool {
	return n.Kind == syntax.Field && len(n.Args) == 2 && n.Args[0].Calls("inputs") && len(n.Args[0].Args) == 0
}

func isText(n *syntax.Node) bool { return n.Kind == syntax.Literal && n.Value.Type() == table.Text }

// knownText returns the text of a literal, or of a parameter that has a value.
func knownText(n *syntax.Node, info sdk.Info) (string, bool) {
	if n.Calls("param") && len(n.Args) == 1 && isText(n.Args[0]) {
		value, _ := info.Params.Get(n.Args[0].Value.Text())
		return value.String(), !value.IsNull()
	}
	return n.Value.Text(), isText(n)
}

func (c *checker) expression(n *syntax.Node) {
	switch {
	case n.Kind == syntax.Literal, c.hasSaidEnough():
	case n.Kind == syntax.Name:
		c.bareName(n)
	case n.Kind == syntax.Named:
		mistake := syntax.MisplacedName(n)
		c.reject(mistake.Span, mistake.Hint, "%s", mistake.Message)
	case c.report != nil && isAggregate(n, func(name string) bool { return slices.Contains(c.variables, name) }):
		c.aggregate(n)
	case c.isOutsideAggregate(n):
	case n.Kind == syntax.List:
		c.expressions(n.Args)
	case namesTable(n):
		c.name(n.Args[1])
		if handle, known := knownText(n.Args[1], c.info); known && !slices.Contains(c.info.Handles(), handle) {
			message, hint := unknownTable(handle, c.info)
			c.reject(n.Args[1].Span, hint, "%s", message)
		}
	default:
		c.call(n)
	}
}

func (c *checker) expressions(nodes []*syntax.Node) {
	for _, n := range nodes {
		c.expression(n)
	}
}

func unknownTable(handle string, info sdk.Info) (message, hint string) {
	message, hint = fmt.Sprintf("node %q has no table %.80q", info.Node, handle), suggest.Hint(handle, "its tables", info.Handles())
	if info.Node == "" {
		message, hint = fmt.Sprintf("there is no table %.80q", handle), suggest.Hint(handle, "the tables", info.Handles())
	}
	if at := slices.IndexFunc(info.Wires, func(w sdk.Wire) bool { return w.Node == handle }); at >= 0 {
		hint = fmt.Sprintf("the wire from that node is named %q; to name it otherwise, write %q in from", info.Wires[at].Handle, handle+" as "+handle)
	}
	if len(info.Wires) == 0 {
		hint = "a named table is a wire into the node, and there are none"
	}
	return message, hint
}

func (c *checker) bareName(n *syntax.Node) {
	switch {
	case slices.Contains(c.variables, n.Name):
	case slices.Contains(c.hidden, n.Name):
		c.reject(n.Span, "move the let inside the aggregate", "an aggregate works on each row, so it cannot see %.80q from around it", n.Name)
	case c.isOutsideAggregate(n):
	case n.Name == current:
		c.reject(n.Span, `for a column of that name, write prop("current")`, "current has a value only inside filter, map, some, every, minBy and maxBy")
	case c.sees&theRow == 0:
		hint := c.why
		if _, isParam := c.info.Params.Get(n.Name); isParam {
			hint = fmt.Sprintf("for the parameter, write param(%q)", n.Name)
		}
		c.reject(n.Span, hint, "there is no row here to read the column %.80q from", n.Name)
	}
}

func (c *checker) call(n *syntax.Node) {
	fn := calledBy(n, expressionFunctions)
	switch {
	case fn == nil && calledBy(n, statementFunctions) != nil:
		c.reject(n.Mark, "a statement stands on its own, or inside a statement's if, let or do", "%s is a statement, and gives no value", n.Name)
	case aggregatesByName[syntax.Fold(n.Name)] != nil && (fn == nil || len(n.Args) == 0 && fn.name == "count"):
		fn = aggregatesByName[syntax.Fold(n.Name)]
		c.reject(n.Mark, "write it as in "+fn.example, "%s can be used only in a value of summarize, window or pivot, and not inside another aggregate", fn.name)
	case fn == nil:
		c.reject(n.Mark, suggest.Hint(n.Name, "the functions", c.functionNames()), "unknown function %.60q", n.Name)
		c.variables = append(c.variables, current) // it may have been meant to be map
		c.expressions(n.Args)
		c.variables = c.variables[:len(c.variables)-1]
	case fn.bind == nil:
		c.reject(n.Mark, "write it as in "+fn.example, "%s cannot be used like this", fn.name)
	case fn.reads&^c.sees != 0:
		c.reject(n.Mark, c.why, "%s cannot be used here", fn.name)
	default:
		c.arguments(n, fn)
		if fn.name == "param" && len(n.Args) == 1 {
			c.parameter(n.Args[0])
		}
	}
}

func (c *checker) parameter(name *syntax.Node) {
	if name.Calls("param") {
		c.reject(name.Span, "", "the name of a parameter must be a text in quotes")
	} else if _, declared := c.info.Params.Get(name.Value.Text()); isText(name) && !declared {
		hint := "declare it under [params]"
		if len(c.info.Params) > 0 {
			hint = suggest.Hint(name.Value.Text(), "the parameters", c.info.Params.Names())
		}
		c.reject(name.Span, hint, "there is no parameter %.80q", name.Value.Text())
	}
}

func (c *checker) arguments(n *syntax.Node, fn *function) {
	if fn.check != nil {
		fn.check(c, n)
		return
	}
	if !fn.accepts(len(n.Args)) {
		c.reject(n.Mark, fmt.Sprintf("it is written %s, as in %s", fn.signature, fn.example), "%s takes %s, but has %d", fn.name, fn.arity(), len(n.Args))
		return
	}
	c.constantArguments(n, fn)
	outer := c.variables
	defer func() { c.variables = outer }()
	for i, arg := range n.Args {
		need := fn.need(i)
		c.argument(arg, need.role, fn)
		if text, known := knownText(arg, c.info); known && need.valid != nil && !c.hasSaidEnough() {
			if err := need.valid(text); err != nil {
				c.reject(arg.Span, "", "%s: %v", fn.name, err)
			}
		}
		if i == 1 && fn.need(0).role == variableRole {
			c.variables = append(c.variables, variableName(n.Args[0]))
		}
	}
}

func (fn *function) arity() string {
	switch {
	case fn.inPairs:
		return fmt.Sprintf("%d, %d, %d… arguments", fn.least, fn.least+2, fn.least+4)
	case fn.most < 0:
		return fmt.Sprintf("%d or more arguments", fn.least)
	case fn.most > fn.least:
		return fmt.Sprintf("%d or %d arguments", fn.least, fn.most)
	case fn.most == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", fn.most)
}

func variableName(n *syntax.Node) string { return cmp.Or(n.Name, n.Value.Text()) }

func (c *checker) argument(arg *syntax.Node, role role, of *function) {
	switch role {
	case nameRole:
		c.name(arg)
	case variableRole:
		if (arg.Kind != syntax.Name && !isText(arg)) || variableName(arg) == current {
			c.reject(arg.Span, "write it as in "+of.example, "let starts with a name, bare or in quotes, other than current")
		}
	case perElementRole:
		c.variables = append(c.variables, current)
		c.expression(arg)
	case statementRole:
		if inner := c.statement(arg); inner != nil && inner.act == nil {
			c.reject(arg.Mark, "if, let and do wrap setProp, setStyle, raise and each other", "%s works on the whole row set, so it cannot be inside %s", inner.name, of.name)
		}
	case keyRole, sortKeyRole:
		if role == sortKeyRole && descends(arg) {
			arg = arg.Args[0]
		}
		c.expression(arg)
	case onceRole:
		sees := c.sees
		c.sees, c.why = theRowCount, of.name+" is evaluated once, and reads rowCount(), parameters and named tables; to test each row, use if and raise"
		c.expression(arg)
		c.sees = sees
	default:
		c.expression(arg)
	}
}

func descends(key *syntax.Node) bool { return key.Calls("desc") && len(key.Args) == 1 }

func (c *checker) name(n *syntax.Node) {
	switch {
	case isText(n):
	case n.Calls("param"):
		c.expression(n)
	case n.Kind == syntax.Named:
		c.expression(n)
	case n.Kind == syntax.Name:
		c.reject(n.Span, fmt.Sprintf("write %.80q", n.Name), "this name must be in quotes")
	default:
		c.reject(n.Span, "columns and tables are known before any row is read", `a name must be a text in quotes, or param("name")`)
	}
}
