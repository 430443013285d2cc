package sqlquery

import (
	"context"
	"fmt"
	"math"

	"github.com/weft/weft/plugins/internal/database"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const cursorName = "cursor"

type cursor struct {
	Column string      `help:"The column of the result. It holds numbers, dates, timestamps or text." required:"true"`
	Start  table.Value `help:"The value of :cursor until a run has read a row." required:"true"`
}

func (c *cursor) check(statement *database.Statement, params table.Record) []sdk.Problem {
	switch _, taken := params.Get(cursorName); {
	case taken:
		return []sdk.Problem{{Place: sdk.At("cursor"), Message: `a parameter is also named "cursor"`, Hint: "rename the parameter"}}
	case !isOrdered(c.Start.Type()):
		return []sdk.Problem{{Place: sdk.At("cursor", "start"), Message: "start must be a number, a date, a timestamp or a text"}}
	case !statement.Uses(cursorName):
		return []sdk.Problem{{Place: sdk.At("cursor"), Message: "the query does not use :cursor", Hint: "add WHERE " + c.Column + " > :cursor"}}
	}
	return nil
}

// saved returns null if there is no position yet. The state is named for its column, so a new column starts afresh.
func (c *cursor) saved(state table.Record) table.Value {
	v, _ := state.Get(c.Column)
	return v
}

func (c *cursor) position(state table.Record) table.Value {
	if v := c.saved(state); !v.IsNull() {
		return v
	}
	return c.Start
}

func isMoment(typ table.Type) bool  { return typ == table.Date || typ == table.Timestamp }
func isOrdered(typ table.Type) bool { return typ.IsNumber() || isMoment(typ) || typ == table.Text }

// isAfter is false for values that cannot be compared.
func isAfter(a, b table.Value) bool {
	switch x, y := a.Type(), b.Type(); {
	case x.IsNumber() && y.IsNumber() && (x == table.Float || y == table.Float):
		return a.Float() > b.Float()
	case x.IsNumber() && y.IsNumber():
		return a.Decimal().Compare(b.Decimal()) > 0
	case isMoment(x) && isMoment(y):
		return a.Time().After(b.Time())
	default:
		return x == table.Text && y == table.Text && a.Text() > b.Text()
	}
}

// tracker finds the cursor's next position in the rows that pass.
type tracker struct {
	output
	op       sdk.Op
	cursor   *cursor
	at       int
	greatest table.Value
}

func (t *tracker) Columns(schema table.Schema) (err error) {
	if t.at, err = schema.Lookup(t.cursor.Column); err != nil {
		return &sdk.Failure{Place: sdk.At("cursor", "column"), Code: "columns", Message: "the query's result has " + err.Error()}
	}
	return t.output.Columns(schema)
}

func (t *tracker) Row(values []table.Value) error {
	switch v := values[t.at]; {
	case v.IsNull():
	case !isOrdered(v.Type()), v.Type() == table.Float && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		message := fmt.Sprintf("column %q has the %s %.40s, which cannot be a cursor", t.cursor.Column, v.Type(), v)
		return &sdk.Failure{Place: sdk.At("cursor", "column"), Code: "badInput", Message: message}
	case t.greatest.IsNull() || isAfter(v, t.greatest):
		t.greatest = v
	}
	return t.output.Row(values)
}

func (t *tracker) finish(ctx context.Context) error {
	// A query that looks back from the cursor must not move it back.
	if err := t.output.finish(ctx); err != nil || t.greatest.IsNull() || isAfter(t.cursor.position(t.op.Info().State), t.greatest) {
		return err
	}
	return t.op.SaveState(table.Record{{Name: t.cursor.Column, Value: t.greatest}})
}
