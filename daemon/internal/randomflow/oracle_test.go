package randomflow

import (
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	_ "modernc.org/sqlite" // the driver
)

// oracle works out each table of one workflow.
type oracle struct {
	t      *testing.T
	db     *sql.DB
	tables int
}

// relation is a table of the oracle's, in the order of its rowid. SQL names it t, unless it says otherwise.
type relation struct {
	table    string
	columns  []column
	rows     int
	node     string // which gives it, if any
	anyOrder bool
}

func newOracle(t *testing.T) *oracle {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1) // each has a database of its own
	t.Cleanup(func() { db.Close() })
	return &oracle{t: t, db: db}
}

// store keeps the rows of some queries, one after another.
func (o *oracle) store(columns []column, queries ...string) relation {
	o.tables++
	r := relation{table: fmt.Sprint("t", o.tables), columns: columns}
	o.exec("CREATE TABLE " + r.table + " (" + list(columns, func(c column) string { return quote(c.name) + " TEXT" }) + ")")
	for _, query := range queries {
		r.rows += o.exec("INSERT INTO " + r.table + " " + query)
	}
	return r
}

func (o *oracle) exec(statement string) int {
	result, err := o.db.Exec(statement)
	if err != nil {
		o.t.Fatalf("%v in %s", err, statement)
	}
	rows, _ := result.RowsAffected() // SQLite always knows
	return int(rows)
}

func (o *oracle) number(query string) (n int) {
	if err := o.db.QueryRow(query).Scan(&n); err != nil {
		o.t.Fatalf("%v in %s", err, query)
	}
	return n
}

// index spares SQLite a scan of a large table for each row of another. The expressions call the table alias.
func (o *oracle) index(r relation, alias string, expressions ...string) {
	if r.rows > mostSmallRows {
		o.tables++
		o.exec(fmt.Sprintf("CREATE INDEX i%d ON %s (%s)", o.tables, r.table, strings.ReplaceAll(strings.Join(expressions, ", "), alias+`."`, `"`)))
	}
}

// literal is SQL for a cell as JSON has it.
func (c column) literal() string {
	if slices.Contains([]string{"text", "date", "datetime", "timestamp"}, c.typ) {
		return "json_quote(" + quote(c.name) + ")"
	}
	return "coalesce(" + quote(c.name) + ", 'null')"
}

// lines returns a relation as sdktest writes a table: the header, and then the rows.
func (o *oracle) lines(r relation) []string {
	header := list(r.columns, func(c column) string { return c.name + ":" + c.typ })
	return append([]string{header}, o.each(r, "concat_ws(', ', "+list(r.columns, column.literal)+")")...)
}

// each gives a text for each row.
func (o *oracle) each(r relation, text string) (lines []string) {
	rows, err := o.db.Query("SELECT " + text + " FROM " + r.table + " ORDER BY rowid")
	if err != nil {
		o.t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var line string
		if err := rows.Scan(&line); err != nil {
			o.t.Fatal(err)
		}
		lines = append(lines, line)
	}
	if err := rows.Err(); err != nil {
		o.t.Fatal(err)
	}
	return lines
}

// stack appends tables, each cut or filled to the columns.
func (o *oracle) stack(columns []column, tables ...relation) relation {
	var queries []string
	for _, r := range tables {
		queries = append(queries, "SELECT "+list(columns, func(c column) string { return r.cell("t", c) })+" FROM "+r.table+" t ORDER BY rowid")
	}
	return o.store(columns, queries...)
}

// cell is SQL for what the relation gives to a column of some wider table.
func (r relation) cell(alias string, wide column) string {
	if at := find(r.columns, wide.name); at >= 0 {
		return r.columns[at].in(alias).as(wide.typ)
	}
	return "NULL"
}

func (r relation) String() string { return strconv.Quote(r.node) }

func list[T any](all []T, show func(T) string) string {
	shown := make([]string, len(all))
	for i, one := range all {
		shown[i] = show(one)
	}
	return strings.Join(shown, ", ")
}
