package sdk_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

type rowNode func(*sdk.Row) error

func (do rowNode) Run(ctx context.Context, op sdk.Op) error {
	return sdk.EachRow(ctx, op, table.Schema{{Name: "N", Type: table.Decimal}, {Name: "twice", Type: table.Int}}, do)
}

func eachRow(t *testing.T, rows *table.Batch, batchRows int, do rowNode) (sdktest.Result, error) {
	return sdktest.Run(t.Context(), sdk.NodeType{New: func([]byte) (sdk.Node, error) { return do, nil }}, sdktest.Case{Rows: rows, BatchRows: batchRows})
}

func TestEachRowKeepsWhatRidesBesideTheData(t *testing.T) {
	red, rows := &table.Style{Color: "red"}, sdktest.Table("n:text", `"1"`, `"2"`, `"3"`, `null`)
	rows = rows.WithColumns(rows.Schema(), []*table.Column{rows.Column(0).WithStyles([]*table.Style{nil, nil, red, nil})}).
		WithOrigins([]table.Origin{{Row: 1}, {Row: 2}, {Row: 3}, {Row: 4}}).
		WithExceptions([][]table.Exception{nil, nil, {{Message: "earlier"}}, nil})
	for _, batchRows := range []int{1, 3, 0} {
		result, err := eachRow(t, rows, batchRows, func(row *sdk.Row) error {
			switch n := row.GetAs("n", table.Int); n.Int() {
			case 2:
				row.Drop()
			case 3:
				row.Set("n", table.DecimalValue(table.NewDec(350, 2)))
				row.Raise(table.Warning, "later")
				fallthrough
			case 1:
				row.Set("twice", table.IntValue(2*n.Int()))
			}
			return nil
		})
		out := result.Out()
		if want := sdktest.Table("n:decimal, twice:int", "1, 2", "3.50, 6", "null, null"); err != nil || sdktest.Format(out) != sdktest.Format(want) {
			t.Fatal(sdktest.Format(out), err)
		}
		if got := fmt.Sprint(out.Column(0).Style(1) == red, out.Origins(), out.Exceptions()); got != "true [{0 1} {0 3} {0 4}] [[] [{0 info earlier} {1 warning later}] []]" {
			t.Error(got)
		}
	}
}

func TestAMistakeInARowFailsTheNode(t *testing.T) {
	for want, do := range map[string]func(*sdk.Row){
		`did you mean "note"`:      func(row *sdk.Row) { row.Get("nots") },
		`row 2: column "note"`:     func(row *sdk.Row) { row.GetAs("note", table.Int) },
		`row 2: column "twice"`:    func(row *sdk.Row) { row.Set("twice", row.Get("note")) },
		"had not given to EachRow": func(row *sdk.Row) { row.Set("other", table.Value{}) },
	} {
		_, err := eachRow(t, sdktest.Table("note:text", `"1"`, `"x"`), 1, func(row *sdk.Row) error { do(row); return nil })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
}
