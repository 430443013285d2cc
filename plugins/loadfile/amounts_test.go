package loadfile

import (
	"strings"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

// oneColumn returns a file with that delimiter, from cells that are parted by |.
func oneColumn(delimiter, cells string) string {
	return "sep=" + delimiter + "\nv\n\"" + strings.ReplaceAll(cells, "|", "\"\n\"") + "\"\n"
}

func TestAmountsAreNumbersWhateverTheDelimiter(t *testing.T) {
	for cells, want := range map[string]string{
		"$1,234.50|($182.77)|-$3.00|$-4|$(5.00)|7": "decimal | 1234.50 | -182.77 | -3.00 | -4 | -5.00 | 7",
		" $1,234.50 | $-   | $ (2.00)":             "decimal | 1234.50 | 0 | -2.00",
		"1.234,50\u00a0€|-3 €|€ 5,00-":             "decimal | 1234.50 | -3 | -5.00",
		"R$ 1.234,56":                              "decimal | 1234.56",
		"₹12,34,567.00":                            "decimal | 1234567.00",
		"CHF 1'234.50|CHF 7":                       "decimal | 1234.50 | 7",
		"1 234,50 zł":                              "decimal | 1234.50",
		"£5|£1,200":                                "int | 5 | 1200",
		"5,00-|2.000,00":                           "decimal | -5.00 | 2000.00",
		"−7|3":                                     "int | -7 | 3",
		"100|(50)|25-":                             "int | 100 | -50 | -25",
		"+12.50|-3.00|+7":                          "decimal | 12.50 | -3.00 | 7",
		"12.5%|-2%|150 %|0|(0.5%)":                 "decimal | 0.125 | -0.02 | 1.50 | 0 | -0.005",
		"12,5 %":                                   "decimal | 0.125",
		"1,234,567|980":                            "int | 1234567 | 980",
		"1.234.567|980":                            "int | 1234567 | 980",
		"12 500|980":                               "int | 12500 | 980",
		"19,47|8,10":                               "decimal | 19.47 | 8.10",
		"2.155|19,47":                              "decimal | 2155 | 19.47",
		"12,5|3":                                   "decimal | 12.5 | 3",
	} {
		for _, delimiter := range []string{",", ";", "\t"} {
			saved{text: oneColumn(delimiter, cells), want: "v:" + want}.check(t, "t.csv")
		}
	}
}

func TestWhatOnlyLooksLikeAnAmountIsText(t *testing.T) {
	for _, cells := range []string{
		"$5|€7", "$5|US$7", "5%|7", "5%|$7", "(030)", "(030)|12", "(212)|(415)", "(2019)|2020", "12-", "65+|18", "12,-", "$007", "$5k", "5 $ 6", "--5", "(-5)", "$", "-",
		"+4420|+3312", "+1.5551234567", "+33 612 345 678", "612 345 678|699 100 200", "1 800 555 123", "555-1234", "(555) 123",
		"516,710|840", "101,102,103|104", "1,2|3,4|5", "2|2,2", "2|3|0|2,0|4,2", "1,2,3", "12,34,56", "1.2.3", "10.100.100.200|192.168.100.200", "12.345.678|9.876.543",
		"USD 100", "TOP 10.50", "EUR12.50", " 12| 7",
	} {
		want := `v:text | "` + strings.ReplaceAll(cells, "|", `" | "`) + `"`
		saved{text: oneColumn(",", cells), want: want}.check(t, "t.csv")
	}
}

func TestOtherColumnsSettleALoneMark(t *testing.T) {
	for _, c := range []saved{
		{text: "a,b\n2.155,\"19,47\"\n980,\"8,10\"\n", want: "a:int, b:decimal | 2155, 19.47 | 980, 8.10"},
		{text: "a\tb\n2.155\t19,47\n", want: `fails: column "a" has two readings, as in 2.155`},
		{text: "a,b\n2.155,\"19,47\"\n", settings: `"types": {"a": "decimal"}`, want: `fails: column "a" has two readings`},
		{text: "a,b\n2.155,\"19,47\"\n", settings: `"decimalMark": "."`, want: `a:decimal, b:text | 2.155, "19,47"`},
		{text: "a,b,c\n2.155,\"1,2\",0.5\n", want: `a:decimal, b:text, c:decimal | 2.155, "1,2", 0.5`},
		{text: "a,b\n2.155,\"516,710\"\n", want: `a:decimal, b:text | 2.155, "516,710"`},
		{text: "a,b\n\"1,250\",x\n", want: `a:int, b:text | 1250, "x"`},
		{text: "a,b\n\"1,250\",\"0,5\"\n", want: "a:decimal, b:decimal | 1.250, 0.5"},
		{text: "a\tb\n1,250\t0.5\n", want: "a:int, b:decimal | 1250, 0.5"},
		{text: "a\tb\n1,250\tx\n", want: `fails: set thousandsMark = "," or decimalMark = ","`},
		{text: "a,b\n$1.459,x\n", want: `a:decimal, b:text | 1.459, "x"`},
		{text: "a,b\n\"1,459 €\",x\n", want: "fails: two readings"},
		{text: "a,b\n1.459 €,x\n", want: "fails: two readings"},
	} {
		c.check(t, "t.csv")
	}
}

func TestAGivenTypeTakesAmounts(t *testing.T) {
	for cells, want := range map[string]string{
		"(030)| 5 |+4": "v:int | -30 | 5 | 4",
		"+4|007":       "v:int | 4 | 7",
		"516,710":      "v:int | 516710",
		"$5|$6.50":     `fails: line 4: "$6.50" in column "v" is not of type int`,
		"$5|€7":        `fails: column "v" has amounts in $ and in €`,
	} {
		saved{text: oneColumn(",", cells), settings: `"types": {"v": "int"}`, want: want}.check(t, "t.csv")
	}
	dir := folder(t, map[string]string{"1.csv": "v\n$5\n", "2.csv": "v\n€7\n"})
	saved{want: `v:text | "$5" | "€7"`}.checkIn(t, dir, "*.csv")
}

func TestAZoneMayFollowALocalTime(t *testing.T) {
	const want = `v:timestamp | "2026-10-25T01:10:00Z"`
	for _, cell := range []string{"25/10/2026 02:10 +0100", "25.10.2026 01:10:00 UTC", "10/25/2026 2:10 AM +01:00", "25 Oct 2026 01:10:00 GMT"} {
		saved{text: oneColumn(",", cell), want: want}.check(t, "t.csv")
	}
	saved{text: "v\n25/10/26 01:10 UTC\n", settings: `"dateFormat": "%d/%m/%y %H:%M"`, want: want}.check(t, "t.csv")
}

func TestAmountsKeepTheirSignAndShowStrayWords(t *testing.T) {
	dir := folder(t, map[string]string{"t.csv": "a,b,c,d\n$1.50,12.5%,$5,+4420\n2,3%,$6,+4421\n,,pending,none\n"})
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: `{"path": "t.csv"}`, Info: sdk.Info{Dir: dir}})
	if err != nil {
		t.Fatal(err)
	}
	rows := result.Out()
	if a, b := rows.Column(0), rows.Column(1); a.Style(0).NumberFormat != `"$"#,##0.00` || a.Style(1) != nil || b.Style(0).NumberFormat != "0.0%" {
		t.Errorf("got %+v, %+v and %+v", a.Style(0), a.Style(1), b.Style(0))
	}
	if schema := rows.Schema(); schema[2].StrayWord != "pending" || schema[3].StrayWord != "" {
		t.Errorf("got %+v", schema)
	}
}

func TestNullsCoversWhatJSONLacks(t *testing.T) {
	const text = `{"a": NaN, "b": [-Infinity, "NaN"]}`
	for _, c := range []saved{
		{text: text, settings: `"nulls": ["NaN", "-Infinity"]`, want: `a:null, b:json | null, [null,"NaN"]`},
		{text: text, settings: `"nulls": ["NaN"]`, want: `fails: set nulls = ["-Infinity"]`},
	} {
		c.check(t, "t.json")
	}
}
