package source

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/internal/stray"
	"github.com/weft/weft/sdk/table"
)

// column is one column of today's table, set against the last run's.
type column struct {
	given table.Field  // as the source announced it, with its zone applied
	known carry.Column // zero if it is new
	// settled is what goes on. If the given type does not fit, that is the known one, which only nulls can be.
	settled  table.Field
	misfits  bool
	isUnread bool

	hasValues bool
	scale     uint8
	sample    stray.Tally
	sampled   int
	witness   witness
}

// witness is the cell that best shows why a column no longer fits its type.
type witness struct {
	value table.Value
	row   int64
	rank  int
}

func typeOf(known carry.Column) table.Type {
	typ, _ := table.ParseType(known.Type) // an unknown one is null, and takes any
	return typ
}

func newColumn(given table.Field, known carry.Column) *column {
	if given.Unread != table.Null {
		given.Type, given.Unread = given.Unread, table.Null
		c := newColumn(given, known)
		c.isUnread, c.hasValues = true, true
		if c.misfits {
			c.witness.rank = anyValue // a source should have read it, and so have had a cell to show
		}
		return c
	}
	c := &column{given: given, known: known, settled: given}
	was := typeOf(known)
	if known.Blank && given.Type != table.Null {
		return c
	}
	wide := table.Widen(was, given.Type)
	if c.misfits = stacking.Innermost(wide) == table.Text && stacking.Innermost(was) != table.Text && stacking.Innermost(was) != table.Null ||
		(wide == table.Text && was.IsList()); c.misfits {
		wide = was
	}
	switch c.settled.Type = wide; {
	case stacking.Innermost(wide) == table.Decimal && given.Precision == 0:
		c.settled.Scale = max(given.Scale, known.Scale)
	case wide == table.Text && (given.Type.IsNumber() || given.Type.IsTime()):
		c.settled.StrayWord = known.StrayWord
	}
	return c
}

// fit returns the cells, whose first is that row of the table, as the settled type. It returns nil if they misfit.
func (c *column) fit(cells *table.Column, firstRow int64) *table.Column {
	if c.isUnread {
		return cells
	}
	hasValues := cells.Len() > 0 && (cells.Nulls() == nil || slices.Contains(cells.Nulls(), false))
	// An export that quotes every field has empty texts where another would have nulls.
	isBlank := cells.Type() == table.Text && cells.Offsets()[0] == cells.Offsets()[cells.Len()]
	c.hasValues = c.hasValues || (hasValues && (!isBlank || c.misfits))
	if !hasValues && cells.Type() != c.settled.Type {
		return table.NewNulls(c.settled.Type, cells.Len()).WithStyles(cells.Styles())
	}
	c.observe(cells)
	if !c.misfits {
		wide, err := cells.Widen(c.settled.Type)
		if err == nil {
			return wide
		}
		c.misfits = true // it would lose digits as a float
	}
	c.findWitness(cells, firstRow)
	return nil
}

func (c *column) observe(cells *table.Column) {
	const sampleSize = 1000
	switch cells.Type() {
	case table.Decimal:
		_, scales, _ := cells.Decimals()
		if bytes.Count(scales, []byte{c.scale}) == len(scales) {
			return
		}
		for row, scale := range scales {
			if scale > c.scale && !cells.IsNull(row) {
				c.scale = scale
			}
		}
	case table.Text:
		for row := 0; row < cells.Len() && c.sampled < sampleSize && !c.sample.HasCodes; row++ {
			if !cells.IsNull(row) {
				c.sample.AddText(cells.Text(row))
				c.sampled++
			}
		}
	default:
	}
}

// The ranks of a witness. Where one cell has made a column text, the others are text too, and no use to show.
const (
	anyValue = 1 + iota
	respelled
	unreadable
	hasLetters
)

func (c *column) findWitness(cells *table.Column, firstRow int64) {
	for row := 0; row < cells.Len() && c.witness.rank < hasLetters; row++ {
		v := cells.Value(row)
		if v.IsNull() {
			continue
		}
		rank := anyValue
		converted, err := convert.To(v, c.settled.Type)
		switch isWord := strings.ContainsFunc(v.Text(), unicode.IsLetter); {
		case err != nil && isWord && strings.HasPrefix(v.Text(), c.given.StrayWord):
			rank = hasLetters
		case err != nil:
			rank = unreadable
		case !table.Matches(converted, v):
			rank = respelled
		}
		if rank > c.witness.rank {
			if v.Type() == table.Text {
				v = table.TextValue(strings.Clone(v.Text()))
			}
			c.witness = witness{v, firstRow + int64(row), rank}
		}
	}
}

func (c *column) hasChanged() bool { return c.witness.rank > 0 }

// remembered returns the column as the next run is to know it, after a table of that many rows.
func (c *column) remembered(rows int64) carry.Column {
	if c.misfits && c.hasValues {
		retyped := *c
		retyped.settled, retyped.known, retyped.misfits = c.given, carry.Column{}, false
		return retyped.remembered(rows)
	}
	next := carry.Column{Name: c.given.Name, Type: c.settled.Type.String(), Traits: c.settled.Traits}
	next.Blank = !c.hasValues && (c.known.Blank || c.known.Name == "")
	next.Scale, next.Spelling = max(next.Scale, c.scale), cmp.Or(next.Spelling, c.known.Spelling)
	if !c.hasValues || (c.isUnread && next.StrayWord == "") {
		next.StrayWord = c.known.StrayWord
	} else if next.StrayWord != "" || c.sample.First() != "" {
		// Should it hold only numbers one day, it will be text for nothing but words. A cell may be private, so none is kept.
		next.StrayWord = stray.OfAnotherDay
	}
	if rows < 2 && c.known.Name != "" {
		next.Optional = c.known.Optional // one record cannot tell
	}
	return next
}

// Columns returns those of a remembered shape. One that had no values has no type.
func Columns(shape *carry.Shape) table.Schema {
	columns := make(table.Schema, len(shape.Columns))
	for i, known := range shape.Columns {
		if columns[i].Name = known.Name; !known.Blank {
			columns[i].Type, columns[i].Traits = typeOf(known), known.Traits
		}
	}
	return columns
}
