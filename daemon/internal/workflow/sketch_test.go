package workflow

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/sdk"
)

var passOn = []sdk.NodeType{{
	Spec: sdk.Spec{Type: "pass", Role: sdk.Source, Settings: []setting.Setting{{Name: "tests", Kind: setting.List, Elem: &setting.Setting{Kind: setting.Text, Code: "expression"}}}},
	New:  func([]byte) (sdk.Node, error) { return nil, nil },
}}

const unfinished = `[nodes.a]
type = "pass"

[nodes.b]
type = "pass"
from = ["a", "z"]
tests = ["1", "concat(\"é\", nope())"]
extra = 1
`

func TestARemarkPointsIntoItsValue(t *testing.T) {
	var got string
	for _, r := range Remarks("w.toml", unfinished, NewOptions(passOn)) {
		got += fmt.Sprintf("%d:%d %v %d-%d\n", r.Line, r.Column, r.Path, r.From, r.To)
	}
	if got != "6:15 [nodes b from 1] 0-1\n7:30 [nodes b tests 1] 12-16\n8:1 [nodes b extra] 0-0\n" {
		t.Error(got)
	}
}

func TestAMistakeElsewhereDoesNotStopOneNode(t *testing.T) {
	options := NewOptions(passOn)
	for only, loads := range map[string]bool{"a": true, "b": false, "absent": false} {
		options.Only = only
		if w, findings := Load("w.toml", []byte(unfinished), options); (w != nil) != loads {
			t.Error(only, findings)
		}
	}
}
