package syntax

import (
	"slices"
	"strings"
)

// IsBare reports whether a name can stand without quotes.
func IsBare(name string) bool {
	n, _ := Expression(name)
	return n != nil && n.Kind == Name && n.Name == name && !slices.Contains([]string{"current", "and", "or"}, strings.ToLower(name))
}

// Column returns the expression that reads a column.
func Column(name string) string {
	if IsBare(name) {
		return name
	}
	return "prop(" + Quote(name) + ")"
}
