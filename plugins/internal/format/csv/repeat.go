package csv

import (
	"bytes"
	"math"
	"strings"

	"github.com/weft/weft/plugins/internal/layout"
)

// repeats are the rows of a header, as they would come again further down.
type repeats struct {
	rows []layout.Row
	// In a line that is no row, the field in the column key has a size whose bit, modulo 64, is in keySizes, and a
	// middle byte whose bit is in keyMiddles. That spares nearly every other row a closer look.
	key                  int32
	keySizes, keyMiddles uint64
}

func newRepeats(rows []layout.Row, written [][]string, width int) repeats {
	r := repeats{rows: rows}
	if width == 1 {
		r.keySizes, r.keyMiddles = 1<<1, 1<<endOfFile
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
		for _, field := range []string{text, `"` + strings.ReplaceAll(text, `"`, `""`) + `"`} {
			r.keySizes |= 1 << (len(field) & 63)
			if field == "" {
				r.keyMiddles = math.MaxUint64
			} else {
				r.keyMiddles |= 1 << (field[len(field)/2] & 63)
			}
		}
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
