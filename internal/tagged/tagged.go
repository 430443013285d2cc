// Package tagged writes single values as JSON without losing their types, for settings and parameters.
//
// Null, bools, texts and ints are plain JSON, and a decimal is a number with a point. A list is an array. Any other
// value is an object with one key, its type: {"date": "2026-03-01"}, {"float": "1e300"}, {"json": {"a": 1}}.
package tagged

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/weft/weft/sdk/table"
)

// AppendValue writes v.
func AppendValue(dst []byte, v table.Value) []byte {
	typ := v.Type()
	switch {
	case typ.IsList():
		dst = append(dst, '[')
		for i := range v.List().Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = AppendValue(dst, v.List().Value(i))
		}
		return append(dst, ']')
	case typ == table.Null, typ == table.Bool, typ == table.Int, typ == table.Text,
		typ == table.Decimal && v.Decimal().Scale() > 0:
		return v.AppendJSON(dst)
	case typ == table.Float:
		v = table.TextValue(strconv.FormatFloat(v.Float(), 'g', -1, 64))
	case typ != table.JSON:
		v = table.TextValue(v.String())
	}
	return append(v.AppendJSON(fmt.Appendf(dst, `{"%s":`, typ)), '}')
}

// AppendRecord writes r as an object whose keys are in order.
func AppendRecord(dst []byte, r table.Record) []byte {
	dst = append(dst, '{')
	for i, field := range r {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendValue(append(table.TextValue(field.Name).AppendJSON(dst), ':'), field.Value)
	}
	return append(dst, '}')
}

// ParseRecord is the inverse of [AppendRecord]. Empty input is an empty record.
func ParseRecord(raw []byte) (table.Record, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil, errors.New("a record must be a JSON object")
	}
	record := table.Record{}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var item json.RawMessage
		if err := decoder.Decode(&item); err != nil {
			return nil, err
		}
		value, err := ParseValue(item)
		if err != nil {
			return nil, fmt.Errorf("%v: %w", name, err)
		}
		record = append(record, table.Named{Name: fmt.Sprint(name), Value: value})
	}
	return record, nil
}

// ParseValue is the inverse of [AppendValue].
func ParseValue(raw []byte) (table.Value, error) {
	raw = bytes.TrimSpace(raw)
	if !json.Valid(raw) {
		return table.Value{}, errors.New("a value must be JSON")
	}
	switch raw[0] {
	case 'n':
		return table.Value{}, nil
	case 't', 'f':
		return table.BoolValue(raw[0] == 't'), nil
	case '"':
		var text string
		err := json.Unmarshal(raw, &text)
		return table.TextValue(text), err
	case '[':
		return parseList(raw)
	case '{':
		return parseTagged(raw)
	}
	if n, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
		return table.IntValue(n), nil
	}
	return parseAs("decimal", string(raw))
}

func parseList(raw []byte) (table.Value, error) {
	var items []json.RawMessage
	if err := json.Unmarshal(raw, &items); err != nil {
		return table.Value{}, err
	}
	values := make([]table.Value, len(items))
	for i, item := range items {
		var err error
		if values[i], err = ParseValue(item); err != nil {
			return table.Value{}, err
		}
	}
	elems, err := table.ColumnOf(values...)
	if err != nil {
		return table.Value{}, err
	}
	if elems.Type().Depth() >= table.MaxListDepth {
		return table.Value{}, fmt.Errorf("lists nest more than %d deep", table.MaxListDepth)
	}
	return table.ListValue(elems), nil
}

func parseTagged(raw []byte) (table.Value, error) {
	var tags map[string]json.RawMessage
	if err := json.Unmarshal(raw, &tags); err == nil && len(tags) == 1 {
		for typ, content := range tags {
			if typ == "json" {
				return table.JSONValue(content)
			}
			var text string
			if json.Unmarshal(content, &text) == nil {
				return parseAs(typ, text)
			}
		}
	}
	return table.Value{}, errors.New(`an object must be one type and its value, such as {"date": "2026-03-01"}`)
}

func parseAs(typ, text string) (table.Value, error) {
	switch typ {
	case "decimal":
		if d, ok := table.ParseDec(text); ok {
			return table.DecimalValue(d), nil
		}
	case "float":
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return table.FloatValue(f), nil
		}
	case "date":
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			return table.DateValue(day), nil
		}
	case "timestamp":
		if micros, ok := table.ParseTimestamp(text); ok {
			return table.TimestampValue(time.UnixMicro(micros)), nil
		}
	case "datetime":
		if micros, found := table.ParseTime(text); found == table.Datetime {
			return table.DatetimeValue(time.UnixMicro(micros).UTC()), nil
		}
	case "bytes":
		if data, err := base64.StdEncoding.DecodeString(text); err == nil {
			return table.BytesValue(data), nil
		}
	}
	return table.Value{}, fmt.Errorf("%q is not a %s", text, typ)
}
