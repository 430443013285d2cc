package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var unsafeInMermaid = regexp.MustCompile(`[^\pL\pN _.-]`)

// Mermaid draws lineage as a flowchart with a box for each column. A dotted arrow is from a plugin that hides its inputs.
func Mermaid(outputs []Lineage) string {
	type group struct {
		node   string
		output bool
	}
	var groups []group
	columns := map[group][]string{}
	id := func(g group, column string) string {
		if columns[g] == nil {
			groups = append(groups, g)
		}
		if !slices.Contains(columns[g], column) {
			columns[g] = append(columns[g], column)
		}
		return fmt.Sprintf("n%dc%d", slices.Index(groups, g), slices.Index(columns[g], column))
	}
	var arrows, chart strings.Builder
	for _, output := range outputs {
		for _, column := range output.Columns {
			to := id(group{output.Node, true}, column.Name)
			for _, feed := range column.Feeds {
				fmt.Fprintf(&arrows, "  %s %s %s\n", id(group{node: feed.Node}, feed.Column), map[bool]string{false: "-->", true: "-.->"}[feed.Hidden], to)
			}
		}
	}
	label := func(text string) string {
		return unsafeInMermaid.ReplaceAllStringFunc(text, func(character string) string { return fmt.Sprintf("#%d;", []rune(character)[0]) })
	}
	chart.WriteString("flowchart LR\n")
	for i, g := range groups {
		fmt.Fprintf(&chart, "  subgraph n%d[\"%s\"]\n", i, label(g.node))
		for _, column := range columns[g] {
			fmt.Fprintf(&chart, "    %s[\"%s\"]\n", id(g, column), label(column))
		}
		chart.WriteString("  end\n")
	}
	return chart.String() + arrows.String()
}
