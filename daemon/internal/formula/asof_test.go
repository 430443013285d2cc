package formula

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestFindAsOfAgreesWithGoingThroughTheTable(t *testing.T) {
	spellings := map[string]func(int) string{
		"int":       func(n int) string { return fmt.Sprint(n - 3) },
		"decimal":   func(n int) string { return fmt.Sprintf("%d.%d", n/2, n%2*5) },
		"date":      func(n int) string { return fmt.Sprintf(`"2026-03-0%d"`, n+1) },
		"text":      func(n int) string { return fmt.Sprintf(`"2026-03-0%d"`, n+1) },
		"timestamp": func(n int) string { return fmt.Sprintf(`"2026-03-0%dT%02d:00:00Z"`, n/2+1, n%2*12) },
	}
	random := rand.New(rand.NewPCG(1, 2))
	rows := func(typ string, n int) *table.Batch {
		orNull := func(cell string) string { return []string{cell, "null"}[random.IntN(8)/7] }
		var lines []string
		for i := range n {
			lines = append(lines, fmt.Sprintf("%d, %s, %s, %s", i,
				orNull(fmt.Sprint(random.IntN(3))), orNull(fmt.Sprint(random.IntN(2))), orNull(spellings[typ](random.IntN(9)))))
		}
		return sdktest.Table("id:int, a:int, b:int, at:"+typ, lines...)
	}
	for _, types := range [][2]string{
		{"int", "int"}, {"int", "decimal"}, {"decimal", "int"}, {"date", "date"}, {"date", "timestamp"}, {"timestamp", "date"}, {"text", "date"}, {"date", "text"},
	} {
		for keys, candidates := range map[string]string{``: `rows()`, `"a", a, `: `findAll("a", a)`, `"a", a, "b", b, `: `findAll("a", a, "b", b)`} {
			for _, size := range []int{0, 5, 60} {
				c := sdktest.Case{Rows: rows(types[1], 30), Tables: map[string]*table.Batch{"t": rows(types[0], size)}}
				got := runEveryWay(t, `setProp("id", inputs().prop("t").findAsOf(`+keys+`"at", at).prop("id"))`, c)
				want := describe(run(t.Context(),
					`setProp("id", inputs().prop("t").`+candidates+`.filter(current.prop("at") <= at).reverse().maxBy(current.prop("at")).prop("id"))`, c))
				if got != want || strings.HasPrefix(got, "error") {
					t.Fatalf("by %s%v in\n%s\nit gives\n%s\nand not\n%s", keys, types, sdktest.Format(c.Tables["t"]), got, want)
				}
			}
		}
	}
}

func TestFindAsOfOnOddTables(t *testing.T) {
	c := sample()
	c.Tables["odd"] = sdktest.Table("k:int, day:text, flag:bool, none:null", `1, "2026-03-01", true, null`, `2, "soon", true, null`)
	c.Tables["bare"] = table.Concat(nil)
	for search, want := range map[string]string{
		`"odd").findAsOf("k", 1, "day", today()`:   `in the column "day" of table "odd", "soon" is not a date`,
		`"odd").findAsOf("flag", true`:             `must hold dates or numbers, but "flag" is bool`,
		`"odd").findAsOf("k", today()`:             `expected a number`,
		`"odd").findAsOf("k", 1, "none", today()`:  `bool true`,
		`"bare").findAsOf("k", 1, "day", today()`:  `bool true`,
		`"odd").findAsOf("flag", true, "k", 1 / 0`: `divides by zero`,
	} {
		if got := valueOf(t, `empty(inputs().prop(`+search+`).prop("k"))`, c); !strings.Contains(got, want) {
			t.Errorf("%s gives %s", search, got)
		}
	}
}
