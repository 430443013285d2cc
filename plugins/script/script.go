// Package script is the node that runs a user's JavaScript or TypeScript, in goja.
package script

import (
	"context"
	"fmt"

	"github.com/weft/weft/sdk"
)

// The failure codes.
const (
	codeScript      = "script"
	codeTimeout     = "timeout"
	codeMemoryLimit = "memoryLimit"
)

// Type returns the node type "script".
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "script", ReadsTables: true, RowsOptional: true,
		Help:    "Runs JavaScript or TypeScript that defines run(ctx) or row(row, ctx).",
		Example: sdk.Example{Settings: `code = "function row(row) { row.adult = row.age >= 18 }"`, Rows: `[{"name": "Ines", "age": 41}, {"name": "Jon", "age": 29}]`},
	})
}

type settings struct {
	Code        string       `code:"javascript" help:"The script itself."`
	File        string       `names:"script" help:"The script's file, .js or .ts."`
	MemoryLimit sdk.ByteSize `default:"1GiB" help:"The most memory that the script and the tables it holds may take."`
	Parallel    bool         `help:"Run row() in a runtime for each core. They share no variables."`
}

func (s *settings) place() sdk.Place {
	if s.File != "" {
		return sdk.At("file")
	}
	return sdk.At("code")
}

func (s *settings) Check(info sdk.Info) []sdk.Problem {
	if (s.Code == "") == (s.File == "") {
		return []sdk.Problem{{Place: s.place(), Message: "a script needs either code or file, and not both"}}
	}
	p, problems := s.compile(info, true)
	switch {
	case p == nil:
		return problems
	case !p.declares("run") && !p.declares("row") && !p.mayExport:
		return []sdk.Problem{{Place: s.place(), Message: noEntryPoint}}
	case s.Parallel && p.declares("run"):
		return []sdk.Problem{{Place: sdk.At("parallel"), Message: "only a script that defines row() can run in parallel"}}
	case !p.declares("run") && p.declares("row") && !info.HasRows:
		hint := "give it a wire, or define run(ctx) instead"
		if len(info.Wires) > 1 {
			hint = fmt.Sprintf("build its rows with merge = 'appendRows(inputs().prop(%q))', stack the wires in a union node first, or define run(ctx) instead", info.Wires[0].Handle)
		}
		return []sdk.Problem{{Place: s.place(), Message: "row() would never be called, since this node starts with no rows", Hint: hint}}
	}
	return nil
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	p, problems := s.compile(op.Info(), false)
	if p == nil {
		return &sdk.Failure{Place: problems[0].Place, Code: codeScript, Message: problems[0].Message}
	}
	if !p.mentions("tables") {
		op.ReleaseTables()
	}
	j := &job{ctx: ctx, op: op, program: p, parallel: s.Parallel, memory: newMemoryWatch(s.MemoryLimit)}
	return j.guard(j.run)
}
