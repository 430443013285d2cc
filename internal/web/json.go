package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// JSON returns an answer's body, which is null if it is empty.
func JSON(body []byte) (json.RawMessage, error) {
	switch body = bytes.TrimSpace(body); {
	case len(body) == 0:
		return json.RawMessage("null"), nil
	case !utf8.Valid(body) || !json.Valid(body):
		return nil, sdk.Failf(Code, "the answer is not JSON in UTF-8: %s", Excerpt(string(body)))
	}
	return body, nil
}

// Missing is a path that leads nowhere.
type Missing struct {
	Path, Step string
	Beside     []string // the keys where Step was looked for
}

func (m *Missing) Error() string {
	return fmt.Sprintf("the answer has no %q; %s", m.Path, suggest.Hint(m.Step, "the keys there", m.Beside))
}

// Pick follows a path of keys and list positions, with dots between them. A path through null gives null.
func Pick(document json.RawMessage, path string) (json.RawMessage, *Missing) {
	for rest := path; rest != "" && string(document) != "null"; {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		step, after, _ := strings.Cut(rest, ".")
		if position, err := strconv.Atoi(step); err == nil && json.Unmarshal(document, &list) == nil && position >= 0 && position < len(list) {
			document, rest = list[position], after
			continue
		}
		_ = json.Unmarshal(document, &object) // anything else has no keys
		// A key may have dots of its own, as @odata.nextLink does.
		if whole, ok := object[rest]; ok {
			return whole, nil
		}
		document, rest = object[step], after
		if document == nil {
			return nil, &Missing{path, step, slices.Sorted(maps.Keys(object))}
		}
	}
	return document, nil
}

// Text returns a JSON string's content, and any other value as it is written.
func Text(value json.RawMessage) (text string) {
	if value[0] != '"' || json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// AppendRow writes a row as a JSON object.
func AppendRow(dst []byte, batch *table.Batch, row int) []byte {
	dst = append(dst, '{')
	for i, field := range batch.Schema() {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = batch.Column(i).Value(row).AppendJSON(append(table.TextValue(field.Name).AppendJSON(dst), ':'))
	}
	return append(dst, '}')
}
