package formula

import (
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// reportScope is what a value of summarize, window or pivot may read outside its aggregates.
type reportScope struct {
	statement string
	keys      table.Schema
	isWindow  bool // it may read the row
}

func (c *checker) functionNames() []string {
	if c.report == nil {
		return FunctionNames()
	}
	return slices.Compact(slices.Sorted(slices.Values(append(FunctionNames(), namesIn(aggregatesByName)...))))
}

// keys checks those of by or orderBy.
func (c *checker) keys(keys []*syntax.Node, of string) {
	for _, key := range keys {
		if (of == "by" && descends(key)) || (of != "by" && key.Kind == syntax.Named) {
			c.expression(key) // which says why it cannot be so
			continue
		}
		if c.expression(ValueOf(key)); key.Kind != syntax.Named {
			c.constantKey(ValueOf(key), &function{name: of}, false)
		}
	}
}

// columnNames checks that each argument names a column, and no two the same.
func (c *checker) columnNames(taken table.Schema, args []*syntax.Node, hint, what string) table.Schema {
	for _, arg := range args {
		name, isNamed := nameOfKey(arg, c.info)
		switch {
		case !isNamed || (what == "value" && arg.Kind != syntax.Named):
			c.reject(arg.Span, hint, "this %s needs a name, for its column", what)
		case name == "":
			c.reject(arg.Span, "", "a column's name cannot be empty")
		case taken.Find(name) >= 0:
			c.reject(arg.Span, "give one of them another name", "two columns would be named %.80q", name)
		}
		taken = append(taken, table.Field{Name: name})
	}
	return taken
}

func (c *checker) values(values []*syntax.Node, scope reportScope) {
	c.report = &scope
	for _, value := range values {
		if value.Kind == syntax.Named {
			value = value.Args[0]
		}
		c.expression(value)
	}
	c.report = nil
}

const (
	keyHint   = `write it as in by(month = startOf(day, "month"))`
	valueHint = `write it as in total = sum(amount), or "Mean amount" = avg(amount); by(…) comes first, and then orderBy(…) in a window`
)

func checkSummarize(c *checker, n *syntax.Node) {
	r := ReadReport(n)
	if len(r.Keys)+len(r.Values) == 0 {
		c.reject(n.Mark, "write it as in summarize(by(shop), total = sum(amount))", "summarize needs a key or a value")
	}
	c.keys(r.Keys, "by")
	keys := c.columnNames(nil, r.Keys, keyHint, "key")
	if c.columnNames(slices.Clip(keys), r.Values, valueHint, "value"); !c.failed {
		c.values(r.Values, reportScope{statement: "summarize", keys: keys})
	}
}

func checkWindow(c *checker, n *syntax.Node) {
	r := ReadReport(n)
	if len(r.Values) == 0 {
		c.reject(n.Mark, "write it as in window(by(shop), orderBy(day), soFar = running(sum(amount)))", "window needs a value")
	}
	c.keys(r.Keys, "by")
	c.keys(r.Order, "orderBy")
	if c.columnNames(nil, r.Values, valueHint, "value"); !c.failed {
		c.values(r.Values, reportScope{statement: "window", isWindow: true})
	}
}

func checkPivot(c *checker, n *syntax.Node) {
	r := ReadReport(n)
	if len(n.Args) < 3 || len(n.Args) > 4 || !n.Args[0].Calls("by") {
		c.reject(n.Mark, "write it as in pivot(by(shop), month, sum(amount))", "pivot takes by(…), a name, an aggregate, and perhaps a list of names")
		return
	}
	c.keys(r.Keys, "by")
	c.expression(r.Others[0])
	c.constantKey(r.Others[0], &function{name: "pivot"}, false)
	if keys := c.columnNames(nil, r.Keys, keyHint, "key"); r.Values[0].Kind == syntax.Named {
		c.expression(r.Values[0])
	} else {
		c.values(r.Values, reportScope{statement: "pivot", keys: keys})
	}
	if len(r.Others) > 1 && !c.failed && !ConstantOf(r.Others[1], c.info).Type().IsList() {
		c.reject(r.Others[1].Span, `write it as in ["Jan", "Feb"]`, "the columns of pivot must be a list that is known before any row is read")
	}
}

func checkUnpivot(c *checker, n *syntax.Node) {
	if len(n.Args) != 3 || !n.Args[0].Calls("keep") {
		c.reject(n.Mark, `write it as in unpivot(keep("shop"), "month", "amount")`, "unpivot takes keep(…), and the names of two new columns")
		return
	}
	for _, name := range slices.Concat(n.Args[0].Args, n.Args[1:]) {
		c.name(name)
	}
}

// isOutsideAggregate rejects what reads a single row where there is only a group.
func (c *checker) isOutsideAggregate(n *syntax.Node) bool {
	if c.report == nil || c.report.isWindow {
		return false
	}
	name, isColumn := ColumnOf(n, c.info)
	switch fn := calledBy(n, expressionFunctions); {
	case isColumn && c.report.keys.Find(name) < 0 && name != current:
		hint := fmt.Sprintf("use an aggregate of it, such as sum(%[1]s) or first(%[1]s), or add it to by(…)", name)
		if len(c.report.keys) > 0 {
			hint += "; " + suggest.Hint(name, "the keys", c.report.keys.Names())
		}
		c.reject(n.Span, hint, "the column %.80q is neither a key of %s nor inside an aggregate", name, c.report.statement)
	case !isColumn && n.Kind == syntax.Call && fn != nil && fn.reads != 0 && fn.name != "prop":
		c.reject(n.Mark, "for the number of rows, use count()", "%s can be used here only inside an aggregate", fn.name)
	default:
		return false
	}
	return true
}

func (c *checker) aggregate(n *syntax.Node) {
	fn, scope := aggregatesByName[syntax.Fold(n.Name)], c.report
	if !scope.isWindow && fn.needsOrder {
		c.reject(n.Mark, "write it as in "+fn.example, "%s needs the order of rows, so it can be used only in window", fn.name)
		return
	}
	if !fn.accepts(len(n.Args)) {
		c.arguments(n, fn) // which says so
		return
	}
	variables, hidden := c.variables, c.hidden
	c.report, c.variables, c.hidden = nil, nil, slices.DeleteFunc(slices.Clone(variables), func(name string) bool { return name == current })
	defer func() { c.report, c.variables, c.hidden = scope, variables, hidden }()
	for i, arg := range n.Args {
		switch need := fn.need(i); {
		case need.role == ownRole && isFramed(n, i):
			c.framed(arg, fn, scope)
		case need.role == ownRole:
			if c.expression(arg); !c.failed && !need.isValid(ConstantOf(arg, c.info)) {
				c.reject(arg.Span, "write it as in "+fn.example, "this argument of %s must be %s, and known before any row is read", fn.name, need.wanted)
			}
		default:
			c.expression(arg)
		}
	}
}

func isFramed(n *syntax.Node, arg int) bool {
	return arg == 0 && (n.Calls("running") || n.Calls("moving"))
}

func (c *checker) framed(arg *syntax.Node, of *function, scope *reportScope) {
	if inner := aggregatesByName[syntax.Fold(arg.Name)]; arg.Kind != syntax.Call || inner == nil || inner.needsOrder {
		c.reject(arg.Span, "write it as in "+of.example, "%s takes one aggregate; do any arithmetic inside that, or around %[1]s", of.name)
		return
	}
	c.report = scope
	c.aggregate(arg)
	c.report = nil
}
