package form

import (
	"reflect"
	"testing"
	"unicode/utf8"
)

var written = map[string]Form{
	`summarize(by(country, month = formatDate(day, "%Y-%m")), orders = count(), "Mean price" = avg(prop("unit price")))`: {
		Kind: Summarize, Keys: []Key{{Column: "country"}, {Column: "day", Period: "month"}},
		Totals: []Total{{Name: "orders", Aggregate: "rows"}, {Name: "Mean price", Aggregate: "avg", Column: "unit price"}},
	},
	`pivot(by(prop("null")), formatDate(day, "%Y"), sum(qty))`: {
		Kind: Pivot, Keys: []Key{{Column: "null"}}, Across: Key{Column: "day", Period: "year"}, Totals: []Total{{Aggregate: "sum", Column: "qty"}},
	},
	`sortBy(desc(qty), prop("current"))`: {Kind: Sort, Keys: []Key{{Column: "qty", Descending: true}, {Column: "current"}}},
	`filterRows(true)`:                   {Kind: Filter},
	`filterRows(qty >= -1.50 || !empty(note) || contains(url, "//\")") || a == b || a != param("p"))`: {Kind: Filter, Any: true, Tests: []Test{
		{"qty", ">=", "-1.50", "literal"},
		{"note", "notEmpty", "", ""},
		{"url", "contains", `//")`, "text"},
		{"a", "==", "b", "column"},
		{"a", "!=", "p", "parameter"},
	}},
}

func TestAFormAndItsStatementGiveEachOther(t *testing.T) {
	for formula, want := range written {
		if got, fits := Read(formula); !fits || !reflect.DeepEqual(got, want) || want.String() != formula {
			t.Errorf("%s was read as %+v, which writes %s", formula, got, want)
		}
	}
}

func TestWhatAFormWouldChangeHasNone(t *testing.T) {
	for _, formula := range []string{
		"", "sortBy(a) limit(3)", "sortBy(a) // why", "sortBy(lower(a))", "sortBy(by(a))", "filterRows(false)", "filterRows(a > 1 && b > 1 || c > 1)",
		"filterRows(a > 1 + 1)", "filterRows(!contains(a, 'x'))", "filterRows(a == null)", "summarize(n = sum(a * b))", "summarize(by(b = a))",
		"summarize(sum(a))", "summarize(n = quantile(a, 0.9))", `pivot(by(a), b, sum(c), ["x"])`,
	} {
		if got, fits := Read(formula); fits {
			t.Errorf("%s was read as %s", formula, got)
		}
	}
}

func FuzzTypedTextStaysText(f *testing.F) {
	f.Add(`a") limit(1`, "1) //")
	f.Add("and", "1e3")
	f.Fuzz(func(t *testing.T, name, value string) {
		Read(value)
		formula := Form{Kind: Filter, Tests: []Test{{name, "==", value, "literal"}}}.String()
		got, fits := Read(formula)
		if utf8.ValidString(name+" "+value) && (!fits || got.Tests[0].Column != name || got.String() != formula) {
			t.Fatalf("%s was read as %+v", formula, got)
		}
	})
}
