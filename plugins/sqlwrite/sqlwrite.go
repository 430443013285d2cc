// Package sqlwrite is the sql-write node: it appends to, replaces, upserts or keeps the history of a table of Postgres,
// MySQL or SQLite in one transaction.
package sqlwrite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/plugins/internal/database"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "sql-write", Role: sdk.Sink, Rehearses: true, Transacts: true,
		Help:    "Writes the rows to a table of Postgres, MySQL or SQLite in one transaction. A value that would be rounded or cut fails it.",
		Example: sdk.Example{Settings: "url = \"sqlite:shop.db\"\ntable = \"people\"\nmode = \"replace\"\ncreate = true"},
	})
}

type settings struct {
	URL    string   `name:"url" help:"The database: postgres://…, mysql://…, or sqlite: and a path from the workflow's folder." required:"true"`
	Table  string   `help:"The table's exact name, without quotes." required:"true"`
	Schema string   `help:"The table's schema, or in MySQL its database, if that is not the connection's own."`
	Mode   string   `help:"Whether to add the rows, put them in place of all others, update those whose keys match and add the rest, or keep each version of a key." enum:"append,replace,upsert,history" default:"append"`
	Keys   []string `help:"The columns that tell rows apart. An upsert and a history need them. A null, empty or repeated key is an error."`
	Create bool     `help:"Make the table if it is missing, with the keys as its primary key. Add and widen columns as the rows need."`

	OnMissing  string `help:"What becomes of a stored key that the rows lack: an upsert can delete it, and a history close it." enum:"keep,delete,close" default:"keep"`
	OnNull     string `help:"Whether a null in an upsert or a history overwrites the stored value, or keeps it." enum:"overwrite,keep" default:"overwrite"`
	AllowEmpty bool   `help:"Let a replace or onMissing take every row away when there are none to write. By default that fails."`
}

func (s *settings) Check(info sdk.Info) (problems []sdk.Problem) {
	if _, err := database.ParseAddress(s.URL, info); err != nil {
		problems = append(problems, sdk.Problem{Message: err.Error()})
	}
	if s.Table == "" || strings.ContainsRune(s.Table+s.Schema, 0) {
		problems = append(problems, sdk.Problem{Place: sdk.At("table"), Message: "table names no table"})
	}
	merges := s.Mode == database.Upsert || s.Mode == database.History
	if merges && len(s.Keys) == 0 {
		problems = append(problems, sdk.Problem{Place: sdk.At("mode"), Message: "the mode " + s.Mode + " needs keys", Hint: `give some, such as keys = ["id"]`})
	}
	if mode := map[string]string{"delete": database.Upsert, "close": database.History}[s.OnMissing]; mode != "" && mode != s.Mode {
		problems = append(problems, sdk.Problem{Place: sdk.At("onMissing"), Message: fmt.Sprintf("onMissing = %q needs mode = %q", s.OnMissing, mode)})
	}
	if s.OnNull == "keep" && !merges {
		problems = append(problems, sdk.Problem{Place: sdk.At("onNull"), Message: `onNull = "keep" needs the mode upsert or history`})
	}
	return problems
}

func (s *settings) Targets(info sdk.Info) []sdk.Target {
	if address, err := database.ParseAddress(s.URL, info); err == nil {
		target := address.Target(database.Target{Schema: s.Schema, Table: s.Table}, sdk.Changes)
		target.Keys = strings.Join(s.Keys, "\n")
		return []sdk.Target{target}
	}
	return nil
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	// A rehearsal may have no secret, and so no address.
	if problems := s.Check(op.Info()); len(problems) > 0 && !op.Info().Rehearsing {
		return &sdk.Failure{Place: problems[0].Place, Code: "sql", Message: problems[0].Message}
	}
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(rows.Schema(), func(field table.Field) bool { return strings.ContainsRune(field.Name, 0) }) {
		return sdk.Failf("columns", "a column's name has the character U+0000")
	}
	keys, err := newKeyCheck(rows.Schema(), s.Keys)
	if err == nil && s.Mode == database.History {
		err = database.CheckHistory(rows.Schema())
	}
	if err != nil {
		return err
	}
	// No lock is taken until nothing in the run is left to wait for, so no workflow can deadlock on one.
	staged := new(sdk.Spool)
	defer staged.Close()
	err = table.Each(rows, func(batch *table.Batch) error {
		if err := keys.add(batch, staged.Len()); err != nil {
			return err
		}
		return staged.Write(batch)
	})
	if err != nil {
		return err
	}
	if len(rows.Schema()) == 0 && staged.Len() > 0 {
		return sdk.Failf("columns", "the rows have no columns")
	}
	if op.Info().Rehearsing {
		return nil
	}
	address, err := database.ParseAddress(s.URL, op.Info())
	if err != nil {
		return err
	}
	// An append can still be tried again until its commit, so it owns up to its effect only then.
	if err := op.Permit(ctx, sdk.Repeatable); err != nil {
		return err
	}
	effect := sdk.Repeatable
	if s.Mode == database.Append {
		effect = sdk.Unrepeatable
	}
	target := database.Target{Schema: s.Schema, Table: s.Table}
	err = address.Write(ctx, &database.Load{
		Target: target, Mode: s.Mode, Create: s.Create, AllowEmpty: s.AllowEmpty, Rows: stagedRows{staged, rows.Schema()}, Keys: keys.columns,
		EndsMissing: s.OnMissing != "keep", KeepsOnNull: s.OnNull == "keep", At: op.Info().Run.ScheduledAt, Log: op.Log(),
		Permit: func() error { return op.Permit(ctx, effect) },
	})
	if err != nil {
		return err
	}
	return sdk.WriteReceipt(op, staged.Len(), target.String())
}

type stagedRows struct {
	*sdk.Spool
	schema table.Schema
}

func (s stagedRows) Schema() table.Schema { return s.schema }
