package xlsx

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func sheetOf(rows *table.Batch) []Sheet { return []Sheet{{"S", table.NewReader(rows.Schema(), rows)}} }

func written(t *testing.T, rows *table.Batch) []byte {
	t.Helper()
	var out bytes.Buffer
	if count, err := Write(t.Context(), &out, sheetOf(rows)); err != nil || count != int64(rows.Len()) {
		t.Fatalf("wrote %d rows, %v", count, err)
	}
	return out.Bytes()
}

func TestValuesReadBack(t *testing.T) {
	rows := sdktest.Table("b:bool, n:int, d:decimal, t:text, on:date, at:datetime, none:null",
		`true, 123456789012345, 1.50, " <a> & \"b\"\r\n_x0041_😀 ", "1900-03-01", "2026-03-01 00:00:00", null`,
		`null, -1, -0.000001, "007", "9999-12-31", "1969-12-31 23:59:59.999", null`)
	collecting{workbook: written(t, rows)}.expect(t, strings.ReplaceAll(sdktest.Format(rows), "\n", " | "))
}

func TestALongFractionIsRoundedAndStaysANumber(t *testing.T) {
	rows := sdktest.Table("d:decimal", "0.333333333333333333", "-66.666666666666666667", "1234567890123.456789", "123456789012345.6")
	collecting{workbook: written(t, rows)}.expect(t, "d:decimal | 0.333333333333333 | -66.6666666666667 | 1234567890123.46 | 123456789012346")
}

func TestWhatExcelWouldChangeIsText(t *testing.T) {
	rows := sdktest.Table("id:int, d:decimal, t:text, on:date, l:list<int>", `1234567890123456789, 1234567890123456.5, "=1+1", "1815-06-18", [1]`)
	book, err := excelize.OpenReader(bytes.NewReader(written(t, rows)))
	must(t, err)
	for at, want := range map[string]string{"A2": "1234567890123456789", "B2": "1234567890123456.5", "C2": "=1+1", "D2": "1815-06-18", "E2": "[1]"} {
		value, _ := book.GetCellValue("S", at)
		typ, _ := book.GetCellType("S", at)
		if formula, _ := book.GetCellFormula("S", at); value != want || typ != excelize.CellTypeInlineString || formula != "" {
			t.Errorf("%s holds %q of type %d, and the formula %q", at, value, typ, formula)
		}
	}
}

// FuzzText holds a text to read back as it was, or to be refused.
func FuzzText(f *testing.F) {
	for _, seed := range []string{" a\r\n", "_x000D_", "_x005F_", "_x005F_x0041_", "_x0041_x0042_", "_xD800_", "]]>&amp;"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || !utf8.ValidString(text) || checkText(text) != nil {
			return
		}
		back, err := collecting{workbook: written(t, table.Record{{Name: "v", Value: table.TextValue(text)}}.Batch())}.load()
		if err != nil || back.Len() != 1 || back.Column(0).Text(0) != text {
			t.Fatalf("%q reads back as %s, %v", text, sdktest.Format(back), err)
		}
	})
}

func styled(rows *table.Batch, styles ...*table.Style) *table.Batch {
	columns := append([]*table.Column{rows.Column(0).WithStyles(styles)}, rows.Columns()[1:]...)
	return rows.WithColumns(rows.Schema(), columns)
}

func TestStylesReadBack(t *testing.T) {
	full := table.Style{Color: "#C00000", Background: "#FFEB9C", Bold: true, Italic: true, NumberFormat: "#,##0.0", Note: "late <2>"}
	rows := styled(sdktest.Table("v:int, w:int", "1, 1", "null, 2", "3, 3"), &full, &table.Style{Background: "red"}, nil)
	back, err := collecting{workbook: written(t, rows)}.load()
	must(t, err)
	if got := back.Column(0); *got.Style(0) != full || *got.Style(1) != (table.Style{Background: "#FF0000"}) || got.Style(2) != nil {
		t.Errorf("got %+v, %+v and %+v", got.Style(0), got.Style(1), got.Style(2))
	}
}

func TestWhatDoesNotFitFails(t *testing.T) {
	text := func(text string) *table.Batch { return table.Record{{Name: "v", Value: table.TextValue(text)}}.Batch() }
	for want, rows := range map[string]*table.Batch{
		`cell A2 (column "v"): the text has 32768 characters`: text(strings.Repeat("😀", 16_384)),
		"the control character U+0001":                        text("\x01"),
		`"reddish" is no colour`:                              styled(text("x"), &table.Style{Color: "reddish"}),
		"more than the 1048575 rows":                          table.NewBatch(table.Schema{{Name: "v"}}, []*table.Column{table.NewNulls(table.Null, maxRows)}, maxRows),
		"Excel holds 16384":                                   table.NewBatch(make(table.Schema, maxColumns+1), nil, 0),
	} {
		if _, err := Write(t.Context(), io.Discard, sheetOf(rows)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, names := range [][]string{nil, {"a/b"}, {"a", "A"}, {strings.Repeat("x", 32)}} {
		if CheckNames(names) == nil {
			t.Errorf("%q are allowed", names)
		}
	}
}

func TestASheetHasItsSizeAFilterAndWidths(t *testing.T) {
	rows := sdktest.Table("n:int, name:text, at:datetime, essay:text",
		`1, "a", "2026-03-01 09:30:00", null`, `2, "the longest of the names", null, "`+strings.Repeat("word ", 100)+`"`)
	var out bytes.Buffer
	_, err := Write(t.Context(), &out, []Sheet{{"Bo's", table.NewReader(rows.Schema(), rows)}})
	must(t, err)
	book, err := excelize.OpenReader(&out)
	must(t, err)
	if size, _ := book.GetSheetDimension("Bo's"); size != "A1:D3" {
		t.Errorf("the dimension is %s", size)
	}
	if names := book.GetDefinedName(); len(names) != 1 || names[0].RefersTo != "'Bo''s'!$A$1:$D$3" {
		t.Errorf("the filter is %+v", names)
	}
	for column, want := range map[string]float64{"A": leastWidth, "B": 26, "C": 21, "D": mostWidth} {
		if width, _ := book.GetColWidth("Bo's", column); width != want {
			t.Errorf("column %s is %v wide, want %v", column, width, want)
		}
	}
}
