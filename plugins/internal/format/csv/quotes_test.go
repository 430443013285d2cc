package csv

import (
	"bytes"
	"testing"
)

func FuzzQuotes(f *testing.F) {
	for _, seed := range []string{``, `"`, `1234567"`, `""""""""x"""`, `a "fine" day, and a "very" "long" one"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		doubled := bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))
		for _, undo := range []func([]byte) int{unescape, func(content []byte) int { return unescapeFrom(content, 0, 0) }} {
			if content := bytes.Clone(doubled); !bytes.Equal(content[:undo(content)], text) {
				t.Fatalf("%q became %q", doubled, content)
			}
		}
		// With little room, the vector instructions leave more of a text to the portable loop.
		for _, room := range []int{len(doubled), 2 * len(text)} {
			out := make([]byte, room+slack)
			if got := out[:putText(out, 0, text, needsEscape)]; !bytes.Equal(got, doubled) {
				t.Fatalf("%q became %q", text, got)
			}
		}
	})
}
