package salesforce

import (
	"regexp"
	"slices"
	"strings"
)

// selection is what a query selects, as far as that decides its columns. Salesforce judges whether the query is valid.
type selection struct {
	object      string // or, in a subquery, the relationship
	items       []item
	isAggregate bool
}

// item is one entry of the list after SELECT.
type item struct {
	functions []string // around the field, in capitals, the outermost first
	path      []string // to the field from the query's object
	alias     string
	subquery  *selection
	when      string // within TYPEOF, the object that has the field
}

var soqlToken = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|[\w.]+|\S`)

// deepestSubquery is more than Salesforce allows.
const deepestSubquery = 8

// tokens are a query's words, texts and signs.
type tokens []string

// index finds a keyword or sign outside any parentheses, or returns the count of tokens.
func (t tokens) index(wanted ...string) int {
	depth := 0
	for i, token := range t {
		switch {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case depth == 0 && slices.Contains(wanted, strings.ToUpper(token)):
			return i
		}
	}
	return len(t)
}

// cut returns the tokens on either side of the one that index finds.
func (t tokens) cut(wanted ...string) (before, after tokens) {
	at := t.index(wanted...)
	return t[:at], t[min(at+1, len(t)):]
}

func (t tokens) startsWith(keyword string) bool {
	return len(t) > 0 && strings.EqualFold(t[0], keyword)
}

func parseSelection(query string) selection {
	return tokens(soqlToken.FindAllString(query, -1)).selection(0)
}

func (t tokens) selection(depth int) (s selection) {
	list, rest := t.cut("FROM")
	if !list.startsWith("SELECT") || len(rest) == 0 || depth > deepestSubquery {
		return s
	}
	// The object is set apart first, since it may be named Order or Group.
	object, clauses := rest[0], rest[1:]
	from, _ := clauses.cut("WHERE", "WITH", "USING", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "FOR", "UPDATE", "ALL")
	s.object, s.isAggregate = object[strings.LastIndex(object, ".")+1:], clauses.index("GROUP") < len(clauses)
	names := rest[:1+len(from)].aliases(s.object)
	for list = list[1:]; len(list) > 0; {
		var entry tokens
		if list.startsWith("TYPEOF") {
			entry, list = list.cut("END")
			s.items = append(s.items, entry.typeOfItems(names)...)
			continue
		}
		switch entry, list = list.cut(","); {
		case entry.startsWith("(") && len(entry) > 2:
			s.items = append(s.items, item{subquery: new(entry[1 : len(entry)-1].selection(depth + 1))})
		case len(entry) > 0:
			field := entry.field(names)
			s.items, s.isAggregate = append(s.items, field), s.isAggregate || slices.ContainsFunc(field.functions, isAggregate)
		}
	}
	return s
}

// aliases has the path that each name stands for, by that name in lower case.
type aliases map[string][]string

// aliases reads a list such as "Contact c, c.Account a". The object's own name is an alias too.
func (t tokens) aliases(object string) aliases {
	names := aliases{strings.ToLower(object): nil}
	for isFirst := true; len(t) > 0; isFirst = false {
		var entry tokens
		if entry, t = t.cut(","); len(entry) < 2 {
			continue
		}
		var path []string
		if !isFirst {
			path = names.resolve(entry[0])
		}
		names[strings.ToLower(entry[len(entry)-1])] = path
	}
	return names
}

func (a aliases) resolve(field string) []string {
	path := strings.Split(field, ".")
	if start, isAlias := a[strings.ToLower(path[0])]; isAlias && len(path) > 1 {
		return slices.Concat(start, path[1:])
	}
	return path
}

func (t tokens) field(names aliases) (field item) {
	if last := t[len(t)-1]; len(t) > 1 && last != ")" {
		field.alias = last
	}
	for ; len(t) > 2 && t[1] == "("; t = t[2:] {
		field.functions = append(field.functions, strings.ToUpper(t[0]))
	}
	field.path = names.resolve(t[0])
	return field
}

// typeOfItems reads "TYPEOF What WHEN Account THEN Phone, Name ELSE Name".
func (t tokens) typeOfItems(names aliases) (items []item) {
	when := ""
	for i := 2; i < len(t); i++ {
		switch word := strings.ToUpper(t[i]); {
		case word == "ELSE":
			when = ""
		case strings.EqualFold(t[i-1], "WHEN"):
			when = t[i]
		case word != "WHEN" && word != "THEN" && word != ",":
			items = append(items, item{path: slices.Concat(names.resolve(t[1]), strings.Split(t[i], ".")), when: when})
		}
	}
	return items
}

func isAggregate(function string) bool {
	return slices.Contains([]string{"AVG", "COUNT", "COUNT_DISTINCT", "MAX", "MIN", "SUM"}, function)
}

// isCountOnly reports whether it is SELECT COUNT(), whose answer has no records.
func (s selection) isCountOnly() bool {
	return len(s.items) == 1 && slices.Equal(s.items[0].functions, []string{"COUNT"}) && s.items[0].path[0] == ")"
}
