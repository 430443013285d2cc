package randomflow

import (
	"fmt"
	"slices"
	"strings"
)

func (g *graph) union() {
	policy, renames := pick(g, "nullFill", "drop", "rename"), ""
	var wires []relation
	var schemas [][]column
	for range 1 + g.IntN(3) {
		r := g.wire()
		if slices.ContainsFunc(wires, func(other relation) bool { return other.node == r.node }) {
			g.reads[r.node]--
			continue
		}
		if policy == "rename" && (renames == "" || g.oneIn(2)) {
			var entry string
			r, entry = g.renamed(r)
			renames += entry
		}
		wires, schemas = append(wires, r), append(schemas, r.columns)
	}
	columns := combine(schemas...)
	if policy == "drop" {
		shared := slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
			return slices.ContainsFunc(schemas, func(schema []column) bool { return find(schema, c.name) < 0 })
		})
		if len(shared) > 0 {
			columns = shared
		} else {
			policy = "nullFill"
		}
	}
	settings := fmt.Sprintf("type = 'union'\nfrom = [%s]\ncolumnPolicy = %q\n%s", list(wires, relation.String), policy, renames)
	g.note(g.add(g.stack(columns, wires...), settings), "union "+policy)
}

// renamed gives a column another name, and swaps the two if that is taken.
func (g *graph) renamed(r relation) (_ relation, setting string) {
	columns, from := slices.Clone(r.columns), g.IntN(len(r.columns))
	old, name := columns[from].name, pick(g, columnNames...)
	if strings.EqualFold(old, name) {
		name = "z" + old
	}
	pairs := fmt.Sprintf("%s = %q", old, name)
	if taken := find(columns, name); taken >= 0 {
		pairs += fmt.Sprintf(", %s = %q", columns[taken].name, old)
		columns[taken].name = old
	}
	columns[from].name = name
	out := g.store(columns, "SELECT * FROM "+r.table+" ORDER BY rowid")
	out.node = r.node
	return out, fmt.Sprintf("columnRenames.%s = { %s }\n", r.node, pairs)
}

func (g *graph) join() {
	left, right, joinType := g.wire(), g.wire(), pick(g, "inner", "left", "right", "full")
	pairs, plain, on := g.joinKeys(left, right)
	// Most keys that are drawn blindly match nothing.
	for tries := 0; tries < 4 && g.number("SELECT EXISTS (SELECT 1 FROM "+pairing(left, right, on)+")") == 0; tries++ {
		pairs, plain, on = g.joinKeys(left, right)
	}
	if g.hasTooManyPairs(pairing(left, right, on)) {
		right = g.cut(right, 3)
	}
	matches := g.pairs(pairing(left, right, on), "", "", "")
	columns, cells, fields := g.joinColumns(left, right, plain)
	out := g.store(columns, joined(cells, left, right, matches, joinType))
	keys, order := strings.Join(pairs, ", "), pick(g, "stable", "stable", "stable", "any")
	out.anyOrder = order == "any"
	g.add(out, fmt.Sprintf("type = 'join'\nfrom = ['%s as left', '%s as right']\njoinType = %q\nkeys = [%s]\nbuildSide = %q\norder = %q\n%s",
		left.node, right.node, joinType, keys, pick(g, "auto", "left", "right"), order, fields))
	g.note(matches, joinType+" join with a match")
	if len(pairs) > 1 {
		g.note(matches, "match on a composite key")
	}
	if strings.Contains(keys, "(") {
		g.note(matches, "match on an expression")
	}
}

// joinKeys returns keys in both languages, and the pairs of them that are columns.
func (g *graph) joinKeys(left, right relation) (pairs []string, plain [][2]string, on string) {
	var conditions []string
	for _, l := range g.keys(left, "l") {
		r := g.expression(right, "r")
		pairs = append(pairs, fmt.Sprintf("{ left = %q, right = %q }", l.formula, r.formula))
		if find(left.columns, l.formula) >= 0 && find(right.columns, r.formula) >= 0 {
			plain = append(plain, [2]string{strings.ToLower(l.formula), strings.ToLower(r.formula)})
		}
		conditions = append(conditions, l.matches(r))
		g.indexKey(right, "r", r.beside(l))
	}
	return pairs, plain, strings.Join(conditions, " AND ")
}

// allJoinColumns are those of a join with no outputFields.
func (g *graph) allJoinColumns(left, right relation, plainKeys [][2]string) (columns []column, cells, setting string) {
	columns = combine(left.columns, right.columns)
	cells = list(columns, func(c column) string {
		if find(right.columns, c.name) < 0 {
			return left.cell("l", c)
		}
		return "iif(r.rowid IS NULL, " + left.cell("l", c) + ", " + right.cell("r", c) + ")"
	})
	if g.oneIn(4) {
		return columns, cells, "sharedColumns = 'right'"
	}
	for _, c := range left.columns {
		if name := strings.ToLower(c.name); find(right.columns, name) < 0 || slices.Contains(plainKeys, [2]string{name, name}) {
			continue
		}
		name := c.name + "_left"
		for n := 2; find(columns, name) >= 0; n++ {
			name = fmt.Sprint(c.name, "_left_", n)
		}
		columns, cells = append(columns, column{name, c.typ}), cells+", "+c.in("l").sql
	}
	return columns, cells, ""
}

func (g *graph) joinColumns(left, right relation, plainKeys [][2]string) (columns []column, cells, setting string) {
	if !g.oneIn(3) {
		return g.allJoinColumns(left, right, plainKeys)
	}
	var fields []string
	cells = list(some(g, 5, columnNames), func(name string) string {
		side, r := "left", left
		if g.oneIn(2) {
			side, r = "right", right
		}
		v := pick(g, r.columns...).in(side[:1])
		columns = append(columns, column{name, v.typ})
		fields = append(fields, fmt.Sprintf("{ side = %q, field = %q, rename = %q }", side, v.formula, name))
		return v.sql
	})
	return columns, cells, "outputFields = [" + strings.Join(fields, ", ") + "]"
}
