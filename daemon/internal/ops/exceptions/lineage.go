package exceptions

import (
	"fmt"
	"strings"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk"
)

func (*exceptions) Trace(step *lineage.Step, port string) *lineage.Stage {
	in := step.RowSet()
	rows := step.Replay(step.Settings, in.Numbered(1), nil)[port]
	out := step.NewStage(fmt.Sprintf("exceptions node %q", step.Place.Node), step.Line, rows)
	l := out.RowsOf(in, 1)
	out.Links = []lineage.Link{l}
	out.Tell = func(t *lineage.Teller, c lineage.Cell) *lineage.Story {
		if port != sdk.Out && (c.Column == out.Schema().Find("_level") || c.Column == out.Schema().Find("_message")) {
			return t.Story(c, lineage.KindStep, out.What+" made it from the row's exceptions").Add(lineage.RoleRow, lineage.TellRow(in, l.Row(c.Row)))
		}
		return t.Follow(c, l)
	}
	out.Dropped = func(_ lineage.Link, row int) string {
		if port != sdk.Out {
			return "it has no warning or error, so it left by the port out"
		}
		return "it went to the port rejected, with " + strings.Join(lineage.ExceptionsOf(in.Row(row), 0), "; ")
	}
	return out
}
