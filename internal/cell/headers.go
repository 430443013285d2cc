package cell

import (
	"slices"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Headers checks that the headers of a glob's files differ only by added columns. Two that each have a column which
// the other lacks usually mean a renamed one, whose cells would be split between two columns.
type Headers struct {
	seen []header // the different ones
}

type header struct {
	file    string
	columns table.Schema
}

// Add fails if the file's columns clash with an earlier file's.
func (h *Headers) Add(rules Rules, file string, columns table.Schema) error {
	if rules.NullFill {
		return nil
	}
	isNew := true
	for _, other := range h.seen {
		own, theirs := slices.Index(other.columns.Match(columns), -1), slices.Index(columns.Match(other.columns), -1)
		if own >= 0 && theirs >= 0 {
			return sdk.Failf("badInput", `%s has the column %q, and %s has %q instead; correct the header, or set columnPolicy = "nullFill" to keep both`,
				other.file, other.columns[theirs].Name, file, columns[own].Name)
		}
		isNew = isNew && (own >= 0 || theirs >= 0)
	}
	if isNew {
		h.seen = append(h.seen, header{file, slices.Clone(columns)})
	}
	return nil
}
