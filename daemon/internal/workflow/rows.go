package workflow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/weft/weft/internal/charset"
)

// MaxTriggerBytes is the most JSON that a trigger may bring. It is stored with the run.
const MaxTriggerBytes = 4 << 20

// TriggerRows checks what a trigger brings, and returns it for [Options.TriggerRows]. An empty body is no rows.
func TriggerRows(body []byte) ([]byte, error) {
	if len(body) > MaxTriggerBytes {
		return nil, errors.New("a trigger's rows may be at most 4 MiB; put more in a file, and load that")
	}
	body = charset.Text(body)
	trimmed := bytes.TrimSpace(body)
	if len(trimmed) == 0 {
		return nil, nil
	}
	if !utf8.Valid(body) {
		return nil, errors.New("the rows are not UTF-8")
	}
	records := make([]json.RawMessage, 1)
	var into any = &records[0]
	if trimmed[0] == '[' {
		into = &records
	}
	if err := json.Unmarshal(body, into); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line += bytes.Count(body[:syntax.Offset], []byte("\n"))
		}
		return nil, fmt.Errorf("the rows are not valid JSON: line %d: %w", line, err)
	}
	for i, record := range records {
		if record[0] != '{' {
			return nil, fmt.Errorf("row %d is not a JSON object; send an object, or a list of objects", i+1)
		}
	}
	return body, nil
}
