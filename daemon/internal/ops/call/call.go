// Package call is the node type "workflow", which runs another file. The loader puts that file's nodes in the caller's
// graph, and the engine makes the runs for each row, so all that is left for the node itself is to hand the result on.
package call

import (
	"context"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/ops/passthrough"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Name is the type's.
const Name = "workflow"

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[Settings](sdk.Spec{
		Type: Name, RowsOptional: true, Describes: true,
		Help: "Runs another workflow file. Its rows arrive at that file's trigger node, and it gives those of the file's output.",
	})
}

// Settings say which file is run, and how.
type Settings struct {
	File        string       `required:"true" help:"The workflow file to run, from this one's folder."`
	Params      table.Record `help:"Values in place of the defaults of its parameters."`
	Per         string       `default:"table" enum:"table,row" help:"row runs it once for each row, with the columns that name parameters as those parameters."`
	Concurrency int          `min:"1" help:"How many rows' runs go at once. The default is 1, or 100 with spread."`
	Spread      bool         `help:"Under the daemon, makes each row's run a run of its own, which any daemon may take. The node then gives a row for each run."`
}

// Check refuses what means nothing for a whole table.
func (s *Settings) Check(sdk.Info) (problems []sdk.Problem) {
	for name, isSet := range map[string]bool{"concurrency": s.Concurrency > 0, "spread": s.Spread} {
		if isSet && s.Per != "row" {
			problems = append(problems, sdk.Problem{Place: sdk.At(name), Message: name + ` means nothing without per = "row"`})
		}
	}
	return problems
}

// Needs implements [sdk.Needer].
func (s *Settings) Needs(info sdk.Info) sdk.Needs {
	if s.Per == "row" {
		return sdk.Needs{}
	}
	return sdk.Needs{Rows: info.Wanted}
}

// Trace implements [lineage.Tracer].
func (*Settings) Trace(step *lineage.Step, _ string) *lineage.Stage { return step.RowSet() }

// Run hands on the rows of the file's output.
func (*Settings) Run(ctx context.Context, op sdk.Op) error { return passthrough.Run(ctx, op) }

// GivesRows tells the loader that the other file may load rows of its own.
func (*Settings) GivesRows(sdk.Info) bool { return true }
