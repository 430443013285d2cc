package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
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

// OpenLineage returns a job event with the facet columnLineage. Its datasets are named WORKFLOW.NODE, in the namespace weft.
func OpenLineage(workflow string, outputs []Lineage) map[string]any {
	type object = map[string]any
	const producer, spec = "https://github.com/weft/weft", "https://openlineage.io/spec/"
	dataset := func(node string) object { return object{"namespace": "weft", "name": workflow + "." + node} }
	inputs, results, seen := []object{}, []object{}, map[string]bool{}
	read := func(node string) object {
		if !seen[node] {
			seen[node], inputs = true, append(inputs, dataset(node))
		}
		return dataset(node)
	}
	for _, output := range outputs {
		for _, source := range output.Sources {
			read(source)
		}
		fields := object{}
		for _, column := range output.Columns {
			inputFields := []object{}
			for _, feed := range column.Feeds {
				// A plugin that hides its inputs is a part of the job, and no dataset.
				if !feed.Hidden {
					field := read(feed.Node)
					field["field"], inputFields = feed.Column, append(inputFields, field)
				}
			}
			fields[column.Name] = object{"inputFields": inputFields}
		}
		result := dataset(output.Node)
		// An empty facet would replace what a catalogue knows from an earlier event.
		if output.Problem == "" {
			result["facets"] = object{"columnLineage": object{
				"_producer": producer, "_schemaURL": spec + "facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet", "fields": fields,
			}}
		}
		results = append(results, result)
	}
	return object{
		"eventTime": time.Now().UTC().Format(time.RFC3339), "producer": producer, "schemaURL": spec + "2-0-2/OpenLineage.json#/$defs/JobEvent",
		"job": object{"namespace": "weft", "name": workflow}, "inputs": inputs, "outputs": results,
	}
}
