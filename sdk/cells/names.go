package cells

import (
	"strconv"

	"github.com/weft/weft/sdk/table"
)

// Names gives each field of a header a name of its own, as columns without types. No made-up name takes one that the
// header has.
func Names(fields []string) table.Schema {
	taken := make(map[string]bool, len(fields))
	for _, name := range fields {
		taken[name] = true
	}
	uses := make(map[string]int, len(fields))
	columns := make(table.Schema, len(fields))
	for i, given := range fields {
		name := given
		if given == "" {
			name = "column_" + strconv.Itoa(i+1)
		}
		if given == "" || uses[given] > 0 {
			base := name
			for uses[base] = max(uses[base], 1); taken[name]; {
				uses[base]++
				name = base + "_" + strconv.Itoa(uses[base])
			}
		}
		taken[name], uses[name] = true, max(uses[name], 1)
		columns[i].Name = name
	}
	return columns
}
