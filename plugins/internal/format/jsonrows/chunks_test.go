package jsonrows

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// collected gives the table with its traits and its lines, or else the error. It also counts the rows that came as columns.
func collected(t *testing.T, text string, readSize int, asColumns bool) (_ string, inColumns int) {
	var rows sdk.Collector
	defer rows.Close()
	var lines []string
	done := 0
	file := File{Source: input.Text("t", text), Lines: true, readSize: readSize, Jumped: func(line int64) { lines = append(lines, fmt.Sprint(done, "@", line)) }}
	if asColumns {
		file.AddRows = func(batch *table.Batch, counts []int) error {
			done, inColumns = done+batch.Len(), inColumns+batch.Len()
			return rows.AddRows(batch, counts)
		}
	}
	err := file.Read(t.Context(), nil, sameName, func(row table.Record) error { done++; return rows.Add(row) })
	if err != nil {
		return err.Error(), 0
	}
	result, err := sdktest.Run(t.Context(), sdk.NodeType{Spec: sdk.Spec{Role: sdk.Source}, New: func([]byte) (sdk.Node, error) { return emitter{&rows}, nil }}, sdktest.Case{})
	if err != nil {
		return err.Error(), 0
	}
	return fmt.Sprint(sdktest.Format(result.Out()), result.Out().Schema(), lines), inColumns
}

type emitter struct{ rows *sdk.Collector }

func (e emitter) Run(ctx context.Context, op sdk.Op) error { return e.rows.Emit(ctx, op, sdk.Out) }

var someLines = []string{
	`{"id":1,"name":"Ines Costa","price":1.50,"ok":true}`, `{"id": -20, "name": "a \"b\" \u00e9", "price": 3, "tags": [1, {"a": null}]}`,
	`{"name":null,"id":1e3}`, `{"id":"pending"}`, `{"id":123456789012345678901234,"ID":0}`, `{}`, ``, "{\"id\":\n2}", `{"id":1,"id":2} `, "{\"id\":0.10}\r",
}

func TestRegularLinesBecomeColumns(t *testing.T) {
	text := strings.Repeat(strings.Join(someLines[:3], "\n")+"\n", 40)
	want, _ := collected(t, text, 0, false)
	if got, inColumns := collected(t, text, 100, true); got != want || inColumns < 100 {
		t.Errorf("%d rows came as columns, and gave\n%s\nwant\n%s", inColumns, got, want)
	}
}

func FuzzColumns(f *testing.F) {
	for _, odd := range append(someLines, `{"id":01}`, `{"id":1.}`, `{"id":{"a":1}`, `{"id":1,}`, `{"id":1}{"id":2}`, "{\"name\":\"a\tb and more\"}") {
		f.Add(someLines[0], odd, uint8(40))
	}
	f.Fuzz(func(t *testing.T, usual, odd string, size uint8) {
		text := strings.Repeat(strings.Repeat(usual+"\n", 7)+odd+"\n", 3)
		want, _ := collected(t, text, 1+int(size), false)
		if got, _ := collected(t, text, 1+int(size), true); got != want {
			t.Fatalf("as columns:\n%s\nas records:\n%s", got, want)
		}
		if whole, _ := collected(t, text, 0, false); whole != want && !strings.Contains(want, "is not closed") {
			t.Fatalf("whole:\n%s\nin chunks:\n%s", whole, want)
		}
	})
}
