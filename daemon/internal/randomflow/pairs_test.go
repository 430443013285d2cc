package randomflow

import (
	"fmt"
	"strings"
)

// pairJoin draws a semi or anti join, or one with where, closest or oneToOne.
func (g *graph) pairJoin() {
	left, right, joinType := g.wire(), g.wire(), pick(g, "inner", "left", "right", "full", "semi", "semi", "anti", "anti")
	filters := joinType == "semi" || joinType == "anti"
	settings := fmt.Sprintf("joinType = %q\nbuildSide = %q\n", joinType, pick(g, "auto", "left", "right"))
	on, order, uniqueL, uniqueR := "1", "", "", ""
	var plain [][2]string
	var used []string
	hasKeys := g.oneIn(2)
	if hasKeys {
		var keys []string
		keys, plain, on = g.joinKeys(left, right)
		settings += "keys = [" + strings.Join(keys, ", ") + "]\n"
	}
	if g.hasTooManyPairs(pairing(left, right, on)) {
		right = g.cut(right, 3)
	}
	settings += fmt.Sprintf("type = 'join'\nfrom = ['%s as left', '%s as right']\n", left.node, right.node)
	if !hasKeys || !g.oneIn(3) {
		test := g.pairTest(left, right)
		settings, on = settings+fmt.Sprintf("where = %q\n", test.formula), on+" AND "+test.sql
		used = append(used, map[bool]string{true: "where with keys", false: "where without keys"}[hasKeys])
	}
	if g.oneIn(3) {
		settings, uniqueL, uniqueR, used = settings+"oneToOne = true\n", "UNIQUE", "UNIQUE", append(used, "oneToOne")
	}
	if score := g.difference(left, right); (!filters || uniqueR != "") && g.oneIn(2) {
		if g.oneIn(2) {
			score = value{"abs(" + score.formula + ")", "abs(" + score.sql + ")", score.typ}
		}
		settings += fmt.Sprintf("closest = %q\n", score.formula)
		order, uniqueL, used = score.sql+" NULLS LAST, ", "UNIQUE", append(used, "closest")
	}
	pairs := g.pairs(pairing(left, right, on), order, uniqueL, uniqueR)
	for _, feature := range used {
		g.note(pairs, feature)
	}
	if filters {
		among := map[string]string{"semi": "IN", "anti": "NOT IN"}[joinType]
		g.note(g.add(g.keep(left, "WHERE rowid "+among+" (SELECT l FROM "+pairs.table+") ORDER BY rowid"), settings), joinType+" join")
		return
	}
	columns, cells, fields := g.joinColumns(left, right, plain)
	g.add(g.store(columns, joined(cells, left, right, pairs, joinType)), settings+fields)
}

// pairing is SQL, to follow FROM, for the pairs that pass a test. CROSS has SQLite look the right rows up.
func pairing(left, right relation, on string) string {
	return left.table + " l CROSS JOIN " + right.table + " r ON " + on
}

// indexKey serves both halves of [value.matches].
func (g *graph) indexKey(r relation, alias string, key value) {
	for _, expression := range []string{key.key(), "nullif(" + key.sql + ", '')"} {
		g.index(r, alias, expression)
	}
}

func (g *graph) hasTooManyPairs(pairing string) bool {
	const most = 3 * mostLargeRows
	return g.large && g.number(fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM %s LIMIT %d)", pairing, most)) == most
}

// pairs offers the pairs in their order. A row that may be matched only once refuses its later ones.
func (g *graph) pairs(pairing, order, uniqueL, uniqueR string) relation {
	g.tables++
	pairs := relation{table: fmt.Sprint("t", g.tables)}
	g.exec(fmt.Sprintf("CREATE TABLE %s (l INTEGER %s, r INTEGER %s)", pairs.table, uniqueL, uniqueR))
	pairs.rows = g.exec(fmt.Sprintf("INSERT OR IGNORE INTO %s SELECT l.rowid, r.rowid FROM %s ORDER BY %sl.rowid, r.rowid", pairs.table, pairing, order))
	return pairs
}

// joined is SQL for the cells of the pairs, and of the rows with no partner that the type of join keeps.
func joined(cells string, left, right, pairs relation, joinType string) string {
	kept := "SELECT l AS p_l, r AS p_r FROM " + pairs.table
	if joinType == "left" || joinType == "full" {
		kept += " UNION ALL SELECT rowid, NULL FROM " + left.table + " WHERE rowid NOT IN (SELECT l FROM " + pairs.table + ")"
	}
	if joinType == "right" || joinType == "full" {
		kept += " UNION ALL SELECT NULL, rowid FROM " + right.table + " WHERE rowid NOT IN (SELECT r FROM " + pairs.table + ")"
	}
	return fmt.Sprintf("SELECT %s FROM (%s) LEFT JOIN %s l ON l.rowid = p_l LEFT JOIN %s r ON r.rowid = p_r ORDER BY p_l NULLS LAST, p_r",
		cells, kept, left.table, right.table)
}

// measure draws a number from one row of a pair.
func (g *graph) measure(r relation, side string) value {
	c := pick(g, r.columns...)
	v, cell := c.in(side[:1]), fmt.Sprintf("%s.prop(%q)", side, c.name)
	switch {
	case v.isNumber():
		return value{cell, v.ordered(), "decimal"}
	case v.typ == "date":
		return value{"dateDiff(" + cell + `, "2026-03-01", "days")`, "(julianday(" + v.sql + ") - julianday('2026-03-01'))", "int"}
	}
	return value{"length(" + cell + ")", "length(" + v.sql + ")", "int"}
}

// difference is rounded in SQL, whose floats would otherwise break ties.
func (g *graph) difference(left, right relation) value {
	l, r := g.measure(left, "left"), g.measure(right, "right")
	return value{"(" + l.formula + " - " + r.formula + ")", "round(" + l.sql + " - " + r.sql + ", 9)", "decimal"}
}

func (g *graph) pairTest(left, right relation) value {
	l, r := g.measure(left, "left"), g.measure(right, "right")
	switch g.IntN(6) {
	case 0:
		a, b, word := g.pairTest(left, right), g.pairTest(left, right), pick(g, " and ", " or ")
		return value{"(" + a.formula + word + b.formula + ")", "(" + a.sql + word + b.sql + ")", "bool"}
	case 1:
		return value{l.formula + " != " + r.formula, "(" + l.sql + " IS NOT " + r.sql + ")", "bool"}
	case 2:
		return value{fmt.Sprintf("between(%s, %s, %[2]s + 2)", l.formula, r.formula), fmt.Sprintf("(round(%s - %s, 9) BETWEEN 0 AND 2)", l.sql, r.sql), "bool"}
	case 3:
		operator := pick(g, " < ", " <= ", " > ", " >= ")
		return value{l.formula + operator + r.formula, "(" + l.sql + operator + r.sql + ")", "bool"}
	}
	difference, tolerance := g.difference(left, right), pick(g, " <= 0", " <= 0.5", " <= 1", " < 2")
	return value{"abs(" + difference.formula + ")" + tolerance, "(abs(" + difference.sql + ")" + tolerance + ")", "bool"}
}
