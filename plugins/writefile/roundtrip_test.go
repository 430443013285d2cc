package writefile

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/plugins/loadfile"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func randomText(r *rand.Rand) string {
	pieces := []string{"a", "é", "😀", " ", ",", ";", "|", "\t", `"`, `""`, "\n", "\r", "\r\n", `\`, "=", "\x01", "a longer run of plain words"}
	var text strings.Builder
	for range r.IntN(6) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func randomValue(r *rand.Rand, typ table.Type) table.Value {
	whole := int64(r.Uint64()) >> r.IntN(64)
	instant := time.UnixMicro(r.Int64N(9e15) - 2e15).UTC()
	switch typ {
	case table.Bool:
		return table.BoolValue(whole%2 == 0)
	case table.Int:
		return table.IntValue(whole)
	case table.Decimal:
		if wide, ok := table.ParseDec(fmt.Sprintf("%d.%d", whole, r.Int64())); ok && r.IntN(20) == 0 {
			return table.DecimalValue(wide)
		}
		return table.DecimalValue(table.NewDec(whole, 1+r.IntN(20)))
	case table.Float:
		return table.FloatValue(r.NormFloat64() * math.Pow10(r.IntN(120)-60))
	case table.Date:
		return table.DateValue(instant)
	case table.Timestamp:
		return table.TimestampValue(instant)
	default:
		return table.TextValue(randomText(r))
	}
}

// randomTable has nulls anywhere but where CSV has no way to write them: across a whole row of several columns.
// The types are those that the format cannot tell by itself.
func randomTable(r *rand.Rand, isJSON bool) (rows *table.Batch, types map[string]string) {
	count, types := 1+r.IntN(30), map[string]string{}
	schema, columns := make(table.Schema, 1+r.IntN(4)), []*table.Column{}
	for c := range schema {
		typ := table.Bool + table.Type(r.IntN(int(table.Timestamp)))
		schema[c] = (table.Field{Name: fmt.Sprint(randomText(r), c), Type: typ})
		if typ == table.Float || (isJSON && typ >= table.Date) {
			types[schema[c].Name] = typ.String()
		}
		cells, sure := table.NewBuilder(typ, count), r.IntN(count)
		for row := range count {
			needed := !isJSON && len(schema) > 1 && row%len(schema) == c
			if row == sure || needed || r.IntN(3) > 0 {
				cells.Append(randomValue(r, typ))
			} else {
				cells.Append(table.Value{})
			}
		}
		columns = append(columns, cells.Finish())
	}
	return table.NewBatch(schema, columns, count), types
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	info := sdk.Info{Dir: t.TempDir()}
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 0))
		path := []string{"t.csv", "t.csv", "t.tsv", "t.json", "t.jsonl"}[seed%5] + []string{"", "", ".gz", ".zst"}[seed%4]
		rows, types := randomTable(r, strings.Contains(path, "json"))
		write := sdktest.Case{Settings: `{"path": "` + path + `", "spreadsheetSafe": false}`, Rows: rows, Info: info, BatchRows: r.IntN(4)}
		if _, err := sdktest.Run(t.Context(), Type(), write); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		reading := map[string]any{"path": path, "types": types}
		if !strings.Contains(path, "json") {
			reading["header"] = true // a name may be a number
		}
		settings, _ := json.Marshal(reading)
		back, err := sdktest.Run(t.Context(), loadfile.Type(), sdktest.Case{Settings: string(settings), Info: info})
		if got, want := sdktest.Format(back.Out()), sdktest.Format(rows); err != nil || got != want {
			t.Fatalf("seed %d, %s: %v\ngot\n%s\nwant\n%s", seed, path, err, got, want)
		}
	}
}
