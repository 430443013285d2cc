// Package xlsx reads and writes Excel workbooks. It reads .xls files too, whose records package biff decodes.
//
// Writing goes through excelize. Reading streams the XML itself, because excelize's row iterator gives neither a cell's
// type nor its style, and takes a damaged sheet for a short one.
package xlsx

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// The size of a sheet.
const (
	maxRows    = 1_048_576
	maxColumns = 16_384
)

// place is where a cell is, counted from 1.
type place struct{ row, column int }

func (p place) String() string {
	letters := ""
	for n := p.column; n > 0; n = (n - 1) / 26 {
		letters = string(rune('A'+(n-1)%26)) + letters
	}
	return letters + strconv.Itoa(p.row)
}

// parsePlace reads B3, or B or 3 alone, whose other half is then 0.
func parsePlace(text string) (p place, ok bool) {
	at := 0
	for ; at < len(text) && text[at]|0x20-'a' < 26 && p.column <= maxColumns; at++ {
		p.column = p.column*26 + int(text[at]|0x20-'a') + 1
	}
	if at < len(text) {
		row, err := strconv.ParseUint(text[at:], 10, 31)
		p.row = int(row)
		if err != nil || row == 0 {
			return p, false
		}
	}
	return p, text != "" && p.column <= maxColumns && p.row <= maxRows
}

// Range is a rectangle of cells. A side that is 0 is open, so the zero Range is the whole sheet.
type Range struct{ first, last place }

// ParseRange reads a range such as B3:D6, B3:D, B:D or 3:6. One cell alone is the corner that the range starts at.
func ParseRange(text string) (Range, error) {
	from, to, closed := strings.Cut(strings.ReplaceAll(text, "$", ""), ":")
	first, ok := parsePlace(from)
	last, lastOK := parsePlace(to)
	r := Range{first, last}
	if !ok || (closed && !lastOK) || !r.holds(first) {
		return Range{}, fmt.Errorf(`%q is no range; write one such as "B3:F20", or "B3:F" to read to the last row`, text)
	}
	return r, nil
}

func (r Range) holds(p place) bool {
	return p.row >= r.first.row && p.row <= cmp.Or(r.last.row, maxRows) && p.column >= r.first.column && p.column <= cmp.Or(r.last.column, maxColumns)
}
