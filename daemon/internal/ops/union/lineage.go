package union

import (
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func (u *union) Trace(step *lineage.Step, _ string) *lineage.Stage {
	var inputs []*lineage.Stage
	var names []string
	numbered := map[string]table.Reader{}
	for _, wire := range stackedWires(step.Place) {
		if !wire.Skipped {
			inputs, names = append(inputs, step.Named(wire.Handle)), append(names, wire.Node)
			numbered[wire.Handle] = inputs[len(inputs)-1].Numbered(uint32(len(inputs)))
		}
	}
	rows := step.Replay(step.Settings, nil, numbered)[sdk.Out]
	out := step.NewStage(fmt.Sprintf("union %q", step.Place.Node), step.Line, rows).Stacks(inputs, names)
	for i, from := range inputs {
		renamed := slices.Clone(from.Schema())
		for old, name := range u.ColumnRenames[names[i]] {
			if at := from.Schema().Find(old); at >= 0 {
				renamed[at].Name = name
			}
		}
		out.Links[i].Columns = lineage.ColumnsFrom(out.Schema(), renamed)
	}
	return out
}
