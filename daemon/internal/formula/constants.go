package formula

import (
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/internal/colname"
	"github.com/weft/weft/sdk/table"
)

// This file refuses a constant that stands where a column was meant, such as "status" == "open", which in SQL would
// read one. Each would run, and give a wrong table.

var comparing = []string{"equal", "!=", "<", "<=", ">", ">=", "between", "empty"}

func isLiteral(n *syntax.Node) bool {
	return n.Kind == syntax.Literal || (n.Calls(syntax.Negate) && n.Args[0].Kind == syntax.Literal)
}

func forTheColumn(name string) string { return fmt.Sprintf("for the column, write prop(%.80q)", name) }

// constantArguments looks at a call whose arguments are as many as it takes.
func (c *checker) constantArguments(n *syntax.Node, fn *function) {
	switch {
	case c.sees != theRow|theRowCount:
	case fn.name == "filterRows", fn.name == "if":
		c.constantTest(n.Args[0])
	case fn.name == "ifs":
		for at := 0; at < len(n.Args)-1; at += 2 {
			c.constantTest(n.Args[at])
		}
	case fn.name == "find", fn.name == "findAll", fn.name == "findAsOf":
		for at := 1; at < len(n.Args); at += 2 {
			if name, value := n.Args[at], n.Args[at+1]; isText(name) && isText(value) && colname.Fold(name.Value.Text()) == colname.Fold(value.Value.Text()) {
				c.doubt(value.Span, fmt.Sprintf("%s; for the text, toText(%.80q)", forTheColumn(value.Value.Text()), value.Value.Text()),
					"this key of %s is its column's name in quotes, so it is the same for every row", fn.name)
			}
		}
	case fn.need(0).role == keyRole, fn.need(0).role == sortKeyRole:
		for _, key := range n.Args {
			if descends(key) {
				key = key.Args[0]
			}
			c.constantKey(key, fn, len(n.Args) == 1)
		}
	}
}

func (c *checker) constantTest(n *syntax.Node) {
	if n.Calls("and") || n.Calls("or") || n.Calls("not") {
		for _, part := range n.Args {
			c.constantTest(part)
		}
		return
	}
	if !slices.ContainsFunc(comparing, n.Calls) || len(n.Args) == 0 || slices.ContainsFunc(n.Args, func(arg *syntax.Node) bool { return !isLiteral(arg) }) {
		return
	}
	hint := `for a column, write prop("name"); for a test that never changes, true or false`
	if at := slices.IndexFunc(n.Args, isText); at >= 0 {
		hint = forTheColumn(n.Args[at].Value.Text())
	}
	c.doubt(n.Span, hint, "this test reads no column, so it is the same for every row")
}

func (c *checker) constantKey(key *syntax.Node, of *function, isAlone bool) {
	oneGroup := ""
	if of.name == "groupBy" {
		oneGroup = "; for one group of all the rows, groupBy(true)"
	}
	switch {
	case isText(key):
		c.doubt(key.Span, forTheColumn(key.Value.Text())+oneGroup, "this key of %s is a text, so it is the same for every row", of.name)
	case key.Calls("param") && len(key.Args) == 1:
		c.doubt(key.Span, fmt.Sprintf("for the column that it names, write prop(param(%.80q))", key.Args[0].Value.Text())+oneGroup,
			"this key of %s is a parameter, so it is the same for every row", of.name)
	case isLiteral(key) && (oneGroup == "" || !isAlone):
		c.doubt(key.Span, `a column goes by its name, not by its position; for a name such as 2026, write prop("2026")`,
			"this key of %s is a constant, so it is the same for every row", of.name)
	}
}

// refuseQuotedColumn is for what only the columns show: a test that reads no row, and starts with a column's name in
// quotes, as lower("shop") == param("shop") does.
func (b *binder) refuseQuotedColumn(n *syntax.Node, bound *node) {
	if !b.strict || bound.typ != table.Bool || bound.level != constantLevel {
		return
	}
	first := n
	for first.Kind == syntax.Call && len(first.Args) > 0 && calledBy(first, expressionFunctions).need(0).role == valueRole && !first.Calls("toText") {
		first = first.Args[0]
	}
	if name := first.Value.Text(); isText(first) && b.schema.Find(name) >= 0 {
		b.newCall(n, "").reject(first.Span, "this test reads no column, so it is the same for every row; %s; for the text, toText(%.80q)", forTheColumn(name), name)
	}
}

// refuseColumnAsConstant is for groupBy(2026), which makes one group of all the rows unless that is a column's name.
func (c *call) refuseColumnAsConstant() {
	if key := c.syntax.Args[0]; c.strict && c.args[0].level == constantLevel && c.schema.Find(c.textOf(key)) >= 0 {
		c.reject(key.Span, "this key is a constant, so it is the same for every row; %s", forTheColumn(c.textOf(key)))
	}
}
