package salesforce

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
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
	Attributes *struct{ Type string }
	Records    json.RawMessage
}

// flatten adds a record's fields to a row, and those of its related records as Account.Name.
func (o *org) flatten(ctx context.Context, row table.Record, prefix string, record json.RawMessage, selected []string) (table.Record, error) {
	var own shape
	if json.Unmarshal(record, &own) != nil || own.Attributes == nil {
		return nil, sdk.Failf(web.Code, "this is not a record: %s", web.Excerpt(string(record)))
	}
	types, err := o.describe(ctx, own.Attributes.Type)
	if err != nil {
		return nil, err
	}
	fields := json.NewDecoder(bytes.NewReader(record))
	for _, err = fields.Token(); err == nil && fields.More(); {
		var raw json.RawMessage
		key, _ := fields.Token() // the record was parsed above
		if err = fields.Decode(&raw); err == nil && key != "attributes" {
			row, err = o.addField(ctx, row, prefix+key.(string), raw, types[key.(string)], selected)
		}
	}
	return row, err
}

func (o *org) addField(ctx context.Context, row table.Record, name string, raw json.RawMessage, fieldType string, selected []string) (table.Record, error) {
	var inner shape
	var value table.Value
	var err error
	switch isObject := raw[0] == '{' && json.Unmarshal(raw, &inner) == nil; {
	case isObject && inner.Attributes != nil:
		return o.flatten(ctx, row, name+".", raw, selected)
	case isObject && inner.Records != nil:
		value, err = o.children(ctx, raw)
	case string(raw) == "null":
		return addNulls(row, name, selected), nil
	default:
		if value, err = cell(raw, fieldType); err != nil {
			err = sdk.Failf("badInput", "field %s: %v", name, err)
		}
	}
	return append(row, table.Named{Name: name, Value: value}), err
}

// addNulls gives a record that has no related record the columns that it would have had with one.
func addNulls(row table.Record, name string, selected []string) table.Record {
	before := len(row)
	for _, field := range selected {
		if strings.HasPrefix(strings.ToLower(field), strings.ToLower(name)+".") && fieldPath.MatchString(field) {
			row = append(row, table.Named{Name: name + field[len(name):]})
		}
	}
	if len(row) == before {
		row = append(row, table.Named{Name: name})
	}
	return row
}

// children returns all the records of a subquery, which has pages of its own, as a JSON list.
func (o *org) children(ctx context.Context, raw json.RawMessage) (table.Value, error) {
	var first result
	if err := json.Unmarshal(raw, &first); err != nil {
		return table.Value{}, err
	}
	var objects [][]byte
	if err := o.each(ctx, first, func(record json.RawMessage) error {
		child, err := o.flatten(ctx, nil, "", record, nil)
		objects = append(objects, web.AppendRow(nil, child.Batch(), 0))
		return err
	}); err != nil {
		return table.Value{}, err
	}
	return table.JSONValue(fmt.Appendf(nil, "[%s]", bytes.Join(objects, []byte(","))))
}

func cell(raw json.RawMessage, fieldType string) (table.Value, error) {
	switch {
	case raw[0] == '{' || raw[0] == '[':
		return table.JSONValue(raw)
	case fieldType == "date":
		return convert.To(table.TextValue(web.Text(raw)), table.Date)
	case fieldType == "datetime":
		moment, err := time.Parse("2006-01-02T15:04:05Z0700", web.Text(raw))
		return table.TimestampValue(moment), err
	}
	return tagged.ParseValue(raw)
}

// describe returns an object's fields' types, which alone tell a date from a text that looks like one.
func (o *org) describe(ctx context.Context, object string) (map[string]string, error) {
	// These two stand for an aggregate's row and for a lookup that may lead to several objects.
	if types, known := o.fieldTypes[object]; known || object == "AggregateResult" || object == "Name" {
		return types, nil
	}
	var description struct{ Fields []struct{ Name, Type string } }
	if err := o.get(ctx, o.root+"/sobjects/"+url.PathEscape(object)+"/describe", &description); err != nil {
		return nil, err
	}
	types := map[string]string{}
	for _, field := range description.Fields {
		types[field.Name] = field.Type
	}
	o.fieldTypes[object] = types
	return types, nil
}
