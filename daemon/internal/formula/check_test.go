package formula

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func wired() sdk.Info {
	return sdk.Info{
		Node: "priced", HasRows: true, Wires: []sdk.Wire{{Handle: "trades"}, {Handle: "quotes"}},
		Params: table.Record{{Name: "side", Value: table.TextValue("left")}},
	}
}

// listProblems writes each problem as «the marked text» message / hint.
func listProblems(source string, problems []sdk.Problem) string {
	var lines []string
	for _, p := range problems {
		lines = append(lines, fmt.Sprintf("«%s» %s / %s", source[p.Offset:p.Offset+p.Length], p.Message, p.Hint))
	}
	return strings.Join(lines, "\n")
}

func TestCheck(t *testing.T) {
	for source, want := range map[string]string{
		`setProp("p", inputs().prop("qoutes").rows())`:         `«"qoutes"» node "priced" has no table "qoutes" / its tables are "trades" and "quotes"; did you mean "quotes"?`,
		`appendRows(inputs().prop(param("side")))`:             `«param("side")» node "priced" has no table "left"`,
		`setProp("p", param("sid"))`:                           `«"sid"» there is no parameter "sid" / the parameters are "side"; did you mean "side"?`,
		`setProp("p", lowr(x))`:                                `did you mean "lower"?`,
		`setPorp("p", 1)`:                                      `«setPorp» unknown statement "setPorp"`,
		`setProp("p", x.left())`:                               `«left» left takes 2 arguments, but has 1 / it is written left(text, n)`,
		`setProp("p", let(a, 1, b, 2, a))`:                     `let takes 3 arguments, but has 5`,
		`setProp("p", ifs(a, 1, b, 2))`:                        `ifs takes 3, 5, 7… arguments, but has 4`,
		`setProp("p", x.prop())`:                               `x.prop takes 2 arguments, but has 1`,
		`setProp("p", round())`:                                `round takes 1 or 2 arguments, but has 0`,
		`groupBy()`:                                            `groupBy takes 1 or more arguments, but has 0`,
		`setProp(total, 1)`:                                    `«total» this name must be in quotes / write "total"`,
		`select(concat("a", "b"))`:                             `a name must be a text in quotes, or param("name")`,
		`setProp("p", let(1, 2, 3))`:                           `«1» let starts with a name`,
		`setProp("p", current)`:                                `«current» current has a value only inside filter`,
		`setProp("p", current.map(1))`:                         `«current» current has a value only inside filter`,
		`setProp("p", desc(x))`:                                `«desc» desc cannot be used like this / write it as in sortBy(desc(qty))`,
		`setProp("p", inputs())`:                               `inputs cannot be used like this`,
		`setProp("p", limit(1))`:                               `limit is a statement, and gives no value`,
		`lower(x)`:                                             `expected a statement, but lower only gives a value`,
		`if(x, 1)`:                                             `«1» expected a statement, but found a value`,
		`if(x, filterRows(y))`:                                 `«filterRows» filterRows works on the whole row set, so it cannot be inside if`,
		`appendRows(inputs().prop("trades").findAll("k", 1))`:  `appendRows takes a named table`,
		`assert(x > 1, "m")`:                                   `«x» there is no row here to read the column "x" from`,
		`limit(rowIndex())`:                                    `rowIndex cannot be used here / limit is evaluated once`,
		`raise("fatal", "m")`:                                  `«"fatal"» raise: the level is "info", "warning" or "error", not "fatal"`,
		`setStyle("a", "colour", "red")`:                       `did you mean "color"?`,
		`filterRows(test(x, "(?=a)"))`:                         `"(?=a)" is not an RE2 pattern`,
		`filterRows(test(x, "(abcdefghijklmnopqrstu){1000}"))`: `the pattern is too large`,
		`setProp("p", formatDate(x, "YYYY-MM-DD"))`:            `has no directive`,
		`setProp("p", formatDate(x, "%Q"))`:                    `unknown directive %Q`,
		`setProp("p", formatDate(x, "%F", "Mars/Base"))`:       `unknown time zone "Mars/Base"`,
		`setProp("p", parseDate(x, "DD/MM/YYYY"))`:             `has no year`,
		`setProp("p", dateDiff(x, y, "weks"))`:                 `did you mean "weeks"?`,
	} {
		program, problems := Check(source, wired())
		if got := listProblems(source, problems); program != nil || len(problems) != 1 || !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestEveryMistakeIsReportedInOrder(t *testing.T) {
	const source = "setProp('a', nope(1))\nsetProp('b', 1 +)\nfilterRows(a = 1); select(b)"
	_, problems := Check(source, wired())
	var marked []string
	for _, p := range problems {
		marked = append(marked, source[p.Offset:p.Offset+p.Length])
	}
	if got := strings.Join(marked, " "); got != "nope ) = b" {
		t.Errorf("the marks are on %s", got)
	}
	if _, problems := Check(strings.Repeat("nope()\n", 50_000), wired()); len(problems) != maxProblems {
		t.Errorf("%d problems", len(problems))
	}
}

func TestStatementOrder(t *testing.T) {
	several, one := wired(), wired()
	several.HasRows, one.RowsHandle = false, "trades"
	for _, c := range []struct {
		info         sdk.Info
		source, want string
		valid        bool
	}{
		{several, `assert(true, "m") appendRows(inputs().prop("trades")) limit(1)`, "", true},
		{several, `limit(1) limit(2) appendRows(inputs().prop("trades"))`,
			`«limit» limit has no rows to work on / a node with several wires starts with no rows; begin with appendRows(inputs().prop("trades")), or stack the wires in a Union first`, false},
		{one, `appendRows(inputs().prop("trades"))`, `doubles the rows of "trades"`, false},
		{one, `filterRows(qty > 1) appendRows(inputs().prop("trades"))`, `doubles the rows of "trades"`, false},
		{one, `groupBy(true) appendRows(inputs().prop("trades"))`, "", true},
		{one, `limit(0) appendRows(inputs().prop("trades"))`, "", true},
		{one, `appendRows(inputs().prop("quotes"))`, "", true},
		{one, `sortBy(desc("k")) appendRows(inputs().prop("quotes"))`, `«"k"» this key of sortBy is a text, so it is the same for every row / for the column, write prop("k")`, false},
	} {
		program, problems := Check(c.source, c.info)
		got := listProblems(c.source, problems)
		if (program != nil) != c.valid || len(problems) != min(1, len(c.want)) || !strings.Contains(got, c.want) || (c.valid && !program.AppendsRows()) {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestWhatAnExpressionSees(t *testing.T) {
	for source, valid := range map[string][2]bool{
		`let(x, param("side"), [x].map(current))`: {true, true},
		`side`:           {true, false},
		`propOr("a", 1)`: {true, false},
		`rowIndex()`:     {true, false},
		`rowCount()`:     {false, false},
		`a b`:            {false, false},
	} {
		perRow, _ := CheckExpression(source, wired())
		constant, _ := CheckConstant(source, wired())
		if got := [2]bool{perRow != nil, constant != nil}; got != valid {
			t.Errorf("%s is valid for a row and as a constant: %v", source, got)
		}
	}
}

func TestAConstantInPlaceOfAColumnIsAMistake(t *testing.T) {
	for source, want := range map[string]string{
		`filterRows("status" == "open")`:                                     `«"status" == "open"» this test reads no column, so it is the same for every row / for the column, write prop("status")`,
		`setProp("p", if(0 != "Unit price", 1))`:                             `write prop("Unit price")`,
		`if(empty("note"), setProp("note", 1))`:                              `write prop("note")`,
		`filterRows("due" < "2026-03-01")`:                                   `write prop("due")`,
		`filterRows(status == "open")`:                                       "",
		`filterRows(param("side") == "left")`:                                "",
		`filterRows(2026 > -1)`:                                              "this test reads no column",
		`filterRows(a > 1 and not("b" == "c"))`:                              `write prop("b")`,
		`setProp("p", ifs(a, 1, "b" == "c", 2, 3))`:                          `write prop("b")`,
		`setProp("p", 1 == "1")`:                                             "",
		`filterRows(false)`:                                                  "",
		`groupBy("shop")`:                                                    `write prop("shop"); for one group of all the rows, groupBy(true)`,
		`groupBy(1)`:                                                         "",
		`groupBy(1, 2)`:                                                      "this key of groupBy is a constant",
		`sortBy(desc(2))`:                                                    "this key of sortBy is a constant",
		`distinct(param("side"))`:                                            `write prop(param("side"))`,
		`distinct(prop(param("side")))`:                                      "",
		`setProp("p", inputs().prop("quotes").find("isin", "ISIN"))`:         `write prop("ISIN"); for the text, toText("ISIN")`,
		`setProp("p", inputs().prop("quotes").find("isin", toText("ISIN")))`: "",
		`setProp("p", inputs().prop("quotes").find("currency", "GBP"))`:      "",
	} {
		program, problems := Check(source, wired())
		if got := listProblems(source, problems); (program != nil) != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
		if recorded, problems := CheckRecorded(source, wired()); recorded == nil {
			t.Errorf("%s cannot be replayed: %v", source, problems)
		}
	}
}
