package formula

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync/atomic"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// kind is the type of an expression.
type kind struct {
	typ table.Type
	// rowsOf is set where the ints of typ, in however many lists, are the numbers of that table's rows.
	// So a lookup moves no cell until a column is asked for.
	rowsOf  *source
	isTable bool // it is all of rowsOf, and has no value
	traits  table.Traits
}

func (k kind) element() kind { return kind{typ: k.typ.Elem(), rowsOf: k.rowsOf, traits: k.traits} }

func kindOf(field table.Field) kind { return kind{typ: field.Type, traits: field.Traits} }

// scaled is the kind of a computed number, which keeps its places on a day when its values have fewer.
func scaled(typ table.Type, scale uint8) kind {
	if typ != table.Decimal {
		return kind{typ: typ}
	}
	return kind{typ: typ, traits: table.Traits{Scale: min(scale, table.MaxDigits)}}
}

func (k kind) field(name string) table.Field {
	return table.Field{Name: name, Type: k.typ, Traits: k.traits}
}

func (k kind) String() string {
	switch {
	case k.isTable:
		return "a table"
	case k.rowsOf != nil && k.typ.IsList():
		return "a list of rows"
	case k.rowsOf != nil:
		return "a row"
	case k.typ == table.Int:
		return "an int"
	case k.typ == table.Null, k.typ == table.Text, k.typ == table.Bytes, k.typ == table.JSON:
		return k.typ.String()
	}
	return "a " + k.typ.String()
}

// An expression's level is the outermost thing that it reads: the row, or a variable by how deeply that is nested.
const (
	rowLevel      = 0
	constantLevel = math.MaxInt
)

// node is a bound expression.
type node struct {
	kind
	span    syntax.Span
	level   int
	slot    int         // the column that it is, plus one
	literal table.Value // of a literal or a parameter
	// run gives a cell for each row of the frame, or one cell that stands for all of them. Call it through frame.eval.
	run func(*frame) *table.Column
	// fromText marks a time that was written in quotes. Without a zone, it is of whichever type it is compared with.
	fromText bool
	shared   bool // run returns memory that is there anyway, or that it has reserved itself
	// lengths, if set, gives the lengths of the lists that run would make, for less.
	lengths func(*frame) *table.Column
}

type variable struct {
	name  string
	value *node // reads it
}

// binder resolves a checked formula against its tables.
type binder struct {
	ctx    context.Context
	env    Env
	op     sdk.Op  // nil for a lone expression
	tracer *tracer // nil unless one row is being explained
	text   string  // of the statements
	strict bool    // likely mistakes are refused; not in a lone expression, or for a recorded run
	info   sdk.Info
	tables []*source
	held   holdings
	cached atomic.Int64 // bytes of constants
	work   int          // columns, summed over the statements so far

	schema table.Schema
	// anyName is set while the row set comes from tables with no columns at all, where every name reads as null.
	anyName bool
	describing
	following *syntax.Node // statement, if any
	report    *report      // nil outside the values of summarize, window and pivot
	wanted    sdk.Wanted   // of the statement's output
	searches  []*search    // of the statement
	whole     site         // the statement or lone expression
	variables []variable
	writes    table.Schema // the names that the statement writes anywhere
	written   []int        // the columns that it has written so far
	noted     string       // what the log has last been told becomes text
	rowCount  *int64       // set once the statement asks for it
	groupKeys []string     // of the last groupBy, as they are written
}

func (b *binder) textOf(n *syntax.Node) string { return b.text[n.Start:n.End] }

func newBinder(ctx context.Context, env Env, schema table.Schema) *binder {
	return &binder{ctx: ctx, env: env, info: env.Info(), held: holdings{budget: spill.BudgetOf(ctx)}, schema: schema, anyName: len(schema) == 0}
}

func (b *binder) log() *slog.Logger {
	if logs, ok := b.env.(interface{ Log() *slog.Logger }); ok {
		return logs.Log()
	}
	return slog.New(slog.DiscardHandler)
}

// call is a use of a function, with its arguments bound as the function needs them.
type call struct {
	*binder
	site
	syntax *syntax.Node
	args   []*node // nil for a statement or a variable's name
	level  int
}

func (b *binder) newCall(n *syntax.Node, name string) *call {
	return &call{binder: b, site: site{n.Mark, b.whole.line, name}, syntax: n, level: constantLevel}
}

// reject ends binding with an error about a part of the call.
func (c *call) reject(at syntax.Span, format string, args ...any) {
	panic(site{at, c.line, c.name}.failure(noRow, format, args...))
}

// nameAt returns an argument that is a literal or a parameter.
func (c *call) nameAt(arg int) string { return c.nameOf(c.args[arg]) }

func (c *call) nameOf(arg *node) string {
	if arg.literal.IsNull() {
		c.reject(arg.span, "a name must be a text in quotes, or a parameter that has a value")
	}
	return arg.literal.String()
}

func (b *binder) expression(n *syntax.Node) *node {
	var bound node
	switch {
	case n.Kind == syntax.Literal:
		bound = *literal(n.Value)
	case n.Kind == syntax.Name:
		bound = *b.bareName(n)
	case n.Kind == syntax.List:
		c := b.newCall(n, "")
		c.bindArguments(&function{takes: []need{anything}})
		bound = *c.listOf(c.args)
	case namesTable(n):
		c := b.newCall(n, "")
		bound = *literal(table.Value{})
		bound.kind = kind{rowsOf: c.source(b.expression(n.Args[1])), isTable: true}
	case b.report != nil && isAggregate(n, func(name string) bool { return b.variable(name) != nil }):
		bound = *b.report.bind(b, n)
	case n.Calls("empty") && b.isYetToBeWritten(n.Args[0]):
		bound = *literal(table.BoolValue(true))
	default:
		fn, outer := calledBy(n, expressionFunctions), b.variables
		bound = *fn.bind(b.bindCall(n, fn))
		b.variables = outer
		b.refuseQuotedColumn(n, &bound)
	}
	bound.span = n.Span
	b.tracer.watch(b, n, &bound)
	return &bound
}

// bindCall leaves the variable of a let in scope, for the statements that it wraps.
func (b *binder) bindCall(n *syntax.Node, fn *function) *call {
	interrupt(b.ctx.Err())
	c := b.newCall(n, "")
	if fn.isWord() && n.Kind != syntax.Field {
		c.name = fn.name
	}
	if fn.reads&theRow != 0 {
		c.level = rowLevel
	}
	c.bindArguments(fn)
	return c
}

func (c *call) bindArguments(fn *function) {
	c.args = make([]*node, len(c.syntax.Args))
	innermost := len(c.variables)
	for i, arg := range c.syntax.Args {
		need := fn.need(i)
		switch {
		case need.role == statementRole, need.role == variableRole, need.role == ownRole:
			continue
		case need.role == perElementRole:
			c.declare(current, c.args[0].element())
		case need.role == sortKeyRole && descends(arg):
			arg = arg.Args[0]
		}
		if c.args[i] = c.expression(arg); need.coerce != nil {
			c.args[i] = need.coerce(c, c.args[i])
		}
		if c.args[i].level <= innermost {
			c.level = min(c.level, c.args[i].level)
		}
		if value := c.args[i]; i == 1 && fn.need(0).role == variableRole {
			if c.declare(variableName(c.syntax.Args[0]), value.kind); value.level == constantLevel {
				c.variables[innermost].value = value
			}
		}
	}
}

// declare adds a variable, whose value is to be put in the frame's slot c.innermostSlot().
func (b *binder) declare(name string, k kind) *node {
	value := reading(variableSlot(len(b.variables)+1), k)
	value.level = len(b.variables) + 1
	b.variables = append(b.variables, variable{name, value})
	return value
}

func (b *binder) innermostSlot() int { return variableSlot(len(b.variables)) }

func (b *binder) variable(name string) *node {
	for _, v := range slices.Backward(b.variables) {
		if v.name == name {
			return v.value
		}
	}
	return nil
}

func (b *binder) bareName(n *syntax.Node) *node {
	if value := b.variable(n.Name); value != nil {
		return value
	}
	c := b.newCall(n, "")
	return c.column(c.findColumn(n.Name, n.Span))
}

// findColumn returns the position of a column of the row set, or -1 for one that reads as null.
func (c *call) findColumn(name string, at syntax.Span) int {
	position, err := c.schema.Lookup(name)
	if position < 0 && !c.anyName {
		c.missesColumn = true
		if err == nil {
			err = fmt.Errorf("no column %q; every column has been removed", name)
		}
		site := site{Span: at, line: c.line}
		panic(site.failure(noRow, "%v", err))
	}
	return position
}

func (b *binder) column(position int) *node {
	if position < 0 {
		return literal(table.Value{})
	}
	mustBeRead(b.schema[position])
	n := reading(position, kindOf(b.schema[position]))
	n.slot = position + 1
	return n
}

// mustBeRead keeps a fault in the plan from giving nulls for a column.
func mustBeRead(field table.Field) {
	if field.Unread != table.Null {
		panic(fmt.Sprintf("the plan has left the column %q unread", field.Name))
	}
}

// isYetToBeWritten reports whether n reads a missing column that this statement writes.
func (b *binder) isYetToBeWritten(n *syntax.Node) bool {
	name, isColumn := n.Name, n.Kind == syntax.Name && b.variable(n.Name) == nil
	if n.Calls("prop") {
		name, isColumn = knownText(n.Args[0], b.info)
	}
	return isColumn && b.schema.Find(name) < 0 && b.writes.Find(name) >= 0
}

func reading(slot int, k kind) *node {
	return &node{kind: k, level: rowLevel, shared: true, run: func(f *frame) *table.Column { return f.read(slot) }}
}

func literal(v table.Value) *node {
	cell := table.Repeat(v, 1)
	return &node{kind: kind{typ: v.Type()}, level: constantLevel, literal: v, shared: true, run: func(*frame) *table.Column { return cell }}
}

// gives makes the call's node. One that reads no row and no variable is evaluated once, when it is first needed.
func (c *call) gives(k kind, run func(*frame) *table.Column) *node {
	if k.typ.Depth() > table.MaxListDepth {
		c.reject(c.Span, "lists are nested more than %d deep", table.MaxListDepth)
	}
	n := &node{kind: k, span: c.Span, level: c.level, run: run}
	if c.level != constantLevel {
		return n
	}
	type outcome struct {
		cell  *table.Column
		fault *fault
	}
	var kept atomic.Pointer[outcome]
	compute, cached := *n, &c.cached
	n.shared, n.run = true, func(f *frame) *table.Column {
		result := kept.Load()
		if result == nil {
			before, alone := f.used, &frame{meter: f.meter, n: 1}
			result = &outcome{alone.eval(&compute), alone.faultAt(0)}
			if size := int64(result.cell.Size()); !f.isRehearsal() && (size <= smallConstant || cached.Add(size) <= maxCachedBytes) {
				kept.Store(result)
				f.used = before
			}
		}
		f.failAll(result.fault)
		return result.cell
	}
	return n
}

// on returns a call of the same function that works on the given nodes alone, and whose failures point at the first.
func (c *call) on(args ...*node) *call {
	inner := *c
	inner.args, inner.level, inner.Span = args, constantLevel, args[0].span
	for _, arg := range args {
		inner.level = min(inner.level, arg.level)
	}
	return &inner
}
