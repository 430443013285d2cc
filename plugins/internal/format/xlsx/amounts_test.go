package xlsx

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/sdk/table"
)

// column returns a workbook with the cells in one format, below the header v.
func column(t *testing.T, format string, cells ...any) []byte {
	t.Helper()
	book := excelize.NewFile()
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
	must(t, err, book.SetColStyle("Sheet1", "A", style), book.SetSheetCol("Sheet1", "A1", new(append([]any{"v"}, cells...))))
	saved, err := book.WriteToBuffer()
	must(t, err)
	return saved.Bytes()
}

func TestAmountsTypedAsText(t *testing.T) {
	given := func(typ table.Type) cell.Rules { return cell.Rules{Types: map[string]table.Type{"v": typ}} }
	before := func(typ table.Type, spelling string) cell.Rules {
		return cell.Rules{Shape: table.Schema{{Name: "v", Type: typ, Traits: table.Traits{Spelling: spelling}}}}
	}
	for _, c := range []struct {
		cells []any
		rules cell.Rules
		want  string
	}{
		{cells: []any{"12", 87.25, "$1,234.50", "(7)"}, want: "v:decimal | 12 | 87.25 | 1234.50 | -7"},
		{cells: []any{"1.234,50 €", 12.125}, want: "v:decimal | 1234.50 | 12.125"},
		{cells: []any{3, "1,500"}, want: "v:int | 3 | 1500"},
		{cells: []any{"12.5%", 0}, want: "v:decimal | 0.125 | 0"},
		{cells: []any{"12.5%", 12}, want: `v:text | "12.5%" | "12"`},
		{cells: []any{"$5", "€7"}, want: `v:text | "$5" | "€7"`},
		{cells: []any{"1001", "12.500"}, want: `v:text | "1001" | "12.500"`},
		{cells: []any{"516,710", 840}, want: `v:text | "516,710" | "840"`},
		{cells: []any{"1,500"}, want: `fails: column "v" has two readings, as in 1,500`},
		{cells: []any{"1,500"}, rules: before(table.Decimal, `decimalMark = ","`), want: "v:decimal | 1.500"},
		{cells: []any{"$5"}, rules: before(table.Text, ""), want: `v:text | "$5"`},
		{cells: []any{"(7)", "007", 2}, rules: given(table.Int), want: "v:int | -7 | 7 | 2"},
		{cells: []any{"12.5", " 3 "}, rules: given(table.Decimal), want: "v:decimal | 12.5 | 3"},
		{cells: []any{"$5", "€7"}, rules: given(table.Int), want: "fails: has amounts in $ and in €"},
		{cells: []any{"$5", "$5.50"}, rules: given(table.Int), want: `fails: cell A3: "$5.50" in column "v" is not of type int`},
		{cells: []any{"1,5", "2.5"}, rules: given(table.Decimal), want: "fails: is not written as the other numbers"},
	} {
		collecting{workbook: column(t, "General", c.cells...), rules: c.rules}.expect(t, c.want)
	}
}

func TestAmountsKeepTheirSignAndShowStrayWords(t *testing.T) {
	rows, err := collecting{workbook: column(t, "@", "5,00 €")}.load()
	must(t, err)
	back, err := collecting{workbook: written(t, rows)}.load()
	must(t, err)
	if back.Column(0).Style(0).NumberFormat != `#,##0.00" €"` {
		t.Errorf("got %+v", back.Column(0).Style(0))
	}
	rows, err = collecting{workbook: column(t, "General", "$5", 1200, "pending")}.load()
	must(t, err)
	if rows.Schema()[0].StrayWord != "pending" {
		t.Errorf("got %+v", rows.Schema())
	}
}

func TestTheLastRowSettlesTheFirst(t *testing.T) {
	// Long texts beside the amounts fill many batches, so that some wait on disk.
	const count = 500
	row := func(amount string) string {
		return `<row><c t="str"><v>` + amount + `</v></c><c t="str"><v>` + strings.Repeat(rand.Text()+rand.Text()+rand.Text()+rand.Text(), 200) + `</v></c></row>`
	}
	var sheet strings.Builder
	for range count {
		sheet.WriteString(row("12.500"))
	}
	rows, err := collecting{workbook: handmade(row("v")+sheet.String()+row("0,5")+sheetEnd, "")}.load()
	must(t, err)
	if rows.Len() != count+1 || rows.Column(0).Value(0).String() != "12500" || rows.Column(0).Value(count-1).String() != "12500" {
		t.Errorf("got %d rows, from %s", rows.Len(), rows.Column(0).Value(0))
	}
}

func TestAFormatThatPadsWithZerosGivesText(t *testing.T) {
	for format, want := range map[string]string{
		"00000":        `v:text | "02134" | "1234567"`,
		`000\-00-0000`: `v:text | "000-00-2134" | "001-23-4567"`,
		`"No. "00000`:  `v:text | "No. 02134" | "No. 1234567"`,
		"0":            "v:int | 2134 | 1234567",
		"#,#00":        "v:int | 2134 | 1234567",
		"00.0":         "v:int | 2134 | 1234567",
	} {
		collecting{workbook: column(t, format, 2134, 1234567)}.expect(t, want)
	}
}
