package database

import (
	"cmp"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/sdk"
)

// Target names a table for lineage.
func (a Address) Target(t Target, access sdk.Access) sdk.Target {
	return a.target(slices.DeleteFunc([]string{t.Schema, t.Table}, func(name string) bool { return name == "" }), access)
}

func (a Address) target(names []string, access sdk.Access) sdk.Target {
	namespace, name := a.dialect.dataset(a, names)
	return sdk.Target{Namespace: namespace, Name: name, Setting: "url", Access: access}
}

// qualified fills in the outer names that a table's own leave out.
func qualified(names []string, outer ...string) string {
	return strings.Join(append(outer[:max(len(outer)+1-len(names), 0)], names...), ".")
}

// dataset takes a table with no schema to be in the first of the url's search_path, or else in public.
func (postgres) dataset(a Address, names []string) (_, _ string) {
	options := a.server.Query()
	setting := func(given, option, variable, usual string) string {
		return cmp.Or(options.Get(option), given, os.Getenv(variable), usual)
	}
	host := setting(a.server.Hostname(), "host", "PGHOST", "/")
	if strings.HasPrefix(host, "/") {
		host = "localhost"
	}
	schema, _, _ := strings.Cut(cmp.Or(options.Get("search_path"), "public"), ",")
	database := setting(a.String(), "dbname", "PGDATABASE", a.server.User.Username())
	return "postgres://" + net.JoinHostPort(host, setting(a.server.Port(), "port", "PGPORT", "5432")), qualified(names, database, schema)
}

func (mysql) dataset(a Address, names []string) (_, _ string) {
	return "mysql://" + net.JoinHostPort(cmp.Or(a.server.Hostname(), "localhost"), cmp.Or(a.server.Port(), "3306")), qualified(names, a.String())
}

// OpenLineage has no name for SQLite.
func (sqlite) dataset(a Address, names []string) (_, _ string) {
	return "sqlite:" + filepath.ToSlash(a.file), names[len(names)-1]
}

// Targets returns the tables that a statement names after FROM, JOIN, INTO or UPDATE.
func (a Address) Targets(s *Statement) (targets []sdk.Target) {
	var own []string // the names that WITH gives
	// For each open bracket, whether it holds a statement, and whether that is within its FROM.
	type scope struct{ isStatement, inFrom bool }
	scopes := []scope{{isStatement: true}}
	for at := range s.words {
		here, word, access := &scopes[len(scopes)-1], s.word(at), sdk.Reads
		switch {
		case word == "(":
			scopes = append(scopes, scope{})
		case word == ")" && len(scopes) > 1:
			scopes = scopes[:len(scopes)-1]
		case word == "select", word == "delete":
			*here = scope{isStatement: true}
		case s.word(at+1) == "as" && (s.word(at+2) == "(" || s.word(at+2) == "materialized"):
			own = append(own, s.identifier(at))
		case slices.Contains([]string{"where", "group", "order", "having", "window", "limit", "set", "returning", "union", "for"}, word):
			here.inFrom = false
		}
		switch before := s.word(max(at-1, 0)); {
		case word == "into", word == "update" && at == 0, word == "from" && before == "delete":
			access = sdk.Changes
		case word == "from" && here.isStatement && before != "distinct":
			here.inFrom = true
		case word != "join" && (word != "," || !here.inFrom):
			continue
		}
		names, next := s.dottedName(at + 1)
		if names == nil || (access == sdk.Reads && s.word(next) == "(") || (len(names) == 1 && slices.Contains(own, names[0])) {
			continue
		}
		if target := a.target(names, access); !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	for i := range targets {
		targets[i].Hides = len(targets) > 1 || !s.selectsPlainly()
	}
	return targets
}

func (s *Statement) dottedName(at int) (names []string, next int) {
	if slices.Contains([]string{"only", "lateral"}, s.word(at)) {
		at++
	}
	for ; s.identifier(at) != ""; at += 2 {
		names = append(names, s.identifier(at))
		if s.word(at+1) != "." {
			return names, at + 1
		}
	}
	return nil, at
}

// identifier returns a name as the database keeps it, or nothing for any other token.
func (s *Statement) identifier(at int) string {
	switch word := s.word(at); {
	case word == "":
		return ""
	case startsWord(word[0]) && s.dialect.syntax().foldsNames:
		return word
	case startsWord(word[0]):
		return s.words[at]
	case len(word) > 2 && strings.ContainsAny(word[:1], "\"`["):
		return unquote(s.words[at])
	}
	return ""
}

func unquote(name string) string {
	mark := name[len(name)-1:]
	return strings.ReplaceAll(name[1:len(name)-1], mark+mark, mark)
}

// selectsPlainly reports whether each column of the result is one of a table's, under its own name.
func (s *Statement) selectsPlainly() bool {
	if s.word(0) != "select" {
		return false
	}
	for at := 1; at < len(s.words); at += 2 {
		if s.word(at) == "distinct" {
			at++
		}
		switch next := s.word(at + 1); {
		case s.word(at) != "*" && s.identifier(at) == "":
			return false
		case next == "from":
			return s.word(at+2) != "(" && !slices.ContainsFunc(s.words, func(word string) bool { return strings.EqualFold(word, "union") })
		case next != "," && next != ".":
			return false
		}
	}
	return false
}
