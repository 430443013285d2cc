package explain_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/explain"
)

func TestOpenLineageHasEverySourceAndClaimsOnlyWhatIsKnown(t *testing.T) {
	event := explain.OpenLineage("flow", []explain.Lineage{
		{Node: "out", Sources: []string{"allowed", "trades"}, Columns: []explain.ColumnLineage{
			{Name: "units", Feeds: []explain.Feed{{Node: "trades", Column: "qty"}}},
			{Name: "flag", Feeds: []explain.Feed{{Node: "script", Column: "flag", Hidden: true}}},
		}},
		{Node: "broken", Problem: "it failed"},
	})
	if _, err := time.Parse(time.RFC3339, event["eventTime"].(string)); err != nil {
		t.Error(err)
	}
	delete(event, "eventTime")
	var want any
	must(0, json.Unmarshal([]byte(`{
		"producer": "https://github.com/weft/weft",
		"schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/JobEvent",
		"job": {"namespace": "weft", "name": "flow"},
		"inputs": [{"namespace": "weft", "name": "flow.allowed"}, {"namespace": "weft", "name": "flow.trades"}],
		"outputs": [
			{"namespace": "weft", "name": "flow.out", "facets": {"columnLineage": {
				"_producer": "https://github.com/weft/weft",
				"_schemaURL": "https://openlineage.io/spec/facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet",
				"fields": {"units": {"inputFields": [{"namespace": "weft", "name": "flow.trades", "field": "qty"}]}, "flag": {"inputFields": []}}
			}}},
			{"namespace": "weft", "name": "flow.broken"}
		]
	}`), &want))
	if got := string(must(json.Marshal(event))); got != string(must(json.Marshal(want))) {
		t.Error(got)
	}
}
