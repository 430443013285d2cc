package conformance

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const defaultRows = `[{"id": 1, "name": "Ines"}, {"id": 2, "name": "Jon"}]`

// input is how a trial's wires differ from the example's.
type input int

const (
	asGiven input = iota
	noRows
	nullRows
	stalls // after its rows, until the run is cancelled
	fails  // after its rows
)

// settleTime lets a node get as far as it can with the rows that it has.
const settleTime = 200 * time.Millisecond

func everyType() table.Record {
	wide, _ := table.ParseDec("-1234567890123456789012345678.0123456780")
	object, _ := table.JSONValue([]byte(`{"a":[1,null,"é"]}`))
	numbers, _ := table.ColumnOf(table.IntValue(1), table.Value{})
	moment := time.Date(1969, 12, 31, 23, 59, 59, 999_999_000, time.UTC)
	var record table.Record
	for i, value := range []table.Value{
		{}, table.BoolValue(true), table.IntValue(math.MaxInt64), table.DecimalValue(table.NewDec(150, 2)), table.DecimalValue(wide),
		table.FloatValue(1e-300), table.TextValue("é, \"😀\"\n"), table.TextValue(""), table.DateValue(moment), table.TimestampValue(moment),
		table.BytesValue([]byte{0, 0xff}), object, table.ListValue(numbers),
	} {
		record = append(record, table.Named{Name: fmt.Sprintf("extra %d %s", i, value.Type()), Value: value})
	}
	return record
}

func largeCell() table.Record {
	return table.Record{{Name: "extra large", Value: table.TextValue(strings.Repeat("0123456789", 2_000_000))}}
}

// checkHandedOn allows a node to drop, repeat or move the extra cells, but not to change them.
func checkHandedOn(extra table.Record, out *table.Batch) error {
	for _, given := range extra {
		at := out.Schema().Find(given.Name)
		for row := 0; at >= 0 && row < out.Len(); row++ {
			got := out.Column(at).Value(row)
			if !got.IsNull() && !bytes.Equal(tagged.AppendValue(nil, got), tagged.AppendValue(nil, given.Value)) {
				return fmt.Errorf("the %s %.60s came back as the %s %.60s", given.Value.Type(), given.Value.AppendJSON(nil), got.Type(), got.AppendJSON(nil))
			}
		}
	}
	return nil
}

// build gives the extra cells to the first row, and nulls in their place to any other.
func (t trial) build(text string) (*table.Batch, error) {
	var objects []json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(text, defaultRows)), &objects); err != nil || len(objects) == 0 {
		return nil, errors.New("the example's rows are not a JSON list of one or more objects")
	}
	if t.extra != nil {
		objects = append(objects, objects[0])
	}
	var names []string
	records := make([]table.Record, len(objects))
	for i, object := range objects {
		record, err := tagged.ParseRecord(object)
		if err != nil {
			return nil, fmt.Errorf("row %d of the example: %w", i+1, err)
		}
		if records[i] = record; i == 0 {
			records[i] = append(record, t.extra...)
		}
		names = append(names, slices.DeleteFunc(records[i].Names(), func(name string) bool { return slices.Contains(names, name) })...)
	}
	schema, columns := make(table.Schema, len(names)), make([]*table.Column, len(names))
	for c, name := range names {
		values := make([]table.Value, len(records))
		for i, record := range records {
			values[i], _ = record.Get(name)
		}
		var err error
		if columns[c], err = table.ColumnOf(values...); err != nil {
			return nil, fmt.Errorf("column %q of the example: %w", name, err)
		}
		schema[c] = table.Field{Name: name, Type: columns[c].Type()}
	}
	batch := table.NewBatch(schema, columns, len(records))
	switch t.input {
	case noRows:
		return batch.Slice(0, 0), nil
	case nullRows:
		return batch.Take([]int32{-1, 0}), nil
	default:
		return batch, nil
	}
}

// feed is the node at the far end of each wire.
func (t trial) feed(ctx context.Context, op sdk.Op, batch *table.Batch, underWay <-chan struct{}) error {
	if err := sdk.WriteBatch(op, sdk.Out, batch); err != nil {
		return err
	}
	switch t.input {
	case stalls:
		<-ctx.Done()
		return ctx.Err()
	case fails:
		select {
		case <-underWay:
			time.Sleep(settleTime)
		case <-ctx.Done():
		}
		return errors.New("the input broke off")
	default:
		return nil
	}
}
