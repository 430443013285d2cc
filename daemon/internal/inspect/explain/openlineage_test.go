package explain_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/sdk"
)

func TestOpenLineageHasEverySourceAndClaimsOnlyWhatIsKnown(t *testing.T) {
	event := explain.OpenLineage("flow", []explain.Lineage{
		{Node: "out", Sources: []string{"allowed", "trades"}, Columns: []explain.ColumnLineage{
			{Name: "units", Feeds: []explain.Feed{{Node: "trades", Column: "qty"}}},
			{Name: "flag", Feeds: []explain.Feed{{Node: "script", Column: "flag", Hidden: true}}},
		}},
		{Node: "broken", Problem: "it failed"},
	}, map[string][]sdk.Target{
		"trades": {{Namespace: "s3://in", Name: "trades/2026-*.csv", Access: sdk.Reads, IsGlob: true}},
		"out":    {{Namespace: "postgres://db:5432", Name: "shop.public.units", Access: sdk.Changes}},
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
		"inputs": [{"namespace": "weft", "name": "flow.allowed"}, {"namespace": "s3://in", "name": "trades"}],
		"outputs": [
			{"namespace": "postgres://db:5432", "name": "shop.public.units", "facets": {"columnLineage": {
				"_producer": "https://github.com/weft/weft",
				"_schemaURL": "https://openlineage.io/spec/facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet",
				"fields": {"units": {"inputFields": [{"namespace": "s3://in", "name": "trades", "field": "qty"}]}, "flag": {"inputFields": []}}
			}}},
			{"namespace": "weft", "name": "flow.broken"}
		]
	}`), &want))
	if got := string(must(json.Marshal(event))); got != string(must(json.Marshal(want))) {
		t.Error(got)
	}
}
