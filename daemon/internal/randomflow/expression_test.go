package randomflow

import (
	"fmt"
	"strings"
)

// column draws one of a relation's, most often the one that every source has.
func (g *graph) column(r relation, alias string) value {
	if at := find(r.columns, "k"); at >= 0 && g.oneIn(2) {
		return r.columns[at].in(alias)
	}
	return pick(g, r.columns...).in(alias)
}

// expression draws a column, or something computed from columns.
func (g *graph) expression(r relation, alias string) value {
	a, b := g.column(r, alias), g.column(r, alias)
	switch drawn := g.IntN(10); {
	case a.typ == "null" || b.typ == "null":
	case drawn == 0:
		return value{"lower(trim(" + a.formula + "))", "lower(trim(" + a.canonical() + "))", "text"}
	case drawn == 1:
		return value{"concat(" + a.formula + ", " + b.formula + ")", "(" + a.canonical() + " || " + b.canonical() + ")", "text"}
	case drawn == 2:
		typ := widen(a.typ, b.typ)
		return value{"coalesce(" + a.formula + ", " + b.formula + ")", "coalesce(" + a.as(typ) + ", " + b.as(typ) + ")", typ}
	case drawn <= 4 && a.typ == "int":
		operation := pick(g, " + 1", " % 3", " * 2")
		return value{"(" + a.formula + operation + ")", "CAST(" + a.sql + operation + " AS TEXT)", "int"}
	case drawn <= 4 && a.typ == "date":
		return value{"addDays(" + a.formula + ", 1)", "date(" + a.sql + ", '+1 day')", "date"}
	case drawn <= 4 && a.typ == "timestamp":
		return value{"toDate(inZone(" + a.formula + `, "Asia/Tokyo"))`, "date(" + a.sql + ", '+9 hours')", "date"}
	case drawn <= 4 && a.typ == "datetime":
		return value{"toDate(toTimestamp(" + a.formula + `, "Asia/Tokyo"))`, "date(" + a.sql + ", '-9 hours')", "date"}
	}
	return a
}

// keys draws one key, or less often the parts of a composite one.
func (g *graph) keys(r relation, alias string) []value {
	keys := make([]value, pick(g, 1, 1, 1, 2, 2, 3))
	for i := range keys {
		keys[i] = g.expression(r, alias)
	}
	return keys
}

func formulas(values []value) string { return list(values, func(v value) string { return v.formula }) }

var bounds = map[string]string{
	"int": "2", "decimal": "1.5", "float": "1.5", "text": `"2"`,
	"date": `"2026-03-01"`, "datetime": `"2026-03-01 09:30:00"`, "timestamp": `"2026-03-01T09:30:00Z"`,
}

// test draws a condition, whose SQL is never null.
func (g *graph) test(r relation) value {
	a, b := g.expression(r, "t"), g.column(r, "t")
	switch drawn := g.IntN(7); {
	case drawn == 0:
		left, right := g.test(r), g.test(r)
		word := pick(g, "and", "or", "or")
		return value{fmt.Sprintf("(%s %s %s)", left.formula, word, right.formula), fmt.Sprintf("(%s %s %s)", left.sql, word, right.sql), "bool"}
	case drawn == 1:
		a, b = a.beside(b), b.beside(a)
		return value{a.formula + " == " + b.formula, "(" + a.canonical() + " IS " + b.canonical() + " OR " + a.sql + " IS " + b.sql + ")", "bool"}
	case drawn == 2:
		return value{a.formula + " != 1", "(" + a.canonical() + " IS NOT '1')", "bool"}
	case drawn <= 5 && a.typ != "bool" && a.typ != "null":
		operator, bound := pick(g, "<", "<=", ">", ">="), bounds[a.typ]
		comparison := " " + operator + " " + bound
		return value{a.formula + comparison, "coalesce(" + a.ordered() + strings.ReplaceAll(comparison, `"`, "'") + ", 0)", "bool"}
	}
	return value{"not(empty(" + a.formula + "))", "(" + a.key() + " IS NOT NULL)", "bool"}
}
