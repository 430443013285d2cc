package convert

import (
	"encoding/json"
	"iter"
	"strconv"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// Unwrap returns the text, number or bool that a json value is. A number is a decimal, or a float if it must be.
// A record, an array and a value of any other type come back as they are.
func Unwrap(v table.Value) table.Value {
	text := v.Text()
	if v.Type() != table.JSON || text == "" {
		return v
	}
	switch text[0] {
	case '{', '[':
		return v
	case '"':
		return table.TextValue(unquote(text))
	case 'n': // a database's JSON null, which is not its SQL null
		return table.Value{}
	case 't', 'f':
		return table.BoolValue(text[0] == 't')
	}
	if d, ok := table.ParseDec(text); ok {
		return table.DecimalValue(d)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return table.FloatValue(f)
	}
	return v
}

// Elements returns the elements of a compact JSON array as a json column.
func Elements(array string) *table.Column {
	offsets, data := []int32{0}, make([]byte, 0, len(array))
	var nulls []bool
	for at := 1; at < len(array)-1; {
		end := valueEnd(array, at)
		data, nulls = append(data, array[at:end]...), append(nulls, array[at:end] == "null")
		offsets, at = append(offsets, int32(len(data))), end+1
	}
	return table.NewTexts(table.JSON, offsets, data, nulls)
}

// Member returns the JSON of a compact JSON record's field, and false if that is missing or null.
// Of two fields with one name the last counts, as in JavaScript.
func Member(record, name string) (string, bool) {
	found := "null"
	for key, value := range Members(record) {
		if key == name {
			found = value
		}
	}
	return found, found != "null"
}

// Members gives the name and the JSON of each field of a compact JSON record.
func Members(record string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for at := 1; at < len(record)-1; {
			colon := valueEnd(record, at)
			if colon == len(record) {
				return
			}
			end := valueEnd(record, colon+1)
			if !yield(unquote(record[at:colon]), record[colon+1:end]) {
				return
			}
			at = end + 1
		}
	}
}

func unquote(quoted string) string {
	if len(quoted) >= 2 && !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	if json.Unmarshal([]byte(quoted), &text) != nil {
		return quoted
	}
	return text
}

// valueEnd returns where the value that starts at start ends. Decoding would also build every part that is skipped.
func valueEnd(compact string, start int) int {
	depth, inText := 0, false
	for at := start; at < len(compact); at++ {
		switch c := compact[at]; {
		case c == '\\':
			at++
		case c == '"':
			inText = !inText
		case inText:
		case c == '[' || c == '{':
			depth++
		case depth == 0 && (c == ',' || c == ':' || c == ']' || c == '}'):
			return at
		case c == ']' || c == '}':
			depth--
		}
	}
	return len(compact)
}
