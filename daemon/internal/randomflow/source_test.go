package randomflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/sdk/sdktest"
)

var columnNames = []string{"k", "j", "a", "b", "c"}

const longColumn = "long"

// The values are few, so that keys repeat, and chosen to be equal or nearly so across types.
var spellings = map[string][]string{
	"int":       {"1", "2", "10", "0", "-1", "12"},
	"decimal":   {"1.0", "2", "1.50", "1.5", "10.00", "-1.0", "0.00", "0.25"},
	"text":      {"1", "2", "", "a", "A", "1.5", "1.50", "01", " a", "12", "2026-03-01", "true", "a,b"},
	"date":      {"2026-03-01", "2026-03-02", "2025-12-31"},
	"float":     {"1", "2", "1.5", "10", "-1", "0", "0.25"},
	"datetime":  {"2026-03-01 09:30:00", "2026-03-01 09:30:01", "2026-03-01 00:00:00", "2025-12-31 23:59:59"},
	"timestamp": {"2026-03-01T09:30:00Z", "2026-03-01T09:30:01Z", "2026-03-01T00:00:00Z", "2025-12-31T23:59:59Z"},
	"bool":      {"true", "false"},
	"null":      nil,
}

func (g *graph) source() {
	var columns []column
	for _, name := range append([]string{"k"}, some(g, 4, columnNames[1:])...) {
		if g.oneIn(8) {
			name = strings.ToUpper(name)
		}
		columns = append(columns, column{name, pick(g, "int", "int", "int", "int", "decimal", "decimal", "float", "text", "text", "text", "text", "date", g.time, "bool", "null")})
	}
	count := pick(g, 0, 1, 2+g.IntN(6), 2+g.IntN(6), 5+g.IntN(15), 5+g.IntN(15), 5+g.IntN(15), 20+g.IntN(40))
	spread := pick(g, 0, 0, 0, count)
	if g.large {
		// Long texts make a table of some megabytes, whose spilled parts must be cut again, from few enough rows for SQLite.
		count = mostLargeRows/2 + g.IntN(mostLargeRows/2)
		spread, columns = pick(g, count/20, count, count), append(columns, column{longColumn, "text"})
	}
	var queries []string
	for rows := range slices.Chunk(make([]int, count), 500) {
		queries = append(queries, "VALUES "+list(rows, func(int) string {
			return "(" + list(columns, func(c column) string { return g.cell(c, spread) }) + ")"
		}))
	}
	r := g.store(columns, queries...)
	r.node = fmt.Sprint("s", len(g.nodes))
	if g.nodes = append(g.nodes, r); g.folder != "" {
		g.loadFile(r)
	} else {
		lines := g.lines(r)
		g.sources[r.node] = sdktest.Table(lines[0], lines[1:]...)
	}
	for _, c := range columns {
		g.note(r, "a column of "+c.typ)
	}
	if r.rows == 0 {
		g.seen["an empty source"]++
	}
	// A source is told of a filter only if nothing else reads it.
	if k := r.columns[0].in("t"); k.typ == "int" && g.oneIn(3) {
		comparison := pick(g, " < 2", " <= 1", " > 1", " >= 2", " == 1")
		g.nodes = g.nodes[:len(g.nodes)-1]
		g.add(g.keep(r, "WHERE "+k.ordered()+comparison+" ORDER BY rowid"), fmt.Sprintf("type = 'formula'\nfrom = %s\nformula = 'filterRows(k%s)'", r, comparison))
	}
}

// cell draws a SQL literal. A spread gives many different keys, as a spilled table needs to be cut into parts.
func (g *graph) cell(c column, spread int) string {
	typ := c.typ
	switch {
	case typ == "null" || g.oneIn(7):
		return "NULL"
	case c.name == longColumn:
		return fmt.Sprintf("'%d' || printf('%%.600c', 'x')", g.IntN(spread))
	case spread > 0 && (typ == "int" || typ == "text"):
		return fmt.Sprintf("'%d'", g.IntN(spread))
	case spread > 0 && typ == "float":
		return fmt.Sprintf("'%d%s'", g.IntN(spread), pick(g, "", ".5"))
	case spread > 0 && typ == "decimal":
		return fmt.Sprintf("'%d%s'", g.IntN(spread), pick(g, "", ".0", ".00", ".5"))
	}
	return "'" + spellings[typ][min(g.IntN(len(spellings[typ])), g.IntN(len(spellings[typ])+2))] + "'"
}
