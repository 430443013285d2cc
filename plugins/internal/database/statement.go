package database

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Statement is a query in its database's own notation, with the values of its parameters.
type Statement struct {
	dialect dialect
	place   sdk.Place // of its first word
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

// Parameters returns all that a statement may bind.
func Parameters(info sdk.Info) table.Record {
	return append(table.Record{
		{Name: "run.date", Value: table.DateValue(info.Run.ScheduledAt)},
		{Name: "run.scheduledAt", Value: table.TimestampValue(info.Run.ScheduledAt)},
		{Name: "run.lastSuccessAt", Value: table.TimestampValue(info.Run.LastSuccessAt)},
	}, info.Params...)
}

// Bind gives each :name of the setting query its value.
func (a Address) Bind(query string, values table.Record) (*Statement, []sdk.Problem) {
	statements, problems := a.bindEach(query, values, "query")
	switch {
	case len(statements) > 1:
		return nil, []sdk.Problem{{Place: statements[1].place, Message: "a query is one statement, but a second starts here"}}
	case len(statements) == 0:
		return nil, problems
	}
	return statements[0], problems
}

func (a Address) bindEach(text string, values table.Record, setting ...string) (statements []*Statement, problems []sdk.Problem) {
	placeOf := func(at span) sdk.Place {
		return sdk.Place{Setting: setting, Offset: at.start, Length: at.end - at.start}
	}
	report := func(at span, message, hint string) {
		problems = append(problems, sdk.Problem{Place: placeOf(at), Message: message, Hint: hint})
	}
	found, wrong := a.dialect.syntax().lex(text)
	if wrong != nil {
		report(wrong.span, wrong.message, "")
	} else if len(found) == 0 {
		report(span{}, "there is no statement here", "")
	}
	for _, one := range found {
		s := &Statement{dialect: a.dialect, marks: map[string]string{}, values: values, place: placeOf(one.tokens[0])}
		s.bind(text, one, report)
		statements = append(statements, s)
	}
	return statements, problems
}

func (s *Statement) bind(source string, one lexed, report func(at span, message, hint string)) {
	for _, token := range one.tokens {
		s.words = append(s.words, source[token.start:token.end])
	}
	var text strings.Builder
	done, isNumbered := one.start, s.dialect.syntax().dollarQuotes
	for _, at := range one.names {
		name, before := source[at.start+1:at.end], source[done:at.start]
		done = at.end
		value, known := s.values.Get(name)
		elems, isList := elements(value)
		switch inList := isList && opensList.MatchString(before) && closesList.MatchString(source[at.end:]); {
		case !known:
			report(at, fmt.Sprintf("there is no parameter %q", name), suggest.Hint(name, "the parameters", s.values.Names()))
		case inList && len(elems) == 0:
			s.marks[name], before = s.dialect.noElements(before), ""
		case inList:
			s.marks[name] = s.placeholders(elems...)
		case value.Type().IsList() && !isNumbered:
			report(at, fmt.Sprintf("the parameter %q is a list", name), "a list stands alone in IN (:"+name+")")
		// Postgres matches GROUP BY with the columns only if they share a placeholder.
		case !isNumbered || isList || !s.Uses(name):
			s.marks[name] = s.placeholders(value)
		}
		text.WriteString(before + s.marks[name])
	}
	s.text = text.String() + source[done:one.end]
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

func (s *Statement) placeholders(values ...table.Value) string {
	marks := make([]string, len(values))
	for i, v := range values {
		s.args = append(s.args, v)
		marks[i] = s.dialect.placeholder(len(s.args), v)
	}
	return strings.Join(marks, ", ")
}
