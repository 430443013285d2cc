package xlsx

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// orders was saved by xlwt, with 1904 dates and a hidden first sheet.
func orders(t testing.TB) []byte {
	saved, err := os.ReadFile("testdata/orders.xls")
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestAnXLSWorkbook(t *testing.T) {
	filled := collecting{workbook: orders(t), options: Options{FillMerged: true}}
	filled.expect(t, `shop:text, day:date, zip:text, total:decimal, paid:bool, fee:decimal | `+
		`"Łódź", "2026-03-01", "02134", 3.30, true, 1200.50 | "Łódź", "2026-03-02", "90210", -7.25, false, -3.00`)
	rows, err := filled.load()
	must(t, err)
	if got := *rows.Column(3).Style(0); got != (table.Style{Bold: true, Color: "#FF0000", Background: "#FFFF00", NumberFormat: "0.00"}) {
		t.Errorf("got %+v", got)
	}
	collecting{workbook: orders(t), options: Options{Sheet: "Sums"}}.expect(t, "fails: cell A2: its formula has no saved result")
	collecting{workbook: orders(t), options: Options{Sheet: "Errors"}}.expect(t, "fails: cell A2: it shows the error #DIV/0!")
}

func TestWhatOnlyPassesForAWorkbookSaysWhatItIs(t *testing.T) {
	wide := func(name string) []byte {
		return append(bytes.Join(bytes.Split([]byte(name), nil), []byte{0}), 0)
	}
	renamed := func(name string) string {
		saved := orders(t)
		entry := saved[max(0, bytes.Index(saved, wide("Workbook"))):]
		copy(entry, wide(name))
		entry[64] = byte(2*len(name) + 2)
		return string(saved)
	}
	for content, want := range map[string]string{
		"\uFEFF\n<html><table>":                    "is no workbook, but an HTML page",
		"\xff\xfe" + string(wide("<table>")):       "is no workbook, but an HTML page",
		`<?xml version="1.0"?><Workbook>`:          "is no workbook, but XML",
		"a\tb\n1\t2\n":                             `is no workbook, but text; set format = "csv"`,
		"\x09\x04\x06\x00\x00\x00\x10\x00\x00\x00": "is from Excel 4 or earlier",
		renamed("EncryptedPackage"):                "has a password",
		renamed("WordDocument"):                    "is an Office file, but no workbook",
		string(orders(t)[:3000]):                   "is damaged",
	} {
		collecting{workbook: []byte(content)}.expect(t, "fails: "+want)
	}
}

// FuzzXLS holds any file to give a table or a worded failure.
func FuzzXLS(f *testing.F) {
	f.Add(orders(f))
	f.Fuzz(func(t *testing.T, saved []byte) {
		_, err := collecting{workbook: saved}.load()
		if _, worded := errors.AsType[*sdk.Failure](err); err != nil && !worded {
			t.Fatal(err)
		}
	})
}
