package database

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/weft/weft/sdk/table"
)

func (w *sqliteWriter) describe(ctx context.Context, t Target) ([]column, error) {
	// A rowid, or a column of a STRICT table, can have no other type.
	rows, err := w.texts(ctx, `SELECT name, type, EXISTS (SELECT 1 FROM pragma_table_list(?1) WHERE strict OR type <> 'table')
		OR (pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')) FROM pragma_table_info(?1)`, t.Table)
	columns := make([]column, len(rows))
	for i, row := range rows {
		columns[i] = column{name: row[0], declared: row[1]}
		// SQLite holds a value to no declared length or scale.
		switch columns[i].typ, _ = sqliteType(row[1]); {
		case row[2] == "1":
		case columns[i].typ == table.Int:
			columns[i].capacity = intOf(63, true)
		case columns[i].typ == table.Date:
			columns[i].capacity.typ = table.Date
		}
	}
	return columns, err
}

func (w *sqliteWriter) uniqueKeys(ctx context.Context, t Target) ([][]keyPart, error) {
	// An INTEGER PRIMARY KEY has no index.
	rows, err := w.texts(ctx, `SELECT l.name, c.name, c.coll FROM pragma_index_list(?1) l, pragma_index_xinfo(l.name) c
		WHERE l."unique" AND NOT l.partial AND c.key
		UNION ALL SELECT '', name, '' FROM pragma_table_info(?1)
		WHERE pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk') ORDER BY 1`, t.Table)
	return groupKeys(rows), err
}

// The word TEXT keeps SQLite from making floats of a decimal or of JSON.
var sqliteTypes = [...]string{
	table.Null: "", table.Bool: "BOOLEAN", table.Int: "INTEGER", table.Decimal: "DECIMAL TEXT", table.Float: "REAL",
	table.Text: "TEXT", table.Date: "DATE", table.Datetime: "DATETIME", table.Timestamp: "TIMESTAMPTZ",
	table.Bytes: "BLOB", table.JSON: "JSON TEXT",
}

func (*sqliteWriter) typeFor(field table.Field, values extent, _ int) string {
	switch {
	case field.Type.IsList():
		return sqliteTypes[table.JSON]
	case field.Type == table.Decimal && !values.beyondFloat: // as text, 8 would sort after 10
		return fmt.Sprintf("DECIMAL(%d, %d)", cmp.Or(field.Precision, table.MaxDigits), max(values.scale, int(field.Scale)))
	}
	return sqliteTypes[field.Type]
}

func (w *sqliteWriter) create(ctx context.Context, t Target, definitions string) (Target, error) {
	return t, w.exec(ctx, "CREATE TABLE "+sqliteSyntax.name(t)+" ("+definitions+")")
}

func (w *sqliteWriter) addColumn(ctx context.Context, t Target, definition string) error {
	return w.exec(ctx, "ALTER TABLE "+sqliteSyntax.name(t)+" ADD COLUMN "+definition)
}

// widen rewrites the table's definition in place, as SQLite's manual allows for a change that leaves the stored
// values as they are. ALTER TABLE cannot change a type, and a copy of the table would lose its indexes and triggers.
func (w *sqliteWriter) widen(ctx context.Context, t Target, c column, to capacity) error {
	const isTable = "type = 'table' AND name = ?1 COLLATE NOCASE"
	found, err := w.texts(ctx, "SELECT sql, schema_version + 1 FROM sqlite_schema, pragma_schema_version WHERE "+isTable, t.Table)
	if err != nil {
		return err
	}
	typ := sqliteTypes[to.typ]
	if to.typ == table.Decimal {
		typ = "DECIMAL"
	}
	definition := found[0][0]
	at, ok := declaredType(definition, c)
	if !ok {
		return fmt.Errorf("cannot find the definition of the column %q, which needs widening", c.name)
	}
	if err := w.exec(ctx, "PRAGMA writable_schema = ON"); err != nil {
		return err
	}
	if _, err := w.one.ExecContext(ctx, "UPDATE sqlite_schema SET sql = ?2 WHERE "+isTable, t.Table, definition[:at.start]+typ+definition[at.end:]); err != nil {
		return err
	}
	// Times are compared as text, so the dates take the form that new values will have.
	return w.exec(ctx, "PRAGMA schema_version = "+found[0][1]+"; PRAGMA writable_schema = RESET; "+when(to.typ.IsTime(),
		fmt.Sprintf("UPDATE %s SET %s = %[2]s || ' 00:00:00' WHERE length(%[2]s) = 10", sqliteSyntax.name(t), sqliteSyntax.quote(c.name))))
}

// declaredType finds a column's type in a CREATE TABLE.
func declaredType(definition string, c column) (span, bool) {
	statements, _ := sqliteSyntax.lex(definition)
	if len(statements) != 1 {
		return span{}, false
	}
	tokens, depth := statements[0].tokens, 0
	text := func(i int) string { return definition[tokens[i].start:tokens[i].end] }
	for i := 0; i+2 < len(tokens); i++ {
		if depth += map[string]int{"(": 1, ")": -1}[text(i)]; depth != 1 || (text(i) != "(" && text(i) != ",") {
			continue
		}
		name, typ := text(i+1), span{tokens[i+2].start, min(tokens[i+2].start+len(c.declared), len(definition))}
		if len(name) > 1 && strings.ContainsAny(name[:1], "\"'`[") {
			name = unquote(name)
		}
		if name == c.name && strings.EqualFold(definition[typ.start:typ.end], c.declared) {
			return typ, true
		}
	}
	return span{}, false
}
