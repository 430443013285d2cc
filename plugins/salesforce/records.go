package salesforce

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// shape tells a record, and a subquery's result, from any other object.
type shape struct {
	Attributes *struct{}
	Records    json.RawMessage
}

// flatten adds a record's fields to a row, and those of its related records as Account.Name.
func (o *org) flatten(ctx context.Context, row table.Record, prefix string, record json.RawMessage, expected columns) (table.Record, error) {
	var own shape
	if json.Unmarshal(record, &own) != nil || own.Attributes == nil {
		return nil, sdk.Failf(web.Code, "this is not a record: %s", web.Excerpt(string(record)))
	}
	var err error
	fields := json.NewDecoder(bytes.NewReader(record))
	for _, err = fields.Token(); err == nil && fields.More(); {
		var raw json.RawMessage
		key, _ := fields.Token() // the record was parsed above
		if err = fields.Decode(&raw); err == nil && key != "attributes" {
			row, err = o.addField(ctx, row, prefix+key.(string), raw, expected)
		}
	}
	return row, err
}

func (o *org) addField(ctx context.Context, row table.Record, name string, raw json.RawMessage, expected columns) (table.Record, error) {
	own := cmp.Or(expected.find(name), &column{})
	own.seen = true
	var inner shape
	var value table.Value
	var err error
	switch isObject := raw[0] == '{' && json.Unmarshal(raw, &inner) == nil; {
	case isObject && inner.Attributes != nil:
		return o.flatten(ctx, row, name+".", raw, expected)
	case isObject && inner.Records != nil:
		value, err = o.children(ctx, raw, own.children)
	case string(raw) == "null":
		return addNulls(row, name, expected), nil
	default:
		if value, err = cell(raw, own.Type); err != nil {
			err = sdk.Failf("badInput", "field %s: %v", name, err)
		}
	}
	return append(row, table.Named{Name: name, Value: value}), err
}

// addNulls gives a record that has no related record the columns that it would have had with one.
func addNulls(row table.Record, name string, expected columns) table.Record {
	before := len(row)
	for _, c := range expected {
		if len(c.Name) > len(name) && c.Name[len(name)] == '.' && strings.EqualFold(c.Name[:len(name)], name) {
			row, c.seen = append(row, table.Named{Name: name + c.Name[len(name):]}), true
		}
	}
	if len(row) == before {
		row = append(row, table.Named{Name: name})
	}
	return row
}

// children returns all the records of a subquery, which has pages of its own, as a JSON list.
func (o *org) children(ctx context.Context, raw json.RawMessage, expected columns) (table.Value, error) {
	var first result
	if err := json.Unmarshal(raw, &first); err != nil {
		return table.Value{}, err
	}
	var objects [][]byte
	if err := o.each(ctx, first, func(record json.RawMessage) error {
		child, err := o.flatten(ctx, nil, "", record, expected)
		objects = append(objects, web.AppendRow(nil, child.Batch(), 0))
		return err
	}); err != nil {
		return table.Value{}, err
	}
	return table.JSONValue(fmt.Appendf(nil, "[%s]", bytes.Join(objects, []byte(","))))
}

// cell gives a value its column's type. Where that is null, the value keeps the type that it has in JSON.
func cell(raw json.RawMessage, typ table.Type) (table.Value, error) {
	switch {
	case raw[0] == '{' || raw[0] == '[' || typ == table.JSON:
		return table.JSONValue(raw)
	case typ == table.Text:
		return table.TextValue(web.Text(raw)), nil
	case typ == table.Timestamp:
		moment, err := time.Parse("2006-01-02T15:04:05Z0700", web.Text(raw))
		return table.TimestampValue(moment), err
	}
	value, err := tagged.ParseValue(raw)
	if err != nil || typ == table.Null {
		return value, err
	}
	return convert.Cell(value, typ)
}
