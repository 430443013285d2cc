// Package sqlexec is the sql-exec node: it runs statements on Postgres, MySQL or SQLite in one transaction.
package sqlexec

import (
	"context"

	"github.com/weft/weft/plugins/internal/database"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "sql-exec", Role: sdk.Sink, Transacts: true, ReadsTables: true, RowsOptional: true,
		Help: "Runs statements on Postgres, MySQL or SQLite in one transaction, once its wires have ended clean.",
		Example: sdk.Example{
			Settings: "url = \"sqlite:shop.db\"\nstatements = \"CREATE TABLE IF NOT EXISTS loads (day); INSERT INTO loads VALUES (:run.date)\"",
			Files:    map[string]string{"shop.db": ""}, // an empty file is a database with no tables
		},
	})
}

type settings struct {
	URL        string     `name:"url" help:"The database: postgres://…, mysql://…, or sqlite: and a path from the workflow's folder." required:"true"`
	Statements statements `help:"Statements with semicolons between them, or a list of them. They bind :name as a query does." required:"true" code:"sql"`
	Repeatable bool       `help:"Says that running them twice does no harm, so that they may be tried again after their commit has begun."`
}

// statements is a list, or one text.
type statements []string

func (s *statements) UnmarshalText(text []byte) error {
	*s = statements{string(text)}
	return nil
}

func (s *settings) Check(info sdk.Info) []sdk.Problem {
	_, _, problems := s.prepare(info)
	return problems
}

func (s *settings) Targets(info sdk.Info) (targets []sdk.Target) {
	address, script, _ := s.prepare(info)
	for _, statement := range script.Statements {
		for _, target := range address.Targets(statement) {
			target.Hides = true
			targets = append(targets, target)
		}
	}
	return targets
}

func (s *settings) prepare(info sdk.Info) (database.Address, database.Script, []sdk.Problem) {
	address, err := database.ParseAddress(s.URL, info)
	if err != nil {
		return address, database.Script{}, []sdk.Problem{{Message: err.Error()}}
	}
	script, problems := address.BindScript(s.Statements, database.Parameters(info))
	if len(s.Statements) == 0 {
		problems = []sdk.Problem{{Place: sdk.At("statements"), Message: "there is no statement here"}}
	}
	return address, script, problems
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	address, script, problems := s.prepare(op.Info())
	if len(problems) > 0 {
		return &sdk.Failure{Place: problems[0].Place, Code: "sql", Message: problems[0].Message}
	}
	if err := awaitWires(ctx, op); err != nil {
		return err
	}
	// No lock is taken until nothing in the run is left to wait for, so no workflow can deadlock on one.
	if err := op.Permit(ctx, sdk.Repeatable); err != nil {
		return err
	}
	effect := sdk.Unrepeatable
	if s.Repeatable {
		effect = sdk.Repeatable
	}
	script.Permit = func() error { return op.Permit(ctx, effect) }
	changed, err := address.Execute(ctx, script)
	if err != nil {
		return err
	}
	return sdk.WriteReceipt(op, changed, address.String())
}

// awaitWires reads every wire, since a permit depends only on those that have been opened.
func awaitWires(ctx context.Context, op sdk.Op) error {
	drain := func(rows table.Reader, err error) error {
		if err != nil {
			return err
		}
		return table.Each(rows, func(*table.Batch) error { return nil })
	}
	err := drain(op.Rows(ctx))
	for _, handle := range op.Info().Handles() {
		if err == nil && handle != op.Info().RowsHandle {
			err = drain(op.Table(ctx, handle))
		}
	}
	return err
}
