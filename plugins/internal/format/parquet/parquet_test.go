package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func load(stored []byte) (string, error) { return loadAs(stored, nil) }

func loadAs(stored []byte, types map[string]table.Type) (string, error) {
	f, err := Open(input.Blob{Name: "t.parquet", SectionReader: io.NewSectionReader(bytes.NewReader(stored), 0, int64(len(stored)))}, cell.Rules{Types: types})
	if err != nil {
		return "", err
	}
	var batches []*table.Batch
	err = f.Read(context.Background(), Selection{}, func(batch *table.Batch) error {
		batches = append(batches, batch)
		return arrowio.Fits(batch, f.Schema())
	})
	return sdktest.Format(table.Concat(f.Schema(), batches...)), err
}

func written(t testing.TB, groupBytes int, batches ...*table.Batch) []byte {
	t.Helper()
	var out bytes.Buffer
	if _, err := write(t.Context(), &out, table.NewReader(batches[0].Schema(), batches...), groupBytes); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

var everyType = sdktest.Table("b:bool, n:int, d:decimal, f:float, t:text, on:date, at:timestamp, raw:bytes, j:json, none:null, l:list<list<decimal>>",
	`true, -9223372036854775808, -999999999999999999999999999999999999.99, 0.1, "é", "0001-01-01", "9999-12-31T23:59:59.999999Z", "AP8=", {"a":[1]}, null, [[1.5, null], [], null, [-2.0]]`,
	`null, null, null, null, null, null, null, null, null, null, null`,
	`false, 1, 1.50, -2, "", "2026-03-01", "1969-12-31T23:59:59.5Z", "", "x", null, []`)

func TestWhatIsWrittenReadsBack(t *testing.T) {
	for _, batches := range [][]*table.Batch{
		{everyType.Slice(0, 0)}, {everyType.Slice(0, 1), everyType.Slice(1, 2), everyType.Slice(2, 3)}, {everyType.Take(make([]int32, 9000)), everyType},
	} {
		for _, size := range []int{1, groupBytes} {
			if got, err := load(written(t, size, batches...)); err != nil || got != sdktest.Format(table.Concat(everyType.Schema(), batches...)) {
				t.Errorf("got %v\n%.900s", err, got)
			}
		}
	}
}

func TestAColumnTakesItsLargestScale(t *testing.T) {
	got, err := load(written(t, 1, sdktest.Table("d:decimal", "-7"), sdktest.Table("d:decimal", "0.00000000000000000000125")))
	if want := "d:decimal\n-7.00000000000000000000000\n0.00000000000000000000125"; err != nil || got != want {
		t.Errorf("got %v\n%s", err, got)
	}
	rows := sdktest.Table("d:decimal", "100000000000000000000", "0.00000000000000000001")
	if _, err := Write(t.Context(), io.Discard, table.NewReader(rows.Schema(), rows)); err == nil || !strings.Contains(err.Error(), "needs 21 digits before the point and 20 after") {
		t.Errorf("got %v", err)
	}
}

func TestArrowReadsWhatIsWritten(t *testing.T) {
	rows := sdktest.Table("d:decimal, l:list<text>", `-1.25, ["a", null]`, `3.5, []`)
	back, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(written(t, groupBytes, rows)), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		t.Fatal(err)
	}
	if decimals, lists := back.Column(0).Data().Chunk(0), back.Column(1).Data().Chunk(0); decimals.ValueStr(0) != "-1.25" || lists.String() != `[["a" (null)] []]` {
		t.Errorf("got %s and %s", decimals, lists)
	}
}

func TestWhatArrowWritesIsRead(t *testing.T) {
	point := arrow.StructOf(arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Int8, Nullable: true}, arrow.Field{Name: "tags", Type: arrow.ListOf(arrow.BinaryTypes.String), Nullable: true})
	for _, c := range []struct {
		typ          arrow.DataType
		values, want string
	}{
		{arrow.PrimitiveTypes.Uint32, `[4294967295]`, "v:int | 4294967295"},
		{arrow.PrimitiveTypes.Uint64, `["18446744073709551615"]`, "v:decimal | 18446744073709551615"},
		{arrow.PrimitiveTypes.Float32, `[1.1]`, "v:float | 1.1"},
		{arrow.FixedWidthTypes.Time32ms, `["09:30:00.250"]`, `v:text | "09:30:00.25"`},
		{arrow.FixedWidthTypes.Time64us, `[86400000000]`, `v:text | "24:00:00"`},
		{arrow.FixedWidthTypes.Timestamp_ms, `[-1]`, `v:timestamp | "1969-12-31T23:59:59.999Z"`},
		{arrow.FixedWidthTypes.Timestamp_ns, `[1000]`, `v:timestamp | "1970-01-01T00:00:00.000001Z"`},
		{&arrow.Decimal256Type{Precision: 76, Scale: 38}, `["-12.5"]`, "v:decimal | -12.5" + strings.Repeat("0", 35)},
		{arrow.ListOf(point), `[[{"x": 1, "tags": ["a", "b"]}, null, {"tags": []}], null]`, `v:list<json> | [{"x":1,"tags":["a","b"]},null,{"x":null,"tags":[]}] | null`},
		{arrow.MapOf(arrow.PrimitiveTypes.Int32, point), `[[{"key": 1, "value": {"x": 2}}, {"key": 2, "value": null}], []]`, `v:json | {"1":{"x":2,"tags":null},"2":null} | {}`},
	} {
		values, _, err := array.FromJSON(memory.DefaultAllocator, c.typ, strings.NewReader(c.values))
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		rows := array.NewTableFromSlice(arrow.NewSchema([]arrow.Field{{Name: "v", Type: c.typ, Nullable: true}}, nil), [][]arrow.Array{{values}})
		if err := pqarrow.WriteTable(rows, &out, 10, parquet.NewWriterProperties(), pqarrow.DefaultWriterProps()); err != nil {
			t.Fatal(err)
		}
		if got, err := load(out.Bytes()); err != nil || strings.ReplaceAll(got, "\n", " | ") != c.want {
			t.Errorf("%s gave %v\n%s", c.typ, err, got)
		}
	}
}

func TestNanosecondsAreCutOnlyWhenAsked(t *testing.T) {
	values, _, err := array.FromJSON(memory.DefaultAllocator, arrow.FixedWidthTypes.Timestamp_ns, strings.NewReader(`[0, 1500, -1, null]`))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	rows := array.NewTableFromSlice(arrow.NewSchema([]arrow.Field{{Name: "v", Type: values.DataType(), Nullable: true}}, nil), [][]arrow.Array{{values}})
	if err := pqarrow.WriteTable(rows, &out, 10, parquet.NewWriterProperties(), pqarrow.DefaultWriterProps()); err != nil {
		t.Fatal(err)
	}
	if _, err := load(out.Bytes()); err == nil || !strings.Contains(err.Error(), `row 2, column "v": the time is finer than a microsecond`) {
		t.Errorf("got %v", err)
	}
	for typ, want := range map[table.Type]string{
		table.Text:      `v:text | "1970-01-01T00:00:00Z" | "1970-01-01T00:00:00.0000015Z" | "1969-12-31T23:59:59.999999999Z" | null`,
		table.Timestamp: `v:timestamp | "1970-01-01T00:00:00Z" | "1970-01-01T00:00:00.000001Z" | "1969-12-31T23:59:59.999999Z" | null`,
	} {
		if got, err := loadAs(out.Bytes(), map[string]table.Type{"v": typ}); err != nil || strings.ReplaceAll(got, "\n", " | ") != want {
			t.Errorf("as %s: %v\n%s", typ, err, got)
		}
	}
}

func TestAFlippedBitInAPageFailsItsChecksum(t *testing.T) {
	// Texts this random and this many are stored as they are: in a dictionary first, and then in pages of their own.
	texts, random := table.NewBuilder(table.Text, 0), rand.New(rand.NewPCG(1, 2))
	for range 120_000 {
		texts.Append(table.TextValue(fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())))
	}
	rows := table.NewBatch(table.Schema{{Name: "t", Type: table.Text}}, []*table.Column{texts.Finish()}, 120_000)
	whole := written(t, 1, rows.Slice(0, 10), rows.Slice(10, rows.Len()))
	if got, err := load(whole); err != nil || got != sdktest.Format(rows) {
		t.Fatal(err)
	}
	for _, at := range []int{100, len(whole) / 10, len(whole) / 2, len(whole) * 9 / 10} {
		damaged := bytes.Clone(whole)
		damaged[at] ^= 1
		if _, err := load(damaged); err == nil || !strings.Contains(err.Error(), "does not match its checksum") {
			t.Errorf("byte %d: %v", at, err)
		}
	}
}

func TestInt96ReachesPast2262(t *testing.T) {
	// Julian day 5373484, and no nanoseconds.
	got, _ := new(leaf).fromInt96(parquet.Int96{8: 0x2c, 9: 0xfe, 10: 0x51})
	if got.String() != "9999-12-31T00:00:00Z" {
		t.Errorf("got %s", got)
	}
}

// FuzzDamage holds a damaged file to give a table or a worded failure.
func FuzzDamage(f *testing.F) {
	whole := written(f, groupBytes, everyType)
	f.Add(uint16(0), []byte("x"))
	f.Add(uint16(len(whole)-1), []byte("x"))
	f.Fuzz(func(t *testing.T, at uint16, patch []byte) {
		damaged := bytes.Clone(whole)
		copy(damaged[int(at)%len(damaged):], patch)
		_, err := load(damaged)
		if _, worded := errors.AsType[*sdk.Failure](err); err != nil && !worded {
			t.Fatal(err)
		}
	})
}
