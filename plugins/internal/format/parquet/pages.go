package parquet

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/weft/weft/sdk/table"
)

// pageCursor reads a column that is plain (see [field.isPlain]) straight from its pages, a step of rows at a time.
// It gives up on all that is unusual or damaged, which the library's reader then takes or words.
type pageCursor struct {
	leaf     *leaf
	optional bool
	pages    file.PageReader

	dictionary, own plainValues
	verdicts        []bool // whether each of the dictionary's values passes the filters; empty until that is asked
	left            int    // rows of the page
	levels          hybrid
	positions       hybrid // in the dictionary
	usesDictionary  bool
	given           int // of the page's own values

	// The step at hand is these rows of cells, or all of them if rows is nil.
	cells *table.Column
	rows  []int32

	room, levelRoom []int32
}

func (c *pageCursor) start(pages file.PageReader) {
	c.close()
	c.pages, c.left, c.dictionary.Column = pages, 0, nil
}

func (c *pageCursor) close() {
	if c.pages != nil {
		_ = c.pages.Close() // it only lets go of buffers
		c.pages = nil
	}
}

// turn goes on to a page that has rows left, and reports whether there is one.
func (c *pageCursor) turn() bool {
	for c.left == 0 {
		if !c.pages.Next() || !c.open(c.pages.Page()) {
			return false
		}
	}
	return true
}

func (c *pageCursor) hasEnded() bool { return c.left == 0 && !c.pages.Next() && c.pages.Err() == nil }

func (c *pageCursor) open(page file.Page) bool {
	encoding, stored, levels := parquet.Encoding(page.Encoding()), page.Data(), 0
	switch page := page.(type) {
	case *file.DictionaryPage:
		c.verdicts = c.verdicts[:0]
		return (encoding == parquet.Encodings.Plain || encoding == parquet.Encodings.PlainDict) && c.dictionary.Column == nil &&
			c.dictionary.decode(c.leaf, stored) && c.dictionary.Len() == int(page.NumValues())
	case *file.DataPageV1:
		if c.optional && (len(stored) < 4 || page.DefinitionLevelEncoding() != parquet.Encodings.RLE) {
			return false
		} else if c.optional {
			levels, stored = int(binary.LittleEndian.Uint32(stored)), stored[4:]
		}
	case *file.DataPageV2:
		if levels = int(page.DefinitionLevelByteLen()); page.RepetitionLevelByteLen() != 0 {
			return false
		}
	}
	if levels > len(stored) {
		return false
	}
	c.left, c.given, c.levels, stored = int(page.NumValues()), 0, hybrid{rest: stored[:levels], width: 1}, stored[levels:]
	if c.usesDictionary = encoding == parquet.Encodings.RLEDict || encoding == parquet.Encodings.PlainDict; !c.usesDictionary {
		return encoding == parquet.Encodings.Plain && c.own.decode(c.leaf, stored)
	}
	if c.positions = (hybrid{}); len(stored) > 0 {
		c.positions = hybrid{rest: stored[1:], width: int(stored[0])}
	}
	return c.dictionary.Column != nil && c.positions.width < 32
}

// offer returns how many of the page's rows come to about that many bytes.
func (c *pageCursor) offer(bytes int) int {
	size := c.dictionary.longest
	if !c.usesDictionary {
		size = len(c.own.data) / max(c.own.Len(), 1)
	}
	return min(c.left, 1+bytes/(8+size))
}

// step takes the page's next n rows.
func (c *pageCursor) step(n int) bool {
	var defined []int32 // nil if every row has a value
	values := n
	if c.optional && !c.levels.skipRepeats(1, n) {
		c.levelRoom = resized(c.levelRoom, n)
		if defined, values = c.levelRoom, 0; !c.levels.read(defined) {
			return false
		}
		for _, level := range defined {
			values += int(level)
		}
	}
	c.left, c.room = c.left-n, resized(c.room, n)
	if c.usesDictionary {
		if c.cells, c.rows = c.dictionary.Column, c.room; !c.positions.read(c.rows[:values]) || (values > 0 && c.cells.Len() == 0) {
			return false
		}
	} else {
		if c.given += values; c.given > c.own.Len() {
			return false
		}
		if c.cells, c.rows = c.own.Slice(c.given-values, c.given), nil; values < n {
			c.rows = countUp(c.room)
		}
	}
	for row := n - 1; values <= row; row-- {
		if defined[row] == 0 {
			c.rows[row] = -1
		} else {
			values--
			c.rows[row] = c.rows[values]
		}
	}
	return true
}

func countUp(rows []int32) []int32 {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// appendTo adds the chosen rows of the step, or all for nil. It can be called only once for a step.
func (c *pageCursor) appendTo(cells *table.Builder, chosen []int32) {
	switch {
	case chosen == nil && c.rows == nil:
		cells.AppendColumn(c.cells)
	case chosen == nil:
		cells.AppendRows(c.cells, c.rows)
	case c.rows == nil:
		cells.AppendRows(c.cells, chosen)
	default:
		rows := c.rows
		for i, row := range chosen {
			rows[i] = rows[row]
		}
		cells.AppendRows(c.cells, rows[:len(chosen)])
	}
}
