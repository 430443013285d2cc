package formula

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// pairSides name the two rows of a pair. Whatever has an entry for each side has them in this order.
var pairSides = [2]string{"left", "right"}

const pairHint = `read a column of the pair as left.prop("name") or right.prop("name")`

// Pair is a checked expression of two rows, left and right. In its tree, each cell that is read has become the bare name
// of a column in a table of pairs.
type Pair struct {
	source string
	root   *syntax.Node
	reads  []pairRead
}

type pairRead struct {
	alias string // its name in the tree
	side  int
	name  string
	span  syntax.Span
}

// CheckPair is [Check] for an expression of a pair of rows, such as a join's where.
func CheckPair(source string, info sdk.Info) (*Pair, []sdk.Problem) {
	root, mistakes := syntax.Expression(source)
	c, p := newChecker(info, mistakes), &Pair{source: source, root: root}
	if c.why = pairHint; root != nil {
		p.findReads(c, root, nil)
	}
	if !c.failed {
		c.expression(root)
	}
	if c.failed {
		return nil, c.sorted()
	}
	return p, c.sorted()
}

// findReads turns each left.prop(name) and right.prop(name) into a name that the checker knows.
func (p *Pair) findReads(c *checker, n *syntax.Node, variables []string) {
	sideOf := func(n *syntax.Node) int {
		if n.Kind != syntax.Name || slices.Contains(variables, n.Name) {
			return -1
		}
		return slices.Index(pairSides[:], strings.ToLower(n.Name))
	}
	switch {
	case n.Kind == syntax.Field && len(n.Args) == 2 && sideOf(n.Args[0]) >= 0:
		c.name(n.Args[1])
		name, _ := knownText(n.Args[1], c.info)
		read := pairRead{side: sideOf(n.Args[0]), name: name, span: n.Args[1].Span}
		read.alias = fmt.Sprintf("\xff%d%x", read.side, name) // no formula can spell it
		if !slices.Contains(c.variables, read.alias) {
			p.reads, c.variables = append(p.reads, read), append(c.variables, read.alias)
		}
		n.Kind, n.Name, n.Args = syntax.Name, read.alias, nil
	case sideOf(n) >= 0:
		c.reject(n.Span, pairHint, "%s is a row of the pair, and must be followed by .prop(name)", n.Name)
	case n.Calls("let") && len(n.Args) == 3:
		p.findReads(c, n.Args[1], variables)
		p.findReads(c, n.Args[2], append(slices.Clip(variables), variableName(n.Args[0])))
	default:
		for _, arg := range n.Args {
			p.findReads(c, arg, variables)
		}
	}
}

// Needs returns the columns that it reads. Those of the pair are under the handles left and right.
func (p *Pair) Needs(info sdk.Info) sdk.Needs {
	needs := (&Expression{p.root}).Needs(info)
	needs.Rows = sdk.Only()
	for _, read := range p.reads {
		needs = needs.Or(sdk.Needs{Rows: sdk.Only(), Tables: map[string]sdk.Wanted{pairSides[read.side]: sdk.Only(read.name)}})
	}
	return needs
}

// Conditions returns the tests that must all hold for this one to, in order.
func (p *Pair) Conditions() (conditions []*Pair) {
	for _, n := range operandsOf("and", p.root) {
		conditions = append(conditions, &Pair{p.source, n, p.reads})
	}
	return conditions
}

func operandsOf(connective string, n *syntax.Node) (operands []*syntax.Node) {
	if !n.Calls(connective) {
		return []*syntax.Node{n}
	}
	for _, arg := range n.Args {
		operands = append(operands, operandsOf(connective, arg)...)
	}
	return operands
}

// String returns the expression on one line.
func (p *Pair) String() string {
	const longest = 200
	return excerpt.Cut(strings.Join(strings.Fields(p.source[p.root.Start:p.root.End]), " "), longest)
}

// BoundPair is a [Pair] that is ready for the rows of two schemas. Several goroutines may use it at once.
type BoundPair struct {
	Bound
	reads     []pairRead
	positions []int // of each read in its side, or -1 in a table with no columns
	floors    []floor
}

// BindTest is [Expression.Bind] for a test. A pair passes only if none of its floors is above 0.
func (p *Pair) BindTest(ctx context.Context, env Env, sides [2]table.Schema) (*BoundPair, error) {
	return p.bind(ctx, env, sides, (*call).test, func(f floorFinder) []floor { return f.ofTest(p.root) })
}

// BindScore is [Expression.Bind] for a number or a time. The [Magnitude] of a pair's value is below none of its floors.
func (p *Pair) BindScore(ctx context.Context, env Env, sides [2]table.Schema) (*BoundPair, error) {
	score := func(c *call, value *node) *node {
		switch {
		case value.typ.IsTime():
			return value
		case value.typ == table.Bool, value.typ == table.Text:
			return c.mismatch(value, "a number or a date", `give a distance, such as abs(left.prop("a") - right.prop("b")) or 1 - similarity(…)`)
		}
		return c.number(value)
	}
	return p.bind(ctx, env, sides, score, func(f floorFinder) []floor { return f.ofValue(p.root, 1) })
}

func (p *Pair) bind(ctx context.Context, env Env, sides [2]table.Schema, coerce func(*call, *node) *node, floors func(floorFinder) []floor) (*BoundPair, error) {
	bound, schema := &BoundPair{reads: p.reads}, make(table.Schema, len(p.reads))
	for i, read := range p.reads {
		at, err := sides[read.side].Lookup(read.name)
		if err != nil {
			return nil, site{Span: read.span}.failure(noRow, "the %s side has %v", pairSides[read.side], err)
		}
		if at >= 0 {
			schema[i] = sides[read.side][at]
		}
		schema[i].Name, bound.positions = read.alias, append(bound.positions, at)
	}
	b := newBinder(ctx, env, schema)
	b.whole, b.guesses = site{Span: p.root.Mark}, b.info.Describing && slices.Contains(bound.positions, -1)
	bound.binder = b
	if err := b.catch(func() {
		bound.root = coerce(&call{binder: b, site: b.whole}, b.expression(p.root))
		bound.floors = floors(floorFinder{b, p.reads})
		bound.floors = bound.floors[:min(len(bound.floors), mostFloors)]
		b.loadTables()
	}); err != nil {
		bound.Close()
		if _, sure := b.describe(err); sure != nil {
			return nil, err
		}
		bound.root, bound.floors = literal(table.Value{}), nil
	}
	return bound, nil
}

// Columns returns the positions of the columns that it reads on one side.
func (b *BoundPair) Columns(side int) (positions []int) {
	for i, read := range b.reads {
		if read.side == side && b.positions[i] >= 0 {
			positions = append(positions, b.positions[i])
		}
	}
	return positions
}

// tableOf makes a table of n pairs. cells gives a side's column, or nil for nulls.
func (b *BoundPair) tableOf(n int, cells func(side, position int) *table.Column) *table.Batch {
	columns := make([]*table.Column, len(b.reads))
	for i, read := range b.reads {
		if b.positions[i] >= 0 {
			columns[i] = cells(read.side, b.positions[i])
		}
		if columns[i] == nil {
			columns[i] = table.NewNulls(b.binder.schema[i].Type, n)
		}
	}
	return table.NewBatch(b.binder.schema, columns, n)
}

// EvalPairs returns a value for each pair of a left row and a right row. A failure shows the cells of the first pair that has one.
func (b *BoundPair) EvalPairs(sides [2]*table.Batch, rows [2][]int32) (*table.Column, error) {
	pairs := b.tableOf(len(rows[0]), func(side, at int) *table.Column { return sides[side].Column(at).Take(rows[side]) })
	values, err := b.Eval(pairs, 0)
	for i := 0; err != nil && i < pairs.Len() && b.binder.ctx.Err() == nil; i++ {
		_, alone := b.Eval(pairs.Slice(i, i+1), noRow)
		if failure, ok := errors.AsType[*sdk.Failure](alone); ok {
			var cells []string
			for at, read := range b.reads {
				cells = append(cells, fmt.Sprintf("%s %s %s", pairSides[read.side], read.name, convert.Show(pairs.Column(at).Value(i))))
			}
			shown := *failure
			if cells != nil {
				shown.Message += "\nthe pair has " + strings.Join(cells, ", ")
			}
			return nil, &shown
		}
	}
	return values, err
}
