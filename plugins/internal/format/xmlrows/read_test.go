package xmlrows

import (
	"encoding/json"
	"errors"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func FuzzASecondReadingSettlesTheRows(f *testing.F) {
	f.Add(`<r><o id="1"><id>2.50</id><l><i>1</i></l></o><o><t>a <b>c</b></t><l/></o><o><l><i k="1"/><i><k/></i></l></o></r>`, true)
	f.Add("<?xml version='1.0' encoding='cp850'?><!DOCTYPE r [<!ENTITY e 'x'>]><r><os><o>\x94<![CDATA[\"]]>&#10;</o></os></r>", false)
	f.Fuzz(func(t *testing.T, text string, named bool) {
		file := File{Source: input.Text("t.xml", text), Structure: &Structure{}}
		if named {
			file.Records = []string{"r", "o"}
		}
		if _, err := file.Read(t.Context(), func(int64, []string) error { return nil }); err != nil {
			if _, worded := errors.AsType[*sdk.Failure](file.Locate(err)); !worded {
				t.Fatal(err)
			}
			return
		}
		var rows [][]string
		revision := file.Structure.Revision
		columns, err := file.Read(t.Context(), func(_ int64, cells []string) error {
			rows = append(rows, append([]string(nil), cells...))
			return nil
		})
		if err == nil && file.Structure.Revision != revision {
			t.Fatal("the second reading learnt more")
		}
		for _, cells := range rows {
			for at, cell := range cells {
				if !utf8.ValidString(cell) || (columns[at].Type == table.JSON && cell != "" && !json.Valid([]byte(cell))) {
					t.Fatalf("column %q has %q", columns[at].Name, cell)
				}
			}
		}
	})
}
