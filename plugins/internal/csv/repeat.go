package csv

import (
	"bytes"
	"strings"

	"github.com/weft/weft/plugins/internal/layout"
)

// repeats are the rows of a header, as they would come again further down.
type repeats struct {
	rows []layout.Row
	// keySizes has a bit for each size, modulo 64, that the field in the column key has in a line that is no row. It
	// spares nearly every other row a closer look.
	key      int32
	keySizes uint64
}

func newRepeats(rows []layout.Row, written [][]string, width int) repeats {
	r := repeats{rows: rows}
	if width == 1 {
		r.keySizes = 1 << 1 // the end-of-file byte
	}
	for i, row := range rows {
		rows[i].Cells = row.Cells[:min(row.Extent(), width)]
		r.key = int32(len(rows[i].Cells) - 1)
	}
	for _, fields := range written {
		if len(rows) == 0 {
			break
		}
		text := ""
		if int(r.key) < len(fields) {
			text = fields[r.key]
		}
		bare, quoted := len(text), len(text)+2+strings.Count(text, `"`)
		r.keySizes |= 1<<(bare&63) | 1<<(quoted&63)
	}
	return r
}

// isNoRow reports whether a line of that many fields repeats the header, or has only the end-of-file byte.
func (ch *chunk) isNoRow(first, fields int32, f *file) bool {
	if f.width == 1 && string(ch.field(first)) == string(rune(endOfFile)) {
		return true
	}
	for _, row := range f.repeats.rows {
		if ch.spells(first, fields, row.Cells) {
			ch.repeated++
			return true
		}
	}
	return false
}

func (ch *chunk) spells(first, fields int32, names []string) bool {
	if int(fields) < len(names) {
		return false
	}
	for at, name := range names {
		if name != "" && bytes.IndexByte(ch.field(first+int32(at)), name[0]) < 0 {
			return false
		}
	}
	for at, name := range names {
		if cellText(ch.field(first+int32(at)), '"') != name {
			return false
		}
	}
	return ch.countValues(first+int32(len(names)), first+fields) == 0
}
