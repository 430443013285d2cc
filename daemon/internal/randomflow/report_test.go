package randomflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// aggregate draws one over the rows that SQL calls t, in an order.
func (g *graph) aggregate(r relation, order string) value {
	v, key := g.expression(r, "t"), g.column(r, "t")
	firstBy := func(order string) string { return "json_group_array(" + v.sql + " ORDER BY " + order + ") ->> 0" }
	word, direction := "min", ""
	if g.oneIn(2) {
		word, direction = "max", " DESC"
	}
	switch drawn := g.IntN(12); {
	case drawn == 0:
		return value{"count()", "count(*)", "int"}
	case drawn == 1:
		return value{"count(" + v.formula + ")", "count(" + v.sql + ")", "int"}
	case drawn == 2:
		return value{"countDistinct(" + v.formula + ")", "count(DISTINCT " + v.canonical() + ")", "int"}
	case drawn == 3:
		return value{"last(" + v.formula + ")", "iif(count(*), json_group_array(" + v.sql + " ORDER BY " + order + ") ->> '$[#-1]', NULL)", v.typ}
	case drawn == 4 && v.typ != "null" && !g.large:
		return value{"join(" + v.formula + `, "|")`, "coalesce(group_concat(" + v.canonical() + ", '|' ORDER BY " + order + "), '')", "text"}
	case drawn == 5:
		return value{word + "(" + v.formula + ")", firstBy(v.ordered() + direction + " NULLS LAST, " + order), v.typ}
	case drawn == 6:
		sql := "iif(count(" + key.sql + "), " + firstBy(key.ordered()+direction+" NULLS LAST, "+order) + ", NULL)"
		return value{word + "By(" + v.formula + ", " + key.formula + ")", sql, v.typ}
	case drawn <= 10 && v.isNumber():
		return value{"sum(" + v.formula + ")", exactSum(v), v.typ}
	}
	return value{"first(" + v.formula + ")", firstBy(order), v.typ}
}

// exactSum relies on every number being a multiple of a quarter, which floats add exactly. It has the largest scale.
func exactSum(v value) string {
	if v.typ == "float" {
		return value{sql: "printf('%.2f', total(" + v.sql + "))", typ: "decimal"}.canonical()
	}
	return fmt.Sprintf("printf('%%.*f', coalesce(max(length(%s) - nullif(instr(%[1]s, '.'), 0)), 0), total(%[1]s))", v.sql)
}

// by draws the keys of a summary. It returns their columns, their cells and what to group by.
func (g *graph) by(r relation) (text string, columns []column, cells []string, clauses string) {
	if g.oneIn(6) {
		return "by()", nil, nil, ""
	}
	keys := g.keys(r, "t")
	var written []string
	for i, key := range keys {
		name := []string{"k", "j", "c"}[i]
		written, columns = append(written, name+" = "+key.formula), append(columns, column{name, key.typ})
		cells = append(cells, "json_group_array("+key.sql+" ORDER BY t.rowid) ->> 0")
	}
	return "by(" + strings.Join(written, ", ") + ")", columns, cells, " GROUP BY " + list(keys, value.canonical) + " ORDER BY min(t.rowid)"
}

func (g *graph) summarize(r relation) (relation, string) {
	text, columns, cells, clauses := g.by(r)
	for _, name := range some(g, 2, []string{"a", "b"}) {
		v := g.aggregate(r, "t.rowid")
		text, columns, cells = text+", "+name+" = "+v.formula, append(columns, column{name, v.typ}), append(cells, v.sql)
	}
	return g.store(columns, "SELECT "+strings.Join(cells, ", ")+" FROM "+r.table+" t"+clauses), "summarize(" + text + ")"
}

// pivot names its columns by a test, and fixes them, since later statements must know them.
func (g *graph) pivot(r relation) (relation, string) {
	text, columns, cells, clauses := g.by(r)
	if columns == nil {
		return g.pivot(r)
	}
	test, v := g.test(r), g.expression(r, "t")
	aggregate, cell := value{"count(" + v.formula + ")", "", "int"}, "count("+v.sql+") FILTER (WHERE %s)"
	if g.oneIn(2) {
		aggregate, cell = value{"first(" + v.formula + ")", "", v.typ}, "json_group_array("+v.sql+" ORDER BY t.rowid) FILTER (WHERE %s) ->> 0"
	}
	for i, holds := range []string{"NOT " + test.sql, test.sql} {
		columns = append(columns, column{[]string{"a", "b"}[i], aggregate.typ})
		cells = append(cells, "iif(max("+holds+"), "+strings.Replace(cell, "WHERE %s", "WHERE "+holds, 1)+", NULL)")
	}
	return g.store(columns, "SELECT "+strings.Join(cells, ", ")+" FROM "+r.table+" t"+clauses),
		fmt.Sprintf(`pivot(%s, if(%s, "b", "a"), %s, ["a", "b"])`, text, test.formula, aggregate.formula)
}

func (g *graph) unpivot(r relation) (relation, string) {
	others := some(g, 3, r.columns)
	kept := slices.DeleteFunc(slices.Clone(r.columns), func(c column) bool { return slices.Contains(others, c) })
	made := []column{{"name", "text"}, {"cell", "null"}}
	for i := range made {
		for find(kept, made[i].name) >= 0 {
			made[i].name = "z" + made[i].name
		}
	}
	for _, c := range others {
		made[1].typ = widen(made[1].typ, c.typ)
	}
	var queries []string
	for i, c := range r.columns {
		if slices.Contains(others, c) {
			queries = append(queries, fmt.Sprintf("SELECT t.*, rowid AS u_row, %d AS u_column, '%s' AS u_name, %s AS u_cell FROM %s t", i, c.name, c.in("t").as(made[1].typ), r.table))
		}
	}
	cells := list(append(slices.Clone(kept), column{name: "u_name"}, column{name: "u_cell"}), func(c column) string { return quote(c.name) })
	return g.store(slices.Concat(kept, made), "SELECT "+cells+" FROM ("+strings.Join(queries, " UNION ALL ")+") ORDER BY u_row, u_column"),
		fmt.Sprintf("unpivot(keep(%s), %q, %q)", list(kept, func(c column) string { return strconv.Quote(c.name) }), made[0].name, made[1].name)
}

// window leaves groups, places and ranks to SQLite's own windows, and then works each frame out by a query of its own.
func (g *graph) window(r relation) (relation, string) {
	var keys, order []value
	if !g.oneIn(4) {
		keys = g.keys(r, "t")[:1]
	}
	if !g.oneIn(4) {
		order = g.keys(r, "t")
	}
	partition, sorted := "PARTITION BY "+list(append(slices.Clip(keys), value{sql: "''"}), value.canonical), ""
	for i, key := range order {
		if sorted += key.ordered(); g.oneIn(2) {
			order[i].formula, sorted = "desc("+key.formula+")", sorted+" DESC"
		}
		sorted += " NULLS LAST, "
	}
	ties := partition + " ORDER BY " + sorted + map[bool]string{true: "t.rowid", false: "''"}[order == nil]
	placed := g.store(append(slices.Clone(r.columns), column{name: "w_group"}, column{name: "w_place"}, column{name: "w_rank"}, column{name: "w_denseRank"}),
		fmt.Sprintf("SELECT t.*, min(t.rowid) OVER (%s), row_number() OVER (%[1]s ORDER BY %s t.rowid), rank() OVER (%s), dense_rank() OVER (%[3]s) FROM %s t ORDER BY t.rowid",
			partition, sorted, ties, r.table))
	const place = `CAST(t."w_place" AS INT)`
	g.index(placed, "t", "w_group", place)
	back := func(most, least int) string {
		return fmt.Sprintf("%s BETWEEN o.w_place - (%d) AND o.w_place - (%d)", place, most, least)
	}
	v, n, frame, drawn := g.expression(r, "t"), g.IntN(4), "true", g.IntN(9)
	if g.number("SELECT total(n * n) > 500000 FROM (SELECT count(*) AS n FROM "+placed.table+" GROUP BY w_group)") > 0 {
		drawn = pick(g, 0, 1, 2, 3, 7) // the others read a whole group for each row
	}
	switch drawn {
	case 0:
		name := pick(g, "rank", "denseRank")
		v, frame = value{name + "()", "t.w_" + name, "int"}, back(0, 0)
	case 1:
		v, frame = value{"rowNumber()", place, "int"}, back(0, 0)
	case 2:
		v.formula, frame = fmt.Sprintf("lag(%s, %d)", v.formula, n), back(n, n)
	case 3:
		v.formula, frame = fmt.Sprintf("lead(%s, %d)", v.formula, n), back(-n, -n)
	case 4:
		v.formula, frame = "fillDown("+v.formula+")", back(r.rows, 0)+" AND "+v.sql+" IS NOT NULL ORDER BY "+place+" DESC"
	default:
		if v = g.aggregate(r, place); drawn <= 6 {
			v.formula, frame = "running("+v.formula+")", back(r.rows, 0)
		} else if drawn == 7 {
			v.formula, frame = fmt.Sprintf("moving(%s, %d)", v.formula, n+1), back(n, 0)
		}
	}
	results := g.store([]column{{"result", v.typ}},
		fmt.Sprintf("SELECT (SELECT %s FROM %s t WHERE t.w_group = o.w_group AND %s) FROM %[2]s o ORDER BY o.rowid", v.sql, placed.table, frame))
	name := pick(g, columnNames...)
	out := g.write(r, name, value{sql: "(SELECT result FROM " + results.table + " w WHERE w.rowid = t.rowid)", typ: v.typ})
	return out, fmt.Sprintf("window(by(%s), orderBy(%s), %s = %s)", formulas(keys), formulas(order), name, v.formula)
}
