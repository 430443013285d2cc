package formula

import (
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk"
)

// Needs returns the columns that the statements read in order to give [sdk.Info.Wanted].
func (p *Program) Needs(info sdk.Info) sdk.Needs {
	_, needs := p.usage(info)
	needs.Rows.Filters = p.filters(info)
	return needs
}

// Needs returns the columns that the expression reads.
func (e *Expression) Needs(info sdk.Info) sdk.Needs {
	u := &usage{info: info, tables: map[string]sdk.Wanted{}}
	return sdk.Needs{Rows: u.with(sdk.Only(), e.root), Tables: u.tables}
}

// usage also returns what is wanted after each statement.
func (p *Program) usage(info sdk.Info) (after []sdk.Wanted, _ sdk.Needs) {
	const mostNames = 1000 // past which keeping track would cost more than it saves
	u, wanted := &usage{info: info, tables: map[string]sdk.Wanted{}}, info.Wanted
	after = make([]sdk.Wanted, len(p.statements))
	for i, n := range slices.Backward(p.statements) {
		after[i] = wanted
		if wants := calledBy(n, statementFunctions).wants; wants != nil {
			wanted = wants(u, n, wanted)
		} else {
			wanted = u.with(wanted, n)
		}
		if len(wanted.Names) > mostNames {
			wanted = sdk.Wanted{}
		}
	}
	return after, sdk.Needs{Rows: wanted.With(), Tables: u.tables}
}

// usage finds, from the syntax alone, the columns that a formula might read. It may find too many, and never too few.
type usage struct {
	info                      sdk.Info
	tables                    map[string]sdk.Wanted
	columns                   []string
	readsAll                  bool
	inReport, skipsAggregates bool
	variables                 []usedVariable
}

type usedVariable struct {
	name   string
	rowsOf []string
}

// with adds the row's columns that some statements or expressions name.
func (u *usage) with(wanted sdk.Wanted, nodes ...*syntax.Node) sdk.Wanted {
	u.columns, u.readsAll = nil, false
	for _, n := range nodes {
		u.readWhole(u.visit(n))
	}
	if u.readsAll {
		return sdk.Wanted{}
	}
	return wanted.With(slices.Compact(slices.Sorted(slices.Values(u.columns)))...)
}

func (u *usage) isVariable(name string) bool {
	return slices.ContainsFunc(u.variables, func(v usedVariable) bool { return v.name == name })
}

func (u *usage) name(n *syntax.Node) string {
	name, _ := knownText(n, u.info)
	return name
}

func (u *usage) read(handle string, wanted sdk.Wanted) {
	if earlier, isOpened := u.tables[handle]; isOpened {
		wanted = wanted.Or(earlier)
	}
	u.tables[handle] = wanted
}

// readWhole is for rows that may become records.
func (u *usage) readWhole(handles []string) {
	for _, handle := range handles {
		u.read(handle, sdk.Wanted{})
	}
}

func (u *usage) readColumn(handles []string, name *syntax.Node) {
	for _, handle := range handles {
		u.read(handle, sdk.Only(u.name(name)))
	}
}

// These give rows of their first argument, or only count them.
var (
	pickingRows  = []string{"rows", "find", "findAll", "findAsOf", "first", "last", "at", "slice", "reverse", "filter", "minBy", "maxBy"}
	countingRows = []string{"empty", "length", "count", "some", "every", "map"}
)

// visit returns the tables whose rows an expression may give.
func (u *usage) visit(n *syntax.Node) (rowsOf []string) {
	switch {
	case n.Kind == syntax.Name:
		for _, v := range slices.Backward(u.variables) {
			if v.name == n.Name {
				return v.rowsOf
			}
		}
		u.columns = append(u.columns, n.Name)
		return nil
	case namesTable(n):
		u.read(u.name(n.Args[1]), sdk.Only())
		return []string{u.name(n.Args[1])}
	case n.Kind == syntax.Field:
		u.readColumn(u.visit(n.Args[0]), n.Args[1])
		u.readWhole(u.visit(n.Args[1]))
		return nil
	case n.Calls("let"):
		outer := u.variables
		defer func() { u.variables = outer }()
		u.variables = append(slices.Clip(outer), usedVariable{variableName(n.Args[0]), u.visit(n.Args[1])})
		return u.visit(n.Args[2])
	case n.Kind == syntax.Call:
		return u.call(n)
	}
	for _, arg := range n.Args {
		u.readWhole(u.visit(arg))
	}
	return nil
}

func (u *usage) call(n *syntax.Node) (rowsOf []string) {
	fn := calledBy(n, expressionFunctions)
	if fn == nil {
		fn = calledBy(n, statementFunctions)
	}
	if fn == nil || (u.inReport && isAggregate(n, u.isVariable)) {
		if u.skipsAggregates {
			return nil
		}
		inReport := u.inReport
		u.inReport = false
		for _, arg := range n.Args {
			u.readWhole(u.visit(arg))
		}
		u.inReport = inReport
		return nil
	}
	// An exception is shown with its row's cells.
	u.readsAll = u.readsAll || n.Calls("raise")
	picks, counts := slices.ContainsFunc(pickingRows, n.Calls), slices.ContainsFunc(countingRows, n.Calls)
	var own []string
	for i, arg := range n.Args {
		switch role := fn.need(i).role; {
		case i == 0 && (picks || counts):
			own = u.visit(arg)
		case role == nameRole && picks:
			u.readColumn(own, arg)
		case role == nameRole && i == 0 && !n.Calls("param"):
			u.columns = append(u.columns, u.name(arg))
		case role == perElementRole:
			u.variables = append(u.variables, usedVariable{current, own})
			rowsOf = u.visit(arg)
			u.variables = u.variables[:len(u.variables)-1]
		default:
			u.readWhole(u.visit(arg))
		}
	}
	if n.Calls("map") {
		return rowsOf
	}
	if u.readWhole(rowsOf); picks {
		return own
	}
	return nil
}

func wantsOfSet(u *usage, n *syntax.Node, after sdk.Wanted) sdk.Wanted {
	return u.with(after.Without(u.name(n.Args[0])), n.Args[1])
}

func wantsOfAppend(u *usage, n *syntax.Node, after sdk.Wanted) sdk.Wanted {
	after.Widened = true
	u.read(u.name(n.Args[0].Args[1]), after.With())
	return after
}

func wantsOfDistinct(u *usage, n *syntax.Node, after sdk.Wanted) sdk.Wanted {
	if len(n.Args) == 0 {
		return sdk.Wanted{}
	}
	return u.with(after, n)
}

func wantsOfSelect(u *usage, n *syntax.Node, after sdk.Wanted) sdk.Wanted {
	var names []string
	for _, arg := range n.Args {
		if name := u.name(arg); !after.Only || after.Widened || after.Has(name) {
			names = append(names, name)
		}
	}
	return sdk.Wanted{Only: true, Names: names}
}

func wantsOfRemove(u *usage, n *syntax.Node, after sdk.Wanted) sdk.Wanted {
	// A name that is wanted later finds another column, which differs only in its letter case.
	for i := 0; i < len(n.Args) && !after.Only; i++ {
		after.Names = append(slices.Clip(after.Names), u.name(n.Args[i]))
	}
	return after
}

func wantsOfRename(u *usage, n *syntax.Node, after sdk.Wanted) sdk.Wanted {
	if from, to := u.name(n.Args[0]), u.name(n.Args[1]); after.Has(to) {
		return after.With(from)
	}
	return after
}

func (u *usage) withReport(wanted sdk.Wanted, n *syntax.Node) sdk.Wanted {
	r := ReadReport(n)
	wanted = u.with(wanted, slices.Concat(r.Keys, r.Order, r.Others)...)
	u.inReport = true
	defer func() { u.inReport = false }()
	return u.with(wanted, r.Values...)
}

func wantsOfSummary(u *usage, n *syntax.Node, _ sdk.Wanted) sdk.Wanted {
	return u.withReport(sdk.Only(), n)
}

func wantsOfWindow(u *usage, n *syntax.Node, after sdk.Wanted) sdk.Wanted {
	for _, value := range ReadReport(n).Values {
		after = after.Without(value.Name)
	}
	return u.withReport(after, n)
}

func wantsAll(*usage, *syntax.Node, sdk.Wanted) sdk.Wanted { return sdk.Wanted{} }

// outsideAggregates returns the columns that a window's rows need once its aggregates have been computed.
func outsideAggregates(info sdk.Info, after sdk.Wanted, values []*syntax.Node) sdk.Wanted {
	for _, value := range values {
		after = after.Without(value.Name)
	}
	return (&usage{info: info, tables: map[string]sdk.Wanted{}, inReport: true, skipsAggregates: true}).with(after, values...)
}
