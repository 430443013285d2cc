package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

type collecting struct {
	workbook []byte
	options  Options
	rules    cell.Rules
}

func (c collecting) Run(ctx context.Context, op sdk.Op) error {
	var rows sdk.Collector
	defer rows.Close()
	blob := input.Blob{Name: "t.xlsx", SectionReader: io.NewSectionReader(bytes.NewReader(c.workbook), 0, int64(len(c.workbook)))}
	if _, err := Read(ctx, blob, c.options, c.rules, slog.New(slog.DiscardHandler), rows.Write); err != nil {
		return err
	}
	return rows.Emit(ctx, op, sdk.Out)
}

func (c collecting) load() (*table.Batch, error) {
	typ := sdk.NodeType{Spec: sdk.Spec{Role: sdk.Source}, New: func([]byte) (sdk.Node, error) { return c, nil }}
	result, err := sdktest.Run(context.Background(), typ, sdktest.Case{})
	return result.Out(), err
}

// expect compares the table, with | for a line break, or else a part of the error.
func (c collecting) expect(t *testing.T, want string) {
	t.Helper()
	rows, err := c.load()
	got := strings.ReplaceAll(sdktest.Format(rows), "\n", " | ")
	if part, fails := strings.CutPrefix(want, "fails: "); fails != (err != nil) || (fails && !strings.Contains(err.Error(), part)) || (!fails && got != want) {
		t.Errorf("got %v\n%s\nwant\n%s", err, got, want)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// handmade returns a workbook around the XML of a sheet. Its styles 1 to 4 are a date, a timestamp, a time and a duration.
func handmade(sheet, properties string) []byte {
	var out bytes.Buffer
	zipped := zip.NewWriter(&out)
	for name, content := range map[string]string{
		"xl/workbook.xml": `<workbook>` + properties + `<sheets><sheet name="S" id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="x/worksheet" Target="/xl/s.xml"/>` +
			`<Relationship Type="x/styles" Target="y.xml"/><Relationship Type="x/sharedStrings" Target="t.xml"/></Relationships>`,
		"xl/y.xml": `<styleSheet><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="22"/><xf numFmtId="21"/><xf numFmtId="46"/></cellXfs></styleSheet>`,
		"xl/t.xml": `<sst><si><r><t>a</t></r> <r><t>b_x000D__x005F_x0041_</t></r><rPh><t>c</t></rPh></si></sst>`,
		"xl/s.xml": `<worksheet><sheetData>` + sheet,
	} {
		part, _ := zipped.Create(name)
		_, _ = io.WriteString(part, content) // to memory
	}
	zipped.Close()
	return out.Bytes()
}

const sheetEnd = `</sheetData></worksheet>`

func oneCell(xml, properties string) collecting {
	return collecting{workbook: handmade(`<row><c t="str"><v>v</v></c></row><row>`+xml+`</row>`+sheetEnd, properties)}
}

func TestCells(t *testing.T) {
	for xml, want := range map[string]string{
		`<c><v>19.989999999999998</v></c>`:         `v:decimal | 19.99`,
		`<c><v>9007199254740993</v></c>`:           `v:int | 9007199254740993`,
		`<c><v>1.5E+20</v></c>`:                    `v:decimal | 150000000000000000000`,
		`<c><v>0.12345678901234567891</v></c>`:     `v:decimal | 0.123456789012346`,
		`<c><v>3.3000000000000003</v></c>`:         `v:decimal | 3.3`,
		`<c><v>2.9999999999999996</v></c>`:         `v:int | 3`,
		`<c t="b"><v>0</v></c>`:                    `v:bool | false`,
		`<c t="s"><v>0</v></c>`:                    `v:text | "ab\r_x0041_"`,
		`<c t="inlineStr"><is><t>007</t></is></c>`: `v:text | "007"`,
		`<c t="d"><v>2026-03-01T09:30:00</v></c>`:  `v:datetime | "2026-03-01 09:30:00"`,
		`<c s="1"><v>46082</v></c>`:                `v:date | "2026-03-01"`,
		`<c s="1"><v>59</v></c>`:                   `v:date | "1900-02-28"`,
		`<c s="1"><v>60</v></c>`:                   `v:text | "1900-02-29"`,
		`<c s="1"><v>61</v></c>`:                   `v:date | "1900-03-01"`,
		`<c s="1"><v>46082.5</v></c>`:              `v:datetime | "2026-03-01 12:00:00"`,
		`<c s="2"><v>46082.395833333</v></c>`:      `v:datetime | "2026-03-01 09:30:00"`,
		`<c s="3"><v>0.75</v></c>`:                 `v:text | "18:00:00"`,
		`<c s="4"><v>1.5</v></c>`:                  `v:text | "36:00:00"`,
		`<c><f>1+1</f><v>2</v></c>`:                `v:int | 2`,
		`<c t="str"><f>""</f><v></v></c>`:          `v:null`,
		`<c><f>1+1</f><v/></c>`:                    `fails: t.xlsx, sheet "S", cell A2: its formula has no saved result`,
		`<c t="str"><f>1+1</f></c>`:                `fails: no saved result`,
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:    `fails: cell A2: it shows the error #DIV/0!; correct it, or set nulls = ["#DIV/0!"]`,
		`<c t="s"><v>1</v></c>`:                    `fails: t.xlsx is damaged: cell A2: it has no shared string`,
		`<c r="B2"/><c r="A2"/>`:                   `fails: out of order`,
	} {
		oneCell(xml, "").expect(t, want)
	}
	oneCell(`<c s="1"><v>44620</v></c>`, `<workbookPr date1904="1"/>`).expect(t, `v:date | "2026-03-01"`)
	for xml, want := range map[string]string{
		`<c><f>1+1</f><v>0</v></c>`: "fails: cell A2: its formula has no saved result", `<c><f>1+1</f><v>2</v></c>`: "v:int | 2", `<c><v>0</v></c>`: "v:int | 0",
	} {
		oneCell(xml, `<calcPr calcId="124519" fullCalcOnLoad="1"/>`).expect(t, want) // as XlsxWriter saves it
	}
	oneCell(`<c><f>1-1</f><v>0</v></c>`, `<calcPr calcId="150000"/>`).expect(t, "v:int | 0")
	missing := oneCell(`<c t="e"><v>#N/A</v></c>`, "")
	missing.rules.Nulls = []string{"#N/A"}
	missing.expect(t, `v:null | null`)
	missing.rules = cell.Rules{Types: map[string]table.Type{"v": table.Text}}
	missing.expect(t, `v:text | "#N/A"`)
}

func TestBadArchives(t *testing.T) {
	collecting{workbook: handmade(`<row><c><v>1</v></c></row>`, "")}.expect(t, "fails: is damaged: unexpected EOF")
	collecting{workbook: handmade(strings.Repeat(" ", 2*harmlessBytes)+sheetEnd, "")}.expect(t, "fails: zip bomb")
	collecting{workbook: []byte("PK\x03\x04")}.expect(t, "fails: is no xlsx workbook")
}

func TestLayout(t *testing.T) {
	book := excelize.NewFile()
	_, err := book.NewSheet("Sales")
	must(t, err, book.SetSheetVisible("Sales", true))
	for at, values := range map[string][]any{
		"A1": {"Sales in March"}, "B3": {"shop", "n", "n"}, "B4": {"Quay", 1, 2}, "B5": {"hidden", nil, 3.5}, "B7": {"Mill", 4, 5, "late"}, "B9": {"Total", 5},
	} {
		must(t, book.SetSheetRow("Sales", at, &values))
	}
	must(t, book.MergeCell("Sales", "A1", "D1"), book.MergeCell("Sales", "B4", "B5"))
	saved, err := book.WriteToBuffer()
	must(t, err)
	cells := func(text string) Range {
		r, err := ParseRange(text)
		must(t, err)
		return r
	}
	for want, options := range map[string]Options{
		`shop:text, n:int, n_2:decimal, column_4:text | "Quay", 1, 2, null | null, null, 3.5, null | "Mill", 4, 5, "late"`: {Layout: layout.Options{SkipFooter: new(1)}},
		`shop:text, n:int | "Quay", 1 | "Quay", null | "Mill", 4`:                                                          {Range: cells("B:C"), FillMerged: true},
		`n:int | 1 | null | null | 4`:             {Range: cells("$C$3:$C$7")},
		`column_1:text, column_2:int | "Quay", 1`: {Range: cells("b4:c4"), Layout: layout.Options{Header: new(false)}},
		`Total:null, 5:null`:                      {Layout: layout.Options{SkipRows: new(8)}},
		`fails: skipFooter = 20 reaches`:          {Layout: layout.Options{SkipFooter: new(20)}},
	} {
		options.Sheet = "sales"
		collecting{workbook: saved.Bytes(), options: options}.expect(t, want)
	}
	collecting{workbook: saved.Bytes(), options: Options{Sheet: "Sheet1"}}.expect(t, "")
	collecting{workbook: saved.Bytes(), options: Options{Sheet: "Sale"}}.expect(t, `fails: did you mean "Sales"?`)
}

func TestThemeColors(t *testing.T) {
	book := excelize.NewFile()
	id, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{ColorTheme: new(0), ColorTint: -0.5}, NumFmt: 10})
	must(t, err, book.SetCellValue("Sheet1", "A1", 1), book.SetCellStyle("Sheet1", "A1", "A1", id))
	saved, err := book.WriteToBuffer()
	must(t, err)
	rows, err := collecting{workbook: saved.Bytes(), options: Options{Layout: layout.Options{Header: new(false)}}}.load()
	must(t, err)
	if got := *rows.Column(0).Style(0); got != (table.Style{Color: "#808080", NumberFormat: "0.00%"}) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatFormatsShow(t *testing.T) {
	for format, want := range map[string]shows{
		"General": 0, `0.0 "days"`: 0, `[Red]#,##0\h`: 0, `_-* #,##0.00\ [$€-407]`: 0, "@": 0, `"sum "0`: 0,
		"mmm": calendar, `[$-409]d/m/yy\ h:mm;@`: calendar | clock, "mm:ss.0": clock, "[mm]:ss": duration | clock,
	} {
		if got := whatShows(format); got != want {
			t.Errorf("%s shows %b, want %b", format, got, want)
		}
	}
}

// FuzzSheet holds any sheet to give a table or a worded failure.
func FuzzSheet(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" t="s"><v>0</v></c><c s="2"><v>1.5</v></c></row><row><c r="B3"><f/><v>1</v></c></row></sheetData><mergeCell ref="B2:C3"/>`, "B2:C", true)
	f.Fuzz(func(t *testing.T, sheet, cells string, fill bool) {
		within, _ := ParseRange(cells)
		_, err := collecting{workbook: handmade(sheet+sheetEnd, ""), options: Options{Range: within, FillMerged: fill}}.load()
		if _, worded := errors.AsType[*sdk.Failure](err); err != nil && !worded {
			t.Fatal(err)
		}
	})
}

func TestARowThatLeavesColumnsUnnamedIsNotTakenForTheHeader(t *testing.T) {
	text := func(values ...string) string {
		return `<row><c t="str"><v>` + strings.Join(values, `</v></c><c t="str"><v>`) + `</v></c></row>`
	}
	book := handmade(text("Sales", "March")+text("a", "b", "c", "d")+text("w", "x", "y", "z")+sheetEnd, "")
	collecting{workbook: book}.expect(t, `fails: cell A1: this row leaves 2 columns without a name`)
	collecting{workbook: book, options: Options{Layout: layout.Options{SkipRows: new(1)}}}.expect(t, `a:text, b:text, c:text, d:text | "w", "x", "y", "z"`)
	collecting{workbook: book, options: Options{Layout: layout.Options{SkipRows: new(0)}}}.expect(t,
		`Sales:text, March:text, column_3:text, column_4:text | "a", "b", "c", "d" | "w", "x", "y", "z"`)
}
