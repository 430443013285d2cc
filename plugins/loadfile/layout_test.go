package loadfile

import (
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// workbookOf saves lines of cells between semicolons as sheets, each after its name. A cell may be a formula.
func workbookOf(t *testing.T, change func(*excelize.File) error, sheets ...string) string {
	t.Helper()
	book := excelize.NewFile()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(book.SetSheetName("Sheet1", sheets[0]))
	for ; len(sheets) > 0; sheets = sheets[2:] {
		_, err := book.NewSheet(sheets[0])
		check(err)
		for row, line := range strings.Split(sheets[1], "\n") {
			for column, text := range strings.Split(line, ";") {
				at, err := excelize.CoordinatesToCellName(column+1, row+1)
				check(err)
				if number, err := strconv.ParseFloat(text, 64); err == nil {
					check(book.SetCellValue(sheets[0], at, number))
				} else if text != "" {
					check(book.SetCellValue(sheets[0], at, text))
				}
			}
		}
	}
	if change != nil {
		check(change(book))
	}
	saved, err := book.WriteToBuffer()
	check(err)
	return saved.String()
}

// checkAlike holds CSV, with and without the delimiters that a spreadsheet pads lines with, and a workbook to one result.
func checkAlike(t *testing.T, cases []saved) {
	t.Helper()
	for _, c := range cases {
		c.check(t, "t.csv")
		lines, width := strings.Split(c.text, "\n"), 0
		for _, line := range lines {
			width = max(width, strings.Count(line, ";"))
		}
		for i, line := range lines {
			lines[i] += strings.Repeat(";", width-strings.Count(line, ";"))
		}
		c.text = strings.Join(lines, "\r\n")
		c.check(t, "t.csv")
		c.text = workbookOf(t, nil, "S", strings.Join(lines, "\n"))
		c.check(t, "t.xlsx")
	}
}

func TestWhatStandsAboveTheHeader(t *testing.T) {
	const rows, want = "id;name;sum\n1;Al;5\n2;Bo;7", `id:int, name:text, sum:int | 1, "Al", 5 | 2, "Bo", 7`
	const pairs, wantPairs = "shop;sum\nQuay;5\nMill;7", `shop:text, sum:int | "Quay", 5 | "Mill", 7`
	checkAlike(t, []saved{
		{text: "Account;X 12\nPeriod;March\n\n" + rows, want: want, log: "2 title rows"},
		{text: "Account;12\nPeriod;March\n" + rows, want: want},
		{text: "Statement\n\nHolder:;Al\n\nSorted by date, newest first\n" + rows, want: want},
		{text: "Summary;;Sum\nOpening;;3\nClosing;;15\n\n" + rows, want: want},
		{text: "Account;12\n\nid;name;sum", want: "id:null, name:null, sum:null"},
		{text: "Owner;Al\n\nname;city;land\nBo;Rome;IT", want: `name:text, city:text, land:text | "Bo", "Rome", "IT"`},
		{text: "Source;Bank\n\nland;2019;2020\nIT;1;2", want: `land:text, 2019:int, 2020:int | "IT", 1, 2`},
		{text: "Account;12\nPeriod;March\n\n" + pairs, want: wantPairs},
		{text: "Holder:;Al\n" + pairs, want: wantPairs},
		{text: "# Export, all users\n# March\n\n" + pairs, want: wantPairs},
		{text: strings.Repeat("# a note\n", 60) + pairs, want: wantPairs},
		{text: "Holder;Al\n\n" + pairs, want: "fails: set skipRows = 2 or skipRows = 0"},
		{text: "Account;Main\nBranch;Leeds\nname;total\na;1\nb;2\n", want: "fails: set skipRows = 2 or skipRows = 0"},
		{text: "Account;1234\nBranch;Leeds\nname;total\n" + strings.Repeat("a;1\nb;2\n", 50), want: "fails: set skipRows = 2 or skipRows = 0"},
		{text: "Account;1234\nname;total\na;1\nb;2\n", want: "fails: set skipRows = 1 or skipRows = 0"},
		{text: "name;mark\na;1\nb;absent\nc;ill\nd;2\ne;3\n", want: `name:text, mark:text | "a", "1" | "b", "absent" | "c", "ill" | "d", "2" | "e", "3"`},
		{text: "Holder;Al\n\n" + pairs, settings: `"skipRows": 2`, want: wantPairs},
		{text: "a;b\n1;2\n3;4\n\n" + rows, want: `fails: the header could be "id | name | sum", or "a | b" above it`},

		{text: "#;name\n1;Al", want: `#:int, name:text | 1, "Al"`},
		{text: "#;name\n#1;Al\nb;Bo", want: `#:text, name:text | "#1", "Al" | "b", "Bo"`},
		{text: "# made today\n#id;n\nx;1", want: `#id:text, n:int | "x", 1`},
		{text: "# of items;name\n3;Al", want: `# of items:int, name:text | 3, "Al"`},
		{text: ";total\nNorth;3\nSouth;5", want: `column_1:text, total:int | "North", 3 | "South", 5`},
		{text: ";name\nx;Al\ny;Bo", want: `column_1:text, name:text | "x", "Al" | "y", "Bo"`},
		{text: "Sales\n\n;total\nNorth;3", want: `column_1:text, total:int | "North", 3`},
		{text: ";a;b\n\nx;p;q\ny;r;s", want: "fails: the header could be"},
		{text: ";a;b\n\nx;p;q\n\ny;r;s\n\nz;t;u", want: `column_1:text, a:text, b:text | "x", "p", "q" | "y", "r", "s" | "z", "t", "u"`},
		{text: "X1;3;EUR;2026-03-01\n\n" + rows, want: want},
		{text: "name;\nAl;3\nBo;4", want: `name:text, column_2:int | "Al", 3 | "Bo", 4`},
		{text: "name;sum\nAl;1\nBo;lots\nCy;3", want: `name:text, sum:text | "Al", "1" | "Bo", "lots" | "Cy", "3"`},
		{text: "name;city\nAl;Rome\n\nBo;Oslo", want: `name:text, city:text | "Al", "Rome" | "Bo", "Oslo"`},
	})
}

func TestAFirstRowOfDataIsNoHeader(t *testing.T) {
	checkAlike(t, []saved{
		{text: "1;Al\n2;Bo", want: `column_1:int, column_2:text | 1, "Al" | 2, "Bo"`, log: "header = true"},
		{text: "Al;-2.5\nBo;3.5", want: `column_1:text, column_2:decimal | "Al", -2.5 | "Bo", 3.5`},
		{text: "1;Al\n2;Bo", settings: `"header": true`, want: `1:int, Al:text | 2, "Bo"`},
		{text: "Al;m;3\nBo;m;4", want: `column_1:text, column_2:text, column_3:int | "Al", "m", 3 | "Bo", "m", 4`},
		{text: "Al;m;Rome\nBo;m;Rome", want: "fails: set header = true"},
		{text: "Al;3\nBo;4", want: "fails: set header = true or header = false"},
		{text: "size;10;25\nS;1;2", want: "fails: could be the header or a row of data"},
		{text: "land;2019;2020\nIT;1990;2001", want: `land:text, 2019:int, 2020:int | "IT", 1990, 2001`},
		{text: "land;2019\nIT;5", want: `land:text, 2019:int | "IT", 5`},
		{text: "land;1/22/20;1/23/20\nIT;5;6", want: `land:text, 1/22/20:int, 1/23/20:int | "IT", 5, 6`},
		{text: "land;1;2;3\nIT;5;9;7", want: `land:text, 1:int, 2:int, 3:int | "IT", 5, 9, 7`},
		{text: "id;0.5;0.1\n1;5;6", want: `id:int, 0.5:int, 0.1:int | 1, 5, 6`},
		{text: ";0;1\n0;5;6", want: `column_1:int, 0:int, 1:int | 0, 5, 6`},
	})
}

func TestRowsThatBelongToTheHeader(t *testing.T) {
	const grouped = "shop;sales;;costs;\n;Q1;Q2;Q1;Q2\nA;1;2;3;4"
	const joined = `shop:text, sales Q1:int, sales Q2:int, costs Q1:int, costs Q2:int | "A", 1, 2, 3, 4`
	const lower = ";sales;;costs;\nshop;Q1;Q2;Q1;Q2\nA;1;2;3;4"
	checkAlike(t, []saved{
		{text: "id;n\n1;2\nid;n\n3;4\n\nid;n", want: "id:int, n:int | 1, 2 | 3, 4", log: "repeatedHeaders"},
		{text: "id;n\n1;2\nid;n", settings: `"repeatedHeaders": "keep"`, want: `id:text, n:text | "1", "2" | "id", "n"`},
		{text: "id;n\nx;y\nid;m", want: `id:text, n:text | "x", "y" | "id", "m"`},
		{text: "0;1\n5;6\n0;1", want: "0:int, 1:int | 5, 6 | 0, 1"},
		{text: "at;t\n;[C]\nx;2\nat;t\n;[C]\ny;3", want: `at:text, t:int | "x", 2 | "y", 3`, log: "row of units"},
		{text: "at;t\n(s);(m/s)\n1;2", settings: `"headerRows": 2`, want: "at (s):int, t (m/s):int | 1, 2"},
		{text: "at;t\n;[C]\nx;2", settings: `"headerRows": 1`, want: `at:text, t:text | null, "[C]" | "x", "2"`},
		{text: "page;by\n(not set);(direct)\nhome;ad", want: `page:text, by:text | "(not set)", "(direct)" | "home", "ad"`},
		{text: "at;t\ns;degC\n1;2", want: "fails: set headerRows = 2 or headerRows = 1"},
		{text: "a;b\nNA;n/a\n1;2", settings: `"nulls": ["NA", "n/a"]`, want: "a:int, b:int | null, null | 1, 2"},
		{text: "a;b\nsecret;secret\n1;2", settings: `"nulls": ["secret"]`, want: "a:int, b:int | null, null | 1, 2"},
		{text: "who;what\nshop;sum\nA;1\nB;2\nC;3", want: "fails: headerRows = 2"},
		{text: "shop;sum\nA;pending\nB;1\nC;2\nD;3", want: `shop:text, sum:text | "A", "pending" | "B", "1" | "C", "2" | "D", "3"`},
		{text: "a;b\nsecret;secret\n1;2", want: `a:text, b:text | "secret", "secret" | "1", "2"`},
		{text: grouped, want: "fails: headerRows = 2"},
		{text: lower, want: "fails: headerRows = 2"},
		{text: ";sales;\nshop;Q1;Q2\nA;1;2", settings: `"headerRows": 2`, want: `shop:text, sales Q1:int, sales Q2:int | "A", 1, 2`},
		{text: "shop;sales;\n;2025;2026\nA;1;2", want: "fails: headerRows = 2"},
		{text: grouped, settings: `"headerRows": 2`, want: joined},
		{text: "Report\n" + grouped, settings: `"headerRows": 2`, want: joined},
		{text: "Report\n\n" + lower, settings: `"headerRows": 2`, want: joined},
		{text: "a;b", settings: `"headerRows": 2`, want: "fails: ends within the header"},
	})
}

func TestTotals(t *testing.T) {
	const rows, want = "shop;sum\nA;10\nB;20\n", `shop:text, sum:int | "A", 10 | "B", 20`
	checkAlike(t, []saved{
		{text: rows + "Total;30", want: want, log: "skipFooter = 0"},
		{text: rows + "\nGESAMTSUMME:;30\n", want: want},
		{text: rows + "Итого (RUB);30", want: want},
		{text: rows + "Total;30", settings: `"skipFooter": 0`, want: want + ` | "Total", 30`},
		{text: rows + "Total;17", want: want + ` | "Total", 17`},
		{text: rows + "C;30", want: want + ` | "C", 30`},
		{text: rows + "Total;30\nD;1", want: want + ` | "Total", 30 | "D", 1`},
		{text: rows + "Total;30.01", want: `fails: looks like a total, but it has 30.01 where the rows add up to 30; set skipFooter = 1`},
		{text: rows + "Total Wine;30", want: "fails: could be a total or a row of data"},
		{text: rows + ";30", want: "fails: could be a total or a row of data"},
		{text: rows + "Total;30\n\nSource: tills", want: "fails: skipFooter"},
		{text: "id;sum\n1;10\n2;20\nTotal;30", want: "id:int, sum:int | 1, 10 | 2, 20"},
		{text: "shop;sum;rate\nA;101;3\nB;202;5\nSum;303;4", want: `shop:text, sum:int, rate:int | "A", 101, 3 | "B", 202, 5`},
		{text: "firm;n;sum\nShell;1;10\nEni;1;30\nTotal;2;20", want: "fails: could be a total"},
		{text: "day;payee;sum\nMon;A;10\nTue;B;20\nWed;Total;30", want: "fails: could be a total"},
		{text: "day;payee;sum\nMon;A;10\nTue;B;20\n;Total;99", want: "fails: looks like a total"},
		{text: "shop;sum\nA;1\nB;2\nSubtotal;3\nC;4\nSubtotal;4\nTotal;7", want: "fails: looks like a total"},
		{text: "day;payee;sum\na;A;1\nb;A;1\nc;A;1\nd;A;1\ne;A;1\nf;Total;60", want: `day:text, payee:text, sum:int | "a", "A", 1 | "b", "A", 1 | "c", "A", 1 | "d", "A", 1 | "e", "A", 1 | "f", "Total", 60`},
		{text: "shop;sum\nTotal;0", want: "shop:null, sum:null"},
		{text: "shop;sum\nA;1.234,50\nB;5,00-\nSumme;1.229,50", want: `shop:text, sum:decimal | "A", 1234.50 | "B", -5.00`},
		{text: "shop;sum\nA;$1,234.50\nB;($7.00)\nTotal;$1,227.50", want: `shop:text, sum:decimal | "A", 1234.50 | "B", -7.00`},
		{text: "shop;sum;note\nA;10;x\nB;20;y\nTotal;30", want: `shop:text, sum:int, note:text | "A", 10, "x" | "B", 20, "y"`},
	})
	many := "n,sum\n" + strings.Repeat("x,0.07\n", 100_000)
	saved{text: many + "Total,7000.01\n", want: "fails: line 100002"}.check(t, "t.csv")
	saved{text: rows + "Total;30\n\nSource: tills;\n", want: "fails: is a total with notes below it; set skipFooter = 3"}.check(t, "t.csv")
}

func TestTotalsThatAWorkbookDeclares(t *testing.T) {
	const rows, want = "shop;sum\nA;10\nB;20\n", `shop:text, sum:int | "A", 10 | "B", 20`
	// The formula follows the value, which is then its saved result.
	formula := func(text string) func(*excelize.File) error {
		return func(book *excelize.File) error { return book.SetCellFormula("S", "B4", text) }
	}
	saved{text: workbookOf(t, formula("SUM(B2:B3)"), "S", rows+"All;30"), want: want}.check(t, "t.xlsx")
	saved{text: workbookOf(t, formula("SUM(B3:B3)"), "S", rows+"C;20"), settings: `"types": {"sum": "int"}`, want: want + ` | "C", 20`}.check(t, "t.xlsx")
	declared := workbookOf(t, func(book *excelize.File) error {
		err := book.AddTable("S", &excelize.Table{Range: "A1:B4"})
		book.Pkg.Store("xl/tables/table1.xml", []byte(`<table ref="A1:B4" totalsRowCount="1"/>`))
		return err
	}, "S", rows+"Mean;15")
	saved{text: declared, want: want}.check(t, "t.xlsx")
	saved{text: declared, settings: `"skipFooter": 0`, want: want + ` | "Mean", 15`}.check(t, "t.xlsx")
}

func TestACoverSheetIsNotTheTable(t *testing.T) {
	const rows, want = "a;b\n1;2", "a:int, b:int | 1, 2"
	for _, c := range []struct {
		sheets         []string
		settings, want string
	}{
		{sheets: []string{"Cover", "Sales\nMarch", "Data", rows}, want: want},
		{sheets: []string{"One", "", "Data", rows, "Three", ""}, want: want},
		{sheets: []string{"One", "By:;Al\nFor:;Bo", "Data", rows}, want: want},
		{sheets: []string{"One", "Sales of March\nMade by Al", "Data", rows}, want: "fails: looks like a cover; set sheet"},
		{sheets: []string{"One", "Author;Al\nCreated;2026-03-01\nTeam;Ops", "Data", rows}, want: "fails: looks like a cover"},
		{sheets: []string{"Cover", "Sales", "Data", rows, "More", rows}, want: `fails: "Data", "More"`},
		{sheets: []string{"Cover", "Sales\nMarch", "Data", rows}, settings: `"sheet": "Cover"`, want: `Sales:text | "March"`},
		{sheets: []string{"One", "name\nAl\nBo", "Data", rows}, want: `name:text | "Al" | "Bo"`},
		{sheets: []string{"One", "shop;n\nA;1", "Data", rows}, want: `shop:text, n:int | "A", 1`},
		{sheets: []string{"One", "land;2020\nIT;1", "Data", rows}, want: `land:text, 2020:int | "IT", 1`},
	} {
		saved{text: workbookOf(t, nil, c.sheets...), settings: c.settings, want: c.want}.check(t, "t.xlsx")
	}
}

func TestDialects(t *testing.T) {
	const ab = "a:int, b:int | 1, 2"
	many := strings.Repeat("1,x\n", 50_000)
	for _, c := range []saved{
		{text: "Sales, March\na,b\n1,2\n", want: ab},
		{text: "Anomalies, by year\nUnits: K\na,b\n1,2\n", want: ab},
		{text: "Sales, March\n\nname,city\nAl,Rome\n", want: "fails: set skipRows = 2 or skipRows = 0"},
		{text: "Sales, March, all shops\na,b\n1,2\n", want: ab},
		{text: "# Export, all\nname,city\nAl,Rome\n", want: `name:text, city:text | "Al", "Rome"`},
		{text: "# one, two, three\n# four, five, six\n# it's \"x\na\tb\n1\t2\n", want: ab},
		{text: "13/03/2026,-12.50,Bakery\n", want: `column_1:date, column_2:decimal, column_3:text | "2026-03-13", -12.50, "Bakery"`},
		{text: "a,b\n1,2\n\uFEFF\"a\",\"b\"\n", want: ab},
		{text: "word\nthe\nword\n", want: `word:text | "the" | "word"`},
		{text: "n\n1\nn\n2\n", want: "n:int | 1 | 2"},

		{text: "a, b\n1, 2\n", want: ab, log: "trimSpaces"},
		{text: "a  | b\n1  | 2  \r\n", want: ab},
		{text: "a, b\n1, 2\n", settings: `"trimSpaces": false`, want: `a:int,  b:text | 1, " 2"`},
		{text: "a, b\n1, \" x, y\" \n", want: `a:int, b:text | 1, " x, y"`},
		{text: "a,b\n1, \"x, y\"\n", want: `a:int, b:text | 1, "x, y"`},
		{text: "a,b\n1, x\n", want: `a:int, b:text | 1, " x"`},
		{text: "a, b\n1, \"x\ny\"\n2, 3, 4\n", want: "fails: line 4: the row has 3 fields"},

		{text: `a,b` + "\n" + `"5\" \\ \n","x\",y"`, want: `a:text, b:text | "5\" \\ \\n", "x\",y"`, log: "backslash"},
		{text: `a,b` + "\n" + `"C:\","D:\\"`, want: `a:text, b:text | "C:\\", "D:\\\\"`},
		{text: "a,b\n" + many + `2,"\"x\""` + "\n3\n", want: "fails: line 50003: the row has 1 of"},
		{text: "a,b\n" + `1,"\"x\" y"`, settings: `"escape": "double"`, want: "fails: line 2: a field that starts with a quote"},
		{text: "a,b\n'x,''y''',\"z\"\n", settings: `"quote": "'"`, want: `a:text, b:text | "x,'y'", "\"z\""`},
		{text: "a,b\n\"x,\n", settings: `"quote": "none"`, want: `a:text, b:null | "\"x", null`},

		{text: "a\tb\n1\t\"x\" y\n2\t\"z\n", want: `a:int, b:text | 1, "\"x\" y" | 2, "\"z"`, log: "not quoted"},
		{text: "a|b|c\n\"x|y\"|1\n", want: `a:text, b:text, c:int | "\"x", "y\"", 1`},
		{text: "a\tb\n1\t\"x\n2\ty\"\n", want: `fails: line 2: a quote in this line makes one row of 2 lines`},
		{text: "a\tb\n1\t\"x\n2\ty\"\n", settings: `"quote": "\""`, want: `a:int, b:text | 1, "x\n2\ty"`},
		{text: "a\tb\n1\t\"x\ny\"\n", want: `a:int, b:text | 1, "x\ny"`},
		{text: "\"a\"\t\"b\"\n1\t\"x\" y\n", want: "fails: line 2: a field that starts with a quote"},

		{text: "a,b,\n1,2\n", want: ab},
		{text: "a,b\n1,2, ,\t\n", want: ab},
		{text: "a,b\r\n1,\"2\"\x1a", want: ab},
		{text: "a,b\r\n1,2\r\n\x1a\r\n", want: ab},
		{text: "a\n1\n\x1a", want: "a:int | 1"},
		{text: "// x, \"y\na,b\n// z\n1,2\n//", settings: `"comment": "//"`, want: ab},
		{text: "a\n1\n# x\n\"2\n# y\"\n", settings: `"comment": "#"`, want: `a:text | "1" | "2\n# y"`},
		{text: "a,b\n# x\n1\n", settings: `"comment": "#"`, want: "fails: line 3: the row has 1 of"},
		{text: "a,b,c\n1,2\n3\nTotal,2\n", settings: `"shortRows": "pad"`, want: "a:int, b:int, c:null | 1, 2, null | 3, null, null"},
		{text: "\"junk\na, b\n1, 2\n\"end\n", settings: `"skipRows": 1, "skipFooter": 1`, want: ab},
	} {
		c.check(t, "t.csv")
	}
}
