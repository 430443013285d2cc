package randomflow

import (
	"fmt"
	"slices"
	"strings"
)

// column is one of a relation's. SQLite holds every cell as the text that weft should write, so that scales count.
type column struct{ name, typ string }

// in returns SQL for the column's cell in the table of that alias.
func (c column) in(alias string) value {
	return value{sql: alias + "." + quote(c.name), typ: c.typ, formula: c.name}
}

func quote(name string) string { return `"` + strings.ToLower(name) + `"` }

func find(columns []column, name string) int {
	return slices.IndexFunc(columns, func(c column) bool { return strings.EqualFold(c.name, name) })
}

// value is one expression in both languages.
type value struct{ formula, sql, typ string }

func (v value) isNumber() bool { return v.typ == "int" || isFraction(v.typ) }

func isFraction(typ string) bool { return typ == "decimal" || typ == "float" }

// canonical is SQL for the canonical text.
func (v value) canonical() string {
	if v.typ == "decimal" {
		return fmt.Sprintf("iif(instr(%s, '.'), rtrim(rtrim(%[1]s, '0'), '.'), %[1]s)", v.sql)
	}
	return v.sql
}

// key is SQL that is equal where the key rule matches, and null for a key that matches nothing.
func (v value) key() string { return "nullif(" + v.canonical() + ", '')" }

// ordered is SQL that compares as the value does.
func (v value) ordered() string {
	if v.isNumber() {
		return "CAST(" + v.sql + " AS REAL)"
	}
	return v.sql
}

// as is SQL for the cell in a column of a wider type.
func (v value) as(typ string) string {
	switch {
	case v.typ == "decimal" && typ == "float":
		return v.canonical()
	case v.typ == "date" && typ == "datetime":
		return "(" + v.sql + " || ' 00:00:00')"
	case v.typ == "date" && typ == "timestamp":
		return "(" + v.sql + " || 'T00:00:00Z')"
	}
	return v.sql
}

// beside makes a date its midnight, if the other value has a time.
func (v value) beside(other value) value {
	if v.typ == "date" {
		v.sql = v.as(other.typ)
	}
	return v
}

// matches is SQL for the key rule between two values, of which a decimal also matches the text with its scale.
func (v value) matches(other value) string {
	v, other = v.beside(other), other.beside(v)
	return fmt.Sprintf("(%s = %s OR nullif(%s, '') = nullif(%s, ''))", v.key(), other.key(), v.sql, other.sql)
}

func widen(a, b string) string {
	switch {
	case a == b, b == "null":
		return a
	case a == "null":
		return b
	}
	for _, ladder := range [][]string{{"int", "decimal", "float"}, {"date", "datetime"}, {"date", "timestamp"}} {
		if i, j := slices.Index(ladder, a), slices.Index(ladder, b); min(i, j) >= 0 {
			return ladder[max(i, j)]
		}
	}
	return "text"
}

// combine matches columns by name, in order of first appearance.
func combine(tables ...[]column) (all []column) {
	for _, c := range slices.Concat(tables...) {
		if at := find(all, c.name); at >= 0 {
			all[at].typ = widen(all[at].typ, c.typ)
		} else {
			all = append(all, c)
		}
	}
	return all
}
