package arrowio_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func everyType() *table.Batch {
	three := sdktest.Table("n:null, b:bool, i:int, d:decimal, wide:decimal, f:float, t:text, day:date, at:timestamp, y:bytes, j:json, l:list<list<decimal>>",
		`null, true, -9223372036854775808, 1.50, -1234567890123456789012345678.9012345678, 0.1, "é", "1969-12-31", "2026-03-01T09:30:00.000001Z", "AAE=", {"a":[1]}, [[1.0,null],null,[]]`,
		`null, null, null, null, null, null, null, null, null, null, null, null`,
		`null, false, 7, -0.001, 1, 1e300, "", "9999-12-31", "1900-01-01T00:00:00Z", "", "x", [[2]]`)
	return three.Take([]int32{0, 1, 2, 2, 1, 0, 0, 0, 1, 2, 0})
}

func encoded(t testing.TB, batch *table.Batch) *bytes.Buffer {
	var frames bytes.Buffer
	if _, err := arrowio.Write(&frames, batch); err != nil {
		t.Fatal(err)
	}
	return &frames
}

func roundTrip(t *testing.T, batch *table.Batch) *table.Batch {
	back, err := arrowio.Read(encoded(t, batch), batch.Schema())
	if err != nil {
		t.Fatal(err)
	}
	return back
}

func TestEverySliceOfEveryTypeComesBack(t *testing.T) {
	whole, lender := everyType(), new(arena.Arena)
	for start := range whole.Len() {
		for end := start; end <= whole.Len(); end++ {
			part := whole.Slice(start, end)
			if got, want := sdktest.Format(roundTrip(t, part)), sdktest.Format(part); got != want {
				t.Fatalf("rows %d to %d:\n%s\nwant\n%s", start, end, got, want)
			}
			lender.Reset()
			if lent, err := arrowio.ReadIn(lender, encoded(t, part), part.Schema()); err != nil || sdktest.Format(lent) != sdktest.Format(part) {
				t.Fatalf("rows %d to %d differ in memory that was used before: %v", start, end, err)
			}
		}
	}
}

func TestRowsWithoutColumnsKeepTheirCount(t *testing.T) {
	if got := roundTrip(t, table.NewBatch(nil, nil, 5)).Len(); got != 5 {
		t.Fatalf("%d rows", got)
	}
}

func TestAGroupPastArrowsOwnLimitComesBack(t *testing.T) {
	const cells, cellBytes = 2_000_000, 160
	offsets := make([]int32, cells+1)
	for i := range offsets {
		offsets[i] = int32(i * cellBytes)
	}
	texts := table.NewTexts(table.Text, offsets, make([]byte, cells*cellBytes), nil)
	group := table.NewLists([]int32{0, cells}, texts, nil)
	if got := roundTrip(t, table.NewBatch(table.Schema{{Name: "l", Type: group.Type()}}, []*table.Column{group}, 1)); got.Column(0).Elems().Len() != cells {
		t.Errorf("%d cells", got.Column(0).Elems().Len())
	}

	var frames bytes.Buffer
	rows := table.NewBatch(table.Schema{{Name: "t", Type: table.Text}}, []*table.Column{texts}, cells).Slice(0, cells/4)
	if err := arrowio.Send(&frames, rows); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if half, err := arrowio.Read(&frames, rows.Schema()); err != nil || half.Len() != rows.Len()/2 {
			t.Fatalf("a large batch was not sent in halves: %v", err)
		}
	}
}

func TestColumnsOfNullsTakeNoRoomUnlessTheReaderNeedsThem(t *testing.T) {
	full := everyType()
	var schema table.Schema
	var columns []*table.Column
	for i := range 1000 {
		at := i % len(full.Schema())
		schema, columns = append(schema, table.Field{Name: fmt.Sprint("k", i), Type: full.Schema()[at].Type}), append(columns, nil)
		if i%97 == 0 {
			columns[i] = full.Column(at)
		}
	}
	red := &table.Style{Color: "red"}
	columns[998] = table.NewNulls(schema[998].Type, full.Len()).WithStyles(slices.Repeat([]*table.Style{red}, full.Len()))
	sparse := table.NewSparseBatch(schema, columns, full.Len()).Slice(1, 9)
	back := roundTrip(t, sparse)
	if sdktest.Format(back) != sdktest.Format(sparse) || !reflect.DeepEqual(back.Column(998).Style(0), red) || arrowio.Fits(back, schema) != nil {
		t.Error("the batch came back changed")
	}
	var whole bytes.Buffer
	if err := arrowio.SendEveryColumn(&whole, sparse); err != nil || whole.Len() < 10*encoded(t, sparse).Len() {
		t.Errorf("%d bytes with every column, and %d without: %v", whole.Len(), encoded(t, sparse).Len(), err)
	}
}

func TestSidecarsComeBack(t *testing.T) {
	red, bold := &table.Style{Color: "red"}, &table.Style{Bold: true, Note: "n"}
	ints := table.NewInts(table.Int, []int64{1, 2, 3}, nil).WithStyles([]*table.Style{nil, red, bold})
	lists := table.NewLists([]int32{0, 1, 1, 3}, ints, nil).WithStyles([]*table.Style{nil, bold, nil})
	exceptions := [][]table.Exception{{{ID: 9}}, nil, {{ID: 1<<32 + 1, Level: table.Error, Message: "bad"}, {ID: 2, Message: "fyi"}}}
	origins := []table.Origin{{Table: 1, Row: 5}, {}, {Table: 2, Row: 1 << 40}}
	batch := table.NewBatch(table.Schema{{Name: "i", Type: ints.Type()}, {Name: "l", Type: lists.Type()}}, []*table.Column{ints, lists}, 3)

	back := roundTrip(t, batch.WithExceptions(exceptions).WithOrigins(origins).Slice(1, 3))
	got := []any{back.Column(0).Styles(), back.Column(1).Styles(), back.Column(1).Value(1).List().Styles(), back.Exceptions(), back.Origins()}
	want := []any{[]*table.Style{red, bold}, []*table.Style{bold, nil}, []*table.Style{red, bold}, exceptions[1:], origins[1:]}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestOnlyTheEndMarkEndsATable(t *testing.T) {
	batch := everyType()
	frame := encoded(t, batch).Bytes()
	for size := range len(frame) {
		if _, err := arrowio.Read(bytes.NewReader(frame[:size]), batch.Schema()); err == nil || errors.Is(err, io.EOF) {
			t.Fatalf("a frame cut to %d bytes gave %v", size, err)
		}
	}
	var end bytes.Buffer
	if err := arrowio.WriteEnd(&end); err != nil {
		t.Fatal(err)
	}
	if _, err := arrowio.Read(&end, nil); !errors.Is(err, io.EOF) {
		t.Fatalf("the end mark gave %v", err)
	}
}

func TestABatchMustFitItsAnnouncement(t *testing.T) {
	for header, want := range map[string]string{
		"a:int":                "was not announced",
		"a:int, b:int, c:int":  "3 were announced",
		"a:int, b:text":        "cannot hold the text",
		"a:int, renamed:int":   `"renamed" was announced`,
		"a:timestamp, b:float": "cannot hold the timestamp",
	} {
		_, err := arrowio.Read(encoded(t, sdktest.Table("a:int, b:int", "1, 2")), sdktest.Table(header).Schema())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("read as %s: %v, want %q", header, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	batch := everyType()
	f.Add(encoded(f, batch).Bytes()[4:])
	f.Fuzz(func(t *testing.T, body []byte) {
		size := len(body)
		frame := append([]byte{byte(size), byte(size >> 8), byte(size >> 16), 0}, body...)
		if back, err := arrowio.Read(bytes.NewReader(frame), batch.Schema()); err == nil {
			if err := arrowio.Fits(back, batch.Schema()); err != nil {
				t.Fatal(err)
			}
			sdktest.Format(back) // reads every cell
		}
	})
}
