// Package sqlquery is the sql-query node: it loads the result of a query from Postgres, MySQL or SQLite.
package sqlquery

import (
	"context"

	"github.com/weft/weft/internal/zone"
	"github.com/weft/weft/plugins/internal/database"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "sql-query", Role: sdk.Source, StateSettings: []string{"cursor"}, KnowsDatetime: true,
		Help: "Loads the result of a query from Postgres, MySQL or SQLite, in a read-only transaction.",
		Example: sdk.Example{
			Settings: "url = \"sqlite:shop.db\"\nquery = \"SELECT count(*) AS tables, :run.date AS day FROM sqlite_schema\"",
			Files:    map[string]string{"shop.db": ""}, // an empty file is a database with no tables
		},
	})
}

type settings struct {
	URL    string  `name:"url" help:"The database: postgres://…, mysql://…, or sqlite: and a path from the workflow's folder." required:"true"`
	Query  string  `help:"One statement. It binds :name to a parameter, and knows :run.date, :run.scheduledAt, :run.lastSuccessAt and :cursor." required:"true" code:"sql"`
	Cursor *cursor `help:"Reads only the rows that earlier successful runs have not, by binding :cursor near the greatest value of a column."`
}

func (s *settings) Check(info sdk.Info) []sdk.Problem {
	_, _, problems := s.prepare(info)
	return problems
}

func (s *settings) Targets(info sdk.Info) []sdk.Target {
	if address, statement, problems := s.prepare(info); len(problems) == 0 {
		return address.Targets(statement)
	}
	return nil
}

func (s *settings) prepare(info sdk.Info) (database.Address, *database.Statement, []sdk.Problem) {
	address, err := database.ParseAddress(s.URL, info)
	if err != nil {
		return address, nil, []sdk.Problem{{Message: err.Error()}}
	}
	values := database.Parameters(info)
	if s.Cursor == nil {
		statement, problems := address.Bind(s.Query, values)
		return address, statement, problems
	}
	statement, problems := address.Bind(s.Query, append(values, table.Named{Name: cursorName, Value: s.Cursor.bound(info)}))
	if len(problems) == 0 {
		problems = s.Cursor.check(statement, info.Params)
	}
	return address, statement, problems
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	address, statement, problems := s.prepare(op.Info())
	if len(problems) > 0 {
		return &sdk.Failure{Place: problems[0].Place, Code: "sql", Message: problems[0].Message}
	}
	op.Cite(sdk.Citation{Source: s.Query, Unit: "row", Number: 1})
	var out output = &stream{op: op}
	if address.IsFile() {
		clock, err := zone.ClockOf(op.Info().Timezone, op.Info().RepeatedTime)
		if err != nil {
			return err
		}
		whole := &gathered{op: op, clock: clock}
		defer whole.rows.Close()
		out = whole
	}
	if s.Cursor != nil {
		var err error
		if out, err = newTracker(op, s.Cursor, statement, address.IsFile(), out); err != nil {
			return err
		}
	}
	if err := address.Read(ctx, statement, out); err != nil {
		return err
	}
	return out.finish(ctx)
}
