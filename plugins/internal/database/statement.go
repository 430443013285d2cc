package database

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Statement is a query in its database's own notation, with the values of its parameters.
type Statement struct {
	dialect dialect
	text    string
	args    []table.Value
	words   []string // of the query, without its comments
	values  table.Record
	marks   map[string]string // the placeholders of each name that it uses
}

// Uses reports whether the query has a parameter.
func (s *Statement) Uses(name string) bool { return s.marks[name] != "" }

var (
	opensList  = regexp.MustCompile(`(?i)(\bNOT\s+)?\bIN\s*\(\s*$`)
	closesList = regexp.MustCompile(`^\s*\)`)
)

// Bind gives each :name of the setting query its value.
func (a Address) Bind(query string, values table.Record) (*Statement, []sdk.Problem) {
	var problems []sdk.Problem
	report := func(at span, message, hint string) {
		place := sdk.Place{Setting: []string{"query"}, Offset: at.start, Length: at.end - at.start}
		problems = append(problems, sdk.Problem{Place: place, Message: message, Hint: hint})
	}
	names, end, wrong := a.dialect.lex(query)
	if wrong != nil {
		report(wrong.span, wrong.message, "")
		return nil, problems
	}
	s := &Statement{dialect: a.dialect, marks: map[string]string{}, words: a.dialect.words(query[:end]), values: values}
	var text strings.Builder
	done := 0
	for _, at := range names {
		name, before := query[at.start+1:at.end], query[done:at.start]
		done = at.end
		value, known := values.Get(name)
		elems, isList := elements(value)
		opening := opensList.FindStringSubmatch(before)
		inList := opening != nil && closesList.MatchString(query[at.end:])
		switch {
		case !known:
			report(at, fmt.Sprintf("there is no parameter %q", name), suggest.Hint(name, "the parameters", values.Names()))
		case isList && inList:
			if len(elems) == 0 && a.dialect == postgres {
				// Postgres has no empty list, and an empty subquery would need a type.
				operator := " = ANY ("
				if opening[1] != "" {
					operator = " <> ALL ("
				}
				before = strings.TrimSuffix(before, opening[0]) + operator
			}
			s.marks[name] = s.expand(elems)
			text.WriteString(before + s.marks[name])
		case value.Type().IsList() && a.dialect != postgres:
			report(at, fmt.Sprintf("the parameter %q is a list", name), "a list stands alone in IN (:"+name+")")
		default:
			// Postgres matches GROUP BY with the columns only if they share a placeholder.
			if a.dialect != postgres || isList || !s.Uses(name) {
				s.marks[name] = s.placeholder(value)
			}
			text.WriteString(before + s.marks[name])
		}
	}
	s.text = text.String() + query[done:end]
	return s, problems
}

func elements(v table.Value) (elems []table.Value, isList bool) {
	list := v.List()
	if v.Type() == table.JSON && strings.HasPrefix(v.Text(), "[") {
		list = convert.Elements(v.Text())
	}
	if list == nil {
		return nil, false
	}
	for i := range list.Len() {
		elems = append(elems, convert.Unwrap(list.Value(i)))
	}
	return elems, true
}

func (s *Statement) expand(elems []table.Value) string {
	if len(elems) == 0 {
		return [...]string{postgres: "'{}'", mysql: "SELECT NULL FROM DUAL WHERE FALSE", sqlite: " "}[s.dialect]
	}
	marks := make([]string, len(elems))
	for i, elem := range elems {
		marks[i] = s.placeholder(elem)
	}
	return strings.Join(marks, ", ")
}

func (s *Statement) placeholder(v table.Value) string {
	s.args = append(s.args, v)
	switch {
	case s.dialect == postgres:
		return "$" + strconv.Itoa(len(s.args))
	case s.dialect == sqlite:
	// These travel as text, which MySQL would compare with a number as a float.
	case v.Type() == table.Decimal:
		return fmt.Sprintf("CAST(? AS DECIMAL(65, %d))", v.Decimal().Scale())
	case v.Type() == table.Date:
		return "CAST(? AS DATE)"
	case v.Type().IsTime():
		return "CAST(? AS DATETIME(6))"
	}
	return "?"
}
