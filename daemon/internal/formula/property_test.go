package formula

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// plainStatement is the oracle's statement: something to do for each row, and then something for all of them.
// A row keeps its exceptions as "!", and the value of a key or test as "?".
type plainStatement struct {
	text   string
	perRow func(plainRow) plainRow
	after  func([]plainRow) []plainRow
}

func (g *generator) action(depth int) plainStatement {
	typ := pick(g, oracleTypes...)
	value, column := g.term(typ, 3), columnOf[typ]
	switch choice := g.IntN(6); {
	case depth > 0 && choice < 2:
		test, yes, no := g.term("bool", 2), g.action(depth-1), g.action(depth-1)
		return plainStatement{text: fmt.Sprintf("if(%s, %s, %s)", test.text, yes.text, no.text), perRow: func(s plainRow) plainRow {
			if test.eval(s) == true {
				return yes.perRow(s)
			}
			return no.perRow(s)
		}}
	case depth > 0 && choice == 2:
		name := fmt.Sprint("y", depth)
		g.variables = append(g.variables, [2]string{name, typ})
		first, second := g.action(depth-1), g.action(depth-1)
		g.variables = g.variables[:len(g.variables)-1]
		return plainStatement{text: fmt.Sprintf("let(%s, %s, do(%s, %s))", name, value.text, first.text, second.text), perRow: func(s plainRow) plainRow {
			return second.perRow(first.perRow(s.with(name, value.eval(s))))
		}}
	case choice == 3:
		text := g.term("text", 1)
		return plainStatement{text: sprint(`raise("info", coalesce(%s, ""))`, text), perRow: func(s plainRow) plainRow {
			message, _ := text.eval(s).(string)
			return s.with("!", append(slices.Clone(s["!"].([]string)), message))
		}}
	}
	return plainStatement{text: fmt.Sprintf("setProp(%q, %s)", column, value.text), perRow: func(s plainRow) plainRow { return s.with(column, value.eval(s)) }}
}

func plainGroups(rows []plainRow) (groups [][]plainRow) {
	for _, row := range rows {
		at := slices.IndexFunc(groups, func(group []plainRow) bool { return row["?"] != nil && row["?"] != "" && same(group[0]["?"], row["?"]) })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], row)
	}
	return groups
}

func (g *generator) statement() plainStatement {
	key := g.term(pick(g, scalarTypes...), 2)
	keyed := func(format string, after func([]plainRow) []plainRow) plainStatement {
		return plainStatement{sprint(format, key), func(s plainRow) plainRow { return s.with("?", key.eval(s)) }, after}
	}
	switch g.IntN(14) {
	case 0:
		key = g.term("bool", 2)
		return keyed("filterRows(%s)", func(rows []plainRow) []plainRow {
			return slices.DeleteFunc(rows, func(s plainRow) bool { return s["?"] != true })
		})
	case 1, 2:
		sign := pick(g, 1, -1)
		return keyed(map[int]string{1: "sortBy(%s)", -1: "sortBy(desc(%s))"}[sign], func(rows []plainRow) []plainRow {
			nulls := slices.DeleteFunc(slices.Clone(rows), func(s plainRow) bool { return s["?"] != nil })
			rows = slices.DeleteFunc(rows, func(s plainRow) bool { return s["?"] == nil })
			slices.SortStableFunc(rows, func(a, b plainRow) int { return sign * compare(a["?"], b["?"]) })
			return append(rows, nulls...)
		})
	case 3:
		return keyed("distinct(%s)", func(rows []plainRow) (kept []plainRow) {
			for _, group := range plainGroups(rows) {
				kept = append(kept, group[0])
			}
			return kept
		})
	case 4:
		const unlist = ` do(setProp("l", i), setProp("i", i.last()), setProp("d", d.last()), setProp("t", t.last()), setProp("b", b.last()))`
		return keyed("groupBy(%s)"+unlist, func(rows []plainRow) (merged []plainRow) {
			for _, group := range plainGroups(rows) {
				list, raised := []any{}, []string{}
				for _, row := range group {
					list, raised = append(list, row["i"]), append(raised, row["!"].([]string)...)
				}
				merged = append(merged, group[len(group)-1].with("l", list).with("!", raised))
			}
			return merged
		})
	case 5:
		key = g.term("list<int>", 2)
		return keyed(`setProp("i", %s) explode("i")`, func(rows []plainRow) (exploded []plainRow) {
			for _, row := range rows {
				list, _ := row["?"].([]any)
				if len(list) == 0 {
					list = []any{nil}
				}
				for _, element := range list {
					exploded = append(exploded, row.with("i", element))
				}
			}
			return exploded
		})
	case 6:
		key = g.leaf("int")
		return keyed("limit(5) // %s", func(rows []plainRow) []plainRow { return rows[:min(5, len(rows))] })
	}
	return g.action(2)
}

const oracleHeader = "i:int, d:decimal, t:text, b:bool, l:list<int>"

func showRows(rows []plainRow) (lines []string) {
	for _, row := range rows {
		lines = append(lines, strings.Join([]string{show(row["i"]), show(row["d"]), show(row["t"]), show(row["b"]), show(row["l"])}, ", "))
	}
	return lines
}

func (g *generator) table(n int) ([]plainRow, *table.Batch) {
	rows := make([]plainRow, n)
	for i := range rows {
		rows[i] = plainRow{"!": []string{}}
		for _, typ := range oracleTypes {
			rows[i][columnOf[typ]] = g.cell(typ)
		}
	}
	batch := sdktest.Table(oracleHeader, showRows(rows)...)
	if g.IntN(2) == 0 {
		return rows, batch
	}
	// The slot of a null cell may hold anything, so fill those that can be with values.
	filled := make([]plainRow, n)
	for i, row := range rows {
		filled[i] = row
		for _, typ := range oracleTypes {
			if row[columnOf[typ]] == nil {
				filled[i] = filled[i].with(columnOf[typ], g.value(typ))
			}
		}
	}
	junk, clean := sdktest.Table(oracleHeader, showRows(filled)...).Columns(), batch.Columns()
	return rows, batch.WithColumns(batch.Schema(), []*table.Column{
		table.NewInts(table.Int, junk[0].Ints(), clean[0].Nulls()),
		clean[1],
		table.NewTexts(table.Text, junk[2].Offsets(), junk[2].Data(), clean[2].Nulls()),
		table.NewBools(junk[3].Bools(), clean[3].Nulls()),
		table.NewLists(junk[4].Offsets(), junk[4].Elems(), clean[4].Nulls()),
	})
}

// runPlainly applies each statement to every row before the next, and describes the outcome as describe does.
func runPlainly(statements []plainStatement, rows, named []plainRow) string {
	for line, statement := range statements {
		for i := range rows {
			if !attempt(func() { rows[i] = statement.perRow(rows[i].with("#", wholeNumber(i)).with("@", named)) }) {
				return fmt.Sprintf("error: line %d of the formula, row %d: ", line+1, i+1)
			}
		}
		if statement.after != nil {
			rows = statement.after(rows)
		}
	}
	lines := append([]string{oracleHeader}, showRows(rows)...)
	for i, row := range rows {
		for _, message := range row["!"].([]string) {
			lines = append(lines, fmt.Sprintf("row %d has info %s", i+1, message))
		}
	}
	return strings.Join(lines, "\n")
}

func agreesWithOracle(t *testing.T, seed uint64) (failed bool) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	rows, batch := g.table(g.IntN(12))
	namedRows, named := g.table(g.IntN(8))
	var statements []plainStatement
	var source string
	for range 1 + g.IntN(4) {
		statements = append(statements, g.statement())
		source += statements[len(statements)-1].text + "\n"
	}
	got := runEveryWay(t, drawn+source, sdktest.Case{Rows: batch, Tables: map[string]*table.Batch{"t": named}})
	want := runPlainly(statements, rows, namedRows)
	if !agrees(got, want) {
		t.Fatalf("seed %d:\n%son\n%s\nwith\n%s\ngives\n%s\nbut the oracle gives\n%s", seed, source, sdktest.Format(batch), sdktest.Format(named), got, want)
	}
	return strings.HasPrefix(want, "error: ")
}

func TestRandomFormulasAgreeWithTheOracle(t *testing.T) {
	const formulas = 2000
	failing := 0
	for seed := range uint64(formulas) {
		if agreesWithOracle(t, seed) {
			failing++
		}
	}
	if failing < formulas/20 || failing > formulas/2 {
		t.Errorf("%d of %d formulas fail, so either tables or failures are hardly tested", failing, formulas)
	}
}

func FuzzOracle(f *testing.F) {
	f.Add(uint64(1 << 40))
	f.Fuzz(func(t *testing.T, seed uint64) { agreesWithOracle(t, seed) })
}
