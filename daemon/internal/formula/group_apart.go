package formula

import (
	"slices"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// groupBy keeps each row with an empty key apart, as a merge needs. A total of such a row is only part of its group's,
// so its lists are marked with table.Style.KeptApart, which follows them to whichever statement or node adds them up.

// mostEmptyKeys bounds the memory of an emptyKeys. Any further key is taken to repeat.
const mostEmptyKeys = 1 << 20

var keptApart = &table.Style{KeptApart: true}

// emptyKeys finds the keys with an empty part that several rows have. Null and empty text count as one.
type emptyKeys struct {
	known   *table.KeySet
	repeats []bool // by the key's number
}

func isEmptyKey(part *table.Column, row int) bool {
	switch typ := part.Type(); {
	case part.IsNull(row):
		return true
	case typ == table.JSON:
		return part.Text(row) == `""`
	default:
		return (typ == table.Text || typ == table.Bytes) && part.Text(row) == ""
	}
}

// filledIn returns some rows' keys as texts that are never empty.
func filledIn(keys []*table.Column, rows []int32) []*table.Column {
	filled := make([]*table.Column, len(keys))
	for at, part := range keys {
		offsets, data := make([]int32, len(rows)+1), []byte(nil)
		for i, row := range rows {
			data = append(data, '=')
			if !part.IsNull(int(row)) {
				data = part.Value(int(row)).AppendCanonical(data)
			}
			offsets[i+1] = int32(len(data))
		}
		filled[at] = table.NewTexts(table.Text, offsets, data, nil)
	}
	return filled
}

// add takes in the keys of some rows that are all empty in a part, and returns their numbers for isRepeated.
func (e *emptyKeys) add(keys []*table.Column, rows []int32) []int32 {
	if e.known == nil {
		e.known = table.NewKeySet(slices.Repeat([]table.Type{table.Text}, len(keys))...)
	}
	number := e.known.Add
	if e.known.Len() >= mostEmptyKeys {
		number = e.known.Find
	}
	numbers := number(filledIn(keys, rows)...)
	for _, key := range numbers {
		if int(key) == len(e.repeats) {
			e.repeats = append(e.repeats, false)
		} else if key >= 0 {
			e.repeats[key] = true
		}
	}
	return numbers
}

// addFrom is add for whichever of the rows have an empty key.
func (e *emptyKeys) addFrom(keys []*table.Column) {
	var rows []int32
	for row := range keys[0].Len() {
		if slices.ContainsFunc(keys, func(part *table.Column) bool { return isEmptyKey(part, row) }) {
			rows = append(rows, int32(row))
		}
	}
	if rows != nil {
		e.add(keys, rows)
	}
}

// find is add for keys that have been added. Several goroutines may call it at once.
func (e *emptyKeys) find(keys []*table.Column, rows []int32) []int32 {
	return e.known.Find(filledIn(keys, rows)...)
}

func (e *emptyKeys) isRepeated(number int32) bool { return number < 0 || e.repeats[number] }

// withMarksOf gives lists the marks of those that they were made from, and no other style.
func withMarksOf(from, lists *table.Column) *table.Column {
	if !hasMarks(from) {
		return lists
	}
	marks := make([]*table.Style, lists.Len())
	for i := range marks {
		if isMarked(from.Style(i & mask(from))) {
			marks[i] = keptApart
		}
	}
	return lists.WithStyles(marks)
}

func isMarked(style *table.Style) bool { return style != nil && style.KeptApart }

func hasMarks(lists *table.Column) bool { return slices.ContainsFunc(lists.Styles(), isMarked) }

// withoutMark is the style that an element takes from its list.
func withoutMark(style *table.Style) *table.Style {
	if !isMarked(style) {
		return style
	}
	plain := *style
	if plain.KeptApart = false; plain == (table.Style{}) {
		return nil
	}
	return &plain
}

// totals is computes for a function that needs its group whole. The failure is the node's, so try cannot hide it.
func (c *call) totals(typ table.Type, compute kernel) *node {
	keys := c.groupKeys
	if keys == nil {
		keys = []string{"key"}
	}
	return c.computes(typ, func(in *operands) *table.Column {
		if hasMarks(in.args[0]) {
			c.reject(c.Span, "groupBy kept two or more rows apart for an empty key, so this would be only part of their total; "+
				"to total them together, use summarize, or fill the empty key in with coalesce or if; "+
				"to keep them apart, say so with groupBy(%s, if(empty(%s), rowIndex(), -1))",
				strings.Join(keys, ", "), strings.Join(keys, ") or empty("))
		}
		return compute(in)
	})
}
