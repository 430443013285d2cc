package randomflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A statement returns the row set after it, and its text.
type statement func(relation) (relation, string)

func (g *graph) formula() {
	from := g.wire()
	out, text := g.statements(from)
	g.add(out, fmt.Sprintf("type = 'formula'\nfrom = %s\nformula = '''\n%s'''", from, text))
}

func (g *graph) merge() {
	own, other := g.wire(), g.wire()
	lookUp := func(r relation) (relation, string) { return g.lookUp(r, other) }
	appendRows := func(r relation) (relation, string) {
		return g.stack(combine(r.columns, other.columns), r, other), `appendRows(inputs().prop("other"))`
	}
	out, text := g.statements(own, lookUp, lookUp, lookUp, lookUp, lookUp, lookUp, appendRows, appendRows)
	g.add(out, fmt.Sprintf("type = 'operation'\nfrom = ['%s as own', '%s as other']\nmerge = '''\nappendRows(inputs().prop(\"own\"))\n%s'''",
		own.node, other.node, text))
}

func (g *graph) statements(r relation, more ...statement) (_ relation, text string) {
	limit := func(r relation) (relation, string) { return g.limit(r, g.IntN(2*r.rows+1)) }
	for range 1 + g.IntN(3) {
		var line string
		r, line = pick(g, append(more, g.filter, g.filter, g.groupBy, g.groupBy, g.groupBy, g.sortBy, g.distinct, g.compute, limit, g.project, g.project, g.rename,
			g.summarize, g.summarize, g.window, g.window, g.pivot, g.unpivot)...)(r)
		name, _, _ := strings.Cut(line, "(")
		g.note(r, name)
		text += line + "\n"
	}
	return r, text
}

func (g *graph) keep(r relation, clauses string) relation {
	return g.store(r.columns, "SELECT * FROM "+r.table+" t "+clauses)
}

func (g *graph) limit(r relation, n int) (relation, string) {
	return g.keep(r, fmt.Sprint("ORDER BY rowid LIMIT ", n)), fmt.Sprintf("limit(%d)", n)
}

// project keeps some columns, by naming those or the others.
func (g *graph) project(r relation) (relation, string) {
	name := func(c column) string { return strconv.Quote(c.name) }
	kept := some(g, 3, r.columns)
	text := "select(" + list(kept, name) + ")"
	if len(kept) < len(r.columns) && g.oneIn(2) {
		text = "removeProp(" + list(kept, name) + ")"
		kept = slices.DeleteFunc(slices.Clone(r.columns), func(c column) bool { return slices.Contains(kept, c) })
	}
	return g.stack(kept, r), text
}

func (g *graph) rename(r relation) (relation, string) {
	columns, at, name := slices.Clone(r.columns), g.IntN(len(r.columns)), pick(g, columnNames...)
	for find(columns, name) >= 0 {
		name = "z" + name
	}
	columns[at].name = name
	return g.store(columns, "SELECT * FROM "+r.table+" ORDER BY rowid"), fmt.Sprintf("renameProp(%q, %q)", r.columns[at].name, name)
}

func (g *graph) filter(r relation) (relation, string) {
	test := g.test(r)
	return g.keep(r, "WHERE "+test.sql+" ORDER BY rowid"), "filterRows(" + test.formula + ")"
}

func (g *graph) sortBy(r relation) (relation, string) {
	keys, order := g.keys(r, "t"), "ORDER BY "
	for i, key := range keys {
		if order += key.ordered(); g.oneIn(2) {
			keys[i].formula, order = "desc("+key.formula+")", order+" DESC"
		}
		order += " NULLS LAST, "
	}
	return g.keep(r, order+"rowid"), "sortBy(" + formulas(keys) + ")"
}

// grouping leaves each row with an empty key by itself.
func grouping(keys []value) string {
	return list(keys, func(v value) string { return v.key() + ", iif(" + v.key() + " IS NULL, t.rowid, 0)" })
}

func (g *graph) distinct(r relation) (relation, string) {
	keys := g.keys(r, "t")
	by := grouping(keys)
	if g.oneIn(3) {
		keys, by = nil, list(r.columns, func(c column) string { return c.in("t").canonical() })
	}
	return g.keep(r, "WHERE rowid IN (SELECT min(rowid) FROM "+r.table+" t GROUP BY "+by+") ORDER BY rowid"), "distinct(" + formulas(keys) + ")"
}

func (g *graph) groupBy(r relation) (relation, string) {
	keys := g.keys(r, "t")
	text, totals := "", false
	var columns []column
	cells := list(r.columns, func(c column) string {
		v := g.summary(c.in("t"))
		columns, text = append(columns, column{c.name, v.typ}), text+fmt.Sprintf(" setProp(%q, %s)", c.name, v.formula)
		totals = totals || strings.HasSuffix(v.formula, ".sum()") || strings.HasSuffix(v.formula, ".count()")
		return v.sql
	})
	// Totals of rows that would have been one group need a key that says to keep them apart.
	by := formulas(keys)
	parts := list(keys, value.key)
	apart := g.keep(r, "WHERE min("+parts+", '') IS NULL GROUP BY "+parts+" HAVING count(*) > 1")
	if totals && apart.rows > 0 {
		by += ", if(or(false, " + list(keys, func(v value) string { return "empty(" + v.formula + ")" }) + "), rowIndex(), -1)"
	}
	text = "groupBy(" + by + ")" + text
	out := g.store(columns, "SELECT "+cells+" FROM "+r.table+" t GROUP BY "+grouping(keys)+" ORDER BY min(t.rowid)")
	if out.rows < r.rows {
		g.note(out, "a group of several rows")
	}
	return out, text
}

func (g *graph) summary(v value) value {
	firstBy := func(order string) string { return "json_group_array(" + v.sql + " ORDER BY " + order + ") ->> 0" }
	switch drawn := g.IntN(10); {
	case drawn == 0:
		return value{v.formula + ".count()", "count(" + v.sql + ")", "int"}
	case drawn == 1:
		return value{v.formula + ".length()", "count(*)", "int"}
	case drawn == 2:
		return value{v.formula + ".last()", firstBy("t.rowid DESC"), v.typ}
	case drawn == 3 && v.typ != "null":
		return value{v.formula + `.join("|").left(40)`, "substr(coalesce(group_concat(" + v.canonical() + ", '|' ORDER BY t.rowid), ''), 1, 40)", "text"}
	case drawn == 4 && v.typ != "bool":
		return value{v.formula + ".min()", firstBy(v.ordered() + " NULLS LAST, t.rowid"), v.typ}
	case drawn == 5 && v.typ != "bool":
		return value{v.formula + ".max()", firstBy(v.ordered() + " DESC NULLS LAST, t.rowid"), v.typ}
	case drawn <= 8 && v.isNumber():
		return value{v.formula + ".sum()", exactSum(v), v.typ}
	}
	return value{v.formula + ".first()", firstBy("t.rowid"), v.typ}
}

func (g *graph) compute(r relation) (relation, string) {
	if g.oneIn(4) {
		return g.set(r, value{"rowIndex()", "t.rowid - 1", "int"})
	}
	return g.set(r, g.expression(r, "t"))
}

func (g *graph) lookUp(r, other relation) (relation, string) {
	var arguments, conditions []string
	for _, c := range some(g, pick(g, 1, 1, 2), other.columns) {
		key := g.expression(r, "t")
		arguments, conditions = append(arguments, strconv.Quote(c.name), key.formula), append(conditions, c.in("o").matches(key))
		g.indexKey(other, "o", c.in("o").beside(key))
	}
	if g.hasTooManyPairs(r.table + " t, " + other.table + " o WHERE " + strings.Join(conditions, " AND ")) {
		return g.compute(r)
	}
	call, from := "("+strings.Join(arguments, ", ")+")", " FROM "+other.table+" o WHERE "+strings.Join(conditions, " AND ")
	g.note(g.keep(r, "WHERE EXISTS (SELECT 1"+from+") LIMIT 1"), "a lookup with a match")
	const table = `inputs().prop("other")`
	switch v := pick(g, other.columns...).in("o"); g.IntN(4) {
	case 0:
		return g.set(r, value{table + ".findAll" + call + ".length()", "(SELECT count(*)" + from + ")", "int"})
	case 1:
		formula := fmt.Sprintf("%s.findAll%s.map(current.prop(%q)).last()", table, call, v.formula)
		return g.set(r, value{formula, "(SELECT " + v.sql + from + " ORDER BY o.rowid DESC)", v.typ})
	default:
		return g.set(r, value{fmt.Sprintf("%s.find%s.prop(%q)", table, call, v.formula), "(SELECT " + v.sql + from + " ORDER BY o.rowid)", v.typ})
	}
}

// set writes an old column or a new one.
func (g *graph) set(r relation, v value) (relation, string) {
	name := pick(g, columnNames...)
	return g.write(r, name, v), fmt.Sprintf("setProp(%q, %s)", name, v.formula)
}

func (g *graph) write(r relation, name string, v value) relation {
	columns := slices.Clone(r.columns)
	if at := find(columns, name); at >= 0 {
		columns[at].typ = v.typ
	} else {
		columns = append(columns, column{name, v.typ})
	}
	cells := list(columns, func(c column) string {
		if strings.EqualFold(c.name, name) {
			return v.sql
		}
		return c.in("t").sql
	})
	return g.store(columns, "SELECT "+cells+" FROM "+r.table+" t ORDER BY t.rowid")
}
