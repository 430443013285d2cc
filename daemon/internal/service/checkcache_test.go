package service

import (
	"context"
	"testing"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

var checksMade int

type counted struct{ Wrong bool }

func (*counted) Run(context.Context, sdk.Op) error { return nil }

func (c *counted) Check(sdk.Info) []sdk.Problem {
	checksMade++
	if c.Wrong {
		return []sdk.Problem{{Message: "wrong"}}
	}
	return nil
}

func TestOnlyWhatHasChangedOrFailedIsCheckedAgain(t *testing.T) {
	var p checkCache
	types := []sdk.NodeType{sdk.Define[counted](sdk.Spec{Type: "counted", Role: sdk.Source})}
	for _, step := range []struct {
		more            string
		checks, remarks int
	}{{"", 1, 0}, {"position = [1, 2]", 0, 0}, {"wrong = true", 1, 1}, {"wrong = true", 1, 1}, {"[params]\nn = 1", 1, 0}} {
		checksMade = 0
		remarks := workflow.Remarks("w.toml", "[nodes.a]\ntype = 'counted'\n"+step.more, workflow.NewOptions(p.wrap(types)))
		if checksMade != step.checks || len(remarks) != step.remarks {
			t.Error(step, checksMade, remarks)
		}
	}
}
