package csv

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

var startsFormula = [256]bool{'=': true, '@': true, '\t': true, '\r': true, '+': true, '-': true}

// findFormulas guards the cells that a spreadsheet would run.
func (p *printer) findFormulas(c *printed) {
	offsets, data := c.offsets, c.data
	for row, start := range offsets[:len(c.needs)] {
		if uint(start) < uint(len(data)) && startsFormula[data[start]] && runsAsFormula(data[start:offsets[row+1]]) && (c.nulls == nil || !c.nulls[row]) {
			c.needs[row] |= needsGuard
			p.guarded++
		}
	}
}

// runsAsFormula takes a text that is empty or whose first byte is in startsFormula. Amounts, percentages and phone numbers are safe.
func runsAsFormula(text []byte) bool {
	if len(text) == 0 {
		return false
	}
	return (text[0] != '+' && text[0] != '-') || bytes.ContainsFunc(text[1:], func(r rune) bool {
		return !strings.ContainsRune("0123456789().,-%'", r) && !unicode.In(r, unicode.Sc, unicode.Zs)
	})
}

// splitAt has the delimiters that a spreadsheet may use in place of the file's. It then misses the quotes too.
const splitAt = ";\t,"

// guardParts puts an apostrophe after each such delimiter that a formula follows, as in a;=1+1.
func (p *printer) guardParts(c *printed) {
	var places []int32
	first, last := c.offsets[0], c.offsets[len(c.offsets)-1]
	for _, delimiter := range []byte(splitAt) {
		for at := first; delimiter != p.Delimiter; {
			found := bytes.IndexByte(c.data[at:last], delimiter)
			if at += int32(found + 1); found < 0 || at == last {
				break
			}
			if next := c.data[at]; (startsFormula[next] || next == '"') && c.partRunsAsFormula(at, delimiter) {
				places = append(places, at)
			}
		}
	}
	if places == nil {
		return
	}
	slices.Sort(places)
	offsets, data := []int32{0}, make([]byte, 0, int(last-first)+len(places))
	for row, end := range c.offsets[1:] {
		from := c.offsets[row]
		if len(places) > 0 && places[0] < end && (!startsFormula[c.data[from]] || !runsAsFormula(c.data[from:end])) {
			p.guarded++ // or else findFormulas counts it
		}
		for ; len(places) > 0 && places[0] < end; from, places = places[0], places[1:] {
			data = append(append(data, c.data[from:places[0]]...), '\'')
		}
		data = append(data, c.data[from:end]...)
		offsets = append(offsets, int32(len(data)))
	}
	c.offsets, c.data = offsets, data
}

// partRunsAsFormula looks at the rest of a cell from just after a delimiter, up to the next.
func (c *printed) partRunsAsFormula(at int32, delimiter byte) bool {
	next, _ := slices.BinarySearch(c.offsets, at)
	if c.nulls != nil && c.nulls[next-1] {
		return false
	}
	part, _, _ := bytes.Cut(c.data[at:c.offsets[next]], []byte{delimiter})
	part = bytes.TrimLeft(part, "\"\t\r")
	return len(part) > 0 && startsFormula[part[0]] && runsAsFormula(part)
}
