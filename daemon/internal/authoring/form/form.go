// Package form writes the report statements from the choices of a form, and reads them back.
package form

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/weft/weft/daemon/internal/formula/syntax"
)

// The kinds of form.
const (
	Summarize = "summarize"
	Pivot     = "pivot"
	Filter    = "filter"
	Sort      = "sort"
)

// Form is one statement.
type Form struct {
	Kind   string  `json:"kind" enum:"summarize,pivot,filter,sort"`
	Keys   []Key   `json:"keys,omitempty" doc:"What rows are grouped or sorted by."`
	Across Key     `json:"across,omitzero" doc:"What names a pivot's new columns."`
	Totals []Total `json:"totals,omitempty" doc:"A pivot has one, with no name."`
	Tests  []Test  `json:"tests,omitempty"`
	Any    bool    `json:"any,omitempty" doc:"A row need pass only one of the tests."`
}

// Key is a column, or the period that its date lies in.
type Key struct {
	Column     string `json:"column"`
	Period     string `json:"period,omitempty" enum:"year,month,week,day"`
	Name       string `json:"name,omitempty" doc:"That of a period's column. By default the period."`
	Descending bool   `json:"descending,omitempty"`
}

// Total is an aggregate of a column, or the number of rows.
type Total struct {
	Name      string `json:"name,omitempty"`
	Aggregate string `json:"aggregate" enum:"rows,count,countDistinct,sum,avg,median,stddev,min,max,first,last,list"`
	Column    string `json:"column,omitempty"`
}

// Test compares a column with a value.
type Test struct {
	Column     string `json:"column"`
	Comparison string `json:"comparison" enum:"==,!=,<,<=,>,>=,contains,startsWith,endsWith,empty,notEmpty"`
	Value      string `json:"value,omitempty"`
	ValueIs    string `json:"valueIs,omitempty" enum:"text,literal,column,parameter" doc:"A literal is a number or a bool, and is taken as text if it is neither."`
}

// periods gives each a pattern whose texts sort as the dates do.
var periods = map[string]string{"year": "%Y", "month": "%Y-%m", "week": "%G-W%V", "day": "%Y-%m-%d"}

// String returns the statement.
func (f Form) String() string {
	var args []string
	if len(f.Keys) > 0 {
		args = append(args, call("by", each(f.Keys, Key.named)...))
	}
	switch f.Kind {
	case Summarize:
		return call("summarize", append(args, each(f.Totals, Total.named)...)...)
	case Pivot:
		return call("pivot", append(append(args, f.Across.value()), each(f.Totals, Total.value)...)...)
	case Sort:
		return call("sortBy", each(f.Keys, Key.ordered)...)
	}
	between := " && "
	if f.Any {
		between = " || "
	}
	return call("filterRows", cmp.Or(strings.Join(each(f.Tests, Test.String), between), "true"))
}

func each[T any](items []T, write func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, write(item))
	}
	return texts
}

func call(name string, args ...string) string { return name + "(" + strings.Join(args, ", ") + ")" }

func assign(name, value string) string {
	if !syntax.IsBare(name) {
		name = syntax.Quote(name)
	}
	return name + " = " + value
}

func (k Key) value() string {
	if k.Period == "" {
		return syntax.Column(k.Column)
	}
	return call("formatDate", syntax.Column(k.Column), syntax.Quote(periods[k.Period]))
}

func (k Key) named() string {
	if k.Period == "" {
		return k.value()
	}
	return assign(cmp.Or(k.Name, k.Period), k.value())
}

func (k Key) ordered() string {
	if k.Descending {
		return call("desc", k.value())
	}
	return k.value()
}

func (t Total) value() string {
	if t.Aggregate == "rows" {
		return call("count")
	}
	return call(t.Aggregate, syntax.Column(t.Column))
}

func (t Total) named() string { return assign(t.Name, t.value()) }

func (t Test) String() string {
	value := syntax.Quote(t.Value)
	switch {
	case t.ValueIs == "column":
		value = syntax.Column(t.Value)
	case t.ValueIs == "parameter":
		value = call("param", value)
	case t.ValueIs == "literal" && plainLiteral.MatchString(strings.TrimSpace(t.Value)):
		value = strings.TrimSpace(t.Value)
	}
	switch t.Comparison {
	case "empty":
		return call("empty", syntax.Column(t.Column))
	case "notEmpty":
		return "!" + call("empty", syntax.Column(t.Column))
	case "contains", "startsWith", "endsWith":
		return call(t.Comparison, syntax.Column(t.Column), value)
	}
	return fmt.Sprintf("%s %s %s", syntax.Column(t.Column), t.Comparison, value)
}

var plainLiteral = regexp.MustCompile(`^(true|false|-?\d{1,19}(\.\d{1,19})?)$`)
