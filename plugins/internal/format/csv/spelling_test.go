package csv

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestAnEarlierDaySettlesAmounts(t *testing.T) {
	for _, c := range []struct{ before, today, want string }{
		{`"$1,234.50"`, `"516,710"`, "v:int | 516710"},
		{`"19,47"`, "2.155", "v:int | 2155"},
		{`"19,47"`, `"1,5"`, "v:decimal | 1.5"},
		{"12", "(7)", "v:int | -7"},
		{"12", `"1,2"`, `v:text | "1,2"`},
		{"none", "$5", `v:text | "$5"`},
	} {
		before, err := load(commas("sep=,\nv\n"+c.before), cell.Rules{}, 0)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, commas("sep=,\nv\n"+c.today), cell.Rules{Shape: before.Schema()}, c.want)
	}
}

// FuzzAmounts holds a column's type to fit its cells, wherever chunks are cut, and a number to keep a cell's digits.
func FuzzAmounts(f *testing.F) {
	f.Add("$1,234.50", "($7)")
	f.Add("1.234,5 €", "5,00-")
	f.Add("12.5%", "−.5 %")
	f.Fuzz(func(t *testing.T, first, second string) {
		if strings.ContainsAny(first+second, "\"\r\n\x00eE") || strings.ToValidUTF8(first+" "+second, "") != first+" "+second {
			return
		}
		file := commas("sep=,\nv,w\n\"" + first + "\",x\n\"" + second + "\",x\n")
		file.Layout.SkipRows = new(1)
		whole, err := load(file, cell.Rules{}, 0)
		if err != nil {
			if !strings.Contains(err.Error(), "two readings") && !strings.Contains(err.Error(), "with a zone and without") {
				t.Fatal(err)
			}
			return
		}
		if cut, err := load(file, cell.Rules{}, 1); err != nil || sdktest.Format(cut) != sdktest.Format(whole) {
			t.Fatalf("cut, it gives %v, %v", cut, err)
		}
		if v := whole.Column(0).Value(0); v.Type() == table.Int || v.Type() == table.Decimal {
			if significant(v.String()) != significant(first) {
				t.Fatalf("%q became %s", first, v)
			}
		}
	})
}

func significant(text string) string {
	return strings.Trim(strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text), "0")
}
