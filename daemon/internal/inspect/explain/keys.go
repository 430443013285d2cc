package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// mostCompared bounds the search for a key that is merely similar.
const mostCompared = 50_000

// keys are the parts of a key in one table.
type keys struct {
	table string // as messages name it
	names []string
	parts []*table.Column
}

func (k keys) at(row int) []table.Value {
	values := make([]table.Value, len(k.parts))
	for i, part := range k.parts {
		values[i] = part.Value(row)
	}
	return values
}

func (k keys) describe(values []table.Value) string {
	pairs := make([]string, len(values))
	for i, value := range values {
		pairs[i] = fmt.Sprintf("%s %s", k.names[i], show(value))
	}
	return strings.Join(pairs, " and ")
}

// miss says that no row has a key, and which comes nearest.
func (k keys) miss(wanted []table.Value) string {
	if slices.ContainsFunc(wanted, func(v table.Value) bool { return v.String() == "" }) {
		return fmt.Sprintf("the key %s is empty, and so matches no row of %s", k.describe(wanted), k.table)
	}
	text := fmt.Sprintf("no row of %s has %s", k.table, k.describe(wanted))
	if row, ok := k.nearest(wanted); ok && len(wanted) == 1 {
		text += fmt.Sprintf("; the nearest is %s, in row %d", show(k.at(row)[0]), row+1)
	} else if ok {
		text += fmt.Sprintf("; the nearest is %s, in row %d", k.describe(k.at(row)), row+1)
	}
	return text
}

// loosely spells a key without its letter case, spaces and leading zeros.
func loosely(values []table.Value) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = strings.TrimLeft(strings.ToLower(strings.TrimSpace(value.String())), "0")
	}
	return strings.Join(texts, "|")
}

func (k keys) nearest(wanted []table.Value) (row int, _ bool) {
	const longest = 100
	target, rows := loosely(wanted), map[string]int{}
	var candidates []string
	for row := range k.parts[0].Len() {
		text := loosely(k.at(row))
		if text == target {
			return row, true
		}
		if _, known := rows[text]; !known && len(candidates) < mostCompared && max(len(text), len(target)) <= longest {
			rows[text], candidates = row, append(candidates, text)
		}
	}
	// One number is no likelier a slip for being near another.
	if !slices.ContainsFunc(wanted, func(v table.Value) bool { return v.Type() == table.Text }) {
		return 0, false
	}
	best, ok := suggest.Nearest(target, candidates)
	return rows[best], ok
}
