package jsonrows

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/plugins/internal/input"
)

// FuzzPath holds what is skipped on the way to the records to encoding/json's syntax, wherever reads are cut.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{`1`, `"a\"\u00e9"`, `[1, {"k": [null]}, []]`, `{"a" 1}`, `[1,]`, `{,}`} {
		f.Add(seed, uint8(1))
	}
	f.Fuzz(func(t *testing.T, skipped string, size uint8) {
		text := `{"before": [` + skipped + `], "rows": [{"id": 1}]}`
		file := File{Source: input.Text("t.json", text), Records: []string{"rows"}}
		whole := describe(file)
		file.readSize = int(size) + 1
		if describe(file) != whole {
			t.Fatalf("whole: %s\ncut: %s", whole, describe(file))
		}
		if !utf8.ValidString(text) || strings.Contains(skipped, "rows") || strings.Contains(whole, "limit") {
			return
		}
		if read := whole == "id:int=1"; read != json.Valid([]byte(text)) && (read || json.Valid([]byte("["+skipped+"]"))) {
			t.Fatalf("got %s", whole)
		}
	})
}
