package explain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/sdk"
)

type object = map[string]any

// Targets returns the files and tables that each node has named.
func (r *Run) Targets() map[string][]sdk.Target {
	targets := map[string][]sdk.Target{}
	for _, node := range r.recording.Nodes {
		for _, op := range node.Operations {
			targets[node.ID] = append(targets[node.ID], op.Targets...)
		}
	}
	return targets
}

// datasets are those of one job.
type datasets struct {
	workflow        string
	targets         map[string][]sdk.Target
	inputs, outputs []object
}

// of returns those that a node reads, or else writes, and the one that has its columns. Where a node names no such
// target, that one is WORKFLOW.NODE in the namespace weft.
func (d *datasets) of(node string, reads bool) (all []object, own object) {
	own = object{"namespace": "weft", "name": d.workflow + "." + node}
	for _, target := range d.targets[node] {
		if (target.Access == sdk.Reads) != reads {
			continue
		}
		// Other tools name a set of files by its folder.
		if at := strings.IndexAny(target.Name, "*?[{"); target.IsGlob && at >= 0 {
			target.Name = cmp.Or(target.Name[:max(strings.LastIndexByte(target.Name[:at], '/'), 0)], "/")
		}
		if all = append(all, object{"namespace": target.Namespace, "name": target.Name}); !target.Hides {
			own = all[len(all)-1]
		}
	}
	if all == nil {
		all = []object{own}
	}
	return all, own
}

func addDatasets(to *[]object, more ...object) {
	for _, dataset := range more {
		if !slices.ContainsFunc(*to, func(known object) bool {
			return known["namespace"] == dataset["namespace"] && known["name"] == dataset["name"]
		}) {
			*to = append(*to, dataset)
		}
	}
}

func (d *datasets) fields(output Lineage) object {
	fields := object{}
	for _, column := range output.Columns {
		inputFields := []object{}
		for _, feed := range column.Feeds {
			// A plugin that hides its inputs is a part of the job, and no dataset.
			if !feed.Hidden {
				_, own := d.of(feed.Node, true)
				addDatasets(&d.inputs, own)
				inputFields = append(inputFields, object{"namespace": own["namespace"], "name": own["name"], "field": feed.Column})
			}
		}
		fields[column.Name] = object{"inputFields": inputFields}
	}
	return fields
}

// OpenLineage returns a job event with the facet columnLineage.
func OpenLineage(workflow string, outputs []Lineage, targets map[string][]sdk.Target) map[string]any {
	const producer, spec = "https://github.com/weft/weft", "https://openlineage.io/spec/"
	d := &datasets{workflow, targets, []object{}, []object{}}
	for _, output := range outputs {
		for _, source := range append(slices.Clone(output.Sources), output.Node) {
			if read, _ := d.of(source, true); source != output.Node || read[0]["namespace"] != "weft" {
				addDatasets(&d.inputs, read...)
			}
		}
		written, own := d.of(output.Node, false)
		// An empty facet would replace what a catalogue knows from an earlier event.
		if fields := d.fields(output); output.Problem == "" {
			own["facets"] = object{"columnLineage": object{
				"_producer": producer, "_schemaURL": spec + "facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet", "fields": fields,
			}}
		}
		addDatasets(&d.outputs, written...)
	}
	return object{
		"eventTime": time.Now().UTC().Format(time.RFC3339), "producer": producer, "schemaURL": spec + "2-0-2/OpenLineage.json#/$defs/JobEvent",
		"job": object{"namespace": "weft", "name": workflow}, "inputs": d.inputs, "outputs": d.outputs,
	}
}
