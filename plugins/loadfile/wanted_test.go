package loadfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/plugins/loadfile"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// writeGroups writes three row groups of two rows each. The column n counts them, and long is n times 10¹⁶.
func writeGroups(t *testing.T, path string, longType schema.LogicalType) {
	leaf := func(name string, logical schema.LogicalType) schema.Node {
		return schema.Must(schema.NewPrimitiveNodeLogical(name, parquet.Repetitions.Required, logical, parquet.Types.Int64, -1, -1))
	}
	out, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	w := file.NewParquetWriter(out, schema.MustGroup(schema.NewGroupNode("rows", parquet.Repetitions.Required, schema.FieldList{leaf("n", nil), leaf("long", longType)}, -1)))
	for group := range int64(3) {
		rows, unopened := w.AppendRowGroupChecked()
		if unopened != nil {
			t.Fatal(unopened)
		}
		for _, factor := range []int64{1, 1e16 + 1} {
			cells, _ := rows.NextColumn()
			_, written := cells.(*file.Int64ColumnChunkWriter).WriteBatch([]int64{(2*group + 1) * factor, (2*group + 2) * factor}, nil, nil)
			err = errors.Join(err, written)
		}
		err = errors.Join(err, rows.Close())
	}
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyWhatIsWantedIsRead(t *testing.T) {
	dir := t.TempDir()
	writeGroups(t, filepath.Join(dir, "t.parquet"), nil)
	writeGroups(t, filepath.Join(dir, "nanos.parquet"), schema.NewTimestampLogicalType(true, schema.TimeUnitNanos))
	for name, text := range map[string]string{
		"t.csv": "n,long,short,word,none\n1,10000000000000001,2,x,\n", "t.jsonl": `{"n": 1, "word": "x", "none": ""}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	where := func(comparison string, value table.Value) sdk.Wanted {
		return sdk.Wanted{Only: true, Names: []string{"N"}, Filters: []sdk.Filter{{Column: "n", Comparison: comparison, Value: value}}}
	}
	widened := sdk.Wanted{Only: true, Names: []string{"n"}, Widened: true}
	for _, c := range []struct {
		settings string
		info     sdk.Info
		want     string
		omitted  int64
	}{
		{`"t.parquet"`, sdk.Info{Wanted: where(">", table.IntValue(4))}, "n:int, long:null|5, null|6, null", 4},
		{`"t.parquet"`, sdk.Info{Wanted: where("==", table.DecimalValue(table.NewDec(30, 1)))}, "n:int, long:null|3, null", 5},
		{`"t.parquet"`, sdk.Info{Wanted: where("<=", table.FloatValue(3))}, "n:int, long:null|1, null|2, null|3, null|4, null", 2},
		{`"t.parquet"`, sdk.Info{Wanted: where("==", table.TextValue("3"))}, "n:int, long:null|1, null", 0},
		{`"t.parquet"`, sdk.Info{Wanted: widened}, "n:int, long:int|", 0},
		{`"t.parquet"`, sdk.Info{Wanted: where(">", table.IntValue(4)), Shape: table.Schema{{Name: "long", Type: table.Date}}}, "n:int, long:int|", 0},
		{`"nanos.parquet"`, sdk.Info{Wanted: where(">", table.IntValue(9))}, "finer than a microsecond", 0},
		{`"t.csv"`, sdk.Info{Wanted: sdk.Only("n")}, "n:int, long:null, short:null, word:null, none:null|", 0},
		{`"t.csv"`, sdk.Info{Wanted: widened}, "n:int, long:int, short:null, word:null, none:null|", 0},
		{`"t.csv", "types": {"word": "int"}`, sdk.Info{Wanted: sdk.Only("n")}, `"x"`, 0},
		{`"t.jsonl"`, sdk.Info{Wanted: sdk.Only("n")}, "n:int, word:null, none:text|", 0},
	} {
		c.info.Dir = dir
		result, err := sdktest.Run(t.Context(), loadfile.Type(), sdktest.Case{Settings: `{"path": ` + c.settings + "}", Info: c.info})
		got := strings.ReplaceAll(sdktest.Format(result.Out()), "\n", "|")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || result.Omitted != c.omitted {
			t.Errorf("%s, %+v:\ngot %s with %d left out, want %s with %d", c.settings, c.info.Wanted, got, result.Omitted, c.want, c.omitted)
		}
	}
}
