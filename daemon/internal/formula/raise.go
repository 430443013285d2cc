package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk/table"
)

// maxNoteBytes limits an exception's message and a style's text, which outlive their batch.
const maxNoteBytes = 4096

func message(v table.Value, ifNull string) string {
	if v.IsNull() {
		return ifNull
	}
	return strings.Clone(excerpt.Cut(v.Text(), maxNoteBytes))
}

func validLevel(name string) error {
	if _, ok := table.ParseLevel(name); !ok {
		return fmt.Errorf(`the level is "info", "warning" or "error", not %s`, convert.Show(table.TextValue(name)))
	}
	return nil
}

// raising is an exception that waits until its piece has been evaluated, since that may yet be split and done again.
type raising struct {
	row     int64
	level   table.Level
	message string
}

func raise(c *call) action {
	unworded := fmt.Sprintf("raised on line %d of the formula, with a null message", c.line)
	return func(f *frame) {
		const perRaising = 96
		in, rows, root := f.operands(c.site, c.args), f.read(rowIndexSlot), f
		for root.parent != nil {
			root = root.parent
		}
		text := ""
		for row := range f.n {
			name := in.value(0, row).Text()
			level, ok := table.ParseLevel(name)
			if !ok {
				f.fail(row, &fault{c.site, validLevel(name)})
			}
			if v := in.value(1, row); v.IsNull() || v.Text() != text {
				text = message(v, unworded)
				f.reserve(len(text))
			}
			f.reserve(perRaising)
			root.raised = append(root.raised, raising{rows.Ints()[row&mask(rows)], level, text})
		}
	}
}

func (b *binder) record(raised []raising, firstRow int64, batch *table.Batch) *table.Batch {
	if len(raised) == 0 {
		return batch
	}
	slices.SortStableFunc(raised, func(a, b raising) int { return cmp.Compare(a.row, b.row) })
	exceptions := make([][]table.Exception, batch.Len())
	copy(exceptions, batch.Exceptions())
	// The rows' lists lie end to end in one allocation.
	all, start := make([]table.Exception, 0, len(raised)), 0
	for i, r := range raised {
		own := &exceptions[r.row-firstRow]
		if i == 0 || raised[i-1].row != r.row {
			start, all = len(all), append(all, *own...)
		}
		all = append(all, b.op.Raise(r.level, r.message))
		*own = slices.Clip(all[start:])
	}
	return batch.WithExceptions(exceptions)
}
