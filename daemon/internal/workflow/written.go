package workflow

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// written returns settings as the file has them, but for their layout, their order and the keys left out.
func (t *item) written(leftOut ...string) string {
	parts := []string{fmt.Sprintf("%q", cmp.Or(t.original, t.text))}
	for _, value := range t.items {
		parts = append(parts, value.written())
	}
	first := len(parts)
	for _, e := range t.entries {
		if !slices.Contains(leftOut, e.key) {
			parts = append(parts, fmt.Sprintf("%q=%s", e.key, e.value.written()))
		}
	}
	slices.Sort(parts[first:])
	return "(" + strings.Join(parts, ",") + ")"
}

func digest(written string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(written))) }

// readsLastSuccess finds it by its name, in a setting, a query, a template or a script that is in the file.
func readsLastSuccess(t *item) bool {
	return t != nil && strings.Contains(t.written("title"), "lastSuccessAt")
}
